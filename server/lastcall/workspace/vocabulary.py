"""Says what the project files that a document imports, at any remove, hold. No file is parsed for this."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from lastcall.packs.ruleset import PackIndex
from lastcall.project.environment import Environment
from lastcall.project.environment.node_modules import split_specifier
from lastcall.project.facts import Project, Unread
from lastcall.project.memo import Memo
from lastcall.project.stamps import LAYOUT
from lastcall.syntax.deprecation_words import says_deprecated
from lastcall.syntax.source import Source

# A document that reaches more files than this is taken to reach every word.
MAX_FILES = 300

# A notice is given through one of these, or by a tag.
_ANNOUNCERS = ("warnings", "deprecate", "emitWarning")
_TAG = re.compile(rb"@[\w.]*deprecated|deprecated\s+as\b")


class FileWords:
    """A file's words and imports. Far smaller than its document, and so worth keeping for every file."""

    def __init__(self, environment: Environment, source: Source) -> None:
        self.path = source.path
        self.specifiers = source.specifiers
        self.may_announce = any(map(source.has_word, _ANNOUNCERS)) or (
            source.has_word("deprecated") and _TAG.search(source.text.data) is not None
        )
        self.says_deprecated = says_deprecated(source.text.data)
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


class Survey(NamedTuple):
    """What a source may reach, from the bytes alone."""

    paths: frozenset[Path]
    # Those of its imports that lead to an installed library, or may do so through the project's other files.
    to_libraries: frozenset[str]
    may_reach_own_notice: bool


class Vocabulary:
    def __init__(self, environment: Environment, memo: Memo[FileWords]) -> None:
        self._environment = environment
        self._memo = memo

    def reached(self, project: Project, index: PackIndex, source: Source) -> frozenset[Path]:
        """The files that a trace for this pack can enter from the source. It stops once past `MAX_FILES`."""

        def imports_of(file: FileWords) -> frozenset[Path]:
            if index not in file.pack_imports:
                # A plugin's own modules may go by the name that its host gives them.
                packaged = (project.packaged(index.pack, name) for name in file.specifiers)
                file.pack_imports[index] = file.imports | {module.path for module in packaged if module}
            return file.pack_imports[index]

        # What an entry passes to a function is part of that function's input.
        entries = [entry.path for entry in project.entries(index.pack)]
        if source.language == "python":
            return self._closure(self._start(source), imports_of, entries)
        # The SDK's objects are the entry's own parameters, so the rest of the plugin need not be read.
        return self._closure(self._start(source), imports_of).union(entries)

    def words(self, paths: Iterable[Path], index: PackIndex) -> frozenset[str]:
        """Those of the pack's words that the files hold."""
        return frozenset().union(*(file.words_of(index) for file in map(self._file, paths) if file))

    def survey(self, source: Source, environments: Sequence[Environment]) -> Survey:
        """`environments` are the current one, and the target's if there is one."""
        language = source.language
        present = [each for each in environments if each.location(source.path.parent, language)]

        def is_library(importer: Path, specifier: str) -> bool:
            # A package may be there without the module that is asked for.
            package = (
                specifier.partition(".")[0] if language == "python" else (split_specifier(specifier) or (specifier,))[0]
            )
            return any(each.library(importer, name, language) for each in present for name in (specifier, package))

        def imports_library(file: FileWords) -> bool:
            return any(is_library(file.path, specifier) for specifier in file.packages)

        start = self._start(source)
        paths = self._closure(start, lambda file: file.imports)
        others = list(filter(None, map(self._file, paths - {source.path})))
        is_too_many, reached = len(paths) > MAX_FILES, [start, *others]
        to_libraries = {specifier for specifier in start.packages if is_library(source.path, specifier)}
        if present and (is_too_many or any(map(imports_library, others))):
            to_libraries |= start.specifiers.difference(start.packages)
        # The warning and its class may be in two files.
        has_notice = any(file.may_announce for file in reached) and any(file.says_deprecated for file in reached)
        return Survey(paths, frozenset(to_libraries), has_notice or is_too_many)

    def _closure(
        self, start: FileWords, imports_of: Callable[[FileWords], frozenset[Path]], others: Iterable[Path] = ()
    ) -> frozenset[Path]:
        seen = {start.path, *imports_of(start), *others}
        pending = list(seen - {start.path})
        while pending and len(seen) <= MAX_FILES:
            if file := self._file(pending.pop()):
                new = imports_of(file) - seen
                seen |= new
                pending += new
        return frozenset(seen)

    def _start(self, source: Source) -> FileWords:
        """The source may be the result of a fix, which no file holds."""
        is_the_file = self._environment.files.optional(source.path) is source
        return (self._file(source.path) if is_the_file else None) or FileWords(self._environment, source)

    def _file(self, path: Path) -> FileWords | None:
        files, name = self._environment.files, str(path)
        if known := self._memo.current(name, files):
            return known
        source = files.optional(path)
        if not isinstance(source, Source):
            return None
        return self._memo.keep(name, FileWords(self._environment, source), files.stamps([name, LAYOUT]))
