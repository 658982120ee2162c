"""What the code around an expression does with its value.

Unlike `flow`, which names the places that it knows, this accounts for every use: what it cannot name is None.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from msgspec import Struct
from tree_sitter import Node

from lastcall.syntax.document import field, has_token, parts
from lastcall.syntax.source import Source
from lastcall.syntax.terms import ELEMENT, Call, Exported, Passed, ReturnedBy
from lastcall.syntax.typescript.functions import is_decorated
from lastcall.syntax.typescript.nodes import (
    CASTS,
    CLASSES,
    FIELDS,
    FUNCTIONS,
    call_of,
    key_node,
    key_text,
    literal_text,
    operand,
    operator,
    parameters,
    wrapped,
)
from lastcall.syntax.typescript.postfix import is_misread, true_parent

_THIS_OWNERS = (FUNCTIONS - {"arrow_function"}) | FIELDS | {"class_static_block"}
_ONLY_LOOK = frozenset(
    {"do_statement", "expression_statement", "if_statement", "nested_type_identifier", "unary_expression"}
    | {"while_statement"}
)


class Looked(Struct):
    """Tested, compared or dropped."""


class Same(Struct):
    """The value of `node` too, perhaps as one of several, perhaps under a new type."""

    node: Node
    type: Node | None = None
    among_others: bool = False


class Resolved(Struct):
    """Awaited by `node`."""

    node: Node


class Accessed(Struct):
    """`node` takes a member. With no `key`, that may be any."""

    node: Node
    key: str | None


class Called(Struct):
    call: Call


class Bound(Struct):
    """Given to a variable or a pattern."""

    target: Node
    type: Node | None = None


class Kept(Struct):
    """As a member of an object literal, an array literal or a class. `member` declares it, if anything does."""

    container: Node
    key: str
    member: Node | None = None
    static: bool = False


class Overwritten(Struct):
    by: Node


class Extended(Struct):
    subclass: Node


class TypeOf(Struct):
    """Asked for its type. `result` is the `ReturnType<...>` around the question, if there is one."""

    result: Node | None = None


Use: TypeAlias = (
    Looked | Same | Resolved | Accessed | Called | Passed | Bound | Kept | Overwritten | Extended | TypeOf
) | (ReturnedBy | Exported)


def uses(source: Source, node: Node) -> list[Use | None]:
    parent = true_parent(node)
    if is_misread(node):
        return [None]
    if node.type in ("method_definition", "shorthand_property_identifier"):
        return [kept_by(source, node)]
    name = field(node, "name") if node.type in FUNCTIONS | CLASSES else None
    found: list[Use | None] = [Bound(name)] if name else []
    if node.type in CLASSES and is_decorated(node):
        return [None]
    if parent is None or (node.type.endswith("_declaration") and not has_token(parent, "default")):
        return found
    if parent.type.endswith("assignment_expression") and field(parent, "right") == node:
        return [*found, _assigned(source, field(parent, "left") or parent), Same(parent)]
    return [*found, _use(source, node, parent)]


def kept_by(source: Source, member: Node) -> Kept | None:
    container, key = member.parent, key_text(source, key_node(member))
    if container is not None and container.type == "class_body":
        container = container.parent
    return Kept(container, key, member, is_static(member)) if container and key else None


def namesakes(source: Source, kept: Kept) -> list[Node]:
    """The other declarations of a member, such as its overloads."""
    members = parts(field(kept.container, "body") or kept.container)
    same = (m for m in members if key_text(source, key_node(m)) == kept.key and is_static(m) == kept.static)
    return [member for member in same if member != kept.member]


def is_static(member: Node) -> bool:
    return member.type == "class_static_block" or has_token(member, "static") or has_token(member, "static get")


def is_private(source: Source, kept: Kept) -> bool:
    modifiers = (source.string(node) for node in parts(kept.member) if node.type == "accessibility_modifier")
    return kept.key.startswith("#") or "private" in modifiers


def selves(source: Source, container: Node, static: bool) -> Iterator[Node]:
    """Each expression in an object literal or class that means the object itself."""
    if container.type not in CLASSES | {"object"}:
        return
    for word in ("this", "super"):
        for node in source.occurrences(word, container):
            owner = _owner_of_this(source, node)
            if owner is None or owner[0] != container or node.parent is None:
                continue
            if owner[1] == static and not _only_binds(source, node):
                yield node
            elif static and source.string(field(node.parent, "property")) == "constructor":
                yield node.parent


def is_stray_this(source: Source, node: Node) -> bool:
    """A `this` in a function that stands outside any object."""
    return node.type == "this" and _owner_of_this(source, node) is None


def exports_objects(source: Source) -> Iterator[Node]:
    """Each `exports` and `module.exports` of a CommonJS file."""
    for node in source.occurrences("exports"):
        if node.type == "identifier" and source.variable(node) is None:
            yield node
        elif node.parent and source.string(node.parent) == "module.exports":
            yield node.parent


def is_exports_object(source: Source, node: Node | None) -> bool:
    return source.string(node) in ("exports", "module.exports")


def exporter(source: Source, name: Node) -> Node | None:
    """The file or namespace whose `export` declares this name."""
    around = (node for node in source.ancestors(name) if not node.type.endswith(("_pattern", "_declarator")))
    declaration = next(around)
    statement = declaration.parent if declaration.type.endswith("_declaration") else None
    is_named = statement is not None and statement.type == "export_statement" and not has_token(statement, "default")
    return statement.parent if statement and is_named else None


def taken_apart(source: Source, pattern: Node) -> Iterator[tuple[str | None, Node]]:
    """Each key that a pattern takes, with what it is given to. A key of None takes whatever is left."""
    for member in parts(pattern):
        target = field(member, "value") or member
        target = field(target, "left") or target
        if member.type == "rest_pattern":
            yield None, member
        else:
            yield (
                ELEMENT if pattern.type == "array_pattern" else key_text(source, field(member, "key") or target),
                target,
            )


def receivers(source: Source, callee: Node, position: int) -> list[Bound | Kept] | None:
    """Where a function or class puts one of its arguments."""
    function = callee
    if callee.type in CLASSES:
        members = parts(field(callee, "body"))
        function = next((m for m in members if key_text(source, key_node(m)) == "constructor"), callee)
    if function.type not in FUNCTIONS or source.mentions(function, ["arguments"]):
        return None
    declared = parameters(function)
    targets = [field(parameter, "pattern") or field(parameter, "left") or parameter for parameter in declared]
    if any(target.type == "rest_pattern" for target in targets[: position + 1]):
        return None
    if position >= len(declared):
        return []
    parameter, target = declared[position], targets[position]
    found: list[Bound | Kept] = [Bound(target, field(parameter, "type"))]
    # `constructor(private store)` declares a member too.
    if callee.type in CLASSES and parameter.start_byte != target.start_byte:
        found.append(Kept(callee, source.string(target), parameter))
    return found


def supertypes(source: Source, definition: Node) -> list[Node]:
    """What a class extends or implements, and what an interface extends."""
    clauses = [clause for piece in parts(definition) for clause in parts(piece)]
    implemented = [node for clause in clauses if clause.type == "implements_clause" for node in parts(clause)]
    return [*implemented, *(base for base in source.bases(definition) if isinstance(base, Node))]


def _use(source: Source, node: Node, parent: Node) -> Use | None:
    kind = parent.type
    if kind in _ONLY_LOOK or field(parent, "condition") == node:
        return Looked()
    if kind in CASTS and operand(parent) == node:
        return Same(parent, next((part for part in parts(parent) if part != node), None))
    if kind == "pair" or kind in FIELDS:
        return kept_by(source, parent) if field(parent, "value") == node else None
    match kind:
        case "parenthesized_expression" | "non_null_expression":
            return Same(parent)
        case "sequence_expression":
            return Same(parent) if parts(parent)[-1] == node else Looked()
        case "await_expression":
            return Resolved(parent)
        case "ternary_expression":
            return Same(parent, among_others=True)
        case "binary_expression" if operator(parent) in ("??", "||", "&&"):
            is_test = operator(parent) == "&&" and field(parent, "left") == node
            return Looked() if is_test else Same(parent, among_others=True)
        case "binary_expression" if operator(parent) in ("==", "!=", "===", "!==", "in", "instanceof"):
            return Looked()
        case "member_expression":
            return Accessed(parent, source.string(field(parent, "property")))
        case "subscript_expression" if field(parent, "object") == node and (index := field(parent, "index")):
            return Accessed(parent, ELEMENT if index.type == "number" else literal_text(source, index))
        case "call_expression" | "new_expression" if call := call_of(parent):
            return Called(call)
        case "arguments" if parent.parent and (call := call_of(parent.parent)):
            return next(Passed(call, argument) for argument in call.arguments if argument.value == node)
        case "variable_declarator" if name := field(parent, "name"):
            return Bound(name, field(parent, "type"))
        case "assignment_expression" | "augmented_assignment_expression":
            return Overwritten(field(parent, "right") or parent)
        case "for_in_statement" if field(parent, "right") == node and (left := field(parent, "left")):
            return Accessed(left, ELEMENT) if operator(parent) == "of" else Looked()
        case "for_in_statement":
            return Bound(node)
        case "array":
            return Kept(parent, ELEMENT)
        case "spread_element" if parent.parent and parent.parent.type in ("object", "array"):
            return Same(parent.parent, among_others=True)
        case "return_statement" | "arrow_function" if function := source.function_of(node):
            return ReturnedBy(function)
        case "export_statement" if has_token(parent, "default"):
            return Exported("default")
        case "export_specifier":
            return Exported(key_text(source, field(parent, "alias") or node) or "")
        case "class_heritage" | "extends_clause" if subclass := source.enclosing(node, CLASSES):
            return Extended(subclass)
        case "type_query":
            return _type_of(source, parent)
    # A class's name as a type says nothing of where its instances go.
    is_plain_type = node.type == "type_identifier" and kind not in ("implements_clause", "lookup_type")
    return Looked() if is_plain_type else None


def _type_of(source: Source, query: Node) -> Use:
    generic = query.parent.parent if query.parent and query.parent.type == "type_arguments" else None
    name = source.string(field(generic, "name"))
    outer = generic.parent.parent if generic and generic.parent else None
    if name == "Parameters" or (name == "ReturnType" and source.string(field(outer, "name")) == "Awaited"):
        return Looked()
    return TypeOf(generic if name == "ReturnType" else None)


def _assigned(source: Source, target: Node) -> Use | None:
    if is_exports_object(source, target):
        return Same(target)
    holder, key = field(target, "object"), source.string(field(target, "property"))
    if holder is None:
        return Bound(target)
    if key and is_exports_object(source, holder):
        return Kept(holder, key)
    owner = _owner_of_this(source, holder) if key and holder.type == "this" else None
    if owner is None:
        return None
    container, static = owner
    members = parts(field(container, "body"))
    return Kept(container, key, next((m for m in members if key_text(source, key_node(m)) == key), None), static)


def _owner_of_this(source: Source, node: Node) -> tuple[Node, bool] | None:
    """The object literal or class that a `this` belongs to, and whether it is in a static member."""
    member = source.enclosing(node, _THIS_OWNERS)
    if member is None or member.parent is None:
        return None
    container = member.parent.parent if member.parent.type in ("pair", "class_body", *FIELDS) else member.parent
    if container is not None and container.type == "class_body":
        member, container = member.parent, container.parent
    return (container, is_static(member)) if container and container.type in CLASSES | {"object"} else None


def _only_binds(source: Source, this: Node) -> bool:
    """In `this.run.bind(this)`, the second `this` only goes to the object's own method."""
    arguments = wrapped(this).parent
    callee = field(arguments.parent, "function") if arguments and parts(arguments)[0] == this else None
    is_own = source.string(field(field(callee, "object"), "object")) == "this"
    return is_own and source.string(field(callee, "property")) in ("apply", "bind", "call")
