"""An await is carried through the callers of its function."""

import pytest

from fixes.chains import marked
from fixes.chains.plugins import LABEL, PLUGINS
from lastcall.analysis.fix_all import fixes_on_save
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace
from support.project import in_register


def migrated(project, files):
    marked.write(project, files)
    outcome = project.run("fix", "--review")
    assert outcome.status == 0, outcome
    return marked.read(project, files)


@pytest.mark.parametrize("name", PLUGINS)
def test_the_fix_adds_exactly_what_is_marked(openclaw, name):
    files = marked.plugin(PLUGINS[name])
    assert migrated(openclaw, files) == {name: marked.after(text) for name, text in files.items()}


@pytest.mark.parametrize("name", ["methods", "no semicolons", "re-exports"])
def test_line_ends_and_other_scripts_survive(openclaw, name):
    files = {
        name: f"\ufeff// 会话 🦞\n{text}".replace("\n", "\r\n") for name, text in marked.plugin(PLUGINS[name]).items()
    }
    assert migrated(openclaw, files) == {name: marked.after(text) for name, text in files.items()}


@pytest.mark.parametrize(
    "files",
    [
        {
            "tsconfig.json": '{"compilerOptions": {"paths": {"@db": ["./data/store.ts"]}}}',
            "data/store.ts": LABEL,
            "main.ts": 'import { label } from "@db";\nexport const run = async () => «await »label("a");',
        },
        {
            "data/index.ts": LABEL,
            "data/near.ts": 'import { label } from ".";\nexport const near = async () => «await »label("a");',
            "main.ts": 'import { label } from "./data";\nexport const run = async () => «await »label("a");',
        },
        {
            "store.ts": LABEL,
            "main.ts": 'export const run = async () => { const load = import("./store.js"); return «await »(await load).label("a"); };',
            "store.test.ts": """
                import { expect, it, vi } from "vitest";
                import { label } from "./store.js";
                it("labels", «async »() => { expect(«await »label("a")).toBe("a"); });
                """,
        },
        {
            "main.js": "function f(){return{«async »g(k){return «await »GET(k)}}}export «async »function run(){return« await »(f()).g(1)}"
        },
        {
            "main.ts": """
                import type { AnyAgentTool } from "openclaw/plugin-sdk/core";
                const tool: AnyAgentTool = { «async »execute(id, key) { return «await »GET(key); } };
                export const run = () => registry.add(tool);
                """
        },
    ],
    ids=["paths", "index files", "tests", "minified", "typed tool"],
)
def test_projects_as_people_lay_them_out(openclaw, files):
    files = marked.plugin(files)
    assert migrated(openclaw, files) == {name: marked.after(text) for name, text in files.items()}


@pytest.mark.parametrize(
    ("function", "is_flagged"),
    [
        ("const g = () => send(GET(1));", True),
        ("const g = (): string => send(GET(1));", False),
        ("const g = () => GET(1);", False),
    ],
)
def test_a_result_that_may_have_been_a_promise_is_flagged(openclaw, function, is_flagged):
    marked.write(openclaw, {"a.ts": marked.source(f"{function}\nasync function f() {{ await withTimeout(g(), 5); }}")})
    analysis = Workspace(Options()).analyse(openclaw.root / "a.ts")
    reasons = analysis.fix(analysis.findings[-1]).review_reasons
    assert any("returned a promise before" in reason for reason in reasons) == is_flagged


def test_a_chain_is_left_to_review(openclaw):
    files = marked.plugin(PLUGINS["re-exports"])
    marked.write(openclaw, files)
    assert {finding["fix"] for finding in openclaw.findings()} == {"review"}
    openclaw.run("fix")
    assert marked.read(openclaw, files) == {name: marked.before(text) for name, text in files.items()}


def test_a_safe_run_reads_no_other_file_for_a_chain(openclaw):
    marked.write(openclaw, marked.plugin(PLUGINS["re-exports"]))
    store, main = openclaw.root / "data/store.ts", openclaw.root / "main.ts"
    workspace = Workspace(Options())
    workspace.put(workspace.files.document(store))
    analysis = workspace.analyse(store)
    assert [fixes_on_save(analysis, finding) for finding in analysis.findings] == [False, False]
    assert not workspace.is_affected_by(store, main)
    assert analysis.grade(analysis.findings[1]) == "review"
    assert workspace.is_affected_by(store, main)


async def test_the_editor_gets_one_edit_for_all_files(openclaw, editor):
    files = marked.plugin({"store.ts": LABEL, "main.ts": "export const run = () => 1;"})
    marked.write(openclaw, files)
    unsaved = marked.source(
        'import { label } from "./store.js";\nexport const run = «async »() => «await »label("🦞");'
    )
    editor.open("main.ts", marked.before(unsaved))
    editor.open("store.ts")

    action = (await editor.actions("store.ts", "getSessionEntry"))[0]
    assert action.title == "Await getSessionEntryAsync and make 2 functions async in 2 files (review)"
    assert not action.is_preferred
    await editor.apply(action)
    assert editor.texts["store.ts"] == marked.after(files["store.ts"])
    assert editor.texts["main.ts"] == marked.after(unsaved)


async def test_a_refusal_names_the_chain_with_links(openclaw, start_editor):
    marked.write(openclaw, marked.plugin({"store.ts": LABEL}))
    openclaw.write(
        "index.ts", 'import { label } from "./store.js";\n' + in_register('const who = () => label("a");\nwho();')
    )
    editor = await start_editor(capabilities={"textDocument": {"codeAction": {"disabledSupport": True}}})
    editor.open("store.ts")

    hover = await editor.hover("store.ts", "getSessionEntry")
    assert "`register` must stay synchronous: the host refuses" in hover
    assert "pass its result in" in hover
    for name, line in [("store.ts", 3), ("store.ts", 2), ("index.ts", 5), ("index.ts", 3)]:
        assert f"{editor.uri(name)}#L{line}" in hover
    [disabled] = [action for action in await editor.actions("store.ts", "getSessionEntry") if action.disabled]
    assert "`getSessionEntry` → `label` → `who` → `register`" in disabled.disabled.reason
