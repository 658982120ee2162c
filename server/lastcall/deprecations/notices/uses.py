"""Describes one use of a name as plain data, for a library to judge."""

from tree_sitter import Node

from lastcall.deprecations.notice import Action, Shown, Use
from lastcall.semantic.library_resolver import LibraryResolver
from lastcall.syntax.document import field
from lastcall.syntax.names import Reference
from lastcall.syntax.python.literals import class_members, may_be_none
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Inherits, Instance

# How far into a literal, and how much of it, is shown.
_MAX_DEPTH = 3
_MAX_ITEMS = 24


def use_at(source: Source, resolver: LibraryResolver, reference: Reference, route: str) -> Use:
    call = source.call(reference.expression) if reference.role in ("member", "name") else None
    if call is None:
        action = _action(source, reference)
        is_base = action == "subclass" and source.language == "python"
        return Use(route, action, (_class_body(source, resolver, reference.node),) if is_base else ())
    shown = [(each, _shown(source, resolver, each.value, _MAX_DEPTH)) for each in call.arguments if not each.unpacked]
    return Use(
        route,
        "call",
        tuple(value for argument, value in shown if argument.position is not None),
        tuple((argument.keyword, value) for argument, value in shown if argument.keyword),
        has_unpacked=call.has_unpacked or call.indirect,
    )


def _action(source: Source, reference: Reference) -> Action:
    if reference.role == "import":
        return "import"
    if reference.role == "definition" or source.is_assigned(reference.expression):
        return "assign"
    parent = reference.expression.parent
    if parent is not None and parent.type == "decorator":
        return "decorate"
    if parent is not None and parent.type == "subscript" and field(parent, "value") == reference.expression:
        parent = parent.parent
    owner = parent.parent if parent else None
    if owner is not None and owner.type == "class_heritage":
        owner = owner.parent
    is_class = owner is not None and any(isinstance(flow, Inherits) for flow in source.flows(owner))
    return "subclass" if is_class and parent != field(owner, "body") else "read"


def _class_body(source: Source, resolver: LibraryResolver, base: Node) -> Shown:
    members = (
        (name, Shown("class") if value.type == "class_definition" else _shown(source, resolver, value, 0))
        for name, value in class_members(source, base).items()
    )
    return Shown("object", entries=tuple(members))


def _shown(source: Source, resolver: LibraryResolver, node: Node, depth: int) -> Shown:
    written = source.written(node)
    if written is None:
        is_optional = source.language == "python" and may_be_none(source, node)
        return _held(source, node) or (Shown(may_be_none=True) if is_optional else Shown(route=resolver.route(node)))
    if not depth:
        return Shown(written.kind, written.scalar)
    if written.items is not None and len(written.items) <= _MAX_ITEMS:
        return Shown(written.kind, items=tuple(_shown(source, resolver, item, depth - 1) for item in written.items))
    entries = source.entries(node)
    if entries is not None and len(entries) <= _MAX_ITEMS and not any(entry.unpacked for entry in entries):
        pairs = ((entry.keyword or "", _shown(source, resolver, entry.value, depth - 1)) for entry in entries)
        return Shown(written.kind, entries=tuple(pairs))
    return Shown(written.kind, written.scalar)


def _held(source: Source, name: Node) -> Shown | None:
    """A variable that holds one literal, or whose type the compiler holds it to.

    A container may have changed since, so only its kind is shown.
    """
    variable = source.variable(name) if source.reads_variable(name) else None
    bindings = source.reaching(variable, name) if variable else ()
    if len(bindings) != 1:
        return None
    annotation = bindings[0].annotation
    origin = annotation.of if isinstance(annotation, Instance) and source.language != "python" else bindings[0].term
    written = source.written(origin) if isinstance(origin, Node) else None
    return Shown(written.kind, written.scalar) if written else None
