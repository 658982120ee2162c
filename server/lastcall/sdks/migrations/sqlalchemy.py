"""Calls that SQLAlchemy 2 takes in another shape."""

from collections.abc import Iterator

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.model import Withheld
from lastcall.syntax.document import field, parts, replacement
from lastcall.text import Edit


def is_no_tuple(match: Match) -> Iterator[Match]:
    """A tuple is how `case` now takes one condition and its result."""
    if match.argument and match.argument.value.type in ("list", "list_comprehension"):
        yield match


def unpack_list(match: Match) -> Draft | Withheld:
    """Turns `select([a, b])` into `select(a, b)`."""
    source, call, argument = match.source, match.call, match.argument
    if call is None or argument is None or any(each.keyword not in ("else_", "value") for each in call.arguments[1:]):
        return Withheld("The other arguments become methods, such as `where` and `order_by`.")
    value, draft = argument.value, Draft("Pass the items as arguments")
    items = parts(value)
    if argument.keyword or value.type not in ("list", "tuple") or not items:
        return draft.edit(source, Edit(argument.node.start_byte, value.start_byte, "*"))
    # The call may have a comma of its own after the list.
    end = items[-1].end_byte if value.next_sibling and value.next_sibling.type == "," else value.end_byte - 1
    return draft.edit(source, Edit(value.start_byte, value.start_byte + 1, ""), Edit(end, value.end_byte, ""))


def get_from_session(match: Match) -> Draft | Withheld:
    """Turns `session.query(User).get(key)` into `session.get(User, key)`."""
    source, call = match.source, match.call
    method = field(match.reference.receiver, "function")
    query = source.call(method) if method else None
    name = field(method, "attribute")
    if not (call and query and name and source.string(name) == "query") or len(query.arguments) != 1:
        return Withheld("The fix is offered for `session.query(Model).get(key)`.")
    if len(call.arguments) != 1 or call.has_unpacked or query.has_unpacked:
        return Withheld("The call unpacks arguments that cannot be seen here.")
    between = Edit(query.arguments[0].node.end_byte, call.arguments[0].node.start_byte, ", ")
    return Draft("Use Session.get").edit(source, replacement(name, "get"), between)
