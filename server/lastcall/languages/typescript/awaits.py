"""Puts `await` before a call, with only the parentheses and semicolon that it needs."""

from tree_sitter import Node

from lastcall.languages.document import Document, field, has_token, within
from lastcall.languages.source import Source
from lastcall.languages.terms import Call
from lastcall.languages.typescript.nodes import FIELDS, FUNCTIONS, operator, wrapped
from lastcall.text import Edit, insertion

_STATEMENT_LISTS = ("program", "statement_block", "switch_case", "switch_default")
_ENDS_IN_BLOCK = frozenset(
    {"class_declaration", "function_declaration", "interface_declaration", "statement_block", "try_statement"}
    | {"for_in_statement", "for_statement", "if_statement", "switch_statement", "while_statement"}
)


def awaiting(source: Source, call: Call) -> list[Edit] | None:
    """Does not ask whether the function around the call is async: the caller may be making it so."""
    owner = source.enclosing(call.node, FUNCTIONS | FIELDS | {"class_static_block", "internal_module"})
    if owner is not None and not (owner.type in FUNCTIONS and within(call.node, field(owner, "body"))):
        return None
    if call.node.type == "new_expression":
        return None
    if is_awaited(call):
        return []
    start, end = call.node.start_byte, call.node.end_byte
    chained = _chained(call.node)
    if chained is None:
        return [insertion(start, "await ")]
    link, last = chained
    closing = ")"
    if _is_optional(call.node) and link.type != "binary_expression" and not _has_question_dot(link):
        # The parentheses end the optional chain, so the rest of it needs a `?.` of its own.
        closing = ")?" if link.type == "member_expression" else ")?."
    return [insertion(start, f"{_separator(source, call.node)}(await "), insertion(max(end, last), closing)]


def is_awaited(call: Call) -> bool:
    parent = wrapped(call.node).parent
    return call.callee.type == "await_expression" or (parent is not None and parent.type == "await_expression")


def _chained(node: Node) -> tuple[Node, int] | None:
    """The expression that binds tighter to `node` than `await` would, and where the `)` goes."""
    parent = node.parent
    if parent is None:
        return None
    if parent.type == "non_null_expression":
        outer = _chained(parent)
        # `await f()!` would assert that the promise is there, not its value.
        return (outer[0] if outer and _is_optional(node) else parent, node.end_byte)
    head = field(parent, "object") or field(parent, "function") or field(parent, "constructor")
    if head == node or (operator(parent) == "**" and field(parent, "left") == node):
        return parent, node.end_byte
    return None


def _has_question_dot(node: Node) -> bool:
    return node.type == "non_null_expression" or any(c.type in ("optional_chain", "?.") for c in node.children)


def _is_optional(node: Node | None) -> bool:
    while node is not None and node.type.endswith("_expression") and node.type != "parenthesized_expression":
        if node.type != "non_null_expression" and _has_question_dot(node):
            return True
        node = field(node, "object") or field(node, "function")
    return False


def _separator(source: Document, node: Node) -> str:
    """In code without semicolons, a line that starts with `(` would call the line before it."""
    statement = source.enclosing(node, ("expression_statement",))
    if statement is None or statement.start_byte != node.start_byte:
        return ""
    before = statement.prev_named_sibling
    while before is not None and before.type == "comment":
        before = before.prev_named_sibling
    if before is None or statement.parent is None or statement.parent.type not in _STATEMENT_LISTS:
        return ""
    if before == field(statement.parent, "value") or has_token(before, ";"):
        return ""
    return "" if _ends_statement(before) else ";"


def _ends_statement(node: Node) -> bool:
    while node.type in _ENDS_IN_BLOCK or node.type in ("else_clause", "catch_clause", "finally_clause"):
        if node.type == "statement_block" or node.children[-1].type.endswith("_body"):
            return True
        node = node.children[-1]
    return has_token(node, ";")
