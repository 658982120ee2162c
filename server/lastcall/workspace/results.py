"""Keeps each file's result from one run to the next."""

import os
from pathlib import Path
from typing import NamedTuple, TypeVar

from lastcall.project.disk import raw_bytes
from lastcall.project.environment import describes_project
from lastcall.project.files import Files
from lastcall.project.memo import Memo
from lastcall.project.search import is_search, search_named
from lastcall.project.stamps import TREE_SUFFIX, Stamps, changed_in_tree

T = TypeVar("T")

# These stand for their folder, so an import can mean one without spelling its name.
_FOLDER_MODULES = ("__init__", "index")


class Inputs(NamedTuple):
    """What a workspace read for one file."""

    reads: Stamps
    # The manifests, folders, libraries and searched trees that it has not handed over before.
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
        found = set(self.layout).union(*(reads.keys() - {key} for key, (reads, _) in self.kept.items()))
        return found | self.kept.keys() if any(map(is_search, found)) else found

    def still_true(self, files: Files) -> "Results[T]":
        layout = files.stamps(self.layout)
        changed = {name for name, stamp in layout.items() if stamp != self.layout[name]}
        trees = {name for name in changed if name.endswith(TREE_SUFFIX)}
        modules = self._added_or_removed(changed - trees, layout, files)
        if modules is None:
            return Results()
        edited = {path for name in trees for path in changed_in_tree(self.layout[name], layout[name])}
        contents = {path: _content(files, path) for path in edited}

        def has_lapsed(name: str, stamp: str) -> bool:
            if is_search(name):
                # What it found then was read, and has stamps of its own. So only the edited files need be searched.
                return any(search_named(name).finds(path, data) for path, data in contents.items())
            return files.stamp(name) != stamp or _spells(files, name, modules)

        lapsed = {read for read in set().union(*(each.items() for each, _ in self.kept.values())) if has_lapsed(*read)}
        return Results({key: each for key, each in self.kept.items() if lapsed.isdisjoint(each[0].items())}, layout)

    def _added_or_removed(self, changed: set[str], layout: Stamps, files: Files) -> set[str] | None:
        """The names of the modules that came or went beside the checked files. None if more has changed.

        Such a module matters only to a file that spells its name.
        """
        if not changed.issubset(f"{os.path.dirname(key)}{os.sep}" for key in self.kept):  # noqa: PTH120
            return None
        names: set[str] = set()
        for folder in changed:
            names |= set(layout[folder].split("/")) ^ set(self.layout[folder].split("/"))
        modules = {name.partition(".")[0] for name in names}
        if any(describes_project(Path(name)) for name in names) or modules.intersection(_FOLDER_MODULES):
            return None
        read = (name for name in layout if modules and not name.endswith((os.sep, TREE_SUFFIX)))
        is_in_manifest = any(describes_project(Path(name)) and _spells(files, name, modules) for name in read)
        return None if is_in_manifest else modules


def _spells(files: Files, name: str, words: set[str]) -> bool:
    return any(os.fsencode(word) in _content(files, Path(name)) for word in words)


def _content(files: Files, path: Path) -> bytes:
    return files.buffers[path].text.data if path in files.buffers else raw_bytes(path)
