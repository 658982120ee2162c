"""Reads libraries for the documents that use them. It shares nothing with the typing path, so any thread may call."""

import logging
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lastcall.deprecations.notices.known import KnownUses
from lastcall.deprecations.notices.search import LibrarySearch
from lastcall.deprecations.reader import Reader
from lastcall.model import Language, LastcallError
from lastcall.packs.ruleset import PackIndex
from lastcall.project.cache import Cache
from lastcall.project.environment import Environment, describes_project
from lastcall.project.files import Files, Stamps
from lastcall.syntax.document import Document
from lastcall.syntax.source import Source
from lastcall.workspace.settings import Options
from lastcall.workspace.summaries import ProjectModules, Summaries

# Past this many summaries in memory, all are dropped before the next document.
MAX_SUMMARIES = 4000

log = logging.getLogger(__name__)


class _View(NamedTuple):
    modules: ProjectModules
    reader: Reader


class LibraryReading:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._cache = Cache() if options.uses_cache else None
        self._summaries = Summaries(self._cache)
        self._turn = threading.Lock()
        self._files = Files()
        self._views: dict[tuple[Language, Path | None], _View] = {}
        # For each of the project's files, those of the project that its imports have led to.
        self._imports: dict[Path, frozenset[Path]] = {}
        self._start_over()

    def uses(self, source: Source, buffers: Mapping[Path, Document], indexes: Sequence[PackIndex]) -> KnownUses:
        """`source` must not be in use on another thread. Of `buffers`, only the texts are read."""
        with self._turn:
            self._take(buffers)
            self._imports.setdefault(source.path, frozenset())
            if len(self._summaries) > MAX_SUMMARIES:
                self._summaries, self._views = Summaries(self._cache), {}
            search = LibrarySearch(source, self._view(source).reader)
            try:
                return KnownUses(source.text, [*search.pack_uses(indexes), *search.noticed_uses()])
            except (LastcallError, RecursionError) as error:
                log.debug("Libraries were not read for %s: %r", source.path, error)
                return KnownUses(source.text, [])

    def project_files_behind(self, path: Path) -> set[Path]:
        found, pending = {path}, [path]
        while pending:
            imported = self._imports.get(pending.pop(), frozenset())
            pending += imported - found
            found |= imported
        return found

    def new_stamps(self) -> tuple[Stamps, Stamps]:
        """Of the project's code, and of all else, that has been opened since the last call."""
        with self._turn:
            stamps = self._files.disk.new_stamps()
            if not stamps:
                return {}, {}
            own = {str(path) for path in set(self._imports).union(*self._imports.values())}
            code = {name: stamps.pop(name) for name in own & stamps.keys()}
            return code, stamps

    def refresh(self) -> bool:
        """Catch up with the disk, and say whether it has changed. While a document is being read, this can wait."""
        if not self._turn.acquire(blocking=False):
            return False
        try:
            changed = self._files.disk.refresh()
            if changed:
                self._start_over()
            return bool(changed)
        finally:
            self._turn.release()

    def _start_over(self) -> None:
        self._environment = Environment(self._files, self._options.environment_for)
        self._views = {}

    def _take(self, buffers: Mapping[Path, Document]) -> None:
        old = self._files.buffers
        changed = [path for path in old.keys() | buffers.keys() if old.get(path) is not buffers.get(path)]
        for path in changed:
            if (document := buffers.get(path)) is None:
                del old[path]
            else:
                old[path] = document
        if any(map(describes_project, changed)):
            self._start_over()
        for view in self._views.values():
            if any(map(view.modules.has_read, changed)):
                view.modules.forget_own_files()
                view.reader.forget_own_files()

    def _view(self, source: Source) -> _View:
        folder, language = source.path.parent, source.language
        key = (language, self._environment.location(folder, language))
        if key not in self._views:
            modules = ProjectModules(self._environment, self._summaries, language, folder, self._imports)
            self._views[key] = _View(modules, Reader(modules))
        return self._views[key]
