"""Ignore comments: `lastcall: ignore[pack/id]`, perhaps with `until=YYYY-MM-DD`."""

import re
from dataclasses import dataclass, field
from datetime import date

from tree_sitter import Node

from lastcall.syntax.document import Document, span_of
from lastcall.syntax.embedded.base import EmbeddedSource
from lastcall.text import Edit, Span, decode, insertion

_COMMENT = re.compile(rb"lastcall:[ \t]*ignore\[([^\]\r\n]*)\](?:[ \t]+until=([^\s*]*))?")
# Another tool's comment, which may have to stay directly above its line.
_DIRECTIVE = re.compile(r"disable|ignore|expect-error|suppress|fixme|noinspection|nosem", re.IGNORECASE)
# A line that starts inside one of these would take a comment for content.
_TEXT_NODES = frozenset({"comment", "jsx_element", "string", "template_string"})
_EMBEDDED_CODE = frozenset({"jsx_expression", "template_substitution"})
_TAGS = frozenset({"jsx_opening_element", "jsx_self_closing_element"})


@dataclass
class Ignore:
    """Covers its own line, or the next line of code when it has a line to itself."""

    span: Span
    line: int
    codes: list[str]
    until: str | None
    used: set[str] = field(default_factory=set)

    @property
    def last_day(self) -> date | None:
        try:
            return date.fromisoformat(self.until or "")
        except ValueError:
            return None

    def is_active(self, today: date) -> bool:
        return self.until is None or (self.last_day is not None and today <= self.last_day)


def ignores_in(document: Document) -> list[Ignore]:
    text, found = document.text, []
    for mark in _COMMENT.finditer(text.data):
        span = Span(*mark.span())
        for comment in document.comments(span)[:1]:
            codes = [code.strip() for code in decode(mark[1]).split(",")]
            until = None if mark[2] is None else decode(mark[2])
            found.append(Ignore(span, _covered_line(document, comment), codes, until))
    return found


def ignoring(document: Document, span: Span, code: str) -> Edit | None:
    """The edit that hides a finding. None where a comment cannot go."""
    line = document.text.line_of(span.start)
    for ignore in ignores_in(document):
        if ignore.line == line and ignore.until is None:
            return insertion(ignore.span.end - 1, f", {code}")
    comment = f"lastcall: ignore[{code}]"
    return comment_above(document, span.start, comment) or _comment_beside(document, span, comment)


def unignoring(document: Document, span: Span, code: str) -> Edit | None:
    """The edit that takes a rule out of the ignore at `span`, and the comment too if nothing else is left of it."""
    text = document.text
    ignore = next((each for each in ignores_in(document) if each.span == span and code in each.codes), None)
    if ignore is None:
        return None
    if others := [each for each in ignore.codes if each != code]:
        start, end = (text.data.index(bracket, span.start) for bracket in (b"[", b"]"))
        return Edit(start + 1, end, ", ".join(others))
    comment = document.comments(span)[0]
    before, after = text[comment.start, span.start], text[span.end, comment.end]
    if before.strip("#/* \t") or after.strip("*/ \t\r"):
        # The rest may be another tool's directive.
        return Edit(span.start - len(before) + len(before.rstrip("# \t") or before), span.end, "")
    if _is_alone(document, comment):
        start = max(text.line_around(comment.start).start, text.content_start)
        return Edit(start, text.after_line(text.line_of(comment.end - 1)), "")
    end = min(comment.end, text.line_around(span.end).end)
    return Edit(len(text.data[: comment.start].rstrip(b" \t")) if text.ends_line(end) else comment.start, end, "")


def comment_above(document: Document, offset: int, comment: str) -> Edit | None:
    """Puts the comment on a line of its own, above any directives for the line at `offset`."""
    text = document.text
    # A JSON file may be read by a strict parser too.
    if document.path.suffix == ".json":
        return None
    line = text.line_of(offset)
    while line and (directive := _directive_on(document, line - 1)):
        if not _is_alone(document, directive):
            if "next" in text[directive]:
                return None
            break
        line = text.line_of(directive.start)
    start = max(text.line_starts[line], text.content_start)
    # As after `<script>`, or after a notebook's `%time`.
    follows_markup = isinstance(document, EmbeddedSource) and any(
        mask.span.start < offset and start < mask.span.end for mask in document.masks
    )
    if follows_markup or (line and text[text.line_span(line - 1)].endswith("\\")):
        return None
    holder = _text_around(document, start) if line else None
    if holder is None:
        written = f"{document.line_comment} {comment}"
    elif holder.type == "jsx_element" and not _joins_words(document, holder, start):
        written = f"{{/* {comment} */}}"
    else:
        return None
    return insertion(start, f"{text.indent_at(offset)}{written}{text.newline}")


def _comment_beside(document: Document, span: Span, comment: str) -> Edit | None:
    """On the finding's own line: at its end, or else inside the code around the finding."""
    text, line = document.text, document.text.line_of(span.start)
    end = text.line_span(line).end
    if document.path.suffix == ".json":
        return None
    if document.line_comment == "#":
        is_free = not text[text.line_span(line)].endswith("\\") and _text_around(document, end) is None
        return insertion(end, f"  # {comment}") if is_free else None
    node = document.node_at(span)
    for outer in reversed(document.ancestors(node)):
        if outer.type in _EMBEDDED_CODE and text.line_of(outer.start_byte) == line:
            return insertion(outer.children[0].end_byte, f"/* {comment} */ ")
    node = document.enclosing(node, ("string",)) or node
    is_in_code = node.end_byte <= end and _text_around(document, node.end_byte) is None
    return insertion(node.end_byte, f" /* {comment} */") if is_in_code else None


def _text_around(document: Document, offset: int) -> Node | None:
    """The string, comment or JSX element whose text holds `offset`. None if it lies in code."""
    node = document.node_at(Span(offset - 1, offset))
    for outer in (node, *document.ancestors(node)):
        if outer.start_byte < offset < outer.end_byte:
            if outer.type in _TEXT_NODES:
                return outer
            if outer.type in _EMBEDDED_CODE | _TAGS:
                return None
    return None


def _joins_words(document: Document, element: Node, offset: int) -> bool:
    """JSX reads a line break between two runs of text as a space, which a comment there would take away."""
    markup = [span_of(child) for child in element.children if child.type.endswith(("_element", "_expression"))]
    before = max((span.end for span in markup if span.end <= offset), default=offset)
    after = min((span.start for span in markup if span.start >= offset), default=offset)
    return bool(document.text[before, offset].strip() and document.text[offset, after].strip())


def _directive_on(document: Document, line: int) -> Span | None:
    comments = document.comments(document.text.line_span(line))
    return comments[-1] if comments and _DIRECTIVE.search(document.text[comments[-1]]) else None


def _is_alone(document: Document, comment: Span) -> bool:
    """Whether the comment has its lines to itself, but for the braces that JSX needs around it."""
    text = document.text
    before = text[text.line_around(comment.start).start, comment.start].strip(" \t\ufeff")
    after = text[comment.end, text.line_around(comment.end).end].strip()
    return (before, after) in (("", ""), ("{", "}"))


def _covered_line(document: Document, comment: Span) -> int:
    text = document.text
    if not _is_alone(document, comment):
        return text.line_of(comment.start)
    line = text.line_of(max(comment.start, comment.end - 1)) + 1
    while line < len(text.line_starts) - 1:
        content = text.line_span(line)
        if text[content].strip() and not any(_is_alone(document, other) for other in document.comments(content)):
            break
        line += 1
    return line
