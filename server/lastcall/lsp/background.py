"""Runs the slow work on open documents, such as reading a library, on a thread when the typing pauses."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial

from lastcall.interruptions import run_giving_way
from lastcall.lsp.documents import OpenDocument
from lastcall.lsp.session import Session

# The threads share one interpreter, so a job stands still for this long after each key.
_KEYSTROKE_SECONDS = 0.05

log = logging.getLogger(__name__)


class BackgroundJobs:
    """After each job, `on_end` is called with its document and whether that is worth analysing again."""

    def __init__(self, session: Session, on_end: Callable[[OpenDocument, bool], None]) -> None:
        self._session = session
        self._on_end = on_end
        self._due: dict[OpenDocument, None] = {}
        self._task: asyncio.Task[None] | None = None
        self._held_until = 0.0

    def hold(self) -> None:
        self._held_until = time.monotonic() + _KEYSTROKE_SECONDS

    def request(self, documents: Iterable[OpenDocument]) -> None:
        self._due |= dict.fromkeys(documents)

    def start(self) -> None:
        """Work on the documents that are due and analysed. The others wait for the next start."""
        self._due = {each: None for each in self._due if self._session.documents.get(each.uri) is each}
        if self._due and (self._task is None or self._task.done()):
            self._task = asyncio.create_task(self._work())

    async def _work(self) -> None:
        while opened := next((each for each in self._due if each.is_analysed), None):
            del self._due[opened]
            try:
                is_checked = self._session.analysis(opened.uri) is not None
                if is_checked and (job := self._session.workspace.background_job(opened.path)):
                    self._session.is_reading = True
                    self._on_end(opened, await _on_thread(partial(run_giving_way, job, self._wait_while_held)))
            except Exception:
                log.exception("The background work on %s failed", opened.uri)
                self._on_end(opened, False)
            self._session.is_reading = False
            await asyncio.sleep(0)

    def _wait_while_held(self) -> None:
        """On the clock alone, since the main thread may be waiting for a lock that the job has."""
        while (seconds := self._held_until - time.monotonic()) > 0:
            time.sleep(seconds)


def _on_thread(job: Callable[[], bool]) -> "asyncio.Future[bool]":
    """Not in a pool, whose threads the interpreter would wait for when the editor has gone."""
    outcome: Future[bool] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(job())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="background", daemon=True).start()
    return asyncio.wrap_future(outcome)
