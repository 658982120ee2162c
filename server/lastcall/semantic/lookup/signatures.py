"""What one overload takes and returns, as its callers see it."""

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
