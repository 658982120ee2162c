"""The server's main job, through a real process."""

from lsprotocol import types

from support.project import in_register

HOOK = in_register('api.on("deactivate", stop);')
RESULT = "from plugin._types.result import Ok\n"


async def test_typescript_from_open_to_fix_all(openclaw, editor):
    editor.open("index.ts", in_register("// nothing yet"))
    assert await editor.diagnostics("index.ts") == []

    editor.replace(
        "index.ts",
        "// nothing yet",
        'api.on("message_sent", async (t) => S.getSessionEntry(t));\napi.on("deactivate", f);',
    )
    read, hook = await editor.diagnostics("index.ts")
    assert read.message.startswith("Supported until 2026-12-31 (6 days left): ")
    assert (read.source, read.code) == ("lastcall", "openclaw/sync-get-session-entry")
    assert (read.severity, list(read.tags)) == (types.DiagnosticSeverity.Warning, [types.DiagnosticTag.Deprecated])
    assert read.code_description.href.startswith("https://")
    assert editor.underlined("index.ts", read) == "getSessionEntry"
    assert hook.message.startswith("Removed in OpenClaw 2026.8.1 (supported until 2026-08-16): ")
    assert hook.severity == types.DiagnosticSeverity.Error

    hover = await editor.hover("index.ts", "getSessionEntry")
    assert '+api.on("message_sent", async (t) => await S.getSessionEntryAsync(t));' in hover
    assert "since OpenClaw 2026.10.10" in hover
    assert "Checked 2026-12-25" in hover
    assert read.message not in hover

    fix = (await editor.actions("index.ts", "deactivate"))[0]
    assert (fix.kind, fix.is_preferred) == ("quickfix", True)
    await editor.apply(fix)
    assert [found.code for found in await editor.diagnostics("index.ts")] == [read.code]

    assert await editor.fix_all("index.ts") == in_register(
        'api.on("message_sent", async (t) => await S.getSessionEntryAsync(t));\napi.on("gateway_stop", f);'
    )
    assert await editor.diagnostics("index.ts") == []


async def test_python_from_open_to_fix_all(neko, editor):
    editor.open("main.py", "import os\n")
    assert await editor.diagnostics("main.py") == []

    editor.edit("main.py", 0, 0, RESULT)
    [found] = await editor.diagnostics("main.py")
    assert (found.code, editor.underlined("main.py", found)) == ("neko/result-import", "Ok")
    assert "+from plugin.sdk.plugin import Ok" in await editor.hover("main.py", "Ok")

    await editor.apply((await editor.actions("main.py", "Ok"))[0])
    assert editor.texts["main.py"] == "from plugin.sdk.plugin import Ok\nimport os\n"

    editor.replace("main.py", "import os", "from plugin._types import Result")
    assert await editor.fix_all("main.py") == "from plugin.sdk.plugin import Ok, Result\n"
