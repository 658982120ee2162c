"""A message says when it is about a target, and not about the version that the project has."""

import pytest


@pytest.mark.parametrize(
    ("installed", "target", "status", "start"),
    [
        ("2.0", "3.0", "removed", "Would break in acme 3.0 (your target)"),
        ("2.0", "4.1", "removed", "Would break in acme 4.1 (your target), removed in 3.0"),
        ("3.0", "4.1", "removed", "Removed in acme 3.0"),
        ("2.0", "2.5", "deprecated", "Goes in acme 3.0 (your target is 2.5)"),
        ("3.1", "2.5", "deprecated", "Removed in acme 3.0, but works in acme 2.5 (your target, older than your 3.1)"),
    ],
)
def test_a_pack_names_the_target(acme, installed, target, status, start):
    found = acme.with_rule('removed_in = "3.0"').installed(installed).finding("--target", f"acme={target}")
    assert (found["status"], found["message"]) == (status, f"{start}: Use new.")
