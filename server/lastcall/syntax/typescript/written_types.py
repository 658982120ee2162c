"""The types that only a summary can evaluate, such as `FC<Omit<Props, "id">>`."""

from tree_sitter import Node

from lastcall.syntax.document import descendants, field, within
from lastcall.syntax.source import Source
from lastcall.syntax.typescript.nodes import VARIABLE_NAMES
from lastcall.text import Edit, Text

_COMPOSED = frozenset({"generic_type", "intersection_type", "array_type", "tuple_type", "lookup_type"})
_MAX_BYTES = 4000


def written_type(source: Source, node: Node) -> str | None:
    """The text of a type, or of the type that `new Map<K, V>()` has.

    None for any other node, and for the plain name of an import or a class.
    """
    if node.type == "type_identifier":
        variable = source.variable(node)
        is_own = variable and variable.scope == source.root and all(b.space == "type" for b in variable.bindings)
        return source.string(node) if is_own else None
    if node.type == "new_expression" and (constructor := field(node, "constructor")):
        arguments = type_arguments(source, constructor)
        name = _at_top_level(source, constructor) if arguments else None
        return f"{name}<{arguments}>" if name else None
    return _at_top_level(source, node) if node.type in _COMPOSED else None


def type_arguments(source: Source, callee: Node) -> str | None:
    """The `A, B` of `callee<A, B>()`."""
    is_followed = source.text.data.startswith(b"<", callee.end_byte)
    call = source.call(callee) if is_followed else None
    listed = field(call.node, "type_arguments") if call else None
    text = _at_top_level(source, listed) if listed else None
    return text and text[1:-1]


def _at_top_level(source: Source, node: Node) -> str | None:
    """The text with each type parameter replaced by its bound. None if it names anything else that is local."""
    if node.end_byte - node.start_byte > _MAX_BYTES:
        return None
    edits = []
    for name in descendants(node):
        variable = source.variable(name) if name.type in VARIABLE_NAMES and source.reads_variable(name) else None
        if variable is None or variable.scope == source.root or within(variable.scope, node):
            continue
        declaration = variable.bindings[0].node.parent
        if declaration is None or declaration.type != "type_parameter":
            return None
        bound = source.string(field(declaration, "constraint")).removeprefix("extends")
        edits.append(Edit(name.start_byte - node.start_byte, name.end_byte - node.start_byte, f"({bound or '_'})"))
    return str(Text.of(source.string(node)).edited(edits))


def is_omitted_key(source: Source, node: Node) -> bool:
    """Whether this is the `"id"` of `Omit<Props, "id">`, which leaves the member out and so does not use it."""
    generic = source.enclosing(node, ("generic_type", "lookup_type")) if node.type == "string" else None
    return source.string(field(generic, "name")) == "Omit"
