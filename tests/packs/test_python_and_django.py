"""The python and django packs in a project."""

import subprocess
import sys

import pytest


def declare(project, python=">=3.9", *dependencies):
    project.write("pyproject.toml", f'[project]\nrequires-python = "{python}"\ndependencies = {[*dependencies]}\n')


def statuses(project, *arguments):
    return [(found["rule"], found["status"]) for found in project.findings(*arguments)]


def test_a_target_says_what_breaks(project):
    project.write(".python-version", "3.11\n")
    project.write("main.py", "import imp\nimport cgi\n")
    assert statuses(project) == [("python/imp", "deprecated"), ("python/dead-batteries", "deprecated")]
    assert [status for _, status in statuses(project, "--target", "python=3.12")] == ["removed", "deprecated"]


def test_the_timeline_has_release_dates(project):
    project.write("main.py", "import asyncio\nasyncio.get_event_loop_policy()\n")
    assert "Python 3.16, planned for 2027-10" in project.run("timeline").out


@pytest.mark.parametrize(
    ("name", "content"), [("cgi.py", ""), ("cgi/__init__.py", ""), ("requirements.txt", "legacy-cgi")]
)
def test_a_removed_module_that_the_project_supplies_is_not_reported(project, name, content):
    project.write(name, content)
    assert project.check("main.py", "import cgi\n") == []


def test_a_soft_deprecation_is_off_until_it_is_selected(project):
    assert project.check("main.py", "from typing import List\n", "--select", "python") == []
    assert len(project.findings("--select", "python/typing-aliases")) == 1


def test_a_comment_that_ignores_a_soft_deprecation_is_not_called_unused(project):
    assert project.check("main.py", "from typing import List  # lastcall: ignore[python/typing-aliases]\n") == []


def test_an_import_with_no_rule_does_not_hide_another_of_the_same_name(project):
    code = "from os import getenv as getargspec\n\ndef f(g):\n    from inspect import getargspec\n    getargspec(g)\n"
    assert len(project.check("main.py", code)) == 2


def test_a_setting_is_reported_only_in_a_project_that_uses_django(project):
    declare(project)
    assert project.check("settings.py", "USE_L10N = True\n") == []
    declare(project, ">=3.9", "django>=4.2,<5")
    assert statuses(project) == [("django/removed-settings", "deprecated")]


@pytest.mark.parametrize(("requirement", "count"), [("django==5.2", 1), ("django==6.0", 0), ("django", 0)])
def test_a_default_that_changes_is_reported_only_before_it_does(project, requirement, count):
    declare(project, ">=3.12", requirement)
    assert len(project.check("forms.py", "from django import forms\nforms.URLField()\n")) == count


def test_a_project_without_django_does_not_read_its_rules(project):
    declare(project)
    project.write("main.py", "import imp\n")
    script = (
        "import sys\nfrom lastcall.cli.main import main\n"
        "sys.addaudithook(lambda event, given: event == 'open' and print(given[0], file=sys.stderr))\n"
        "main(['check', '--no-cache'])"
    )
    opened = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "python/modules.toml" in opened
    assert {line.rpartition("/")[2] for line in opened.splitlines() if "rules/django/" in line} == {"pack.toml"}


def test_a_class_that_stays_for_migrations_may_be_tested_for(project):
    content = "from django.db import models\nisinstance(field, models.NullBooleanField)\n"
    assert [(found["severity"], found["fix"]) for found in project.check("main.py", content)] == [("hint", None)]
