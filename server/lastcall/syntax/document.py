"""A file's text with its syntax tree, parsed on first use and incrementally after an edit."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Self

from tree_sitter import Language, Node, Parser, Tree

from lastcall.model import LimitError
from lastcall.text import Edit, Span, Text, decode, encode, in_order

MAX_BYTES = 16 * 1024 * 1024
MAX_LINES = 500_000
MAX_DEPTH = 1000

_LONE_CR = re.compile(rb"\r(?!\n)")


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise LimitError(f"The file is larger than the limit of {MAX_BYTES >> 20} MiB.")


def span_of(node: Node) -> Span:
    return Span(node.start_byte, node.end_byte)


def replacement(node: Node, text: str) -> Edit:
    return Edit(node.start_byte, node.end_byte, text)


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra or child.is_error] if node else []


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def has_token(node: Node, token: str) -> bool:
    return any(child.type == token and not child.is_named for child in node.children)


def within(node: Node, outer: Node | None) -> bool:
    return outer is not None and outer.start_byte <= node.start_byte and node.end_byte <= outer.end_byte


def descendants(node: Node) -> Iterator[Node]:
    """`node` and everything under it, in source order. Never use it on a whole file."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        stack += reversed(node.children)


class Document(ABC):
    """Immutable: an edit makes a new document, so whatever is cached here stays true."""

    line_comment: str

    def __init__(self, path: Path, text: Text, stale_tree: Tree | None = None) -> None:
        self.path = path
        self.text = text
        self._tree = stale_tree
        # Whether the text holds each text or pattern that has been looked for.
        self.searched: dict[str | re.Pattern[bytes], bool] = {}

    @staticmethod
    @abstractmethod
    def grammar() -> Language: ...

    @cached_property
    def root(self) -> Node:
        self.check_limits()
        data = self.parser_input()
        # The grammars do not take a lone CR for a line end.
        data = _LONE_CR.sub(b"\n", data) if b"\r" in data else data
        parser = Parser(self.grammar())
        self._tree = parser.parse(data, self._tree) if self._tree else parser.parse(data)
        return self._tree.root_node

    @cached_property
    def stamp(self) -> str:
        """The same for two documents with the same text."""
        return blake2b(self.text.data, digest_size=8).hexdigest()

    @property
    def is_parsed(self) -> bool:
        return "root" in vars(self)

    def parser_input(self) -> bytes:
        return self.text.data

    def check_limits(self) -> None:
        check_size(len(self.text.data))
        if len(self.text.data) > MAX_LINES and len(self.text.line_starts) > MAX_LINES:
            raise LimitError(f"The file is longer than the limit of {MAX_LINES:,} lines.")

    def edited(self, edits: Sequence[Edit]) -> Self:
        tree = self._tree.copy() if self._tree else None
        if tree:
            for edit in reversed(in_order(edits)):
                self._shift(tree, edit)
        return type(self)(self.path, self.text.edited(edits), tree)

    def string(self, node: Node | None) -> str:
        if node is None:
            return ""
        start, end = node.byte_range
        return decode(self.text.data[start:end])

    def node_at(self, span: Span) -> Node:
        return self.root.descendant_for_byte_range(*span) or self.root

    def ancestors(self, node: Node) -> list[Node]:
        """Innermost first. Found from the top, since each `.parent` is itself a walk from the top."""
        chain: list[Node] = []
        current: Node | None = self.root
        while current is not None and current != node:
            if len(chain) == MAX_DEPTH:
                raise LimitError(f"The code is nested deeper than the limit of {MAX_DEPTH} levels.")
            chain.append(current)
            current = current.child_with_descendant(node)
        return chain[::-1]

    def enclosing(self, node: Node, types: Iterable[str]) -> Node | None:
        return next((outer for outer in self.ancestors(node) if outer.type in types), None)

    @cached_property
    def error_count(self) -> int:
        count, stack = 0, [self.root]
        while stack:
            node = stack.pop()
            broken = [child for child in node.children if child.has_error]
            count += node.is_error or (node.has_error and not broken)
            stack += broken
        return count

    def comments(self, span: Span) -> list[Span]:
        """The comments that `span` holds or cuts into."""
        found, stack = [], [self.node_at(span)]
        while stack:
            node = stack.pop()
            if node.start_byte < span.end and span.start < node.end_byte:
                if node.type == "comment":
                    found.append(span_of(node))
                else:
                    stack += node.children
        return sorted(found)

    @abstractmethod
    def is_broken(self, span: Span) -> bool:
        """Whether the statement around `span` fails to parse."""

    def _shift(self, tree: Tree, edit: Edit) -> None:
        row, column = start = self.text.position(edit.start, "utf-8")
        new = Text(encode(edit.text))
        rows, columns = new.position(len(new.data), "utf-8")
        new_end = (row + rows, columns if rows else column + columns)
        old_end = self.text.position(edit.end, "utf-8")
        tree.edit(edit.start, edit.end, edit.start + len(new.data), start, old_end, new_end)
