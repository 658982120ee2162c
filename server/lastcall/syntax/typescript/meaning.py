"""Where the value of an expression or a type comes from."""

from tree_sitter import Node

from lastcall.syntax.document import field, has_token, parts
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
from lastcall.syntax.typescript import imports
from lastcall.syntax.typescript.assignments import assigned_members, index_key, is_global_object
from lastcall.syntax.typescript.loads import loaded_module
from lastcall.syntax.typescript.nodes import (
    CASTS,
    CLASSES,
    FIELDS,
    FUNCTIONS,
    SIGNATURES,
    STRINGS,
    VARIABLE_NAMES,
    call_of,
    key_node,
    key_text,
    literal_text,
    operand,
    operator,
    unwrapped,
    value_node,
)

_TRANSPARENT = frozenset(
    {
        "await_expression",
        "constraint",
        "non_null_expression",
        "parenthesized_expression",
        "parenthesized_type",
    }
    | {"instantiation_expression", "literal_type", "readonly_type", "type_annotation", "type_query"}
)
# Generic types whose first argument has the same members as the result.
_SAME_MEMBERS = frozenset(
    {"Awaited", "Exclude", "InstanceType", "NonNullable", "Omit", "Partial", "Pick", "Promise", "Readonly"}
    | {"Required"}
)
_CONTAINERS = frozenset({"Array", "AsyncIterable", "Iterable", "ReadonlyArray", "ReadonlySet", "Set"})
_THIS_OWNERS = (FUNCTIONS - {"arrow_function"}) | FIELDS


def term(source: Source, node: Node) -> Term:
    kind = node.type
    if kind in VARIABLE_NAMES:
        return (
            Local(source.root, "object") if is_global_object(source, node) else VariableName(node, source.string(node))
        )
    if kind in ("member_expression", "nested_type_identifier", "nested_identifier"):
        inside = parts(node)
        return Member(inside[0], source.string(inside[-1]))
    if kind in _TRANSPARENT:
        return next(iter(parts(node)), Plain.UNKNOWN)
    if kind in CASTS:
        return _cast(node)
    if kind in FUNCTIONS:
        return Local(node, "function")
    if kind in CLASSES:
        return Local(node, "class")
    if kind in SIGNATURES or kind == "object_type":
        return Local(node, "shape")
    if kind in STRINGS:
        return Local(node, "literal")
    match kind:
        case "call_expression":
            return _call(source, node)
        case "new_expression":
            return Instance(field(node, "constructor") or Plain.UNKNOWN)
        case "subscript_expression" | "lookup_type":
            inside = parts(node)
            index = next(iter(parts(inside[-1])), inside[-1]) if kind == "lookup_type" else inside[-1]
            return Member(inside[0], index_key(source, index) or "[]")
        case "object" | "jsx_opening_element" | "jsx_self_closing_element":
            return Local(node, "object")
        case "this":
            return _this(source, node)
        case "null" | "undefined":
            return Plain.NOTHING
        case "ternary_expression":
            return Either([*parts(node)[1:]])
        case "union_type":
            return Either([*parts(node)])
        case "intersection_type":
            return Prefer([*parts(node)])
        case "binary_expression" if operator(node) in ("??", "||"):
            return Either([*parts(node)])
        case "binary_expression" if operator(node) == "&&":
            return parts(node)[-1]
        case "assignment_expression" | "augmented_assignment_expression" | "sequence_expression":
            return parts(node)[-1]
        case "generic_type":
            return _generic(source, node)
        case "array_type":
            return Container(parts(node)[0])
        case "predefined_type":
            return Plain.UNKNOWN if source.string(node) in ("any", "unknown", "object") else Plain.OTHER
        case "unary_expression":
            return Plain.NOTHING if operator(node) == "void" else Plain.OTHER
        case "number" | "true" | "false" | "regex" | "binary_expression":
            return Plain.OTHER
    return Plain.UNKNOWN


def member(source: Source, definition: Node, name: str) -> Term | None:
    options: list[Term] = []
    # The root stands for the global object, whose members are only ever assigned.
    declarations = [] if definition == source.root else parts(field(definition, "body") or definition)
    for declared in declarations:
        if key_text(source, key_node(declared)) != name:
            continue
        if declared.type == "method_definition" or declared.type in SIGNATURES:
            if not has_token(declared, "set"):
                return Result(declared) if has_token(declared, "get") else declared
        elif annotation := field(declared, "type"):
            return Prefer([Instance(annotation), field(declared, "value") or Plain.UNKNOWN])
        else:
            is_shorthand = declared.type == "shorthand_property_identifier"
            options.append(declared if is_shorthand else value_node(declared) or Plain.NOTHING)
    options += assigned_members(source, definition, name)
    return Either(options) if options else None


def bases(_source: Source, definition: Node) -> list[Term]:
    found: list[Term] = []
    for piece in parts(definition):
        if piece.type in ("spread_element", "extends_type_clause"):
            found += parts(piece)
        elif piece.type == "jsx_expression":
            found += [value for spread in parts(piece) for value in parts(spread)]
        elif piece.type == "class_heritage":
            extended = (field(clause, "value") or clause for clause in parts(piece))
            found += [base for base in extended if base.type != "implements_clause"]
    return found


def returns(source: Source, function: Node) -> Term:
    declared, body = field(function, "return_type"), field(function, "body")
    options: list[Term] = [Instance(declared)] if declared else []
    if body is None:
        return Prefer([*options, Plain.UNKNOWN])
    if body.type != "statement_block":
        return Prefer([*options, body])
    values: list[Term] = [value for statement in return_statements(source, function) for value in parts(statement)]
    return Prefer([*options, Either(values)])


def return_statements(source: Source, function: Node) -> list[Node]:
    statements = (keyword.parent for keyword in source.occurrences("return", function))
    return [s for s in statements if s and s.type == "return_statement" and source.function_of(s) == function]


def export(source: Source, name: str) -> Term | None:
    for node in source.occurrences(name):
        found = _exported_at(source, node, name)
        if found is not None:
            return found
    for keyword in source.occurrences("exports"):
        assignment = keyword.parent.parent if keyword.parent else None
        if source.string(field(assignment, "left")) == "module.exports" and (whole := field(assignment, "right")):
            return whole if name == "default" else Member(whole, name)
    return None


def star_exports(source: Source) -> list[str]:
    statements = (statement for statement in source.top_imports if statement.form == "export")
    return [s.module for s in statements if s.module and has_token(s.node, "*")]


def _exported_at(source: Source, node: Node, name: str) -> Term | None:
    parent = node.parent
    if parent is None:
        return None
    if parent.type == "export_statement" and node.type == "default":
        return field(parent, "value") or field(parent, "declaration")
    if parent.type == "export_specifier" and (field(parent, "alias") or field(parent, "name")) == node:
        inner = field(parent, "name") or node
        item = imports.item_at(source, inner)
        if item and item.name and item.statement.module:
            return Member(Import(item.statement.module), item.name)
        return inner
    if parent.type == "namespace_export" and (string := field(parent.parent, "source")):
        return Import(literal_text(source, string) or "")
    if source.string(field(parent, "object")) in ("exports", "module.exports"):
        is_target = field(parent.parent, "left") == parent
        return field(parent.parent, "right") if is_target else None
    binding = source.binding(node)
    if binding and binding.scope == source.root and source.enclosing(node, ("export_statement",)):
        return VariableName(node, name)
    return None


def _cast(node: Node) -> Term:
    inside, value = parts(node), operand(node)
    if value is None:
        return Plain.UNKNOWN
    # A literal cast to an SDK type is a test's stand-in, not the SDK's own object.
    if len(inside) < 2 or unwrapped(value).type == "object":
        return value
    target = next(iter(parts(inside[0])), None) if node.type == "type_assertion" else inside[-1]
    return Prefer([Instance(target), value]) if target else value


def _call(source: Source, node: Node) -> Term:
    if string := loaded_module(source, node):
        return Import(literal_text(source, string) or "")
    call = call_of(node)
    if call is None:
        return Plain.UNKNOWN
    method, receiver = source.string(field(call.callee, "property")), field(call.callee, "object")
    if method == "bind" and receiver:
        return receiver
    if method == "freeze" and source.string(receiver) == "Object" and call.arguments:
        return call.arguments[0].value
    return Result(call.callee)


def _generic(source: Source, node: Node) -> Term:
    name, arguments = field(node, "name"), parts(field(node, "type_arguments"))
    if arguments and source.string(name) in _SAME_MEMBERS:
        return arguments[0]
    if arguments and source.string(name) in _CONTAINERS:
        return Container(arguments[0])
    if arguments and source.string(name) == "ReturnType":
        return Result(arguments[0])
    return name or Plain.UNKNOWN


def _this(source: Source, node: Node) -> Term:
    owner = source.enclosing(node, _THIS_OWNERS)
    container = owner.parent if owner else None
    if container is not None and container.type == "pair":
        container = container.parent
    if container is not None and container.type == "class_body" and container.parent:
        return Instance(container.parent)
    return container if container is not None and container.type == "object" else Plain.UNKNOWN
