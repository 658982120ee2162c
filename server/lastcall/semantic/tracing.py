"""What the analysis of a document has learned from other files. It stays true from one keystroke to the next."""

from collections import defaultdict
from collections.abc import Hashable
from pathlib import Path
from typing import NamedTuple, Protocol

from lastcall.packs.ruleset import PackIndex
from lastcall.project.facts import Project
from lastcall.semantic.values import Value
from lastcall.syntax.source import Source


class Reached(NamedTuple):
    """The project files that a document imports at any remove, and their words. None if there are too many."""

    paths: frozenset[Path]
    words: frozenset[str] | None


class Vocabulary(Protocol):
    def reached(self, project: Project, index: PackIndex, source: Source) -> Reached: ...


class Tracing:
    """For one document. Make a new one when any other file changes."""

    def __init__(self, path: Path, project: Project, vocabulary: Vocabulary) -> None:
        self.path = path
        self.project = project
        # For each pack, the traced values that owe nothing to the document itself.
        self.values: dict[PackIndex, dict[Hashable, Value]] = defaultdict(dict)
        self._vocabulary = vocabulary
        self._reached: dict[tuple[PackIndex, Path], tuple[frozenset[str], Reached]] = {}

    def words_around(self, source: Source, index: PackIndex) -> frozenset[str] | None:
        key = (index, source.path)
        if key not in self._reached or self._reached[key][0] != source.specifiers:
            self._reached[key] = (source.specifiers, self._vocabulary.reached(self.project, index, source))
        return self._reached[key][1].words

    @property
    def reached_paths(self) -> frozenset[Path]:
        return frozenset().union(*(reached.paths for _, reached in self._reached.values()))

    def has_reached(self, path: Path) -> bool:
        return any(path in reached.paths for _, reached in self._reached.values())
