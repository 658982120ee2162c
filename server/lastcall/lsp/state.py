"""Everything that the running server holds, and what it does when settings, files or the date change."""

import logging
import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NoReturn, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from lastcall import __version__
from lastcall.lsp import notebooks
from lastcall.lsp.actions import Actions, outdated_error
from lastcall.lsp.background import BackgroundJobs
from lastcall.lsp.diagnostics import Diagnostics
from lastcall.lsp.documents import OpenDocument
from lastcall.lsp.marks import Json
from lastcall.lsp.protocol import Protocol
from lastcall.lsp.session import Session
from lastcall.lsp.settings import SECTION, read_section, section_of, unknown_names
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace

T = TypeVar("T")

log = logging.getLogger(__name__)


class ServerState(LanguageServer):
    protocol: Protocol
    # These two depend on the client, and exist from `initialize` on.
    diagnostics: Diagnostics
    actions: Actions

    def __init__(self, options: Options) -> None:
        super().__init__("lastcall", __version__, notebook_document_sync=notebooks.SYNC, protocol_cls=Protocol)
        self.session = Session(Workspace(options))
        self.editor_process: int | None = None
        self.client_watches_files = False
        self._background = BackgroundJobs(self.session, self._background_ended)
        self._client_gives_settings = False
        self._base_options = options
        self._section: Json = {}
        self._bad_values: list[str] = []
        self._mistakes: list[str] = []
        self._edited: set[OpenDocument] = set()

    def report_server_error(self, error: Exception, source: Any) -> None:
        """pygls would show a popup."""
        if getattr(error, "code", None) == types.ErrorCodes.InternalError:
            log.error("%s", error, exc_info=True)

    def end(self, status: int) -> NoReturn:
        """At once: asyncio's own clean-up hangs on a child that is being started. A child ends with its input."""
        self.session.workspace.shut_down()
        os._exit(status)

    def apply_settings(self, data: object) -> None:
        section = section_of(data)
        if section != self._section:
            self._section = section
            self.reconfigure()

    def reconfigure(self) -> None:
        """Apply the editor's settings to the present workspace folders."""
        settings, self._bad_values = read_section(self._section)
        self.session.scans = settings.scan_workspace
        self.session.workspace.set_options(settings.over(self._base_options, self.session.folders))
        self._all_changed()

    async def fetch_settings(self) -> None:
        if self.protocol.supports("workspace.configuration"):
            request = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
            try:
                sections = await self.workspace_configuration_async(request)
            except JsonRpcException as error:
                log.warning("The client gave no settings: %s", error)
                return
            # A client that keeps its settings in `initializationOptions` alone answers with an empty section.
            if sections and (sections[0] or self._client_gives_settings):
                self._client_gives_settings = True
                self.apply_settings(sections[0])

    def catch_up(self) -> None:
        """Look whether the disk or the date has moved on."""
        if self.session.world_changed():
            self._all_changed()

    async def answer(self, uri: str, work: Callable[[], T]) -> T:
        """Do work on a document that may be slow. Typing goes first, and an edit to this document ends the work."""
        before = self.session.find(uri)
        document = before.document if before else None

        def attempt() -> T:
            now = self.session.find(uri)
            if (now.document if now else None) is not document:
                raise outdated_error()
            return work()

        return await self.protocol.giving_way(attempt)

    def opened(self, opened: OpenDocument) -> None:
        # The document may bring a pack of its own, and with it the rule that a setting meant.
        self._check_settings()
        self.edited(opened, is_key=False)

    def edited(self, opened: OpenDocument, is_key: bool) -> None:
        self._background.hold()
        self._edited.add(opened)
        self.session.outdate(opened.path)
        self.diagnostics.edited(opened, is_key)

    def saved(self, opened: OpenDocument) -> None:
        self.catch_up()
        self._edited.add(opened)
        self.diagnostics.scan.request()
        self.diagnostics.update()

    def close(self, opened: OpenDocument) -> None:
        self._edited.add(opened)
        self.session.close(opened)
        self.session.outdate(opened.path)
        self.diagnostics.closed(opened)

    def paused(self) -> None:
        """Start the slow work that follows from the edits since the last pause."""
        edited, self._edited = self._edited, set()
        scan = self.diagnostics.scan
        if any(scan.rests_on(opened.path) and (opened.is_edited or opened.is_unsaved) for opened in edited):
            scan.request()
        if edited:
            self._background.request(self.session.documents.values())
        self._background.start()

    def _all_changed(self) -> None:
        self._check_settings()
        self.session.outdate()
        self._background.request(self.session.documents.values())
        self.diagnostics.scan.request()
        self.diagnostics.update()

    def _check_settings(self) -> None:
        """Name each new mistake in the editor's settings. While there is one, nothing is fixed on save."""
        workspace = self.session.workspace
        mistakes = list(self._bad_values)
        if self._section:
            mistakes += unknown_names(workspace.options.settings, self.session.rules(), self.session.depends_on)
        if (chosen := workspace.options.environment) and not self.session.holds_environment(chosen):
            mistakes.append(f'"environment": {chosen} is no Python environment and no node_modules folder.')
        for mistake in mistakes:
            if mistake not in self._mistakes:
                self.protocol.warn(f"nothing is fixed on save until the editor's settings are mended. {mistake}")
        self._mistakes = mistakes
        if workspace.options.has_bad_setting != bool(mistakes):
            workspace.set_options(replace(workspace.options, has_bad_setting=bool(mistakes)))
            self.session.outdate()

    def _background_ended(self, opened: OpenDocument, has_news: bool) -> None:
        if has_news:
            opened.outdate()
            # An answer may raise a further question.
            self._background.request([opened])
        self.diagnostics.update(at_once=has_news)
