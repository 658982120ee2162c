"""Reads libraries for the documents that use them. It shares nothing with the typing path, so any thread may call."""

import threading
from collections.abc import Sequence, Set
from pathlib import Path
from typing import NamedTuple

from lastcall.deprecations.notices.known import KnownUses
from lastcall.deprecations.notices.search import deprecated_uses
from lastcall.deprecations.reader import Reader
from lastcall.model import Language, LastcallError, Unchecked
from lastcall.packs.ruleset import PackIndex
from lastcall.project.cache import Cache
from lastcall.project.environment import Environment
from lastcall.project.files import Disk, Files
from lastcall.syntax.source import Source
from lastcall.workspace.recording.store import is_same_version, recorded_in
from lastcall.workspace.settings import Options
from lastcall.workspace.summaries import ProjectModules, Summaries
from lastcall.workspace.targets import Targets, current_environment

# Past this many summaries in memory, all are dropped before the next document.
MAX_SUMMARIES = 4000


class _View(NamedTuple):
    # Of the installed releases, then of the target if there is one.
    modules: list[ProjectModules]
    reader: Reader


class LibraryReading:
    def __init__(self, options: Options, disk: Disk) -> None:
        self._options = options
        self._cache = Cache() if options.uses_cache else None
        self._summaries = Summaries(self._cache)
        self._turn = threading.Lock()
        self._files = Files(disk)
        self._start_over()

    def uses(
        self, source: Source, files: Files, indexes: Sequence[PackIndex], to_libraries: Set[str]
    ) -> tuple[KnownUses, set[str]]:
        """The uses, and the names of what was read for them. `source` must be this thread's alone."""
        with self._turn:
            self._catch_up(files)
            record = recorded_in(self._files, source.path)
            recorded = [each for each in record.warnings if is_same_version(self._environment, source.path, each)]
            view = self._view(source)
            try:
                known = deprecated_uses(source, view.reader, indexes, to_libraries, recorded)
            except (LastcallError, RecursionError) as error:
                cause = error if isinstance(error, LastcallError) else "Their code nests too deeply."
                message = f"The libraries that {source.path.name} uses could not be read. {cause}"
                known = KnownUses(source.text, [], (Unchecked("library", str(source.path), message),))
            searched = (modules.packages.searched for modules in view.modules)
            reads = set(map(str, self._reached_from(source.path))).union(*searched)
            return known._replace(unchecked=(*known.unchecked, *record.unchecked)), reads

    def _reached_from(self, path: Path) -> set[Path]:
        found, pending = {path}, [path]
        while pending:
            imported = self._imports.get(pending.pop(), frozenset())
            pending += imported - found
            found |= imported
        return found

    def _start_over(self) -> None:
        self._environment = current_environment(self._files, self._options)
        self._targets = Targets(self._environment, self._options)
        self._views: dict[tuple[Language, Path | None, Environment | None], _View] = {}
        # For each of the project's files, those of the project that its imports have led to.
        self._imports: dict[Path, frozenset[Path]] = {}

    def _catch_up(self, files: Files) -> None:
        old, self._files.buffers = self._files.buffers, dict(files.buffers)
        if len(self._summaries) > MAX_SUMMARIES:
            self._summaries, self._views = Summaries(self._cache), {}
        if self._files.layout != files.layout:
            self._files.layout = files.layout
            self._start_over()
        changed = [path for path in old.keys() | files.buffers.keys() if old.get(path) is not files.buffers.get(path)]
        for view in self._views.values():
            if any(modules.is_outdated(changed) for modules in view.modules):
                for modules in view.modules:
                    modules.forget_own_files()
                view.reader.forget_own_files()

    def _view(self, source: Source) -> _View:
        folder, language = source.path.parent, source.language
        target = self._targets.of(folder, language)
        key = (language, self._environment.location(folder, language), target and target.environment)
        if key not in self._views:
            environments = [self._environment, target.environment] if target else [self._environment]
            modules = [ProjectModules(each, self._summaries, language, folder, self._imports) for each in environments]
            self._views[key] = _View(modules, Reader(*modules))
        return self._views[key]
