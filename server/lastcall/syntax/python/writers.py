"""Writes Python imports and expressions."""

from collections.abc import Sequence

from tree_sitter import Node

from lastcall.model import LastcallError
from lastcall.syntax.document import field, has_token, parts, replacement, within
from lastcall.syntax.names import ImportStatement, NewItem
from lastcall.syntax.python.imports import STATEMENTS
from lastcall.syntax.python.nodes import FUNCTIONS, wrapped
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call
from lastcall.syntax.writers import ExpressionWriter, ImportWriter
from lastcall.text import Edit, Span, insertion

_UNFIT = "The new code cannot stand inside this f-string. Move the expression out of it first."


class PythonImportWriter(ImportWriter):
    def __init__(self, source: Source) -> None:
        self.source = source

    def first_import_offset(self) -> int:
        offset = self.source.text.content_start
        for index, node in enumerate(self.source.root.named_children):
            is_docstring = node.type == "expression_statement" and [n.type for n in parts(node)] == ["string"]
            if is_docstring or node.type == "future_import_statement" or (node.type == "comment" and index < 2):
                offset = self.source.text.after_line(self.source.text.line_of(node.end_byte))
            elif node.type != "comment":
                break
        return offset

    def may_merge(self, into: ImportStatement, beside: ImportStatement | None) -> bool:
        if beside is None:
            return True
        if into.node.parent != beside.node.parent:
            return False
        between = [
            node
            for node in parts(into.node.parent)
            if beside.node.end_byte <= node.start_byte and node.end_byte <= into.node.start_byte
        ]
        return all(node.type in STATEMENTS for node in between)

    def item_text(self, statement: ImportStatement, item: NewItem) -> str:
        return _item_text(item)

    def import_text(self, module: str, items: Sequence[NewItem], like: ImportStatement | None) -> str:
        if items[0].name:
            return f"from {module} import {', '.join(map(_item_text, items))}"
        return (
            f"import {module}" if items[0].local == module.partition(".")[0] else f"import {module} as {items[0].local}"
        )

    def retargeting(self, statement: ImportStatement, module: str) -> Edit:
        start, end = statement.module_span
        # `from.old import x` has no space to spare.
        before = "" if self.source.text.data[start - 1 : start].isspace() else " "
        after = " " if self.source.text.data[end : end + 1].isalpha() else ""
        return Edit(start, end, before + module + after)


class PythonExpressionWriter(ExpressionWriter):
    def __init__(self, source: Source) -> None:
        self.source = source

    def awaiting(self, call: Call) -> list[Edit] | None:
        owner = self.source.enclosing(call.node, FUNCTIONS | {"class_definition", "generator_expression"})
        if owner is None or owner.type != "function_definition" or not within(call.node, field(owner, "body")):
            return None
        parent = call.node.parent
        outer = wrapped(call.node).parent
        if outer is not None and outer.type == "await":
            return []
        if parent is not None and parent.type in ("attribute", "call", "subscript") and parts(parent)[0] == call.node:
            return [insertion(call.node.start_byte, "(await "), insertion(call.node.end_byte, ")")]
        return [insertion(call.node.start_byte, "await ")]

    def renaming(self, use: Node, name: str) -> Edit:
        return replacement(use, name)

    def fitted(self, edit: Edit) -> list[Edit]:
        """Before Python 3.12, code in an f-string holds no quote of that string, no backslash and no line break."""
        fields = self._fields_around(edit.span)
        if not fields:
            return [edit]
        text, old = edit.text, self.source.text[edit.span]
        for quote in {_quote_of(self.source, each) for each in fields}:
            # Code that already uses the quote inside is written for 3.12.
            if quote in text and quote not in old:
                other = "'" if quote[0] == '"' else '"'
                if any(other in inner or "\\" in inner for inner in text.split(quote)[1::2]):
                    raise LastcallError(_UNFIT)
                text = text.replace(quote, other)
        is_unfit = any(quote in text and quote not in old for quote in (_quote_of(self.source, f) for f in fields))
        if is_unfit or any(mark in text and mark not in old for mark in "\\#\n"):
            raise LastcallError(_UNFIT)
        # Two braces in a row stand for a brace.
        before = " " if text.startswith("{") and edit.start == fields[0].start_byte + 1 else ""
        after = " " if before and edit.end == fields[0].end_byte - 1 else ""
        return [edit._replace(text=before + text + after)]

    def is_printed(self, span: Span) -> bool:
        return any(has_token(each, "=") for each in self._fields_around(span))

    def _fields_around(self, span: Span) -> list[Node]:
        if not self.source.has_text("{"):
            return []
        around = self.source.ancestors(self.source.node_at(span))
        return [node for node in around if node.type in ("interpolation", "format_expression")]


def _quote_of(source: Source, inner: Node) -> str:
    string = source.enclosing(inner, ("string",))
    return source.string(string.children[-1]) if string else '"'


def _item_text(item: NewItem) -> str:
    return item.name if item.name == item.local else f"{item.name} as {item.local}"
