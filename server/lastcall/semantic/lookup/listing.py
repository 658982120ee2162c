"""Lists all the members of a value, for those who have no use to start from."""

from typing import NamedTuple

from lastcall.semantic.lookup.types import MAX_ANCESTORS, Types
from lastcall.semantic.lookup.values import Narrowed, Object, Opaque, Scope, Symbol, Values
from lastcall.syntax.summary import INDEX, WHOLE_MODULE

_WITHOUT_MEMBERS = frozenset({"string", "number", "boolean", "void", "never"})


class Listing(NamedTuple):
    """Each member with its symbol in every alternative that has it."""

    members: dict[str, tuple[Symbol, ...]]
    # False if there may be more: a base or an alternative could not be followed, or any key is allowed.
    is_complete: bool


def list_members(types: Types, values: Values) -> Listing:
    names: set[str] = set()
    is_complete = bool(values)
    pending, seen = list(values), set()
    types.renew_budget()
    for _ in range(len(values) + 10 * MAX_ANCESTORS):
        if not pending:
            break
        value = pending.pop()
        if isinstance(value, Narrowed):
            pending.append(value.whole)
        elif isinstance(value, Object):
            names.update(name for declaration, _ in value.declarations for name in declaration.members)
            pending += types.bases(value)
        elif isinstance(value, Scope) and value.body and id(value.body) not in seen:
            seen.add(id(value.body))
            names.update(value.body.exports, value.body.declarations if value.body.is_open else ())
            names.update(value.body.imports if value.module.is_python else ())
            pending += (types.names.imported(value, specifier) or Opaque() for specifier in value.body.stars)
            pending += (held for whole in types.members((value,), WHOLE_MODULE) for held in types.held(whole))
        elif isinstance(value, Opaque) and value.name not in _WITHOUT_MEMBERS:
            is_complete = False
    members = {}
    for name in sorted(names):
        types.renew_budget()
        if name.replace("$", "_").isidentifier() and (symbols := types.members(values, name)):
            members[name] = symbols
    return Listing(members, is_complete and not pending and INDEX not in names)
