"""On real projects, `record` and `check` together announce the warnings that Python gives with every filter off."""

import re
import shutil
from collections import Counter

import pytest

from packs import installs
from packs.test_real_projects import PROJECTS, is_announced

pytestmark = pytest.mark.releases


@pytest.mark.parametrize(
    ("name", "python", "django", "needs", "arguments"), PROJECTS, ids=[each[0] for each in PROJECTS]
)
def test_the_warnings_of_a_suite_are_announced_once(
    project, monkeypatch, record_property, name, python, django, needs, arguments
):
    shutil.copytree(installs.source(name), project.root, dirs_exist_ok=True)
    frameworks = [f"django=={django}.*", "pytest-django"] if django else []
    install = installs.with_packages(python, f"for-{name}", "pytest<9", *frameworks, *needs)
    options = ["--environment", install.site, "--target", f"python={python}"]
    warned = install.probe("suite.py", [str(project.root), arguments])["warned"]
    without_record = project.findings(*options)

    # The compiler warns only of what it has not compiled before.
    for cached in [*project.root.rglob("*.pyc")]:
        cached.unlink()
    plugins = ["tests"] if "-p" in arguments else []
    monkeypatch.setenv("PYTHONPATH", ":".join([".", "src", str(install.site), *plugins]))
    flags = ["-q", "--tb=no", "-o", "addopts=", "-o", "filterwarnings=ignore", "--continue-on-collection-errors"]
    outcome = project.run("record", "--", install.python, "-m", "pytest", *flags, *arguments)
    assert re.search(r"Recorded [1-9]", outcome.err)
    findings = project.findings(*options)

    def is_told(place, shown, printed=""):
        """The probe lists a warning by its text if no line of the project is on its stack."""
        if place != warned[place]:
            return is_announced(project.root, place, shown)
        return place[:100] in printed or any(re.search(rf"\b{re.escape(found['symbol'])}\b", place) for found in shown)

    missed = {place: text for place, text in warned.items() if not is_told(place, findings, outcome.err)}
    recorded = [found for found in findings if found not in without_record]
    record_property("warned", len(warned))
    record_property("by check alone", sum(is_told(place, without_record) for place in warned))
    record_property("by the findings", sum(is_told(place, findings) for place in warned))
    record_property("summary", outcome.err)
    places = Counter((found["path"], found["line"], found["column"]) for found in findings)
    assert all(places[found["path"], found["line"], found["column"]] == 1 for found in recorded)
    assert missed == {}
