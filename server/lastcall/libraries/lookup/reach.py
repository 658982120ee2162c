"""Finds every declaration that a file may reach, without looking at the file's code.

It starts at the file's imports and follows only the members whose names the file spells. Each declaration is visited
once, whatever its type arguments, so it may find too much, but never too little.
"""

from collections.abc import Iterable, Iterator
from collections.abc import Set as AbstractSet

from lastcall.languages.summary import (
    CALL,
    CONSTRUCT,
    INDEX,
    WHOLE_MODULE,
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
from lastcall.libraries.lookup.names import namespace
from lastcall.libraries.lookup.types import Types
from lastcall.libraries.lookup.values import Declared, Scope, Symbol

MAX_VISITS = 200_000
# The members that code uses without spelling them.
_UNSPELLED = frozenset(
    {CALL, CONSTRUCT, INDEX, "[Symbol.iterator]", "[Symbol.asyncIterator]"}
    | {
        "__init__",
        "__call__",
        "__enter__",
        "__aenter__",
        "__getitem__",
        "__iter__",
        "__aiter__",
        "__next__",
        "__anext__",
    }
)


class Reach:
    def __init__(self, types: Types, words: AbstractSet[str]) -> None:
        self._types = types
        self._words = words
        self._member_names = _UNSPELLED | words
        # By id. The objects are kept so that their ids stay taken.
        self._seen: dict[int, object] = {}
        self._pending: list[tuple[Type, Scope]] = []
        self._pending_symbols: list[Symbol] = []
        # Each symbol with the word that leads to it.
        self.symbols: list[tuple[str, Symbol]] = []
        self.modules: list[Scope] = []
        self.classes: list[Symbol] = []

    def explore(self, roots: Iterable[Scope], own: Scope | None) -> None:
        """`own` is the file itself, which sees its declarations whether they are exported or not."""
        self._pending_symbols += (Symbol("", module=root) for root in roots)
        if own and own.body:
            self._members(own.body.declarations, own)
        for _ in range(MAX_VISITS):
            self._types.renew_budget()
            if self._pending_symbols:
                self._visit_symbol(self._pending_symbols.pop())
            elif self._pending:
                self._visit_type(*self._pending.pop())
            else:
                return

    def _is_new(self, thing: object) -> bool:
        is_new = id(thing) not in self._seen
        self._seen[id(thing)] = thing
        return is_new

    def _found(self, name: str, symbol: Symbol) -> None:
        self.symbols.append((name, symbol))
        self._pending_symbols.append(symbol)

    def _visit_symbol(self, symbol: Symbol) -> None:
        if symbol.module:
            self._visit_module(symbol.module)
        for declared in symbol.declarations:
            declaration, scope = declared
            if not self._is_new(declaration):
                continue
            if declaration.body:
                self._visit_module(namespace(symbol.name, declared))
            self._follow((declaration.type, *declaration.bases, *_bounds(declaration.type_parameters)), scope)
            if declaration.members:
                self.classes.append(symbol)
                inside = Scope(scope.module, scope, prefix=f"{scope.prefix}{symbol.name}.", owner=declaration)
                self._members(declaration.members, inside)

    def _visit_module(self, scope: Scope) -> None:
        if scope.body is None or not self._is_new(scope.body):
            return
        if scope.outer is None:
            self.modules.append(scope)
        unspelled = () if scope.module.is_python else ("default", WHOLE_MODULE)
        offered = self._types.names.offered(scope) & self._words
        for name in (*sorted(offered | scope.module.submodules_among(self._words)), *unspelled):
            if symbol := self._types.names.exported(scope, name):
                self._found(name, symbol)

    def _members(self, members: dict[str, tuple[Declaration, ...]], scope: Scope) -> None:
        for name in members.keys() & self._member_names:
            self._found(name, Symbol(name, tuple(Declared(member, scope) for member in members[name])))

    def _follow(self, types: Iterable[Type], scope: Scope) -> None:
        self._pending += ((type_, scope) for type_ in types if type_ and not isinstance(type_, Constant))

    def _visit_type(self, type_: Type, scope: Scope) -> None:
        match type_:
            case Named() | ValueOf():
                self._pending_symbols += self._types.symbols(type_, scope)
                self._follow(type_.arguments if isinstance(type_, Named) else (), scope)
            case Union(inner) | Intersection(inner) | Tuple(inner):
                self._follow(inner, scope)
            case Returned(callee, arguments, type_arguments):
                self._follow((callee, *arguments, *type_arguments), scope)
            case KeyOf(owner):
                self._follow((owner,), scope)
            case Shape(members):
                self._members(members, scope)
            case Function(signature):
                # In Python, only a callback's parameters come from the library.
                taken = (p.type for p in signature.parameters if not scope.module.is_python or _holds_function(p.type))
                if scope.module.is_python and self._is_callback(type_):
                    taken = (p.type for p in signature.parameters)
                self._follow((signature.returns, *taken, *_bounds(signature.type_parameters)), scope)
            case Indexed(owner, key):
                self._follow((owner, key), scope)
                if isinstance(key, Constant) and isinstance(key.value, str):
                    self._pending_symbols += self._types.members(self._types.evaluate(owner, scope), key.value)
            case Mapped(_, keys, value):
                self._follow((keys, value), scope)
            case Conditional(checked, _, then, otherwise):
                self._follow((checked, then, otherwise), scope)

    @staticmethod
    def _is_callback(function: Function) -> bool:
        """`Callable[[Cart], None]` names no parameter, unlike a `def`."""
        return not any(parameter.name for parameter in function.signature.parameters)


def _holds_function(type_: Type) -> bool:
    return any(map(_holds_function, type_.options)) if isinstance(type_, Union) else isinstance(type_, Function)


def _bounds(parameters: tuple[TypeParameter, ...]) -> Iterator[Type]:
    for parameter in parameters:
        yield from (parameter.bound, parameter.default)
