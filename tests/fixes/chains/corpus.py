"""Counts the corpus's synchronous session calls that get a fix, and has tsc and ESLint judge those fixes.

    PYTHONPATH=tests .venv/bin/python -m chains.corpus CORPUS

The plugins are copied first, and never run.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from lastcall.model import Fix
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace
from support.node import NEWEST, TOOLS, release, tool

# The oldest release with all the subpaths that the corpus's TypeScript sources import. Bundles get the newest.
RELEASE_FOR_SOURCES = "2026.3.28"
SYNCHRONOUS = ("getSessionEntry", "listSessionEntries", "readSessionUpdatedAt")
MEMBER = re.compile(rf"^ *({'|'.join(SYNCHRONOUS)}): (.+);$", re.MULTILINE)
AWAIT_OF_TWIN = re.compile(rf"await (?=[\w.]*({'|'.join(SYNCHRONOUS)})Async\()")
TSC_REPORT = re.compile(r"^(\S.*?)\(\d+,\d+\): error (TS\d+)", re.MULTILINE)
ESLINT_CONFIG = Path(__file__).with_name("stand-in") / "eslint.config.js"
COMPILER_OPTIONS = {
    "allowImportingTsExtensions": True,
    "allowJs": True,
    "checkJs": True,
    "module": "preserve",
    "noEmit": True,
    "skipLibCheck": True,
    "strict": True,
    "target": "es2023",
    "typeRoots": [str(TOOLS / "node_modules" / "@types")],
    "types": ["node"],
}


def session_calls(plugin):
    """Each finding on a synchronous session call, with where it is and its fix or refusal."""
    workspace = Workspace(Options())
    for analysis in map(workspace.analyse, workspace.discover([plugin], [])):
        for finding in analysis.findings:
            if finding.rule.awaited and finding.symbol in SYNCHRONOUS and finding.match.call:
                line = analysis.document.text.line_of(finding.span.start) + 1
                yield finding, f"{analysis.document.path.relative_to(plugin.parent)}:{line}", analysis.fix(finding)


def twin(name, synchronous):
    return f"{name}Async: (...given: Parameters<{synchronous}>) => Promise<ReturnType<{synchronous}>>;"


def install_sdk(root, version):
    """The declarations of a real release, with an async twin beside each synchronous session function."""
    published, sdk = release(version), root / "node_modules" / "openclaw"
    for path in [published / "package.json", *published.rglob("*.d.ts")]:
        text = MEMBER.sub(lambda found: found[0] + twin(found[1], found[2]), path.read_text("utf-8"))
        if path.name == "session-store-runtime.d.ts":
            for name in SYNCHRONOUS:
                text += "\nexport declare const " + twin(name, f'typeof import("./session-store-runtime.js").{name}')
        copy = sdk / path.relative_to(published)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(text, "utf-8")


def reports(root):
    """How often each tool reports each kind of fault in each file. Lines and wording shift with a fix."""

    def output(*command):
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
        assert not done.stderr, done.stderr
        return done.stdout

    compiled = output(tool("tsc"))
    assert not compiled.startswith("error"), compiled
    found = Counter(TSC_REPORT.findall(compiled))
    for file in json.loads(output(tool("eslint"), "--format", "json", "--no-inline-config", "--quiet", "src")):
        found.update((str(Path(file["filePath"]).relative_to(root)), each["ruleId"]) for each in file["messages"])
    assert all(rule for _, rule in found), "ESLint could not parse a file."
    return found


def judged(plugin, rules, root):
    """The reports before the fix, those that it adds, and those that it would add without its `await`s."""
    copy = shutil.copytree(plugin, root / "src", ignore=shutil.ignore_patterns("*.d.ts", "node_modules"))
    has_sources = any(copy.rglob("*.ts"))
    include = ["src/**/*.ts"] if has_sources else ["src/**/*.js", "src/**/*.mjs", "src/**/.*/*.mjs"]
    install_sdk(root, RELEASE_FOR_SOURCES if has_sources else NEWEST)
    (root / "node_modules" / "typescript-eslint").symlink_to(TOOLS / "node_modules" / "typescript-eslint")
    (root / "tsconfig.json").write_text(json.dumps({"compilerOptions": COMPILER_OPTIONS, "include": include}))
    (root / "eslint.config.mjs").write_text(ESLINT_CONFIG.read_text().replace('["src/**/*.ts"]', json.dumps(include)))
    before = reports(root)
    fix = [sys.executable, "-m", "lastcall", "fix", "--review", "--exit-zero", "--select", ",".join(rules), copy]
    subprocess.run(fix, check=True, stdout=subprocess.DEVNULL)
    after = reports(root)
    for path in (path for pattern in include for path in root.glob(pattern)):
        path.write_text(AWAIT_OF_TWIN.sub("", path.read_text("utf-8")), "utf-8")
    return before, after - before, reports(root) - before


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="the folder that `make corpus` fills")
    calls = fixes = faults = 0
    for plugin in sorted(parser.parse_args().corpus.resolve().glob("oc-*")):
        rules = set()
        for finding, place, fix in session_calls(plugin):
            calls += 1
            if isinstance(fix, Fix):
                fixes += 1
                rules.add(finding.rule.code)
            else:
                print(f"{place}: {fix.reason}")
        if rules:
            with tempfile.TemporaryDirectory() as scratch:
                before, added, control = judged(plugin, rules, Path(scratch).resolve())
            print(
                f"{plugin.name}: {before.total()} reports before, {added.total()} new, {control.total()} without await"
            )
            for (path, rule), count in added.items():
                print(f"  {path}: {count} of {rule}")
            faults += added.total()
    print(f"{fixes} of {calls} synchronous session calls have a fix.")
    return int(faults > 0 or not calls)


if __name__ == "__main__":
    sys.exit(main())
