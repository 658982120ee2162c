"""Kinds of node, and questions about a node that need no scopes."""

import re
from collections.abc import Container

from tree_sitter import Node

from lastcall.syntax.document import Document, field, parts
from lastcall.syntax.terms import Argument, Call

FUNCTIONS = frozenset(
    {
        "arrow_function",
        "function_declaration",
        "function_expression",
        "generator_function",
        "generator_function_declaration",
        "method_definition",
    }
)
SIGNATURES = frozenset(
    {
        "abstract_method_signature",
        "call_signature",
        "construct_signature",
        "constructor_type",
        "function_signature",
        "function_type",
        "method_signature",
    }
)
CLASSES = frozenset({"class", "class_declaration", "abstract_class_declaration"})
FIELDS = frozenset({"field_definition", "public_field_definition"})
JSX_TAGS = frozenset({"jsx_opening_element", "jsx_self_closing_element"})
STRINGS = frozenset({"string", "template_string"})
CASTS = frozenset({"as_expression", "satisfies_expression", "type_assertion"})
WRAPPERS = CASTS | {"parenthesized_expression", "non_null_expression"}
VARIABLE_NAMES = frozenset({"identifier", "type_identifier", "shorthand_property_identifier"})

_LITERALS = frozenset({"string", "number", "true", "false", "null", "undefined", "regex"})
_PURE_PARTS = frozenset(
    {"array", "binary_expression", "member_expression", "object", "pair", "subscript_expression"}
    | {"template_string", "template_substitution", "ternary_expression", "unary_expression"}
)
_PURE_LEAVES = (_LITERALS | VARIABLE_NAMES | FUNCTIONS) | {
    "escape_sequence",
    "jsx_attribute",
    "optional_chain",
    "private_property_identifier",
    "property_identifier",
    "string_fragment",
    "this",
}
_PRIMARY = (_LITERALS - {"number"}) | {
    "array",
    "call_expression",
    "identifier",
    "member_expression",
    "non_null_expression",
    "parenthesized_expression",
    "shorthand_property_identifier",
    "subscript_expression",
    "template_string",
    "this",
}
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(\r\n|.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0"}


def operand(wrapper: Node) -> Node | None:
    inside = parts(wrapper)
    return (inside[-1] if wrapper.type == "type_assertion" else inside[0]) if inside else None


def unwrapped(node: Node) -> Node:
    """The expression inside any parentheses, casts and `!`."""
    while node.type in WRAPPERS and (inner := operand(node)):
        node = inner
    return node


def wrapped(node: Node) -> Node:
    """The expression with any parentheses, casts and `!` around it."""
    while (parent := node.parent) and parent.type in WRAPPERS and operand(parent) == node:
        node = parent
    return node


def unescaped(content: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if code := escape[1] or escape[2] or escape[3]:
            return chr(int(code, 16))
        return _ESCAPED.get(escape[4], escape[4].strip("\r\n"))

    if "\\" not in content:
        return content
    # Two escapes may be the halves of one character.
    return _ESCAPE.sub(character, content).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def literal_text(source: Document, node: Node) -> str | None:
    if node.type not in STRINGS or any(child.type == "template_substitution" for child in node.children):
        return None
    return unescaped(source.string(node)[1:-1])


def key_text(source: Document, key: Node | None) -> str | None:
    if key is not None and key.type == "computed_property_name":
        return next((literal_text(source, inner) for inner in parts(key)), None)
    if key is None:
        return None
    return literal_text(source, key) if key.type in STRINGS else source.string(key)


def key_node(member: Node) -> Node | None:
    """The name of a member of an object literal, class or type, or of a JSX attribute."""
    if member.type == "jsx_attribute":
        return member.named_child(0)
    if member.type.startswith("shorthand_property_identifier"):
        return member
    return field(member, "key") or field(member, "name") or field(member, "property")


def value_node(member: Node) -> Node | None:
    """The value that is written for a member. For a JSX attribute, that is inside any braces."""
    if member.type != "jsx_attribute":
        return field(member, "value")
    value = next(iter(parts(member)[1:]), None)
    return next(iter(parts(value)), None) if value and value.type == "jsx_expression" else value


def is_tag_name(node: Node, tags: Container[str] = JSX_TAGS) -> bool:
    return node.parent is not None and node.parent.type in tags and field(node.parent, "name") == node


def element_call(tag: Node) -> Call | None:
    """`<Panel open />` as the call `Panel({ open: true })`, which the JSX runtime makes."""
    component = field(tag, "name")
    return Call(tag, component, [Argument(tag, tag, 0)], indirect=True) if component else None


def operator(node: Node) -> str:
    token = field(node, "operator")
    return token.type if token else ""


def parameters(function: Node) -> list[Node]:
    single = field(function, "parameter")
    declared = [single] if single else parts(field(function, "parameters"))
    return [p for p in declared if (field(p, "pattern") or p).type != "this"]


def call_of(node: Node) -> Call | None:
    """`node` as a call, if it is one."""
    callee = field(node, "function") or field(node, "constructor")
    if node.type not in ("call_expression", "new_expression") or callee is None:
        return None
    given = field(node, "arguments")
    if given is not None and given.type != "arguments":
        return None
    arguments: list[Argument] = []
    counted = True
    for position, value in enumerate(parts(given)):
        unpacked = value.type == "spread_element"
        counted = counted and not unpacked
        arguments.append(Argument(value, value, position if counted else None, unpacked=unpacked))
    return Call(node, callee, arguments)


def call(_source: Document, callee: Node) -> Call | None:
    outer = wrapped(callee)
    parent = outer.parent
    if parent is not None and is_tag_name(callee):
        return element_call(parent)
    if parent is not None and parent.type == "await_expression":
        # The grammar reads `await f<T>(x)` as a call of `await f`.
        outer, parent = parent, parent.parent
    found = call_of(parent) if parent else None
    return found if found and found.callee == outer else None


def entries(source: Document, literal: Node) -> list[Argument] | None:
    literal = unwrapped(literal)
    if literal.type != "object" and literal.type not in JSX_TAGS:
        return None
    found = []
    for member in parts(literal) if literal.type == "object" else literal.children_by_field_name("attribute"):
        key = key_node(member)
        name = key_text(source, key)
        found.append(Argument(member, value_node(member) or member, None, name, key, name is None))
    return found


def keywords(source: Document, call: Call) -> list[Argument]:
    first = call.argument(0)
    return (entries(source, first.value) if first else None) or []


def is_pure(_source: Document, node: Node) -> bool:
    stack = [node]
    while stack:
        node = unwrapped(stack.pop())
        if node.type in _PURE_PARTS and operator(node) != "delete":
            stack += parts(node)
        elif node.type not in _PURE_LEAVES:
            return False
    return True


def is_primary(_source: Document, node: Node) -> bool:
    return node.type in _PRIMARY


def is_assigned(_source: Document, expression: Node) -> bool:
    outer = wrapped(expression)
    parent = outer.parent
    if parent is None:
        return False
    if parent.type in ("assignment_expression", "augmented_assignment_expression"):
        return field(parent, "left") == outer
    return parent.type == "unary_expression" and operator(parent) == "delete"
