"""A client gets only what it has declared that it can use."""

import re
import warnings

import pytest
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LspSpecificationWarning, client_capabilities

from support.editor import FIX_ALL, codes, eventually
from support.project import SDK, in_register
from support.wire import SERVER, framed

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


@pytest.mark.parametrize("name", ["visual-studio-code", "neovim", "emacs"])
async def test_a_whole_session_with_a_real_editors_capabilities(openclaw, name):
    """pytest-lsp's client warns of any message that those capabilities do not allow."""
    uri, where = openclaw.write("index.ts", HOOK).as_uri(), types.Position(**AT_HOOK)
    document, cursor = types.TextDocumentIdentifier(uri), types.Range(where, where)
    client = await ClientServerConfig(server_command=[*SERVER, "serve"]).start()
    client.protocol.fm.features[types.CLIENT_REGISTER_CAPABILITY] = lambda _: None
    with warnings.catch_warnings(action="error", category=LspSpecificationWarning):
        started = await client.initialize_session(types.InitializeParams(client_capabilities(name)))
        client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "", 1, HOOK)))
        if started.capabilities.diagnostic_provider:
            found = (await client.text_document_diagnostic_async(types.DocumentDiagnosticParams(document))).items
        else:
            found = await eventually(lambda: client.diagnostics.get(uri))
        hover = await client.text_document_hover_async(types.HoverParams(document, where))
        edits = []
        for only in (None, [FIX_ALL]):
            asked = types.CodeActionParams(document, cursor, types.CodeActionContext(list(found), only))
            action = (await client.text_document_code_action_async(asked))[0]
            edits.append(action.edit or (await client.code_action_resolve_async(action)).edit)
        await client.shutdown_session()
    await client.stop()
    assert codes(found) == ["openclaw/deactivate-hook"]
    assert ["gateway_stop" in str(each) for each in (hover, *edits)] == [True] * 3
