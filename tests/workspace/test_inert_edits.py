"""An edit that is judged inert moves the findings, and changes nothing else."""

import random

import pytest

from lastcall.syntax import open_document
from lastcall.text import Edit, Text
from lastcall.workspace.packs import built_in_packs
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace
from support.project import code, in_register

SCRIPT = in_register("""
    const event = "deactivate";
    // Runs at the end.
    const total = price + 1;
    log("closing down");
    api.on(event, stop);
    const other = host;
    other.registerMemoryRuntime(runtime);
""")
PYTHON = code("""
    from plugin.sdk.plugin import NekoPluginBase
    class Notes(NekoPluginBase):
        def add(self, text):
            total = price + 1  # in cents
            sender = self
            sender.push_message(content=text)
""")
PIECES = [
    *'x_.( )",#/=\n终',
    "\n    ",
    "\nsender = 1\n",
    "\nother = api;",
    "//",
    "await ",
    "return ",
    "lastcall: ignore[openclaw]",
]


def opened(project, name, text):
    workspace, document = Workspace(Options()), open_document(project.root / name, Text.of(text))
    workspace.put(document)
    return workspace, workspace.analyse(document.path)


@pytest.mark.parametrize(
    ("old", "new", "is_inert"),
    [
        ("price", "prices", True),
        ("the end", "the very end", True),
        ("closing down", "closing 终", True),
        ('down")', 'down", 2)', True),
        ("+ 1;", "+ 1;\n\n", True),
        ("+ 1;", "+ 1;\n// More.\nwarm(up);", True),
        ("+ 1;", "+ 1;\nreturn;", False),
        ("+ 1;", "+ 1;\nevent = 2;", False),
        ('"deactivate"', '"deactivated"', False),
        ("= host", "= api", False),
        ("const total", "const event", False),
        ("price", "buildHelpMessage", False),
        ("Runs at", "lastcall: ignore[openclaw] at", False),
        ('down")', 'down"', False),
        ("// Runs", "/* Runs", False),
    ],
)
def test_which_edits_are_inert(openclaw, old, new, is_inert):
    workspace, analysis = opened(openclaw, "index.ts", SCRIPT)
    text = analysis.document.text
    workspace.put(analysis.document.edited([text.narrowed(Edit(0, len(text.data), SCRIPT.replace(old, new)))]))
    assert (workspace.inert_difference(analysis) is not None) == is_inert


def sample_programs():
    examples = [
        (pack, each.before)
        for pack in built_in_packs()
        for rule in pack.rules
        for each in rule.examples
        if not each.file
    ]
    names = {"python": "sample.py", "typescript": "index.ts"}
    chosen = random.Random(0).sample(sorted({(names[pack.language], text) for pack, text in examples if text}), 40)
    return [("index.ts", SCRIPT), ("sample.py", PYTHON)] * 10 + chosen


def test_random_inert_edits_agree_with_a_fresh_analysis(openclaw, neko):
    chance, judged_inert = random.Random(0), 0
    for name, program in sample_programs():
        workspace, analysis = opened(openclaw, name, program)
        for _ in range(40):
            before = analysis.document
            text = str(before.text)
            start = chance.randrange(len(text))
            piece = chance.choice([chance.choice(PIECES), chance.choice(sorted(before.words)), "x", ""])
            changed = text[:start] + piece + text[start + chance.choice([0, 0, 1, 4]) :]
            workspace.put(before.edited([before.text.narrowed(Edit(0, len(before.text.data), changed))]))
            difference = workspace.inert_difference(analysis)
            moved = [(difference.moved(each.span), each.message) for each in analysis.findings] if difference else None
            if moved is not None and all(span for span, _ in moved):
                judged_inert += 1
                analysis = workspace.analyse(before.path)
                assert moved == [(each.span, each.message) for each in analysis.findings], (text, changed)
    assert judged_inert > 100
