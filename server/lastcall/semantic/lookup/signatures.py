"""What one overload takes and returns, as its callers see it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from lastcall.semantic.lookup.values import Declared, Scope, Typed
from lastcall.syntax.summary import Function, Named, Parameter, Signature, Type


def parameters_of(overload: Declared) -> tuple[Parameter, ...]:
    """Those that a caller fills, so without Python's `self`."""
    parameters = overload.signature.parameters if overload.signature else ()
    return parameters[1:] if _takes_self(overload) else parameters


def parameter_of(overload: Declared, which: int | str) -> Parameter | None:
    for position, parameter in enumerate(parameters_of(overload)):
        if isinstance(which, str):
            if parameter.name == which:
                return parameter
        elif parameter.kind == "rest" or (position == which and parameter.kind in ("either", "position")):
            return parameter
    return None


class Mismatch(NamedTuple):
    """Why a call does not bind. `argument` is the position or keyword at fault, or the name of what is missing."""

    kind: Literal["keyword", "position", "twice", "missing"]
    argument: int | str


def mismatches(
    parameters: Sequence[Parameter], count: int, keywords: Sequence[str] = (), *, has_unpacked: bool = False
) -> list[Mismatch]:
    """What keeps a call with `count` positional arguments and these keywords from binding. Empty if it binds."""
    kinds = {each.kind for each in parameters}
    by_position = [each for each in parameters if each.kind in ("either", "position")]
    by_name = {each.name for each in parameters if each.kind in ("either", "keyword")}
    filled = by_position[:count]
    found = []
    if count > len(by_position) and "rest" not in kinds:
        found.append(Mismatch("position", len(by_position)))
    for keyword in keywords:
        if keyword not in by_name and "keywords" not in kinds:
            found.append(Mismatch("keyword", keyword))
        elif keyword in by_name and any(each.name == keyword for each in filled):
            found.append(Mismatch("twice", keyword))
    # An argument that is at fault may well be meant for the parameter that lacks one.
    if found or has_unpacked:
        return found
    unfilled = [*by_position[count:], *(each for each in parameters if each.kind == "keyword")]
    given = by_name.intersection(keywords)
    return [Mismatch("missing", each.name) for each in unfilled if not each.is_optional and each.name not in given]


def call_scope(overload: Declared) -> Scope:
    """The scope of a signature's types."""
    parameters = overload.signature.type_parameters if overload.signature else ()
    return overload.scope.applied(parameters, ())


def with_type_arguments(overload: Declared, arguments: tuple[Typed, ...]) -> Declared:
    signature = overload.signature or Signature()
    declaration = replace(overload.declaration, type=Function(replace(signature, type_parameters=())))
    return Declared(declaration, overload.scope.applied(signature.type_parameters, arguments))


def _takes_self(overload: Declared) -> bool:
    declaration, scope = overload
    is_method = scope.owner is not None and declaration.line > 0
    return scope.module.is_python and is_method and not declaration.is_static


def return_type(overload: Declared) -> Type:
    signature = overload.signature
    if signature is None:
        return None
    # `def copy(self: T) -> T` is the older spelling of `Self`.
    receiver = signature.parameters[0].type if signature.parameters and _takes_self(overload) else None
    if receiver and receiver in (signature.returns, Named("type", (signature.returns,))):
        return Named("this")
    return signature.returns
