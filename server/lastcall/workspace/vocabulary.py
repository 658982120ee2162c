"""What the project files that a document imports, at any remove, hold. No file is parsed for this."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from lastcall.packs.ruleset import PackIndex
from lastcall.project.environment import Environment
from lastcall.project.facts import Project, Unread
from lastcall.semantic.tracing import Reached
from lastcall.syntax.source import Source

# A document that reaches more files than this is taken to reach every word.
MAX_FILES = 300

_NOTICE = re.compile(rb"DeprecationWarning|FutureWarning|@[\w.]*deprecated|deprecated\s+as\b")


class _Scanned:
    """Far smaller than the file's document, and so worth keeping for every file."""

    def __init__(self, environment: Environment, source: Source) -> None:
        self.path = source.path
        self.specifiers = source.specifiers
        self.has_notice = any(map(source.has_text, ("eprecat", "FutureWarning"))) and bool(
            _NOTICE.search(source.text.data)
        )
        modules = {name: environment.module(source.path, name, source.language) for name in source.specifiers}
        self.imports = frozenset(module for module in modules.values() if isinstance(module, Path))
        self.packages = [name for name, module in modules.items() if module is Unread.PACKAGE]
        self._words = " ".join(source.words)
        self._pack_words: dict[PackIndex, frozenset[str]] = {}
        self.pack_imports: dict[PackIndex, frozenset[Path]] = {}

    def words_of(self, index: PackIndex) -> frozenset[str]:
        if index not in self._pack_words:
            self._pack_words[index] = index.words.intersection(self._words.split())
        return self._pack_words[index]


class Vocabulary:
    """Keeps what it has read of each file until it is told to forget it."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._scanned: dict[Path, _Scanned | None] = {}

    def forget(self, path: Path) -> None:
        self._scanned.pop(path, None)

    def reached(self, project: Project, index: PackIndex, source: Source) -> Reached:
        def imports_of(scanned: _Scanned) -> frozenset[Path]:
            if index not in scanned.pack_imports:
                # A plugin's own modules may go by the name that its host gives them.
                packaged = (project.packaged(index.pack, name) for name in scanned.specifiers)
                scanned.pack_imports[index] = scanned.imports | {module.path for module in packaged if module}
            return scanned.pack_imports[index]

        # What an entry passes to a function is part of that function's input.
        entries = [entry.path for entry in project.entries(index.pack)]
        if source.language == "python":
            paths = self._closure(self._start(source), imports_of, entries)
        else:
            # The SDK's objects are the entry's own parameters, so the rest of the plugin need not be read.
            paths = self._closure(self._start(source), imports_of).union(entries)
        if len(paths) > MAX_FILES:
            return Reached(paths, None)
        others = filter(None, map(self._scan, paths - {source.path}))
        # The file's own package is part of every relative import.
        return Reached(paths, frozenset(source.path.parts).union(*(other.words_of(index) for other in others)))

    def without_notices(self, source: Source) -> frozenset[Path] | None:
        """The files that the source reaches, if none has a notice or imports an installed library. Else None."""
        environment, language = self._environment, source.language
        has_environment = environment.location(source.path.parent, language) is not None

        def may_lead_to_notice(scanned: _Scanned) -> bool:
            names = scanned.packages if has_environment else ()
            return scanned.has_notice or any(environment.library(scanned.path, name, language) for name in names)

        start = self._start(source)
        if may_lead_to_notice(start):
            return None
        paths = self._closure(start, lambda scanned: scanned.imports)
        others = filter(None, map(self._scan, paths - {source.path}))
        return None if len(paths) > MAX_FILES or any(map(may_lead_to_notice, others)) else paths

    def _closure(
        self, start: _Scanned, imports_of: Callable[[_Scanned], frozenset[Path]], others: Iterable[Path] = ()
    ) -> frozenset[Path]:
        seen = {start.path, *imports_of(start), *others}
        pending = sorted(seen - {start.path})
        while pending and len(seen) <= MAX_FILES:
            if scanned := self._scan(pending.pop()):
                new = imports_of(scanned) - seen
                seen |= new
                pending += new
        return frozenset(seen)

    def _start(self, source: Source) -> _Scanned:
        """The source may be the result of a fix, which no file holds."""
        is_the_file = self._environment.files.optional(source.path) is source
        return (self._scan(source.path) if is_the_file else None) or _Scanned(self._environment, source)

    def _scan(self, path: Path) -> _Scanned | None:
        if path not in self._scanned:
            source = self._environment.files.optional(path)
            self._scanned[path] = _Scanned(self._environment, source) if isinstance(source, Source) else None
        return self._scanned[path]
