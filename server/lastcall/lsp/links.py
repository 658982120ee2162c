"""Works out which edits of a fix for the whole workspace stand or fall together."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lastcall.model import FileEdits, Fix
from lastcall.syntax import CODE_TYPES
from lastcall.text import Edit


class Linked(NamedTuple):
    """A fix that breaks the code if only some of it is applied."""

    title: str
    # Its share of the merged edits to each file.
    changes: list[FileEdits]
    # The files in which merging changed its edits, so that it may rest on any edit there.
    needs: list[Path]


def linked(fixes: Iterable[Fix], merged: Sequence[FileEdits]) -> Iterator[Linked]:
    """Each of `fixes` is as it would be alone, made for the same texts as `merged`."""
    by_path = {change.path: change for change in merged}
    shares = {
        fix: {own: _touched(by_path[own.path], own) for own in fix.changes if own.path in by_path}
        for fix in {fix.changes: fix for fix in fixes}.values()
    }
    claimed = {(own.path, edit) for share in shares.values() for own, edits in share.items() for edit in edits}
    # Merging made these, or a later round of fixes did.
    unclaimed = {path: {e for e in change.edits if (path, e) not in claimed} for path, change in by_path.items()}
    for fix, share in shares.items():
        changes, needs = [], []
        for own, edits in share.items():
            whole = by_path[own.path]
            edits |= unclaimed[own.path]
            changes.append(FileEdits(own.path, whole.before, tuple(edit for edit in whole.edits if edit in edits)))
            if own.path.suffix in CODE_TYPES and changes[-1].after.data != own.after.data:
                needs.append(own.path)
        if needs or sum(len(change.edits) for change in changes) > 1:
            yield Linked(fix.title, changes, needs)


def _touched(merged: FileEdits, own: FileEdits) -> set[Edit]:
    return {edit for edit in merged.edits if any(edit.span.touches(each.span) for each in own.edits)}
