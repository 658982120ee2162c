"""Checks the fixes in a folder that `warns.py` has scored, by running the library's own test around each.

The test runs before and after `lastcall fix --review`. It must pass both times, and the warning must be gone. This file
is also the pytest plugin that records those runs.
"""

import ast
import json
import os
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

RUNNER = ("pytest", "pytest-asyncio", "pytest-mock", "dirty-equals", "hypothesis", "trustme")
PACKS = ("python/", "django/")

recorded = defaultdict(lambda: {"outcomes": [], "warnings": []})


def pytest_runtest_logreport(report):
    recorded[name_in(report.nodeid)]["outcomes"].append(report.outcome)


def pytest_warning_recorded(warning_message, nodeid):
    recorded[name_in(nodeid)]["warnings"].append(" ".join(str(warning_message.message).split()))


def pytest_sessionfinish():
    Path("recorded.json").write_text(json.dumps(recorded))


def name_in(node_id):
    return node_id.partition("[")[0].rpartition("::")[2]


def enclosing_test(path, line):
    functions = (
        node
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    )
    return next(
        (each.name for each in functions if each.name.startswith("test") and each.lineno <= line <= each.end_lineno),
        None,
    )


def run_tests(folder, path, names):
    (folder / "recorded.json").unlink(missing_ok=True)
    options = [
        "-p",
        "run_fixes",
        "-W",
        "always",
        "--import-mode=importlib",
        "--asyncio-mode=auto",
        "-k",
        " or ".join(names),
    ]
    env = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(folder / "runner"), str(Path(__file__).parent)]),
        "MPLBACKEND": "agg",
    }
    subprocess.run(
        [folder / ".venv/bin/python", "-B", "-m", "pytest", *options, path], cwd=folder, env=env, capture_output=True
    )
    return json.loads((folder / "recorded.json").read_text()) if (folder / "recorded.json").exists() else {}


def verdict(finding, before, after):
    sentence = finding["message"].partition(": ")[2].partition("…")[0][:40].replace("`", "")
    warned_before, warned_after = (
        any(sentence in text.replace("`", "") for text in run["warnings"]) for run in (before, after)
    )
    if set(before["outcomes"]) != {"passed"} or not warned_before:
        return "no test that runs here"
    if set(after["outcomes"]) != {"passed"}:
        return "fails after the fix"
    return "still warns" if warned_after else "passes, and the warning is gone"


def main(folder, lastcall):
    if not (folder / "runner").exists():
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "-q", "--target", folder / "runner", *RUNNER], check=True
        )
    by_file = defaultdict(list)
    for finding in json.loads((folder / "findings.json").read_text()):
        if finding["fix"] and not finding["rule"].startswith(PACKS):
            copy = finding["path"].replace("cases/", "fixed/", 1)
            by_file[copy].append((finding, enclosing_test(folder / finding["path"], finding["line"])))
    shutil.copytree(folder / "cases", folder / "fixed", dirs_exist_ok=True)
    names = {path: sorted({name for _, name in found if name}) for path, found in by_file.items()}
    before = {path: run_tests(folder, path, each) for path, each in names.items() if each}
    ignored = [word for pack in PACKS for word in ("--ignore", f"{pack}*")]
    subprocess.run([lastcall, "fix", "--review", *ignored, *by_file], cwd=folder, capture_output=True)
    counts, nothing = Counter(), recorded.default_factory()
    for path, found in by_file.items():
        after = run_tests(folder, path, names[path]) if before.get(path) else {}
        for finding, name in found:
            result = verdict(finding, before.get(path, {}).get(name, nothing), after.get(name, nothing))
            counts[result] += 1
            print(f"{finding['path']}:{finding['line']} {finding['rule']}: {result}", flush=True)
    print(", ".join(f"{count} {result}" for result, count in counts.most_common()))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
