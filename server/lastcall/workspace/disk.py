"""Reads a file as text, and replaces it whole or not at all."""

import os
import stat
import tempfile
import tokenize
from codecs import BOM_UTF8
from pathlib import Path
from typing import NamedTuple

from lastcall.languages.document import check_size
from lastcall.languages.embedded.ipynb import MAX_NOTEBOOK_BYTES, NotebookText
from lastcall.model import Change, LastcallError
from lastcall.text import Text


class FileError(LastcallError):
    pass


class _Saved(NamedTuple):
    raw: bytes
    encoding: str
    text: Text


def read_text(path: Path) -> Text:
    return _read(path).text


def check_writable(path: Path) -> None:
    # The mode counts as well, because root may write to anything.
    if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise FileError("The file is read-only.")


def saved_bytes(change: Change) -> tuple[bytes, bytes]:
    """The file as it is on disk, and as it will be after the change."""
    saved = _read(change.path)
    if saved.text.data != change.before.data:
        raise FileError("The file changed after it was read.")
    before, after = str(saved.text), str(change.after)
    if isinstance(saved.text, NotebookText):
        before, after = saved.text.saved, saved.text.saved_with(change.after)
    try:
        if before.encode(saved.encoding) != saved.raw:
            raise FileError(f"The file cannot be written back in {saved.encoding} without other changes.")
        return saved.raw, after.encode(saved.encoding)
    except UnicodeEncodeError:
        raise FileError(f"The fix holds a character that {saved.encoding} does not have.") from None


def write_change(change: Change) -> None:
    _, content = saved_bytes(change)
    check_writable(change.path)
    try:
        _replace(change.path.resolve(), content)
    except OSError as error:
        raise FileError(f"The file cannot be written: {error.strerror}.") from None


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


def _replace(path: Path, content: bytes) -> None:
    status = path.stat()
    handle, name = tempfile.mkstemp(prefix=f".{path.name[:40]}.", suffix=".tmp", dir=path.parent)
    temporary = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(handle)
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            os.chown(temporary, status.st_uid, status.st_gid)
        temporary.chmod(stat.S_IMODE(status.st_mode))
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
