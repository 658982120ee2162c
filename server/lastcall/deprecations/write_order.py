"""Orders the writes of a fix across files, so that the code works after each of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lastcall.model import FileEdits
from lastcall.syntax import CODE_TYPES
from lastcall.text import Edit

# A function, by its file and where it starts. The code outside any function starts at -1.
Function = tuple[Path, int]


@dataclass
class WriteOrder:
    """A function may become async only once its callers await it. To await one that is not yet does no harm."""

    callers: dict[Function, set[Function]] = field(default_factory=lambda: defaultdict(set))
    owners: dict[tuple[Path, Edit], Function] = field(default_factory=dict)

    def absorb(self, other: "WriteOrder") -> None:
        for function, callers in other.callers.items():
            self.callers[function] |= callers
        self.owners |= other.owners

    def steps(self, changes: Sequence[FileEdits]) -> Iterator[FileEdits]:
        """The changes, manifests first and callees last. Where calls lead back to a file, part of it comes early."""
        pending = {change.path: change for change in sorted(changes, key=lambda each: _is_code(each.path))}
        waiting = set(self.callers).union(*self.callers.values())
        while pending:
            ready = {path: self._ready(path, waiting) for path in pending}
            whole = next((path for path in pending if ready[path] == {f for f in waiting if f[0] == path}), None)
            # With none ready, functions in two files call each other, and no order helps.
            part = None if whole else next((path for path in pending if ready[path]), None)
            if part:
                waiting -= ready[part]
                change = pending[part]
                owners = ((edit, self.owners.get((part, edit))) for edit in change.edits)
                yield FileEdits(part, change.before, tuple(e for e, owner in owners if owner and owner not in waiting))
            else:
                path = whole or next(iter(pending))
                waiting = {function for function in waiting if function[0] != path}
                yield pending.pop(path)

    def _ready(self, path: Path, waiting: set[Function]) -> set[Function]:
        """The file's functions that no function in another file is still waiting to call, directly or not."""
        ready = {function for function in waiting if function[0] == path}
        while blocked := {each for each in ready if (self.callers.get(each, set()) & waiting) - ready}:
            ready -= blocked
        return ready


def _is_code(path: Path) -> bool:
    return path.suffix in CODE_TYPES and path.name != "setup.py"
