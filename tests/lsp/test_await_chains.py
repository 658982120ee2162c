"""An await that is carried through its callers: one edit on request, and no work on a save or a keystroke."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from support.editor import LAZY, VERSIONED_EDITS, codes
from support.project import SDK
from support.wire import server_after

STORE = f"""import type {{ OpenClawPluginApi }} from "{SDK}/core";
export function title(api: OpenClawPluginApi, key: string): string {{
  return api.runtime.agent.session.getSessionEntry({{ sessionKey: key }})?.label;
}}
"""
INDEX = f"""import type {{ OpenClawPluginApi }} from "{SDK}/core";
import {{ title }} from "./store.js";
export default function register(api: OpenClawPluginApi) {{
  api.on("message_received", async (event) => log("🦞", title(api, event.key)));
}}
"""
BLOCKED = INDEX.replace('log("🦞", title(api, event.key))', "event.keys.filter((key) => title(api, key))")
SHOWS_DISABLED = {"textDocument": {"codeAction": {"disabledSupport": True}}}
AUTOMATIC = types.CodeActionTriggerKind.Automatic
NOTING_CHAINS = """
import pathlib, lastcall.fixes.changes.awaits as awaits
real = awaits.carry_await
awaits.carry_await = lambda *arguments: pathlib.Path(".git/followed").touch() or real(*arguments)
"""


async def test_a_chain_is_one_edit_across_buffers_and_disk(openclaw, editor):
    openclaw.write("index.ts", INDEX)
    editor.open(openclaw.write("store.ts", STORE).name)
    editor.edit("store.ts", 0, 0, "// not saved\n")
    fix = (await editor.actions("store.ts", "getSessionEntry"))[0]
    assert fix.title == "Await getSessionEntryAsync and make 1 function async in 2 files (review)"
    assert not fix.is_preferred

    await editor.apply(fix)
    assert editor.texts["index.ts"] == INDEX.replace('"🦞", title', '"🦞", await title')
    assert (
        "export async function title(api: OpenClawPluginApi, key: string): Promise<string>" in editor.texts["store.ts"]
    )
    assert await editor.diagnostics("store.ts") == []


async def test_a_refusal_names_the_chain_in_the_hover_and_a_disabled_action(openclaw, start_editor):
    openclaw.write("index.ts", BLOCKED)
    editor = await start_editor(capabilities=VERSIONED_EDITS | SHOWS_DISABLED)
    editor.open(openclaw.write("store.ts", STORE).name)
    hover = await editor.hover("store.ts", "getSessionEntry")
    assert "No fix here" in hover
    assert f"({editor.uri('store.ts')}#L2)" in hover
    assert f"({editor.uri('index.ts')}#L4)" in hover

    refusal = (await editor.actions("store.ts", "getSessionEntry"))[0]
    assert refusal.edit is None
    assert "`filter`" in refusal.disabled.reason
    assert "`getSessionEntry` → `title`" in refusal.disabled.reason

    editor.open("index.ts")
    editor.edit("index.ts", 0, len(BLOCKED), INDEX)
    assert (await editor.actions("store.ts", "getSessionEntry"))[0].edit


async def test_a_chain_whose_caller_is_excluded_is_refused(openclaw, start_editor):
    openclaw.write("lastcall.toml", 'exclude = ["index.ts"]\n')
    openclaw.write("index.ts", INDEX)
    editor = await start_editor(capabilities=VERSIONED_EDITS | LAZY)
    editor.open(openclaw.write("store.ts", STORE).name)
    assert [each for each in await editor.actions("store.ts", "getSessionEntry") if "Await" in each.title] == []
    offer = (await editor.actions("store.ts", "getSessionEntry", trigger=AUTOMATIC))[0]
    with pytest.raises(JsonRpcException, match="settings exclude"):
        await editor.apply(offer)
    assert await editor.ask("lastcall/fixes", review=True) is None


async def test_a_chain_sees_a_caller_that_is_newer_than_the_last_look(openclaw, editor):
    openclaw.write("index.ts", INDEX)
    editor.open(openclaw.write("store.ts", STORE).name)
    assert "No fix here" not in await editor.hover("store.ts", "getSessionEntry")
    openclaw.write("lib/more.ts", 'import { title } from "../store.js";\nkeys.filter((key) => title(api, key));\n')
    assert [each for each in await editor.actions("store.ts", "getSessionEntry") if "Await" in each.title] == []


@pytest.mark.parametrize("index", [INDEX, BLOCKED], ids=["fixable", "refused"])
async def test_no_caller_is_looked_for_until_the_fix_is_chosen(openclaw, start_editor, index):
    openclaw.write("index.ts", index)
    editor = await start_editor(capabilities=VERSIONED_EDITS | LAZY, command=server_after(NOTING_CHAINS))
    editor.open(openclaw.write("store.ts", STORE).name)
    editor.edit("store.ts", 0, 0, "\n")
    assert codes(await editor.diagnostics("store.ts")) == ["openclaw/sync-get-session-entry"]
    assert await editor.fix_all("store.ts") == "\n" + STORE
    editor.save("store.ts")
    offer = (await editor.actions("store.ts", "getSessionEntry", trigger=AUTOMATIC))[0]
    assert not (openclaw.root / ".git/followed").exists()

    if index is INDEX:
        await editor.apply(offer)
        assert "await title(" in editor.texts["index.ts"]
    else:
        with pytest.raises(JsonRpcException, match="filter"):
            await editor.apply(offer)
    assert (openclaw.root / ".git/followed").exists()
