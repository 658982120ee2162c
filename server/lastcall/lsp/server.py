"""Wires the protocol's messages to the session."""

import asyncio
import logging
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.io_ import StdoutWriter
from pygls.lsp.server import LanguageServer

from lastcall import __version__
from lastcall.lsp import transport
from lastcall.lsp.actions import FIX_ALL, QUICK_FIX, Actions
from lastcall.lsp.diagnostics import SOURCE, Diagnostics
from lastcall.lsp.protocol import Protocol
from lastcall.lsp.session import Session
from lastcall.lsp.settings import SECTION, with_editor_settings
from lastcall.model import LastcallError
from lastcall.report.pages import hover
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace

# How often the disk, the date and the editor's process are looked at.
_WATCH_SECONDS = 2.0

log = logging.getLogger(__name__)


class Server(LanguageServer):
    protocol: Protocol
    diagnostics: Diagnostics
    actions: Actions
    editor_process: int | None = None

    def __init__(self, options: Options) -> None:
        super().__init__("lastcall", __version__, protocol_cls=Protocol)
        self.base_options = options
        self.session = Session(Workspace(options))

    def report_server_error(self, error: Exception, source: Any) -> None:
        """pygls would show a popup."""
        log.warning("%s", error)

    def apply_settings(self, data: object) -> None:
        try:
            options = with_editor_settings(self.base_options, data)
        except LastcallError as error:
            text = f"Lastcall's settings were not applied. {error}"
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, text))
            return
        if options != self.session.workspace.options:
            self.session.workspace.set_options(options)
            self.diagnostics.all_changed()

    async def fetch_settings(self) -> None:
        if self.protocol.supports("workspace.configuration"):
            request = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
            try:
                sections = await self.workspace_configuration_async(request)
            except JsonRpcException as error:
                log.warning("The client gave no settings: %s", error)
                return
            if sections and sections[0]:
                self.apply_settings(sections[0])

    def catch_up(self) -> None:
        if self.session.world_changed():
            self.diagnostics.all_changed()

    def document_changed(self, uri: str) -> None:
        self.diagnostics.changed([uri], self.session.outdate(self.session.documents[uri].path))


def serve(options: Options) -> int:
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    server = Server(options)
    _add_life_cycle(server)
    _add_documents(server)
    _add_features(server)
    server.protocol.set_writer(StdoutWriter(transport.claim_stdout()))
    return asyncio.run(_run(server))


async def _run(server: Server) -> int:
    status: asyncio.Future[int] = asyncio.get_running_loop().create_future()

    def end(code: int) -> None:
        if not status.done():
            status.set_result(code)

    server.protocol.on_exit = end
    transport.listen(server.protocol.receive, lambda: server.protocol.receive(b'{"method": "exit"}'))
    while not (await asyncio.wait([status], timeout=_WATCH_SECONDS))[0]:
        if server.session.documents:
            server.catch_up()
        if server.editor_process and not transport.is_running(server.editor_process):
            end(1)
    return status.result()


def _add_life_cycle(server: Server) -> None:
    supports = server.protocol.supports

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        session = server.session
        session.encoding = types.PositionEncodingKind(server.workspace.position_encoding).value
        # An editor in another container has an id that means nothing here.
        if params.process_id and params.process_id > 0 and transport.is_running(params.process_id):
            server.editor_process = params.process_id
        pulled = supports("textDocument.diagnostic") is not None
        server.diagnostics = Diagnostics(
            server, session, pulled, bool(supports("workspace.diagnostics.refreshSupport"))
        )
        edits = supports("workspace.workspaceEdit") or {}
        server.actions = Actions(
            session,
            versioned_edits=bool(edits.get("documentChanges") or edits.get("resourceOperations")),
            resolves_edits="edit" in (supports("textDocument.codeAction.resolveSupport.properties") or ())
            and bool(supports("textDocument.codeAction.dataSupport")),
            shows_disabled=bool(supports("textDocument.codeAction.disabledSupport")),
        )
        if pulled:
            _add_pull(server)
        server.apply_settings(params.initialization_options)

    @server.feature(types.INITIALIZED)
    async def initialized(_params: types.InitializedParams) -> None:
        await server.fetch_settings()

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    async def configuration_changed(params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and SECTION in params.settings:
            server.apply_settings(params.settings)
        else:
            await server.fetch_settings()

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(_params: types.DidChangeWatchedFilesParams) -> None:
        server.catch_up()


def _add_documents(server: Server) -> None:
    session = server.session

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        server.catch_up()
        session.open(params.text_document)
        if params.text_document.uri in session.documents:
            server.document_changed(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        name = params.text_document
        if name.uri in session.documents:
            session.change(name.uri, name.version, params.content_changes)
            server.document_changed(name.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(_params: types.DidSaveTextDocumentParams) -> None:
        server.catch_up()

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        if document := session.documents.get(params.text_document.uri):
            session.close(document.uri)
            server.diagnostics.changed([document.uri], session.outdate(document.path))


def _add_pull(server: Server) -> None:
    options = types.DiagnosticOptions(identifier=SOURCE, inter_file_dependencies=True, workspace_diagnostics=False)

    @server.feature(types.TEXT_DOCUMENT_DIAGNOSTIC, options)
    def pull(params: types.DocumentDiagnosticParams) -> types.DocumentDiagnosticReport:
        return types.RelatedFullDocumentDiagnosticReport(server.diagnostics.of(params.text_document.uri))


def _add_features(server: Server) -> None:
    session = server.session

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def explain(params: types.HoverParams) -> types.Hover | None:
        analysis = session.analysis(params.text_document.uri)
        if analysis is None:
            return None
        text = analysis.document.text
        cursor = session.span(text, types.Range(params.position, params.position))
        findings = [finding for finding in analysis.findings if finding.span.touches(cursor)]
        if not findings:
            return None
        page = "\n\n---\n\n".join(hover(analysis, finding) for finding in findings)
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, page), session.range(text, findings[0].span))

    @server.feature(
        types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([QUICK_FIX, FIX_ALL], resolve_provider=True)
    )
    def offer(params: types.CodeActionParams) -> list[types.CodeAction]:
        # An edit to a file that is not open has no version, so it must be made for what is on disk now.
        server.catch_up()
        return server.actions.offered(params)

    @server.feature(types.CODE_ACTION_RESOLVE)
    def resolve(action: types.CodeAction) -> types.CodeAction:
        server.catch_up()
        return server.actions.resolved(action)
