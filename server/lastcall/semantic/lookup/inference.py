"""Works out type parameters, by laying a type that names them over one that is known."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from lastcall.semantic.lookup.signatures import call_scope, parameters_of
from lastcall.semantic.lookup.values import Declared, Object, Scope, Typed
from lastcall.syntax.summary import CALL, Function, Intersection, Named, Returned, Signature, Type, Union

if TYPE_CHECKING:
    from lastcall.semantic.lookup.types import Types

_INFER = "infer "
# How many aliases in a row are looked into.
_MAX_ALIASES = 3


class Inference:
    """`variables` are the names to work out, besides those marked `infer`. The first answer for each holds."""

    def __init__(self, types: Types, scope: Scope, variables: Sequence[str] = (), depth: int = 0) -> None:
        self._types = types
        self._scope = scope
        self._variables = variables
        self._depth = depth
        self.found: dict[str, Typed] = {}

    def match(self, pattern: Type, actual: Typed) -> None:
        match pattern:
            case Named(name) if name in self._variables or name.startswith(_INFER):
                self.found.setdefault(name.removeprefix(_INFER), actual)
            case Named(_, arguments) if arguments and actual.type:
                for position, given in self._arguments_in(pattern, actual):
                    if position < len(arguments):
                        self.match(arguments[position], given)
            case Union(options) | Intersection(options):
                for option in options:
                    self.match(option, actual)
            case Function(signature):
                self._match_function(signature, actual)

    def _match_function(self, signature: Signature, actual: Typed) -> None:
        self.match(signature.returns, Typed(Returned(actual.type), actual.scope))
        for last in self._types.overloads(self._types.evaluate(*actual))[-1:]:
            for wanted, taken in zip(signature.parameters, parameters_of(last), strict=False):
                self.match(wanted.type, Typed(taken.type, call_scope(last)))

    def _arguments_in(self, generic: Named, actual: Typed) -> Iterator[tuple[int, Typed]]:
        """The type arguments that make `generic` describe `actual`, by their positions."""
        for value in self._types.evaluate(*actual):
            if isinstance(value, Object) and value.name == generic.name.rpartition(".")[2]:
                yield from enumerate(value.arguments)
                return
        symbols = self._types.symbols(generic, self._scope) if self._depth < _MAX_ALIASES else ()
        for declaration, scope in (declared for symbol in symbols for declared in symbol.declarations):
            names = [parameter.name for parameter in declaration.type_parameters]
            inside = Inference(self._types, scope, names, self._depth + 1)
            for each in (declaration, *declaration.members.get(CALL, ())):
                inside.match(each.type, actual)
            yield from ((names.index(name), given) for name, given in inside.found.items() if name in names)


def scope_of_call(types: Types, overload: Declared, arguments: Sequence[Typed]) -> Scope:
    """The scope of a signature's types, in which its type parameters are what the arguments make them."""
    scope = call_scope(overload)
    if not (arguments and overload.signature and overload.signature.type_parameters):
        return scope
    inference = Inference(types, scope, [parameter.name for parameter in overload.signature.type_parameters])
    for parameter, argument in zip(parameters_of(overload), arguments, strict=False):
        if argument.type and parameter.kind != "rest":
            inference.match(parameter.type, argument)
    return scope.inner(inference.found)
