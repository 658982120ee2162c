"""The words in the project files that a document imports, at any remove. No file is parsed for this."""

from pathlib import Path
from typing import NamedTuple

from lastcall.engine.project import Project
from lastcall.engine.tracing import Reached
from lastcall.languages.source import Source
from lastcall.packs.ruleset import PackIndex
from lastcall.workspace.files import Files

# A document that reaches more files than this is taken to reach every word.
MAX_FILES = 300


class _Scanned(NamedTuple):
    words: frozenset[str]
    imports: tuple[Path, ...]


class Vocabulary:
    """Keeps what it has read of each file until it is told to forget it."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._scanned: dict[Path, dict[PackIndex, _Scanned]] = {}

    def forget(self, path: Path) -> None:
        self._scanned.pop(path, None)

    def reached(self, project: Project, index: PackIndex, source: Source) -> Reached:
        # What an entry passes to a function is part of that function's input.
        starts = [*_imported(project, index, source), *project.entries(index.pack)]
        seen = {source.path, *(start.path for start in starts)}
        pending = sorted(seen - {source.path})
        # The file's own package is part of every relative import.
        words = set(source.path.parts)
        while pending:
            if len(seen) > MAX_FILES:
                return Reached(frozenset(seen), None)
            scanned = self._scan(project, index, pending.pop())
            words |= scanned.words
            pending += (path for path in scanned.imports if path not in seen)
            seen.update(scanned.imports)
        return Reached(frozenset(seen), frozenset(words))

    def _scan(self, project: Project, index: PackIndex, path: Path) -> _Scanned:
        by_pack = self._scanned.setdefault(path, {})
        # Asking for the file also tells a scan, which notes what is read, that its findings rest on it.
        if not self._files.exists(path) or index not in by_pack:
            source = self._files.optional(path)
            if isinstance(source, Source):
                imports = tuple(other.path for other in _imported(project, index, source))
                by_pack[index] = _Scanned(frozenset(source.words_among(index.words)), imports)
            else:
                by_pack[index] = _Scanned(frozenset(), ())
        return by_pack[index]


def _imported(project: Project, index: PackIndex, source: Source) -> list[Source]:
    found = (project.packaged(index.pack, name) or project.module(source, name) for name in source.specifiers)
    return [module for module in found if isinstance(module, Source)]
