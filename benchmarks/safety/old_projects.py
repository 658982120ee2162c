"""Runs a plain `lastcall fix`, with only the built-in packs, on old releases, and compares their own test suites.

Each is fixed as it was released, and then again as a project that has dropped all versions below those of its suite,
which makes more fixes safe. Usage: old_projects.py [NAME==VERSION...]. Needs micromamba, and tests/ on the path.
"""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from packs import installs

PROJECTS = tomllib.loads(Path(__file__).with_name("old_projects.toml").read_text())


def lines_in(folder):
    return Counter((path, line) for path in folder.rglob("*.py") for line in path.read_bytes().splitlines())


def measure(folder, name, spec):
    """The tests that pass, the lines changed after each of the two runs, and the tests whose outcome changed."""
    shutil.copytree(installs.source(name), folder)
    (folder / ".git").mkdir()
    floors = {pack: spec[pack] for pack in ("python", "django") if pack in spec}
    frameworks = [f"django=={spec['django']}.*", "pytest-django<4.6"] if "django" in spec else []
    install = installs.with_packages(spec["python"], f"old-{name}", "pytest<7", *frameworks, *spec.get("needs", []))

    def passed():
        return set(install.probe("suite.py", [str(folder), spec["test"]])["passed"])

    before, lines = passed(), lines_in(folder)
    command = [sys.executable, "-m", "lastcall", "fix", "--exit-zero", "--environment", install.site]
    fixed, differences = [0], set()
    for options in ([], [f"--host={pack}={version}" for pack, version in floors.items()]):
        subprocess.run([*command, *options], cwd=folder, stdout=subprocess.DEVNULL, check=True)
        fixed.append((lines - lines_in(folder)).total())
        if fixed[-1] != fixed[-2]:
            differences |= before ^ passed()
    return len(before), fixed[1], fixed[2], sorted(differences)


def main():
    print(
        "| Project | Tests that pass | Lines changed as released | With the floor raised | Differences |\n|---|---|---|---|---|"
    )
    rows = []
    for name, spec in PROJECTS.items():
        if sys.argv[1:] and name not in sys.argv[1:]:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            tests, plain, raised, differences = measure(Path(scratch).resolve() / "project", name, spec)
        print(f"| {name.replace('==', ' ')} | {tests:,} | {plain} | {raised} | {len(differences)} |", flush=True)
        for difference in differences[:10]:
            print("   ", difference)
        rows.append((tests, plain, raised, bool(tests and raised and not differences)))
    tests, plain, raised, same = map(sum, zip(*rows, strict=True))
    print(
        f"\n{plain:,} and {raised:,} lines changed; {same} of {len(rows)} projects changed, with {tests:,} tests as before"
    )
    return int(same < len(rows))


if __name__ == "__main__":
    sys.exit(main())
