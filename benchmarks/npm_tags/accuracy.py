"""Compares Lastcall with the TypeScript language service on published code: `make npm-accuracy`.

Packages are fetched once into .cache. Only the compiler is run.
"""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from argparse import ArgumentParser
from pathlib import Path

from support import node
from support.project import REPOSITORY

HERE = Path(__file__).parent
CACHE = REPOSITORY / ".cache" / "npm-accuracy"
COMPILER = "typescript@6.0.3"
# Without code of their own, these would only repeat what the scripts beside them hold.
LEFT_OUT = shutil.ignore_patterns("*.d.ts", "*.map", "*.json", "*.flow")
ROW = "{:8}{:38}{:>7}{:>7}{:>10}{:>7}{:>8}"


def prepared(name, sample):
    """A project with the library installed, the code in `code`, and the compiler's verdict in struck.json."""
    root = CACHE / name
    if (root / "struck.json").exists():
        return root
    (root / ".git").mkdir(parents=True, exist_ok=True)
    (root / "package.json").write_text('{"private": true}')
    node.npm("install", "--ignore-scripts", "--legacy-peer-deps", "--save-exact", *sample["install"], cwd=root)
    for package, folder in sample["code"].items():
        label = package.lstrip("@").replace("/", "-")
        unpacked = node.unpacked(package, CACHE / "packages" / label)
        shutil.copytree(unpacked / folder, root / "code" / label, ignore=LEFT_OUT, dirs_exist_ok=True)
    compiler = node.unpacked(COMPILER, CACHE / "packages" / COMPILER)
    (root / "struck.json").write_bytes(subprocess.check_output(["node", HERE / "struck.cjs", compiler, root]))
    return root


def tagged(root, library, kind):
    """The `struck` or `unstruck` uses of a tag in the library, as (file, line, column, text)."""
    entries = json.loads((root / "struck.json").read_text())
    return {
        (entry["file"], entry["line"], entry["column"], entry["text"])
        for entry in entries
        if f"/node_modules/{library}/" in entry["declared_in"]
        and entry["kind"] == kind
        and not is_closing_tag(root, entry)
    }


def is_closing_tag(root, entry):
    """The service strikes through both tags of an element, and Lastcall counts them as one use."""
    line = (root / entry["file"]).read_text(encoding="utf-8").split("\n")[entry["line"] - 1]
    return re.search(r"</[\w.]*$", line[: entry["column"] - 1])


def findings(root, library):
    command = [sys.executable, "-m", "lastcall", "check", "code", "--format", "json"]
    report = json.loads(subprocess.run(command, cwd=root, stdout=subprocess.PIPE).stdout)
    # Where a pack covers the same use, its finding stands for that of the declarations.
    owners = (f"{library}/", f"{library.removeprefix('@types/')}/")
    return [finding for finding in report["findings"] if finding["rule"].startswith(owners)]


def covers(finding, struck):
    file, line, column, text = struck
    start, end = (finding["line"], finding["column"]), (finding["end_line"], finding["end_column"])
    return finding["path"] == file and start < (line, column + len(text)) and (line, column) < end


def compare(root, library, is_verbose):
    """The cells of one row."""
    found = findings(root, library)
    struck, unstruck = (tagged(root, library, kind) for kind in ("struck", "unstruck"))
    missed = {each for each in struck | unstruck if not any(covers(finding, each) for finding in found)}
    strays = [finding for finding in found if not any(covers(finding, each) for each in struck | unstruck)]
    if is_verbose:
        for file, line, column, text in sorted(missed):
            print(f"  missed {root / file}:{line}:{column} {text[:60]!r}")
        for stray in strays:
            print(f"  stray {root / stray['path']}:{stray['line']}:{stray['column']} {stray['rule']}")
    return len(struck), len(struck - missed), len(unstruck), len(unstruck - missed), len(strays)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the samples to run, or else all")
    parser.add_argument("--verbose", action="store_true", help="list each miss and each stray")
    args = parser.parse_args()
    print(ROW.format("", "library", "struck", "found", "unstruck", "found", "strays"))
    for group, samples in tomllib.loads((HERE / "samples.toml").read_text()).items():
        for name, sample in samples.items():
            if name in (args.names or samples):
                library = sample["install"][0].rpartition("@")[0]
                print(ROW.format(group, library, *compare(prepared(name, sample), library, args.verbose)), flush=True)


if __name__ == "__main__":
    main()
