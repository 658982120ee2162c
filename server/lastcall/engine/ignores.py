"""Ignore comments: `lastcall: ignore[pack/id]`, perhaps with `until=YYYY-MM-DD`."""

import re
from dataclasses import dataclass, field
from datetime import date

from lastcall.languages.document import Document
from lastcall.text import Edit, Span, decode, insertion

_COMMENT = re.compile(rb"lastcall:[ \t]*ignore\[([^\]\r\n]*)\](?:[ \t]+until=([^\s*]*))?")
# A line that starts inside one of these would take a comment for content.
_TEXT_NODES = frozenset({"comment", "jsx_element", "string", "template_string"})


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
    for mark in _COMMENT.finditer(text.data) if b"lastcall:" in text.data else ():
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
    return comment_above(document, span.start, f"lastcall: ignore[{code}]")


def comment_above(document: Document, offset: int, comment: str) -> Edit | None:
    text = document.text
    # A JSON file may be read by a strict parser too.
    if document.path.suffix == ".json":
        return None
    line = text.line_of(offset)
    start = max(text.line_starts[line], text.content_start)
    if line:
        before = document.node_at(Span(start - 1, start))
        in_text = any(node.type in _TEXT_NODES for node in (before, *document.ancestors(before)))
        if in_text or text[text.line_span(line - 1)].endswith("\\"):
            return None
    return insertion(start, f"{text.indent_at(offset)}{document.line_comment} {comment}{text.newline}")


def _covered_line(document: Document, comment: Span) -> int:
    text = document.text
    line = text.line_of(comment.start)
    before = text[text.line_starts[line], comment.start].strip(" \t\ufeff")
    if before or not text.ends_line(comment.end):
        return line
    line = text.line_of(max(comment.start, comment.end - 1)) + 1
    while line < len(text.line_starts) - 1:
        content = text[text.line_span(line)].strip()
        if content and not content.startswith(document.line_comment):
            break
        line += 1
    return line
