"""A pygls server that does nothing: the floor for start-up."""

from lsprotocol import types
from pygls.lsp.server import LanguageServer

server = LanguageServer("bare", "0")


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def opened(params):
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))


server.start_io()
