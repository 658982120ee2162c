"""The rules' examples, judged by tsc against the declarations of a published release."""

import json
import re
import subprocess
from collections import defaultdict

import pytest

from lastcall.packs.schema import listed
from lastcall.versions import is_older
from lastcall.workspace.examples import example_path, examples_of
from lastcall.workspace.packs import built_in_packs
from support import node

pytestmark = pytest.mark.node

[PACK] = [pack for pack in built_in_packs() if pack.name == "openclaw"]
UNPUBLISHED = {rule.id for rule in PACK.rules if rule.needs and is_older(node.NEWEST, rule.needs)}
FIXED = {
    f"{rule.id}-{number}": (rule, example)
    for rule, number, example in examples_of(PACK)
    if example.after not in (None, example.before)
    and example_path(rule, example).suffix == ".ts"
    and rule.id not in UNPUBLISHED
}
DRAFTED_RULES = ("removed-member", "removed-config-key", "removed-plugin-member", "removed-setup-field")
DRAFTED = [symbol for rule in PACK.rules if rule.id in DRAFTED_RULES for symbol in listed(rule.symbol or rule.defines)]
ROOTS = {
    "@api": "api",
    "@runtime": "api.runtime",
    "@channel": "api.runtime.channel",
    "@config": "api.config",
    "@channelPlugin": "channel",
    "@provider": "provider",
    "@setupInput": "input",
}
DECLARATIONS = """
declare const api: import("openclaw/plugin-sdk/core").OpenClawPluginApi;
declare const channel: import("openclaw/plugin-sdk/core").ChannelPlugin;
declare const provider: Parameters<typeof api.registerProvider>[0];
declare const input: import("openclaw/plugin-sdk/channel-setup").ChannelSetupInput;
"""
OPTIONS = {
    "module": "nodenext",
    "moduleDetection": "force",
    "noEmit": True,
    # So that the release finds zod, from which it infers many of its types.
    "preserveSymlinks": True,
    "skipLibCheck": True,
    "strict": True,
    "target": "es2023",
    "typeRoots": [str(node.TOOLS / "node_modules/@types")],
    "types": ["node"],
}
# An example may use a name of the plugin's own without declaring it, and a parameter without a type.
UNDECLARED = {"TS2304", "TS18004", "TS7006"}


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """By file: `<example>.before`, `<example>.after`, and each drafted member's symbol."""
    folder = tmp_path_factory.mktemp("examples")
    (folder / "node_modules").mkdir()
    (folder / "node_modules/openclaw").symlink_to(node.release())
    (folder / "node_modules/zod").symlink_to(node.TOOLS / "node_modules/zod")
    (folder / "package.json").write_text('{"type": "module"}')
    (folder / "tsconfig.json").write_text(json.dumps({"compilerOptions": OPTIONS}))
    for name, (_, example) in FIXED.items():
        (folder / f"{name}.before.ts").write_text(example.before)
        (folder / f"{name}.after.ts").write_text(example.after)
    for symbol in DRAFTED:
        root, *names = symbol.split(".")
        (folder / f"{symbol}.ts").write_text(f"{DECLARATIONS}{'?.'.join([ROOTS[root], *names])};")
    output = subprocess.run([node.tool("tsc")], cwd=folder, capture_output=True, text=True).stdout
    found = defaultdict(list)
    for file, code, message in re.findall(r"^(\S+)\.ts\(\d+,\d+\): error (TS\d+): (.*)", output, re.MULTILINE):
        found[file] += [] if code in UNDECLARED else [f"{code} {message}"]
    return found


@pytest.mark.parametrize("name", FIXED)
def test_a_fixed_example_type_checks(errors, name):
    assert errors[f"{name}.after"] == []


# The types allow an async `register`. Only the loader refuses it.
@pytest.mark.parametrize("rule_id", sorted({r.id for r, _ in FIXED.values() if r.removed_in} - {"async-register"}))
def test_the_compiler_sees_the_fault_before_the_fix(errors, rule_id):
    assert any(errors[f"{name}.before"] for name, (rule, _) in FIXED.items() if rule.id == rule_id)


@pytest.mark.parametrize("symbol", DRAFTED)
def test_the_compiler_misses_each_drafted_member(errors, symbol):
    [error] = errors[symbol]
    assert f"Property '{symbol.rpartition('.')[2]}' does not exist" in error
