"""Keeps each document's uses of libraries, and knows when they must be looked for again."""

from collections.abc import Callable, Sequence, Set
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lastcall.deprecations.notices.known import KnownUses, LibraryUse
from lastcall.packs.ruleset import PackIndex
from lastcall.project.files import Files, Stamps
from lastcall.syntax.source import Source
from lastcall.workspace.settings import Options
from lastcall.workspace.vocabulary import Vocabulary

if TYPE_CHECKING:
    from lastcall.workspace.library_reading import LibraryReading


class Libraries:
    """Only `read` and the result of `job` touch a library. The rest is quick enough for a keystroke."""

    def __init__(self, options: Options, files: Files, forked_from: "Libraries | None" = None) -> None:
        self._options = options
        self._files = files
        self._forked_from = forked_from
        self._known: dict[Path, KnownUses] = dict(forked_from._known) if forked_from else {}
        # The documents whose last reading saw all that it rests on as it is now.
        self._current: set[Path] = set(forked_from._current) if forked_from else set()
        # For a document that needed no reading: the files that showed so.
        self._ruled_out_by: dict[Path, frozenset[Path]] = dict(forked_from._ruled_out_by) if forked_from else {}
        self._has_read: bool = forked_from is not None and forked_from._has_read

    def uses(self, source: Source) -> list[LibraryUse]:
        known = self._known.get(source.path)
        if known is None:
            return []
        if known.text is not source.text and known.text.data != source.text.data:
            known = self._known[source.path] = known.moved_to(source.text)
            self._current.discard(source.path)
        if source.path in self._current:
            return known.uses
        return [use.outdated() for use in known.uses]

    def read(self, source: Source, indexes: Sequence[PackIndex], vocabulary: Vocabulary) -> None:
        if source.path not in self._known:
            self._forget_closed()
        if self._claim(source) and not self._rule_out(source, vocabulary):
            self._known[source.path] = self._reading.uses(source, self._files.buffers, indexes)

    def job(
        self, source: Source, indexes: Sequence[PackIndex], vocabulary: Vocabulary, shown: list[LibraryUse]
    ) -> Callable[[], bool] | None:
        """`read`, for another thread. It returns whether the uses differ from those that are shown."""
        if not self._claim(source):
            return None
        if self._rule_out(source, vocabulary):
            return (lambda: True) if shown else None
        # A document caches what it has worked out, so the other thread gets a copy.
        copy, buffers = source.edited([]), dict(self._files.buffers)

        def run() -> bool:
            known = self._known[source.path] = self._reading.uses(copy, buffers, indexes)
            return known.uses != shown

        return run

    def project_files_behind(self, path: Path) -> Set[Path]:
        """The project's files that were read on the way from this one to a library."""
        if path in self._ruled_out_by:
            return self._ruled_out_by[path]
        return self._reading.project_files_behind(path) if self._has_read else set()

    def new_stamps(self) -> tuple[Stamps, Stamps]:
        """Of the project's code, and of all else, that readings have opened since the last call."""
        return self._reading.new_stamps() if self._has_read else ({}, {})

    def note_change(self, changed: Path) -> None:
        self._current -= {path for path in self._current if changed in self.project_files_behind(path)}

    def close(self, path: Path) -> None:
        self._forget(path)
        self.note_change(path)

    def start_over(self) -> None:
        """Have every document read again. Its uses stay until then."""
        self._current = set()

    def refresh(self) -> bool:
        """Catch up with the disk, and say whether anything that was read has changed."""
        has_changed = self._has_read and self._reading.refresh()
        if has_changed:
            self.start_over()
        return has_changed

    def _claim(self, source: Source) -> bool:
        """Whether the document needs reading. If so, the caller is taken to do it."""
        self.uses(source)
        is_due = source.path not in self._current
        self._current.add(source.path)
        return is_due

    def _rule_out(self, source: Source, vocabulary: Vocabulary) -> bool:
        """Settles, from bytes alone, a document that can reach no notice. Returns whether it has."""
        files = vocabulary.without_notices(source)
        if files is None:
            self._ruled_out_by.pop(source.path, None)
            self._has_read = True
        else:
            self._ruled_out_by[source.path] = files
            self._known[source.path] = KnownUses(source.text, [])
        return files is not None

    def _forget_closed(self) -> None:
        """A check of a whole project keeps one file's uses at a time."""
        for path in self._known.keys() - self._files.buffers.keys():
            self._forget(path)

    def _forget(self, path: Path) -> None:
        self._known.pop(path, None)
        self._ruled_out_by.pop(path, None)
        self._current.discard(path)

    @cached_property
    def _reading(self) -> "LibraryReading":
        from lastcall.workspace.library_reading import LibraryReading

        return self._forked_from._reading if self._forked_from else LibraryReading(self._options)
