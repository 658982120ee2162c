"""Reads the client's messages, and tells whether the editor is still there."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import BinaryIO

from lastcall.lsp.stdio import claim_stdin

MAX_MESSAGE_BYTES = 256 * 1024 * 1024


def listen(on_message: Callable[[bytes], None]) -> None:
    """`on_message` runs on a thread of its own. The end of the input counts as `exit`."""
    stream = claim_stdin()

    def read() -> None:
        with suppress(OSError):
            for body in _bodies(stream):
                on_message(body)
        on_message(b'{"method": "exit"}')

    threading.Thread(target=read, name="stdin", daemon=True).start()


def is_running(process_id: int) -> bool:
    if sys.platform == "win32":
        # There `os.kill` would end the process. A process's handle is signalled once it has ended.
        import _winapi

        try:
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, process_id)
        except (OSError, OverflowError) as error:
            return isinstance(error, PermissionError)
        try:
            return _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT
        finally:
            _winapi.CloseHandle(handle)
    try:
        os.kill(process_id, 0)
    except (OSError, OverflowError) as error:
        return isinstance(error, PermissionError)
    return True


def _bodies(stream: BinaryIO) -> Iterator[bytes]:
    length = None
    while line := stream.readline(4096):
        # What is left of a message whose length was too short runs into the next header.
        _, found, value = line.lower().rpartition(b"content-length:")
        if found and value.strip().isdigit():
            length = int(value)
        elif not line.strip() and length is not None:
            yield stream.read(length) if length <= MAX_MESSAGE_BYTES else b""
            length = None
