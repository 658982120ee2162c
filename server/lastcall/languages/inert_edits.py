"""Tells an edit that cannot change what has been worked out from a file, so that the work need not be done again.

A source records what is asked of it. An edit is inert if it stays inside one token or one simple statement, leaves
the tree around that as it was, and changes the answer to nothing that was asked.
"""

from tree_sitter import Node

from lastcall.languages.document import span_of
from lastcall.languages.embedded.base import EmbeddedSource
from lastcall.languages.source import Source
from lastcall.text import Difference, Span

_TOKENS = frozenset(
    {"identifier", "property_identifier", "shorthand_property_identifier", "type_identifier", "jsx_text"}
    | {"comment", "string_content", "string_fragment", "number", "integer", "float"}
)
_STATEMENTS = frozenset({"expression_statement", "lexical_declaration"})
# Ignore comments and JSDoc are found by pattern, which leaves no record.
_DIRECTIVES = (b"lastcall", b"@")


def is_inert(before: Source, after: Source, difference: Difference) -> bool:
    if difference.old.start == difference.old.end and not difference.growth:
        return True
    if isinstance(before, EmbeddedSource) or before.specifiers != after.specifiers:
        return False
    changed = _changed_part(before, after, difference) if before.is_parsed else difference.old
    if changed is None:
        return False
    return not before.was_read(changed) and before.answers_hold(after, changed, difference.growth)


def _changed_part(before: Source, after: Source, difference: Difference) -> Span | None:
    """The part of the old text that may mean something else now. None if that is not confined to one node."""
    if before.root.has_error != after.root.has_error:
        return None
    reshaped = before.reshaped(after, difference)
    start, end = difference.old
    # What is typed at the end of a token belongs to the token before the cursor.
    for span in (Span(start, end), Span(max(start - 1, 0), end)):
        token = before.node_at(span)
        if token.type in _TOKENS and not reshaped and (twin := _twin(token, after, difference)):
            return None if _has_directive(before, token) or _has_directive(after, twin) else difference.old
    statement = token if token.type in _STATEMENTS else before.enclosing(token, _STATEMENTS)
    twin = _twin(statement, after, difference) if statement else None
    if statement is None or twin is None or not all(map(span_of(twin).contains, reshaped)):
        return None
    return None if _has_directive(before, statement) or _has_directive(after, twin) else span_of(statement)


def _has_directive(source: Source, node: Node) -> bool:
    return any(source.text.data.find(directive, *span_of(node)) >= 0 for directive in _DIRECTIVES)


def _twin(node: Node, after: Source, difference: Difference) -> Node | None:
    """The node of the same type that holds the same text, as edited."""
    if not span_of(node).contains(difference.old):
        return None
    span = Span(node.start_byte, node.end_byte + difference.growth)
    twin: Node | None = after.node_at(span) if span.start < span.end else None
    while twin is not None and span_of(twin) == span:
        if twin.type == node.type:
            return twin
        twin = twin.parent
    return None
