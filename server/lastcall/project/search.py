"""Finds the project's files that hold a text, for a fix that must know who else depends on a name."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from lastcall.interruptions import checkpoint
from lastcall.model import Language
from lastcall.project.files import Disk, Files
from lastcall.project.walk import walk
from lastcall.syntax import CODE_TYPES
from lastcall.text import encode

Needle = str | re.Pattern[bytes]
_Stamp = tuple[int, int, int] | None


class _SavedCode:
    """The raw bytes of the code under a folder, so a file that is too large or in another encoding is found too."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._paths: list[Path] = []
        # The folders and the ignore files, which decide what the paths are.
        self._layout: dict[Path, _Stamp] = {}
        self._contents: dict[Language, dict[Path, tuple[_Stamp, bytes]]] = {}
        self._found: dict[tuple[Language, tuple[Needle, ...]], list[Path]] = {}
        self.up_to_date: set[Language] = set()

    def holding(self, language: Language, needles: tuple[Needle, ...]) -> list[Path]:
        if language not in self.up_to_date:
            self._catch_up(language)
        contents = self._contents[language]
        if not needles:
            return list(contents)
        if (found := self._found.get((language, needles))) is None:
            candidates = self.holding(language, needles[:-1])
            found = [path for path in candidates if path in contents and _holds(contents[path][1], needles[-1])]
            self._found[language, needles] = found
        return found

    def _catch_up(self, language: Language) -> None:
        if not self._layout or any(_stamp(path) != stamp for path, stamp in self._layout.items()):
            entries = list(_entries(self._root))
            self._paths = [path for path in entries if path.suffix in CODE_TYPES]
            deciding = (path for path in entries if path.name == ".gitignore" or os.path.isdir(path))  # noqa: PTH112
            self._layout = {path: _stamp(path) for path in deciding}
        known, contents = self._contents.get(language, {}), {}
        for path in self._paths:
            if _language_of(path) == language:
                checkpoint()
                stamp, last = _stamp(path), known.get(path)
                contents[path] = last if last and last[0] == stamp else (stamp, _content(path))
        self._contents[language] = contents
        if contents != known:
            self._found = {}
        self.up_to_date.add(language)


# Every fork of a workspace has the same disk, and need not read it again.
_SAVED: WeakKeyDictionary[Disk, dict[Path, _SavedCode]] = WeakKeyDictionary()


class TextSearch:
    def __init__(self, files: Files, root: Path) -> None:
        self._files = files
        self._root = root
        self._saved = _SAVED.setdefault(files.disk, {}).setdefault(root, _SavedCode(root))

    def holding(self, language: Language, *needles: Needle) -> list[Path]:
        """The files that hold all of the needles. Results are kept for each start of that list."""
        buffers = dict(self._files.buffers)
        found = [path for path in self._saved.holding(language, needles) if path not in buffers]
        for path, document in buffers.items():
            is_found = all(_holds(document.text.data, needle) for needle in needles)
            if is_found and _language_of(path) == language and path.is_relative_to(self._root):
                found.append(path)
        return sorted(found)


def expire_searches(disk: Disk) -> None:
    """Catch up with the disk before the next search. Only files that changed are read again."""
    for saved in _SAVED.get(disk, {}).values():
        saved.up_to_date.clear()


def _holds(content: bytes, needle: Needle) -> bool:
    return encode(needle) in content if isinstance(needle, str) else needle.search(content) is not None


def _stamp(path: Path) -> _Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.is_file() else b""
    except OSError:
        return b""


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
