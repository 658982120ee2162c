"""The syntax trees of past edits are let go."""

import sys

import pytest

FUNCTIONS = "".join(f"\ndef plain{number}(value):\n    return value + {number}\n" for number in range(1500))
TEXT = f"import imp\n{FUNCTIONS}"
MAX_GROWTH_MB = 30


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_levels_off_while_the_syntax_is_broken_and_mended(project, connect):
    wire, uri = connect(), project.write("orders.py", TEXT).as_uri()
    wire.initialize(capabilities={"textDocument": {"diagnostic": {}}})
    wire.open(uri, TEXT)

    def megabytes_after(versions):
        for version in versions:
            start, end = {"line": 3, "character": 4}, {"line": 3, "character": 4 + version % 2}
            change = {"range": {"start": start, "end": end}, "text": "" if version % 2 else ")"}
            document = {"uri": uri, "version": version}
            wire.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
            assert wire.ask("textDocument/diagnostic", {"textDocument": {"uri": uri}})["result"]["items"]
        return wire.megabytes()

    before = megabytes_after(range(2, 202))
    assert megabytes_after(range(202, 502)) - before < MAX_GROWTH_MB
