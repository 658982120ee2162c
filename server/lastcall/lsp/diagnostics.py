"""Gets the marks to the client: pulled where it can pull, and pushed otherwise."""

import asyncio
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from lastcall.lsp.documents import OpenDocument, path_of
from lastcall.lsp.marks import Json, Mark, marks_by_file
from lastcall.lsp.protocol import Protocol
from lastcall.lsp.scan import Scan
from lastcall.lsp.session import Session
from lastcall.model import Problem

DEADLINES_CHANGED = "lastcall/deadlinesChanged"

# What only follows from an edit, such as the findings in another file, waits for a pause in the typing.
PAUSE_SECONDS = 0.3


class Summary(NamedTuple):
    marks: dict[str, list[Mark]]
    environments: list[Json]


class Diagnostics:
    def __init__(self, protocol: Protocol, session: Session) -> None:
        self.scan = Scan(protocol, session, self._unopened_changed)
        self.are_pulled = protocol.supports("textDocument.diagnostic") is not None
        # What the client was last told of, once it has asked for the deadlines.
        self.announced: Summary | None = None
        self._protocol = protocol
        self._session = session
        self._due: set[OpenDocument] = set()
        self._later: set[OpenDocument] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._must_pull = False
        self._pulls_workspace = False
        self._mistakes: dict[Path, list[Mark]] = {}
        # The URIs that were last pushed for each open document: a notebook's come and go with its cells.
        self._pushed: dict[OpenDocument, set[str]] = {}
        # The URIs whose last pulled report had items. The client shows those until it is told otherwise.
        self._pulled: set[str] = set()

    def everything(self) -> dict[str, list[Mark]]:
        """By URI, for the files that have any."""
        session = self._session
        unopened = {*self.scan.marks, *self._mistakes} - {opened.path for opened in session.documents.values()}
        found = {path.as_uri(): self._unopened(path) for path in unopened}
        for opened in session.documents.values():
            found |= {uri: marks for uri, marks in session.marks_by_uri(opened).items() if marks}
        return found

    def summary(self) -> Summary:
        return Summary(self.everything(), self._session.environments())

    def edited(self, opened: OpenDocument) -> None:
        """A client that pulls asks about this document by itself."""
        if not self.are_pulled:
            # After the messages already queued, so that a burst of keystrokes is checked once.
            asyncio.get_running_loop().call_soon(self._push_due)
            self._due.add(opened)
        self.outdated(other for other in self._session.outdate(opened.path) if other is not opened)

    def closed(self, opened: OpenDocument) -> None:
        """What the last scan found stays on show until the next one has looked."""
        path = opened.path
        if not os.path.isfile(path):  # noqa: PTH113
            self.scan.forget(path)
        if path.is_absolute() and (opened.is_unsaved or opened.marks != self._unopened(path)):
            self.scan.request()
        for uri in self._pushed.pop(opened, set()) - {opened.uri}:
            self._push(uri, [])
        self._push(opened.uri, self._unopened(path))
        self._must_pull |= opened.uri in self._pulled
        self.outdated(self._session.outdate(path))

    def outdated(self, documents: Iterable[OpenDocument]) -> None:
        self._later.update(documents)
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(PAUSE_SECONDS, self._catch_up)

    def pull(self, uri: str) -> Json:
        opened = self._session.find(uri)
        marks = self._session.marks_by_uri(opened).get(uri, []) if opened else self._unopened(path_of(uri))
        if marks:
            self._pulled.add(uri)
        else:
            self._pulled.discard(uri)
        return {"kind": "full", "items": [mark.diagnostic for mark in marks]}

    async def pull_workspace(self, known: Iterable[types.PreviousResultId]) -> Json:
        self._pulls_workspace = True
        await self.scan.settled()
        previous = {path_of(each.uri): each for each in known}
        # A file that was pulled while it was open, and has gone since, is in no earlier workspace report.
        found: dict[Path, tuple[str, list[Mark]]] = {path_of(uri): (uri, []) for uri in self._pulled}
        found |= {path_of(uri): (uri, marks) for uri, marks in self.everything().items()}
        self._pulled = {uri for uri in self._pulled if self._session.find(uri)}
        reports = []
        for path in sorted(filter(Path.is_absolute, {*found, *previous})):
            uri, marks = found.get(path) or (previous[path].uri, [])
            opened, result_id = self._session.opened_at(path), str(hash(tuple(marks)))
            # A client shows what it pulled for an open document, so it may never have taken this report.
            result_id += "-open" if opened else ""
            report: Json = {"uri": uri, "version": opened.version if opened else None, "resultId": result_id}
            if path in previous and previous[path].value == result_id:
                reports.append(report | {"kind": "unchanged"})
            else:
                reports.append(report | {"kind": "full", "items": [mark.diagnostic for mark in marks]})
        return {"items": reports}

    def _unopened(self, path: Path) -> list[Mark]:
        return list(dict.fromkeys([*self.scan.marks.get(path, ()), *self._mistakes.get(path, ())]))

    def _unopened_changed(self, path: Path) -> None:
        if self._session.opened_at(path) is None:
            self._push(path.as_uri(), self._unopened(path))
            self._must_pull = True
            self.outdated(())

    def _push(self, uri: str, marks: list[Mark], version: int | None = None) -> None:
        if not self.are_pulled:
            params: Json = {"uri": uri, "diagnostics": [mark.diagnostic for mark in marks]}
            params |= {} if version is None else {"version": version}
            self._protocol.notify_plainly(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def _push_due(self) -> None:
        due, self._due = self._due, set()
        for opened in due:
            if not self.are_pulled and self._session.documents.get(opened.uri) is opened:
                found = self._session.marks_by_uri(opened)
                versions = {part.uri: part.version for part in opened.parts()}
                for uri in self._pushed.get(opened, set()).union(found):
                    self._push(uri, found.get(uri, []), versions.get(uri))
                self._pushed[opened] = set(found)

    def _catch_up(self) -> None:
        self._later |= self._session.confirm_moved_marks()
        self._must_pull |= bool(self._later)
        self._due, self._later = self._due | self._later, set()
        self._push_due()
        self._note_mistakes()
        if self._must_pull and self.are_pulled and self._protocol.supports("workspace.diagnostics.refreshSupport"):
            self._protocol.send_request(types.WORKSPACE_DIAGNOSTIC_REFRESH)
        self._must_pull = False
        if self.announced is not None and self.announced != (current := self.summary()):
            self.announced = current
            self._protocol.notify_plainly(DEADLINES_CHANGED, {})

    def _note_mistakes(self) -> None:
        """A broken pack or settings file must be noticed even though nobody has it open."""
        session = self._session
        workspace = session.workspace
        baselines = {each.settings.baseline(workspace.files) for each in session.configurations()}
        problems = [*workspace.problems, *(each for each in baselines if isinstance(each, Problem))]
        old, self._mistakes = self._mistakes, marks_by_file(workspace, problems, "error", session.encoding)
        for path in {*old, *self._mistakes}:
            if old.get(path) != self._mistakes.get(path):
                self._unopened_changed(path)
            if path not in old and self.are_pulled and not (self._pulls_workspace or session.opened_at(path)):
                self._protocol.warn(f"{path.parent.name}/{path.name} has a mistake. Open it to see where.")
