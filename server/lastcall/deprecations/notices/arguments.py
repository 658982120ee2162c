"""Describes what the code does with a name, and the values that it passes, for a library to judge."""

from functools import partial

from tree_sitter import Node

from lastcall.deprecations.notice import Action, Shown, Use
from lastcall.routes import INSTANCE, Route
from lastcall.semantic.library_resolver import LibraryResolver
from lastcall.syntax.document import field, parts
from lastcall.syntax.names import Reference
from lastcall.syntax.python.literals import class_members, may_be_none, written_out
from lastcall.syntax.python.nodes import OPERATORS
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Inherits, Instance
from lastcall.syntax.typescript.nodes import key_node, key_text

# How far into a literal, and how much of it, is shown.
_MAX_DEPTH = 3
_MAX_ITEMS = 24


def use_at(source: Source, resolver: LibraryResolver, reference: Reference, route: Route) -> Use | None:
    """None for a definition that is neither an option nor a method of a class."""
    if reference.statement:
        is_required = source.language != "python" and source.mentions(reference.statement.node, ["require"])
        return Use(route, "import", keywords=(("require", Shown()),) if is_required else ())
    if reference.role == "definition":
        return _definition(source, reference, route)
    show = partial(_shown, source, resolver, depth=_MAX_DEPTH)
    if reference.name in OPERATORS and not reference.node.is_named:
        return Use(route, "call", (show(parts(reference.expression)[-1]),))
    if call := source.call(reference.expression) if reference.role != "import" else None:
        arguments = [each for argument in call.arguments for each in written_out(source, argument)]
        shown = [(each, show(each.value)) for each in arguments if not each.unpacked]
        return Use(
            route,
            "call",
            tuple(value for argument, value in shown if argument.position is not None),
            tuple((argument.keyword, value) for argument, value in shown if argument.keyword),
            has_unpacked=len(shown) < len(arguments) or call.indirect,
        )
    action = _action(source, reference)
    if action == "subclass":
        return _subclass(source, resolver, reference.expression, route)
    assignment = reference.expression.parent
    if action == "assign" and assignment and assignment.type in ("assignment", "assignment_expression"):
        return Use(route, action, tuple(map(show, assignment.children_by_field_name("right"))))
    return Use(route, action)


def _definition(source: Source, reference: Reference, route: Route) -> Use | None:
    container = reference.receiver
    if container is None:
        return None
    if source.language != "python" and source.entries(container) is not None:
        return Use(route, "assign")
    is_method = reference.expression.type in ("function_definition", "method_definition")
    # A class that is handed to a function or a decorator does not derive from it.
    if is_method and not route.holder.ends_in("result", "parameter"):
        return Use(route.holder.then(INSTANCE).member(reference.name), "override")
    return None


def _subclass(source: Source, resolver: LibraryResolver, base: Node, route: Route) -> Use:
    """`has_unpacked` says that the class may get members in other ways, or need not have them all."""
    subclass = next(outer for outer in source.ancestors(base) if field(outer, "body"))
    if source.language == "python":
        members = {
            name: Shown("class") if value.type == "class_definition" else _shown(source, resolver, value, 0)
            for name, value in class_members(source, base).items()
        }
        is_open = len(parts(field(subclass, "superclasses"))) > 1 or source.mentions(subclass, ["abstractmethod"])
    else:
        keys = (key_text(source, key_node(member)) for member in parts(field(subclass, "body")))
        members = {key: Shown() for key in keys if key}
        is_open = subclass.type == "abstract_class_declaration"
    return Use(route, "subclass", (Shown("object", entries=tuple(members.items())),), has_unpacked=is_open)


def _action(source: Source, reference: Reference) -> Action:
    if reference.role == "import":
        return "import"
    if source.is_assigned(reference.expression):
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
