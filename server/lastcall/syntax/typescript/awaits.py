"""Puts `await` before a call, with only the parentheses and semicolon that it needs."""

from collections.abc import Iterable
from typing import NamedTuple

from tree_sitter import Node

from lastcall.syntax.document import Document, field, has_token, parts, within
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call
from lastcall.syntax.typescript.nodes import FIELDS, FUNCTIONS, operator, wrapped
from lastcall.syntax.typescript.postfix import head, is_misread, true_parent, true_start
from lastcall.text import Edit, insertion

SPLIT_CHAIN = "The `await` splits an optional chain, so an absent result no longer throws."

_STATEMENT_LISTS = ("program", "statement_block", "switch_case", "switch_default")
_ENDS_IN_BLOCK = frozenset(
    {"class_declaration", "function_declaration", "interface_declaration", "statement_block", "try_statement"}
    | {"for_in_statement", "for_statement", "if_statement", "switch_statement", "while_statement"}
    | {"enum_declaration", "export_statement", "generator_function_declaration", "labeled_statement"}
)
_NO_AWAIT = dict.fromkeys(FIELDS, "a class field's initialiser") | {
    "class_static_block": "a static block",
    "decorator": "a decorator",
    "enum_declaration": "an enum",
    "formal_parameters": "a parameter default",
    "internal_module": "a namespace",
    "module": "a namespace",
}


class Awaited(NamedTuple):
    """A call to await. If it is `gathered`, it gives a list of promises."""

    call: Call
    gathered: bool = False


def forbidding_await(source: Source, node: Node) -> str | None:
    """The kind of place that `node` is in, if no `async` would allow an `await` there."""
    for outer in source.ancestors(node):
        if outer.type in _NO_AWAIT:
            return _NO_AWAIT[outer.type]
        if outer.type in FUNCTIONS:
            return None if within(node, field(outer, "body")) else "a method's computed name"
    return None


def awaiting(source: Source, call: Call) -> list[Edit] | None:
    """Does not ask whether the function around the call is async: the caller may be making it so."""
    if call.node.type == "new_expression" or forbidding_await(source, call.node):
        return None
    return awaiting_all(source, [Awaited(call)])


def awaiting_all(source: Source, calls: Iterable[Awaited]) -> list[Edit]:
    """Calls that start at one place, as in `a().b()`, share one insertion."""
    openings: dict[int, str] = {}
    closings: dict[int, str] = {}
    for call, gathered in sorted(calls, key=lambda awaited: -awaited.call.node.end_byte):
        opening, closing = ("Promise.all(", ")") if gathered else ("", "")
        is_done = is_awaited(call)
        if not is_done and (link := _binding_tighter(call.node)):
            opening, closing = f"(await {opening}", f"{closing})"
            closings |= _continued_chain(call.node, link)
        elif not is_done:
            opening = f"await {opening}"
        start, _ = true_start(call.node)
        if opening:
            openings[start] = (openings.get(start) or separator(source, call.node, start, opening)) + opening
        closings[call.node.end_byte] = closing + closings.get(call.node.end_byte, "")
    return [insertion(offset, text) for offset, text in [*openings.items(), *closings.items()] if text]


def is_awaited(call: Call) -> bool:
    if true_start(call.node)[1] and _binding_tighter(call.node) is None:
        return True
    parent = wrapped(call.node).parent
    return parent is not None and parent.type == "await_expression" and not is_misread(parent)


def keyword_gap(source: Document, offset: int) -> str:
    """Minified code has `return(x)=>y`, where a new keyword needs a space before it."""
    return " " if source.text.data[max(offset - 1, 0) : offset].isalpha() else ""


def hazard(source: Source, call: Call) -> str | None:
    """What pausing at this call may break, though `await` is allowed there."""
    function = source.function_of(call.node)
    if is_awaited(call) or function is None:
        return None
    arguments = wrapped(function).parent
    callee = field(arguments.parent, "function") if arguments and arguments.type == "arguments" else None
    if source.string(field(callee, "property")) == "forEach":
        return "`forEach` does not wait for its callback, so the code after it now runs before the result is in."
    return None


def _binding_tighter(node: Node) -> Node | None:
    """The expression that would take `node` away from an `await` before it."""
    parent = true_parent(node)
    if parent is None:
        return None
    if parent.type == "non_null_expression":
        # `await f()!` would assert that the promise is there, not its value.
        return _binding_tighter(parent) or parent
    if parent.type in ("class_heritage", "extends_clause", "instantiation_expression"):
        return parent
    is_base = operator(parent) == "**" and field(parent, "left") == node
    return parent if is_base or within(node, head(parent) or field(parent, "constructor")) else None


def _continued_chain(call: Node, link: Node) -> dict[int, str]:
    """Parentheses end an optional chain, so the rest of it needs a `?.` of its own."""
    is_link = link.type in ("member_expression", "subscript_expression", "call_expression")
    if not is_link or _has_question_dot(link) or not is_optional(call):
        return {}
    # The dot may be on the next line, or behind a `!` or a comment.
    dot = next((child for child in link.children if child.type == "."), None)
    return {dot.start_byte: "?"} if dot else {link.children[0].end_byte: "?."}


def _has_question_dot(node: Node) -> bool:
    return any(child.type in ("optional_chain", "?.") for child in node.children)


def is_optional(node: Node | None) -> bool:
    """Whether a `?.` can cut this chain of members and calls short."""
    while node is not None and not _has_question_dot(node):
        node = parts(node)[-1] if is_misread(node) else head(node)
    return node is not None


def separator(source: Document, node: Node, start: int, opening: str) -> str:
    """In code without semicolons, a line that starts with `(` or the like would continue the line before it."""
    if not opening.startswith(("(", "[", "`", "+", "-", "/")):
        return keyword_gap(source, start)
    statement = source.enclosing(node, ("expression_statement",))
    if statement is None or statement.start_byte != start:
        return ""
    before = statement.prev_named_sibling
    while before is not None and before.type == "comment":
        before = before.prev_named_sibling
    if before is None or statement.parent is None or statement.parent.type not in _STATEMENT_LISTS:
        return ""
    return "" if before == field(statement.parent, "value") or _ends_statement(before) else ";"


def _ends_statement(node: Node) -> bool:
    while node.type in _ENDS_IN_BLOCK or node.type in ("else_clause", "catch_clause", "finally_clause"):
        last = next(child for child in reversed(node.children) if child.type != "comment")
        if node.type == "statement_block" or last.type == ";" or last.type.endswith("_body"):
            return True
        node = last
    return has_token(node, ";")
