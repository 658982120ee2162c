"""What can be told about the type of an expression from one file."""

from typing import Literal

from tree_sitter import Node

from lastcall.syntax.document import field, parts
from lastcall.syntax.python.nodes import (
    COMPREHENSIONS,
    NOT_LITERAL,
    STRINGS,
    last_name,
    literal,
    operator,
    unwrapped,
)
from lastcall.syntax.source import Source

# An "object" is anything but None.
Kind = Literal["str", "bytes", "bool", "none", "object"]

_ANY: frozenset[Kind] = frozenset({"none", "object"})
_MAX_STEPS = 60
_OF_NODE: dict[str, Kind] = {
    **dict.fromkeys(("true", "false", "not_operator", "comparison_operator"), "bool"),
    **dict.fromkeys(("dictionary", "float", "integer", "lambda", "list", "set", "tuple", *COMPREHENSIONS), "object"),
    "none": "none",
}
_OF_BUILTIN: dict[str, Kind] = {
    **dict.fromkeys(("str", "repr", "format"), "str"),
    **dict.fromkeys(("bytes", "bytearray"), "bytes"),
    **dict.fromkeys(("all", "any", "bool", "isinstance"), "bool"),
    **dict.fromkeys(("dict", "float", "int", "len", "list", "sorted", "tuple"), "object"),
}
_OF_LIBRARY: dict[str, Kind] = {"json.dumps": "str", "base64.b64decode": "bytes"}
_OF_STR_METHOD: dict[str, Kind] = {
    **dict.fromkeys(("format", "join", "lower", "lstrip", "replace", "rstrip", "strip", "title", "upper"), "str"),
    "encode": "bytes",
}


def kinds(source: Source, node: Node) -> frozenset[Kind]:
    """What the expression can evaluate to. Annotations do not count: nothing enforces them."""
    return _KindTracer(source).of(node) or _ANY


def declared(source: Source, node: Node) -> str:
    """The annotation of the variable that `node` names, as written."""
    node = unwrapped(node)
    variable = source.variable(node) if node.type == "identifier" else None
    types = (field(binding.node.parent, "type") for binding in (variable.bindings if variable else ()))
    return source.string(next(filter(None, types), None))


def constant(source: Source, node: Node) -> object:
    """The value of a literal, or of a name that is only ever bound to one scalar. Otherwise NOT_LITERAL."""
    node = unwrapped(node)
    variable = source.variable(node) if node.type == "identifier" else None
    if variable is None:
        return literal(source, node)
    term = variable.bindings[0].term
    value = literal(source, term) if len(variable.bindings) == 1 and isinstance(term, Node) else NOT_LITERAL
    return value if isinstance(value, str | int) else NOT_LITERAL


def names_class(source: Source, node: Node) -> bool:
    """Whether the expression is a class, going by how it is written: `models.Model`, `cls` or `type(self)`."""
    if node.type == "call":
        return source.string(field(node, "function")) == "type"
    variable = source.variable(node) if node.type == "identifier" else None
    if variable and any(isinstance(each.term, Node) and each.term.type == "call" for each in variable.bindings):
        return False
    name = last_name(source, node)
    return name in ("cls", "__class__") or (name.isidentifier() and name[0].isupper() and not name.isupper())


def is_super(source: Source, node: Node) -> bool:
    return node.type == "super" or source.string(field(node, "function")) == "super"


def object_of_super(source: Source, call: Node) -> Node | None:
    """The `self` of `super(Order, self)`, or of the method in which `super()` stands."""
    named = parts(field(call, "arguments"))[1:] or parts(field(source.function_of(call), "parameters"))
    return named[0] if call.type == "call" and named and named[0].type == "identifier" else None


class _KindTracer:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.active: set[Node] = set()
        self.steps = 0

    def of(self, node: Node | None) -> frozenset[Kind]:
        self.steps += 1
        if node is None or self.steps > _MAX_STEPS:
            return _ANY
        if node in self.active:
            return frozenset()
        self.active.add(node)
        found = self._of(unwrapped(node))
        self.active.remove(node)
        return frozenset({found}) if isinstance(found, str) else found

    def _of(self, node: Node) -> Kind | frozenset[Kind]:
        source, inside = self.source, parts(node)
        if node.type in STRINGS:
            prefix = source.string(node)[:3].lower().replace("'", '"').partition('"')[0]
            return "bytes" if "b" in prefix else "object" if "t" in prefix else "str"
        match node.type:
            case "identifier" if variable := source.variable(node):
                terms = [binding.term for binding in source.reaching(variable, node)]
                return frozenset().union(*(self.of(term if isinstance(term, Node) else None) for term in terms))
            case "conditional_expression":
                return self.of(inside[0]) | self.of(inside[-1])
            case "boolean_operator":
                left = self.of(inside[0])
                return (left - {"none"} if operator(node) == "or" else left) | self.of(inside[-1])
            case "binary_operator" | "augmented_assignment":
                left = self.of(inside[0])
                return left if left <= {"str", "bytes"} else "object"
            case "subscript" if inside[-1].type == "slice":
                sliced = self.of(inside[0])
                return sliced if sliced <= {"str", "bytes"} else "object"
            case "call":
                return self._of_call(inside[0]) or _ANY
        return _OF_NODE.get(node.type, _ANY)

    def _of_call(self, callee: Node) -> Kind | None:
        source, name = self.source, last_name(self.source, callee)
        if callee.type == "identifier":
            return None if source.variable(callee) else _OF_BUILTIN.get(name)
        if name in _OF_STR_METHOD and self.of(field(callee, "object")) == {"str"}:
            return _OF_STR_METHOD[name]
        return _OF_LIBRARY.get(source.string(callee))
