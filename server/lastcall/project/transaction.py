"""Writes a set of files, all or none: stages each beside itself, then replaces them with signals held off."""

import os
import shutil
import signal
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from lastcall.model import FileEdits, LastcallError, Problem
from lastcall.project.disk import CHANGED, FileError, check_writable, saved_bytes

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
# On Windows a virus scanner or an indexer may have a file open for a moment.
_RETRY_SECONDS = (0.05, 0.2, 0.5) if os.name == "nt" else ()


class _Write(NamedTuple):
    path: Path
    old: bytes
    new: bytes
    staged: Path


class Transaction:
    """`written` are the files that differ from what they were, whether or not `commit` got to its end."""

    def __init__(self) -> None:
        self._done: list[_Write] = []
        self._temporary: list[Path] = []

    @property
    def written(self) -> set[Path]:
        return {write.path for write in self._done}

    def commit(self, steps: Sequence[FileEdits]) -> Problem | None:
        """Replaces the files in this order. A file may come twice: each step is a change to its original text."""
        path, latest, writes = Path(), dict[Path, bytes](), []
        try:
            for step in steps:
                path = step.path
                check_writable(path)
                original, new = saved_bytes(step)
                writes.append(_Write(path, latest.get(path, original), new, self._staged(path, new)))
                latest[path] = new
            with _signals_held():
                try:
                    for write in writes:
                        path = write.path
                        _replace(write)
                        self._done.append(write)
                except (OSError, LastcallError):
                    self._undo()
                    raise
        except OSError as error:
            return Problem(path, f"Not changed. The file cannot be written: {error.strerror}.")
        except LastcallError as error:
            return Problem(path, f"Not changed. {error}")
        finally:
            with _signals_held():
                for temporary in self._temporary:
                    with suppress(OSError):
                        temporary.unlink()
        return None

    def _undo(self) -> None:
        """Last first, and no further than the first failure, so that what stays written still works."""
        with suppress(OSError, LastcallError):
            while self._done:
                path, old, new, _ = self._done[-1]
                _replace(_Write(path, new, old, self._staged(path, old)))
                self._done.pop()

    def _staged(self, path: Path, content: bytes) -> Path:
        path = path.resolve()
        with _signals_held():
            handle, name = tempfile.mkstemp(prefix=f".{path.name[:40]}.", suffix=".tmp", dir=path.parent)
            self._temporary.append(temporary := Path(name))
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(handle)
        if hasattr(os, "chown"):
            status = path.stat()
            # Anyone may keep the group, if they are in it. Only root may keep another's ownership.
            with suppress(PermissionError):
                os.chown(temporary, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)
        # This brings the mode and the extended attributes, and with them the old time, which must not stay.
        shutil.copystat(path, temporary)
        os.utime(temporary)
        return temporary


def _replace(write: _Write) -> None:
    path = write.path.resolve()
    # The file may have had the same fix already, under another of its names.
    if path.read_bytes() not in (write.old, write.new):
        raise FileError(CHANGED)
    if path.stat().st_nlink > 1:
        _overwrite(path, write)
        return
    for seconds in _RETRY_SECONDS:
        with suppress(PermissionError):
            write.staged.replace(path)
            return
        time.sleep(seconds)
    write.staged.replace(path)


def _overwrite(path: Path, write: _Write) -> None:
    """A rename would part a file from its hard links. Should this be killed, the staged copy is still there."""
    try:
        _fill(path, write.new)
    except OSError:
        _fill(path, write.old)
        raise


def _fill(path: Path, content: bytes) -> None:
    with path.open("r+b") as file:
        file.write(content)
        file.truncate()
        os.fsync(file.fileno())


@contextmanager
def _signals_held() -> Iterator[None]:
    """A signal that comes meanwhile takes effect at the end."""
    caught: list[int] = []
    handlers = {number: signal.signal(number, lambda number, _: caught.append(number)) for number in _SIGNALS}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])
