"""Fixes that reach into other files: which edits belong together, and what happens while one is worked out."""

from lsprotocol import types

from support.project import SDK, in_register
from support.wire import framed, server_after, wait_until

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


async def test_the_fix_for_the_workspace_says_which_edits_belong_together(openclaw, editor):
    openclaw.write("index.ts", INDEX)
    openclaw.write("unrelated.ts", in_register('api.on("deactivate", stop);'))
    openclaw.write("store.ts", STORE)
    [chain] = (await editor.ask("lastcall/fixes", review=True)).linked
    assert "in 2 files" in chain.title
    lines = {(each.uri, each.range.start.line) for each in chain.edits}
    assert lines == {(editor.uri("store.ts"), 1), (editor.uri("store.ts"), 2), (editor.uri("index.ts"), 3)}


ENDLESS_CHAINS = """
import pathlib, time, lastcall.fixes.changes.awaits as awaits
from lastcall.interruptions import checkpoint
real = awaits.carry_await
def endless(*arguments):
    pathlib.Path(".git/followed").touch()
    while not pathlib.Path(".git/go").exists():
        time.sleep(0.01)
        checkpoint()
    return real(*arguments)
awaits.carry_await = endless
"""


def test_a_slow_chain_gives_way_to_typing_and_can_be_cancelled(openclaw, connect):
    openclaw.write("index.ts", INDEX)
    store, other = openclaw.write("store.ts", STORE).as_uri(), "untitled:other.ts"
    wire, followed = connect(server_after(ENDLESS_CHAINS)), openclaw.root / ".git/followed"
    wire.initialize()
    wire.open(store, STORE)
    wire.open(other, "")

    def hover(name):
        followed.unlink(missing_ok=True)
        params = {"textDocument": {"uri": store}, "position": {"line": 2, "character": 40}}
        wire.write(framed({"id": name, "method": "textDocument/hover", "params": params}))
        wait_until(followed.exists)

    def type_in(uri):
        wire.edit(uri, len(wire.texts[uri]), len(wire.texts[uri]), "// typed\n")
        wire.diagnostics(uri)

    hover("cancelled")
    wire.notify("$/cancelRequest", {"id": "cancelled"})
    assert wire.answer("cancelled")["error"]["code"] == types.LSPErrorCodes.RequestCancelled
    hover("outdated")
    type_in(store)
    assert wire.answer("outdated")["error"]["code"] == types.LSPErrorCodes.ContentModified
    hover("patient")
    type_in(other)
    (openclaw.root / ".git/go").touch()
    assert "await title(" in wire.answer("patient")["result"]["contents"]["value"]
