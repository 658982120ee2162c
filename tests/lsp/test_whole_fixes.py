"""A fix is whole on disk, or the user is told. A save changes only the project's own files."""

import os
import sys
import tempfile
from pathlib import Path

import pytest
from pygls.exceptions import JsonRpcException

from lastcall.analysis.ignores import ignores_in, unignoring
from lastcall.syntax import open_document
from lastcall.text import Text
from support.editor import LAZY, VERSIONED_EDITS, Editor
from support.project import SDK, Project, in_register
from support.wire import server_after

HOOK = in_register('api.on("deactivate", stop);')
READ = in_register('api.on("message_sent", async (t) => S.getSessionEntry(t));')
STORE = f"""import type {{ OpenClawPluginApi }} from "{SDK}/core";
export function title(api: OpenClawPluginApi, key: string) {{
  return api.runtime.agent.session.getSessionEntry({{ sessionKey: key }})?.label;
}}
"""
INDEX = 'import { title } from "./store.js";\n' + in_register(
    'api.on("deactivate", stop);\napi.on("message_received", async (event) => log(title(api, event.key)));'
)
# Root may write to any file, so that server checks access as `nobody` would. The real id decides that.
NOT_ROOT = "import os\nif os.getuid() == 0: os.setresuid(65534, 0, 0)"


async def test_a_save_leaves_dependencies_and_ignored_files_alone_and_they_do_not_count(openclaw, editor):
    openclaw.write(".gitignore", "dist/\n*.gen.ts\n")
    others = ["node_modules/x/a.ts", "lib/site-packages/x/a.ts", "dist/deep/a.ts", "a.gen.ts"]
    for name in [*others, "src/a.ts"]:
        openclaw.write(name, HOOK)
        editor.open(name)
    assert [await editor.fix_all(name) for name in others] == [HOOK] * len(others)
    [deadline] = (await editor.ask("lastcall/deadlines")).deadlines
    assert [file.uri for file in deadline.rules[0].files] == [editor.uri("src/a.ts")]

    (openclaw.root / "src/a.ts").unlink()
    assert (await editor.ask("lastcall/deadlines")).deadlines == []
    assert await editor.fix_all("src/a.ts") != HOOK


@pytest.mark.skipif(sys.platform != "linux", reason="sets the user's id")
async def test_a_chain_with_a_read_only_caller_is_refused_whole(project):
    # Only its owner may enter pytest's own folder.
    with tempfile.TemporaryDirectory() as folder:
        plugin = Project(Path(folder), None).as_openclaw("2026.10.10")
        plugin.root.chmod(0o777)
        plugin.write("store.ts", STORE).chmod(0o666)
        # Root may write to it, as its owner, and nobody else.
        plugin.write("index.ts", INDEX).chmod(0o644 if os.getuid() == 0 else 0o444)
        editor = await Editor.start(plugin.root, VERSIONED_EDITS | LAZY, command=server_after(NOT_ROOT), folders=())
        editor.open("store.ts")
        with editor.wire, pytest.raises(JsonRpcException, match=r"index\.ts cannot be changed\. The file is read-only"):
            await editor.apply((await editor.actions("store.ts", "getSessionEntry"))[0])


async def test_each_fix_of_the_workspace_names_its_own_edits_and_no_others(openclaw, editor):
    openclaw.write("store.ts", STORE)
    openclaw.write("index.ts", INDEX)
    openclaw.write("locked.ts", HOOK).chmod(0o444)
    openclaw.write(".lastcall/acme/pack.toml", RENAME)
    openclaw.write("app.py", "from acme import fetch\nfetch(1)\nfetch(2)\n")
    edit = await editor.ask("lastcall/fixes", review=True)
    places = [{(each.uri.rpartition("/")[2], each.range.start.line) for each in fix.edits} for fix in edit.linked]
    assert {("app.py", 0), ("app.py", 1), ("app.py", 2)} in places
    assert {("store.ts", 1), ("store.ts", 2), ("index.ts", 5)} in places
    assert [fix.needs for fix in edit.linked if "2 files" in fix.title] == [[]]
    assert editor.uri("locked.ts") not in [change.textDocument.uri for change in edit.documentChanges]
    assert [message for message in editor.messages if "locked.ts cannot be changed" in message]


RENAME = """
format = 1
name = "acme"
language = "python"
rule = [{ id = "fetch", symbol = "acme#fetch", rename = "acme#get", fix = "safe", message = "Use get." }]
"""


async def test_a_floor_that_rises_above_the_installed_version_is_named(project, start_editor):
    project.as_openclaw("2026.9.6").write("index.ts", READ)
    project.write("node_modules/openclaw/package.json", '{"name": "openclaw", "version": "2026.9.6"}')
    editor = await start_editor(capabilities=VERSIONED_EDITS | LAZY, settings={"scanWorkspace": False})
    editor.open("index.ts")
    note = "needs OpenClaw 2026.10.10, which is above the installed version"
    assert note in await editor.hover("index.ts", "getSessionEntry")
    assert note in (await editor.resolved((await editor.actions("index.ts", "getSessionEntry"))[0])).data["notes"][0]
    await editor.ask("lastcall/fixes", review=True)
    assert note in editor.messages[0]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.py", "x = 1\n    # lastcall: ignore[a/b]\ny = 2\n", "x = 1\ny = 2\n"),
        ("a.py", "x = 1  # lastcall: ignore[a/b] until=2027-01-01\ny = 2\n", "x = 1\ny = 2\n"),
        ("a.py", "x = 1  # noqa: E1  # lastcall: ignore[a/b]\n", "x = 1  # noqa: E1\n"),
        ("a.py", "x = 1  # lastcall: ignore[a/c, a/b]\n", "x = 1  # lastcall: ignore[a/c]\n"),
        ("a.ts", "// lastcall: ignore[a/b]\nf();\n", "f();\n"),
        ("a.ts", "f /* lastcall: ignore[a/b] */();\n", "f ();\n"),
        ("a.tsx", "<p>\n  {/* lastcall: ignore[a/b] */}\n  {x}\n</p>;\n", "<p>\n  {x}\n</p>;\n"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_an_ignore_is_taken_out_and_nothing_else(tmp_path, name, before, after, newline):
    document = open_document(tmp_path / name, Text.of(before.replace("\n", newline)))
    edit = unignoring(document, ignores_in(document)[0].span, "a/b")
    assert str(document.text.edited([edit])) == after.replace("\n", newline)


async def test_an_unused_ignore_has_a_quick_fix(openclaw, editor):
    editor.open("index.ts", "// lastcall: ignore[openclaw/deactivate-hook]\nrun();\n")
    await editor.apply((await editor.actions("index.ts", "ignore"))[0])
    assert editor.texts["index.ts"] == "run();\n"
