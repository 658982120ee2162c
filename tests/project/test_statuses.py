"""A status is true for the version that the project has."""

import pytest

GOES = 'removed_in = "3.0"'
LOCK = 'version = 1\n[[package]]\nname = "Acme"\nversion = "{}"\n'


def start(found):
    return found["message"].removesuffix(": Use new.")


def test_each_source_overrules_the_ones_after_it(acme):
    assert start(acme.with_rule(GOES).finding()) == "Removed in acme 3.0"
    assert start(acme.with_rule(GOES, {"requirements.txt": "acme>=1"}).finding()) == "Removed in acme 3.0"
    assert start(acme.with_rule(GOES, {"requirements.txt": "acme>=1,<3"}).finding()) == "Goes in acme 3.0 (you have <3)"
    assert start(acme.with_rule(GOES, {"requirements-ci.txt": "acme==2.1"}).finding()).endswith("(you have 2.1)")
    assert start(acme.with_rule(GOES, {"uv.lock": LOCK.format("2.2")}).finding()).endswith("(you have 2.2)")
    assert start(acme.installed("2.9.post1").finding()).endswith("(you have 2.9.post1)")
    acme.project.write("lastcall.toml", 'target = { acme = "2.10" }')
    assert start(acme.finding()).endswith("(your target is 2.10)")
    assert start(acme.finding("--target", "acme=3")) == "Would break in acme 3 (your target)"


@pytest.mark.parametrize(
    ("language", "version", "status", "severity"),
    [
        ("python", "2.10", "deprecated", "warning"),
        ("python", "3.0rc1", "deprecated", "warning"),
        ("python", "3.0.0", "removed", "error"),
        ("python", "unknown", "removed", "error"),
        ("typescript", "3.0.0-next.1", "deprecated", "warning"),
        ("typescript", "10.0.0", "removed", "error"),
    ],
)
def test_removed_only_from_that_version_on(acme, language, version, status, severity):
    found = acme.with_rule(GOES, language=language).installed(version).finding()
    assert (found["status"], found["severity"], found["removed_in"]) == (status, severity, "3.0")


@pytest.mark.parametrize(("day", "status"), [("2027-01-01", "scheduled"), ("2026-01-01", "overdue")])
def test_a_date_does_not_break_a_pinned_project(acme, day, status):
    found = acme.with_rule(f"{GOES}\nremoved_after = {day}").installed("2.0").finding()
    assert (found["status"], found["severity"]) == (status, "warning")
    assert start(found).startswith("Goes in acme 3.0 (you have 2.0), support")


@pytest.mark.parametrize(
    "header",
    [
        'checked_against = "2.5"',
        'releases = [{ version = "3", date = "2026-01", planned = true, source = "https://example.org" }]',
    ],
)
def test_a_release_that_is_still_to_come_has_removed_nothing(acme, header):
    found = acme.with_rule(GOES, header=header).finding()
    assert (found["status"], start(found)) == ("deprecated", "Goes in acme 3.0")
    assert acme.finding("--target", "acme=3.0")["status"] == "removed"


def test_a_removal_seen_only_in_the_source(acme):
    found = acme.with_rule('last_works_in = "2.5"').finding()
    assert (found["status"], start(found)) == ("removed", "Removed in acme's source, last known to work in 2.5")
    found = acme.installed("2.5").finding()
    assert (found["status"], start(found)) == ("deprecated", "Goes after acme 2.5 (you have 2.5)")


def test_the_copy_of_a_host_does_not_set_the_current_version(acme):
    header = '[host]\nfile = "package.json"\nkeys = ["peerDependencies.acme"]\npackage = "acme"'
    files = {"package.json": '{"peerDependencies": {"acme": "2.0.0"}}'}
    assert acme.with_rule(GOES, files, "typescript", header).installed("2.0.0").finding()["status"] == "removed"
    assert acme.finding("--target", "acme=2.0.0")["status"] == "deprecated"


@pytest.mark.parametrize(
    ("files", "has"),
    [
        ({"pyproject.toml": '[project]\nrequires-python = ">=3.9,<3.12"'}, "<3.12"),
        ({"pyproject.toml": '[tool.poetry.dependencies]\npython = "~3.10"'}, "<3.11"),
        ({".python-version": "# pyenv\r\n3.11.9\r\n3.10\r\n"}, "3.11.9"),
        ({".python-version": "3.13", ".venv/pyvenv.cfg": "version_info = 3.10.4.final.0"}, "3.10.4"),
        ({".venv/conda-meta/python-3.9.1-h0_cpython.json": "", ".venv/lib/python3.9/site-packages/a.py": ""}, "3.9.1"),
    ],
)
def test_python_is_a_package_too(acme, files, has):
    found = acme.with_rule('removed_in = "3.12"', files, header='package = "python"').finding("main.py")
    assert start(found) == f"Goes in acme 3.12 (you have {has})"


def test_a_shipped_pack_is_about_the_library_that_ships_it(acme):
    project, site = acme.with_rule(GOES, {"requirements.txt": "acme-sdk"}).project, ".venv/lib/python3.12/site-packages"
    project.write(f"{site}/acme_sdk-2.0.dist-info/RECORD", "acme/lastcall/pack.toml,,\n")
    (project.root / site / "acme").mkdir()
    (project.root / ".lastcall/acme").rename(project.root / site / "acme/lastcall")
    assert start(acme.finding()) == "Goes in acme 3.0 (you have 2.0)"


def test_an_unreadable_lock_file_is_named_and_the_next_source_is_used(acme):
    acme.with_rule(GOES, {"uv.lock": "[[package", "poetry.lock": LOCK.format("2.2")})
    outcome = acme.project.run("check", "--select", "acme")
    assert outcome.status == 1
    assert "you have 2.2" in outcome.out
    assert "uv.lock: The lock file cannot be read" in outcome.err
