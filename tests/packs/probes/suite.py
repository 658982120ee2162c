"""Runs a project's tests with pytest. Gives those that passed, and the lines of the project that were warned of."""

import json
import linecache
import os
import sys
import warnings
from pathlib import Path

import pytest

folder, arguments = json.load(sys.stdin)
passed, warned = [], {}


def record(message, category, filename, *_):
    """Blames the innermost line of the project, unless the warning is the project's own or another library's."""
    frames, frame = [], sys._getframe(1)
    while frame:
        if Path(frame.f_code.co_filename).stem not in ("warnings", "_py_warnings", "suite"):
            frames.append((frame.f_code.co_filename, frame.f_lineno))
        frame = frame.f_back
    source, site = frames[0][0], os.environ["PYTHONPATH"]
    if source.startswith(site):
        is_library = not source.startswith(f"{site}/django/")
    else:
        # The standard library warns its caller. The compiler warns of a file, whoever imports it.
        caller = next((path for path, _ in frames if path.startswith((site, folder))), "")
        is_library = caller.startswith(site) and not filename.startswith(folder)
    is_own = source.startswith(folder) and "warn(" in linecache.getline(*frames[0])
    if issubclass(category, (DeprecationWarning, PendingDeprecationWarning)) and not (is_library or is_own):
        path, line = next((each for each in frames if each[0].startswith(folder)), ("", 0))
        warned[f"{os.path.relpath(path, folder)}:{line}" if path else str(message)] = str(message)


class Recorder:
    def pytest_runtest_setup(self):
        warnings.simplefilter("always")

    def pytest_runtest_logreport(self, report):
        if report.when == "call" and report.passed:
            passed.append(report.nodeid)


os.chdir(folder)
sys.path = [folder, f"{folder}/src", *sys.path, f"{folder}/tests"]
warnings.simplefilter("always")
warnings.showwarning = record
options = ["-q", "--tb=no", "-p", "no:warnings", "-o", "addopts=", "--continue-on-collection-errors", "--assert=plain"]
pytest.main([*options, *arguments], [Recorder()])
print("\n" + json.dumps({"passed": sorted(passed), "warned": warned}))
