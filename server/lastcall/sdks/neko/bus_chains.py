"""The steps around a bus list: what made it, and what is done with it afterwards."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from lastcall.deprecations.context import Match
from lastcall.syntax.document import field, parts
from lastcall.syntax.python.nodes import call_of, last_name, unwrapped
from lastcall.syntax.python.travel import consumers, origins, results
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Argument, Call

WATCHABLE = ("messages", "events", "lifecycle")
NAMESPACES = (*WATCHABLE, "conversations", "memory", "frames")
# The fields that a host-backed filter can test for equality.
EQUAL_KEYS = ("kind", "type", "plugin_id", "source")

_QUERIES = ("get", "get_async", "get_by_id")
_LIST_STEPS = (
    *("filter", "limit", "sort", "sorted", "where"),
    *("difference", "intersect", "intersection", "merge", "subtract"),
)
_READS = ("count", "dump", "dump_records", "size")
_READERS = frozenset({"all", "any", "bool", "enumerate", "iter", "len", "list", "reversed", "sorted", "tuple"})
_READING_SYNTAX = frozenset(
    {"comparison_operator", "expression_statement", "for_in_clause", "for_statement", "if_statement", "list_splat"}
    | {"not_operator", "subscript", "while_statement", "elif_clause", "conditional_expression", "assert_statement"}
)


class Step(NamedTuple):
    name: str
    call: Call

    @property
    def name_node(self) -> Node:
        return parts(self.call.callee)[-1]


class Sequel(NamedTuple):
    steps: list[Step]
    # Whether the list leaves the function, so that more may be done with it out of sight.
    escapes: bool


def steps_before(source: Source, receiver: Node) -> Iterator[Step]:
    """Back to the query, along every way that the list may have come."""
    seen, stack = set(), [receiver]
    while stack:
        for origin in origins(source, stack.pop()):
            call = call_of(source, origin)
            if call is None or origin in seen:
                continue
            seen.add(origin)
            if returned := results(source, call):
                stack += returned
            elif earlier := field(call.callee, "object"):
                step = Step(last_name(source, call.callee), call)
                yield step
                if _gives_list(step.name):
                    stack.append(earlier)


def sequel(source: Source, start: Node) -> Sequel:
    steps, escapes = [], False
    seen, stack = {start}, [start]
    while stack:
        for node in consumers(source, stack.pop()):
            parent = node.parent
            assert parent is not None
            call = source.call(parent) if parent.type == "attribute" else None
            if call is None:
                is_read = parent.type == "argument_list" and source.string(field(parent.parent, "function")) in _READERS
                escapes = escapes or not (is_read or parent.type in _READING_SYNTAX)
                later = _callers(source, node) if parent.type == "return_statement" else []
                if parent.type == "binary_operator":
                    later.append(parent)
            else:
                steps.append(Step(last_name(source, parent), call))
                later = [call.node] if _gives_list(steps[-1].name) else []
                escapes = escapes or not (later or steps[-1].name in _READS)
            stack += [each for each in later if each not in seen]
            seen.update(later)
    return Sequel(steps, escapes)


def callable_of(match: Match, step: Step) -> Argument | None:
    """The function that makes this a local step, which the host cannot replay."""
    call = step.call
    if step.name == "where":
        return next(iter(call.arguments), None)
    if step.name in ("sort", "sorted"):
        key = call.argument("key")
        return key if key and unwrapped(key.value).type != "none" else None
    first = (call.argument(0) or call.argument("flt")) if step.name == "filter" else None
    definitions = match.context.value(first.value).definitions if first else ()
    return first if any(found.kind == "function" for found in definitions) else None


def is_raw_query(source: Source, step: Step) -> bool:
    raw = step.call.argument("raw") if step.name in _QUERIES else None
    return raw is not None and source.string(raw.value) == "True"


def namespaces(match: Match) -> set[str]:
    return {name for name in NAMESPACES if _passes(match, f"@bus.{name}")}


def is_hosts(match: Match) -> bool:
    """Whether the list may be the host's own, which refuses a predicate, and not the SDK's facade."""
    if _passes(match, "@hostContext") or _passes(match, "@hostList"):
        return True
    # The plugin's `bus` is that of its `ctx`, which the plugin can replace with the host's.
    targets = (found for found in match.source.references("ctx") if match.source.is_assigned(found.expression))
    return _passes(match, "@plugin.bus") and any(match.context.evidence(t.term, "@hostContext") for t in targets)


def _passes(match: Match, symbol: str) -> bool:
    value = match.context.value(match.reference.term)
    return any(route.extends(match.rule.pack.route(symbol)) for route in value.proven + value.likely)


def _gives_list(name: str) -> bool:
    return name in _LIST_STEPS or name.startswith("where_")


def _callers(source: Source, returned: Node) -> list[Node]:
    function = source.function_of(returned)
    return [call.node for call in source.callers(function)] if function else []
