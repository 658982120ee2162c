"""Whether a function can become async, and the edits that make it so."""

import re
from collections.abc import Iterator
from itertools import accumulate

from tree_sitter import Node

from lastcall.syntax.document import field, has_token, parts, span_of
from lastcall.syntax.source import Source
from lastcall.syntax.typescript.awaits import keyword_gap
from lastcall.syntax.typescript.nodes import FIELDS, key_node, key_text, wrapped
from lastcall.text import Edit, Span, insertion

_RETURNS_TAG = re.compile(rb"@returns?\s*\{")
_TYPE_TAG = re.compile(rb"@(type|overload|satisfies)\b")
_NARROWS = re.compile(r"asserts\s|[\w$]+\s+is\s|never$")
_PRIMITIVES = frozenset({"bigint", "boolean", "null", "number", "string", "undefined", "void"})
# The language calls these by itself, and never awaits them.
_IMPLICIT = frozenset({"next", "return", "then", "throw", "toJSON", "toString", "valueOf"})


def own_name(function: Node) -> Node | None:
    """The name of the function, or of the variable or member that it is written into."""
    holder = wrapped(function).parent
    if holder is not None and holder.type in FIELDS | {"pair", "variable_declarator"}:
        return key_node(holder)
    if holder is not None and holder.type == "assignment_expression":
        return field(field(holder, "left"), "property") or field(holder, "left")
    return field(function, "name")


def obstacle(source: Source, function: Node) -> str | None:
    """Why the function cannot be async, as the rest of a sentence about it."""
    holder = function if function.type == "method_definition" else wrapped(function).parent or function
    is_member = holder.type in FIELDS | {"pair", "method_definition"}
    name = key_text(source, key_node(holder)) if is_member else None
    returned = declared_result(source, function)
    comment = _documentation(source, function)
    if name == "constructor" and holder.parent is not None and holder.parent.type == "class_body":
        return "is a constructor, which cannot be async"
    if any(has_token(function, token) for token in ("get", "set", "static get")):
        return "is an accessor, which cannot be async"
    if has_token(function, "*"):
        return "is a synchronous generator, whose consumers cannot await"
    if returned and _NARROWS.match(source.text[returned]):
        return "is a type guard or an assertion, which narrows nothing once it returns a promise"
    if name in _IMPLICIT:
        return "is called by the language itself, which does not await it"
    if is_member and is_decorated(holder):
        return "has a decorator, which may rely on a synchronous result"
    if comment and _TYPE_TAG.search(comment.text or b""):
        return "has its type declared in a comment"
    if any(node.type == "identifier" for node in source.occurrences("await", function)):
        return "uses `await` as a name"
    return None


def declared_result(source: Source, function: Node) -> Span | None:
    """Where the return type is written: in the signature, or else in the JSDoc comment."""
    return next(_declared_results(source, function), None)


def is_promise_type(written: str) -> bool:
    """`Promise<A | B>` is one, but not `Promise<A> | B`."""
    written = written.replace("=>", "")
    depths = list(accumulate((character == "<") - (character == ">") for character in written))
    return written == "Promise" or (written.startswith("Promise<") and 0 not in depths[len("Promise") : -1])


def is_primitive_type(written: str) -> bool:
    return {name.strip() for name in written.split("|")} <= _PRIMITIVES


def making_async(source: Source, function: Node) -> list[Edit]:
    start = (field(function, "name") or function if function.type == "method_definition" else function).start_byte
    edits = [insertion(start, f"{keyword_gap(source, start)}async ")]
    for span in _declared_results(source, function):
        if not is_promise_type(source.text[span]):
            edits += [insertion(span.start, "Promise<"), insertion(span.end, ">")]
    return edits


def _declared_results(source: Source, function: Node) -> Iterator[Span]:
    yield from map(span_of, parts(field(function, "return_type")))
    comment = _documentation(source, function)
    text = (comment.text if comment else None) or b""
    if comment and (tag := _RETURNS_TAG.search(text)):
        depths = accumulate((byte == ord("{")) - (byte == ord("}")) for byte in text[tag.end() :])
        if size := next((size for size, depth in enumerate(depths) if depth < 0), 0):
            start = comment.start_byte + tag.end()
            yield Span(start, start + size)


def _documentation(source: Source, function: Node) -> Node | None:
    holders = FIELDS | {"export_statement", "lexical_declaration", "pair", "variable_declaration"}
    node = function
    while node.parent and node.parent.type in holders | {"variable_declarator"}:
        node = node.parent
    before = node.prev_sibling
    return before if before and source.string(before).startswith("/**") else None


def is_decorated(member: Node) -> bool:
    # The TypeScript grammar puts a method's decorators before it, and a field's inside it.
    before = member.prev_named_sibling
    while before is not None and before.type == "comment":
        before = before.prev_named_sibling
    return any(node is not None and node.type == "decorator" for node in (before, *parts(member)))
