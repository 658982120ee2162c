"""Finds the operators of Python code that call a given method, as `a + b` calls `a.__add__(b)`."""

from collections.abc import Iterator

from tree_sitter import Node

from lastcall.syntax.document import Document, field, parts
from lastcall.syntax.names import Reference
from lastcall.syntax.terms import Member
from lastcall.text import Span

_BINARY = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "matmul": "@",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "lshift": "<<",
    "rshift": ">>",
    "and": "&",
    "or": "|",
    "xor": "^",
}
_COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
_UNARY = {"neg": "-", "pos": "+", "invert": "~"}

# By a method's name, the type of the node that calls it and that node's sign.
OPERATOR_METHODS = {
    **{f"__{name}__": ("binary_operator", sign) for name, sign in _BINARY.items()},
    **{f"__i{name}__": ("augmented_assignment", f"{sign}=") for name, sign in _BINARY.items()},
    **{f"__{name}__": ("comparison_operator", sign) for name, sign in _COMPARISONS.items()},
    **{f"__{name}__": ("unary_operator", sign) for name, sign in _UNARY.items()},
    "__getitem__": ("subscript", "["),
}


def operator_references(source: Document, method: str) -> Iterator[Reference]:
    """A reference to the method at the sign of each operation that calls it. Nothing if no operator does."""
    if method not in OPERATOR_METHODS:
        return
    kind, sign = OPERATOR_METHODS[method]
    start = -1
    while (start := source.text.data.find(sign.encode(), start + 1)) >= 0:
        token = source.node_at(Span(start, start + len(sign)))
        operation = token.parent
        if token.type == sign and operation and operation.type == kind and _is_one_call(operation):
            receiver = parts(operation)[0]
            yield Reference("member", token, method, operation, Member(receiver, method), receiver)


def operands(reference: Reference) -> list[Node] | None:
    """What an operator hands to its method. None if the reference is a name, and no operator."""
    return None if reference.node.is_named else parts(reference.expression)[1:]


def _is_one_call(operation: Node) -> bool:
    """False for `a < b < c`, for `a[b, c]`, and for a subscript that is assigned or deleted."""
    outer = operation.parent
    is_target = outer is not None and (
        outer.type == "delete_statement" or (outer.type == "assignment" and field(outer, "left") == operation)
    )
    return len(parts(operation)) <= 2 and not is_target
