"""The upgrade that `make demo` shows is real: the program fails on the next release until it is fixed."""

import shutil
import subprocess
import sys

from support.project import REPOSITORY


def run_on(project, environment):
    site = project.root / environment / "lib/python3.11/site-packages"
    done = subprocess.run([sys.executable, "-B", "till.py"], env={"PYTHONPATH": str(site)}, capture_output=True)
    return done.stdout.strip() if done.returncode == 0 else None


def test_the_upgrade_example(project):
    shutil.copytree(REPOSITORY / "examples" / "upgrade", project.root, dirs_exist_ok=True)
    assert (project.findings(), run_on(project, "env"), run_on(project, "next")) == ([], b"3", None)
    assert {each["status"] for each in project.findings("--target-environment", "next")} == {"removed"}
    project.run("fix", "--review", "--target-environment", "next")
    assert run_on(project, "next") == b"3"
