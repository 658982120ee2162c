"""Where a value goes, and what runs before a piece of code."""

from tree_sitter import Node

from lastcall.languages.document import field, parts, within
from lastcall.languages.python.nodes import FUNCTIONS, call_of, class_of, operator, unwrapped
from lastcall.languages.source import Source
from lastcall.languages.terms import Call, Flow, Held, Inherits, Passed, Returned, Stored

_EXITS = ("return_statement", "raise_statement", "continue_statement", "break_statement")


def flows(source: Source, node: Node) -> list[Flow]:
    parent = node.parent
    if node.type == "class_definition":
        return [Inherits(node)]
    if node.type == "function_definition" and (name := field(node, "name")):
        owner = class_of(node)
        return [Held(owner, source.string(name))] if owner else [Stored(name)]
    if parent is None:
        return []
    if parent.type == "parenthesized_expression":
        return [parent]
    if parent.type == "return_statement" and (function := source.function_of(node)):
        return [Returned(function)]
    if parent.type == "assignment" and field(parent, "right") == node and (target := field(parent, "left")):
        return [Stored(target)] if target.type == "identifier" else []
    given = parent.parent if parent.type == "keyword_argument" else parent
    call = call_of(source, given.parent) if given and given.type == "argument_list" and given.parent else None
    return [Passed(call, argument) for argument in call.arguments if argument.value == node] if call else []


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
        inside = parts(outer)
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
            for statement in inside:
                guard = field(statement, "condition") if statement.type == "if_statement" else None
                last = parts(field(statement, "consequence"))[-1:] if guard else []
                if guard and last and last[0].type in _EXITS and statement.end_byte <= node.start_byte:
                    found += _tests(guard, True)
    return found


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
