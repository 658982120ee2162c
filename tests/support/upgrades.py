"""Two releases of a Python library, and the lines of a program that fail on each."""

import json
import subprocess
import sys

from support.libraries import install

NEXT = "../next"
# Runs each line by itself, after the first, and prints the numbers of those that raise.
RUNNER = """
import json, sys
sys.path.insert(0, sys.argv[1])
failed, names = [], {}
for number, line in enumerate(open("main.py"), 1):
    try:
        exec(line, names)
    except Exception:
        failed.append(number)
print(json.dumps(failed))
"""


def install_next(project, files):
    project.write(f"{NEXT}/shop-3.0.dist-info/METADATA", "Name: shop\nVersion: 3.0\n")
    for name, text in ({"__init__.py": files} if isinstance(files, str) else files).items():
        project.write(f"{NEXT}/shop/{name}", text)


def findings(app, *flags):
    return app.findings(app.root, *flags)


def broken_lines(app, *flags):
    return sorted({each["line"] for each in findings(app, *flags) if each["status"] == "removed"})


def failing_lines(app, site):
    done = subprocess.run([sys.executable, "-B", "-c", RUNNER, site], cwd=app.root, capture_output=True, check=True)
    return json.loads(done.stdout)


def upgraded(app, old, new, program):
    install(app, old)
    install_next(app, new)
    app.write("main.py", program)
    return "--target-environment", app.root / NEXT
