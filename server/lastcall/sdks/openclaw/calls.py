"""What the transforms share: reading a call whose options are one object literal."""

from tree_sitter import Node

from lastcall.deprecations.context import Match
from lastcall.model import Withheld
from lastcall.syntax.terms import Argument
from lastcall.syntax.typescript.nodes import FUNCTIONS, unwrapped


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
