"""The one harness for the examples that rules carry."""

import ast

import pytest

from lastcall.packs.ruleset import RuleSet
from lastcall.workspace.examples import example_path, examples_of, try_example
from lastcall.workspace.packs import built_in_packs

EXAMPLES = [
    pytest.param(rule, example, id=f"{rule.code}-{number}")
    for pack in built_in_packs()
    for rule, number, example in examples_of(pack)
]
RULES = RuleSet(built_in_packs()).by_code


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
