"""Where the Ignore action puts its comment. `§` marks the place of the comment's text."""

import pytest

from lastcall.analysis.ignores import ignores_in, ignoring
from lastcall.syntax import open_document
from lastcall.text import Span, Text
from support.project import in_register

CASES = [
    ("a.ts", "  // eslint-disable-next-line x\n  old();\n", "  // §\n  // eslint-disable-next-line x\n  old();\n"),
    ("a.ts", "// Why.\n/* eslint-disable-next-line\n  x */\n// @ts-expect-error\nold();\n", "// Why.\n// §\n/* eslint-disable-next-line\n  x */\n// @ts-expect-error\nold();\n"),
    ("a.ts", "f(); // eslint-disable-next-line\nold();\n", "f(); // eslint-disable-next-line\nold /* § */();\n"),
    ("a.ts", "f(); // eslint-disable-line\nold();\n", "f(); // eslint-disable-line\n// §\nold();\n"),
    ("a.ts", "x = `🦞\n  ${a.old()}\n`;\n", "x = `🦞\n  ${/* § */ a.old()}\n`;\n"),
    ("a.ts", "x = `${\n  old()\n}`;\n", "x = `${\n  // §\n  old()\n}`;\n"),
    ("a.tsx", "<p>\n  {old()}\n</p>;\n", "<p>\n  {/* § */}\n  {old()}\n</p>;\n"),
    ("a.jsx", "<p>\n  {/* eslint-disable-next-line */}\n  <X old />\n</p>;\n", "<p>\n  {/* § */}\n  {/* eslint-disable-next-line */}\n  <X old />\n</p>;\n"),
    ("a.tsx", "<p>\n  Two\n  words {old()}\n</p>;\n", "<p>\n  Two\n  words {/* § */ old()}\n</p>;\n"),
    ("a.jsx", "<p>\n  Two&nbsp;\n  words <X old />\n</p>;\n", "<p>\n  Two&nbsp;\n  words <X old /* § */ />\n</p>;\n"),
    ("a.tsx", "<p>\n  <X\n    old={1}\n  />\n</p>;\n", "<p>\n  <X\n    // §\n    old={1}\n  />\n</p>;\n"),
    ("a.tsx", "<p>\n  {a.map(() =>\n    old())}\n</p>;\n", "<p>\n  {a.map(() =>\n    // §\n    old())}\n</p>;\n"),
    ("a.vue", "<script>old();</script>\n", "<script>old /* § */();</script>\n"),
    ("a.vue", "<script>\nold();\n</script>\n", "<script>\n// §\nold();\n</script>\n"),
    ("a.py", "# pylint: disable-next=x\nold()\n", "# §\n# pylint: disable-next=x\nold()\n"),
    ("a.py", "#!/bin/python\nold()\n", "#!/bin/python\n# §\nold()\n"),
    ("a.py", "x = 1 + \\\n  old()\n", "x = 1 + \\\n  old()  # §\n"),
    ("a.py", 'x = f"""\n{old()}\n"""\n', None),
    ("a.json", '{\n"old": 1}\n', None),
]  # fmt: skip


@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize(("name", "before", "after"), CASES)
def test_the_comment_covers_the_finding_and_changes_nothing_else(tmp_path, name, before, after, newline):
    document = open_document(tmp_path / name, Text.of(before.replace("\n", newline)))
    start = document.text.data.index(b"old")
    edit = ignoring(document, Span(start, start + 3), "acme/a")
    if after is None:
        assert edit is None
        return
    edited = document.edited([edit])
    assert str(edited.text) == after.replace("§", "lastcall: ignore[acme/a]").replace("\n", newline)
    assert [ignore.line for ignore in ignores_in(edited)] == [edited.text.line_of(edited.text.data.index(b"old"))]
    assert not edited.root.has_error


async def test_ignore_is_offered_in_jsx_in_a_template_and_on_a_push_message_that_has_a_fix(openclaw, neko, editor):
    plugin = "from plugin.sdk.plugin import NekoPluginBase\nclass Acme(NekoPluginBase):\n    def f(self):\n"
    for name, text, word in (
        ("a.tsx", in_register('return <p>\n{api.on("deactivate", f)}\n</p>;'), "deactivate"),
        ("b.ts", in_register('return `\n${api.on("deactivate", f)}\n`;'), "deactivate"),
        ("c.py", f'{plugin}        self.push_message(content="hi")\n', "content"),
    ):
        editor.open(name, text)
        [ignore] = [action for action in await editor.actions(name, word) if action.title.startswith("Ignore")]
        await editor.apply(ignore)
        assert await editor.diagnostics(name) == []


async def test_ignore_leaves_another_tools_comment_next_to_its_line(openclaw, editor):
    guarded = '// eslint-disable-next-line no-undef\napi.on("deactivate", f);'
    editor.open("a.ts", in_register(guarded))
    [ignore] = [action for action in await editor.actions("a.ts", "deactivate") if action.title.startswith("Ignore")]
    await editor.apply(ignore)
    assert guarded in editor.texts["a.ts"]
    assert await editor.diagnostics("a.ts") == []
