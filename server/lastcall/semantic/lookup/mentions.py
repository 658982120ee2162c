"""What the types of a declaration mention. That is the same for every file, so it is worked out once."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lastcall.semantic.lookup.types import Types
from lastcall.semantic.lookup.values import Declared, Scope, Symbol
from lastcall.syntax.summary import (
    Conditional,
    Constant,
    Declaration,
    Function,
    Indexed,
    Intersection,
    KeyOf,
    Mapped,
    Named,
    Returned,
    Shape,
    Tuple,
    Type,
    TypeParameter,
    Union,
    ValueOf,
)

Members = dict[str, tuple[Declaration, ...]]


class Mentioned(NamedTuple):
    symbols: tuple[Symbol, ...]
    # The members of the object types that are written out in it.
    shapes: tuple[Members, ...]


class Mentions:
    def __init__(self, types: Types) -> None:
        self._types = types
        # By the id of a declaration, which is kept so that the id stays taken.
        self._known: dict[int, tuple[Declared, Mentioned]] = {}

    def forget_own_files(self) -> None:
        self._known = {key: entry for key, entry in self._known.items() if not entry[0].scope.module.is_own}

    def of(self, declared: Declared) -> Mentioned:
        key = id(declared.declaration)
        if key not in self._known:
            self._known[key] = (declared, self._mentioned(*declared))
        return self._known[key][1]

    def _mentioned(self, declaration: Declaration, scope: Scope) -> Mentioned:
        types = self._types
        types.renew_budget()
        symbols: list[Symbol] = []
        shapes: list[Members] = []
        names: set[tuple[str, str | None, type]] = set()
        pending = [declaration.type, *declaration.bases, *_bounds(declaration.type_parameters)]
        for type_ in pending:
            pending += _inner_types(type_, scope)
            match type_:
                case Named(name=name, module=module) | ValueOf(name, module) if (
                    name,
                    module,
                    type(type_),
                ) not in names:
                    names.add((name, module, type(type_)))
                    symbols += types.symbols(type_, scope)
                case Indexed(owner, Constant(str(key))):
                    symbols += types.members(types.evaluate(owner, scope), key)
                case Shape(members):
                    shapes.append(members)
        return Mentioned(tuple(symbols), tuple(shapes))


def _inner_types(type_: Type, scope: Scope) -> Iterable[Type]:
    match type_:
        case Named(_, inner) | Union(inner) | Intersection(inner) | Tuple(inner):
            return inner
        case Returned(callee, arguments, type_arguments):
            return (callee, *arguments, *type_arguments)
        case KeyOf(owner):
            return (owner,)
        case Indexed(first, second) | Mapped(_, first, second):
            return (first, second)
        case Conditional(checked, _, then, otherwise):
            return (checked, then, otherwise)
        case Function(signature):
            taken = [parameter.type for parameter in signature.parameters]
            # In Python, only a callback's parameters come from the library. `Callable[[Cart], None]` names none.
            if scope.module.is_python and any(parameter.name for parameter in signature.parameters):
                taken = list(filter(_holds_function, taken))
            return (signature.returns, *taken, *_bounds(signature.type_parameters))
    return ()


def _holds_function(type_: Type) -> bool:
    return any(map(_holds_function, type_.options)) if isinstance(type_, Union) else isinstance(type_, Function)


def _bounds(parameters: tuple[TypeParameter, ...]) -> Iterator[Type]:
    for parameter in parameters:
        yield from (parameter.bound, parameter.default)
