"""Which overloads a call may mean, from what its arguments show."""

from collections.abc import Iterable
from pathlib import Path

from lastcall.deprecations.notice import Kind, Shown, Use
from lastcall.semantic.lookup.routes import Lookup
from lastcall.semantic.lookup.signatures import mismatches, parameters_of
from lastcall.semantic.lookup.values import Declared, Object, Opaque, Routine, Value, Values
from lastcall.syntax.summary import CALL, CONSTRUCT, INDEX, Constant

# Whether an argument fits a type. None if it may.
_Fit = bool | None

_PRIMITIVES: dict[str, Kind] = {"string": "string", "number": "number", "boolean": "boolean"}
_GLOBAL_OBJECTS = frozenset({"object", "Function", "Date", "RegExp", "URL", "Error", "Buffer", "Uint8Array"})
# An object type with no other members may describe a string or a function.
_MEMBERS_OF_ANYTHING = frozenset({"length", "name", "toString", "valueOf", "[Symbol.iterator]", INDEX})
_MEMBERS_OF_ARRAYS = frozenset({"length", "[Symbol.iterator]", INDEX, "forEach", "map", "push", "slice"})
# An argument that is declared to be `any`, as opposed to one that nothing is known of.
_ANY = Shown(value="any")


def possible_overloads(lookup: Lookup, importer: Path, use: Use, overloads: tuple[Declared, ...]) -> list[Declared]:
    """Those that the call does not rule out. The compiler takes the first that fits, so none after a sure fit."""
    if use.has_unpacked or len(overloads) == 1:
        return list(overloads)
    arguments = [_with_kind(lookup, importer, argument) for argument in use.arguments]
    possible = []
    for overload in overloads:
        if not takes_count(overload, len(arguments)):
            continue
        fits = [_fit(lookup, shown, lookup.types.taken((overload,), index)) for index, shown in enumerate(arguments)]
        if False not in fits:
            possible.append(overload)
            if all(fits) and not any(parameter.kind == "rest" for parameter in parameters_of(overload)):
                # Its first pass matches `any` only with `any`, and that pass has now succeeded.
                loose = [index for index, shown in enumerate(arguments) if shown is _ANY]
                return [each for each in possible if all(_may_take_any(lookup, each, index) for index in loose)]
    return possible


def takes_count(overload: Declared, count: int) -> bool:
    return not mismatches(parameters_of(overload), count)


def _may_take_any(lookup: Lookup, overload: Declared, position: int) -> bool:
    values = lookup.types.taken((overload,), position)
    return not values or any(isinstance(value, Opaque) and value.name in ("", "any", "unknown") for value in values)


def _with_kind(lookup: Lookup, importer: Path, shown: Shown) -> Shown:
    """An argument that comes from a library has the kind that the library declares."""
    if shown.kind != "unknown" or shown.route is None:
        return shown
    values = lookup.follow(importer, shown.route).values
    if values == (Opaque("any"),):
        return _ANY
    kinds = set(map(_kind, values))
    return Shown(kinds.pop()) if len(kinds) == 1 else shown


def _kind(value: Value) -> Kind:
    match value:
        case Routine():
            return "function"
        case Opaque(name):
            return _PRIMITIVES.get(name, "unknown")
        case Constant(bool()):
            return "boolean"
        case Constant(str()):
            return "string"
        case Constant(int() | float()):
            return "number"
        case Constant():
            return "none"
        case Object(name="Array"):
            return "list"
        case Object(is_class=False) if _is_plain(value):
            return "object"
    return "unknown"


def _is_plain(value: Object) -> bool:
    """Whether it is sure that no primitive and no function has this type."""
    names = {name for declaration, _ in value.declarations for name in declaration.members}
    has_bases = any(declaration.bases for declaration, _ in value.declarations)
    is_class = any(declaration.kind == "class" for declaration, _ in value.declarations)
    return bool(names - _MEMBERS_OF_ANYTHING) and not names & {CALL, CONSTRUCT} and (is_class or not has_bases)


def _fit(lookup: Lookup, shown: Shown, values: Values) -> _Fit:
    return _any(_fit_one(lookup, shown, value) for value in values) if values else None


def _fit_one(lookup: Lookup, shown: Shown, value: Value) -> _Fit:
    if isinstance(value, Opaque) and value.name in ("any", "unknown"):
        return True
    # Without strict checks, `null` fits everything.
    if shown.kind in ("unknown", "none"):
        return None
    kind, is_primitive = _kind(value), shown.kind in _PRIMITIVES
    if isinstance(value, Opaque) and value.name in ("never", "void"):
        return False
    if kind == "unknown":
        return False if is_primitive and _is_some_object(value) else None
    if kind != shown.kind:
        return None if _may_be_array(shown, value) else False
    if isinstance(value, Constant):
        return None if shown.value is None else shown.value == value.value
    for name, entry in shown.entries or ():
        held = tuple(v for symbol in lookup.types.members((value,), name) for v in lookup.types.held(symbol))
        if _fit(lookup, entry, held) is False:
            return False
    return True if is_primitive else None


def _may_be_array(shown: Shown, value: Value) -> bool:
    """Whether an array may fit this object type, or an object that is not written out this array type."""
    if not isinstance(value, Object):
        return False
    if shown.kind == "list":
        return any(declaration.members.keys() & _MEMBERS_OF_ARRAYS for declaration, _ in value.declarations)
    return shown.kind == "object" and shown.entries is None


def _is_some_object(value: Value) -> bool:
    if isinstance(value, Object):
        return any(declaration.members.keys() - _MEMBERS_OF_ANYTHING for declaration, _ in value.declarations)
    return isinstance(value, Opaque) and value.name in _GLOBAL_OBJECTS


def _any(fits: Iterable[_Fit]) -> _Fit:
    found = set(fits)
    if True in found:
        return True
    return None if None in found else False
