"""Follows one value through a file's variables: back to the expressions that make it, on to those that use it."""

from collections.abc import Iterator

from tree_sitter import Node

from lastcall.syntax.document import field, parts
from lastcall.syntax.python.meaning import assigned_attributes, returned
from lastcall.syntax.python.nodes import AWAITERS, FUNCTIONS, assigned_value, call_of, class_of, last_name, operator
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call


def origins(source: Source, start: Node) -> Iterator[Node]:
    """The expressions that `start` may stand for. A name that is not simply assigned stands for itself."""
    seen, stack = set(), [start]
    while stack:
        node = stack.pop()
        if node not in seen:
            seen.add(node)
            earlier = _one_back(source, node)
            stack += reversed(earlier)
            if not earlier:
                yield node


def consumers(source: Source, start: Node) -> Iterator[Node]:
    """The expressions holding the value whose parent does something with it, or lets it out of the function."""
    seen, stack = set(), [start]
    while stack:
        node = stack.pop()
        parent = node.parent
        if node in seen or parent is None:
            continue
        seen.add(node)
        if parent.type in ("parenthesized_expression", "await") or _is_branch(node, parent):
            stack.append(parent)
        elif parent.type in ("assignment", "named_expression") and node == parts(parent)[-1]:
            target = parts(parent)[0]
            stack += [parent, *holders(source, target)]
            variable = source.variable(target) if target.type == "identifier" else None
            if variable is None or variable.scope.type not in FUNCTIONS:
                yield node
        else:
            yield node


def holders(source: Source, target: Node) -> list[Node]:
    """The reads that can see what is assigned to a name or an attribute here."""
    if target.type == "attribute":
        return [use.parent for use in source.uses_of(field(target, "attribute")) if use.parent]
    variable = source.variable(target) if target.type == "identifier" else None
    if variable is None:
        return []
    return [use for use in source.uses(variable) if any(b.node == target for b in source.reaching(variable, use))]


def results(source: Source, call: Call) -> list[Node]:
    """The expressions that a call returns, if it is of a function or method that is defined beside it."""
    function = _own_function(source, call.callee)
    return returned(source, function) if function else []


def _own_function(source: Source, callee: Node) -> Node | None:
    name, variable = last_name(source, callee), None
    if callee.type == "identifier":
        variable = source.variable(callee)
    elif source.string(field(callee, "object")) == "self" and (method := source.function_of(callee)):
        variable = source.declared(owner, name) if (owner := class_of(method)) else None
    term = variable.bindings[-1].term if variable else None
    return term if isinstance(term, Node) and term.type == "function_definition" else None


def _is_branch(node: Node, parent: Node) -> bool:
    return parent.type == "conditional_expression" and node != parts(parent)[1]


def _one_back(source: Source, node: Node) -> list[Node]:
    inside = parts(node)
    match node.type:
        case "parenthesized_expression" | "await" | "named_expression" | "assignment":
            return inside[-1:]
        case "conditional_expression":
            return [inside[0], inside[-1]]
        case "boolean_operator" if operator(node) == "or":
            return inside
        case "call" if last_name(source, inside[0]) == "cast" and (call := call_of(source, node)):
            return [argument.value for argument in call.arguments[1:2]]
        case "call" if last_name(source, inside[0]) in AWAITERS and (call := call_of(source, node)):
            return [argument.value for argument in call.arguments[:1]]
        case "identifier" if source.reads_variable(node) and (variable := source.variable(node)):
            reaching = source.reaching(variable, node)
            return [binding.term if isinstance(binding.term, Node) else binding.node for binding in reaching]
        case "attribute" if source.string(inside[0]) == "self":
            owner = source.enclosing(node, ("class_definition",))
            targets = assigned_attributes(source, owner, source.string(inside[-1])) if owner else []
            return [value for target in targets if (value := assigned_value(source, target))]
    return []
