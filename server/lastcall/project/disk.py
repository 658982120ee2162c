"""Reads a file as text, and gives the bytes that it would have after a change."""

import os
import stat
import tokenize
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path
from typing import NamedTuple

from lastcall.model import FileEdits, LastcallError
from lastcall.syntax.document import check_size
from lastcall.syntax.embedded.ipynb import MAX_NOTEBOOK_BYTES, NotebookText
from lastcall.text import Text

CHANGED = "The file changed after it was read."


class FileError(LastcallError):
    pass


class _Saved(NamedTuple):
    raw: bytes
    encoding: str
    text: Text


def read_text(path: Path) -> Text:
    return _read(path).text


def raw_bytes(path: Path) -> bytes:
    """Whatever the file's size and encoding. Empty if it cannot be read."""
    try:
        return path.read_bytes() if path.is_file() else b""
    except OSError:
        return b""


def check_writable(path: Path) -> None:
    """A file is replaced by a new one beside it, so its folder must be writable too."""
    if not path.exists():
        raise FileError("The file is no longer there.")
    for what, place in (("file", path), ("file's folder", path.resolve().parent)):
        # The mode counts as well, because root may write to anything. Windows ignores it on a folder.
        if not (os.access(place, os.W_OK) and (place.stat().st_mode & 0o222 or os.name == "nt")):
            raise FileError(f"The {what} is read-only.")


def saved_bytes(change: FileEdits) -> tuple[bytes, bytes]:
    """The file as it is on disk, and as it will be after the change."""
    saved = _read(change.path)
    if saved.text.data != change.before.data:
        raise FileError(CHANGED)
    after = saved.text.saved_with(change.after) if isinstance(saved.text, NotebookText) else str(change.after)
    return saved.raw, _encoded(saved, after)


def check_encodable(path: Path, text: str) -> None:
    """Raises unless the file can be written back as it is, and with this text in it."""
    _encoded(_read(path), text)


def _encoded(saved: _Saved, text: str) -> bytes:
    before = saved.text.saved if isinstance(saved.text, NotebookText) else str(saved.text)
    try:
        if before.encode(saved.encoding) != saved.raw:
            raise FileError(f"The file cannot be written back in {saved.encoding} without other changes.")
        return text.encode(saved.encoding)
    except UnicodeEncodeError:
        raise FileError(f"The fix holds a character that {saved.encoding} does not have.") from None


def _read(path: Path) -> _Saved:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise FileError("This is not a regular file.")
        if path.suffix != ".ipynb":
            check_size(status.st_size)
        elif status.st_size > MAX_NOTEBOOK_BYTES:
            raise FileError(f"The notebook is larger than the limit of {MAX_NOTEBOOK_BYTES >> 20} MiB.")
        raw = path.read_bytes()
        encoding = "utf-8-sig" if raw.startswith(BOM_UTF8) else "utf-8"
        if path.suffix in (".txt", ".in") and raw.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            # As PowerShell writes requirements, and pip reads them.
            encoding = "utf-16"
        if path.suffix == ".ipynb":
            return _Saved(raw, encoding, NotebookText(raw.decode(encoding)))
        if path.suffix in (".py", ".pyi"):
            encoding, _ = tokenize.detect_encoding(iter(raw.splitlines(keepends=True)).__next__)
        return _Saved(raw, encoding, Text(raw) if raw.isascii() else Text.of(raw.decode(encoding)))
    except OSError as error:
        raise FileError(f"The file cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        raise FileError(f"The file is not valid {error.encoding.upper()} (at byte {error.start}).") from None
    except (SyntaxError, LookupError, UnicodeError) as error:
        raise FileError(f"The file's encoding cannot be read: {error}.") from None
