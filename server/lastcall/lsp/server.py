"""Wires the protocol's messages to the session."""

import asyncio
import gc
import logging
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

from lsprotocol import converters, types
from pygls.exceptions import JsonRpcException

from lastcall.analysis.findings import Analysis, Finding
from lastcall.deprecations.lifecycle import breaking_target, present_version
from lastcall.lsp import notebooks, transport
from lastcall.lsp.actions import APPLY_COMMAND, FIX_ALL, QUICK_FIX, Actions, as_command, is_cursor_move
from lastcall.lsp.cautions import version_notes
from lastcall.lsp.diagnostics import Diagnostics
from lastcall.lsp.documents import OpenNotebook, path_of
from lastcall.lsp.edits import EditWriter
from lastcall.lsp.marks import SOURCE, Json
from lastcall.lsp.protocol import checked
from lastcall.lsp.requests import add_requests
from lastcall.lsp.settings import SECTION
from lastcall.lsp.state import ServerState
from lastcall.lsp.stdio import claim_stdout
from lastcall.report import markdown
from lastcall.report.pages import hover
from lastcall.syntax import DOCUMENT_TYPES
from lastcall.workspace.settings import Options

# How often the disk, the date and the editor's process are looked at.
_WATCH_SECONDS = 2.0
# While a library is read, a keystroke waits this long for its turn after each system call. The default is 5 ms.
_SWITCH_SECONDS = 0.0002
_ACTIONS = "textDocument.codeAction"
# Beside code and manifests: baselines, lock files and requirements.
_WATCHED_SUFFIXES = (*DOCUMENT_TYPES, ".jsonl", ".lock", ".txt", ".yaml")
_WATCHED_NAMES = (".gitignore", ".python-version")
_UNWATCHED = frozenset({".git", ".venv", "__pycache__", "node_modules"})

log = logging.getLogger(__name__)


def serve(options: Options) -> NoReturn:
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    # pygls logs what is routine here, such as a late cancellation or a refused request, as a fault.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    output = claim_stdout()
    server = ServerState(options)
    server.protocol.output = output
    for add in (_add_life_cycle, _add_workspace, _add_documents, _add_notebooks, _add_features, add_requests):
        add(server)
    # What is loaded by now stays for good, and a collection that went through it would stall a keystroke.
    gc.freeze()
    sys.setswitchinterval(_SWITCH_SECONDS)
    asyncio.run(_run(server))


async def _run(server: ServerState) -> NoReturn:
    server.protocol.on_exit = server.end
    server.protocol.loop = asyncio.get_running_loop()
    transport.listen(server.protocol.receive)
    while True:
        await asyncio.sleep(_WATCH_SECONDS)
        if server.editor_process and not transport.is_running(server.editor_process):
            server.end(1)
        if (server.session.documents or server.session.folders) and not server.diagnostics.is_typing:
            server.catch_up()
            server.diagnostics.scan.look_for_installs()


def _add_life_cycle(server: ServerState) -> None:
    session, supports = server.session, server.protocol.supports

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        session.encoding = types.PositionEncodingKind(server.workspace.position_encoding).value
        uris = [folder.uri for folder in params.workspace_folders or ()] or [server.workspace.root_uri or ""]
        session.folders = _folders(uris)
        # An editor in another container has an id that means nothing here.
        if params.process_id and params.process_id > 0 and transport.is_running(params.process_id):
            server.editor_process = params.process_id
        server.diagnostics = Diagnostics(server.protocol, session, server.paused)
        client = params.client_info.name if params.client_info else ""
        session.client_hides_cr = client.lower() in ("eglot", "emacs")
        # A client that can apply no edit of the server's has no use for commands, whatever else it declares.
        wants_commands = supports("workspace.applyEdit") and not supports(f"{_ACTIONS}.codeActionLiteralSupport")
        resolvable = supports(f"{_ACTIONS}.resolveSupport.properties") or ()
        resolves = "edit" in resolvable and supports(f"{_ACTIONS}.dataSupport")
        server.actions = Actions(
            session,
            EditWriter(session, is_versioned=bool(supports("workspace.workspaceEdit.documentChanges"))),
            server.protocol.warn,
            resolves_edits=bool(resolves or wants_commands),
            shows_disabled=bool(supports(f"{_ACTIONS}.disabledSupport")) and not wants_commands,
        )
        if wants_commands:
            _add_command(server)
        if server.diagnostics.are_pulled:
            _add_pull(server, client)
        server.apply_settings(params.initialization_options)

    @server.feature(types.INITIALIZED)
    async def initialized(_params: types.InitializedParams) -> None:
        server.diagnostics.update()
        server.diagnostics.scan.request()
        await asyncio.gather(server.fetch_settings(), _watch_files(server))


async def _watch_files(server: ServerState) -> None:
    if not server.protocol.supports("workspace.didChangeWatchedFiles.dynamicRegistration"):
        return
    suffixes = ",".join(suffix[1:] for suffix in (*_WATCHED_SUFFIXES, *_WATCHED_NAMES))
    # A folder that is moved or deleted is reported without its files.
    comings_and_goings = types.WatchKind.Create | types.WatchKind.Delete
    watchers = [{"globPattern": f"**/*.{{{suffixes}}}"}, {"globPattern": "**/*", "kind": comings_and_goings}]
    registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, {"watchers": watchers})
    try:
        await server.client_register_capability_async(types.RegistrationParams([registration]))
        server.client_watches_files = True
    except JsonRpcException as error:
        log.warning("The client does not watch files: %s", error)


def _may_be_read(path: Path) -> bool:
    """A folder may have any name, and one that is gone cannot be told from a file."""
    return path.suffix in _WATCHED_SUFFIXES or path.name in _WATCHED_NAMES or not os.path.isfile(path)  # noqa: PTH113


def _folders(uris: Iterable[str]) -> list[Path]:
    return [path for path in map(path_of, uris) if path.is_absolute()]


def _add_workspace(server: ServerState) -> None:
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
        server.reconfigure()

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(params: types.DidChangeWatchedFilesParams) -> None:
        paths = [path_of(event.uri) for event in params.changes]
        if any(path.name == ".gitignore" for path in paths):
            for opened in session.documents.values():
                opened.is_listed = None
        if any(_UNWATCHED.isdisjoint(path.parts) and _may_be_read(path) for path in paths):
            server.catch_up()
            server.diagnostics.scan.request()

    @server.feature(types.WINDOW_WORK_DONE_PROGRESS_CANCEL)
    def cancel_scan(params: types.WorkDoneProgressCancelParams) -> None:
        server.diagnostics.scan.cancel(params.token)


def _add_documents(server: ServerState) -> None:
    session = server.session

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        server.catch_up()
        if opened := session.open(params.text_document):
            server.opened(opened)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        if opened := session.documents.get(params.text_document.uri):
            opened.version, are_keys = params.text_document.version, True
            for change in params.content_changes:
                are_keys &= session.change(opened, session.edit_of(opened.document.text, change))
            server.edited(opened, are_keys)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        if opened := session.documents.get(params.text_document.uri):
            server.saved(opened)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        if opened := session.documents.get(params.text_document.uri):
            server.close(opened)


def _add_notebooks(server: ServerState) -> None:
    session = server.session

    @server.feature(types.NOTEBOOK_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenNotebookDocumentParams) -> None:
        server.catch_up()
        server.opened(notebooks.open_notebook(session, params))

    @server.feature(types.NOTEBOOK_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeNotebookDocumentParams) -> None:
        if isinstance(opened := session.documents.get(params.notebook_document.uri), OpenNotebook):
            server.edited(opened, is_key=notebooks.change_notebook(session, opened, params))

    @server.feature(types.NOTEBOOK_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveNotebookDocumentParams) -> None:
        if opened := session.documents.get(params.notebook_document.uri):
            server.saved(opened)

    @server.feature(types.NOTEBOOK_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseNotebookDocumentParams) -> None:
        if opened := session.documents.get(params.notebook_document.uri):
            server.close(opened)


def _add_pull(server: ServerState, client: str) -> None:
    # Told to refresh, Neovim pulls the workspace instead of its buffers, and then drops what is said of them.
    workspace = client != "Neovim"
    options = types.DiagnosticOptions(identifier=SOURCE, inter_file_dependencies=True, workspace_diagnostics=workspace)

    @server.feature(types.TEXT_DOCUMENT_DIAGNOSTIC, options)
    async def pull(params: types.DocumentDiagnosticParams) -> Json:
        return await server.protocol.giving_way(lambda: server.diagnostics.pull(params.text_document.uri))

    if workspace:

        @server.feature(types.WORKSPACE_DIAGNOSTIC)
        async def pull_workspace(params: types.WorkspaceDiagnosticParams) -> Json:
            return await server.diagnostics.pull_workspace(params.previous_result_ids)


def _add_features(server: ServerState) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def explain(params: types.HoverParams) -> Json | None:
        uri = params.text_document.uri
        return await server.answer(uri, lambda: _hover(server, uri, params.position))

    @server.feature(
        types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([QUICK_FIX, FIX_ALL], resolve_provider=True)
    )
    async def offer(params: types.CodeActionParams) -> list[Json]:
        # An edit to a file that is not open has no version, so it must be made for what is on disk now.
        # That look is too slow for every move of the cursor, and can wait until an action is resolved.
        if not (is_cursor_move(params) and server.actions.resolves_edits):
            server.catch_up()
        actions = await server.answer(params.text_document.uri, lambda: server.actions.offered(params))
        return list(map(as_command, actions)) if APPLY_COMMAND in server.protocol.fm.commands else actions

    @server.feature(types.CODE_ACTION_RESOLVE)
    async def resolve(action: Json) -> Json:
        return await _resolved(server, action)


def _add_command(server: ServerState) -> None:
    @server.command(APPLY_COMMAND)
    async def apply(*arguments: Any) -> None:
        action = await _resolved(server, checked(arguments, tuple[Json])[0])
        edit = converters.get_converter().structure(action.get("edit", {}), types.WorkspaceEdit)
        await server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, action.get("title")))


async def _resolved(server: ServerState, action: Json) -> Json:
    server.catch_up()
    return await server.protocol.giving_way(lambda: server.actions.resolved(action))


def _page(analysis: Analysis, finding: Finding) -> str:
    rule, notes = finding.rule, version_notes([(analysis, finding)])
    versions = finding.match.context.project.versions(rule.pack) if finding.match else None
    if target := breaking_target(rule, versions) or (versions and versions.target):
        present = present_version(rule, versions)
        has = f" You have {present}." if present else ""
        notes.insert(0, f"Judged against your target, {rule.pack.title} {target}.{has}")
    return "\n\n".join([*map(markdown.inline, notes), hover(analysis, finding)])


def _hover(server: ServerState, uri: str, position: types.Position) -> Json | None:
    session = server.session
    analysis = session.analysis(uri)
    if analysis is None:
        return None
    cursor = session.span(uri, types.Range(position, position))
    findings = [finding for finding in analysis.findings if finding.span.touches(cursor)]
    if not findings:
        return None
    page = "\n\n---\n\n".join(_page(analysis, finding) for finding in findings)
    # The client lists its formats in the order that it likes them.
    kind, *_ = server.protocol.supports("textDocument.hover.contentFormat") or ["markdown"]
    if kind != "markdown":
        from lastcall.lsp.plain import plain_text

        kind, page = "plaintext", plain_text(page)
    return {"contents": {"kind": kind, "value": page}, "range": session.range(uri, findings[0].span)}
