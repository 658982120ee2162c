"""The saved code under one folder, for searches that must see every file."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lastcall.interruptions import checkpoint
from lastcall.model import Language
from lastcall.project.stamps import content_stamp, file_stamp
from lastcall.project.walk import walk
from lastcall.syntax import CODE_TYPES, language_of
from lastcall.text import encode

Needle = str | re.Pattern[bytes]


class CodeTree:
    """Searches the raw bytes, so a file that is too large or in another encoding is found too."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._stamp: str | None = None
        self._files: dict[Path, str] = {}
        # The folders and the ignore files, which decide what the files are.
        self._layout: dict[Path, str] = {}
        self._contents: dict[Path, bytes] = {}
        self._found: dict[tuple[Language, tuple[Needle, ...]], list[Path]] = {}

    def expire(self) -> None:
        """Look at the disk again before the next answer. Only files that changed are read again."""
        self._stamp = None

    def stamp(self) -> str:
        """Changes when a file of code is added, changed or removed."""
        if self._stamp is None:
            self._catch_up()
            self._stamp = content_stamp(os.fsencode(repr(sorted(self._files.items()))))
        return self._stamp

    def paths(self) -> list[Path]:
        self.stamp()
        return list(self._files)

    def holding(self, language: Language, needles: tuple[Needle, ...]) -> list[Path]:
        """The files that hold all of the needles. Results are kept for each start of that list."""
        self.stamp()
        if (language, needles) not in self._found:
            if needles:
                candidates = self.holding(language, needles[:-1])
                found = [path for path in candidates if holds(self._content(path), needles[-1])]
            else:
                found = [path for path in self._files if language_of(path) == language]
            self._found[language, needles] = found
        return self._found[language, needles]

    def _catch_up(self) -> None:
        paths = list(self._files)
        if not self._layout or any(file_stamp(path) != stamp for path, stamp in self._layout.items()):
            entries = list(_entries(self._root))
            paths = [path for path in entries if path.suffix in CODE_TYPES]
            deciding = (path for path in entries if path.name == ".gitignore" or os.path.isdir(path))  # noqa: PTH112
            self._layout = {path: file_stamp(path) for path in deciding}
        before, self._files = self._files, {path: file_stamp(path) for path in paths}
        if self._files != before:
            self._found = {}
            self._contents = {
                path: data for path, data in self._contents.items() if self._files.get(path) == before[path]
            }

    def _content(self, path: Path) -> bytes:
        if path not in self._contents:
            checkpoint()
            try:
                self._contents[path] = path.read_bytes() if path.is_file() else b""
            except OSError:
                self._contents[path] = b""
        return self._contents[path]


def holds(content: bytes, needle: Needle) -> bool:
    return encode(needle) in content if isinstance(needle, str) else needle.search(content) is not None


def _entries(root: Path) -> Iterator[Path]:
    """What `walk` lists, and what links bring in from outside the root."""
    inside = root.resolve()
    for path in walk(root, []):
        yield path
        if path.suffix in CODE_TYPES:
            continue
        for link in _links_in(path):
            target = Path(os.path.realpath(link))
            if not (target.is_relative_to(inside) or inside.is_relative_to(target)):
                yield from (link / found.relative_to(target) for found in walk(target, []))


def _links_in(folder: Path) -> list[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        named = (Path(entry) for entry in entries if entry.is_symlink())
        return [link for link in named if link.name not in ("node_modules", ".venv", "venv") and link.exists()]
    return []
