"""Removes from and adds to comma-separated lists, keeping their layout and comments."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from lastcall.syntax.document import span_of
from lastcall.text import Edit, Span, Text, insertion


class ListItem(NamedTuple):
    span: Span
    comma: Span | None


def list_item(node: Node) -> ListItem:
    after = node.next_sibling
    while after is not None and after.type in ("comment", "line_continuation"):
        after = after.next_sibling
    return ListItem(span_of(node), span_of(after) if after is not None and after.type == "," else None)


def removing(text: Text, items: Sequence[ListItem], doomed: Collection[int]) -> list[Edit]:
    if any(text[a.span.end, b.span.start].strip(", \t\r\n") == "\\" for a, b in pairwise(items)):
        return _removing_across_backslashes(items, doomed)
    cuts = [span for index in doomed for span in items[index] if span]
    kept = [item for index, item in enumerate(items) if index not in doomed]
    if kept and kept[-1].comma and items[-1].comma is None:
        cuts.append(kept[-1].comma)
    runs: list[Span] = []
    for cut in sorted(cuts):
        if runs and not text.data[runs[-1].end : cut.start].strip(b" \t"):
            cut = Span(runs.pop().start, cut.end)
        runs.append(cut)
    return [deletion(text, run) for run in runs]


def _removing_across_backslashes(items: Sequence[ListItem], doomed: Collection[int]) -> list[Edit]:
    """Each item goes with the gap after it, and those at the end with the gap before them."""
    last_kept = max((index for index in range(len(items)) if index not in doomed), default=0)
    inner = [Edit(items[index].span.start, items[index + 1].span.start, "") for index in doomed if index < last_kept]
    tail = Edit(items[last_kept].span.end, items[-1].span.end, "")
    return [*inner, tail] if tail.start < tail.end else inner


def deletion(text: Text, span: Span) -> Edit:
    """Delete `span` with the blanks on one side of it, or its lines if nothing else is on them."""
    data, (start, end) = text.data, span
    if text.starts_line(start) and text.ends_line(end):
        return Edit(max(text.line_around(start).start, text.content_start), text.after_line(text.line_of(end)), "")
    following = data[end : text.line_around(end).end]
    closes = following.lstrip(b" \t")[:1] in b")]}"
    if text.starts_line(start) or (data[end - 1 : end] == b"," and not closes):
        return Edit(start, end + len(following) - len(following.lstrip(b" \t")), "")
    preceding = data[text.line_around(start).start : start]
    return Edit(start - len(preceding) + len(preceding.rstrip(b" \t")), end, "")


def appending(text: Text, last: ListItem, new: Sequence[str], line_comment: str) -> list[Edit]:
    """Add items after `last`: on lines of their own if it has one, else beside it."""
    end = (last.comma or last.span).end
    line_end = text.line_around(end).end
    rest = text[end, line_end].strip()
    if not text.starts_line(last.span.start) or (rest and not rest.startswith(line_comment)):
        return [insertion(last.span.end, "".join(f", {item}" for item in new))]
    lead = text.newline + text.indent_at(last.span.start)
    lines = ",".join(lead + item for item in new)
    if last.comma:
        return [insertion(line_end, f"{lines},")]
    if line_end == end:
        return [insertion(end, f",{lines}")]
    return [insertion(end, ","), insertion(line_end, lines)]
