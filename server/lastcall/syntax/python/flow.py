"""Where a value goes, and what runs before a piece of code."""

from collections.abc import Sequence

from tree_sitter import Node

from lastcall.routes import parameter
from lastcall.syntax.document import field, parts, within
from lastcall.syntax.names import Binding, Variable
from lastcall.syntax.python.bindings import member_owner
from lastcall.syntax.python.nodes import FUNCTIONS, call_of, class_of, is_partial, operator, unwrapped
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call, Exported, Flow, Held, Inherits, Passed, Result, ReturnedBy, Stored, TypedAs

_CONTAINERS = ("dictionary", "list", "tuple")
_EXITS = ("return_statement", "raise_statement", "continue_statement", "break_statement")
_RESUMES = ("for_statement", "while_statement", "try_statement", "with_statement")


def flows(source: Source, node: Node) -> list[Flow]:
    if node.type == "module":
        return [Exported("")]
    if node.type == "argument_list":
        callee = field(node.parent, "function")
        return [TypedAs(Result(callee, parameter("**")))] if callee else []
    if node.type == "class_definition":
        return [Inherits(node), *_as_member(source, field(node, "name"))]
    outer = _outermost(source, node)
    if node.type in _CONTAINERS:
        return [*_as_value(source, outer), *_as_item(source, outer)]
    return _as_value(source, outer)


def _as_member(source: Source, name: Node | None) -> list[Flow]:
    owner = member_owner(source, name) if name else None
    if owner is None:
        return []
    return [Exported(source.string(name)) if owner.type == "module" else Held(owner, source.string(name))]


def _as_item(source: Source, literal: Node) -> list[Flow]:
    """Where a list or dictionary stands in a larger structure, such as a module of settings."""
    parent = literal.parent
    if parent is None or parent.parent is None:
        return []
    if parent.type == "assignment":
        return _as_member(source, field(parent, "left"))
    if parent.type == "keyword_argument":
        return [Held(parent.parent, source.string(field(parent, "name")))]
    if parent.type == "pair" and (key := field(parent, "key")):
        return [Held(parent.parent, name) for name in (source.literal_text(key), "*") if name]
    return [Held(parent, "*")] if parent.type in _CONTAINERS else []


def _as_value(source: Source, node: Node) -> list[Flow]:
    parent = node.parent
    if node.type == "function_definition" and (name := field(node, "name")):
        owner = class_of(node)
        return [Held(owner, source.string(name))] if owner else [Stored(name)]
    if parent is None:
        return []
    if parent.type == "return_statement" and (function := source.function_of(node)):
        return [ReturnedBy(function)]
    if parent.type == "assignment" and field(parent, "right") == node and (target := field(parent, "left")):
        name = field(target, "attribute") or target
        return [Stored(name)] if name.type == "identifier" else []
    if parent.type == "named_expression" and (name := field(parent, "name")) and name != node:
        return [Stored(name)]
    given = parent.parent if parent.type == "keyword_argument" else parent
    call = call_of(source, given.parent) if given and given.type == "argument_list" and given.parent else None
    return [Passed(call, argument) for argument in call.arguments if argument.value == node] if call else []


def _outermost(source: Source, node: Node) -> Node:
    """The largest expression around `node` that may have it for its value."""
    while parent := node.parent:
        if parent.type in ("parenthesized_expression", "boolean_operator", "conditional_expression"):
            node = parent
        elif (forwarded := source.call(node)) and is_partial(source, forwarded):
            node = forwarded.node
        else:
            break
    return node


def uses_of(source: Source, name: Node | None) -> list[Node]:
    """Where a variable is read or, for the `b` of `a.b`, any attribute of that name."""
    if name is None or field(name.parent, "attribute") != name:
        return Source.uses_of(source, name)
    members = (found for found in source.references(source.string(name)) if found.role == "member")
    return [found.node for found in members if not source.is_assigned(found.expression)]


def reaching(source: Source, variable: Variable, use: Node) -> Sequence[Binding]:
    bindings = Source.reaching(source, variable, use)
    if len(bindings) == 1:
        return bindings
    since = max((binding.node.start_byte for binding in bindings if _heads(source, binding.node, use)), default=0)
    live = (binding for binding in bindings if binding.node.start_byte >= since or binding.scope is None)
    return [binding for binding in live if not _is_cut_off(source, binding.node, use)] or bindings


def _heads(source: Source, target: Node, use: Node) -> bool:
    """Whether `target` is set by the `for` or `with` in whose body `use` is."""
    head = source.enclosing(target, ("for_statement", "with_statement", "block"))
    return head is not None and head.type != "block" and within(use, field(head, "body"))


def _is_cut_off(source: Source, node: Node, use: Node) -> bool:
    """Whether `node` is in a branch that `use` cannot run after: one that returns, or the other side of an `if`."""
    around = source.ancestors(node)
    if any(outer.type in _RESUMES for outer in around) or source.function_of(node) != source.function_of(use):
        return False
    for outer in around:
        if within(use, outer):
            return outer.type == "if_statement" and not _is_in_a_test(source, node, outer)
        if outer.type == "block" and parts(outer)[-1].type in ("return_statement", "raise_statement"):
            return True
    return False


def _is_in_a_test(source: Source, node: Node, statement: Node) -> bool:
    return not within(source.enclosing(node, ("block",)) or source.root, statement)


def callers(source: Source, function: Node) -> list[Call]:
    name, owner = field(function, "name"), class_of(function)
    callees: list[Node] = []
    if owner and source.string(name) == "__init__":
        callees = source.uses_of(field(owner, "name"))
    elif owner:
        members = (node.parent for node in source.occurrences(source.string(name), owner))
        callees = [m for m in members if m and source.string(field(m, "object")) == "self"]
    elif name:
        callees = source.uses_of(name)
    return [call for callee in callees if (call := source.call(callee))]


def tried_before(source: Source, node: Node) -> list[tuple[Node, bool]]:
    found: list[tuple[Node, bool]] = []
    for outer in source.ancestors(node):
        if outer.type in FUNCTIONS:
            break
        inside = parts(outer) if outer.type in ("conditional_expression", "boolean_operator") else []
        if outer.type == "if_statement":
            for branch in (outer, *outer.children_by_field_name("alternative")):
                condition = field(branch, "condition")
                if condition and condition.end_byte <= node.start_byte:
                    found += _tests(condition, not within(node, field(branch, "consequence")))
        elif outer.type == "conditional_expression" and len(inside) == 3 and not within(node, inside[1]):
            found += _tests(inside[1], within(node, inside[2]))
        elif outer.type == "boolean_operator" and within(node, field(outer, "right")):
            found += _tests(inside[0], operator(outer) == "or")
        elif outer.type == "except_clause" and (attempt := field(outer.parent, "body")):
            found.append((attempt, True))
        elif outer.type == "block":
            passed = (guard for guard in _guards(source, outer) if guard.end_byte <= node.start_byte)
            found += [test for guard in passed for test in _tests(field(guard, "condition") or guard, True)]
    return found


def _guards(source: Source, block: Node) -> list[Node]:
    """The `if` statements that leave the block."""
    if block not in source.guards:
        tests = (statement for statement in block.children if statement.type == "if_statement")
        endings = ((test, parts(field(test, "consequence"))[-1:]) for test in tests)
        source.guards[block] = [test for test, last in endings if last and last[0].type in _EXITS]
    return source.guards[block]


def _tests(condition: Node, failed: bool) -> list[tuple[Node, bool]]:
    """Split a condition into its operands, and see through negation."""
    found, stack = [], [(condition, failed)]
    while stack:
        condition, failed = stack.pop()
        condition = unwrapped(condition)
        if condition.type in ("not_operator", "boolean_operator"):
            stack += [(inner, failed ^ (condition.type == "not_operator")) for inner in parts(condition)]
        else:
            is_absence = [child.type for child in condition.children[1:]] == ["is", "none"]
            found.append((condition, failed ^ is_absence))
    return found
