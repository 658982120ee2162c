"""What an identifier declares, reads or refers to."""

from collections.abc import Iterator

from tree_sitter import Node

from lastcall.syntax.document import field, has_token, parts
from lastcall.syntax.names import Binding, ImportItem, Reference, Variable
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Import, Instance, Local, Member, ParameterOf, Plain, Term, VariableName
from lastcall.syntax.typescript import imports, jsdoc
from lastcall.syntax.typescript.loads import loaded_module
from lastcall.syntax.typescript.mocks import mock_of_key
from lastcall.syntax.typescript.nodes import (
    CLASSES,
    FIELDS,
    FUNCTIONS,
    JSX_TAGS,
    SIGNATURES,
    STRINGS,
    VARIABLE_NAMES,
    call_of,
    is_tag_name,
    key_node,
    key_text,
    operator,
    parameters,
    unwrapped,
)

_BLOCKS = frozenset({"program", "statement_block", "switch_body", "for_statement", "for_in_statement"})
_GENERICS = FUNCTIONS | SIGNATURES | CLASSES | {"interface_declaration", "type_alias_declaration"}
_SCOPES = _BLOCKS | _GENERICS | {"catch_clause", "conditional_type", "index_signature"}
_SHORTHAND_PATTERN = "shorthand_property_identifier_pattern"
_CLOSING_TAG = ("jsx_closing_element",)
_DECLARED_FUNCTIONS = ("function_declaration", "generator_function_declaration", "function_signature")


def may_bind(_source: Source, before: bytes, after: bytes) -> bool:
    is_member = before.endswith(b".") and not before.endswith(b"...")
    return not is_member and not after.startswith((b".", b"?."))


def scopes(source: Source, node: Node) -> Iterator[Node]:
    return (outer for outer in source.ancestors(node) if outer.type in _SCOPES or outer == source.root)


def binding(source: Source, node: Node) -> Binding | None:
    if node.type not in ("identifier", "type_identifier", _SHORTHAND_PATTERN):
        return None
    target, steps = _outermost_pattern(source, node)
    holder = target.parent
    if holder is None:
        return None
    found = _variable(source, node, target, holder) or _named_declaration(source, node, holder)
    if found and steps:
        found.term = _through(found.term, steps)
        found.annotation = _through(found.annotation, steps) if found.annotation else None
        found.item = imports.item_at(source, node)
    return found


def reads_variable(source: Source, node: Node) -> bool:
    parent = node.parent
    if node.type not in VARIABLE_NAMES or parent is None:
        return False
    if parent.type == "export_specifier":
        return field(parent, "name") == node and imports.item_at(source, node) is None
    if parent.type == "nested_type_identifier":
        return field(parent, "module") == node
    if parent.type in JSX_TAGS or parent.type in _CLOSING_TAG:
        # A tag in lower case is an HTML element, whatever variables there are.
        return not source.string(node)[:1].islower()
    names_no_variable = parent.type in ("import_specifier", "namespace_export", "jsx_namespace_name")
    return not names_no_variable and binding(source, node) is None


def reference(source: Source, node: Node) -> Reference | None:
    name = source.string(node)
    if node.type == "string_fragment" and (string := node.parent) and string.type in STRINGS:
        node = string
    parent = node.parent
    # A closing tag only repeats the opening one.
    if parent is None or is_tag_name(node, _CLOSING_TAG) or is_tag_name(parent, _CLOSING_TAG):
        return None
    if parent.type == "literal_type" and node.type in STRINGS and (owner := _indexed_type(source, parent)):
        return Reference("member", node, name, parent, Member(owner, name), owner)
    if mock := mock_of_key(source, node):
        member = node if node.type == "shorthand_property_identifier" else parent
        return Reference("member", node, name, member, Member(Import(mock.module), name))
    if parent.type in ("member_expression", "subscript_expression", "nested_type_identifier"):
        receiver = field(parent, "object") or field(parent, "module")
        computed = parent.type == "subscript_expression" and node.type not in STRINGS
        if receiver and receiver != node and not computed:
            return Reference("member", node, name, parent, parent, receiver)
    if parent.type.endswith(("_specifier", "_pattern")) and (item := imports.item_at(source, node)):
        return item_reference(source, item) if item.name_node == node else None
    if reads_variable(source, node):
        return Reference("name", node, name, node, VariableName(node, name))
    is_member = parent.type in ("pair", "method_definition", "jsx_attribute") or parent.type in FIELDS
    return definition(source, node, parent) if is_member and key_node(parent) == node else None


def definition(source: Source, key: Node, member: Node) -> Reference | None:
    container = member.parent
    if container is not None and container.type == "class_body":
        container = container.parent
    return Reference("definition", key, key_text(source, key) or "", member, Plain.OTHER, container)


def item_reference(source: Source, item: ImportItem) -> Reference:
    return Reference("import", item.name_node, item.name or "", item.node, _item_term(source, item), None, item)


def name_is_public(source: Source, variable: Variable) -> bool:
    declaration = source.enclosing(variable.bindings[0].node, ("export_statement", "statement_block"))
    exported = any(use.parent and use.parent.type == "export_specifier" for use in source.uses(variable))
    return exported or (declaration is not None and declaration.type == "export_statement")


def _indexed_type(source: Source, keys: Node) -> Node | None:
    """The `T` of `T["key"]`, `Pick<T, "key">` or `Omit<T, "key">`. The key may be one of a union."""
    while keys.parent and keys.parent.type in ("union_type", "parenthesized_type"):
        keys = keys.parent
    holder = keys.parent
    if holder is None or parts(holder)[1:] != [keys]:
        return None
    is_selection = holder.type == "type_arguments" and source.string(field(holder.parent, "name")) in ("Pick", "Omit")
    return parts(holder)[0] if is_selection or holder.type == "lookup_type" else None


def _item_term(source: Source, item: ImportItem) -> Term:
    module = item.statement.module
    if module is not None:
        if item.name is not None:
            return Member(Import(module), item.name)
        is_default = item.node.parent is not None and item.node.parent.type == "import_clause"
        return Member(Import(module), "default") if is_default and item.node == item.name_node else Import(module)
    if item.local_node:
        return VariableName(item.local_node, item.local)
    # A nested pattern binds nothing itself.
    inner = field(item.node, "value") or item.node
    target, steps = _outermost_pattern(source, inner)
    found = _variable(source, inner, target, target.parent) if target.parent else None
    return _through(found.annotation or found.term, steps) if found else Plain.UNKNOWN


def _through(term: Term, steps: list[str]) -> Term:
    for step in reversed(steps):
        term = Member(term, step) if step else term
    return term


def _outermost_pattern(source: Source, node: Node) -> tuple[Node, list[str]]:
    """The whole pattern that binds `node`, and the keys that lead to it, innermost first."""
    steps = [source.string(node)] if node.type == _SHORTHAND_PATTERN else []
    while parent := node.parent:
        if parent.type == "pair_pattern" and field(parent, "value") == node:
            steps.append(key_text(source, field(parent, "key")) or "[]")
        elif parent.type == "array_pattern":
            steps.append("[]")
        elif parent.type == "rest_pattern":
            in_object = parent.parent is not None and parent.parent.type == "object_pattern"
            steps.append("" if in_object else "[]")
        elif parent.type in ("assignment_pattern", "object_assignment_pattern"):
            if field(parent, "left") != node:
                break
        elif parent.type != "object_pattern":
            break
        node = parent
    return node, steps


def _block_of(source: Source, node: Node, hoisted: bool = False) -> Node:
    return source.enclosing(node, FUNCTIONS if hoisted else _BLOCKS) or source.root


def _annotation(holder: Node) -> Term | None:
    declared = field(holder, "type")
    return Instance(declared) if declared else None


def _variable(source: Source, node: Node, target: Node, holder: Node) -> Binding | None:
    match holder.type:
        case "variable_declarator" if field(holder, "name") == target and (declaration := holder.parent):
            scope = _block_of(source, declaration, hoisted=declaration.type == "variable_declaration")
            value = field(holder, "value")
            item = imports.whole_module_item(source, holder) if node == target else None
            statement = declaration if value else None
            annotation = _annotation(holder) or jsdoc.variable_type(source, declaration)
            return Binding(node, scope, value or Plain.NOTHING, annotation, "value", statement, item)
        case "required_parameter" | "optional_parameter" if field(holder, "pattern") == target:
            return _parameter(source, node, target, holder, holder.parent.parent if holder.parent else None)
        case "formal_parameters":
            return _parameter(source, node, target, target, holder.parent)
        case "arrow_function" if field(holder, "parameter") == target:
            return _parameter(source, node, target, target, holder)
        case "catch_clause" if field(holder, "parameter") == target:
            return Binding(node, holder, Plain.OTHER)
        case "for_in_statement" if field(holder, "left") == target:
            kind, right = field(holder, "kind"), field(holder, "right")
            owner = _block_of(source, holder, hoisted=True) if kind and kind.type == "var" else holder
            # `for (key in items)` gives strings.
            given = Plain.OTHER if has_token(holder, "in") else Member(right, "[]") if right else Plain.UNKNOWN
            return Binding(node, owner if kind else None, given)
        case "assignment_expression" | "augmented_assignment_expression" if field(holder, "left") == target:
            if holder.type == "assignment_expression":
                around = holder.parent
                statement = around if around and around.type == "expression_statement" else None
                return Binding(node, None, field(holder, "right") or Plain.UNKNOWN, statement=statement)
            assigns = operator(holder) in ("??=", "||=", "&&=")
            return Binding(node, None, (assigns and field(holder, "right")) or Plain.OTHER)
    return None


def _parameter(source: Source, node: Node, target: Node, declared: Node, function: Node | None) -> Binding | None:
    if function is None:
        return None
    all_parameters = parameters(function)
    position = all_parameters.index(declared) if declared in all_parameters else None
    plain = field(target, "left") or target
    name = source.string(plain) if plain.type == "identifier" else ""
    term: Term = ParameterOf(function, position, name)
    call = call_of(function.parent.parent) if function.parent and function.parent.parent else None
    if call and position == 0 and source.string(field(call.callee, "property")) == "then":
        promise = field(call.callee, "object")
        if promise and loaded_module(source, promise):
            term = unwrapped(promise)
    annotation = _annotation(declared) if declared != target else jsdoc.parameter_type(source, function, name)
    return Binding(node, function, term, annotation)


def _named_declaration(source: Source, node: Node, holder: Node) -> Binding | None:
    kind = holder.type
    if kind in ("import_specifier", "namespace_import", "import_clause", "import_require_clause"):
        item = imports.item_at(source, node)
        if item is None or item.local_node != node:
            return None
        return Binding(node, _block_of(source, holder), _item_term(source, item), space="both", item=item)
    if kind == "infer_type" and parts(holder)[0] == node:
        return Binding(node, source.enclosing(node, ("conditional_type",)), Plain.UNKNOWN, space="type")
    if field(holder, "name") != node:
        return None
    if kind in _DECLARED_FUNCTIONS:
        return Binding(node, _block_of(source, holder), Local(holder, "function"))
    if kind in ("function_expression", "generator_function"):
        return Binding(node, holder, Local(holder, "function"))
    if kind in CLASSES:
        scope = holder if kind == "class" else _block_of(source, holder)
        return Binding(node, scope, Local(holder, "class"), space="both")
    if kind == "interface_declaration":
        return Binding(node, _block_of(source, holder), Local(holder, "shape"), space="type")
    if kind == "type_alias_declaration":
        return Binding(node, _block_of(source, holder), field(holder, "value") or Plain.UNKNOWN, space="type")
    if kind in ("enum_declaration", "internal_module"):
        return Binding(node, _block_of(source, holder), Plain.OTHER, space="both")
    if kind in ("type_parameter", "mapped_type_clause"):
        scope = source.enclosing(holder, _GENERICS | {"index_signature"}) or source.root
        return Binding(node, scope, field(holder, "constraint") or Plain.UNKNOWN, space="type")
    if kind == "index_signature":
        return Binding(node, holder, Plain.OTHER)
    return None
