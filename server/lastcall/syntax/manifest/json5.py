"""JSON and JSON5, read with the JavaScript grammar and edited by span."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Self

from tree_sitter import Node

from lastcall.model import KeyPath, LimitError
from lastcall.syntax import lists
from lastcall.syntax.document import descendants, field, parts
from lastcall.syntax.lists import ListItem
from lastcall.syntax.manifest.base import Entry, Manifest, SyntaxFault, key_path
from lastcall.syntax.typescript.nodes import unescaped
from lastcall.syntax.typescript.source import JavaScriptSource
from lastcall.text import Edit, Span, insertion

MAX_NESTING = 100

_QUOTES = ("'", '"')
_WORDS = {"true": True, "false": False}
# The part of JavaScript that is JSON5.
_VALUES = frozenset({"string", "number", "true", "false", "null", "property_identifier"})
_CONTAINERS = frozenset({"object", "pair", "array"})
_NUMBER = re.compile(r"[+-]?(Infinity|NaN|[\d.][\w.+-]*)")


class JsonManifest(Manifest):
    """The parser sees the text in parentheses, so every node is one byte to the right of its text."""

    line_comment = "//"
    grammar = staticmethod(JavaScriptSource.grammar)

    def parser_input(self) -> bytes:
        return b"(" + self.text.data + b"\n)"

    def edited(self, edits: Sequence[Edit]) -> Self:
        return type(self)(self.path, self.text.edited(edits))

    def comments(self, span: Span) -> list[Span]:
        return [Span(c.start - 1, c.end - 1) for c in super().comments(Span(span.start + 1, span.end + 1))]

    def read(self) -> Entry:
        node = self.root
        # Half-typed, the top object may be an error node that still holds its pairs.
        while node.type != "object" and not any(child.type == "pair" for child in node.children) and parts(node):
            node = parts(node)[0]
        return self._table(node, Span(0, 0), 0)

    def syntax_fault(self) -> SyntaxFault | None:
        if not self.text[self.text.content_start, len(self.text.data)].strip():
            return SyntaxFault(1, "Not valid JSON: the file is empty.")
        node = self._first_error() if self.root.has_error else self._first_foreign_node()
        if node is None:
            return None
        start = min(self._span(node).start, len(self.text.data.rstrip()))
        reason = f'"{node.type}" is missing' if node.is_missing else "check the commas, quotes and brackets here"
        return SyntaxFault(self.text.line_of(start) + 1, f"Not valid JSON: {reason}.")

    def _first_error(self) -> Node:
        node = self.root
        while inner := next((child for child in node.children if child.has_error), None):
            node = inner
        # An object that is never closed becomes one error, which holds all that was right up to its end.
        is_unclosed = node.is_error and any(child.type == "{" for child in node.children)
        return node.children[-1] if is_unclosed else node

    def _first_foreign_node(self) -> Node | None:
        """Valid JavaScript that is no JSON5, such as a name in place of a value."""
        pending = [top for statement in parts(self.root) for brackets in parts(statement) for top in parts(brackets)]
        while pending:
            node = pending.pop()
            if node.type in _CONTAINERS:
                pending += reversed(parts(node))
            elif node.type not in _VALUES and not _NUMBER.fullmatch(self.text[self._span(node)]):
                return node
        return None

    def setting(self, key: str | KeyPath, value: object) -> list[Edit] | None:
        path, trail = key_path(key), self.trail(key)
        holder = trail[-1]
        if len(trail) > len(path):
            return [Edit(*holder.value_span, self.written(value, holder.key_span.start))]
        if holder.children is None or holder.is_array or self.root.has_error:
            return None
        name, *deeper = path[len(trail) - 1 :]
        for step in reversed(deeper):
            value = {step: value}
        return self.adding(holder, {name: value})

    def adding(self, holder: Entry, new: dict[str | int, object] | list[object]) -> list[Edit]:
        """Add members to an object, or items to an array."""
        last = holder.values[-1].siblings[-1] if holder.values else None
        if last is None:
            inside = Span(holder.value_span.start + 1, holder.value_span.end - 1)
            filled = self.written(new, holder.value_span.start)[1:-1]
            return [insertion(inside.start, filled) if self.text[inside].strip() else Edit(*inside, filled)]
        at = last.span.start
        inline = not self.text.starts_line(at)
        if isinstance(new, dict):
            texts = [self.pair(str(name), value, at, inline) for name, value in new.items()]
        else:
            texts = [self.written(value, at, inline) for value in new]
        return lists.appending(self.text, last, texts, self.line_comment)

    def dropping(self, entry: Entry) -> list[Edit]:
        return lists.removing(self.text, entry.siblings, [entry.siblings.index(entry.item)] if entry.item else [])

    def pair(self, name: str, value: object, at: int, inline: bool = False) -> str:
        bare = self._style[1] and re.fullmatch(r"[A-Za-z_$][\w$]*", name)
        return f"{name if bare else self.written(name, at)}: {self.written(value, at, inline)}"

    def written(self, value: object, at: int, inline: bool = False) -> str:
        """`value` in this file's style, for the line that holds offset `at`."""
        quote, _, unit = self._style
        indent, newline = self.text.indent_at(at), self.text.newline
        if isinstance(value, dict):
            pieces = [self.pair(name, inner, at, inline) for name, inner in value.items()]
        elif isinstance(value, list):
            pieces = [self.written(inner, at, inline) for inner in value]
            inline = inline or not any(isinstance(inner, dict) for inner in value)
        else:
            text = json.dumps(value, ensure_ascii=False)
            return f"'{text[1:-1]}'" if quote == "'" and isinstance(value, str) and "'" not in text else text
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        if inline or not unit or not pieces:
            return f"{opening}{', '.join(pieces)}{closing}"
        body = f",{newline}{indent}".join(pieces).replace(newline + indent, newline + indent + unit)
        return f"{opening}{newline}{indent}{unit}{body}{newline}{indent}{closing}"

    @cached_property
    def _style(self) -> tuple[str, bool, str]:
        """The quote, whether keys go without one, and one level of indentation."""
        first = next(iter(self.top.values), None)
        if first is None:
            return '"', False, ""
        at = first.key_span.start
        quote = next((node.type for node in descendants(self.root) if node.type in _QUOTES), '"')
        is_bare = not self.text[first.key_span].startswith(_QUOTES)
        return quote, is_bare, self.text.indent_at(at) if self.text.starts_line(at) else ""

    def _span(self, node: Node) -> Span:
        return Span(max(node.start_byte - 1, 0), min(node.end_byte - 1, len(self.text.data)))

    def _scalar(self, node: Node) -> object:
        text = self.text[self._span(node)]
        if node.type == "string":
            return unescaped(text[1:-1])
        return text if node.type == "property_identifier" else _WORDS.get(text)

    def _table(self, node: Node, key_span: Span, depth: int) -> Entry:
        if depth > MAX_NESTING:
            raise LimitError(f"The file is nested deeper than the limit of {MAX_NESTING} levels.")
        is_array = node.type == "array"
        children: dict[str | int, Entry] = {}
        siblings: list[ListItem] = []
        members = [inner for piece in parts(node) for inner in (parts(piece) if piece.is_error else [piece])]
        for member in members:
            key, value = (member, member) if is_array else (field(member, "key"), field(member, "value"))
            if key is None or value is None:
                continue
            if value.type in ("object", "array"):
                entry = self._table(value, self._span(key), depth + 1)
            else:
                entry = Entry(self._span(key), self._span(value), self._scalar(value))
            comma = lists.list_item(member).comma
            entry.item = ListItem(self._span(member), Span(comma.start - 1, comma.end - 1) if comma else None)
            entry.siblings = siblings
            siblings.append(entry.item)
            children[len(children) if is_array else str(self._scalar(key))] = entry
        return Entry(key_span, self._span(node), children=children, is_array=is_array)
