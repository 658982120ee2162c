"""Old releases of real projects: `fix --review` must keep their tests passing, and end warnings that it announced."""

import ast
import shutil

import pytest

from packs import installs

pytestmark = pytest.mark.releases

_SETTINGS = ["--ds", "tests.settings", "-o", "python_files=test*.py", "tests"]
# The project, the Python and the Django that its tests run on, what else they need, and pytest's arguments.
PROJECTS = [
    ("PyJWT==1.7.1", "3.12", None, [], ["tests"]),
    ("croniter==0.3.30", "3.12", None, ["python-dateutil==2.9.0", "pytz"], ["src"]),
    ("oauthlib==2.1.0", "3.11", None, ["blinker", "mock", "pyjwt==1.7.1"], ["tests"]),
    (
        "Flask-Login==0.6.2",
        "3.12",
        None,
        ["flask==2.2.5", "werkzeug==2.2.3", "asgiref", "blinker", "semantic-version"],
        ["tests"],
    ),
    ("django-filter==2.3.0", "3.8", "3.2", ["djangorestframework==3.12.4", "mock"], _SETTINGS),
    ("django-taggit==3.0.0", "3.10", "4.2", ["djangorestframework==3.14.0"], _SETTINGS),
    ("django-contrib-comments==1.9.2", "3.8", "3.2", ["six"], ["-p", "runtests", "tests/testapp/tests"]),
]
# Tests that fail until someone does what the fix's reason for review says.
NEED_A_HAND = {
    # Run makemigrations.
    "tests/tests.py::PendingMigrationsTests::test_taggit_has_no_pending_migrations",
    # Mock `now` instead of `utcnow`.
    "tests/test_login.py::LoginTestCase::test_remember_me_refresh_every_request",
}


def statement_lines(path, line):
    """The lines of the simple statement that holds this line, or of the class that starts on it."""
    nodes = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.stmt))
    whole = (node for node in nodes if not hasattr(node, "body") or (type(node), node.lineno) == (ast.ClassDef, line))
    spans = (range(node.lineno, node.end_lineno + 1) for node in whole)
    return next((span for span in spans if line in span), [line])


def is_announced(root, place, findings):
    name, _, line = place.rpartition(":")
    if not line.isdecimal():
        return False
    lines = statement_lines(root / name, int(line))
    return any(found["path"] == name and found["line"] in lines for found in findings)


@pytest.mark.parametrize(
    ("name", "python", "django", "needs", "arguments"), PROJECTS, ids=[each[0] for each in PROJECTS]
)
def test_fixing_keeps_the_tests_passing_and_ends_warnings(
    project, record_property, name, python, django, needs, arguments
):
    shutil.copytree(installs.source(name), project.root, dirs_exist_ok=True)
    frameworks = [f"django=={django}.*", "pytest-django"] if django else []
    install = installs.with_packages(python, f"for-{name}", "pytest<9", *frameworks, *needs)
    options = ["--environment", install.site, "--target", f"python={python}"]
    options += ["--target", f"django={django}"] if django else []

    before = install.probe("suite.py", [str(project.root), arguments])
    findings = project.findings(*options)
    missed = {
        place: text for place, text in before["warned"].items() if not is_announced(project.root, place, findings)
    }
    assert project.run("fix", "--review", *options).status in (0, 1)
    after = install.probe("suite.py", [str(project.root), arguments])

    record_property("passed", (len(before["passed"]), len(after["passed"])))
    record_property("warned", (len(before["warned"]), len(after["warned"])))
    record_property("missed", missed)
    assert before["passed"]
    assert set(before["passed"]) - set(after["passed"]) <= NEED_A_HAND
    assert len(after["warned"]) < len(before["warned"])
