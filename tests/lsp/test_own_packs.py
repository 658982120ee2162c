"""A project's own packs, in the editor."""

from markdown_it import MarkdownIt

from support.acme import AFTER, BEFORE, PACK, PACK_FILE
from support.editor import codes, eventually
from support.project import in_register


async def test_fixes_stay_off_save_until_the_user_trusts_the_pack(project, editor):
    project.write(PACK_FILE, PACK)
    editor.open("app.py", BEFORE)
    messages = [found.message for found in await editor.diagnostics("app.py")]
    assert messages == ["Supported until 2027-03-31 (96 days left): Use get_user."] * 2
    assert "trustedPacks" in await editor.hover("app.py", "fetch_user")
    assert (await editor.actions("app.py", "fetch_user"))[0].edit

    for settings in ("", "[on_save]\nacme = true\n", 'trusted_packs = ["acme"]\n'):
        project.write("lastcall.toml", settings)
        assert await editor.fix_all("app.py") == BEFORE
    project.write("lastcall.toml", "")
    editor.configure(trustedPacks=["acme"])
    await editor.ask("lastcall/rules")
    assert await editor.fix_all("app.py") == AFTER


async def test_a_broken_pack_is_shown_stops_nothing_and_is_mended_live(openclaw, editor):
    editor.open("index.ts", in_register('api.on("deactivate", stop);'))
    editor.open("app.py", BEFORE)
    await editor.diagnostics("app.py")
    openclaw.write(PACK_FILE, PACK.replace("rename =", "renme ="))
    [mistake] = await editor.diagnostics(PACK_FILE, bool)
    assert (mistake.range.start.line, mistake.message) == (7, 'Unknown key "renme". Did you mean "rename"?')
    assert codes(await editor.diagnostics("index.ts")) == ["openclaw/deactivate-hook"]

    openclaw.write(PACK_FILE, PACK)
    editor.report_change(PACK_FILE)
    await editor.diagnostics("app.py", bool)
    await editor.diagnostics(PACK_FILE, lambda found: not found)

    editor.open(PACK_FILE)
    editor.replace(PACK_FILE, '"Use get_user."', '"Use get_user.')
    assert (await editor.diagnostics(PACK_FILE))[0].range.start.line == 10
    editor.replace(PACK_FILE, '"Use get_user.', '"Not saved yet."')
    await editor.diagnostics("app.py", lambda found: found and found[0].message.endswith("Not saved yet."))


async def test_a_client_that_pulls_only_documents_is_told_of_a_broken_pack(project, start_editor):
    project.write(PACK_FILE, PACK.replace("rename =", "renme ="))
    editor = await start_editor(capabilities={"textDocument": {"diagnostic": {}}})
    [popup] = await eventually(lambda: editor.messages)
    assert "acme/pack.toml has a mistake" in popup


async def test_a_packs_text_carries_no_link_html_or_image(project, editor):
    text = "[run](command:a.b) ![x](https://example.com/x.png) <img src=x> <command:a.b> `a\\n\\n<b>`"
    keys = "\n".join(f'{key} = "{text}"' for key in ("message", "note", "risk"))
    pack = PACK.replace('message = "Use get_user."', keys).replace('"safe"', '"review"')
    project.write(PACK_FILE, pack.replace("format = 1", f'format = 1\ntitle = "{text}"'))
    editor.open("app.py", BEFORE)
    pages = [
        await editor.hover("app.py", "fetch_user"),
        (await editor.ask("lastcall/explain", rule="acme/fetch-user")).value,
    ]
    for page in pages:
        html = MarkdownIt().render(page)
        assert "[run](command:a.b)" in html
        assert [tag for tag in ("<a ", "<img", "<b>") if tag in html] == []

    project.write(PACK_FILE, PACK.replace("fix =", 'source = "command:a.b"\nfix ='))
    editor.report_change(PACK_FILE)
    assert '"source"' in (await editor.diagnostics(PACK_FILE, bool))[0].message
