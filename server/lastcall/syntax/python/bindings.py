"""What an identifier declares, reads or refers to."""

from collections.abc import Iterator

from tree_sitter import Node

from lastcall.syntax.document import field, parts, within
from lastcall.syntax.names import Binding, ImportItem, Reference, Variable
from lastcall.syntax.python import imports
from lastcall.syntax.python.loops import looped
from lastcall.syntax.python.nodes import (
    COMPREHENSIONS,
    FUNCTIONS,
    OPERATORS,
    assigned_value,
    call_of,
    class_of,
    decorators,
    last_name,
    operator,
)
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Instance, Local, Member, ParameterOf, Plain, Result, Term, VariableName

_OWNERS = FUNCTIONS | {"class_definition"}
_TARGET_LISTS = frozenset(
    {
        "list",
        "list_pattern",
        "list_splat_pattern",
        "pattern_list",
        "tuple",
        "tuple_pattern",
        "expression_list",
    }
    | {"dictionary_splat_pattern"}
)
_PARAMETERS = ("default_parameter", "typed_default_parameter", "typed_parameter")
_PARAMETER_LISTS = ("parameters", "lambda_parameters")
_NAMING_STATEMENTS = ("delete_statement", "global_statement", "nonlocal_statement")
_SAY_NOTHING = frozenset({"Any", "object", "Callable"})


def may_bind(_source: Source, before: bytes, after: bytes) -> bool:
    if before.endswith(b"."):
        return False
    return not after.startswith(b".") or before.rstrip().endswith((b"import", b","))


def scopes(source: Source, node: Node) -> Iterator[Node]:
    for scope in _enclosing_scopes(source, node):
        if scope.type != "class_definition" or not _is_read_before_bound(source, node, scope):
            yield scope


def _is_read_before_bound(source: Source, node: Node, owner: Node) -> bool:
    """In `class A: size = staticmethod(size)`, the second `size` is the variable outside the class."""
    variable = source.declared(owner, source.string(node)) if reads_variable(source, node) else None
    if variable is None:
        return False
    return all(
        (each.statement or each.node.parent or each.node).end_byte > node.start_byte for each in variable.bindings
    )


def _enclosing_scopes(source: Source, node: Node) -> Iterator[Node]:
    innermost = True
    for outer in source.ancestors(node):
        if outer.type in COMPREHENSIONS:
            first = next((clause for clause in parts(outer) if clause.type == "for_in_clause"), None)
            if not within(node, field(first, "right")):
                innermost = False
                yield outer
        elif outer.type in _OWNERS and within(node, field(outer, "body")):
            # A class body is a scope only for the code directly in it.
            if innermost or outer.type in FUNCTIONS:
                yield outer
            if outer.type in FUNCTIONS and _is_declared(source, outer, node, "global"):
                break
            innermost = False
    yield source.root


def binding(source: Source, node: Node) -> Binding | None:
    if node.type != "identifier":
        return None
    target = node
    while target.parent is not None and target.parent.type in _TARGET_LISTS:
        target = target.parent
    holder = target.parent
    if holder is None:
        return None
    if holder.type in _PARAMETER_LISTS or (holder.type in _PARAMETERS and parts(holder)[0] == target):
        return _parameter(source, node, target if holder.type in _PARAMETER_LISTS else holder, node == target)
    if holder.type in ("for_in_clause", "for_statement"):
        if field(holder, "left") != target:
            return None
        scope = holder.parent if holder.type == "for_in_clause" else _owner(source, node)
        return Binding(node, scope, looped(source, node, target, field(holder, "right")))
    found = _assignment(source, node, target, holder)
    if found:
        found.scope = _owner(source, node)
        if node != target:
            found.term, found.annotation = assigned_value(source, node) or _item(node, holder), None
    return found


def _item(name: Node, holder: Node) -> Term:
    """What `a, b = pair()` gives one of its names: the member "0" or "1" of the right side."""
    targets, given = parts(name.parent), field(holder, "right") if holder.type == "assignment" else None
    if given is None or name.parent != field(holder, "left") or any("splat" in each.type for each in targets):
        return Plain.UNKNOWN
    return Member(given, str(targets.index(name)))


def annotation(source: Source, declared: Node | None) -> Term | None:
    if declared is None or source.string(declared).partition("[")[0].rpartition(".")[2] in _SAY_NOTHING:
        return None
    return Instance(declared)


def reads_variable(source: Source, node: Node) -> bool:
    parent = node.parent
    if node.type != "identifier" or parent is None:
        return False
    if parent.type == "dotted_name":
        outer = parent.parent
        in_pattern = outer is not None and outer.type.endswith("_pattern")
        return in_pattern and parts(parent)[0] == node and binding(source, node) is None
    if parent.type in ("attribute", "member_type"):
        return parts(parent)[0] == node
    if parent.type in ("keyword_argument", "keyword_pattern"):
        return parts(parent)[0] != node
    return parent.type == "augmented_assignment" or binding(source, node) is None


def reference(source: Source, node: Node) -> Reference | None:
    name, parent = source.string(node), node.parent
    if parent is None:
        return None
    if parent.type == "attribute" and field(parent, "attribute") == node:
        return Reference("member", node, name, parent, parent, field(parent, "object"))
    if node.type == "string_content":
        return _getattr(source, parent, name) or _dictionary_key(source, parent, name)
    if parent.type in ("dotted_name", "aliased_import") and (item := imports.item_at(source, node)):
        return item_reference(source, item) if item.name_node == node and item.name else None
    if reads_variable(source, node):
        holder = parent.parent if parent.type == "expression_list" else parent
        is_only_named = holder is not None and holder.type in _NAMING_STATEMENTS
        return None if is_only_named else Reference("name", node, name, node, VariableName(node, name))
    owner = parent.parent if parent.type == "keyword_argument" else member_owner(source, node)
    return Reference("definition", node, name, parent, Plain.OTHER, owner) if owner else None


def member_owner(source: Source, name: Node) -> Node | None:
    """The class or module that gets a member from this `def`, `class` or plain assignment."""
    parent = name.parent
    if name.type != "identifier" or name not in (field(parent, "left"), field(parent, "name")):
        return None
    if parent is None or parent.type not in ("assignment", "class_definition", "function_definition"):
        return None
    owner = _owner(source, name)
    return None if owner is None or owner.type in FUNCTIONS else owner


def _dictionary_key(source: Source, string: Node, name: str) -> Reference | None:
    pair = string.parent
    if pair is None or field(pair, "key") != string or source.literal_text(string) != name:
        return None
    return Reference("definition", string, name, pair, Plain.OTHER, pair.parent)


def operator_references(source: Source, method: str) -> Iterator[Reference]:
    """`a & b` as a reference to `a.__and__`."""
    for sign in (OPERATORS[method], f"{OPERATORS[method]}="):
        for token in source.occurrences(sign):
            parent = token.parent
            if parent and parent.type in ("binary_operator", "augmented_assignment") and operator(parent) == sign:
                left = parts(parent)[0]
                yield Reference("member", token, method, parent, Member(left, method), left)


def item_reference(_source: Source, item: ImportItem) -> Reference:
    return Reference("import", item.name_node, item.name or "", item.node, imports.item_term(item), None, item)


def name_is_public(source: Source, variable: Variable) -> bool:
    """A name in a string may be an annotation or in `__all__`. A package's unused import is its export."""
    size = len(variable.name.encode())
    for offset in source.offsets(variable.name):
        node = source.root.descendant_for_byte_range(offset, offset + size)
        if node is None or node.type != "string_content":
            continue
        if source.string(node) == variable.name or source.enclosing(node, ("type",)):
            return True
    return source.path.stem == "__init__" and variable.scope == source.root and not source.uses(variable)


def _getattr(source: Source, string: Node, name: str) -> Reference | None:
    outer = string.parent.parent if string.parent else None
    call = call_of(source, outer) if outer else None
    if call and source.string(call.callee) == "getattr" and len(call.arguments) > 1:
        receiver = call.arguments[0].value
        if call.arguments[1].value == string:
            return Reference("member", string, name, call.node, Member(receiver, name), receiver)
    return None


def _owner(source: Source, node: Node) -> Node | None:
    """The scope that an assignment declares its name in. None after `global` or `nonlocal`."""
    owner = next(scope for scope in _enclosing_scopes(source, node) if scope.type not in COMPREHENSIONS)
    keywords = ("global", "nonlocal") if owner.type in FUNCTIONS else ()
    return None if any(_is_declared(source, owner, node, keyword) for keyword in keywords) else owner


def _is_declared(source: Source, function: Node, name: Node, keyword: str) -> bool:
    """Whether the function has a `global` or a `nonlocal` statement for this name."""
    return source.has_word(keyword) and any(
        source.string(name) in map(source.string, parts(found.parent)) and source.function_of(found) == function
        for found in source.occurrences(keyword, function)
    )


def _parameter(source: Source, node: Node, declared: Node, is_plain: bool) -> Binding | None:
    function = declared.parent.parent if declared.parent else None
    if function is None:
        return None
    if not is_plain:
        return Binding(node, function, Plain.OTHER)
    earlier = [p for p in parts(declared.parent) if p.end_byte <= declared.start_byte]
    keyword_only = any(source.string(p).startswith("*") for p in earlier)
    position = sum(p.type != "positional_separator" for p in earlier)
    owner = class_of(function)
    if owner and "staticmethod" not in map(source.string, decorators(source, function)):
        if position == 0:
            return Binding(node, function, Instance(owner))
        position -= 1
    name = source.string(node)
    if name == "self" and source.root.has_error and source.has_word("class"):
        # An unclosed bracket can cut a method off from its class, which need not be a plugin.
        name = ""
    term = ParameterOf(function, None if keyword_only else position, name)
    return Binding(node, function, term, annotation(source, field(declared, "type")))


def _assignment(source: Source, node: Node, target: Node, holder: Node) -> Binding | None:
    is_left = field(holder, "left") == target
    match holder.type:
        case "assignment" if is_left:
            value = field(holder, "right")
            statement = source.enclosing(holder, ("expression_statement",)) if value else None
            declared = annotation(source, field(holder, "type"))
            return Binding(node, None, value or Plain.NOTHING, declared, statement=statement)
        case "augmented_assignment" if is_left:
            return Binding(node, None, holder, statement=holder.parent)
        case "named_expression" if field(holder, "name") == target:
            return Binding(node, None, field(holder, "value") or Plain.UNKNOWN)
        case "as_pattern_target" if holder.parent:
            entered = holder.parent.parent is not None and holder.parent.parent.type == "with_item"
            return Binding(node, None, _entered(parts(holder.parent)[0]) if entered else Plain.OTHER)
        case "function_definition" | "class_definition" if field(holder, "name") == target:
            return Binding(node, None, holder, statement=holder)
        case "dotted_name" | "aliased_import" if item := imports.item_at(source, node):
            term = imports.item_term(item)
            is_local = item.local_node == node
            # Each `import a.x` binds the same `a`, so none of them replaces another.
            statement = item.statement.node if item.name or item.node.type == "aliased_import" else None
            return Binding(node, None, term, statement=statement, item=item) if is_local else None
        case "dotted_name" if holder.named_child_count == 1 and holder.parent:
            is_capture = holder.parent.type in ("case_pattern", "keyword_pattern", "union_pattern")
            return Binding(node, None, Plain.UNKNOWN) if is_capture else None
        case "splat_pattern":
            return Binding(node, None, Plain.OTHER)
        case "as_pattern" if parts(holder)[0] != target and field(holder, "alias") is None:
            return Binding(node, None, Plain.UNKNOWN)
        case "type" if holder.parent and holder.parent.type == "type_alias_statement":
            is_name = field(holder.parent, "left") == holder
            return Binding(node, None, field(holder.parent, "right") or Plain.UNKNOWN) if is_name else None
    return None


def _entered(manager: Node) -> Term:
    # By convention, an object that is made in a `with` enters as itself.
    return manager if manager.type in ("call", "await") else Result(Member(manager, "__enter__"))


def definition_term(source: Source, node: Node) -> Term:
    if node.type != "class_definition":
        return Local(node, "function")
    is_protocol = any(last_name(source, base) == "Protocol" for base in parts(field(node, "superclasses")))
    return Local(node, "shape" if is_protocol else "class")
