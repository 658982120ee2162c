"""A file before and after a fix, and the way from a position in one to the same position in the other."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from tree_sitter import Node

from lastcall.deprecations.drafts import FileDraft
from lastcall.syntax.source import Source
from lastcall.text import Edit, Span

# How often one name is looked at in one edit. Only generated code has it more often.
_MAX_MENTIONS = 50


class BeforeAndAfter:
    def __init__(self, before: Source, after: Source, edits: Sequence[Edit], file: FileDraft) -> None:
        self.before = before
        self.after = after
        self.file = file
        # In order, each with the span that its text has afterwards.
        self.edits: list[tuple[Edit, Span]] = []
        shift = 0
        for edit in edits:
            self.edits.append((edit, Span(edit.start + shift, edit.end + shift + edit.growth)))
            shift += edit.growth
        # Also what the fix sets out to change though its spelling stays, as when a builtin gets an import.
        self.rewritten = {edit.span for edit in file.edits}
        self._ends = [edit.end for edit in edits]

    def counterpart(self, node: Node) -> Node | None:
        """The same word afterwards. None if an edit touched it."""
        index = bisect_right(self._ends, node.start_byte)
        if index < len(self.edits) and self.edits[index][0].start < node.end_byte:
            return None
        shift = self.edits[index - 1][1].end - self._ends[index - 1] if index else 0
        found = self.after.node_at(Span(node.start_byte + shift, node.end_byte + shift))
        return found if self.after.string(found) == self.before.string(node) else None

    @cached_property
    def words(self) -> list[tuple[list[Node], list[Node]]]:
        """For each edit, the identifiers that it removes and those that it writes."""
        return [
            (list(identifiers(self.before, edit.span)), list(identifiers(self.after, span)))
            for edit, span in self.edits
        ]


def identifiers(source: Source, span: Span) -> Iterator[Node]:
    stack = [source.node_at(span)] if span.start < span.end else []
    seen: Counter[str] = Counter()
    while stack:
        node = stack.pop()
        if node.child_count == 0:
            seen[name := source.string(node)] += 1
            if "identifier" in node.type and seen[name] <= _MAX_MENTIONS:
                yield node
            continue
        # A statement is one of thousands in its block, so the others are not listed.
        cursor = node.walk()
        has_child = cursor.goto_first_child_for_byte(span.start) is not None
        while has_child and cursor.node and cursor.node.start_byte < span.end:
            if cursor.node.end_byte > span.start:
                stack.append(cursor.node)
            has_child = cursor.goto_next_sibling()
