"""Where there is no fix, the hover shows how to make the change by hand."""

from support.neko import in_plugin
from support.project import in_register


async def test_a_rule_without_a_change_shows_its_own_example(openclaw, editor):
    editor.open("index.ts", in_register("api.registerChannel({ plugin, dock });"))
    before, after = (await editor.hover("index.ts", "dock")).split("After:")
    assert "dock: { id, capabilities, threading }" in before
    assert "plugin: { ...plugin, threading }" in after


async def test_a_withheld_fix_shows_the_test_that_rewrites_the_same_name(neko, editor):
    editor.open("acme.py", in_plugin("self.push_message(delivery=x)"))
    before, after = (await editor.hover("acme.py", "delivery")).split("After:")
    assert "No fix here" in before
    assert 'delivery="' in before
    assert "ai_behavior=" in after


async def test_a_test_about_another_name_is_not_shown(openclaw, editor):
    editor.open("index.ts", 'import { ChannelDock } from "openclaw/plugin-sdk";\n')
    assert "Before:" not in await editor.hover("index.ts", "ChannelDock")
