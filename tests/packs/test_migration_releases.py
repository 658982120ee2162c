"""Runs each example of the small packs on the real release before its migration, and on one after."""

import json
import subprocess
from functools import cache

import pytest

from lastcall.versions import is_older
from lastcall.workspace.examples import examples_of
from lastcall.workspace.packs import built_in_packs
from packs import installs
from support import node

pytestmark = pytest.mark.releases

PACKS = {pack.name: pack for pack in built_in_packs() if pack.spec.migration}
OLD = {"express": "4.21.2", "numpy": "1.26.4", "pydantic": "1.10.13", "sqlalchemy": "1.4.54"}
USES = [
    pytest.param(rule, example, id=f"{rule.code}-{number}")
    for pack in PACKS.values()
    for rule, number, example in examples_of(pack)
    if example.before
]
# These fixes mend the error, and leave a warning that another rule or the library's notice reports.
STILL_WARN = {"BaseModel.from_orm", "config-option", "root_validator"}


@cache
def outcomes(name, version, *, strict):
    """What each program gives. If `strict`, a warning stops it."""
    programs = [text for _, _, each in examples_of(PACKS[name]) for text in (each.before, each.after) if text]
    if PACKS[name].language == "python":
        release = installs.with_packages("3.11", f"{name}-{version}", f"{name}=={version}")
        return release.probe("results.py", {"programs": programs, "strict": strict})
    folder = installs.CACHE / f"{name}-{version}"
    if not (folder / "node_modules").exists():
        folder.mkdir(parents=True, exist_ok=True)
        node.npm("install", "--ignore-scripts", "--prefix", folder, f"{name}@{version}", cwd=folder)
    command = ["node", installs.PROBES / "responses.cjs"]
    return json.loads(subprocess.check_output(command, input=json.dumps(programs), cwd=folder, text=True))


@pytest.mark.parametrize(("rule", "example"), USES)
def test_the_old_form_works_before_and_not_after_and_its_fix_gives_the_same(rule, example):
    name, new = rule.pack.name, rule.pack.checked_against
    cases = [case for case in rule.pack.rules if case.id == rule.id]
    worked = outcomes(name, OLD[name], strict=False)[example.before]
    assert not worked.startswith(("failed", "500"))
    is_only_deprecated = any(case.deprecated_in for case in cases)
    assert outcomes(name, new, strict=is_only_deprecated)[example.before] != worked
    if example.after:
        assert outcomes(name, new, strict=rule.id not in STILL_WARN)[example.after] == worked
    if example.after and all(is_older(case.needs or "0", rule.pack.spec.migration) for case in cases):
        assert outcomes(name, OLD[name], strict=False)[example.after] == worked
