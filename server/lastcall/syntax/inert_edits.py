"""Tells an edit that cannot change what has been worked out from a file, so that the work need not be done again.

A source records what is asked of it. An edit is inert if it stays inside one token or a run of simple statements,
leaves the tree around that as it was, and changes the answer to nothing that was asked.
"""

from tree_sitter import Node

from lastcall.syntax.document import span_of
from lastcall.syntax.embedded.base import EmbeddedSource
from lastcall.syntax.source import Source
from lastcall.text import Difference, Span

_TOKENS = frozenset(
    {"identifier", "property_identifier", "shorthand_property_identifier", "type_identifier", "jsx_text"}
    | {"comment", "string_content", "string_fragment", "number", "integer", "float"}
)
_BLOCKS = frozenset({"block", "statement_block", "module", "program"})
_SIMPLE = frozenset({"expression_statement", "lexical_declaration", "comment"})
# Whether a block ends in one of these is looked at without reading any text.
_EXITS = ("return", "raise", "throw", "break", "continue")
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
    """The part of the old text that may mean something else now. None if the effect may reach further."""
    if before.root.has_error != after.root.has_error:
        return None
    reshaped = before.reshaped(after, difference)
    if not reshaped and _is_inside_token(before, after, difference):
        return difference.old
    # An ignore comment covers a line, and the edit may move code onto it or off it.
    if b"lastcall:" in before.text.data:
        return None
    old, new = _statements_at(before, difference.old), _statements_at(after, difference.new)
    if old is None or new is None:
        return None
    start, end = min(old.start, new.start), max(old.end, new.end - difference.growth)
    return Span(start, end) if all(map(Span(start, end + difference.growth).contains, reshaped)) else None


def _is_inside_token(before: Source, after: Source, difference: Difference) -> bool:
    start, end = difference.old
    # What is typed at the end of a token belongs to the token before the cursor.
    for token in (before.node_at(Span(start, end)), before.node_at(Span(max(start - 1, 0), end))):
        if token.type in _TOKENS and span_of(token).contains(difference.old):
            span = Span(token.start_byte, token.end_byte + difference.growth)
            twin = after.node_at(span)
            if twin.type == token.type and span_of(twin) == span:
                return not (_has_directive(before, token) or _has_directive(after, twin))
    return False


def _statements_at(source: Source, span: Span) -> Span | None:
    """The span, widened to the statements that it cuts into. None unless all of those are simple."""
    node = source.node_at(span)
    block = next((each for each in (node, *source.ancestors(node)) if each.type in _BLOCKS), None)
    if block is None or block.has_error:
        return None
    (start, end), previous = span, None
    for child in block.children:
        if child.end_byte <= span.start:
            previous = child
        elif child.start_byte < span.end:
            if child.type not in _SIMPLE or _has_directive(source, child):
                return None
            start, end = min(start, child.start_byte), max(end, child.end_byte)
        else:
            break
    if previous and (
        previous.type.startswith(_EXITS) or (previous.type == "comment" and _has_directive(source, previous))
    ):
        return None
    return Span(start, end)


def _has_directive(source: Source, node: Node) -> bool:
    return any(source.text.data.find(directive, *span_of(node)) >= 0 for directive in _DIRECTIVES)
