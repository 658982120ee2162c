"""Writes new code in the style of the code around it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from lastcall.syntax.document import descendants, span_of
from lastcall.syntax.source import Source
from lastcall.syntax.typescript.nodes import STRINGS
from lastcall.text import Span, insertion

_FIRST_INDENT = re.compile(rb"^([ \t]*+)[^\r\n]*\{[\r\n]+\1(\t| +)[^\s*]", re.MULTILINE)
_FIRST_STRING = re.compile(rb"""(?:from |require\(|\(|: |= )(['"])""")


class MemberText(NamedTuple):
    """The text of one member of an object literal, with the comments above it and beside it."""

    text: str
    above: Sequence[str] = ()
    beside: Sequence[str] = ()


def indent_unit(source: Source) -> str:
    found = _FIRST_INDENT.search(source.text.data)
    return found[2].decode() if found else "  "


def quoted(source: Source, text: str) -> str:
    found = _FIRST_STRING.search(source.text.data)
    quote = found[1].decode() if found else '"'
    return f"{quote}{text}{quote}"


def operand_text(source: Source, node: Node, text: str) -> str:
    return text if source.is_primary(node) else f"({text})"


def indented(source: Source, node: Node, extra: str) -> str:
    """The node's text with its later lines moved to the right, except where they are part of a string."""
    text = source.text
    lines = range(text.line_of(node.start_byte) + 1, text.line_of(node.end_byte) + 1)
    strings = [span_of(inner) for inner in descendants(node) if inner.type in STRINGS] if lines else []
    starts = [start for start, end in map(text.line_span, lines) if start < end]
    edits = [insertion(at, extra) for at in starts if not any(s.start < at < s.end for s in strings)]
    return text.rewritten(span_of(node), edits)


def comments_by_member(source: Source, literal: Node) -> dict[Node, MemberText]:
    """Each comment goes with the member on its line, or else with the next one."""
    found: dict[Node, MemberText] = {}
    above: list[str] = []
    last: Node | None = None
    for child in literal.named_children:
        if child.type != "comment":
            found[child], above, last = MemberText("", above), [], child
        elif last and _follows(source, last, child):
            found[last] = found[last]._replace(beside=[*found[last].beside, source.string(child)])
        else:
            above.append(source.string(child))
    if last and above:
        found[last] = found[last]._replace(above=[*found[last].above, *above])
    return found


def object_text(source: Source, members: Sequence[MemberText], indent: str | None, trailing_comma: bool = True) -> str:
    """An object literal that starts on a line with this indentation, or one on a single line."""
    if indent is None:
        return "{ " + ", ".join(" ".join([*each.above, each.text, *each.beside]) for each in members) + " }"
    lines: list[str] = []
    for number, member in enumerate(members, 1):
        comma = "," if trailing_comma or number < len(members) else ""
        lines += [*member.above, " ".join([member.text + comma, *member.beside])]
    lead = source.text.newline + indent
    return "{" + "".join(lead + indent_unit(source) + line for line in lines) + lead + "}"


def spans_lines(source: Source, node: Node) -> bool:
    return not source.text.line_around(node.start_byte).contains(span_of(node))


def _follows(source: Source, member: Node, comment: Node) -> bool:
    on_its_line = source.text.line_around(member.end_byte).touches(Span(comment.start_byte, comment.start_byte))
    is_past_comma = b"," in source.text.data[member.end_byte : comment.start_byte]
    return on_its_line and (source.text.ends_line(comment.end_byte) or not is_past_comma)
