"""What the checks and transforms share: reading a call's options, and following its arguments."""

from collections.abc import Iterator

from tree_sitter import Node

from lastcall.deprecations.context import Context, Match
from lastcall.model import Withheld
from lastcall.syntax.document import field
from lastcall.syntax.terms import Argument, Passed, Term
from lastcall.syntax.typescript.nodes import FUNCTIONS, parameters, unwrapped


def options_of(match: Match) -> dict[str | None, Argument] | Withheld:
    """The members of the call's only argument. A spread or a computed key is found under None."""
    call = match.call
    if call is None:
        return Withheld(f"`{match.name}` is not called here but used as a value.")
    entries = match.source.entries(call.arguments[0].value) if len(call.arguments) == 1 else None
    if entries is None:
        return Withheld("The fix needs the options written out in the call, as an object literal.")
    options = {entry.keyword: entry for entry in entries}
    if len(options.keys() - {None}) < sum(entry.keyword is not None for entry in entries):
        return Withheld("An option is given twice.")
    return options


def functions_behind(match: Match, value: Node) -> list[tuple[Match, Node]]:
    """The project's functions that an expression stands for, each with the match as seen from its file."""
    found = (each for each in match.context.value(value).definitions if each.kind == "function")
    if unwrapped(value).type in FUNCTIONS:
        return [(match, unwrapped(value))]
    return [(match.but(context=match.context.about(each.source)), each.node) for each in found]


def receiving_uses(context: Context, passed: Passed) -> Iterator[tuple[Context, Node]]:
    """The uses of the parameter that takes an argument, where the function is the project's own."""
    position = passed.argument.position
    for function in context.value(passed.call.callee).definitions:
        declared = parameters(function.node) if function.kind == "function" else []
        if position is not None and position < len(declared):
            uses = function.source.uses_of(field(declared[position], "pattern") or declared[position])
            yield from ((context.about(function.source), use) for use in uses)


def surely_lacks(context: Context, term: Term, *keys: str) -> bool:
    """Whether the value is one object or class of the project's, with none of the keys and nothing to bring one."""
    value = context.value(term)
    if value.likely or value.proven or [found.kind for found in value.definitions] not in (["object"], ["class"]):
        return False
    [found] = value.definitions
    has_unseen = any(entry.keyword is None for entry in found.source.entries(found.node) or ())
    if has_unseen or found.source.bases(found.node):
        return False
    return all(context.resolver.declared(found, key) is None for key in keys)
