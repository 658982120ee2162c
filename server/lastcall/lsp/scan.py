"""Keeps the findings of unopened files up to date, in the background."""

import asyncio
import logging
import os
from collections.abc import Callable
from pathlib import Path
from uuid import uuid4

from lsprotocol import types

from lastcall.lsp import jobs
from lastcall.lsp.children import run_in_child
from lastcall.lsp.marks import Mark
from lastcall.lsp.protocol import Protocol
from lastcall.lsp.session import Session
from lastcall.model import LastcallError

# Changes come in bursts, and the first diagnostics should have the machine to themselves.
_DELAY_SECONDS = 0.4

log = logging.getLogger(__name__)


class Scan:
    """`marks` holds the files that have any. `on_change` is called with each file whose marks changed."""

    def __init__(self, protocol: Protocol, session: Session, on_change: Callable[[Path], None]) -> None:
        self.marks: dict[Path, list[Mark]] = {}
        self._protocol = protocol
        self._session = session
        self._on_change = on_change
        self._last = jobs.Scanned(b"", set(), {})
        self._is_due = False
        self._task: asyncio.Task[None] | None = None
        self._token: str | None = None

    def request(self) -> None:
        self._is_due = True
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._keep_up())

    def look_for_installs(self) -> None:
        is_idle = self._task is None or self._task.done()
        now = {path: jobs.saved_stamp(path) for path in self._last.installed}
        if is_idle and now != self._last.installed:
            self._last = self._last._replace(installed=now)
            self.request()

    def rests_on(self, path: Path) -> bool:
        """Whether the findings in other files may change with this one."""
        return bool(self._task and not self._task.done()) or os.path.normcase(path) in self._last.evidence

    def forget(self, path: Path) -> None:
        self._set(path, [])

    async def settled(self) -> None:
        if self._task:
            await asyncio.wait([self._task])

    def cancel(self, token: object) -> None:
        if self._task and token == self._token:
            self._task.cancel()

    async def _keep_up(self) -> None:
        while self._is_due:
            await asyncio.sleep(_DELAY_SECONDS)
            self._is_due = False
            try:
                await self._scan()
            except (LastcallError, OSError) as error:
                log.error("The workspace was not scanned. %s", error)
            finally:
                token, self._token = self._token, None
                if token in self._protocol.progress.tokens:
                    self._protocol.progress.end(token, types.WorkDoneProgressEnd())

    async def _scan(self) -> None:
        session, stale = self._session, set(self.marks)

        def take(result: jobs.Progress | jobs.Checked | jobs.Scanned) -> None:
            if isinstance(result, jobs.Checked):
                stale.discard(result.path)
                self._set(*result)
            elif isinstance(result, jobs.Progress):
                self._report(result)
            else:
                self._last = result

        if session.folders and session.scans:
            await run_in_child(take, jobs.scan, session.job(), session.encoding, self._last.memory)
        for path in stale:
            self.forget(path)

    def _set(self, path: Path, marks: list[Mark]) -> None:
        old = self.marks.pop(path, [])
        if marks:
            self.marks[path] = marks
        if marks != old:
            self._on_change(path)

    def _report(self, progress: jobs.Progress) -> None:
        """A short scan makes no report, and so shows nothing."""
        bar, (done, total) = self._protocol.progress, progress
        message, percentage = f"{done}/{total} files", 100 * done // total
        if self._token is None and self._protocol.supports("window.workDoneProgress"):
            token = self._token = str(uuid4())
            begin = types.WorkDoneProgressBegin("Lastcall", cancellable=True, message=message, percentage=percentage)
            asked = self._protocol.send_request_async(
                types.WINDOW_WORK_DONE_PROGRESS_CREATE, types.WorkDoneProgressCreateParams(token)
            )
            asked.add_done_callback(lambda _: self._begin(asked, token, begin))
        elif self._token in bar.tokens:
            bar.report(self._token, types.WorkDoneProgressReport(message=message, percentage=percentage))

    def _begin(self, asked: "asyncio.Future[None]", token: str, begin: types.WorkDoneProgressBegin) -> None:
        if not asked.cancelled() and not asked.exception():
            self._protocol.progress.begin(token, begin)
            if token != self._token:
                self._protocol.progress.end(token, types.WorkDoneProgressEnd())
