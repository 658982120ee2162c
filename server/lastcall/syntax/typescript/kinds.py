"""Whether an expression is a string or a number, as far as one file shows it."""

from typing import Literal

from tree_sitter import Node

from lastcall.syntax.document import field, parts
from lastcall.syntax.source import Source
from lastcall.syntax.typescript.nodes import STRINGS, operator, unwrapped

_MAX_DEPTH = 8
_TEXT_FUNCTIONS = ("JSON.stringify", "String")
_TEXT_METHODS = ("join", "toLowerCase", "toString", "toUpperCase", "trim")


def kind_of(source: Source, node: Node, depth: int = _MAX_DEPTH) -> Literal["string", "integer"] | None:
    """The kind as a pack's `equals_type` names it, where "integer" is any number. None if it is not known."""
    node = unwrapped(node)
    callee, sign = field(node, "function"), operator(node)
    if node.type in STRINGS or source.string(callee) in _TEXT_FUNCTIONS:
        return "string"
    if source.string(field(callee, "property")) in _TEXT_METHODS:
        return "string"
    if node.type == "number" or sign in ("-", "*", "/", "%"):
        return "integer"
    if source.string(field(node, "property")) in ("byteLength", "length"):
        return "integer"
    if depth and sign == "+" and node.type == "binary_expression":
        sides = {kind_of(source, side, depth - 1) for side in parts(node)}
        return "string" if "string" in sides else "integer" if sides == {"integer"} else None
    variable = source.variable(node) if depth and node.type == "identifier" else None
    held = variable.bindings[0].term if variable and len(variable.bindings) == 1 else None
    return kind_of(source, held, depth - 1) if isinstance(held, Node) else None
