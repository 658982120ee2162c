"""TOML, in which a table may be spelled as a header, inline or with dotted keys."""

import json
from functools import cache, cached_property

import tomli
import tree_sitter_toml
from tree_sitter import Language, Node

from lastcall.model import KeyPath, LimitError
from lastcall.syntax import lists
from lastcall.syntax.document import parts, span_of
from lastcall.syntax.manifest.base import Entry, Manifest, SyntaxFault
from lastcall.syntax.manifest.json5 import MAX_NESTING
from lastcall.text import Edit, Span

_KEYS = ("bare_key", "quoted_key", "dotted_key")
_HEADERS = ("table", "table_array_element")


class TomlManifest(Manifest):
    line_comment = "#"

    @staticmethod
    @cache
    def grammar() -> Language:
        return Language(tree_sitter_toml.language())

    def read(self) -> Entry:
        top = Entry(Span(0, 0), span_of(self.root), children={})
        self._fill(top, self.root, 0)
        return top

    def syntax_fault(self) -> SyntaxFault | None:
        try:
            tomli.loads(self.text[self.text.content_start, len(self.text.data)])
        except tomli.TOMLDecodeError as error:
            return SyntaxFault(error.lineno, f"Not valid TOML: {error.msg}.")
        except (ValueError, RecursionError) as error:
            return SyntaxFault(1, f"Not valid TOML: {error}.")
        return None

    def setting(self, key: str | KeyPath, value: object) -> list[Edit] | None:
        entry = self.get(key)
        if entry is None or entry.children is not None:
            return None
        text = json.dumps(value, ensure_ascii=False)
        keeps_quote = self.text[entry.value_span].startswith("'") and not {"'", "\\"} & set(text)
        return [Edit(*entry.value_span, f"'{value}'" if keeps_quote and isinstance(value, str) else text)]

    def dropping(self, entry: Entry) -> list[Edit]:
        edits = []
        for node in self._spelled_by[entry]:
            if node.parent is not None and node.parent.type == "inline_table":
                pairs = parts(node.parent)
                doomed = [index for index, pair in enumerate(pairs) if pair in self._spelled_by[entry]]
                edits += lists.removing(self.text, [lists.list_item(pair) for pair in pairs], doomed)
                continue
            # A table's node runs on over the comments that introduce the next one.
            last = [child for child in node.children if child.type != "comment"][-1]
            edit = lists.deletion(self.text, Span(node.start_byte, _value_end(last)))
            line = self.text.line_of(edit.end)
            if node.type in _HEADERS and self.text.starts_line(edit.end) and self.text.ends_line(edit.end):
                edit = Edit(edit.start, self.text.after_line(line), "")
            edits.append(edit)
        return list(dict.fromkeys(edits))

    @cached_property
    def _spelled_by(self) -> dict[Entry, list[Node]]:
        """The headers and pairs whose key names an entry, or passes through it."""
        return {}

    def _fill(self, table: Entry, node: Node, depth: int) -> None:
        if depth > MAX_NESTING:
            raise LimitError(f"The file is nested deeper than the limit of {MAX_NESTING} levels.")
        for piece in parts(node):
            inside = parts(piece)
            if piece.is_error:
                self._fill(table, piece, depth + 1)
            elif piece.type in _HEADERS and inside:
                entry = self._descend(table, inside[0], piece)
                if piece.type == "table_array_element" and entry.children is not None:
                    entry.is_array = True
                    element = Entry(span_of(inside[0]), span_of(piece), children={})
                    entry.children[len(entry.children)] = element
                    entry = element
                self._fill(entry, piece, depth + 1)
            elif piece.type == "pair" and len(inside) > 1:
                self._assign(self._descend(table, inside[0], piece), inside[-1], depth + 1)

    def _descend(self, entry: Entry, key: Node, spelling: Node) -> Entry:
        names, stack = [], [key]
        while stack:
            node = stack.pop()
            if node.type == "dotted_key":
                stack += reversed(parts(node))
            elif node.type in _KEYS:
                names.append(node)
        for node in names:
            if entry.is_array and entry.values:
                entry = entry.values[-1]
            name = self.string(node) if node.type == "bare_key" else str(self._scalar(node))
            entry.children = entry.children or {}
            entry = entry.children.setdefault(name, Entry(span_of(node), span_of(spelling), children={}))
            self._spelled_by.setdefault(entry, []).append(spelling)
        return entry

    def _assign(self, entry: Entry, value: Node, depth: int) -> None:
        entry.value_span = span_of(value)
        if value.type == "inline_table":
            self._fill(entry, value, depth)
        elif value.type == "array" and depth <= MAX_NESTING:
            entry.is_array, entry.children = True, {}
            for index, element in enumerate(parts(value)):
                entry.children[index] = Entry(span_of(element), span_of(element), children={})
                self._assign(entry.children[index], element, depth + 1)
        else:
            entry.scalar, entry.children = self._scalar(value), None

    def _scalar(self, node: Node) -> object:
        try:
            return tomli.loads(f"value = {self.string(node)}")["value"]
        except (ValueError, RecursionError):
            return None


def _value_end(node: Node) -> int:
    return parts(node)[-1].end_byte if node.type == "pair" else node.end_byte
