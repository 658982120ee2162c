"""Keeps the findings of unopened files up to date, in the background."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path

from lastcall.lsp import jobs
from lastcall.lsp.children import run_in_child
from lastcall.lsp.marks import Mark
from lastcall.lsp.progress import ProgressBar
from lastcall.lsp.protocol import Protocol
from lastcall.lsp.session import Session
from lastcall.model import LastcallError, Unchecked
from lastcall.project.stamps import file_stamp

# Changes come in bursts, and the first diagnostics should have the machine to themselves.
_DELAY_SECONDS = 0.4
_NO_SCAN = jobs.Scanned(b"", set(), {}, [], {})


class Scan:
    """`marks` holds the files that have any.

    `on_change` is called with each file whose marks changed, and with None when a scan has ended.
    """

    def __init__(self, protocol: Protocol, session: Session, on_change: Callable[[Path | None], None]) -> None:
        self.marks: dict[Path, list[Mark]] = {}
        self._protocol = protocol
        self._session = session
        self._on_change = on_change
        self._last = _NO_SCAN
        self._is_due = False
        self._task: asyncio.Task[None] | None = None
        self._bar = ProgressBar(protocol)
        self._failure: str | None = None

    @property
    def is_running(self) -> bool:
        return self._task is not None and not self._task.done()

    @property
    def unchecked(self) -> list[Unchecked]:
        """What the last scan did not look at."""
        if self._failure:
            return [Unchecked("scan", "the workspace", self._failure), *self._last.unchecked]
        return self._last.unchecked

    def request(self) -> None:
        self._is_due = True
        if not self.is_running:
            self._task = asyncio.create_task(self._keep_up())

    def look_for_installs(self) -> None:
        now = {path: file_stamp(path) for path in self._last.installed}
        if not self.is_running and now != self._last.installed:
            self._last = self._last._replace(installed=now)
            self.request()

    def rests_on(self, path: Path) -> bool:
        """Whether the findings in other files may change with this one."""
        return self.is_running or os.path.normcase(path) in self._last.evidence

    def forget(self, path: Path) -> None:
        self._set(path, [])

    async def settled(self) -> None:
        if self._task:
            await asyncio.wait([self._task])

    def cancel(self, token: object) -> None:
        if self._task and token == self._bar.token:
            self._task.cancel()

    async def _keep_up(self) -> None:
        while self._is_due:
            await asyncio.sleep(_DELAY_SECONDS)
            self._is_due, self._bar = False, ProgressBar(self._protocol)
            try:
                await self._scan()
                self._failure = None
            except (LastcallError, OSError) as error:
                message = f"Files that are not open were not checked. {error}"
                if self._failure != message:
                    self._protocol.warn(message)
                self._failure = message
            except asyncio.CancelledError:
                self._failure = "Some files that are not open were not checked, since the scan was cancelled."
                raise
            finally:
                self._bar.end()
                self._on_change(None)

    async def _scan(self) -> None:
        session, stale = self._session, set(self.marks)

        def take(result: jobs.Progress | jobs.Checked | jobs.Scanned) -> None:
            if isinstance(result, jobs.Checked):
                stale.discard(result.path)
                self._set(*result)
            elif isinstance(result, jobs.Progress):
                self._bar.report(*result)
            else:
                self._last = result

        if session.folders and session.scans:
            await run_in_child(take, jobs.scan, session.job(), session.encoding, self._last.memory)
        else:
            self._last = _NO_SCAN
        session.set_conflicts(self._last.conflicts)
        for path in stale:
            self.forget(path)

    def _set(self, path: Path, marks: list[Mark]) -> None:
        old = self.marks.pop(path, [])
        if marks:
            self.marks[path] = marks
        if marks != old:
            self._on_change(path)
