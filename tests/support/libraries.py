"""Installs a made-up Python library in a project, and runs the project's program against it."""

import json
import subprocess
import sys

from support.project import code

SITE = f".venv/lib/python3.{sys.version_info.minor}/site-packages"
OLD = "import functools, inspect, os, warnings\ndef old(text='Old.'): warnings.warn(text, DeprecationWarning, 3)\n"

# Prints what the program printed, and the lines of the program that were running at each deprecation warning.
RECORDER = """
import contextlib, io, json, runpy, sys, traceback, warnings
sys.path[:0] = [".", sys.argv[1]]
lines = set()
def record(message, category, *_):
    if issubclass(category, (DeprecationWarning, PendingDeprecationWarning, FutureWarning)):
        lines.add([frame.lineno for frame in traceback.extract_stack() if frame.filename == "main.py"][-1])
warnings.simplefilter("always")
warnings.showwarning = record
with contextlib.redirect_stdout(io.StringIO()) as out:
    runpy.run_path("main.py")
print(json.dumps([out.getvalue(), sorted(lines)]))
"""


def install(project, files, version="2.0"):
    """`files` are the package `shop`'s, by their paths within it. A text alone is its `__init__.py`."""
    project.write(".venv/pyvenv.cfg", f"version = {sys.version.split()[0]}\n")
    project.write(f"{SITE}/shop-{version}.dist-info/METADATA", f"Name: shop\nVersion: {version}\n")
    for name, text in ({"__init__.py": files} if isinstance(files, str) else files).items():
        project.write(f"{SITE}/shop/{name}", text)


def run_main(project):
    """The output of `main.py`, and the numbers of its lines that gave a deprecation warning."""
    done = subprocess.run(
        [sys.executable, "-B", "-c", RECORDER, SITE], cwd=project.root, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def check_and_run(project, library, program):
    """The findings. They must be on just the lines marked `# warns`, and those marked `# may warn` warn too."""
    files = {"__init__.py": library} if isinstance(library, str) else library
    install(project, {name: OLD + code(text) if name.endswith(".py") else text for name, text in files.items()})
    findings = project.check("main.py", program)
    lines = list(enumerate(project.read("main.py").splitlines(), 1))
    assert run_main(project)[1] == [number for number, line in lines if line.endswith(("# warns", "# may warn"))]
    found = {each["line"] for each in findings}
    assert [line for number, line in lines if number in found] == [
        line for _, line in lines if line.endswith("# warns")
    ]
    return findings
