"""Gets the marks to the client: pulled where it can pull, and pushed otherwise.

A key only moves the last marks. The analysis follows at the first pause, and the next edit interrupts it.
"""

import asyncio
import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from lastcall.interruptions import Interrupted, checkpoint, interruptible
from lastcall.lsp.documents import OpenDocument, path_of
from lastcall.lsp.jobs import unread_targets
from lastcall.lsp.marks import Json, Mark, marks_by_file
from lastcall.lsp.protocol import Protocol
from lastcall.lsp.scan import Scan
from lastcall.lsp.session import Session
from lastcall.model import Problem, Unchecked

DEADLINES_CHANGED = "lastcall/deadlinesChanged"

PAUSE_SECONDS = 0.2


class Overview(NamedTuple):
    marks: dict[str, list[Mark]]
    environments: list[Json]
    unchecked: list[Unchecked]
    # Whether findings may still be on their way.
    is_checking: bool


class _Shown(NamedTuple):
    marks: list[Mark]
    version: int | None = None


class Diagnostics:
    """`on_pause` is called whenever all open documents have been analysed."""

    def __init__(self, protocol: Protocol, session: Session, on_pause: Callable[[], None]) -> None:
        self.scan = Scan(protocol, session, self._unopened_changed)
        self.are_pulled = protocol.supports("textDocument.diagnostic") is not None
        # What the client was last told of, once it has asked for the deadlines.
        self.announced: Overview | None = None
        self._protocol = protocol
        self._session = session
        self._on_pause = on_pause
        self._can_refresh = bool(protocol.supports("workspace.diagnostics.refreshSupport"))
        self._typing_until = 0.0
        self._last_edited: OpenDocument | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._must_pull = False
        self._pulls_workspace = False
        self._mistakes: dict[Path, list[Mark]] = {}
        # What the client has of each open document, by URI: a notebook's URIs come and go with its cells.
        self._shown: dict[OpenDocument, dict[str, _Shown]] = {}
        # The URIs whose last pulled report had items. The client shows those until it is told otherwise.
        self._pulled: set[str] = set()

    @property
    def is_typing(self) -> bool:
        return time.monotonic() < self._typing_until

    def everything(self) -> dict[str, list[Mark]]:
        """By URI, for the files that have any."""
        session = self._session
        unopened = {*self.scan.marks, *self._mistakes} - {opened.path for opened in session.documents.values()}
        found = {path.as_uri(): self._unopened(path) for path in unopened}
        for opened in session.documents.values():
            found |= {uri: marks for uri, marks in session.marks_by_uri(opened).items() if marks}
        return found

    def overview(self) -> Overview:
        """A file that is only open, and no part of the project, has no share in it."""
        self._note_mistakes()
        session, marks = self._session, self.everything()
        unchecked = [*self.scan.unchecked, *unread_targets(session.workspace, session.folders_in_use())]
        for opened in session.documents.values():
            if opened.is_deleted or not session.is_in_project(opened):
                for part in opened.parts():
                    marks.pop(part.uri, None)
            elif opened.analysis:
                unchecked += opened.analysis.unchecked
        for uri, own in sorted(marks.items()):
            path, problems = path_of(uri), (mark for mark in own if mark.status is None)
            unchecked += [Unchecked("file", str(path), f"{path.name}: {mark.message}") for mark in problems]
        is_checking = self.scan.is_running or session.is_reading
        return Overview(marks, session.environments(), list(dict.fromkeys(unchecked)), is_checking)

    def edited(self, opened: OpenDocument, is_key: bool) -> None:
        """A larger edit than a key's, such as a paste, does not wait for a pause. Nor does the first analysis."""
        is_key = is_key and opened in self._shown
        self._typing_until = time.monotonic() + PAUSE_SECONDS if is_key else 0.0
        self._last_edited = opened
        if is_key and not self.are_pulled:
            self._show(opened)
        self.update(at_once=not is_key)

    def closed(self, opened: OpenDocument) -> None:
        """What the last scan found stays on show until the next one has looked."""
        path = opened.path
        if not os.path.isfile(path):  # noqa: PTH113
            self.scan.forget(path)
        if path.is_absolute() and (opened.is_unsaved or opened.marks != self._unopened(path)):
            self.scan.request()
        for uri in self._shown.pop(opened, {}).keys() - {opened.uri}:
            self._push(uri, [])
        self._push(opened.uri, self._unopened(path))
        self._must_pull |= opened.uri in self._pulled
        self.update()

    def update(self, at_once: bool = False) -> None:
        """Bring the client up to date soon, but not while the user types."""
        self._update_in(0 if at_once else PAUSE_SECONDS)

    def pull(self, uri: str) -> Json:
        """Moved marks are given only to a client that can be told to ask again."""
        if opened := self._session.find(uri):
            if not (self.is_typing and self._can_refresh):
                self._session.analysis(uri)
            marks = opened.marks_by_uri(opened.marks).get(uri, [])
            self._shown.setdefault(opened, {})[uri] = _Shown(marks)
        else:
            marks = self._unopened(path_of(uri))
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

    def _unopened_changed(self, path: Path | None) -> None:
        if path and self._session.opened_at(path) is None:
            self._push(path.as_uri(), self._unopened(path))
            self._must_pull = True
        self.update()

    def _push(self, uri: str, marks: list[Mark], version: int | None = None) -> None:
        if not self.are_pulled:
            params: Json = {"uri": uri, "diagnostics": [mark.diagnostic for mark in marks]}
            if version is not None:
                params["version"] = version
            self._protocol.notify_plainly(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)

    def _show(self, opened: OpenDocument) -> None:
        """Send the document's marks as they stand, or have them pulled, if the client has others."""
        versions = {} if self.are_pulled else {part.uri: part.version for part in opened.parts()}
        old = self._shown.get(opened, {})
        new = {uri: _Shown(marks, versions.get(uri)) for uri, marks in opened.marks_by_uri(opened.marks).items()}
        self._shown[opened] = new
        if new != old:
            self._must_pull |= bool(old)
            for uri in old | new:
                self._push(uri, *new.get(uri, _Shown([])))

    def _update_in(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        if self._timer is None or self._timer.when() > loop.time() + seconds:
            if self._timer:
                self._timer.cancel()
            self._timer = loop.call_later(seconds, self._update)

    def _update(self) -> None:
        self._timer = None
        if self.is_typing:
            self._update_in(self._typing_until - time.monotonic())
            return
        try:
            with interruptible(self._protocol.has_edit_waiting):
                # The one that was edited last comes first.
                for opened in sorted(self._session.documents.values(), key=lambda each: each is not self._last_edited):
                    checkpoint()
                    if not opened.is_analysed:
                        self._session.analysis(opened.uri)
                    self._show(opened)
        except Interrupted:
            self.update()
            return
        self._on_pause()
        self._note_mistakes()
        if self._must_pull and self.are_pulled and self._can_refresh:
            self._protocol.send_request(types.WORKSPACE_DIAGNOSTIC_REFRESH)
        self._must_pull = False
        if self.announced is not None and self.announced != (current := self.overview()):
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
