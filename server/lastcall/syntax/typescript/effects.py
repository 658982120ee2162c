"""What syntax tells about a function's result and side effects."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lastcall.syntax.document import descendants, field, parts, within
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call
from lastcall.syntax.typescript.meaning import return_statements
from lastcall.syntax.typescript.nodes import call_of, operator, unwrapped, wrapped

_PROMISE_METHODS = ("then", "catch", "finally")
_MUTATORS = frozenset(
    {"add", "clear", "delete", "next", "pop", "push", "reverse", "set", "shift", "sort", "splice", "unshift"}
)
_TYPED_ARRAY = re.compile(r"Buffer|Iterator|\w+\d(Clamped)?Array")
_ITERATOR_MAKERS = ("entries", "keys", "matchAll", "values")


def method_of(source: Source, call: Call) -> tuple[Node | None, str]:
    """The receiver and the name in `receiver.name(...)`."""
    callee = unwrapped(call.callee)
    return field(callee, "object"), source.string(field(callee, "property"))


def results(source: Source, function: Node) -> list[Node | None]:
    """Every expression that the function may return, and None if it may return nothing."""
    body = field(function, "body")
    if body is None or body.type != "statement_block":
        return list(_alternatives(source, body))
    values = [next(iter(parts(statement)), None) for statement in return_statements(source, function)]
    return [option for value in values + [None] * _may_run_out(body) for option in _alternatives(source, value)]


def makes_promise(source: Source, node: Node) -> bool:
    call = call_of(node)
    if call is None:
        return False
    receiver, method = method_of(source, call)
    if source.string(receiver or call.callee) == "Promise" or source.string(call.callee) in ("fetch", "import"):
        return True
    return method in _PROMISE_METHODS or source.string(call.callee).endswith("Async")


def is_chained_as_promise(source: Source, node: Node) -> bool:
    parent = wrapped(node).parent
    is_called = parent is not None and source.call(parent) is not None
    return is_called and source.string(field(parent, "property")) in _PROMISE_METHODS


def is_held_as_promise(source: Source, node: Node) -> bool:
    """Whether a call's result is let go with `void`, or kept to be awaited later."""
    parent = wrapped(node).parent
    if parent is not None and parent.type == "variable_declarator":
        return holds_promise(source, field(parent, "name"), field(parent, "type"))
    return parent is not None and (operator(parent) == "void" or _is_gathered(source, node))


def holds_promise(source: Source, name: Node | None, declared: Node | None) -> bool:
    """Whether a variable or parameter is declared or used as a promise."""
    if source.string(declared).lstrip(": ").startswith("Promise"):
        return True
    uses = source.uses_of(name)
    return any(_is_awaited(use) or is_chained_as_promise(source, use) or _is_gathered(source, use) for use in uses)


def is_let_go(node: Node) -> bool:
    """Whether a result is dropped or passed on, as a promise might be."""
    parent = wrapped(node).parent
    return parent is not None and parent.type in ("arguments", "expression_statement")


def gatherer(source: Source, node: Node) -> str | None:
    """The name in `Promise.name(node)`."""
    parent = wrapped(node).parent
    call = call_of(parent.parent) if parent is not None and parent.type == "arguments" and parent.parent else None
    receiver, method = method_of(source, call) if call else (None, "")
    return method if source.string(receiver) == "Promise" else None


def is_returned(node: Node) -> bool:
    parent = wrapped(node).parent
    return parent is not None and parent.type in ("return_statement", "arrow_function")


def may_be_array(source: Source, node: Node) -> bool:
    """Iterators and typed arrays have a `map` too."""
    for call in (call_of(value) for value in _alternatives(source, node) if value):
        receiver, method = method_of(source, call) if call else (None, "")
        maker = source.string(receiver or call.callee) if call else ""
        if _TYPED_ARRAY.fullmatch(maker) or (method in _ITERATOR_MAKERS and maker != "Object"):
            return False
    return True


def outer_write(source: Source, function: Node) -> Node | None:
    """A place where the function changes something that it did not make itself."""
    for node in descendants(function):
        if node.type.endswith("assignment_expression"):
            target = field(node, "left")
        elif node.type == "update_expression" or operator(node) == "delete":
            target = field(node, "argument")
        elif (call := call_of(node)) and method_of(source, call)[1] in _MUTATORS:
            target = call.callee
        else:
            continue
        if target and not _is_own(source, function, target):
            return node
    return None


def calls_in(source: Source, function: Node) -> Iterator[tuple[Call, bool]]:
    """Each call, with whether it is made for its effect alone on something outside the function."""
    for call in filter(None, map(call_of, descendants(function))):
        around = next(node for node in source.ancestors(call.node) if not _only_sequences(node))
        yield call, around.type == "expression_statement" and not _is_own(source, function, call.callee)


def _is_gathered(source: Source, node: Node) -> bool:
    parent = wrapped(node).parent
    return parent is not None and parent.type == "array" and gatherer(source, parent) is not None


def _only_sequences(node: Node) -> bool:
    kinds = ("binary_expression", "parenthesized_expression", "sequence_expression", "ternary_expression")
    return node.type in kinds or operator(node) == "void"


def _is_awaited(node: Node) -> bool:
    parent = wrapped(node).parent
    return parent is not None and parent.type == "await_expression"


def _is_own(source: Source, function: Node, target: Node) -> bool:
    """A local variable, or a member of a value that the function has just made."""
    holder = field(target, "object")
    root = unwrapped(holder or target)
    variable = source.variable(root) if root.type == "identifier" else None
    if variable is None:
        return root.type in ("array", "call_expression") and holder is not None and not _may_be_shared(source, root)
    values = [binding.term for binding in variable.bindings]
    is_fresh = all(isinstance(value, Node) and not _may_be_shared(source, unwrapped(value)) for value in values)
    return within(variable.scope, function) and (holder is None or is_fresh)


def _may_be_shared(source: Source, value: Node) -> bool:
    call = call_of(value)
    copies = call is not None and method_of(source, call)[1] in ("filter", "map", "slice", "split")
    return not copies and value.type not in ("array", "object", "new_expression")


def _alternatives(source: Source, value: Node | None) -> Iterator[Node | None]:
    seen, stack = set(), [value]
    while stack:
        node = stack.pop()
        node = unwrapped(node) if node else None
        variable = source.variable(node) if node and node.type == "identifier" else None
        if node is not None and (node.type == "ternary_expression" or operator(node) in ("??", "||", "&&")):
            stack += parts(node)[-2:]
        elif node is not None and node.type.endswith("assignment_expression"):
            stack.append(field(node, "right"))
        elif variable and variable not in seen:
            seen.add(variable)
            stack += [binding.term if isinstance(binding.term, Node) else None for binding in variable.bindings]
        else:
            yield node


def _may_run_out(statement: Node | None) -> bool:
    if statement is None:
        return True
    match statement.type:
        case "statement_block" | "else_clause" | "catch_clause":
            return _may_run_out(next(reversed(parts(statement)), None))
        case "if_statement":
            return _may_run_out(field(statement, "consequence")) or _may_run_out(field(statement, "alternative"))
        case "try_statement":
            handler = field(statement, "handler")
            return _may_run_out(field(statement, "body")) or (handler is not None and _may_run_out(handler))
    return statement.type not in ("return_statement", "throw_statement")
