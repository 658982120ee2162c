"""Tells where Python code uses something deprecated on purpose."""

import re

from tree_sitter import Node

from lastcall.syntax.document import Document, field, parts, within
from lastcall.syntax.python.nodes import decorators, last_name

# As in `pytest.warns`, `assertWarns`, `catch_warnings`, `deprecated` and `deprecated_call`.
_ABOUT_WARNINGS = re.compile(r"warn(s|ing)|deprecated", re.IGNORECASE)
_CATEGORY = re.compile(r"(Deprecation|Future|RemovedIn\w*)Warning")


def expects_deprecation(source: Document, node: Node) -> bool:
    return any(_excuses(source, outer, node) for outer in source.ancestors(node))


def _excuses(source: Document, outer: Node, node: Node) -> bool:
    match outer.type:
        case "with_statement":
            managers = (field(item, "value") for item in parts(parts(outer)[0]) if item.end_byte <= node.start_byte)
            return any(_is_about_warnings(source, manager) for manager in managers if manager)
        case "call" if within(node, field(outer, "arguments")):
            return _is_about_warnings(source, outer) and last_name(source, field(outer, "function")) != "warning"
        case "function_definition" | "class_definition":
            if any(_is_about_warnings(source, mark) for mark in decorators(source, outer)):
                return True
            return _warns(source, field(outer, "body"))
        case "module":
            return _warns(source, outer)
    return False


def _is_about_warnings(source: Document, expression: Node) -> bool:
    if expression.type == "as_pattern":
        expression = parts(expression)[0]
    return _ABOUT_WARNINGS.search(last_name(source, field(expression, "function") or expression)) is not None


def _warns(source: Document, block: Node | None) -> bool:
    """Whether one of the block's own statements issues a deprecation warning."""
    if block is None or source.text.data.find(b"warn", block.start_byte, block.end_byte) < 0:
        return False
    calls = (
        call for statement in parts(block) if statement.type == "expression_statement" for call in parts(statement)
    )
    return any(_is_deprecation_warning(source, call) for call in calls if call.type == "call")


def _is_deprecation_warning(source: Document, call: Node) -> bool:
    """As `warnings.warn(text, DeprecationWarning)` is, or a helper such as `warn_deprecated(text)`."""
    callee = field(call, "function")
    if not re.search(r"(?:^|_)warn(?:ing)?(?:_|$)", last_name(source, callee)):
        return False
    is_plain = last_name(source, callee) == "warn" and _CATEGORY.search(source.string(call)) is not None
    return is_plain or "deprecat" in source.string(callee)
