"""Wires the protocol's messages to the session."""

import asyncio
import gc
import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from lastcall import __version__
from lastcall.languages import DOCUMENT_TYPES
from lastcall.lsp import transport
from lastcall.lsp.actions import FIX_ALL, QUICK_FIX, Actions
from lastcall.lsp.diagnostics import PAUSE_SECONDS, Diagnostics
from lastcall.lsp.inquiries import Inquiries
from lastcall.lsp.marks import SOURCE, Json
from lastcall.lsp.protocol import Protocol
from lastcall.lsp.requests import add_requests
from lastcall.lsp.session import OpenDocument, Session, path_of
from lastcall.lsp.settings import SECTION, EditorSettings, section_of, slips
from lastcall.lsp.stdio import claim_stdout
from lastcall.model import LastcallError
from lastcall.packs.validation import validated
from lastcall.report.pages import hover
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace

# How often the disk, the date and the editor's process are looked at.
_WATCH_SECONDS = 2.0
_UNWATCHED = frozenset({".git", ".venv", "__pycache__", "node_modules"})

log = logging.getLogger(__name__)


class Server(LanguageServer):
    protocol: Protocol
    # These two depend on the client, and exist from `initialize` on.
    diagnostics: Diagnostics
    actions: Actions

    def __init__(self, options: Options) -> None:
        super().__init__("lastcall", __version__, protocol_cls=Protocol)
        self.session = Session(Workspace(options))
        self.inquiries = Inquiries(self.session, self._answered)
        self.editor_process: int | None = None
        self.client_watches_files = False
        self._gives_settings = False
        self._base_options = options
        self._settings: Json = {}
        self._edited: set[OpenDocument] = set()
        self._pause: asyncio.TimerHandle | None = None

    def report_server_error(self, error: Exception, source: Any) -> None:
        """pygls would show a popup."""
        if getattr(error, "code", None) == types.ErrorCodes.InternalError:
            log.error("%s", error, exc_info=True)

    def end(self, status: int) -> NoReturn:
        """At once: asyncio's own clean-up hangs on a child that is being started. A child ends with its input."""
        self.session.workspace.shut_down()
        os._exit(status)

    def apply_settings(self, data: object) -> None:
        given = section_of(data)
        if given == self._settings:
            return
        self._settings = given
        try:
            settings = validated(given, EditorSettings)
        except LastcallError as error:
            self.protocol.warn(f"the editor's settings were not applied. {error}")
            return
        self.session.scans = settings.scan_workspace
        self.session.workspace.set_options(settings.over(self._base_options))
        for message in slips(self.session.workspace.options.settings, self.session.rules()):
            self.protocol.warn(f"the editor's settings have a mistake. {message}")
        self.all_changed()
        self.diagnostics.scan.request()

    async def fetch_settings(self) -> None:
        if self.protocol.supports("workspace.configuration"):
            request = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
            try:
                sections = await self.workspace_configuration_async(request)
            except JsonRpcException as error:
                log.warning("The client gave no settings: %s", error)
                return
            # A client that keeps its settings in `initializationOptions` alone answers with an empty section.
            if sections and (sections[0] or self._gives_settings):
                self._gives_settings = True
                self.apply_settings(sections[0])

    def catch_up(self) -> None:
        if self.session.world_changed():
            self.all_changed()

    def all_changed(self) -> None:
        documents = self.session.outdate()
        self.diagnostics.outdated(documents)
        self.diagnostics.scan.changed()
        self.after_pause(documents)

    def after_pause(self, documents: Iterable[OpenDocument]) -> None:
        self._edited.update(documents)
        if self._pause:
            self._pause.cancel()
        self._pause = asyncio.get_running_loop().call_later(PAUSE_SECONDS, self._paused)

    def _paused(self) -> None:
        edited, self._edited = self._edited, set()
        scan = self.diagnostics.scan
        for opened in edited:
            if scan.rests_on(opened.path) and (opened.is_edited or opened.is_unsaved):
                scan.changed(opened.path)
        self.inquiries.request(self.session.documents.values() if edited else ())

    def _answered(self, opened: OpenDocument) -> None:
        opened.analysis = opened.marks = None
        self.diagnostics.outdated([opened])
        # An answer may raise a further question.
        self.inquiries.request([opened])


def serve(options: Options) -> NoReturn:
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    # pygls logs what is routine here, such as a late cancellation or a refused request, as a fault.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    output = claim_stdout()
    server = Server(options)
    server.protocol.output = output
    for add in (_add_life_cycle, _add_workspace, _add_documents, _add_features, add_requests):
        add(server)
    # What is loaded by now stays for good, and a collection that went through it would stall a keystroke.
    gc.freeze()
    asyncio.run(_run(server))


async def _run(server: Server) -> NoReturn:
    server.protocol.on_exit = server.end
    transport.listen(server.protocol.receive)
    while True:
        await asyncio.sleep(_WATCH_SECONDS)
        if server.editor_process and not transport.is_running(server.editor_process):
            server.end(1)
        if server.session.documents or server.session.folders:
            server.catch_up()


def _add_life_cycle(server: Server) -> None:
    session, supports = server.session, server.protocol.supports

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        session.encoding = types.PositionEncodingKind(server.workspace.position_encoding).value
        uris = [folder.uri for folder in params.workspace_folders or ()] or [server.workspace.root_uri or ""]
        session.folders = _folders(uris)
        # An editor in another container has an id that means nothing here.
        if params.process_id and params.process_id > 0 and transport.is_running(params.process_id):
            server.editor_process = params.process_id
        server.diagnostics = Diagnostics(server.protocol, session)
        edits = supports("workspace.workspaceEdit") or {}
        server.actions = Actions(
            session,
            versioned_edits=bool(edits.get("documentChanges") or edits.get("resourceOperations")),
            resolves_edits="edit" in (supports("textDocument.codeAction.resolveSupport.properties") or ())
            and bool(supports("textDocument.codeAction.dataSupport")),
            shows_disabled=bool(supports("textDocument.codeAction.disabledSupport")),
        )
        if server.diagnostics.are_pulled:
            _add_pull(server, params.client_info.name if params.client_info else "")
        server.apply_settings(params.initialization_options)

    @server.feature(types.INITIALIZED)
    async def initialized(_params: types.InitializedParams) -> None:
        server.diagnostics.outdated(())
        server.diagnostics.scan.request()
        await asyncio.gather(server.fetch_settings(), _watch_files(server))


async def _watch_files(server: Server) -> None:
    if not server.protocol.supports("workspace.didChangeWatchedFiles.dynamicRegistration"):
        return
    suffixes = ",".join(suffix[1:] for suffix in (*DOCUMENT_TYPES, ".gitignore"))
    # A folder that is moved or deleted is reported without its files.
    comings_and_goings = types.WatchKind.Create | types.WatchKind.Delete
    watchers = [{"globPattern": f"**/*.{{{suffixes}}}"}, {"globPattern": "**/*", "kind": comings_and_goings}]
    registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, {"watchers": watchers})
    try:
        await server.client_register_capability_async(types.RegistrationParams([registration]))
        server.client_watches_files = True
    except JsonRpcException as error:
        log.warning("The client does not watch files: %s", error)


def _folders(uris: Iterable[str]) -> list[Path]:
    return [path for path in map(path_of, uris) if path.is_absolute()]


def _add_workspace(server: Server) -> None:
    session = server.session

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    async def configuration_changed(params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and SECTION in params.settings:
            server.apply_settings(params.settings)
        else:
            await server.fetch_settings()

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(params: types.DidChangeWorkspaceFoldersParams) -> None:
        added, removed = (_folders(f.uri for f in folders) for folders in (params.event.added, params.event.removed))
        session.folders = [folder for folder in session.folders if folder not in removed] + added
        server.all_changed()
        server.diagnostics.scan.request()

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(params: types.DidChangeWatchedFilesParams) -> None:
        paths = (path_of(event.uri) for event in params.changes)
        # Without a suffix it may be a folder.
        if read := [
            p for p in paths if (p.suffix in DOCUMENT_TYPES or not p.suffix) and _UNWATCHED.isdisjoint(p.parts)
        ]:
            server.catch_up()
            server.diagnostics.scan.changed(*read)

    @server.feature(types.WINDOW_WORK_DONE_PROGRESS_CANCEL)
    def cancel_scan(params: types.WorkDoneProgressCancelParams) -> None:
        server.diagnostics.scan.cancel(params.token)


def _add_documents(server: Server) -> None:
    session = server.session

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        server.catch_up()
        if opened := session.open(params.text_document):
            server.diagnostics.edited(opened)
            server.after_pause([opened])

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        if opened := session.documents.get(params.text_document.uri):
            session.change(opened, params.text_document.version, params.content_changes)
            server.diagnostics.edited(opened)
            server.after_pause([opened])

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        server.catch_up()
        if opened := session.documents.get(params.text_document.uri):
            server.diagnostics.scan.changed(opened.path)
            server.after_pause([opened])

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        if opened := session.documents.get(params.text_document.uri):
            session.close(opened)
            server.diagnostics.closed(opened)
            server.after_pause([opened])


def _add_pull(server: Server, client: str) -> None:
    # Told to refresh, Neovim pulls the workspace instead of its buffers, and then drops what is said of them.
    workspace = client != "Neovim"
    options = types.DiagnosticOptions(identifier=SOURCE, inter_file_dependencies=True, workspace_diagnostics=workspace)

    @server.feature(types.TEXT_DOCUMENT_DIAGNOSTIC, options)
    def pull(params: types.DocumentDiagnosticParams) -> Json:
        return server.diagnostics.pull(params.text_document.uri)

    if workspace:

        @server.feature(types.WORKSPACE_DIAGNOSTIC)
        async def pull_workspace(params: types.WorkspaceDiagnosticParams) -> Json:
            return await server.diagnostics.pull_workspace(params.previous_result_ids)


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
    def offer(params: types.CodeActionParams) -> list[Json]:
        # An edit to a file that is not open has no version, so it must be made for what is on disk now.
        server.catch_up()
        return server.actions.offered(params)

    @server.feature(types.CODE_ACTION_RESOLVE)
    def resolve(action: Json) -> Json:
        server.catch_up()
        return server.actions.resolved(action)
