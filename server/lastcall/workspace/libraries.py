"""Keeps each document's uses of libraries, and looks for them again when what they rest on has changed."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from lastcall.deprecations.notices.known import KnownUses
from lastcall.packs.ruleset import PackIndex
from lastcall.project.files import Disk, Files
from lastcall.project.memo import Memo
from lastcall.project.stamps import LAYOUT, Stamps
from lastcall.syntax.source import Source
from lastcall.workspace.recording.store import recorded_in
from lastcall.workspace.settings import Options
from lastcall.workspace.vocabulary import Survey

if TYPE_CHECKING:
    from lastcall.workspace.library_reading import LibraryReading


class Libraries:
    """Only `read` and the result of `job` touch a library. The rest is quick."""

    def __init__(self, options: Options, files: Files) -> None:
        self._options = options
        self._files = files
        self._known: Memo[KnownUses] = Memo()
        self._reading = cache(partial(_start_reading, options, files.disk))

    def fork(self, files: Files) -> "Libraries":
        copy = Libraries(self._options, files)
        copy._known, copy._reading = Memo(dict(self._known.kept)), self._reading
        return copy

    def uses(self, source: Source) -> KnownUses:
        """What the last reading found. If that is out of date, the uses are moved to the present text."""
        key = str(source.path)
        if current := self._known.current(key, self._files):
            return current
        last = self._known.last(key)
        return last.moved_to(source.text) if last else KnownUses(source.text, [])

    def reads(self, path: Path) -> Stamps:
        return self._known.reads(str(path))

    def read(self, source: Source, indexes: Sequence[PackIndex], survey: Callable[[], Survey]) -> None:
        # A check of a whole project keeps one file's uses at a time.
        wanted = {str(source.path), *map(str, self._files.buffers)}
        for key in self._known.kept.keys() - wanted:
            del self._known.kept[key]
        if due := self._survey_if_due(source, survey):
            self._read(source, self._files, indexes, due)

    def job(
        self, source: Source, indexes: Sequence[PackIndex], survey: Callable[[], Survey], shown: KnownUses
    ) -> Callable[[], bool] | None:
        """`read`, for another thread. The job returns whether the uses differ from those that are shown."""
        due = self._survey_if_due(source, survey)
        if due is None:
            return None if self.uses(source).is_like(shown) else lambda: True
        # A document caches what it has worked out, so the other thread gets a copy.
        copy, files = source.edited([]), self._files.fork()
        return lambda: not self._read(copy, files, indexes, due).is_like(shown)

    def close(self, path: Path) -> None:
        self._known.kept.pop(str(path), None)

    def _survey_if_due(self, source: Source, survey: Callable[[], Survey]) -> Survey | None:
        """None if nothing need be read: the last reading holds, or the source can reach no library and no notice.

        In the second case, that empty result is kept.
        """
        if self._known.current(str(source.path), self._files):
            return None
        found = survey()
        if found.to_libraries or found.may_reach_own_notice or any(recorded_in(self._files, source.path)):
            return found
        reads = self._files.stamps([LAYOUT, *map(str, found.paths)])
        self._known.keep(str(source.path), KnownUses(source.text, []), reads)
        return None

    def _read(self, source: Source, files: Files, indexes: Sequence[PackIndex], survey: Survey) -> KnownUses:
        uses, reads = self._reading().uses(source, files, indexes, survey.to_libraries)
        return self._known.keep(str(source.path), uses, files.stamps([LAYOUT, *reads, *map(str, survey.paths)]))


def _start_reading(options: Options, disk: Disk) -> "LibraryReading":
    # Slow to import, and many projects never need it.
    from lastcall.workspace.library_reading import LibraryReading

    return LibraryReading(options, disk)
