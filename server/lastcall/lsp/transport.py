"""Carries messages over stdio, and ends the server when the editor is gone."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import BinaryIO

MAX_MESSAGE_BYTES = 256 * 1024 * 1024


def claim_stdout() -> BinaryIO:
    """Keep the real stdout for the protocol. A stray `print`, or a library's, then goes to stderr."""
    channel = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return channel


def listen(on_message: Callable[[bytes], None], on_end: Callable[[], None]) -> None:
    """Both callbacks run on the event loop."""
    loop = asyncio.get_running_loop()

    def read() -> None:
        # Not sys.stdin: the interpreter aborts at exit if another thread holds that object's lock.
        with os.fdopen(os.dup(sys.stdin.fileno()), "rb") as stream:
            for body in _bodies(stream):
                loop.call_soon_threadsafe(on_message, body)
        loop.call_soon_threadsafe(on_end)

    threading.Thread(target=read, name="stdin", daemon=True).start()


def is_running(process_id: int) -> bool:
    # On Windows this call would end the process. There, the end of stdin has to do.
    if sys.platform == "win32":
        return True
    try:
        os.kill(process_id, 0)
    except (ProcessLookupError, OverflowError):
        return False
    except PermissionError:
        pass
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
