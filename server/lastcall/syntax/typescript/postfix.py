"""Sees through a fault of the grammar, which lets a postfix `!` or `<T>(...)` take in the operators before it.

It reads `a && f()!.b` as `(a && f())!.b`, and `await f<T>(x)` as `(await f)<T>(x)`.
"""

from tree_sitter import Node

from lastcall.syntax.document import field, parts

_OPERATIONS = ("await_expression", "binary_expression", "unary_expression")


def true_parent(node: Node) -> Node | None:
    outer = node
    while outer.parent and outer.parent.type in _OPERATIONS and outer.parent.end_byte == node.end_byte:
        outer = outer.parent
        if is_misread(outer):
            return outer.parent
    return node.parent


def is_misread(node: Node) -> bool:
    """Without parentheses, an operation is never what a postfix applies to."""
    return node.type in _OPERATIONS and node.parent is not None and head(node.parent) == node


def true_start(node: Node) -> tuple[int, bool]:
    """Where a chain of members and calls starts, and whether it has taken in an `await` just before that."""
    is_awaited = False
    while first := head(node):
        node = first
        while node.type in _OPERATIONS:
            is_awaited, node = node.type == "await_expression", parts(node)[-1]
    return node.start_byte, is_awaited


def head(node: Node) -> Node | None:
    """What a member, a call or a `!` is applied to."""
    if node.type == "non_null_expression":
        return parts(node)[0]
    return field(node, "object") or field(node, "function")
