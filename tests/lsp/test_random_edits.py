"""After any edits, the server holds the client's text and reports what a fresh check would."""

import random

import pytest

from support.editor import Editor, speaking
from support.project import in_register
from support.wire import server_after

PROGRAMS = {
    "a.ts": in_register('log("🦞终"); api.on("deactivate", f);\napi.on("é", async (t) => S.getSessionEntry(t));'),
    "a.py": 'print("🦞终"); from plugin._types.result import Ok\nclass P:\n    def f(self): self.push_message(content="é")\n',
}
PIECES = [*"🦞终é\f\v\x1c\x85\u2028\u2029\ufeff\0\r\n\t (){}\"'`#;x", "\r\n", "//", '"""', 'api.on("deactivate", g);']
# A pull is answered from a fresh analysis, even right after a key.
PULLS = {"textDocument": {"diagnostic": {}}}
WITH_TEXT = """
import lastcall.lsp.requests as requests
requests.add_requests = lambda server: server.feature("text")(
    lambda params: str(server.session.documents[params["uri"]].document.text)
)
"""


def random_edit(chance, text):
    # The protocol has no position between the two halves of a CRLF.
    places = [index for index in range(len(text) + 1) if text[max(index - 1, 0) : index + 1] != "\r\n" or not index]
    first = chance.randrange(len(places))
    last = min(first + chance.choice([0, 0, 1, 3, 30]), len(places) - 1)
    return places[first], places[last], "".join(chance.choices(PIECES, k=chance.randrange(4)))


def mend(editor: Editor, name, wanted):
    """One edit that leaves the start and the end alone, so that the old tree is reused."""
    text = editor.texts[name]
    head = next((i for i, (a, b) in enumerate(zip(text, wanted, strict=False)) if a != b), 0)
    pairs = zip(text[head:][::-1], wanted[head:][::-1], strict=False)
    tail = next((i for i, (a, b) in enumerate(pairs) if a != b or a == "\n"), 0)
    editor.edit(name, head, len(text) - tail, wanted[head : len(wanted) - tail])


@pytest.mark.stress
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_random_edits(openclaw, neko, start_editor, encoding):
    editor = await start_editor(capabilities=speaking(encoding) | PULLS, command=server_after(WITH_TEXT))
    chance = random.Random(encoding)
    for name, program in PROGRAMS.items():
        editor.open(name, program)
        for _ in range(25):
            for _ in range(chance.randrange(1, 8)):
                editor.edit(name, *random_edit(chance, editor.texts[name]))
                found = await editor.pull(name)
                assert [each.message for each in found if "bug in Lastcall" in each.message] == []
            assert await editor.ask("text", uri=editor.uri(name)) == editor.texts[name]

            comment = "#" if name.endswith(".py") else "//"
            lines = program.splitlines(keepends=True)
            lines.insert(chance.randrange(len(lines)), f"{comment} {''.join(chance.choices('🦞终 é', k=5))}\n")
            mend(editor, name, "".join(lines))
            found = await editor.pull(name)
            fresh = openclaw.check(name, editor.texts[name].encode())
            before = (editor.texts[name][: editor.index(name, each.range.start)].split("\n") for each in found)
            places = [(len(lines), len(lines[-1]) + 1) for lines in before]
            assert len(fresh) >= 2
            assert places == [(each["line"], each["column"]) for each in fresh]
            assert [each.message for each in found] == [each["message"] for each in fresh]
