"""A key only moves the last findings. The analysis follows at the first pause."""

import pytest

from support.editor import codes, eventually, speaking
from support.project import in_register
from support.wire import server_after

HOOK = "openclaw/deactivate-hook"
# While the file `busy` exists, an analysis goes on until it is interrupted.
SLOW = """
import pathlib, time, lastcall.workspace.workspace as workspace
from lastcall.interruptions import checkpoint
real = workspace.Workspace.analyse
def slow(*arguments, **options):
    while pathlib.Path(".git/busy").exists():
        pathlib.Path(".git/analysing").touch()
        time.sleep(0.01)
        checkpoint()
    return real(*arguments, **options)
workspace.Workspace.analyse = slow
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_no_key_of_a_real_line_waits_for_an_analysis(openclaw, start_editor, encoding):
    editor = await start_editor(capabilities=speaking(encoding), command=server_after(SLOW), folders=())
    editor.open(
        "index.ts", in_register('api.on("deactivate", one); api.on("deactivate", two);\napi.on("deactivate", f);')
    )
    await editor.diagnostics("index.ts", bool)
    busy = openclaw.write(".git/busy", "")

    at = editor.texts["index.ts"].index(" api.on")
    for offset, key in enumerate('log(`🦞`);\napi.on("deactivate", () => {});'):
        editor.edit("index.ts", at + offset, at + offset, key)
        found = await editor.diagnostics("index.ts")
        assert [editor.underlined("index.ts", each) for each in found] == ['"deactivate"'] * 3
        if key == "`":
            await eventually((openclaw.root / ".git/analysing").exists)

    at = editor.texts["index.ts"].rindex("deactivate")
    editor.edit("index.ts", at, at, "x")
    assert codes(await editor.diagnostics("index.ts")) == [HOOK] * 2
    busy.unlink()
    await editor.diagnostics("index.ts", lambda found: codes(found).count(HOOK) == 3)


async def test_a_fix_right_after_a_key_is_made_from_the_new_text(openclaw, editor):
    editor.open("index.ts", in_register("S.getSessionEntr(t);"))
    await editor.diagnostics("index.ts")
    at = editor.texts["index.ts"].index("(t)")
    editor.edit("index.ts", at, at, "y")
    assert "getSessionEntryAsync" in await editor.hover("index.ts", "getSessionEntry")


@pytest.mark.parametrize("refreshes", [True, False])
async def test_a_client_that_pulls_ends_with_what_a_key_added(openclaw, start_editor, refreshes):
    capabilities = {"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": refreshes}}}
    editor = await start_editor(capabilities=capabilities, folders=())
    editor.open("index.ts", in_register("S.getSessionEntr(t);"))
    assert await editor.pull("index.ts") == []
    at, asked = editor.texts["index.ts"].index("(t)"), editor.refreshes
    editor.edit("index.ts", at, at, "y")
    if not await editor.pull("index.ts"):
        assert refreshes
        await eventually(lambda: editor.refreshes > asked)
    assert codes(await editor.pull("index.ts")) == ["openclaw/sync-get-session-entry"]
