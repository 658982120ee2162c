"""Keeps each file's result from one run to the next, for as long as all that it was worked out from is unchanged."""

from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from msgspec import Struct

from lastcall.project.files import Files, Stamps

T = TypeVar("T")


class Inputs(NamedTuple):
    """What a workspace read for one file. The stamps leave out those that it has handed over before."""

    # The project's code that the result rests on. None if that may be any of it.
    behind: list[str] | None
    code: Stamps
    # Manifests, folders and libraries, which may bear on any file.
    shared: Stamps


class Results(Struct, Generic[T]):
    """Plain data, so that it can be stored. Files are named by their paths."""

    code: Stamps = {}
    shared: Stamps = {}
    kept: dict[str, tuple[list[str] | None, T]] = {}

    def get(self, path: Path) -> T | None:
        found = self.kept.get(str(path))
        return found[1] if found else None

    def put(self, path: Path, result: T | None, inputs: Inputs) -> None:
        """The stamps count even with no result, since later results may rest on them."""
        if result is not None:
            self.kept[str(path)] = (inputs.behind, result)
        # Of two stamps for a file that changed during the run, neither can be trusted.
        for stamps, new in ((self.code, inputs.code), (self.shared, inputs.shared)):
            for name, stamp in new.items():
                if stamps.setdefault(name, stamp) != stamp:
                    stamps[name] = "changing"

    def evidence(self) -> set[str]:
        """The files that the result of some other file rests on."""
        found = set(self.shared)
        for name, (behind, _) in self.kept.items():
            found.update(other for other in (self.code if behind is None else behind) if other != name)
        return found

    def still_true(self, files: Files) -> "Results[T]":
        if any(files.stamp(name) != stamp for name, stamp in self.shared.items()):
            return Results()
        now = {name: files.stamp(name) for name in self.code}
        changed = {name for name, stamp in self.code.items() if now[name] != stamp}
        if not changed:
            return self
        kept = {name: each for name, each in self.kept.items() if each[0] is not None and changed.isdisjoint(each[0])}
        return Results(now, self.shared, kept)
