"""What the host asks of a context engine since it keeps transcripts in SQLite."""

from collections.abc import Iterator

from tree_sitter import Node

from lastcall.deprecations.context import Context, Match
from lastcall.sdks.openclaw.calls import receiving_uses, surely_lacks
from lastcall.syntax.terms import Member, Passed, Result, Stored
from lastcall.syntax.typescript.nodes import wrapped

_FILE_MODULES = ("fs", "fs/promises", "path")
_MAX_HOPS = 6


def lacks_semantics(match: Match) -> Iterator[Match]:
    factory = match.call.argument(1) if match.call else None
    if factory is None:
        return
    engine = Result(factory.value)
    if surely_lacks(match.context, Member(engine, "info"), "transcriptSemantics"):
        yield match.but(name="info.transcriptSemantics")
    elif surely_lacks(match.context, engine, "commitTurn"):
        yield match.but(name="commitTurn")


def used_as_path(match: Match) -> Iterator[Match]:
    reference = match.reference
    # A name that is taken out by destructuring is reported once, where that happens.
    values = match.source.uses_of(reference.item.local_node) if reference.item else [reference.expression]
    if reference.role != "name" and any(_reaches_file_function(match.context, each, _MAX_HOPS) for each in values):
        yield match


def _reaches_file_function(context: Context, value: Node, hops: int) -> bool:
    """Follows the value through variables, and into the project's own functions."""
    if hops == 0:
        return False
    source = context.source
    for flow in source.flows(wrapped(value)):
        if isinstance(flow, Stored):
            onward = [(context, use) for use in source.uses_of(flow.name)]
        elif isinstance(flow, Passed):
            if any(
                route.start.removeprefix("node:") in _FILE_MODULES for route in context.value(flow.call.callee).proven
            ):
                return True
            onward = list(receiving_uses(context, flow))
        else:
            continue
        if any(_reaches_file_function(there, use, hops - 1) for there, use in onward):
            return True
    return False
