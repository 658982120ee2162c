"""Writes TypeScript and JavaScript imports and expressions."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from lastcall.syntax.document import field, parts, span_of
from lastcall.syntax.lists import list_item
from lastcall.syntax.names import ImportStatement, NewItem
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call
from lastcall.syntax.typescript import awaits
from lastcall.syntax.typescript.imports import BLOCKS
from lastcall.syntax.typescript.loads import loading_call
from lastcall.syntax.writers import ExpressionWriter, ImportWriter
from lastcall.text import Edit

_MAX_LIST_WIDTH = 50
# An attribute's string has entities, and no escapes.
_JSX_STRING = re.compile(r"""'[^'\\&]*'|"[^"\\&]*\"""")


class TypeScriptImportWriter(ImportWriter):
    def __init__(self, source: Source) -> None:
        self.source = source

    def first_import_offset(self) -> int:
        offset = self.source.text.content_start
        for node in self.source.root.named_children:
            inside = parts(node)
            is_directive = node.type == "expression_statement" and [n.type for n in inside] == ["string"]
            if node.type == "hash_bang_line" or is_directive or self.source.string(node).startswith(("///", "// @ts-")):
                offset = self.source.text.after_line(self.source.text.line_of(node.end_byte))
            elif node.type != "comment":
                break
        return offset

    def may_merge(self, into: ImportStatement, beside: ImportStatement | None) -> bool:
        form = beside.form if beside else "import"
        return into.form == form != "pattern" and (beside is None or into.node.parent == beside.node.parent)

    def item_text(self, statement: ImportStatement, item: NewItem) -> str:
        return _item_text(item, statement.form, statement.type_only)

    def import_text(self, module: str, items: Sequence[NewItem], like: ImportStatement | None) -> str | None:
        if like and (like.node.parent is None or like.node.parent.type not in BLOCKS):
            return None
        model = like or next(iter(self.source.top_imports), None)
        if like:
            form = like.form
        elif model:
            form = "pattern" if model.form == "pattern" else "import"
        else:
            has_word = self.source.has_word
            commonjs = self.source.path.suffix == ".cjs" or (
                (has_word("exports") or has_word("require")) and not has_word("export")
            )
            form = "pattern" if commonjs else "import"
        written = self.source.string(model.node) if model else '{ ;"'
        quote = (
            self.source.text[model.module_span.start - 1, model.module_span.start] if model and model.module else '"'
        )
        type_only = form != "pattern" and all(item.type_only for item in items)
        padding = " " if "{" not in written or written[written.index("{") + 1 :][:1].isspace() else ""
        texts = [_item_text(item, form, type_only) for item in items]
        names = (_stacked(self.source, like, texts) if like else None) or f"{{{padding}{', '.join(texts)}{padding}}}"
        path, end = f"{quote}{module}{quote}", ";" if ";" in written[-2:] else ""
        if form != "pattern":
            return f"{form} {'type ' if type_only else ''}{names} from {path}{end}"
        if model is None:
            return f"const {names} = require({path}){end}"
        if model.module is None or model.node.type not in ("lexical_declaration", "variable_declaration"):
            return None
        load = loading_call(self.source, field(parts(model.node)[0], "value"))
        loader = self.source.string(field(load, "function")).removeprefix("await ")
        waits = "await " if loader.rpartition(".")[2].startswith("import") else ""
        return f"{written.split()[0]} {names} = {waits}{loader}({path}){end}" if load else None

    def retargeting(self, statement: ImportStatement, module: str) -> Edit:
        return Edit(*statement.module_span, module)


class TypeScriptExpressionWriter(ExpressionWriter):
    def __init__(self, source: Source) -> None:
        self.source = source

    def awaiting(self, call: Call) -> list[Edit] | None:
        return awaits.awaiting(self.source, call)

    def separator(self, node: Node, start: int, opening: str) -> str:
        return awaits.separator(self.source, node, start, opening)

    def fitted(self, edit: Edit) -> list[Edit]:
        """The name of an element changes in both of its tags, and an attribute's code needs braces."""
        if not (self.source.has_text("</") or self.source.has_text("/>")):
            return [edit]
        node = self.source.node_at(edit.span)
        is_attribute_text = node.type == "string" and node.parent and node.parent.type == "jsx_attribute"
        if is_attribute_text and span_of(node) == edit.span and not _JSX_STRING.fullmatch(edit.text):
            return [edit._replace(text=f"{{{edit.text}}}")]
        tag = self.source.enclosing(node, ("jsx_opening_element", "jsx_closing_element"))
        name = field(tag, "name")
        if tag is None or name is None or not span_of(name).contains(edit.span):
            return [edit]
        other = field(field(tag.parent, "close_tag" if tag.type == "jsx_opening_element" else "open_tag"), "name")
        if other is None or self.source.string(other) != self.source.string(name):
            return [edit]
        shift = other.start_byte - name.start_byte
        return [edit, Edit(edit.start + shift, edit.end + shift, edit.text)]

    def renaming(self, use: Node, name: str) -> Edit:
        old, parent = self.source.string(use), use.parent
        if use.type == "shorthand_property_identifier":
            name = f"{old}: {name}"
        elif parent is not None and parent.type == "export_specifier" and field(parent, "alias") is None:
            name = f"{name} as {old}"
        return Edit(use.start_byte, use.end_byte, name)


def _stacked(source: Source, like: ImportStatement, names: list[str]) -> str | None:
    """One name to a line, if `like` is written so and the list is too long to read on one."""
    text, last = source.text, like.items[-1].node if like.items else None
    if last is None or not text.starts_line(last.start_byte) or len(", ".join(names)) <= _MAX_LIST_WIDTH:
        return None
    lines = ",".join(text.newline + text.indent_at(last.start_byte) + name for name in names)
    return f"{{{lines}{',' if list_item(last).comma else ''}{text.newline}{text.indent_at(like.node.start_byte)}}}"


def _item_text(item: NewItem, form: str, statement_is_type: bool) -> str:
    if form == "pattern":
        return item.name if item.name == item.local else f"{item.name}: {item.local}"
    name = item.name if item.name == item.local else f"{item.name} as {item.local}"
    return f"type {name}" if item.type_only and not statement_is_type else name
