"""The search for callers sees every file that may hold one, as it stands now, and opens no other."""

import json

from fixes.chains import marked
from fixes.chains.plugins import LABEL
from lastcall.syntax import open_document
from lastcall.text import Text
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace

CALLER = 'import { label } from "./store.js";\nexport const run = async () => «await »label("a");'
PREDICATE = 'import { label } from "./store.js";\nkeys.filter(label);'
FILES = marked.plugin({"store.ts": LABEL, "main.ts": CALLER})


def outcome(workspace, project):
    analysis = workspace.analyse(project.root / "store.ts")
    return analysis.fix(analysis.findings[-1])


def test_a_file_that_cannot_be_read_may_hold_a_caller(openclaw):
    marked.write(openclaw, FILES)
    openclaw.write("old.ts", f"// café\n{PREDICATE}".encode("latin-1"))
    assert "`old.ts` may hold a caller, and cannot be read" in outcome(Workspace(Options()), openclaw).reason


def test_a_half_typed_import_may_be_of_the_function(openclaw):
    marked.write(openclaw, FILES)
    openclaw.write("new.ts", 'import { label, from "./store.js";\nconst has = () => !!label("a");')
    assert "does not parse" in outcome(Workspace(Options()), openclaw).reason


def test_a_plugin_inside_the_plugin_may_call_it(openclaw):
    marked.write(openclaw, FILES)
    openclaw.write("inner/package.json", json.dumps({"openclaw": {"extensions": ["./index.ts"]}}))
    openclaw.write("inner/index.ts", PREDICATE.replace("./", "../"))
    assert "predicate" in outcome(Workspace(Options()), openclaw).reason


def test_a_caller_that_is_typed_later_counts(openclaw):
    marked.write(openclaw, FILES)
    other = openclaw.write("other.ts", "")
    workspace = Workspace(Options())
    assert outcome(workspace, openclaw).grade == "review"
    assert workspace.is_affected_by(openclaw.root / "store.ts", other)
    workspace.put(open_document(other, Text(PREDICATE.encode())))
    assert "predicate" in outcome(workspace, openclaw).reason


def test_a_caller_that_is_saved_later_counts(openclaw):
    marked.write(openclaw, FILES)
    workspace = Workspace(Options())
    assert outcome(workspace, openclaw).grade == "review"
    openclaw.write("deep/other.ts", PREDICATE.replace("./", "../"))
    workspace.refresh()
    assert "predicate" in outcome(workspace, openclaw).reason


def test_a_chain_opens_only_the_files_that_load_its_module(openclaw):
    marked.write(openclaw, FILES | {"other.ts": 'import { run } from "./main.js";\nimport fs from "node:fs";'})
    analysis = Workspace(Options()).analyse(openclaw.root / "store.ts")
    context = analysis.findings[-1].match.context
    assert [each.path.name for each in context.project.possible_importers(context.pack, context.source)] == ["main.ts"]
