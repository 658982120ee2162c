"""Scores a checker against the deprecation tests that libraries wrote for themselves.

`prepare` installs the libraries of a table, copies their tests, and turns each `with pytest.warns(DeprecationWarning):`
into `if True:`. A block is found if it holds a finding above a hint. A stray is a finding in a test that gives no sign
of expecting a warning.
"""

import argparse
import ast
import csv
import json
import re
import subprocess
import sys
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

EXPECTS = re.compile(r"warns|assertWarns|produces_warning|deprecated_call|expect_deprecated")
DEPRECATION = re.compile(r"[dD]eprecat|FutureWarning|Pandas\dWarning|RemovedIn")
# Code near these words may use a deprecated API on purpose.
EXCUSES = re.compile(r"[wW]arn|[dD]eprecat|raises|Raises|skip|xfail")
QUIET_FILES = 25
Function = ast.FunctionDef | ast.AsyncFunctionDef


def run(*command: object) -> None:
    subprocess.run([str(part) for part in command], check=True)


def folder_of_tests(venv: Path, row: dict[str, str], scratch: Path) -> Path:
    if row["from"] == "wheel":
        return next(venv.glob("lib/*/site-packages")) / row["tests"]
    name, target = row["name"], scratch / row["name"]
    run(venv / "bin/pip", "download", "-q", "--no-deps", "--no-binary", name, "-d", target, f"{name}=={row['version']}")
    with tarfile.open(next(target.glob("*.tar.gz"))) as archive:
        archive.extractall(target, filter="data")
    return next(target.glob(f"*/{row['tests']}"))


def expectations(tree: ast.AST) -> Iterator[ast.With]:
    for node in ast.walk(tree):
        if isinstance(node, ast.With) and len(node.items) == 1 and isinstance(node.items[0].context_expr, ast.Call):
            header = ast.unparse(node.items[0].context_expr)
            is_certain = " if " not in header and "maybe" not in header
            is_multiline = node.body[0].lineno > node.lineno
            if EXPECTS.search(header.partition("(")[0]) and DEPRECATION.search(header) and is_certain and is_multiline:
                yield node


def quiet_spans(scope: ast.Module | ast.ClassDef, lines: list[str]) -> Iterator[list[int]]:
    """Test functions that give no sign of expecting a warning or an error."""
    if any(isinstance(n, ast.Assign) and "filterwarnings" in ast.unparse(n) for n in scope.body):
        return
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            header = " ".join([node.name, *map(ast.unparse, node.decorator_list + node.bases)])
            yield from () if EXCUSES.search(header) else quiet_spans(node, lines)
        elif isinstance(node, Function) and node.name.startswith("test"):
            first = min(n.lineno for n in [node, *node.decorator_list])
            if not EXCUSES.search("\n".join(lines[first - 1 : node.end_lineno])):
                yield [node.lineno, node.end_lineno or first]


def labelled(text: str) -> tuple[str, list[list[int]], list[list[int]]]:
    """The text with each expectation turned into `if True:`, those blocks' lines, and the quiet lines."""
    tree, lines = ast.parse(text), text.split("\n")
    quiet, blocks = list(quiet_spans(tree, lines)), []
    for node in expectations(tree):
        first = min(n.lineno for n in [node.body[0], *getattr(node.body[0], "decorator_list", [])])
        lines[node.lineno - 1 : first - 1] = [" " * node.col_offset + "if True:"] + [""] * (first - node.lineno - 1)
        blocks.append([first, node.end_lineno or first])
    return "\n".join(lines), blocks, quiet


def prepare(folder: Path, rows: list[dict[str, str]]) -> None:
    pins = [f"{row['name']}=={row['version']}" for row in rows]
    run(sys.executable, "-m", "venv", folder / ".venv")
    run(folder / ".venv/bin/pip", "install", "-q", "--no-compile", *pins)
    project = (
        f'[project]\nname = "cases"\nversion = "0"\nrequires-python = ">=3.11"\ndependencies = {json.dumps(pins)}\n'
    )
    (folder / "pyproject.toml").write_text(project)
    labels = {}
    with tempfile.TemporaryDirectory() as scratch:
        for row in rows:
            tests, spare = folder_of_tests(folder / ".venv", row, Path(scratch)), QUIET_FILES
            for path in sorted(p for p in tests.rglob("*.py") if "test" in p.name):
                try:
                    text, blocks, quiet = labelled(path.read_text())
                except (SyntaxError, UnicodeError):
                    continue
                quiet = [] if DEPRECATION.search(str(path.relative_to(tests))) else quiet
                if blocks or (quiet and (spare := spare - 1) >= 0):
                    copy = folder / "cases" / f"of_{row['name'].replace('-', '_')}" / path.relative_to(tests)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.write_text(text)
                    if (models := path.with_name("models.py")).exists():
                        copy.with_name("models.py").write_bytes(models.read_bytes())
                        copy.with_name("__init__.py").touch()
                    labels[copy.relative_to(folder).as_posix()] = {
                        "library": row["name"],
                        "blocks": blocks,
                        "quiet": quiet,
                    }
    (folder / "labels.json").write_text(json.dumps(labels))


def lastcall(folder: Path, command: str) -> list[tuple[str, int, str]]:
    done = subprocess.run([command, "check", "--format", "json", "cases"], cwd=folder, capture_output=True, text=True)
    findings = [
        f
        for f in json.loads(done.stdout)["findings"]
        if f["severity"] != "hint" and not f["rule"].startswith("python/")
    ]
    (folder / "findings.json").write_text(json.dumps(findings))
    fixable, dated = (sum(bool(f[key]) for f in findings) for key in ("fix", "removed_in"))
    print(f"{len(findings)} findings: {fixable} with a fix, {dated} with a removal version")
    return [(f["path"], f["line"], f["message"]) for f in findings]


def ty(folder: Path, command: str) -> list[tuple[str, int, str]]:
    flags = ["--python", ".venv", "--ignore", "all", "--warn", "deprecated", "--output-format", "concise"]
    done = subprocess.run([command, "check", *flags, "cases"], cwd=folder, capture_output=True, text=True)
    return [
        (m[1], int(m[2]), m[3]) for m in re.finditer(r"^(.+?):(\d+):\d+: warning\[deprecated\] (.*)", done.stdout, re.M)
    ]


def score(folder: Path, findings: list[tuple[str, int, str]], verbose: bool) -> tuple[float, float]:
    """The mean share of blocks found per library, and strays per 10,000 quiet lines."""
    by_file: dict[str, dict[int, str]] = defaultdict(dict)
    for path, line, message in findings:
        by_file[path][line] = message
    found: dict[str, list[bool]] = defaultdict(list)
    strays = quiet_lines = 0
    for path, label in json.loads((folder / "labels.json").read_text()).items():
        for first, last in label["blocks"]:
            found[label["library"]].append(any(first <= line <= last for line in by_file[path]))
            if verbose and not found[label["library"]][-1]:
                print(f"missed {path}:{first}")
        for first, last in label["quiet"]:
            quiet_lines += last - first + 1
            for line in (line for line in by_file[path] if first <= line <= last):
                strays += 1
                if verbose:
                    print(f"stray {path}:{line} {by_file[path][line]}")
    print(", ".join(f"{name} {sum(hits)}/{len(hits)}" for name, hits in found.items()))
    share = sum(sum(hits) / len(hits) for hits in found.values()) / len(found)
    print(f"{share:.0%} of blocks found (mean of {len(found)} libraries); {strays} strays in {quiet_lines} quiet lines")
    return share, strays / quiet_lines * 10_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["prepare", "score"])
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--libraries", type=Path, default=Path(__file__).with_name("first.tsv"))
    parser.add_argument("--lastcall", default="lastcall")
    parser.add_argument("--ty", help="score this command of the type checker ty instead")
    parser.add_argument(
        "--at-least", type=float, default=0, help="fail below this share, or above 2 strays in 10,000 lines"
    )
    parser.add_argument("--verbose", action="store_true", help="list misses and strays")
    args = parser.parse_args()
    if args.action == "prepare":
        if (args.folder / "labels.json").exists():
            return None
        with args.libraries.open() as table:
            return prepare(args.folder, list(csv.DictReader(table, delimiter="\t")))
    findings = ty(args.folder, args.ty) if args.ty else lastcall(args.folder, args.lastcall)
    share, strays = score(args.folder, findings, args.verbose)
    sys.exit(bool(args.at_least) and (share < args.at_least or strays > 2))


if __name__ == "__main__":
    main()
