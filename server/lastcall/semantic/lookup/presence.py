"""Says whether a module, a name or a member exists: found, absent, or unknown with the reason."""

import re
from pathlib import Path
from typing import NamedTuple

from lastcall.routes import Route
from lastcall.semantic.lookup.gaps import BLINDING, BOUND, NOT_INSTALLED, OWN_CODE, STUB_ONLY, UNFOLLOWED, GapSearch
from lastcall.semantic.lookup.modules import is_python_file
from lastcall.semantic.lookup.routes import Lookup
from lastcall.semantic.lookup.types import Types
from lastcall.semantic.lookup.values import Object, Opaque, Symbol, Value, Values
from lastcall.syntax.summary import (
    COMPUTED_MODULES,
    UNREAD,
    Constant,
)


class Found(NamedTuple):
    """`symbols` is empty if the name is bound in a way that cannot be followed."""

    symbols: tuple[Symbol, ...] = ()


class Absent(NamedTuple):
    """`owners` lack `name`. For a module that is missing there are none, and `name` is its specifier."""

    owners: Values
    name: str


class Unknown(NamedTuple):
    """`gaps` are the reasons. `undeclared` is set if the owners are in sight, and do not declare the name."""

    gaps: frozenset[str]
    undeclared: Absent | None = None

    @property
    def reason(self) -> str:
        return min(self.gaps)


Presence = Found | Absent | Unknown
# No library has it, so asking for it shows what an owner does with any unknown name.
MADE_UP_NAME = "no_such_name_"


def presence(lookup: Lookup, importer: Path, route: Route) -> Presence:
    """Whether the route's last member exists, or with no steps its module.

    Past a member that is missing, all is unknown. Only the names of a missing module are absent with it.
    """
    specifier, steps, name = route.start, route.steps, route.name
    module = lookup.types.names.module(importer, specifier)
    if not steps or (module is None and len(steps) == 1):
        return _of_module(lookup, importer, specifier)
    if not name or name.isdecimal():
        return Unknown(frozenset({UNFOLLOWED}))
    symbols = _declared(lookup.follow(importer, route).symbols)
    if symbols and not _is_implied_default(symbols[0]):
        return Found(symbols)
    owners = lookup.follow(importer, route.holder).values
    # A descriptor that a class holds gives something else than itself.
    instances = tuple(each for each in owners if isinstance(each, Object) and not each.is_class)
    if not route.holder.ends_in("instance") and lookup.types.members(instances, "__get__"):
        return Unknown(frozenset({UNFOLLOWED}))
    # Where an object is handed over, it is no matter that a string would do too.
    is_handed_over = sum(step.kind == "parameter" for step in steps) % 2 == 1
    return member_presence(lookup, without_primitives(owners) if is_handed_over else owners, name)


def member_presence(lookup: Lookup, owners: Values, name: str) -> Presence:
    """Whether any of the alternatives has the member."""
    lookup.types.renew_budget()
    symbols = _declared(lookup.types.members(owners, name))
    if symbols and not _is_implied_default(symbols[0]):
        return Found(symbols)
    owners = tuple(each for each in owners if not _has_no_members(each))
    gaps = frozenset(GapSearch(lookup, name).of_all(owners))
    if BOUND in gaps:
        return Found()
    inherited = [_library_part(lookup.types, each) for each in owners]
    if not all(inherited):
        return Unknown(frozenset({OWN_CODE}))
    owners = tuple(each for part in inherited for each in part)
    if gaps & BLINDING or lookup.types.is_spent:
        return Unknown(gaps & BLINDING or frozenset({UNFOLLOWED}))
    return Unknown(gaps, Absent(owners, name)) if gaps else Absent(owners, name)


def _library_part(types: Types, value: Value) -> Values:
    """The value itself, or for one of the project's own classes those of its ancestors that are a library's."""
    if not isinstance(value, Object) or not value.declarations[0].scope.module.is_own:
        return (value,)
    return tuple(each for each in types.ancestry(value, "") if not each.declarations[0].scope.module.is_own)


def _declared(symbols: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
    """Those that real code declares, and not the look-up's own sketch of the language's types."""
    return tuple(each for each in symbols if each.home and each.home.package)


def _is_implied_default(symbol: Symbol) -> bool:
    """The look-up takes a module for its own default export, but that holds only if it runs as CommonJS."""
    return symbol.name == "default" and symbol.module is not None and not any(hop.link for hop in symbol.hops)


def _of_module(lookup: Lookup, importer: Path, specifier: str) -> Presence:
    names = lookup.types.names
    scope = names.module(importer, specifier)
    is_python = is_python_file(importer)
    if not is_python and not (scope and scope.module.is_own):
        refusal = lookup.modules.packages.refusal(importer, specifier, is_require=False)
        if refusal == "not exported" or (refusal and not scope):
            return Absent((), specifier)
    if scope:
        return Found((Symbol(specifier, module=scope),))
    above = packages_above(specifier) if is_python else []
    parents = [each.module for name in above if (each := names.module(importer, name))]
    if not parents or parents[-1].is_namespace_package or parents[-1].is_own:
        return Unknown(frozenset({NOT_INSTALLED}))
    if parents[-1].submodules_among({specifier.rpartition(".")[2]}) and parents[-1].name == above[-1]:
        # Something of that name is in the folder, as bytecode may be.
        return Unknown(frozenset({UNREAD}))
    gaps = {gap for each in parents for gap in (each.source or each).summary.gaps} & {*BLINDING, COMPUTED_MODULES}
    if parents[-1].path.suffix == ".pyi" and not parents[-1].source:
        gaps.add(STUB_ONLY)
    absent = Absent((), specifier)
    return Unknown(frozenset(gaps), None if gaps & BLINDING else absent) if gaps else absent


def packages_above(specifier: str) -> list[str]:
    """`a` and `a.b` for `a.b.c`."""
    return [specifier[: dot.start()] for dot in re.finditer(r"(?<=\w)\.", specifier)]


def without_primitives(values: Values) -> Values:
    primitives = (Opaque("string"), Opaque("number"), Opaque("boolean"))
    return tuple(each for each in values if not isinstance(each, Constant) and each not in primitives)


def _has_no_members(value: Value) -> bool:
    if isinstance(value, Constant):
        return value.value is None or value.value is False
    return isinstance(value, Opaque) and value.name in ("never", "void", "undefined", "null")
