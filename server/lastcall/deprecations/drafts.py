"""A fix before it is graded: what a change wants done, with its import lines still to be planned."""

from bisect import bisect_left, insort
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tree_sitter import Node

from lastcall.deprecations.write_order import WriteOrder
from lastcall.syntax.document import Document
from lastcall.syntax.names import ImportItem, NewItem
from lastcall.syntax.source import Source
from lastcall.text import Edit


@dataclass(frozen=True)
class NewImport:
    """A name to bring in, near `beside` and in its style. With no module, from the same value as `beside`.

    An item with an empty name is the Python module as a whole.
    """

    module: str | None
    item: NewItem
    beside: ImportItem | None = None


@dataclass(eq=False)
class FileDraft:
    document: Document
    edits: list[Edit] = field(default_factory=list)
    imports: list[NewImport] = field(default_factory=list)
    # Uses that no longer need an import. It goes with its last use, or at once if the use is None.
    dropped_uses: list[tuple[ImportItem, Node | None]] = field(default_factory=list)
    # Imports that stay when their last use goes.
    kept: set[ImportItem] = field(default_factory=set)
    _ordered: list[Edit] = field(default_factory=list)

    def replace_edits(self, edits: list[Edit]) -> None:
        self.edits, self._ordered = edits, []

    def ordered_edits(self) -> list[Edit]:
        """Kept between calls, since one draft may take on thousands of others."""
        if len(self._ordered) != len(self.edits):
            self._ordered = sorted(self.edits)
        return self._ordered

    def has(self, edit: Edit) -> bool:
        ordered = self.ordered_edits()
        index = bisect_left(ordered, edit)
        return ordered[index : index + 1] == [edit]

    def aliased(self) -> set[ImportItem]:
        """The imports that are replaced under the name that they had, so that their uses need no edit."""
        replaced = {item for item, use in self.dropped_uses if use is None}
        return {new.beside for new in self.imports if new.beside in replaced and new.item.local == new.beside.local}


@dataclass(eq=False)
class Draft:
    title: str
    files: dict[Path, FileDraft] = field(default_factory=dict)
    reasons: list[str] = field(default_factory=list)
    # The version of the pack's package that the fix needs, if that is above the floor.
    needs: str | None = None
    # Expressions that the fix evaluates less often, more often or in another order. The engine judges them.
    dropped: list[Node] = field(default_factory=list)
    repeated: list[Node] = field(default_factory=list)
    reordered: list[Node] = field(default_factory=list)
    # Where each function starts that the fix makes async.
    made_async: set[tuple[Path, int]] = field(default_factory=set)
    order: WriteOrder = field(default_factory=WriteOrder)

    @property
    def reach(self) -> str:
        """The end of the title, if the fix makes functions async."""
        functions = len(self.made_async)
        files = sum(isinstance(file.document, Source) for file in self.files.values())
        counted = f"{functions} function{'s' * (functions > 1)} async in {files} file{'s' * (files > 1)}"
        return f" and make {counted}" if functions else ""

    def of(self, document: Document) -> FileDraft:
        return self.files.setdefault(document.path, FileDraft(document))

    def edit(self, document: Document, *edits: Edit) -> "Draft":
        self.of(document).edits += edits
        return self

    def review(self, reason: str) -> "Draft":
        self.reasons.append(reason)
        return self

    def absorb(self, other: "Draft") -> None:
        """Take on another draft. What both do is done once."""
        for file in other.files.values():
            mine = self.of(file.document)
            ordered = mine.ordered_edits()
            for edit in [edit for edit in file.edits if not mine.has(edit)]:
                mine.edits.append(edit)
                insort(ordered, edit)
            mine.imports += file.imports
            mine.dropped_uses += file.dropped_uses
            mine.kept |= file.kept
        self.reasons += other.reasons
        self.dropped += other.dropped
        self.repeated += other.repeated
        self.reordered += other.reordered
        self.made_async |= other.made_async
        self.order.absorb(other.order)

    def conflicts(self, other: "Draft") -> bool:
        """Edits that both make are no conflict, unless they open brackets that each closes in a place of its own."""
        for path in self.files.keys() & other.files.keys():
            mine, theirs = self.files[path].ordered_edits(), set(other.files[path].edits)
            added = {edit for edit in theirs if not self.files[path].has(edit)}
            if any(edit.conflicts(known) for edit in added for known in _neighbours(mine, edit)):
                return True
            if len(added) < len(theirs) and _open_brackets(added):
                return True
        return False


def merged(drafts: Iterable[Draft]) -> tuple[Draft, list[Draft]]:
    """One draft that does as many of these as go together, and which those are."""
    together, taken = Draft("Fix all"), []
    aliased: set[ImportItem] = set()
    for draft in drafts:
        dropped_uses = [(item, use) for file in draft.files.values() for item, use in file.dropped_uses]
        # After `import new as old`, a use of `old` is right as it is.
        is_needless = any(use is not None and item in aliased for item, use in dropped_uses)
        if not is_needless and not together.conflicts(draft):
            together.absorb(draft)
            taken.append(draft)
            aliased.update(*(file.aliased() for file in draft.files.values()))
    return together, taken


def _neighbours(ordered: list[Edit], edit: Edit) -> list[Edit]:
    after = bisect_left(ordered, edit.start, key=lambda each: each.start)
    return ordered[max(after - 1, 0) : after + 1]


def _open_brackets(edits: set[Edit]) -> int:
    return sum(edit.text.count("(") - edit.text.count(")") for edit in edits if edit.start == edit.end)
