"""Finds the project's files that hold a text, for a fix that must know who else depends on a name."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lastcall.languages import CODE_TYPES
from lastcall.model import Language
from lastcall.text import encode
from lastcall.workspace.files import Files
from lastcall.workspace.walk import walk

_Stamp = tuple[int, int, int]


class TextSearch:
    """Searches raw bytes, so a file that is too large or in another encoding is found like any other."""

    def __init__(self, files: Files, root: Path) -> None:
        self._files = files
        self._root = root
        self._paths: list[Path] | None = None
        self._saved: dict[Path, tuple[_Stamp, bytes]] = {}
        self._found: dict[tuple[Language, str], list[Path]] = {}

    def holding(self, language: Language, first: str, *others: str) -> list[Path]:
        """The files that hold all of the texts. Results are kept for `first`, so name the rarest text first."""
        if (language, first) not in self._found:
            if self._paths is None:
                self._paths = list(_entries(self._root))
            needle = encode(first)
            paths = (path for path in self._paths if _language_of(path) == language)
            self._found[language, first] = [path for path in paths if needle in self._current(path)]
        buffers, needles = self._files.buffers, [encode(text) for text in (first, *others)]
        contents = {path: self._saved[path][1] for path in self._found[language, first]}
        for path, document in buffers.items():
            if _language_of(path) == language and path.is_relative_to(self._root):
                contents[path] = document.text.data
        return sorted(path for path, content in contents.items() if all(needle in content for needle in needles))

    def note_change(self, path: Path) -> None:
        """Nothing to do: open documents are searched afresh each time."""

    def refresh(self) -> None:
        """Catch up with the disk. Only files that changed are read again."""
        self._paths, self._found = None, {}

    def _current(self, path: Path) -> bytes:
        try:
            status = path.stat()
            stamp = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
            if path not in self._saved or self._saved[path][0] != stamp:
                self._saved[path] = (stamp, path.read_bytes() if path.is_file() else b"")
        except OSError:
            return b""
        return self._saved[path][1]


def _language_of(path: Path) -> Language | None:
    return getattr(CODE_TYPES.get(path.suffix), "language", None)


def _entries(root: Path) -> Iterator[Path]:
    """What `walk` lists, and what links bring in from outside the root."""
    inside = root.resolve()
    for path in walk(root, []):
        yield path
        for link in _links_in(path) if path.suffix not in CODE_TYPES else ():
            target = Path(os.path.realpath(link))
            if not (target.is_relative_to(inside) or inside.is_relative_to(target)):
                yield from (link / found.relative_to(target) for found in walk(target, []))


def _links_in(folder: Path) -> list[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        named = (Path(entry) for entry in entries if entry.is_symlink())
        return [link for link in named if link.name not in ("node_modules", ".venv", "venv") and link.exists()]
    return []
