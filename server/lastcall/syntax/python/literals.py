"""What a Python expression shows of its value."""

import re

from tree_sitter import Node

from lastcall.syntax.document import Document, field, parts
from lastcall.syntax.python.nodes import STRINGS, call_of, last_name, literal, unwrapped
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Argument, Instance, Written

_CLASS_TYPE = re.compile(r"""['"]?(?:(?:\w+\.)?(?:Optional|ClassVar|Final)\[|None *\| *)?(?:\w+\.)?[tT]ype\[""")
_BY_TYPE = {
    "function_definition": Written("function"),
    "dictionary": Written("object"),
    "dictionary_comprehension": Written("object"),
    "lambda": Written("function"),
    "list_comprehension": Written("list"),
    "none": Written("none"),
    "set_comprehension": Written("set"),
}
_SEQUENCES = {"list": Written("list"), "set": Written("set"), "tuple": Written("tuple")}


def class_members(source: Document, base: Node) -> dict[str, Node]:
    """By name, the definitions and the assigned values in the body of the class that has this base."""
    members = {}
    for statement in parts(field(source.enclosing(base, ("class_definition",)), "body")):
        node = parts(statement)[0] if statement.type == "expression_statement" else statement
        name = field(field(node, "definition") or node, "name") or field(node, "left")
        if (
            name
            and name.type == "identifier"
            and (value := field(node, "right") if node.type == "assignment" else node)
        ):
            members[source.string(name)] = value
    return members


def names_a_class(source: Source, node: Node) -> bool:
    """Whether the expression is `type(x)`, `x.__class__`, `cls`, or a name that is annotated as `type[...]`."""
    node = unwrapped(node)
    if node.type != "identifier":
        return last_name(source, field(node, "function") or node) == ("type" if node.type == "call" else "__class__")
    variable = source.variable(node)
    if variable is None:
        return source.string(node) == "cls"
    annotations = (binding.annotation for binding in variable.bindings)
    stated = (each.of for each in annotations if isinstance(each, Instance) and isinstance(each.of, Node))
    return source.string(node) == "cls" or any(_CLASS_TYPE.match(source.string(each)) for each in stated)


def may_be_none(source: Source, node: Node) -> bool:
    """Whether the code shows that the value may be None: `options.get(key)`, or a variable that may be given None."""
    node = unwrapped(node)
    variable = source.variable(node) if node.type == "identifier" else None
    if variable is None:
        return _shows_none(source, node)
    holders = (binding.node.parent for binding in source.reaching(variable, node))
    sides = (field(holder, side) for holder in holders for side in ("value", "right", "type"))
    return any(_shows_none(source, side) for side in sides if side)


def _shows_none(source: Source, node: Node) -> bool:
    if node.type == "type":
        return re.search(r"\b(?:None|Optional)\b", source.string(node)) is not None
    if node.type == "call" and (name := last_name(source, field(node, "function"))) in ("get", "getattr", "pop"):
        given = parts(field(node, "arguments"))
        return (name == "get" and len(given) == 1) or (bool(given) and given[-1].type == "none")
    options = parts(node) if node.type in ("conditional_expression", "boolean_operator") else [node]
    return any(each.type == "none" for each in options)


def written_out(source: Source, argument: Argument) -> list[Argument]:
    """The keywords of `**options`, if the code shows all of them. Any other argument comes back as it is."""
    if argument.node.type != "dictionary_splat":
        return [argument]
    mapping = unwrapped(parts(argument.node)[0])
    if variable := source.variable(mapping) if mapping.type == "identifier" else None:
        # Any use but unpacking may change the mapping.
        is_constant = all(use.parent and use.parent.type == "dictionary_splat" for use in source.uses(variable))
        bindings = source.reaching(variable, mapping)
        if is_constant and len(bindings) == 1 and isinstance(bindings[0].term, Node):
            mapping = bindings[0].term
    made = call_of(source, mapping)
    entries = made.arguments if made and source.string(made.callee) == "dict" else source.entries(mapping)
    return entries if entries is not None and all(each.keyword for each in entries) else [argument]


def written(source: Document, node: Node) -> Written | None:
    node = unwrapped(node)
    if node.type in _BY_TYPE:
        return _BY_TYPE[node.type]
    if node.type in _SEQUENCES:
        items = parts(node)
        is_whole = not any("splat" in item.type for item in items)
        return Written(_SEQUENCES[node.type].kind, items=items if is_whole else None)
    match literal(source, node):
        case bool(value):
            return Written("boolean", value)
        case int(value) | float(value):
            return Written("number", value)
        case str(value):
            return Written("string", value)
        case bytes():
            return Written("bytes")
    is_formatted = node.type in STRINGS and source.string(node)[:1] in "fF"
    return Written("string") if is_formatted else None
