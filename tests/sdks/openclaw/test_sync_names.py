"""Upstream's full list of what ends on 2026-12-31, held against the rules by writing a use of each name."""

import re
from datetime import date
from pathlib import Path

import tomli

from lastcall.packs.schema import listed
from lastcall.workspace.packs import built_in_packs

[PACK] = [pack for pack in built_in_packs() if pack.name == "openclaw"]
NAMES = tomli.loads(Path(__file__).with_name("sync-names.toml").read_text())
RULES = [rule for rule in PACK.rules if rule.removed_after == date(2026, 12, 31)]
STEP = re.compile(r"\.\w+|\(\d?\)|\[\w+\]")
# Calls that are only reported with these arguments.
ARGUMENTS = {"updateLastRoute": "{ assertCommitAllowed }", "resolveCurrentTurnEntryId": "test, options"}


def rule_for(name):
    """The first rule and symbol that end in the name."""
    symbols = ((rule, symbol) for rule in RULES for symbol in listed(rule.symbol) + listed(rule.defines))
    return next((found for found in symbols if found[1].endswith((f"#{name}", f"@{name}", f".{name}"))), None)


def program(symbol, *, defines):
    """Code that reaches the symbol by the first origin of each root."""
    while root := re.match(r"@(?!api\b)(\w+)", symbol):
        symbol = listed(PACK.spec.roots[root[1]].origin)[0] + symbol[root.end() :]
    module, _, route = (
        symbol.replace("@api", "openclaw/*#OpenClawPluginApi").replace("*", "plugin-sdk/core").partition("#")
    )
    name = re.match(r"\w+", route)[0]
    steps = STEP.findall(route)
    if not (name[0].isupper() and steps):
        body = taken(name, steps)
    elif defines and len(steps) == 1:
        body = f"const value: {name} = {given(steps)}"
    else:
        body = f"export const use = async (value: {name}) => {taken('value', steps)}"
    return f'import {{ {name} }} from "{module}";\n{body};\n'


def taken(expression, steps):
    if not steps:
        return f"{expression}({ARGUMENTS.get(expression.rpartition('.')[2], '')})"
    step, *rest = steps
    if step.startswith("["):
        return f'{expression}("{step[1:-1]}", {given(rest[1:])})'
    if step[1].isdigit():
        return f"{expression}({'0, ' * int(step[1])}{given(rest)})"
    return taken(expression + step, rest)


def given(steps):
    if not steps:
        return "() => {}"
    step, *rest = steps
    if step.startswith("."):
        return f"{{ {step[1:]}: {given(rest)} }}"
    position = int(step[1])
    return f"async ({', '.join(f'p{n}' for n in range(position + 1))}) => {taken(f'p{position}', rest)}"


def test_each_name_is_reported_with_its_last_day(openclaw):
    names = NAMES["reported"].split()
    assert [name for name in names if rule_for(name) is None] == []
    for number, name in enumerate(names):
        rule, symbol = rule_for(name)
        openclaw.write(f"src/{number}.ts", program(symbol, defines=bool(rule.defines)))
    found = {(each["path"], each["rule"]) for each in openclaw.findings() if each["removed_after"] == "2026-12-31"}
    assert [
        name for number, name in enumerate(names) if (f"src/{number}.ts", rule_for(name)[0].code) not in found
    ] == []


def test_a_name_that_is_left_out_has_no_rule():
    names = [name for group in NAMES["left_out"] for name in group["names"].split()]
    assert [name for name in names if rule_for(name)] == []
