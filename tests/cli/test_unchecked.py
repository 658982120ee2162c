"""What a run did not look at, in each format and in the baseline; a project's own notices; JSON for agents."""

import json
import re

import pytest

from lastcall.cli import formats
from support.index import SITE, install
from support.project import in_register

WARNS = "import warnings\ndef count():\n    warnings.warn('count is deprecated.', DeprecationWarning, stacklevel=2)\n"
HOOK = 'api.on("deactivate", stop);'
READ = 'api.on("gateway_start", async () => { S.getSessionEntry(target); });'


@pytest.fixture
def app(project):
    project.write("pyproject.toml", '[project]\nname = "app"\ndependencies = ["shop", "openai"]\n')
    project.write("main.py", "import shop\nshop.count()\n")
    install(project, "other", "1.0", {"other.py": ""})
    return project


@pytest.mark.parametrize("form", ["grouped", "text", "concise", "markdown", "json", "sarif", "github", "gitlab"])
def test_every_format_names_a_dependency_that_is_not_installed(app, form):
    outcome = app.run("check", "--format", form)
    said = outcome.err if form in ("github", "gitlab") else outcome.out
    assert "shop is imported and not installed" in said
    assert said.startswith("::warning") == (form == "github")


def test_json_lists_what_was_not_looked_at(app):
    app.write("latin.py", b"x = '\xe9'\n")
    unchecked = json.loads(app.run("check", "--format", "json", "--target", "shop=3.0").out)["unchecked"]
    found = [(each["kind"], each["subject"]) for each in unchecked]
    assert found == [("target", "shop"), ("dependency", "shop"), ("file", "latin.py")]


def test_a_baseline_keeps_the_entries_of_a_library_that_is_not_installed(app):
    write = ("check", "--baseline", "accepted.jsonl", "--write-baseline")
    install(app, "shop", "2.0", {"shop.py": WARNS})
    assert "1 new, 0 pruned" in app.run(*write).out
    for name in ("shop.py", "shop-2.0.dist-info"):
        (app.root / SITE / name).rename(app.root / ".git" / name)
    assert "Wrote 1 entry to accepted.jsonl: 0 new, 0 pruned" in app.run(*write).out
    install(app, "shop", "2.0", {"shop.py": "def count(): ...\n"})
    assert "0 new, 1 pruned" in app.run(*write).out


@pytest.mark.parametrize("name", ["openai", "pytz", "pymongo", "django-filter"])
def test_a_packages_name_in_severity_is_no_typo(app, name):
    app.write("requirements.txt", "pytz\npymongo\nDjango_Filter\n")
    app.write("lastcall.toml", f'severity = {{ "{name}" = "info" }}')
    assert app.run("check")[::2] == (0, "")


def test_a_projects_own_notices_come_last_and_have_one_word(app):
    install(app, "shop", "2.0", {"shop.py": WARNS})
    app.write("helpers.py", WARNS)
    app.write("a.py", "import helpers\nhelpers.count()\n")
    for form in ("grouped", "text", "concise"):
        text = app.run("check", "--format", form).out
        assert text.index("main.py") < text.index("a.py")
    assert [(each["path"], each["own"]) for each in app.findings("--select", "own")] == [("a.py", True)]
    assert [each["path"] for each in app.findings("--ignore", "own")] == ["main.py"]
    write = ("check", "--baseline", "accepted.jsonl", "--write-baseline")
    app.run(*write)
    assert "0 new, 0 pruned" in app.run(*write, "--ignore", "own").out


def test_explain_shows_the_case_that_the_project_meets(project):
    case = '[[rule.case]]\nsymbol = "acme#{0}"\nmessage = "Stop {0}."\n'
    header = 'format = 1\nname = "acme"\nlanguage = "python"\n[[rule]]\nid = "old"\n'
    project.write(".lastcall/acme/pack.toml", header + case.format("grabbing") + case.format("napping"))
    project.write("main.py", "from acme import napping\n")
    page = project.run("explain", "acme/old").out
    assert "Stop napping" in page and "Stop grabbing" not in page
    assert "Stop grabbing" in project.run("explain", "acme/old", "--all-cases").out


def apply(project, edits):
    """Does what docs/agents.md says."""
    for edit in reversed(edits):
        text, place = project.read(edit["path"]), edit["range"]
        lines = text.splitlines(keepends=True)
        start = len("".join(lines[: place["line"] - 1])) + place["column"] - 1
        end = len("".join(lines[: place["end_line"] - 1])) + place["end_column"] - 1
        project.write(edit["path"], (text[:start] + edit["new_text"] + text[end:]).encode())


NOTEBOOK = {
    "cells": [{"cell_type": "code", "source": ["import datetime\n", "'字😀', datetime.datetime.utcnow()"]}],
    "nbformat": 4,
}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("index.ts", in_register(f'log("字😀"); {HOOK}').replace("\n", "\r\n")),
        ("index.ts", in_register(READ)),
        ("a.py", "from datetime import datetime\n'😀', datetime.utcnow()\n"),
        ("a.ipynb", json.dumps(NOTEBOOK, indent=1)),
    ],
)
def test_a_findings_edits_give_what_its_fix_gives(project, name, text):
    project.as_openclaw("2026.8.1").write("pyproject.toml", '[project]\nrequires-python = ">=3.12"\n')
    project.write(name, text.encode())
    before = {each: project.read(each) for each in (name, "package.json")}
    [found] = project.findings(name)
    assert found["reason"] and found["advice"]
    apply(project, found["edits"])
    edited = {each: project.read(each) for each in before}
    for each, content in before.items():
        project.write(each, content.encode())
    project.run("fix", "--review", name)
    assert before != edited == {each: project.read(each) for each in before}


def test_sarif_keeps_the_most_severe_results_within_githubs_limit(openclaw, monkeypatch):
    monkeypatch.setattr(formats, "MAX_SARIF_RESULTS", 1)
    openclaw.write("index.ts", in_register(f"S.getSessionEntry(target);\n{HOOK}"))
    outcome = openclaw.run("check", "--format", "sarif")
    assert [each["level"] for each in json.loads(outcome.out)["runs"][0]["results"]] == ["error"]
    assert "1 most severe of 2" in outcome.err


def test_what_is_left_after_a_second_fix_is_what_check_finds(project):
    project.as_openclaw("2026.8.1")
    project.write("index.ts", in_register(f"{HOOK}\n{READ}"))
    project.write("other.ts", in_register("items.filter(() => S.getSessionEntry(target));"))
    project.run("fix")
    left = project.run("fix", "--review").out
    assert f"Left: {project.run('check', '--no-cache').out.splitlines()[-1]}" in left


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("broken.py", 'import os\ntext = """\nimport imp\n', ["line 2"]),
        ("broken.js", 'const util = require("util");\nfunction f( {\nutil.isDate(1);\n', ["line 2"]),
        ("mangled.py", 'text = """ imp\n', ["line 1"]),
        ("whole.py", "import os\n", []),
    ],
)
def test_code_after_a_syntax_error_is_not_taken_for_clean(project, name, text, lines):
    project.write(name, text)
    unchecked = json.loads(project.run("check", "--format", "json").out)["unchecked"]
    assert [re.search(r"line \d+", each["message"])[0] for each in unchecked if each["kind"] == "file"] == lines


def test_a_file_that_does_not_parse_is_named_by_its_path(project):
    project.write("src/clock.py", "import datetime\ndatetime.datetime.utcnow()\ndef (:\n")
    gaps = json.loads(project.run("check", "--format", "json").out)["unchecked"]
    assert [(each["subject"], each["message"].partition(",")[0]) for each in gaps if each["kind"] == "file"] == [
        ("src/clock.py", "src/clock.py does not parse from line 3")
    ]


def test_a_mistyped_path_is_not_blamed_on_the_target(app):
    outcome = app.run("check", "scr", "--target", "shop=3.0")
    assert (outcome.status, outcome.err) == (2, "lastcall: scr: No such file or folder.\n")
