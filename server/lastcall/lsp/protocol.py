"""pygls's protocol, brought in line with the specification where a real client can tell."""

import json
import logging
from collections.abc import Callable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol, lsp_method

log = logging.getLogger(__name__)

_ENCODINGS = ("utf-8", "utf-16", "utf-32")


class Protocol(LanguageServerProtocol):
    # As the client sent them: lsprotocol rejects the whole of `initialize` for one enum value it does not know.
    capabilities: dict[str, Any] | None = None
    on_exit: Callable[[int], None]

    def supports(self, path: str) -> Any:
        value: Any = self.capabilities
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def receive(self, body: bytes) -> None:
        try:
            message = json.loads(body)
        except (ValueError, RecursionError):
            return self._refuse(None, types.ErrorCodes.ParseError, "The message is not valid JSON.")
        if not isinstance(message, dict) or not isinstance(message.get("method", ""), str):
            return self._refuse(None, types.ErrorCodes.InvalidRequest, "The message is not a JSON-RPC object.")
        method, is_request = message.get("method"), "id" in message and "method" in message
        if method == types.EXIT:
            return self.on_exit(0 if self._shutdown else 1)
        refusal = self._refusal(method) if method else None
        try:
            structured = None if refusal else self.structure_message(self._simplified(message))
        except (JsonRpcException, AttributeError, KeyError, TypeError):
            refusal = types.ErrorCodes.InvalidParams, f"The parameters of {method} are not valid."
        if refusal is None:
            self.handle_message(structured)  # type: ignore[arg-type]
        elif is_request:
            self._refuse(message["id"], *refusal)
        return None

    # pygls's own store corrupts text that holds a form feed or U+2028, so the session keeps the documents.

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self.fm.features[types.TEXT_DOCUMENT_DID_OPEN](params)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self.fm.features[types.TEXT_DOCUMENT_DID_CLOSE](params)

    def _execute_handler(self, msg_id: Any, handler: Any, callback: Any, args: Any = None, kwargs: Any = None) -> None:
        super()._execute_handler(msg_id, handler, callback, args, kwargs)
        # pygls never forgets the future of a notification.
        if future := self._request_futures.get(msg_id):
            future.add_done_callback(lambda _: self._request_futures.pop(msg_id, None))

    def _refusal(self, method: str) -> tuple[int, str] | None:
        if self._shutdown:
            return types.ErrorCodes.InvalidRequest, "The server is shutting down."
        if method == types.INITIALIZE:
            return (types.ErrorCodes.InvalidRequest, "The server is already initialized.") if self._workspace else None
        if self._workspace is None:
            return types.ErrorCodes.ServerNotInitialized, "The first request must be initialize."
        if method != types.CANCEL_REQUEST and method not in self.fm.features | self.fm.builtin_features:
            return types.ErrorCodes.MethodNotFound, f"Unknown method {method}."
        return None

    def _simplified(self, message: dict[str, Any]) -> dict[str, Any]:
        """Without the parts that we do not read and that a newer client may fill with unknown values."""
        method, params = message.get("method"), message.get("params")
        if method == types.INITIALIZE and isinstance(params, dict):
            self.capabilities = params.get("capabilities")
            offered = [name for name in self.supports("general.positionEncodings") or () if name in _ENCODINGS]
            params["capabilities"] = {"general": {"positionEncodings": offered or ["utf-16"]}}
            params.pop("trace", None)
        elif method == types.TEXT_DOCUMENT_CODE_ACTION and isinstance(params, dict):
            params["context"] = {"diagnostics": [], "only": params["context"].get("only")}
        elif method and method not in types.METHOD_TO_TYPES:
            message.setdefault("params", None)
        return message | {"jsonrpc": self.VERSION}

    def _refuse(self, request_id: object, code: int, text: str) -> None:
        self._send_data({"jsonrpc": self.VERSION, "id": request_id, "error": {"code": int(code), "message": text}})
