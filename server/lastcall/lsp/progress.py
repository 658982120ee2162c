"""A progress bar in the client, for slow work that the user may cancel."""

import asyncio
from uuid import uuid4

from lsprotocol import types

from lastcall.lsp.protocol import Protocol


class ProgressBar:
    """Shows from the first report on, so quick work shows nothing. `token` is the client's, if it gave one."""

    def __init__(self, protocol: Protocol, token: int | str | None = None) -> None:
        self.token = token
        self._protocol = protocol
        self._is_created = token is not None
        self._has_begun = False
        # With its own token, a client cancels the request instead.
        self._is_own = token is None

    def report(self, message: str, done: int, total: int | None) -> None:
        value: dict[str, object] = {"message": message}
        if total:
            value["percentage"] = min(100 * done // total, 100)
        if self._is_created:
            opening = {"kind": "begin", "title": "Lastcall", "cancellable": self._is_own}
            self._send(value | ({"kind": "report"} if self._has_begun else opening))
            self._has_begun = True
        elif self.token is None and self._protocol.supports("window.workDoneProgress"):
            self.token = str(uuid4())
            params = types.WorkDoneProgressCreateParams(self.token)
            asked = self._protocol.send_request_async(types.WINDOW_WORK_DONE_PROGRESS_CREATE, params)
            asked.add_done_callback(self._created)

    def end(self) -> None:
        if self._has_begun:
            self._send({"kind": "end"})

    def _created(self, asked: "asyncio.Future[None]") -> None:
        self._is_created = not asked.cancelled() and not asked.exception()

    def _send(self, value: dict[str, object]) -> None:
        self._protocol.notify_plainly(types.PROGRESS, {"token": self.token, "value": value})
