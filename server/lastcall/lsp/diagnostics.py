"""Findings and problems as diagnostics, pulled where the client can pull and pushed otherwise."""

import asyncio
from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from lastcall.engine.analysis import Finding
from lastcall.languages.document import Document
from lastcall.lsp.session import Session
from lastcall.model import Problem
from lastcall.report.problems import problem_span
from lastcall.text import Span, Text

SOURCE = "lastcall"
SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
    "hint": types.DiagnosticSeverity.Hint,
}

# Files that only depend on the one being typed in wait for a pause.
_SETTLE_SECONDS = 0.3


def diagnostic(session: Session, text: Text, finding: Finding) -> types.Diagnostic:
    rule = finding.rule
    return types.Diagnostic(
        range=session.range(text, finding.span),
        message=finding.message,
        severity=SEVERITIES[finding.severity],
        code=rule.code,
        code_description=types.CodeDescription(rule.source or rule.pack.folder.as_uri() + "/pack.toml"),
        source=SOURCE,
        tags=None if finding.status == "misuse" else [types.DiagnosticTag.Deprecated],
    )


def problem_diagnostic(
    session: Session, document: Document | None, problem: Problem, severity: types.DiagnosticSeverity
) -> types.Diagnostic:
    text = document.text if document else Text(b"")
    span = problem_span(problem, document) or Span(0, 0)
    return types.Diagnostic(session.range(text, span), problem.message, severity, source=SOURCE)


class Diagnostics:
    def __init__(self, server: LanguageServer, session: Session, pulled: bool, can_refresh: bool) -> None:
        self._server = server
        self._session = session
        self._pulled = pulled
        self._can_refresh = can_refresh
        self._due: dict[str, None] = {}
        self._later: dict[str, None] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._announced: dict[Path, list[Problem]] = {}

    def of(self, uri: str) -> list[types.Diagnostic]:
        session = self._session
        analysis = session.analysis(uri)
        if uri not in session.documents:
            return []
        document = session.buffer(session.documents[uri])
        found = [diagnostic(session, document.text, finding) for finding in analysis.findings] if analysis else []
        for problem in analysis.problems if analysis else []:
            found.append(problem_diagnostic(session, document, problem, types.DiagnosticSeverity.Warning))
        return found + self._mistakes_in(document.path)

    def changed(self, now: Iterable[str], later: Iterable[str] = ()) -> None:
        """The client asks again by itself about the documents in `now`, if it pulls."""
        loop = asyncio.get_running_loop()
        # After the messages already queued, so that a burst of keystrokes is checked once.
        loop.call_soon(self._publish_due)
        self._due |= dict.fromkeys(now)
        self._later |= dict.fromkeys(uri for uri in later if uri not in self._due)
        if self._later:
            if self._timer:
                self._timer.cancel()
            self._timer = loop.call_later(_SETTLE_SECONDS, self._publish_later)

    def all_changed(self) -> None:
        self.changed(self._session.outdate())
        self._ask_to_pull()

    def _publish_later(self) -> None:
        self._due, self._later = self._due | self._later, {}
        self._publish_due()
        self._ask_to_pull()

    def _publish_due(self) -> None:
        due, self._due = self._due, {}
        for uri in due:
            opened = self._session.documents.get(uri)
            if opened:
                self._session.workspace.configuration(opened.path.parent)
            self._push(uri, self.of(uri) if not self._pulled else [], opened.version if opened else None)
        self._announce_mistakes()

    def _push(self, uri: str, found: list[types.Diagnostic], version: int | None = None) -> None:
        if not self._pulled:
            self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))

    def _ask_to_pull(self) -> None:
        if self._pulled and self._can_refresh:
            self._server.workspace_diagnostic_refresh(None)

    def _mistakes_in(self, path: Path) -> list[types.Diagnostic]:
        workspace = self._session.workspace
        problems = [problem for problem in workspace.problems if problem.path == path]
        document = workspace.files.optional(path) if problems else None
        return [problem_diagnostic(self._session, document, p, types.DiagnosticSeverity.Error) for p in problems]

    def _announce_mistakes(self) -> None:
        """A broken pack or settings file must be noticed even though nobody has it open."""
        session = self._session
        current: dict[Path, list[Problem]] = {}
        for problem in session.workspace.problems:
            if session.opened_at(problem.path) is None:
                current.setdefault(problem.path, []).append(problem)
        for path in {*current, *self._announced}:
            if current.get(path) != self._announced.get(path) and session.opened_at(path) is None:
                self._push(path.as_uri(), self._mistakes_in(path))
                if self._pulled and path in current:
                    text = f"Lastcall: {path.parent.name}/{path.name} has a mistake. Open it to see where."
                    self._server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, text))
        self._announced = current
