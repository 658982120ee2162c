"""What was written for release 0.1 still opens, and gives the same fields. The files beside this one never change."""

import json
import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture
def released(project):
    shutil.copytree(HERE / "project", project.root, dirs_exist_ok=True)
    return project


def test_packs_settings_and_ignore_comments_give_the_same_json(released):
    """Only the wording of a message is free to change."""
    outcome = released.run("check", "--format", "json")
    now, then = json.loads(outcome.out), json.loads((HERE / "findings.json").read_text("utf-8"))
    for found in now["findings"] + then["findings"]:
        found["message"] = type(found["message"])
    assert (outcome.status, now) == (1, then)


def test_a_packs_own_examples_still_pass(released):
    outcome = released.run("pack", "test", ".lastcall/pydantic")
    assert outcome.status == 0, outcome.out + outcome.err
