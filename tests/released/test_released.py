"""What was written for release 0.1 still opens, and gives the same fields. The files beside this one never change."""

import json
import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RULES = (HERE / "rules.txt").read_text("utf-8").split()


@pytest.fixture
def released(project):
    shutil.copytree(HERE / "project", project.root, dirs_exist_ok=True)
    return project


def test_packs_settings_and_ignore_comments_give_the_same_json(released):
    """The wording of a message is free to change, and a newer release may add findings and fields."""
    outcome = released.run("check", "--format", "json")
    now, then = json.loads(outcome.out), json.loads((HERE / "findings.json").read_text("utf-8"))
    known = {*RULES, *(found["rule"] for found in then["findings"])}
    now["findings"] = [found for found in now["findings"] if found["rule"] in known]
    for found in now["findings"] + then["findings"]:
        found["message"] = type(found["message"])
    fields = {name for found in then["findings"] for name in found}
    kept = [{name: found[name] for name in fields & found.keys()} for found in now["findings"]]
    assert (outcome.status, now["version"], kept) == (1, then["version"], then["findings"])


def test_a_packs_own_examples_still_pass(released):
    outcome = released.run("pack", "test", ".lastcall/pydantic")
    assert outcome.status == 0, outcome.out + outcome.err


def test_every_rule_id_still_names_a_rule(project):
    listed = project.run("rules").out.split()
    assert [rule for rule in RULES if rule not in listed] == []


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("check --format text --host openclaw=2026.9.6 --select openclaw --ignore acme src", 1),
        ("check --format github --fail-within 0", 1),
        ("check --format sarif --exit-zero", 0),
        ("check nowhere", 2),
        ("fix --review --diff", 1),
        ("fix --exit-zero", 0),
        ("timeline --format markdown", 0),
        ("rules --format markdown", 0),
        ("explain openclaw/deactivate-hook", 0),
        ("pack schema settings", 0),
    ],
)
def test_commands_keep_their_flags_and_exit_status(released, command, status):
    assert released.run(*command.split()).status == status
