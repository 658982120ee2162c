"""Positions, versions and half-typed code."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from support.editor import FIX_ALL, LAZY, VERSIONED_EDITS, codes, speaking
from support.project import SDK, in_register

HOOK = in_register('api.on("deactivate", stop);')
IMPORT = "from plugin._types.result import Ok"


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 24), ("utf-16", 20), ("utf-32", 18)])
async def test_emoji_do_not_shift_the_range(openclaw, start_editor, encoding, column):
    editor = await start_editor(capabilities=speaking(encoding))
    text = in_register('log("🦞🦞"); api.on("deactivate", stop);')
    editor.open("index.ts", text)
    [found] = await editor.diagnostics("index.ts")
    assert (editor.wire.encoding, found.range.start.character) == (encoding, column)
    assert editor.underlined("index.ts", found) == '"deactivate"'
    assert await editor.fix_all("index.ts") == text.replace("deactivate", "gateway_stop")


async def test_only_the_protocols_line_ends_end_a_line(neko, editor):
    for number, odd in enumerate("\f\v\x1c\x85\u2028\u2029"):
        name, head = f"m{number}.py", f'x = "a{odd}b"  # c{odd}d\n'
        editor.open(name, f"{head}{IMPORT}\n")
        editor.replace(name, "Ok", "Result")
        [found] = await editor.diagnostics(name)
        assert (found.range.start.line, editor.underlined(name, found)) == (1, "Result")
        assert await editor.fix_all(name) == f"{head}from plugin.sdk.plugin import Result\n"


async def test_an_edit_is_small_and_names_its_version(openclaw, editor):
    editor.open("index.ts", f"// above\n{HOOK}")
    [early] = await editor.actions("index.ts", only=[FIX_ALL])
    editor.replace("index.ts", "// above\n", "")
    [late] = await editor.actions("index.ts", only=["source.fixAll"])
    for action, version, line in ((early, 1, 4), (late, 2, 3)):
        [change] = action.edit.document_changes
        [edit] = change.edits
        assert (change.text_document.version, edit.range.start.line, edit.range.end.line) == (version, line, line)


async def test_a_client_that_resolves_gets_the_edit_later_and_never_a_stale_one(openclaw, start_editor):
    editor = await start_editor(capabilities=VERSIONED_EDITS | LAZY)
    editor.open("index.ts", HOOK)
    stale = (await editor.actions("index.ts", "deactivate"))[0]
    assert stale.edit is None
    assert stale.diagnostics[0].code == "openclaw/deactivate-hook"
    editor.edit("index.ts", 0, 0, "\n")
    with pytest.raises(JsonRpcException) as refusal:
        await editor.apply(stale)
    assert refusal.value.code == types.LSPErrorCodes.ContentModified

    # A save does not wait for a second round trip.
    assert (await editor.actions("index.ts", only=[FIX_ALL]))[0].edit
    await editor.apply((await editor.actions("index.ts", "deactivate"))[0])
    assert editor.texts["index.ts"] == "\n" + HOOK.replace("deactivate", "gateway_stop")


async def test_a_plain_client_gets_whole_actions(openclaw, start_editor):
    editor = await start_editor(capabilities={})
    editor.open("index.ts", HOOK)
    actions = await editor.actions("index.ts", "deactivate")
    assert [action.kind for action in actions] == ["quickfix", "quickfix", FIX_ALL]
    assert all(list(action.edit.changes) == [editor.uri("index.ts")] for action in actions)


async def test_saving_keeps_what_was_just_typed(neko, editor):
    editor.open("main.py", f"{IMPORT}, Err\n")
    assert await editor.fix_all("main.py") == "from plugin.sdk.plugin import Ok, Err\n"
    editor.edit("main.py", 38, 38, "self.push_message(content=")
    assert await editor.fix_all("main.py") == "from plugin.sdk.plugin import Ok, Err\nself.push_message(content="


async def test_half_typed_code_keeps_its_other_findings(openclaw, start_editor):
    editor = await start_editor(capabilities={"textDocument": {"diagnostic": {}}})
    editor.open("index.ts", in_register('api.on("deactivate", stop);\n'))
    at = editor.texts["index.ts"].rindex("}")
    for offset, character in enumerate('api.on("message_sent", async (t) => { log(`${t}`); });\n'):
        editor.edit("index.ts", at + offset, at + offset, character)
        assert codes(await editor.pull("index.ts"))[0] == "openclaw/deactivate-hook", editor.texts["index.ts"]


@pytest.mark.parametrize("capabilities", [VERSIONED_EDITS, VERSIONED_EDITS | LAZY], ids=["eager", "lazy"])
async def test_one_action_fixes_all_of_one_rule(openclaw, start_editor, capabilities):
    editor = await start_editor(capabilities=capabilities)
    text = f'import {{ buildHelpMessage }} from "{SDK}/command-auth";\n' + in_register('api.on("deactivate", f);\n' * 2)
    editor.open("index.ts", text)
    actions = {action.title: action for action in await editor.actions("index.ts", "deactivate")}
    await editor.apply(actions["Fix every openclaw/deactivate-hook in this file"])
    assert editor.texts["index.ts"] == text.replace("deactivate", "gateway_stop")


async def test_the_ignore_action_hides_the_finding(openclaw, editor):
    editor.open("index.ts", HOOK)
    actions = {action.title: action for action in await editor.actions("index.ts", "deactivate")}
    await editor.apply(actions["Ignore openclaw/deactivate-hook on this line"])
    assert "// lastcall: ignore[openclaw/deactivate-hook]\napi.on(" in editor.texts["index.ts"]
    assert await editor.diagnostics("index.ts") == []


async def test_raising_the_floor_is_one_edit_with_versions_and_never_on_save(project, editor):
    project.as_openclaw("2026.9.6")
    text = in_register('api.on("message_sent", async (t) => S.getSessionEntry(t));')
    editor.open("index.ts", text)
    assert await editor.fix_all("index.ts") == text

    fix = (await editor.actions("index.ts", "getSessionEntry"))[0]
    versions = {each.text_document.uri: each.text_document.version for each in fix.edit.document_changes}
    assert versions == {editor.uri("index.ts"): 1, editor.uri("package.json"): None}
    assert not fix.is_preferred
    await editor.apply(fix)
    assert '">=2026.10.10"' in editor.texts["package.json"]


async def test_a_buffer_with_no_file_counts_as_a_plugins(start_editor):
    editor = await start_editor(folders=())
    editor.open("untitled:Untitled-1", f"{IMPORT}\n", language="python")
    assert codes(await editor.diagnostics("untitled:Untitled-1")) == ["neko/result-import"]
    assert await editor.fix_all("untitled:Untitled-1") == "from plugin.sdk.plugin import Ok\n"
    editor.close("untitled:Untitled-1")
    assert await editor.diagnostics("untitled:Untitled-1") == []


async def test_text_past_a_limit_is_refused_by_name_and_checked_again_once_within_it(neko, editor):
    deep = "".join(f"{' ' * level}if x:\n" for level in range(600)) + " " * 600 + '"text"\n'
    editor.open("main.py", f"{IMPORT}\n")
    await editor.diagnostics("main.py")
    editor.edit("main.py", 0, 0, deep)
    [problem] = await editor.diagnostics("main.py")
    assert problem.message.startswith("Not checked.")
    assert "200" in problem.message
    assert await editor.actions("main.py") == []
    editor.edit("main.py", 0, len(deep), "")
    assert codes(await editor.diagnostics("main.py")) == ["neko/result-import"]


async def test_a_data_file_that_no_rule_reads_gets_no_message(openclaw, editor):
    for name, text in (("huge.json", f'"{"x" * 17 * 2**20}"'), ("deep.json", "[" * 500), ("broken.toml", "a = ")):
        editor.open(name, text)
        assert await editor.diagnostics(name) == []


async def test_a_push_message_without_a_fix_gets_the_marker_and_no_ignore_comment(neko, editor):
    head = "from plugin.sdk.plugin import NekoPluginBase\nclass Acme(NekoPluginBase):\n    def f(self, kind):\n"
    text = f"{head}        self.push_message(message_type=kind)\n"
    editor.open("main.py", text)
    assert await editor.fix_all("main.py") == text
    [mark] = await editor.actions("main.py", "message_type")
    await editor.apply(mark)
    assert editor.texts["main.py"].startswith(f"{head}        # TODO(plugin-api-v0.9)")
    assert await editor.actions("main.py", "message_type=kind") == []
