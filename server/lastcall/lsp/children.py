"""Runs a job in a child process, which lasts only as long as the job."""

import asyncio
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import ParamSpec, TypeVar

from lastcall.lsp import worker
from lastcall.model import LastcallError

T = TypeVar("T")
P = ParamSpec("P")

_NICENESS = 10
_PIPE = subprocess.PIPE


async def run_in_child(
    on_result: Callable[[T], None], job: Callable[P, Iterator[T]], *arguments: P.args, **_: P.kwargs
) -> None:
    """The child has a low priority. Cancelling this ends it."""
    # -P keeps the working folder, which is the user's project, off the module path.
    command = (sys.executable, "-P", "-m", worker.__name__)
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.BELOW_NORMAL_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
    child = await asyncio.create_subprocess_exec(*command, stdin=_PIPE, stdout=_PIPE, creationflags=flags)
    assert child.stdin and child.stdout
    try:
        if sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, child.pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)
        child.stdin.write(pickle.dumps((job, arguments)))
        with suppress(asyncio.IncompleteReadError):
            while size := int.from_bytes(await child.stdout.readexactly(worker.HEADER_BYTES)):
                result = pickle.loads(await child.stdout.readexactly(size))
                if isinstance(result, LastcallError):
                    raise result
                on_result(result)
                # Results that are already buffered must not keep a keystroke waiting.
                await asyncio.sleep(0)
        if status := await child.wait():
            raise LastcallError(f"The process that does this work ended with status {status}.")
    finally:
        child.stdin.close()
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.kill()
            await child.communicate()
