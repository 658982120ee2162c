"""Lists all the members of a value, for those who have no use to start from."""

from itertools import islice
from typing import NamedTuple

from lastcall.semantic.lookup.presence import MADE_UP_NAME, Absent, member_presence, without_primitives
from lastcall.semantic.lookup.routes import Lookup
from lastcall.semantic.lookup.types import MAX_ANCESTORS
from lastcall.semantic.lookup.values import Narrowed, Object, Scope, Symbol, Values
from lastcall.syntax.summary import WHOLE_MODULE


class MemberList(NamedTuple):
    """Each member with its symbol in every alternative that has it."""

    members: dict[str, tuple[Symbol, ...]]
    # Whether any other name is absent.
    is_complete: bool


def list_members(lookup: Lookup, values: Values) -> MemberList:
    types = lookup.types
    names: set[str] = set()
    pending = list(values)
    types.renew_budget()
    for value in islice(pending, len(values) + 10 * MAX_ANCESTORS):
        if isinstance(value, Narrowed):
            pending.append(value.whole)
        elif isinstance(value, Object):
            names.update(name for declaration, _ in value.declarations for name in declaration.members)
            pending += types.bases(value)
        elif isinstance(value, Scope):
            names |= types.names.offered(value)
            pending += (held for whole in types.members((value,), WHOLE_MODULE) for held in types.held(whole))
    members = {}
    for name in sorted(names):
        types.renew_budget()
        if name.replace("$", "_").isidentifier() and (symbols := types.members(values, name)):
            members[name] = symbols
    return MemberList(members, isinstance(member_presence(lookup, without_primitives(values), MADE_UP_NAME), Absent))
