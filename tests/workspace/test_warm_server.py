"""What the server keeps between keys never makes it disagree with a fresh check."""

from support import shop
from support.editor import codes
from support.project import in_register


async def test_findings_follow_edits_to_the_file_and_to_its_imports(project, start_editor):
    shop.write(project)
    editor = await start_editor()
    editor.open("main.py")
    assert codes(await editor.diagnostics("main.py", bool)) == [shop.RULE]
    editor.replace("main.py", "print", "# 终\nprint")
    [moved] = await editor.diagnostics("main.py")
    assert editor.underlined("main.py", moved) == "count"
    editor.open("carts.py")
    editor.replace("carts.py", "-> Cart: return Cart()", "-> list: return []")
    assert not await editor.diagnostics("main.py", lambda found: not found)
    editor.close("carts.py")
    assert codes(await editor.diagnostics("main.py", bool)) == [shop.RULE]


async def test_a_value_that_another_file_stops_giving(openclaw, editor):
    openclaw.write("sdk.ts", 'export * as store from "openclaw/plugin-sdk/session-store-runtime";\n')
    editor.open("use.ts", 'import { store } from "./sdk";\nstore.getSessionEntry(1);\n')
    assert await editor.diagnostics("use.ts")
    editor.replace("use.ts", "(1)", "(2)")
    assert await editor.diagnostics("use.ts")
    editor.open("sdk.ts")
    editor.replace("sdk.ts", "openclaw/plugin-sdk/session-store-runtime", "lodash")
    assert not await editor.diagnostics("use.ts", lambda found: not found)


async def test_typing_elsewhere_moves_a_finding_and_keeps_its_fix(openclaw, editor):
    editor.open("index.ts", in_register('/* a */ log("b"); api.on("deactivate", stop);'))
    await editor.diagnostics("index.ts")
    for old, new in (('"b"', '"b🦞"'), ("/* a", "/* a\n"), ("log", "logs")):
        editor.replace("index.ts", old, new)
        [found] = await editor.diagnostics("index.ts")
        assert "deactivate" in editor.underlined("index.ts", found)
        assert len(editor.underlined("index.ts", found).strip('"')) == len("deactivate")
    await editor.apply((await editor.actions("index.ts", "deactivate"))[0])
    assert 'logs("b🦞"); api.on("gateway_stop", stop)' in editor.texts["index.ts"]
