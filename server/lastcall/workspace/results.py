"""Keeps each file's result from one run to the next."""

import os
from pathlib import Path
from typing import NamedTuple, TypeVar

from lastcall.project.environment import describes_project
from lastcall.project.files import Files
from lastcall.project.memo import Memo, is_current
from lastcall.project.stamps import TREE_SUFFIX, Stamps

T = TypeVar("T")

# These stand for their folder, so an import can mean one without spelling its name.
_FOLDER_MODULES = ("__init__", "index")


class Inputs(NamedTuple):
    """What a workspace read for one file."""

    reads: Stamps
    # The manifests, folders and libraries that it has not handed over before. They may bear on any file.
    layout: Stamps


class Results(Memo[T]):
    """A memo that outlives its process, and so spells out the layout that its results share."""

    layout: Stamps = {}

    def get(self, path: Path) -> T | None:
        return self.last(str(path))

    def put(self, path: Path, result: T | None, inputs: Inputs) -> None:
        """The layout counts even with no result, since later results may rest on it."""
        if result is not None:
            self.keep(str(path), result, inputs.reads)
        for name, stamp in inputs.layout.items():
            # Of two stamps for a file that changed during the run, neither can be trusted.
            if self.layout.setdefault(name, stamp) != stamp:
                self.layout[name] = "changing"

    def evidence(self) -> set[str]:
        """The files that the result of some other file rests on."""
        found = set(self.layout)
        for key, (reads, _) in self.kept.items():
            found |= reads.keys() - {key}
            if any(name.endswith(TREE_SUFFIX) for name in reads):
                found |= self.kept.keys()
        return found

    def still_true(self, files: Files) -> "Results[T]":
        layout = files.stamps(self.layout)
        affected = self._affected(layout, files)
        if affected is None:
            return Results()
        unaffected = {key: each for key, each in self.kept.items() if affected.isdisjoint(each[0])}
        return Results({key: each for key, each in unaffected.items() if is_current(each[0], files)}, layout)

    def _affected(self, layout: Stamps, files: Files) -> set[str] | None:
        """The files whose imports may mean something else in the new layout. None if that may be any.

        A module that is added beside the checked files, or removed, matters only to a file that spells its name.
        """
        changed = [name for name, stamp in layout.items() if stamp != self.layout[name]]
        if not changed:
            return set()
        own_folders = {f"{Path(key).parent}{os.sep}" for key in self.kept}
        if not own_folders.issuperset(changed):
            return None
        added_or_removed: set[str] = set()
        for folder in changed:
            added_or_removed |= set(layout[folder].split("/")) ^ set(self.layout[folder].split("/"))
        modules = {name.partition(".")[0] for name in added_or_removed}
        if any(describes_project(Path(name)) for name in added_or_removed) or modules.intersection(_FOLDER_MODULES):
            return None
        manifests = (name for name in layout if not name.endswith(os.sep) and describes_project(Path(name)))
        if any(_spells(files, name, modules) for name in manifests):
            return None
        read = {name for reads, _ in self.kept.values() for name in reads}
        return {name for name in read if _spells(files, name, modules)}


def _spells(files: Files, name: str, words: set[str]) -> bool:
    try:
        buffer = files.buffers.get(Path(name))
        data = buffer.text.data if buffer else Path(name).read_bytes()
    except OSError:
        return False
    return any(os.fsencode(word) in data for word in words)
