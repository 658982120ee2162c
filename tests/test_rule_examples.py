"""The one harness for the examples that rules carry."""

import ast

import pytest

from lastcall.packs.ruleset import RuleSet
from lastcall.project.files import Files
from lastcall.workspace.examples import example_path, examples_of, try_example
from lastcall.workspace.packs import built_in_packs, read_pack

# Read as `pack test` reads them. At start-up they are not searched for mistakes.
READ = [read_pack(Files(), pack.folder, pack.folder) for pack in built_in_packs()]
PACKS = [pack for pack, _ in READ]
EXAMPLES = [
    pytest.param(rule, example, id=f"{rule.code}-{number}")
    for pack in PACKS
    for rule, number, example in examples_of(pack)
]
RULES = RuleSet(PACKS).by_code


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_example(rule, example):
    failure = try_example(rule, example)
    assert failure is None, f"{failure.kind}: {failure.reason}\n{failure.detail}"
    if example.after and example_path(rule, example).suffix == ".py":
        ast.parse(example.after)


@pytest.mark.parametrize("code", RULES)
def test_rule_shows_a_use_a_look_alike_and_its_fix(code):
    examples = RULES[code][0].examples
    assert any(example.before for example in examples)
    assert any(example.clean for example in examples)
    assert any(example.after for example in examples) == any(case.has_change for case in RULES[code])


def test_no_pack_has_a_mistake():
    assert [problem for _, problems in READ for problem in problems] == []
