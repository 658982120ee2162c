"""Unopened files, the deadlines, and fixes for the whole workspace."""

from types import SimpleNamespace

from lsprotocol import types

from lastcall.lsp import jobs
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace
from support.editor import codes, eventually, typed
from support.project import in_register

HOOK = in_register('api.on("deactivate", stop);')
READ = in_register('api.on("message_sent", async (t) => S.getSessionEntry(t));')
RESULT = "from plugin._types.result import Ok\n"


async def pulled(editor):
    """The number of diagnostics in each file that a workspace pull reports."""
    report = await editor.ask("workspace/diagnostic", previousResultIds=[])
    return {each.uri: len(each.items) for each in report.items}


async def test_several_folders_and_nested_plugins(project, start_editor):
    project.write("one/plugins/a/openclaw.plugin.json", '{"id": "a", "activation": {"onStartup": true}}')
    project.write("one/plugins/a/hook.ts", HOOK)
    project.write("one/plugins/a/node_modules/x/hook.ts", HOOK)
    project.write("one/tool.py", "self.push_message(content=1)\n")
    project.write("two/main.py", RESULT)
    project.write("three/main.py", RESULT)
    editor = await start_editor(folders=("one", "two"))
    await editor.ask("lastcall/deadlines")
    assert set(editor.wire.published) == {editor.uri("one/plugins/a/hook.ts"), editor.uri("two/main.py")}

    event = {"added": [editor.folder("three")], "removed": [editor.folder("two")]}
    editor.wire.notify("workspace/didChangeWorkspaceFolders", {"event": event})
    assert codes(await editor.diagnostics("three/main.py")) == ["neko/result-import"]
    await editor.diagnostics("two/main.py", lambda found: not found)

    editor.configure(scanWorkspace=False)
    await editor.diagnostics("three/main.py", lambda found: not found)


async def test_a_closed_file_shows_what_is_on_disk(openclaw, start_editor):
    openclaw.write("index.ts", HOOK)
    watching = {"workspaceEdit": {"documentChanges": True}, "didChangeWatchedFiles": {"dynamicRegistration": True}}
    editor = await start_editor(capabilities={"workspace": watching})
    assert await eventually(lambda: editor.wire.all_sent("client/registerCapability"))
    editor.open("index.ts")
    await editor.fix_all("index.ts")
    await editor.diagnostics("index.ts", lambda found: not found)
    editor.close("index.ts")
    await editor.diagnostics("index.ts", bool)

    (openclaw.root / "index.ts").rename(openclaw.root / "moved.ts")
    editor.report_change("moved.ts")
    await editor.diagnostics("moved.ts", bool)
    await editor.diagnostics("index.ts", lambda found: not found)


async def test_workspace_pull_reports_changes_only(openclaw, start_editor):
    openclaw.write("index.ts", HOOK)
    editor = await start_editor(capabilities={"textDocument": {"diagnostic": {}}})

    async def pull(*known):
        previous = [{"uri": report.uri, "value": report.resultId} for report in known]
        return (await editor.ask("workspace/diagnostic", previousResultIds=previous)).items

    [first] = await pull()
    assert (first.uri, codes(first.items)) == (editor.uri("index.ts"), ["openclaw/deactivate-hook"])
    assert [report.kind for report in await pull(first)] == ["unchanged"]
    openclaw.write("index.ts", "")
    editor.report_change("index.ts")
    assert [list(report.items) for report in await pull(first)] == [[]]
    assert editor.wire.published == {}


async def test_deadlines_by_date_rule_and_file(openclaw, editor):
    for name, text in (("b.ts", READ), ("a.ts", READ), ("hook.ts", HOOK)):
        openclaw.write(name, text)
    answer = await editor.request("lastcall/deadlines")
    removed, due = answer["deadlines"]
    [rule] = due.pop("rules")
    assert (answer["today"], removed["title"], removed["count"]) == ("2026-12-25", "Already removed", 1)
    assert due == {
        "title": "2026-12-31 (6 days left)",
        "status": "scheduled",
        "date": "2026-12-31",
        "daysLeft": 6,
        "count": 2,
    }
    assert [file["uri"] for file in rule["files"]] == [editor.uri("a.ts"), editor.uri("b.ts")]
    [finding] = rule["files"][0]["findings"]
    assert (finding["symbol"], finding["range"]["start"]) == ("getSessionEntry", {"line": 3, "character": 38})

    editor.open("hook.ts")
    await editor.fix_all("hook.ts")
    await eventually(lambda: editor.wire.all_sent("lastcall/deadlinesChanged"))
    assert [each.status for each in (await editor.ask("lastcall/deadlines", wait=False)).deadlines] == ["scheduled"]


async def test_the_workspace_is_fixed_in_one_edit_from_buffers_and_disk(project, editor):
    project.as_openclaw("2026.9.6")
    project.write("lastcall.toml", 'exclude = ["vendor.ts"]\n')
    for name, text in (("open.ts", HOOK), ("read.ts", READ), ("vendor.ts", HOOK)):
        project.write(name, text)
    editor.open("open.ts")
    editor.edit("open.ts", 0, 0, "// not saved\n")

    async def apply(**params):
        edit = await editor.request("lastcall/fixes", **params)
        await editor.apply(SimpleNamespace(edit=typed(edit, types.WorkspaceEdit)))

    await apply()
    assert editor.texts == {"open.ts": "// not saved\n" + HOOK.replace("deactivate", "gateway_stop")}
    assert await editor.ask("lastcall/fixes", uri=editor.uri("open.ts")) is None
    await apply(review=True)
    assert set(editor.texts) == {"open.ts", "read.ts", "package.json"}


def test_a_long_scan_shows_progress_and_can_be_cancelled(openclaw, connect):
    total = 400
    for number in range(total):
        openclaw.write(f"{number}.ts", in_register('api.on("deactivate", stop);\n' * 400))
    wire = connect()
    capabilities = {
        "window": {"workDoneProgress": True},
        "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}},
    }
    wire.initialize(capabilities=capabilities, rootUri=openclaw.root.as_uri())
    wire.reply(wire.sent("client/registerCapability"))
    wire.reply(wire.sent("window/workDoneProgress/create"))
    begin = wire.sent("$/progress")["params"]
    assert (begin["value"]["kind"], begin["value"]["cancellable"]) == ("begin", True)

    wire.notify("window/workDoneProgress/cancel", {"token": begin["token"]})
    wire.next(lambda message: message.get("method") == "$/progress" and message["params"]["value"]["kind"] == "end")
    [deadline] = wire.ask("lastcall/deadlines")["result"]["deadlines"]
    assert 0 < len(deadline["rules"][0]["files"]) < total


def test_a_second_scan_checks_only_what_changed(openclaw, monkeypatch):
    openclaw.write("host.ts", "export declare function host(): EventTarget;\n")
    openclaw.write("user.ts", 'import { host } from "./host.js";\nhost().on("deactivate", stop);\n')
    openclaw.write("hook.ts", HOOK)
    checked, settled, memory = [], Workspace.settled, b""
    monkeypatch.setattr(Workspace, "settled", lambda self, path: checked.append(path.name) or settled(self, path))

    def scan():
        nonlocal memory
        checked.clear()
        *results, last = jobs.scan(jobs.Job(Options(), [openclaw.root], {}), "utf-16", memory)
        memory = last.memory
        assert [each.path.name for each in results if isinstance(each, jobs.Checked)] == ["hook.ts"]
        return {name for name in checked if name.endswith(".ts")}

    assert scan() == {"hook.ts", "host.ts", "user.ts"}
    assert scan() == set()
    openclaw.write("host.ts", "export declare function host(): Window;\n")
    assert scan() == {"host.ts", "user.ts"}
    openclaw.as_openclaw("2026.9.6")
    assert scan() == {"hook.ts", "host.ts", "user.ts"}


async def test_any_project_is_scanned_again_after_a_change(project, start_editor):
    project.write("package.json", "{}")
    project.write("latin1.ts", b"// caf\xe9\n")
    editor = await start_editor(capabilities={"textDocument": {"diagnostic": {}}})
    assert await pulled(editor) == {}
    project.write("app.ts", HOOK)
    editor.report_change("app.ts")
    assert await pulled(editor) == {editor.uri("app.ts"): 1}
    assert editor.messages == []


async def test_a_file_that_was_pulled_and_has_gone_is_reported_as_clean(openclaw, start_editor):
    editor = await start_editor(capabilities={"textDocument": {"diagnostic": {}}})
    editor.open(openclaw.write("old.ts", HOOK).name)
    assert await editor.pull("old.ts")
    (openclaw.root / "old.ts").rename(openclaw.root / "new.ts")
    editor.close("old.ts")
    assert await pulled(editor) == {editor.uri("old.ts"): 0, editor.uri("new.ts"): 1}


async def test_a_file_that_is_only_glanced_at_keeps_its_place_in_the_deadlines(openclaw, start_editor):
    openclaw.write("index.ts", HOOK)
    editor = await start_editor(capabilities={"textDocument": {"diagnostic": {}}})
    before = await editor.ask("lastcall/deadlines")
    editor.open("index.ts")
    editor.close("index.ts")
    assert (await editor.ask("lastcall/deadlines", wait=False)).deadlines == before.deadlines


async def test_a_finding_in_the_baseline_is_dimmed_and_a_new_one_is_not(openclaw, editor):
    openclaw.write("index.ts", HOOK)
    assert openclaw.run("check", "--baseline", "baseline.jsonl", "--write-baseline").status == 0
    openclaw.write("lastcall.toml", 'baseline = "baseline.jsonl"\n')
    editor.open("index.ts")
    editor.replace("index.ts", "stop);", 'stop);\napi.on("deactivate", other);')
    old, new = await editor.diagnostics("index.ts", lambda found: len(found) == 2)
    assert (old.severity, new.severity) == (types.DiagnosticSeverity.Hint, types.DiagnosticSeverity.Error)
    assert list(old.tags) == [types.DiagnosticTag.Unnecessary]
    [deadline] = (await editor.ask("lastcall/deadlines")).deadlines
    assert [found.inBaseline for found in deadline.rules[0].files[0].findings] == [True, False]
