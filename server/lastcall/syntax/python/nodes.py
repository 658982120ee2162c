"""Kinds of node, and questions about a node that need no scopes."""

import ast
import warnings

from tree_sitter import Node

from lastcall.syntax.document import Document, field, parts
from lastcall.syntax.terms import Argument, Call

FUNCTIONS = frozenset({"function_definition", "lambda"})
COMPREHENSIONS = frozenset(
    {"dictionary_comprehension", "generator_expression", "list_comprehension", "set_comprehension"}
)
STRINGS = frozenset({"string", "concatenated_string"})
OPERATORS = {
    "__add__": "+",
    "__and__": "&",
    "__or__": "|",
    "__sub__": "-",
    "__mul__": "*",
    "__matmul__": "@",
    "__truediv__": "/",
    "__floordiv__": "//",
    "__pow__": "**",
    "__lshift__": "<<",
    "__rshift__": ">>",
    "__mod__": "%",
    "__xor__": "^",
}
# Functions of asyncio that give what their first argument gives.
AWAITERS = frozenset({"create_task", "ensure_future", "shield", "wait_for"})

NOT_LITERAL = object()

_LITERALS = STRINGS | {
    "dictionary",
    "false",
    "float",
    "integer",
    "list",
    "none",
    "set",
    "true",
    "tuple",
    "unary_operator",
}
# Helpers that call their first argument with the rest.
_FORWARDERS = frozenset({"partial", "to_thread"})
_PURE_LEAVES = frozenset(
    {"ellipsis", "false", "float", "identifier", "integer", "lambda", "none", "true"}
    | {"string_content", "string_end", "string_start", "type_conversion"}
)
_PURE_PARTS = STRINGS | {
    "attribute",
    "binary_operator",
    "boolean_operator",
    "comparison_operator",
    "conditional_expression",
    "dictionary",
    "format_expression",
    "format_specifier",
    "interpolation",
    "list",
    "not_operator",
    "pair",
    "parenthesized_expression",
    "set",
    "slice",
    "subscript",
    "tuple",
    "unary_operator",
}
_PURE_BUILTINS = frozenset({"bool", "float", "int", "len", "repr", "str"})
_PRIMARY = (
    STRINGS
    | COMPREHENSIONS
    | {"attribute", "call", "dictionary", "false", "identifier", "list", "none", "set", "subscript", "true"}
    | {"parenthesized_expression", "tuple"}
)


def unwrapped(node: Node) -> Node:
    while node.type == "parenthesized_expression" and (inside := parts(node)):
        node = inside[0]
    return node


def wrapped(node: Node) -> Node:
    while (parent := node.parent) and parent.type == "parenthesized_expression":
        node = parent
    return node


def operator(node: Node) -> str:
    token = field(node, "operator")
    return token.type if token else ""


def last_name(source: Document, node: Node | None) -> str:
    """`c` of `a.b.c`."""
    return source.string(field(node, "attribute") or node)


def decorators(source: Document, definition: Node) -> list[Node]:
    parent = definition.parent
    if parent is None or parent.type != "decorated_definition":
        return []
    return [inner for piece in parts(parent) if piece.type == "decorator" for inner in parts(piece)]


def class_of(function: Node) -> Node | None:
    """The class whose method this is."""
    node = function.parent
    if node is not None and node.type == "decorated_definition":
        node = node.parent
    owner = node.parent if node else None
    return owner if owner is not None and owner.type == "class_definition" else None


def call_of(source: Document, node: Node) -> Call | None:
    """`node` as a call, if it is one."""
    callee, given = field(node, "function"), field(node, "arguments")
    if node.type != "call" or callee is None or given is None:
        return None
    return Call(node, callee, _arguments(source, parts(given) if given.type == "argument_list" else [given]))


def call(source: Document, callee: Node) -> Call | None:
    outer = wrapped(callee)
    parent = outer.parent
    if parent is None:
        return None
    if parent.type == "call":
        return call_of(source, parent) if field(parent, "function") == outer else None
    helper = parent.parent if parent.type == "argument_list" else None
    if helper and last_name(source, field(helper, "function")) in _FORWARDERS and parts(parent)[0] == outer:
        return Call(helper, outer, _arguments(source, parts(parent)[1:]), indirect=True)
    return None


def is_partial(source: Document, call: Call) -> bool:
    """Whether the call is only prepared here, so that more arguments may follow."""
    return call.indirect and last_name(source, field(call.node, "function")) == "partial"


def entries(source: Document, literal: Node) -> list[Argument] | None:
    literal = unwrapped(literal)
    if literal.type != "dictionary":
        return None
    found = []
    for pair in parts(literal):
        key = field(pair, "key")
        name = literal_text(source, key) if key else None
        found.append(Argument(pair, field(pair, "value") or pair, None, name, key, name is None))
    return found


def keywords(_source: Document, call: Call) -> list[Argument]:
    return [argument for argument in call.arguments if argument.keyword]


def literal_text(source: Document, node: Node) -> str | None:
    value = literal(source, node) if node.type in STRINGS else None
    return value if isinstance(value, str) else None


def literal(source: Document, node: Node) -> object:
    """The value that is written out here, or else NOT_LITERAL."""
    if unwrapped(node).type not in _LITERALS:
        return NOT_LITERAL
    try:
        with warnings.catch_warnings(action="ignore"):  # an invalid escape is the author's business
            return ast.literal_eval(f"({source.string(node)})")
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return NOT_LITERAL


def is_pure(source: Document, node: Node) -> bool:
    stack = [node]
    while stack:
        node = stack.pop()
        if node.type in _PURE_PARTS:
            stack += parts(node)
        elif node.type == "call" and source.string(field(node, "function")) in _PURE_BUILTINS:
            stack += parts(field(node, "arguments"))
        elif node.type not in _PURE_LEAVES:
            return False
    return True


def is_primary(_source: Document, node: Node) -> bool:
    return node.type in _PRIMARY


def is_assigned(_source: Document, expression: Node) -> bool:
    parent = expression.parent
    if parent is not None and parent.type in ("pattern_list", "tuple_pattern", "delete_statement"):
        return True
    return parent is not None and parent.type == "assignment" and field(parent, "left") == expression


def assigned_value(source: Document, target: Node) -> Node | None:
    """What an assignment gives this target. `a, b = x, y` counts as two assignments."""
    parent = target.parent
    if parent is None or parent.type not in ("pattern_list", "tuple_pattern"):
        return field(parent, "right")
    given = field(parent.parent, "right") if parent.parent and parent.parent.type == "assignment" else None
    targets, values = parts(parent), _items(source, given) if given else []
    is_paired = len(targets) == len(values) and not any("splat" in node.type for node in targets + values)
    return values[targets.index(target)] if is_paired else None


def _items(source: Document, node: Node) -> list[Node]:
    """The expressions that give a tuple its items, also by way of `await asyncio.gather(...)`."""
    gathered = call_of(source, parts(node)[-1]) if node.type == "await" and parts(node) else None
    if gathered and last_name(source, gathered.callee) == "gather":
        return [argument.node for argument in gathered.arguments if not argument.keyword]
    return parts(node) if node.type in ("expression_list", "tuple") else []


def _arguments(source: Document, nodes: list[Node]) -> list[Argument]:
    arguments = []
    counted = True
    for position, node in enumerate(nodes):
        if node.type == "keyword_argument":
            name = field(node, "name")
            arguments.append(Argument(node, field(node, "value") or node, None, source.string(name), name))
        elif node.type in ("list_splat", "dictionary_splat"):
            counted = False
            arguments.append(Argument(node, (parts(node) or [node])[0], unpacked=True))
        else:
            arguments.append(Argument(node, node, position if counted else None))
    return arguments
