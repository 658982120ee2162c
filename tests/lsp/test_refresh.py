"""Findings follow whatever they rest on, without a restart."""

import pytest
from lsprotocol import types

from support.editor import FIX_ALL, codes, eventually
from support.project import SDK, in_register
from support.wire import server_after

HOOK = in_register('api.on("deactivate", stop);')
READ = in_register('api.on("message_sent", async (t) => S.getSessionEntry(t));')
GETTER = f'import type {{ OpenClawPluginApi }} from "{SDK}/core";\nexport declare function host(): OpenClawPluginApi;\n'
USER = 'import { host } from "./host.js";\nhost().on("deactivate", stop);\n'
PULL = {"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": True}}}


def none(found):
    return not found


@pytest.mark.parametrize("is_open", [True, False], ids=["open", "unopened"])
async def test_a_dependent_follows_another_buffer_and_the_disk(openclaw, start_editor, is_open):
    openclaw.write("host.ts", GETTER)
    openclaw.write("user.ts", USER)
    editor = await start_editor()
    if is_open:
        editor.open("user.ts")
    assert codes(await editor.diagnostics("user.ts")) == ["openclaw/deactivate-hook"]

    editor.open("host.ts")
    editor.replace("host.ts", "(): OpenClawPluginApi", "(): EventTarget")
    await editor.diagnostics("user.ts", none)
    editor.close("host.ts")
    await editor.diagnostics("user.ts", bool)

    openclaw.write("host.ts", "export declare function host(): EventTarget;\n")
    # What an open document rests on is watched by the server itself.
    if not is_open:
        editor.report_change("host.ts")
    await editor.diagnostics("user.ts", none)


async def test_a_client_that_pulls_is_told_to_refresh_and_is_pushed_nothing(openclaw, start_editor):
    openclaw.write("host.ts", GETTER)
    editor = await start_editor(capabilities=PULL)
    editor.open("user.ts", USER)
    editor.open("host.ts")
    assert codes(await editor.pull("user.ts")) == ["openclaw/deactivate-hook"]

    refreshes = editor.refreshes
    editor.replace("host.ts", "(): OpenClawPluginApi", "(): EventTarget")
    await eventually(lambda: editor.refreshes > refreshes)
    assert await editor.pull("user.ts") == []
    assert editor.wire.published == {}


async def test_the_floor_follows_the_manifest_and_the_setting(project, editor):
    project.as_openclaw("2026.9.6")
    editor.open("index.ts", READ)
    assert await editor.actions("index.ts", only=[FIX_ALL]) == []
    project.as_openclaw("2026.10.10")
    assert await editor.actions("index.ts", only=[FIX_ALL])

    editor.open("package.json")
    editor.replace("package.json", "2026.10.10", "2026.9.6")
    assert await editor.actions("index.ts", only=[FIX_ALL]) == []
    editor.configure(host={"openclaw": "2026.10.10"})
    await editor.ask("lastcall/rules")
    assert await editor.actions("index.ts", only=[FIX_ALL])


async def test_editor_settings_apply_and_a_mistake_is_named(openclaw, start_editor):
    editor = await start_editor(settings={"severity": {"openclaw": "info"}, "onSave": {"openclaw": False}})
    editor.open("index.ts", HOOK)
    assert (await editor.diagnostics("index.ts"))[0].severity == types.DiagnosticSeverity.Information
    assert await editor.fix_all("index.ts") == HOOK

    editor.configure(ignore=["openclaw/deactivate-hook", "another-projects/rule"])
    await editor.diagnostics("index.ts", none)
    assert editor.messages == []
    editor.configure(ignore=["openclaw/deactivate-hok"])
    await editor.diagnostics("index.ts", bool)
    editor.configure(severity={"openclaw": "loud"})
    await eventually(lambda: len(editor.messages) == 2)
    assert 'Did you mean "openclaw/deactivate-hook"?' in editor.messages[0]
    assert "loud" in editor.messages[1]


async def test_off_hides_a_rule_and_the_editor_overrules_the_project(openclaw, start_editor):
    rule = "openclaw/sync-get-session-entry"
    openclaw.write("lastcall.toml", f'[severity]\n"{rule}" = "error"\n[on_save]\n"{rule}" = true\n')
    settings = {"severity": {"openclaw": "info", "openclaw/deactivate-hook": "off"}, "onSave": {"openclaw": False}}
    editor = await start_editor(settings=settings)
    text = READ.replace("api.on(", 'api.on("deactivate", stop); api.on(')
    editor.open("index.ts", text)
    [found] = await editor.diagnostics("index.ts")
    assert (found.code, found.severity) == (rule, types.DiagnosticSeverity.Information)
    assert await editor.fix_all("index.ts") == text
    assert editor.messages == []


async def test_a_bad_setting_is_named_and_keeps_fixes_off_save_while_the_others_apply(openclaw, start_editor):
    first, *others = [
        ({"severity": {"openclaw": "info", "neko": "loud"}}, '"neko"'),
        ({"onSave": {"openclaw/deactivate-hok": False}}, 'Did you mean "openclaw/deactivate-hook"?'),
        ({"onsave": {"openclaw": False}}, 'Did you mean "onSave"?'),
        ({"onSave": {"openclaw": "no"}}, '"onSave"'),
        ({"ignore": "openclaw"}, '"ignore"'),
    ]
    editor = await start_editor(settings=first[0])
    editor.open("index.ts", HOOK)
    for settings, named in (first, *others):
        editor.configure(**{"severity": {"openclaw": "info"}, "fixOnSave": True} | settings)
        assert await editor.fix_all("index.ts") == HOOK
        assert named in editor.messages[-1]
        assert (await editor.diagnostics("index.ts"))[0].severity == types.DiagnosticSeverity.Information
    editor.configure(fixOnSave=True, server={"path": "x"})
    assert await editor.fix_all("index.ts") != HOOK


async def test_settings_are_fetched_from_a_client_that_keeps_them(openclaw, start_editor):
    editor = await start_editor(capabilities={"workspace": {"configuration": True}})
    editor.open("index.ts", HOOK)
    for section, until in (({"ignore": ["openclaw"]}, none), ({}, bool)):
        editor.wire.answers["workspace/configuration"] = [section]
        editor.wire.notify("workspace/didChangeConfiguration", {"settings": None})
        await editor.diagnostics("index.ts", until)


async def test_project_settings_reload_and_a_mistake_is_shown_on_its_line(openclaw, editor):
    editor.open("index.ts", HOOK)
    await editor.diagnostics("index.ts", bool)
    openclaw.write("lastcall.toml", '# ours\nignore = ["openclaw/deactivate-hok"]\n')
    editor.report_change("lastcall.toml")
    [mistake] = await editor.diagnostics("lastcall.toml", bool)
    assert mistake.range.start.line == 1
    assert 'Did you mean "openclaw/deactivate-hook"?' in mistake.message

    editor.open("lastcall.toml")
    editor.replace("lastcall.toml", "hok", "hook")
    await editor.diagnostics("lastcall.toml", none)
    await editor.diagnostics("index.ts", none)


CLOCK = """
import datetime, pathlib, lastcall.workspace.settings as settings
class Clock(datetime.datetime):
    now = staticmethod(lambda zone: datetime.datetime.fromisoformat(pathlib.Path(".git/day").read_text()))
settings.datetime = Clock
"""


async def test_a_new_day_changes_open_and_unopened_files(openclaw, start_editor):
    openclaw.write(".git/day", "2026-12-31")
    openclaw.write("other.ts", READ)
    editor = await start_editor(command=server_after(CLOCK), arguments=())
    editor.open("index.ts", READ)
    for name in ("index.ts", "other.ts"):
        assert "(last day)" in (await editor.diagnostics(name))[0].message
    openclaw.write(".git/next", "2027-01-01").replace(openclaw.root / ".git/day")
    for name in ("index.ts", "other.ts"):
        await editor.diagnostics(name, lambda found: found[0].message.startswith("Support ended on 2026-12-31"))
