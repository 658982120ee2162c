"""pygls's protocol, brought in line with the specification where a real client can tell.

pygls has no public hook for the three methods that are overridden at the end, so pyproject.toml caps its version.
"""

import asyncio
import json
import logging
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, BinaryIO, Literal, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.protocol import JsonRPCRequestMessage, LanguageServerProtocol

from lastcall.interruptions import Interrupted, interruptible
from lastcall.lsp.marks import Json
from lastcall.model import LastcallError
from lastcall.packs.validation import validated

T = TypeVar("T")

log = logging.getLogger(__name__)

_ENCODINGS = ("utf-8", "utf-16", "utf-32")
_AUTOMATIC = types.CodeActionTriggerKind.Automatic.value
# An edit interrupts any work. A request or one of `_URGENT` does so once the work has taken this long.
_GRACE_SECONDS = 0.05
_EDITS = (types.TEXT_DOCUMENT_DID_CHANGE, types.NOTEBOOK_DOCUMENT_DID_CHANGE)
_URGENT = (types.CANCEL_REQUEST, types.EXIT)
# pygls's own store corrupts text that holds a form feed or U+2028, so the session keeps the documents.
_DOCUMENT_SYNC = (
    *(types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE),
    *(types.NOTEBOOK_DOCUMENT_DID_OPEN, types.NOTEBOOK_DOCUMENT_DID_CHANGE, types.NOTEBOOK_DOCUMENT_DID_CLOSE),
)


def checked(params: object, shape: type[T]) -> T:
    try:
        return validated(params, shape)
    except LastcallError as error:
        raise JsonRpcInvalidParams(str(error)) from None


class Protocol(LanguageServerProtocol):
    # As the client sent them: lsprotocol rejects the whole of `initialize` for one enum value it does not know.
    capabilities: Json | None = None
    output: BinaryIO
    loop: asyncio.AbstractEventLoop
    on_exit: Callable[[int], None]

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._arrived: deque[bytes] = deque()
        self._waiting: deque[Json] = deque()
        self._stage: Literal["new", "running", "shut down"] = "new"
        for method in _DOCUMENT_SYNC:
            del self.fm.builtin_features[method]

    def supports(self, path: str) -> Any:
        value: Any = self.capabilities
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def receive(self, body: bytes) -> None:
        """May be called on any thread."""
        self._arrived.append(body)
        self.loop.call_soon_threadsafe(self._queue_arrived)

    async def giving_way(self, work: Callable[[], T]) -> T:
        """Stop `work` at a checkpoint when the client needs something else, and start it again afterwards."""
        while True:
            try:
                with interruptible(partial(self._is_needed, time.monotonic() + _GRACE_SECONDS)):
                    return work()
            except Interrupted:
                while self._waiting:
                    await asyncio.sleep(0)
                # The diagnostics of an edit go out first.
                await asyncio.sleep(_GRACE_SECONDS)

    def has_edit_waiting(self) -> bool:
        self._queue_arrived()
        return any(each.get("method") in _EDITS for each in self._waiting)

    def notify_plainly(self, method: str, params: Json) -> None:
        self._send_data({"jsonrpc": self.VERSION, "method": method, "params": params})

    def warn(self, text: str) -> None:
        # VS Code renders links in a notification, and the text may quote a project's own settings.
        text = text.replace("](", "] (")
        self.notify(types.WINDOW_SHOW_MESSAGE, types.ShowMessageParams(types.MessageType.Warning, f"Lastcall: {text}"))

    def _is_needed(self, not_before: float) -> bool:
        if self.has_edit_waiting():
            return True
        if time.monotonic() < not_before:
            return False
        return any("method" in each and ("id" in each or each["method"] in _URGENT) for each in self._waiting)

    def _queue_arrived(self) -> None:
        while self._arrived:
            self._queue(self._arrived.popleft())

    def _queue(self, body: bytes) -> None:
        try:
            message = json.loads(body)
        except (ValueError, RecursionError):
            return self._refuse(None, types.ErrorCodes.ParseError, "The message is not valid JSON.")
        if not isinstance(message, dict) or not isinstance(message.get("method", ""), str):
            request_id = message.get("id") if isinstance(message, dict) else None
            return self._refuse(request_id, types.ErrorCodes.InvalidRequest, "The message is not a JSON-RPC object.")
        if not self._cancels_waiting(message):
            # All that arrived during a slow step is looked at before any of it is handled.
            if not self._waiting:
                asyncio.get_running_loop().call_soon(self._handle_waiting)
            self._waiting.append(message)
        return None

    def _cancels_waiting(self, message: Json) -> bool:
        if message.get("method") == types.CANCEL_REQUEST and isinstance(message.get("params"), dict):
            for waiting in self._waiting:
                if "method" in waiting and waiting.get("id", ...) == message["params"].get("id"):
                    self._waiting.remove(waiting)
                    self._refuse(waiting["id"], types.LSPErrorCodes.RequestCancelled, "The request was cancelled.")
                    return True
        return False

    def _handle_waiting(self) -> None:
        """Up to the next request: while that is worked on, a later one may be cancelled."""
        try:
            self._queue_arrived()
            while self._waiting:
                self._handle(message := self._waiting.popleft())
                if "id" in message:
                    break
        finally:
            if self._waiting:
                asyncio.get_running_loop().call_soon(self._handle_waiting)

    def _handle(self, message: Json) -> None:
        method = message.get("method")
        if method == types.EXIT:
            return self.on_exit(0 if self._stage == "shut down" else 1)
        refusal = None if method is None else self._refusal(method)
        try:
            structured: Any = None if refusal else self._structured(message | {"jsonrpc": self.VERSION})
        except (JsonRpcException, AttributeError, KeyError, TypeError):
            refusal = types.ErrorCodes.InvalidParams, f"The parameters of {method} are not valid."
        if refusal is None:
            if method in (types.INITIALIZE, types.SHUTDOWN):
                self._stage = "running" if method == types.INITIALIZE else "shut down"
            self.handle_message(structured)
        elif "id" in message and method is not None:
            self._refuse(message["id"], *refusal)
        return None

    def _refusal(self, method: str) -> tuple[int, str] | None:
        if self._stage == "shut down":
            return types.ErrorCodes.InvalidRequest, "The server is shutting down."
        if method == types.INITIALIZE and self._stage == "running":
            return types.ErrorCodes.InvalidRequest, "The server is already initialized."
        if method != types.INITIALIZE and self._stage == "new":
            return types.ErrorCodes.ServerNotInitialized, "The first request must be initialize."
        if not (method == types.CANCEL_REQUEST or method in self.fm.features or method in self.fm.builtin_features):
            return types.ErrorCodes.MethodNotFound, f"Unknown method {method}."
        return None

    def _structured(self, message: Json) -> Any:
        """Without the parts that we do not read and that a newer client may fill with unknown values."""
        method, params = message.get("method"), message.get("params")
        if method == types.INITIALIZE and isinstance(params, dict):
            self.capabilities = params.get("capabilities")
            offered = [name for name in self.supports("general.positionEncodings") or () if name in _ENCODINGS]
            params["capabilities"] = {"general": {"positionEncodings": offered or ["utf-16"]}}
            if self.supports("notebookDocument.synchronization") is not None:
                params["capabilities"]["notebookDocument"] = {"synchronization": {}}
            params.pop("trace", None)
        elif method == types.TEXT_DOCUMENT_CODE_ACTION and isinstance(params, dict):
            context = params["context"]
            trigger = _AUTOMATIC if context.get("triggerKind") == _AUTOMATIC else None
            params["context"] = {"diagnostics": [], "only": context.get("only"), "triggerKind": trigger}
        elif method == types.CODE_ACTION_RESOLVE or (method and method not in types.METHOD_TO_TYPES):
            # These get plain data, and check it themselves.
            return JsonRPCRequestMessage(message["id"], method, self.VERSION, checked(params or {}, Json))
        return self.structure_message(message)

    def _refuse(self, request_id: object, code: int, text: str) -> None:
        self._send_data({"jsonrpc": self.VERSION, "id": request_id, "error": {"code": int(code), "message": text}})

    def _execute_handler(self, msg_id: Any, handler: Any, callback: Any, args: Any = None, kwargs: Any = None) -> None:
        super()._execute_handler(msg_id, handler, callback, args, kwargs)
        # pygls never forgets the future of a notification.
        if future := self._request_futures.get(msg_id):
            future.add_done_callback(lambda _: self._request_futures.pop(msg_id, None))

    def _send_response(self, msg_id: Any, result: Any = None, error: types.ResponseError | None = None) -> None:
        outcome = {"result": result} if error is None else {"error": error}
        try:
            self._send_data({"jsonrpc": self.VERSION, "id": msg_id, **outcome})
        except Exception as failure:
            log.exception("The answer to request %s cannot be sent", msg_id)
            self._refuse(msg_id, types.ErrorCodes.InternalError, repr(failure))

    def _send_data(self, data: Any) -> None:
        body = json.dumps(data, default=self._serialize_message, separators=(",", ":")).encode()
        try:
            self.output.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self.output.flush()
        except OSError:
            self.on_exit(1)
