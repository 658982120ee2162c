"""A recorded warning, and how its place is found again for as long as its statement is unchanged."""

from hashlib import blake2b

from msgspec import Struct
from tree_sitter import Node

from lastcall.syntax.document import field, span_of
from lastcall.syntax.source import Source
from lastcall.text import Span, encode

_STATEMENT_ENDINGS = ("_statement", "_declaration", "_definition", "elif_clause", "decorator")


class Anchor(Struct, frozen=True):
    """`fingerprint` covers the statement, the name's place in it, and the names of the definitions around it."""

    name: str
    fingerprint: str
    line: int
    # Which of the places with this fingerprint it is, and how many there are.
    index: int
    count: int


class RecordedWarning(Struct, frozen=True, kw_only=True):
    """One warning at one place, as the record keeps it. All of it is untrusted."""

    # From the project's top, with forward slashes.
    path: str
    anchor: Anchor
    # False if the run gave only the line, and the name is a guess.
    is_exact: bool
    package: str
    # The package's version in the run. None for a warning of the project's own.
    version: str | None
    # The dotted name of what is deprecated, or Node's code for it.
    name: str
    category: str
    message: str
    # A digest of the command, which may itself hold a secret.
    command: str


def anchor_at(source: Source, name: Node) -> Anchor:
    word, fingerprint = source.string(name), _fingerprint(source, name)
    alike = [node.start_byte for node in _places(source, word, fingerprint)]
    index = sum(start < name.start_byte for start in alike)
    return Anchor(word, fingerprint, name.start_point.row + 1, index, len(alike))


def located(source: Source, anchor: Anchor) -> Node | None:
    """None if the statement has changed or gone."""
    alike = _places(source, anchor.name, anchor.fingerprint)
    if 0 <= anchor.index < anchor.count == len(alike):
        return alike[anchor.index]
    # One of several equal statements has come or gone, and only the line can tell which is meant.
    return next((node for node in alike if node.start_point.row + 1 == anchor.line), None)


def statement_of(source: Source, node: Node) -> Node:
    around = [node, *source.ancestors(node)]
    return next((outer for outer in around if outer.type.endswith(_STATEMENT_ENDINGS)), node)


def head_of(statement: Node) -> Span:
    """A statement without its block."""
    block = field(statement, "body") or field(statement, "consequence")
    return Span(statement.start_byte, block.start_byte) if block else span_of(statement)


def _places(source: Source, word: str, fingerprint: str) -> list[Node]:
    return [node for node in source.occurrences(word) if _fingerprint(source, node) == fingerprint] if word else []


def _fingerprint(source: Source, name: Node) -> str:
    """Indentation and line ends do not count."""
    start, end = head_of(statement_of(source, name))
    scopes = [source.string(field(outer, "name")) for outer in source.ancestors(name) if field(outer, "body")]
    pieces = [source.text[start, name.start_byte], source.text[name.start_byte, end], *filter(None, scopes)]
    return blake2b(encode("\0".join("".join(piece.split()) for piece in pieces)), digest_size=8).hexdigest()
