"""What a TypeScript or JavaScript expression shows of its value."""

from contextlib import suppress

from tree_sitter import Node

from lastcall.syntax.document import Document, field, parts
from lastcall.syntax.terms import Written
from lastcall.syntax.typescript.nodes import FUNCTIONS, STRINGS, literal_text

_BY_TYPE = {
    "false": Written("boolean", False),
    "null": Written("none"),
    "object": Written("object"),
    "true": Written("boolean", True),
    "undefined": Written("none"),
    **dict.fromkeys(FUNCTIONS, Written("function")),
    "array_type": Written("list"),
    "function_type": Written("function"),
}
_BY_TYPE_NAME = {
    "boolean": Written("boolean"),
    "number": Written("number"),
    "string": Written("string"),
    **dict.fromkeys(("Date", "Error", "RegExp", "URL"), Written("object")),
}
# What these construct may be called.
_CALLABLE_CLASSES = ("Function", "Proxy")


def written(source: Document, node: Node) -> Written | None:
    """`node` is an expression or a type annotation. A cast hides the value, as it does from the compiler."""
    while node.type in ("parenthesized_expression", "type_annotation") and (inside := parts(node)):
        node = inside[0]
    if node.type in STRINGS:
        return Written("string", literal_text(source, node))
    if node.type in ("predefined_type", "type_identifier"):
        return _BY_TYPE_NAME.get(source.string(node))
    if node.type == "new_expression":
        return None if source.string(field(node, "constructor")) in _CALLABLE_CLASSES else Written("object")
    if node.type == "array":
        items = parts(node)
        return Written("list", items=None if any(item.type == "spread_element" for item in items) else items)
    if node.type == "number":
        with suppress(ValueError):
            return Written("number", float(source.string(node)))
        return Written("number")
    return _BY_TYPE.get(node.type)
