"""Where the value of an expression or an annotation comes from."""

import re
from functools import reduce

from tree_sitter import Node

from lastcall import routes
from lastcall.syntax.document import field, parts, span_of
from lastcall.syntax.python.bindings import annotation, definition_term
from lastcall.syntax.python.nodes import (
    AWAITERS,
    COMPREHENSIONS,
    FUNCTIONS,
    OPERATORS,
    STRINGS,
    assigned_value,
    call_of,
    decorators,
    last_name,
    literal_text,
    operator,
)
from lastcall.syntax.source import Source
from lastcall.syntax.terms import (
    Container,
    Either,
    Import,
    Instance,
    Local,
    Member,
    Plain,
    Prefer,
    Result,
    Term,
    VariableName,
)
from lastcall.text import Span

_METHOD_OF = {sign: method for method, sign in OPERATORS.items()}
_SAME_MEMBERS = frozenset({"Annotated", "Awaitable", "ClassVar", "Final", "Optional", "Type", "type"})
# Which argument of a generic type says what indexing or a loop gives.
_ELEMENT_PLACE = {
    **dict.fromkeys(("list", "set", "frozenset", "tuple", "deque", "List", "Set", "FrozenSet", "Tuple", "Deque"), 0),
    **dict.fromkeys(("Sequence", "MutableSequence", "Collection", "Iterable", "Iterator", "Generator"), 0),
    **dict.fromkeys(("AsyncIterable", "AsyncIterator", "AsyncGenerator"), 0),
    **dict.fromkeys(("dict", "defaultdict", "Dict", "Mapping", "MutableMapping"), -1),
}
_NOT_OBJECTS = COMPREHENSIONS | {
    "comparison_operator",
    "dictionary",
    "false",
    "float",
    "integer",
    "list",
    "not_operator",
    "set",
    "true",
    "tuple",
    "unary_operator",
}
_NO_MEMBERS = frozenset({"ABC", "Generic", "Protocol", "object"})
_FORWARD_REFERENCE = re.compile(r"(?:Optional\[)?(\w+(?:\.\w+){0,20})\]?(?:\s*\|\s*None)?")


def term(source: Source, node: Node) -> Term:
    kind, inside = node.type, parts(node)
    if kind == "identifier":
        return VariableName(node, source.string(node))
    if kind in FUNCTIONS or kind == "class_definition":
        return definition_term(source, node)
    if kind in STRINGS:
        return _string(source, node)
    if kind in _NOT_OBJECTS:
        return Plain.OTHER
    if kind == "none":
        return Plain.NOTHING
    if not inside:
        return Plain.UNKNOWN
    match kind:
        case "attribute" | "member_type":
            return Member(inside[0], source.string(inside[-1]))
        case "parenthesized_expression" | "await" | "named_expression":
            return inside[-1]
        case "type":
            return inside[0] if annotation(source, inside[0]) else Plain.UNKNOWN
        case "assignment":
            return field(node, "right") or Plain.NOTHING
        case "call":
            return _call(source, node)
        case "conditional_expression":
            return Either([inside[0], inside[-1]])
        case "boolean_operator":
            return Either([*inside]) if operator(node) == "or" else inside[-1]
        case "union_type":
            return Either([*inside])
        case "binary_operator" if operator(node) == "|" and source.enclosing(node, ("type",)):
            return Either([*inside])
        case "binary_operator" | "augmented_assignment":
            method = _METHOD_OF.get(operator(node).removesuffix("="))
            return Result(Member(inside[0], method)) if method else Plain.OTHER
        case "generic_type" | "subscript":
            arguments = parts(inside[-1]) if kind == "generic_type" else inside[1:]
            name = last_name(source, inside[0])
            if arguments and (name in _SAME_MEMBERS or name == "Union"):
                return Either([*arguments]) if name == "Union" else arguments[0]
            if arguments and name in _ELEMENT_PLACE and (kind == "generic_type" or source.enclosing(node, ("type",))):
                is_mixed = name.lower() == "tuple" and source.string(arguments[-1]) != "..."
                place = _ELEMENT_PLACE[name]
                return Plain.UNKNOWN if is_mixed else Container(arguments[place], is_mapping=place != 0)
            if any(each.type == "slice" for each in arguments):
                return Plain.UNKNOWN
            return inside[0] if kind == "generic_type" or name[:1].isupper() else Member(inside[0], "[]")
    return Plain.UNKNOWN


def member(source: Source, definition: Node, name: str) -> Term | None:
    annotations: list[Term] = []
    values: list[Term] = []
    variable = source.declared(definition, name)
    bindings = variable.bindings if variable else []
    for binding in bindings:
        if binding.annotation:
            annotations.append(binding.annotation)
        function = binding.node.parent
        marks = [last_name(source, d) for d in decorators(source, function)] if function else []
        if not {"setter", "deleter"} & {*marks} and not _is_for_checkers(source, binding.node):
            is_property = any(mark.endswith("property") for mark in marks)
            values.append(Result(binding.term) if is_property else binding.term)
    for target in assigned_attributes(source, definition, name):
        if declared := annotation(source, field(target.parent, "type")):
            annotations.append(declared)
        values.append(assigned_value(source, target) or Plain.UNKNOWN)
    # `name: Any` alone only tells a type checker about a member that comes from elsewhere.
    if not annotations and variable and not any(binding.statement for binding in variable.bindings):
        values = [value for value in values if value is not Plain.NOTHING]
    return Prefer([*annotations, Either(values)]) if annotations or values else None


def _is_for_checkers(source: Source, node: Node) -> bool:
    test = field(source.enclosing(node, ("if_statement", "class_definition")), "condition")
    return last_name(source, test) == "TYPE_CHECKING"


def assigned_attributes(source: Source, definition: Node, name: str) -> list[Node]:
    """Each `self.name` that the methods of a class assign to."""
    found = []
    size, data = len(name.encode()), source.text.data
    for offset in source.offsets(name, span_of(definition)):
        if data[offset - 1 : offset] != b"." or data[offset + size : offset + size + 1] in (b".", b"("):
            continue
        node = source.node_at(Span(offset, offset + size))
        target = node.parent
        if target is None or target.type != "attribute" or not source.is_assigned(target):
            continue
        receiver = field(target, "object")
        variable = source.variable(receiver) if receiver and receiver.type == "identifier" else None
        if variable and variable.bindings[0].term == Instance(definition):
            found.append(target)
    return found


def bases(source: Source, definition: Node) -> list[Term]:
    declared = [base for base in parts(field(definition, "superclasses")) if base.type != "keyword_argument"]
    inherited = (base for base in declared if last_name(source, field(base, "value") or base) not in _NO_MEMBERS)
    # What a class decorator takes says what the class is, even when its base is out of sight.
    marks = (field(mark, "function") or mark for mark in decorators(source, definition))
    return [
        *inherited,
        *(Result(mark, routes.parameter(0)) for mark in marks if last_name(source, mark) != "dataclass"),
    ]


def returns(source: Source, function: Node) -> Term:
    if function.type == "lambda":
        return field(function, "body") or Plain.UNKNOWN
    declared = annotation(source, field(function, "return_type"))
    values: list[Term] = [*returned(source, function)]
    return Prefer([*([declared] if declared else []), Either(values) if values else Plain.UNKNOWN])


def returned(source: Source, function: Node) -> list[Node]:
    statements = (keyword.parent for keyword in source.occurrences("return", function))
    return [value for each in statements if each and source.function_of(each) == function for value in parts(each)]


def export(source: Source, name: str) -> Term | None:
    variable = source.declared(source.root, name)
    if variable is None:
        return None
    bindings = variable.bindings
    settled = [place for place, each in enumerate(bindings) if each.statement and each.statement.parent == source.root]
    return Either([binding.term for binding in bindings[max(settled, default=0) :]])


def _string(source: Source, node: Node) -> Term:
    parent = node.parent
    in_annotation = parent is not None and parent.type in ("type", "binary_operator", "subscript")
    if in_annotation and source.enclosing(node, ("type",)):
        return _forward_reference(source, node) or Plain.UNKNOWN
    return Local(node, "literal")


def _forward_reference(source: Source, string: Node) -> Term | None:
    written = _FORWARD_REFERENCE.fullmatch(literal_text(source, string) or "")
    if written is None or written[1] == "Any":
        return None
    first, *rest = written[1].split(".")
    head: Term = VariableName(string, first)
    return reduce(lambda of, name: Member(of, name), rest, head)


def _call(source: Source, node: Node) -> Term:
    call = call_of(source, node)
    if call is None:
        return Plain.UNKNOWN
    name, values = last_name(source, call.callee), [argument.value for argument in call.arguments]
    if name == "cast" and len(values) == 2:
        if values[0].type in STRINGS:
            quoted = _forward_reference(source, values[0])
            return Prefer([Instance(quoted), values[1]]) if quoted else values[1]
        declared = annotation(source, values[0])
        return Prefer([declared, values[1]]) if declared else values[1]
    if name == "getattr" and len(values) > 1:
        return Member(values[0], literal_text(source, values[1]) or "[]")
    if (name == "partial" or name in AWAITERS) and values:
        return values[0]
    if name == "to_thread" and values:
        return Result(values[0])
    if name == "super" and (owner := source.enclosing(node, ("class_definition",))):
        return Prefer([Instance(base) for base in bases(source, owner)])
    if name == "import_module" and values and (module := literal_text(source, values[0])):
        return Import(module)
    return Result(call.callee)
