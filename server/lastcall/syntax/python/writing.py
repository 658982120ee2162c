"""Writes new Python code in the style of the call that it goes into."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property

from tree_sitter import Node

from lastcall.model import LastcallError
from lastcall.syntax.source import Source
from lastcall.text import Edit

_LINE_LENGTH = 110


class Writer:
    def __init__(self, source: Source, call: Node) -> None:
        self._source = source
        self._call = call

    @cached_property
    def _quote(self) -> str:
        source = self._source
        # Before Python 3.12, an f-string cannot hold its own quotes.
        if source.enclosing(self._call, ("interpolation",)):
            raise LastcallError("The call is inside an f-string.")
        return next((character for character in source.string(self._call) if character in "'\""), '"')

    def literal(self, value: object) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(self.literal, value))}]"
        return json.dumps(value, ensure_ascii=False) if isinstance(value, str) and self._quote == '"' else repr(value)

    def value(self, node: Node) -> str:
        """The expression where any other could stand: as an argument, or as a value in a dictionary."""
        text = self._source.string(node)
        return f"({text})" if node.type == "named_expression" else text

    def operand(self, node: Node) -> str:
        text = self._source.string(node)
        return text if self._source.is_primary(node) or node.type in ("integer", "float") else f"({text})"

    def builtin(self, name: str, argument: str) -> str:
        if self._source.variable(self._call, name):
            raise LastcallError(f"The fix needs the built-in `{name}`, which is hidden here.")
        return f"{name}({argument})"

    def pair(self, key: str, code: str) -> str:
        return f"{self.literal(key)}: {code}"

    def item(self, key: str, value: object) -> str:
        return self.pair(key, self.literal(value))

    def dictionaries(self, items: Sequence[Sequence[str]], place: Node, lead: str) -> str:
        """A list of dictionaries. It is broken over lines if it is long and `place` has a line of its own."""
        text = self._source.text
        flat = [f"{{{', '.join(each)}}}" for each in items]
        indent = text.indent_at(place.start_byte)
        one_line = f"[{', '.join(flat)}]"
        is_short = len(indent + lead + one_line) <= _LINE_LENGTH
        if is_short or not text.starts_line(place.start_byte) or len(one_line.splitlines()) > 1:
            return one_line
        unit = "\t" if "\t" in indent else "    "
        lines = []
        for each, line in zip(items, flat, strict=True):
            fits = len(indent + unit + line) <= _LINE_LENGTH
            lines += [f"{line},"] if fits else ["{", *(f"{unit}{item}," for item in each), "},"]
        return (text.newline + indent).join(["[", *(unit + line for line in lines), "]"])

    def arguments(self, changes: Mapping[Node, Sequence[str]]) -> Edit:
        """Replace each of these arguments by none, one or several."""
        from lastcall.syntax.python import cst

        return cst.with_arguments(self._source, self._call.children[-1], changes)
