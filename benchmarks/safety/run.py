"""Fixes real projects with a pack of safe rules, and compares their own test suites before and after.

Usage: run.py FOLDER [PROJECT...]. The releases are fetched into FOLDER once, and their tests are run.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import aliases

BIN = Path(sys.executable).parent
PROJECTS = tomllib.loads(Path(__file__).with_name("projects.toml").read_text())
MIN_FIXED = 0.9


def output(*command, cwd, check=False, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if check and done.returncode:
        sys.exit(f"{command[:3]} failed in {cwd}:\n{done.stderr[-2000:]}")
    return done.stdout


def unpack(archive: Path, folder: Path):
    with tarfile.open(archive) as tar:
        tar.extractall(archive.parent, filter="data")
        (archive.parent / tar.getnames()[0].partition("/")[0]).rename(folder)
    archive.unlink()


class PythonProject:
    def __init__(self, cache: Path, name: str, spec: dict):
        self.spec, self.release, self.venv, self.site = spec, cache / "releases" / name, cache / "venv", cache / "site"
        pip = self.venv / "bin/pip"
        if not self.venv.exists():
            output(sys.executable, "-m", "venv", self.venv, cwd=cache, check=True)
            output(pip, "install", *PROJECTS["python"]["tools"], cwd=cache, check=True)
        if not self.release.exists():
            wanted = f"{name}=={spec['version']}"
            output(pip, "download", "--no-deps", "--no-binary", name, wanted, cwd=cache, check=True)
            unpack(next(cache.glob("*.tar.gz")), self.release)

    def prepare(self, folder: Path):
        aliases.install_python(folder, self.site)

    def results(self, folder: Path):
        report = folder / ".report.xml"
        path = os.pathsep.join(map(str, (folder / "src", folder, self.site)))
        command = [self.venv / "bin/python", "-B", "-m", "pytest", "-qq", "-o", "addopts=", f"--junitxml={report}"]
        output(
            *command,
            "--continue-on-collection-errors",
            *self.spec["test"],
            cwd=folder,
            PYTHONPATH=path,
            PYTHONHASHSEED=0,
        )
        cases = ElementTree.parse(report).iter("testcase") if report.exists() else ()
        report.unlink(missing_ok=True)
        # The name of a test may hold the time or an address, as a parameter.
        return Counter(
            (
                "not ok" if len(case) and case[0].tag in ("error", "failure", "skipped") else "ok",
                f"{case.get('classname')} {case.get('name').partition('[')[0]}",
            )
            for case in cases
        )

    def reports(self, folder: Path):
        """Undefined and redefined names, and unsorted imports, under the project's own settings for Ruff."""
        command = [
            BIN / "ruff",
            "check",
            "--no-cache",
            "--no-fix",
            "--select",
            "F811,F821,I001",
            "--output-format",
            "json",
        ]
        return Counter((found["code"], found["filename"]) for found in json.loads(output(*command, cwd=folder)))


class ScriptProject:
    def __init__(self, cache: Path, name: str, spec: dict):
        self.spec, self.release = spec, cache / "releases" / name
        if not self.release.exists():
            output("npm", "pack", "--ignore-scripts", f"{name}@{spec['version']}", cwd=cache, check=True)
            unpack(next(cache.glob("*.tgz")), self.release)
            manifest = self.release / "package.json"
            manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"devDependencies": {}}))
            output("npm", "install", "--ignore-scripts", *spec["tools"], cwd=self.release, check=True)

    def prepare(self, folder: Path):
        aliases.install_script(folder)

    def results(self, folder: Path):
        lines = re.findall(r"^\s*(ok|not ok) \d+ (.*?)(?: # time=.*)?$", output(*self.spec["test"], cwd=folder), re.M)
        return Counter(lines)

    def reports(self, folder: Path):
        if "compile" not in self.spec:
            return Counter()
        files = sorted(path.relative_to(folder) for path in (folder / self.spec["code"]).rglob("*.ts"))
        errors = re.findall(
            r"^(\S+)\(\d+,\d+\): error (TS\d+)", output(*self.spec["compile"], *files, cwd=folder), re.M
        )
        return Counter((code, file) for file, code in errors)


def uses(folder: Path, code: str):
    found = json.loads(output(BIN / "lastcall", "check", "--format", "json", "--select", "moved", code, cwd=folder))
    return sum(finding["severity"] != "hint" for finding in found["findings"])


def measure(cache: Path, name: str, project):
    """Prints the project's row. Returns its uses, how many were fixed, and whether all else is as it was."""
    folder, code = cache / "work" / name, project.spec.get("code", ".")
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(project.release, folder, symlinks=True)
    (folder / ".git").mkdir()
    project.prepare(folder)
    results, reports, found = project.results(folder), project.reports(folder), uses(folder, code)
    output(BIN / "lastcall", "fix", "--exit-zero", "--select", "moved", code, cwd=folder, check=True)
    after, new_reports, fixed = project.results(folder), project.reports(folder) - reports, found - uses(folder, code)
    passed = sum(count for (outcome, _), count in results.items() if outcome == "ok")
    differences = [*((results - after) + (after - results)), *new_reports]
    print(f"| {name} {project.spec['version']} | {passed:,} | {found:,} | {fixed:,} | {len(differences)} |", flush=True)
    for difference in differences[:10]:
        print("   ", *difference)
    return found, fixed, passed > 0 and not differences


def main():
    cache, chosen = Path(sys.argv[1]).resolve(), sys.argv[2:]
    (cache / "releases").mkdir(parents=True, exist_ok=True)
    print("| Project | Tests that pass | Uses | Fixed | Differences |\n|---|---|---|---|---|")
    rows = [
        measure(cache, name, kind(cache, name, spec))
        for language, kind in (("python", PythonProject), ("typescript", ScriptProject))
        for name, spec in PROJECTS[language]["projects"].items()
        if name in chosen or not chosen
    ]
    found, fixed, unchanged = map(sum, zip(*rows, strict=True))
    print(f"\n{fixed:,} of {found:,} uses fixed ({fixed / found:.1%}); {unchanged} of {len(rows)} projects as before")
    return int(unchanged < len(rows) or fixed < MIN_FIXED * found)


if __name__ == "__main__":
    sys.exit(main())
