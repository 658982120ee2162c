"""Functions that are not async may return promises already, and their callers may count on that."""

from typing import Literal

from tree_sitter import Node

from lastcall.engine.resolver import Resolver
from lastcall.engine.values import Definition
from lastcall.languages.source import Source
from lastcall.languages.terms import Call
from lastcall.languages.typescript import effects, functions
from lastcall.languages.typescript.nodes import call_of

MAX_FUNCTIONS = 40

Promising = Literal["always", "sometimes", "not that is known"]


def promising(resolver: Resolver, source: Source, function: Node, seen: set[Node] | None = None) -> Promising:
    declared = functions.declared_result(source, function)
    written = source.text[declared] if declared else ""
    if source.is_async(function) or functions.is_promise_type(written):
        return "always"
    seen = set() if seen is None else seen
    if function in seen or len(seen) > MAX_FUNCTIONS:
        return "not that is known"
    seen.add(function)
    kinds: set[Promising] = {"sometimes"} if "Promise" in written else set()
    for result in effects.results(source, function):
        call = call_of(result) if result else None
        if result and effects.makes_promise(source, result):
            kinds.add("always")
        else:
            called = _functions_called(resolver, source, call) if call else []
            kinds |= {promising(resolver, each.source, each.node, seen) for each in called} or {"not that is known"}
    return "sometimes" if len(kinds) > 1 else kinds.pop() if kinds else "not that is known"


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


def _functions_called(resolver: Resolver, source: Source, call: Call) -> list[Definition]:
    return [each for each in resolver.value(source, call.callee).definitions if each.kind == "function"]
