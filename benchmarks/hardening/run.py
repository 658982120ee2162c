"""Runs `record`, `check` and `fix --review --diff` on published projects, and fails on a crash, a hang or broken syntax.

The findings, patches and messages are left in FOLDER/results, with a random sample of findings to read.
"""

import argparse
import ast
import json
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from hardening.install import INSTALLERS
from lastcall.project.walk import walk
from lastcall.syntax import DOCUMENT_TYPES
from support.node import tool

HERE = Path(__file__).parent
MAX_MEMORY = 2 << 30
MAX_CPU_SECONDS = 900
MAX_SECONDS = 3600
SAMPLE_SIZE = 100
# A recorded command may fail with a traceback of its own.
CRASH = re.compile(r'^ *File ".*lastcall.__main__.*|^.*(?:bug in Lastcall|was killed).*', re.MULTILINE)


def projects(listing):
    for registry, packages in tomllib.loads((HERE / f"{listing}.toml").read_text("utf-8")).items():
        for package, layout in packages.items():
            yield registry, package, layout


def installed(root, registry, package, layout):
    folder = root / re.sub(r"\W+", "-", package).strip("-")
    # The repository is made last, so it marks a finished install.
    if not (folder / ".git").exists():
        shutil.rmtree(folder, ignore_errors=True)
        INSTALLERS[registry](package, folder, layout["code"], layout.get("with", []))
        git(folder, "init", "--quiet")
    return folder


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def line_count(folder):
    code = (path for path in walk(folder, []) if hasattr(DOCUMENT_TYPES.get(path.suffix), "language"))
    # A notebook's lines are mostly outputs.
    return sum(path.read_bytes().count(b"\n") for path in code if path.is_file() and path.suffix != ".ipynb")


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_SECONDS, MAX_CPU_SECONDS))


def lastcall(folder, output, *arguments):
    """The faults of one run, whose stdout goes to the file `output`."""
    command = [sys.executable, "-P", "-m", "lastcall", *arguments]
    log = output.with_name(f"{output.name}.log")
    with output.open("wb") as out, log.open("wb") as err:
        try:
            done = subprocess.run(command, cwd=folder, stdout=out, stderr=err, preexec_fn=cap, timeout=MAX_SECONDS)
        except subprocess.TimeoutExpired:
            return [f"{arguments[0]} did not end"]
    faults = CRASH.findall(log.read_text("utf-8"))
    return faults if done.returncode in (0, 1) else [*faults, f"{arguments[0]} exited with {done.returncode}: {log}"]


def python_errors(path):
    """The number of pieces that do not compile: the file, or a notebook's cells."""
    pieces = [path.read_bytes()]
    if path.suffix == ".ipynb":
        pieces = ["".join(cell["source"]) for cell in json.loads(pieces[0])["cells"] if cell["cell_type"] == "code"]
    errors = 0
    for piece in pieces:
        try:
            compile(piece, path, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        except SyntaxError:
            errors += 1
    return errors


def syntax_errors(paths):
    """By path, as Python's and TypeScript's own parsers count them."""
    errors = {path: python_errors(path) for path in paths if path.suffix in (".py", ".pyi", ".ipynb")}
    if scripts := [path for path in paths if path not in errors and path.suffix not in (".toml", ".txt")]:
        command = ["node", HERE / "syntax.cjs", tool("tsc").resolve().parents[1], *scripts]
        errors |= zip(scripts, json.loads(subprocess.check_output(command)), strict=True)
    return errors


def applied(folder, patch):
    """The files that the patch changes, and those that it breaks. The project is left as it was."""
    if not patch.stat().st_size:
        return [], []
    paths = [folder / row.split("\t")[2] for row in git(folder, "apply", "--numstat", "-z", patch).split("\0")[:-1]]
    before = syntax_errors(paths)
    git(folder, "apply", patch)
    try:
        return paths, [path for path, errors in syntax_errors(paths).items() if errors > before[path]]
    finally:
        git(folder, "apply", "--reverse", patch)


def children_seconds():
    times = os.times()
    return times.children_user + times.children_system


def loading(folder, layout):
    """The command that loads the project's code, if there is one."""
    if (folder / ".venv").exists():
        return [".venv/bin/python", "-c", f"import {layout['code']}"]
    return ["node", "-e", f"require('./{layout['code']}')"] if layout.get("loads") else None


def harden(folder, layout, results):
    """Prints the project's row of the table, and returns its faults."""
    run, report, upgrade, patch = (results / f"{folder.name}.{suffix}" for suffix in ("run", "json", "txt", "patch"))
    code, targets, faults = layout["code"], [f"--target={each}" for each in layout.get("targets", [])], []
    if command := loading(folder, layout):
        faults += lastcall(folder, run, "record", "--", *command)
    started = children_seconds()
    faults += lastcall(folder, report, "check", "--format", "json", code)
    seconds = children_seconds() - started
    faults += lastcall(folder, patch, "fix", "--review", "--diff", code, *targets)
    faults += lastcall(folder, upgrade, "check", "--format", "concise", code, *targets)
    changed, broken = applied(folder, patch)
    faults += [f"{path} no longer parses" for path in broken]
    findings, breaks = findings_in(report), upgrade.read_bytes().count(b" Would break in ")
    recorded = sum(each.get("recorded", False) for each in findings)
    counts = (line_count(folder / code), len(findings), recorded, breaks, len(changed), round(seconds), len(faults))
    print(f"{folder.name:40}", *(f"{count:10,}" for count in counts), flush=True)
    return faults


def findings_in(report):
    findings = json.loads(report.read_bytes())["findings"] if report.stat().st_size else []
    return [{"project": report.stem, **found} for found in findings]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where to install the projects")
    parser.add_argument("only", nargs="*", metavar="NAME", help="the start of a package's name, or pypi or npm")
    parser.add_argument("--listing", choices=["projects", "upgrades"], default="projects")
    args = parser.parse_args()
    root = args.folder.resolve()
    results = root / "results"
    results.mkdir(parents=True, exist_ok=True)
    os.environ["XDG_CACHE_HOME"] = str(root / "cache")
    print(
        " " * 40,
        *(f"{heading:>10}" for heading in ("Lines", "Findings", "Recorded", "Breaks", "Changed", "CPU s", "Faults")),
    )
    faults = []
    for registry, package, layout in projects(args.listing):
        if not args.only or registry in args.only or package.startswith(tuple(args.only)):
            faults += harden(installed(root, registry, package, layout), layout, results)
    findings = [found for report in sorted(results.glob("*.json")) for found in findings_in(report)]
    sample = random.Random(0).sample(findings, min(SAMPLE_SIZE, len(findings)))
    (results / "sample.jsonl").write_text("".join(f"{json.dumps(found)}\n" for found in sample), "utf-8")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
