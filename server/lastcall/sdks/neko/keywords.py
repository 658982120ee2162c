"""Single keywords that are gone or renamed."""

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.model import Withheld
from lastcall.syntax.python.nodes import literal
from lastcall.syntax.python.writing import Writer


def without_fast_path(match: Match) -> Draft | Withheld:
    """Safe only where the keyword asked for what now always happens."""
    argument, call = match.argument, match.call
    assert argument and call
    draft = Draft(f"Remove {match.name}", dropped=[argument.value])
    if literal(match.source, argument.value) is not (match.name == "no_fallback"):
        draft.review("The call may have relied on the faster path. Measure it again.")
    return draft.edit(match.source, Writer(match.source, call.node).arguments({argument.node: []}))


def reply_as_delivery(match: Match) -> Draft | Withheld:
    source, reply, call = match.source, match.argument, match.call
    assert reply and call
    value, delivery = literal(source, reply.value), call.argument("delivery")
    write = Writer(source, call.node)
    if value is None or (delivery and isinstance(literal(source, delivery.value), str)):
        return Draft("Remove reply", dropped=[reply.value]).edit(source, write.arguments({reply.node: []}))
    if delivery or not isinstance(value, bool):
        return Withheld("The value of `reply` or `delivery` is not written out here.")
    new = f"delivery={write.literal('proactive' if value else 'silent')}"
    return Draft(f"Use {new}").edit(source, write.arguments({reply.node: [new]}))
