"""Functions that are not async may return promises already, and their callers may count on that."""

from typing import Literal

from tree_sitter import Node

from lastcall.fixes.chains.blockers import BY_HAND, BlockedError
from lastcall.semantic.resolver import Resolver
from lastcall.semantic.values import Definition
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call, Passed
from lastcall.syntax.typescript import awaits, effects, functions, uses
from lastcall.syntax.typescript.nodes import call_of, wrapped

MAX_FUNCTIONS = 40

# A function that returns what unseen code gives it does so "perhaps".
Promising = Literal["always", "sometimes", "perhaps", "not that is known"]


def promising(resolver: Resolver, source: Source, function: Node, plain_calls: set[Node]) -> Promising:
    seen: set[Node] = set()

    def of_function(source: Source, function: Node) -> Promising:
        declared = functions.declared_result(source, function)
        written = source.text[declared] if declared else ""
        if source.is_async(function) or functions.is_promise_type(written):
            return "always"
        if function in seen or len(seen) > MAX_FUNCTIONS:
            return "not that is known"
        seen.add(function)
        kinds = {kind for result in effects.results(source, function) for kind in of_result(source, result)}
        if kinds == {"always"} and "Promise" not in written:
            return "always"
        if "Promise" in written or kinds & {"always", "sometimes"}:
            return "sometimes"
        return "perhaps" if "perhaps" in kinds and not functions.is_primitive_type(written) else "not that is known"

    def of_result(source: Source, result: Node | None) -> list[Promising]:
        call = call_of(result) if result else None
        if call is None or call.node in plain_calls:
            return ["not that is known"]
        if effects.makes_promise(source, call.node):
            return ["always"]
        if call.node.type == "new_expression":
            return ["not that is known"]
        called = _functions_called(resolver, source, call)
        return [of_function(each.source, each.node) for each in called] or ["perhaps"]

    return of_function(source, function)


def takes_for_promise(source: Source, call: Call) -> bool:
    return awaits.is_awaited(call) or effects.is_chained_as_promise(source, call.node)


def expects_promise(resolver: Resolver, source: Source, call: Call, promises: Promising) -> bool:
    """Whether a call needs no `await`. Raises where one might undo what the caller does with a promise."""
    if takes_for_promise(source, call):
        return True
    is_doubtful = promises == "sometimes" and not effects.is_returned(call.node)
    if is_doubtful or effects.is_held_as_promise(source, call.node) or _is_passed_as_promise(resolver, source, call):
        why = "may return a promise already, and a caller does not wait for it at once"
        raise BlockedError(why, source, call.node, "called", BY_HAND)
    return False


def side_effect(resolver: Resolver, functions: list[tuple[Source, Node]]) -> tuple[Source, Node] | None:
    """A place in these functions, or in those that they call, where the order of two runs would show."""
    pending = list(functions)
    for source, function in pending:
        if node := effects.outer_write(source, function):
            return source, node
        for call, is_for_effect in effects.calls_in(source, function):
            called = [(each.source, each.node) for each in _functions_called(resolver, source, call)]
            if (is_for_effect and not called) or len(pending) > MAX_FUNCTIONS:
                return source, call.node
            pending += [each for each in called if each not in pending]
    return None


def _is_passed_as_promise(resolver: Resolver, source: Source, call: Call) -> bool:
    """As to a `withTimeout` of the plugin's own."""
    for use in uses.uses(source, wrapped(call.node)):
        if isinstance(use, Passed) and use.argument.position is not None:
            for callee in _functions_called(resolver, source, use.call):
                receivers = uses.receivers(callee.source, callee.node, use.argument.position) or ()
                bound = (each for each in receivers if isinstance(each, uses.Bound))
                if any(effects.holds_promise(callee.source, each.target, each.type) for each in bound):
                    return True
    return False


def _functions_called(resolver: Resolver, source: Source, call: Call) -> list[Definition]:
    return [each for each in resolver.value(source, call.callee).definitions if each.kind == "function"]
