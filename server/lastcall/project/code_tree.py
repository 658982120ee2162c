"""The saved code under one folder, for searches that must see every file."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lastcall.interruptions import checkpoint
from lastcall.model import Language
from lastcall.project.disk import raw_bytes
from lastcall.project.search import Needle, Search, holds
from lastcall.project.stamps import file_stamp
from lastcall.project.walk import walk
from lastcall.syntax import CODE_TYPES, language_of

_Key = tuple[Language, tuple[Needle, ...]]


class CodeTree:
    """Searches the raw bytes, so a file that is too large or in another encoding is found too."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._is_current = False
        self._files: dict[Path, str] = {}
        # The folders and the ignore files, which decide what the files are.
        self._layout: dict[Path, str] = {}
        self._contents: dict[Path, bytes] = {}
        self._found: dict[_Key, list[Path]] = {}

    def expire(self) -> None:
        """Look at the disk again before the next answer. Only files that changed are read again."""
        self._is_current = False

    def files(self) -> dict[Path, str]:
        """Each with its stamp."""
        if not self._is_current:
            self._catch_up()
            self._is_current = True
        return self._files

    def holding(self, language: Language, needles: tuple[Needle, ...]) -> list[Path]:
        """The files that hold all of the needles. Results are kept for each start of that list."""
        self.files()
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
        files = {path: file_stamp(path) for path in paths}
        if changed := {path for path, _ in files.items() ^ self._files.items()}:
            self._contents = {path: data for path, data in self._contents.copy().items() if path not in changed}
            self._found = {key: self._found_again(key, changed, files) for key in self._found.copy()}
            self._files = files

    def _found_again(self, key: _Key, changed: set[Path], files: dict[Path, str]) -> list[Path]:
        search = Search(self._root, *key)
        now = (path for path in changed if path in files and search.finds(path, self._content(path)))
        return [*(path for path in self._found[key] if path not in changed), *now]

    def _content(self, path: Path) -> bytes:
        if path not in self._contents:
            checkpoint()
            self._contents[path] = raw_bytes(path)
        return self._contents[path]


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
