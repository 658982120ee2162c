"""Reads the deprecations that JavaScript gives at run time, and tells where code is deprecated itself."""

import re

from tree_sitter import Node

from lastcall.syntax.deprecation_words import says_deprecated
from lastcall.syntax.document import Document, field, parts
from lastcall.syntax.typescript.summary_comments import deprecation, documents_code

# Node's `util.deprecate`, also as a compiler or the package `util-deprecate` spells it.
_WRAPS = re.compile(rb"(?:\(0, )?(?:[\w$]*util[\w$]*\.|require\(.(?:node:)?util.\)\.)?deprecate\)?")
_EMITS = re.compile(rb"(?:process\.)?emitWarning")


def runtime_deprecation(value: Node | None, data: bytes) -> str | None:
    """The message of `util.deprecate(f, message)`, or of a function whose own statements emit a deprecation."""
    if value is None:
        return None
    if given := _arguments_of(_WRAPS, value, data):
        return _message(given[1], data) if len(given) > 1 and given[0].type != "string" else None
    body = field(value, "body")
    if body is None or data.find(b"emitWarning", *body.byte_range) < 0:
        return None
    for statement in parts(body):
        given = _arguments_of(_EMITS, parts(statement)[0], data) if statement.type == "expression_statement" else []
        if given and says_deprecated(data[statement.start_byte : statement.end_byte]):
            return _message(given[0], data)
        if re.search(rb"\breturn\b", data[statement.start_byte : statement.end_byte]):
            break
    return None


def _arguments_of(callee: re.Pattern[bytes], call: Node, data: bytes) -> list[Node]:
    function = field(call, "function") if call.type == "call_expression" else None
    return parts(field(call, "arguments")) if function and callee.fullmatch(data, *function.byte_range) else []


def _message(node: Node, data: bytes) -> str:
    """The text of a string or of a sum of strings, with "…" for each piece that is computed."""
    pieces, pending = [], [node]
    while pending:
        each = pending.pop()
        if each.type in ("binary_expression", "string", "template_string"):
            pending += reversed(parts(each))
        elif each.type == "escape_sequence":
            character = chr(data[each.end_byte - 1])
            pieces.append(character if character in "'\"`" else " ")
        else:
            is_text = each.type == "string_fragment"
            pieces.append(data[each.start_byte : each.end_byte].decode(errors="replace") if is_text else "…")
    text = "".join(pieces)
    return text if text.strip("…") else ""


def expects_deprecation(source: Document, node: Node) -> bool:
    if b"@deprecated" not in source.text.data:
        return False
    comments = (outer.prev_sibling for outer in (node, *source.ancestors(node)))
    texts = (source.string(comment) for comment in comments if comment is not None and comment.type == "comment")
    return any(documents_code(text) and deprecation(text) is not None for text in texts)
