"""The pack format's keys, through the examples of two packs that use them all."""

from pathlib import Path

import pytest


@pytest.mark.parametrize("name", ["python", "script"])
def test_every_example_passes(project, name):
    outcome = project.run("pack", "test", Path(__file__).with_name("keys") / name)
    assert outcome.status == 0, outcome.out + outcome.err
