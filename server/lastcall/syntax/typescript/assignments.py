"""Members that an object gets by assignment. The file's root node stands for the global object."""

from collections.abc import Iterator

from tree_sitter import Node

from lastcall.syntax.document import field, parts
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Term, VariableName
from lastcall.syntax.typescript.nodes import (
    CLASSES,
    WRAPPERS,
    literal_text,
    operator,
    parameters,
    unwrapped,
    wrapped,
)

_GLOBAL_NAMES = ("globalThis", "global")
_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression")


def is_global_object(source: Source, node: Node) -> bool:
    return node.type == "identifier" and source.string(node) in _GLOBAL_NAMES and source.variable(node) is None


def index_key(source: Source, index: Node) -> str | None:
    """The key in `a["key"]` or `a[Symbol.for("key")]`. A symbol or a string may be kept in a constant."""
    index = unwrapped(index)
    variable = source.variable(index) if index.type == "identifier" else None
    if variable and len(variable.bindings) == 1 and isinstance(value := variable.bindings[0].term, Node):
        index = unwrapped(value)
    if source.string(field(index, "function")) == "Symbol.for":
        names = [literal_text(source, argument) for argument in parts(field(index, "arguments"))]
        return f"Symbol:{names[0]}" if names and names[0] else None
    return literal_text(source, index)


def assigned_members(source: Source, definition: Node, name: str) -> list[Term]:
    """What this file assigns to one member of a class's instances, of an object literal or of the global object."""
    if definition.type in CLASSES:
        return _instance_members(source, definition, name)
    objects = [definition] if definition.type == "object" else []
    if definition == source.root:
        words = filter(source.has_word, _GLOBAL_NAMES)
        objects = [node for word in words for node in source.occurrences(word) if is_global_object(source, node)]
    found: list[Term] = []
    for mention in (wrapped(mention) for each in objects for mention in _mentions(source, each)):
        access = mention.parent
        assignment = access.parent if access and field(access, "object") == mention else None
        if assignment and assignment.type in _ASSIGNMENTS and field(assignment, "left") == access:
            index = field(access, "index")
            if (index_key(source, index) if index else source.string(field(access, "property"))) == name:
                found.append(assignment)
    return found


def _mentions(source: Source, value: Node) -> Iterator[Node]:
    """The expression, and the uses of a variable that is declared with it."""
    yield value
    while (parent := value.parent) and (
        parent.type in WRAPPERS or parent.type in _ASSIGNMENTS or operator(parent) in ("??", "||")
    ):
        value = parent
    name = field(parent, "name") if parent and parent.type == "variable_declarator" else None
    if name and name.type == "identifier":
        yield from source.uses_of(name)


def _instance_members(source: Source, definition: Node, name: str) -> list[Term]:
    """`this.name = value`, and a constructor's `private name` parameter."""
    found: list[Term] = []
    for node in source.occurrences(name, definition):
        parent = node.parent
        outer = parent.parent if parent else None
        if parent is None or outer is None or source.enclosing(node, CLASSES) != definition:
            continue
        receiver = field(parent, "object")
        has_modifier = field(parent, "pattern") == node and parent.children[0] != node
        if receiver and receiver.type == "this" and outer.type in _ASSIGNMENTS and field(outer, "left") == parent:
            found.append(outer)
        elif has_modifier and outer.parent and parent in parameters(outer.parent):
            found.append(VariableName(node, name))
    return found
