"""The files as they stand now: open buffers over a cache of the disk."""

import os
from collections import OrderedDict
from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path

from lastcall.model import LastcallError
from lastcall.project.disk import read_text
from lastcall.syntax import open_document
from lastcall.syntax.document import Document
from lastcall.syntax.manifest.base import Manifest
from lastcall.text import Text

# A syntax tree takes some thirty times the size of its text.
_CACHED_BYTES = 1024 * 1024

_Stamp = tuple[int, int, int] | None
# What each file, or each folder with a separator after its path, was like when it was read.
Stamps = dict[str, str]


def _stamp(path: Path | str) -> _Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _digest(data: bytes) -> str:
    return blake2b(data, digest_size=12).hexdigest()


def _listing_stamp(names: Iterable[str]) -> str:
    """Running the code adds bytecode folders, which change nothing."""
    return _digest(os.fsencode("/".join(sorted(name for name in names if name != "__pycache__"))))


def _listed(folder: Path | str) -> frozenset[str]:
    try:
        return frozenset(os.listdir(folder))  # noqa: PTH208
    except (OSError, ValueError):
        return frozenset()


class Disk:
    """Remembers what it has read until `refresh` finds that it changed."""

    def __init__(self) -> None:
        self._stamps: dict[Path, _Stamp] = {}
        self._listings: dict[Path, frozenset[str]] = {}
        self._chains: dict[Path, list[Path]] = {}
        self._documents: OrderedDict[Path, Document] = OrderedDict()
        self._size = 0
        self._unreported: dict[Path, None] = {}

    def names(self, folder: Path) -> frozenset[str]:
        names = self._listings.get(folder)
        if names is None:
            self._stamps[folder] = _stamp(folder)
            names = self._listings[folder] = _listed(folder)
            self._unreported[folder] = None
        return names

    def note_read(self, path: Path) -> None:
        """For a file that is read some other way, but must be watched like the rest."""
        if path not in self._stamps:
            self._stamps[path] = _stamp(path)
            self._unreported[path] = None

    def new_stamps(self) -> Stamps:
        """Of what has been read since the last call."""
        stamps = {}
        for path in self._unreported:
            if path in self._listings:
                stamps[f"{path}{os.sep}"] = _listing_stamp(self._listings[path])
            else:
                stamps[str(path)] = str(self._stamps.get(path))
        self._unreported = {}
        return stamps

    def folders(self, folder: Path) -> list[Path]:
        """`folder` and those above it, up to the top of its repository or installed package."""
        if folder not in self._chains:
            found = []
            for candidate in (folder, *folder.parents) if folder.is_absolute() else ():
                if candidate.name in ("node_modules", "site-packages"):
                    break
                found.append(candidate)
                if ".git" in self.names(candidate):
                    break
            self._chains[folder] = found
        return self._chains[folder]

    def text(self, path: Path) -> Text:
        self.note_read(path)
        return read_text(path)

    def document(self, path: Path) -> Document | None:
        if path in self._documents:
            self._documents.move_to_end(path)
            return self._documents[path]
        document = open_document(path, self.text(path))
        if document:
            while self._documents and self._size > _CACHED_BYTES:
                self._forget(next(iter(self._documents)))
            self._documents[path] = document
            self._size += len(document.text.data)
        return document

    def refresh(self) -> set[Path]:
        """Forget the files and folders that changed, and name them."""
        changed = set()
        for path in [path for path, stamp in self._stamps.items() if _stamp(path) != stamp]:
            del self._stamps[path]
            self._forget(path)
            self._chains.clear()
            listing = self._listings.pop(path, None)
            # Saving through a temporary file touches the folder and changes nothing in its listing.
            if listing is None or listing != self.names(path):
                changed.add(path)
        return changed

    def _forget(self, path: Path) -> None:
        if document := self._documents.pop(path, None):
            self._size -= len(document.text.data)


class Files:
    def __init__(self, disk: Disk | None = None, buffers: dict[Path, Document] | None = None) -> None:
        self.disk = disk or Disk()
        self.buffers = buffers or {}

    def fork(self) -> "Files":
        return Files(self.disk, dict(self.buffers))

    def stamp(self, name: str) -> str:
        """What an entry of `Stamps` would be now."""
        if name.endswith(os.sep):
            return _listing_stamp(_listed(name))
        buffer = self.buffers.get(Path(name)) if self.buffers else None
        return _digest(buffer.text.data) if buffer else str(_stamp(name))

    def exists(self, path: Path) -> bool:
        return path in self.buffers or path.name in self.disk.names(path.parent)

    def text(self, path: Path) -> Text:
        return self.buffers[path].text if path in self.buffers else self.disk.text(path)

    def document(self, path: Path) -> Document | None:
        """None for a kind of file that Lastcall does not read. Raises if it cannot be read."""
        return self.buffers.get(path) or self.disk.document(path)

    def optional(self, path: Path) -> Document | None:
        """A file that only adds evidence: without it, less is known."""
        try:
            return self.document(path) if self.exists(path) else None
        except LastcallError:
            return None

    def manifest(self, path: Path) -> Manifest | None:
        document = self.optional(path)
        try:
            return document if isinstance(document, Manifest) and document.top else None
        except LastcallError:
            return None

    def folders(self, folder: Path) -> list[Path]:
        return self.disk.folders(folder)

    def nearest(self, folder: Path, *names: str) -> Path | None:
        candidates = (above / name for above in self.folders(folder) for name in names)
        return next(filter(self.exists, candidates), None)
