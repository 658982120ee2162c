"""A client gets only what it has declared that it can use."""

import re

import pytest

from support.project import SDK, in_register
from support.wire import framed

HOOK = in_register('api.on("deactivate", stop);')
AT_HOOK = {"line": 3, "character": 10}
TWO_NAMES = f'import {{ buildHelpMessage, other }} from "{SDK}/command-auth";\nbuildHelpMessage(other);\n'


def test_a_client_with_plain_text_and_commands_only(openclaw, connect):
    wire, uri = connect(), (openclaw.root / "index.ts").as_uri()
    capabilities = {
        "textDocument": {"hover": {"contentFormat": ["plaintext"]}},
        "workspace": {"applyEdit": True, "workspaceEdit": {"resourceOperations": ["create"]}},
    }
    offered = wire.initialize(capabilities=capabilities)["result"]["capabilities"]
    wire.open(uri, HOOK)
    hover = wire.ask("textDocument/hover", {"textDocument": {"uri": uri}, "position": AT_HOOK})["result"]["contents"]
    assert hover["kind"] == "plaintext"
    assert hover["value"].startswith('-api.on("deactivate", stop);\n+api.on("gateway_stop", stop);\n\n')
    assert " (https://" in hover["value"]
    assert [mark for mark in ("`", "**", "\\", "](") if mark in hover["value"]] == []

    params = {"textDocument": {"uri": uri}, "range": {"start": AT_HOOK, "end": AT_HOOK}, "context": {"diagnostics": []}}
    commands = wire.ask("textDocument/codeAction", params)["result"]
    assert [set(each) for each in commands] == [{"title", "command", "arguments"}] * 3
    for command, written in zip(commands, ("gateway_stop", "lastcall: ignore", "gateway_stop"), strict=True):
        assert command["command"] in offered["executeCommandProvider"]["commands"]
        wire.write(framed({"id": written, "method": "workspace/executeCommand", "params": command}))
        request = wire.sent("workspace/applyEdit")
        [edit] = request["params"]["edit"]["changes"][uri]
        assert written in edit["newText"]
        wire.write(framed({"id": request["id"], "result": {"applied": True}}))
        assert wire.answer(written)["result"] is None


@pytest.mark.parametrize(("sent", "newline"), [("\r\n", "\r\n"), ("\n", "\n")], ids=["as saved", "as Emacs does"])
def test_an_unopened_crlf_file_gets_the_line_ends_that_the_client_works_with(openclaw, connect, sent, newline):
    shown = openclaw.write("shown.ts", b"// one\r\n// two\r\n").as_uri()
    unopened = openclaw.write("index.ts", TWO_NAMES.replace("\n", "\r\n").encode()).as_uri()
    wire = connect()
    wire.initialize(rootUri=openclaw.root.as_uri())
    wire.open(shown, f"// one{sent}// two{sent}")
    written = "".join(edit["newText"] for edit in wire.ask("lastcall/fixes")["result"]["changes"][unopened])
    assert re.findall(r"\r?\n", written) == [newline]
