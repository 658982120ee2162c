"""Finds every declaration that a file may reach, without looking at the file's code.

It starts at the file's imports and follows only the members whose names the file spells. Each declaration is visited
once, whatever its type arguments, so it may find too much, but never too little.
"""

from collections.abc import Iterable
from collections.abc import Set as AbstractSet

from lastcall.interruptions import give_way
from lastcall.semantic.lookup.mentions import Members, Mentions
from lastcall.semantic.lookup.names import Names, namespace
from lastcall.semantic.lookup.values import Declared, Object, Scope, Symbol
from lastcall.syntax.summary import (
    CALL,
    CONSTRUCT,
    INDEX,
    WHOLE_MODULE,
)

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
    def __init__(self, names: Names, mentions: Mentions, words: AbstractSet[str]) -> None:
        self._names = names
        self._mentions = mentions
        self._words = words
        self._member_names = _UNSPELLED | words
        # By id. The objects are kept so that their ids stay taken.
        self._seen: dict[int, object] = {}
        self._pending: list[Symbol] = []
        # Each symbol with the word that leads to it.
        self.symbols: list[tuple[str, Symbol]] = []
        self.modules: list[Scope] = []
        self.classes: list[Symbol] = []

    def explore(self, roots: Iterable[Scope], own: Scope | None) -> None:
        """`own` is the file itself, which sees its declarations whether they are exported or not."""
        self._pending += (Symbol("", module=root) for root in roots)
        if own and own.body:
            self._members(own.body.declarations, own)
        for _ in range(MAX_VISITS):
            if not self._pending:
                return
            self._visit_symbol(self._pending.pop())

    def _is_new(self, thing: object) -> bool:
        is_new = id(thing) not in self._seen
        self._seen[id(thing)] = thing
        return is_new

    def _found(self, name: str, symbol: Symbol) -> None:
        self.symbols.append((name, symbol))
        self._pending.append(symbol)

    def _visit_symbol(self, symbol: Symbol) -> None:
        give_way()
        if symbol.module:
            self._visit_module(symbol.module)
        for declared in symbol.declarations:
            declaration, scope = declared
            if not self._is_new(declaration):
                continue
            if declaration.body:
                self._visit_module(namespace(symbol.name, declared))
            mentioned = self._mentions.of(declared)
            self._pending += mentioned.symbols
            for members in mentioned.shapes:
                self._members(members, scope)
            if declaration.members:
                self.classes.append(symbol)
                # An unannotated Python method may return `self.other()`.
                this = Object(symbol.name, (declared,)) if scope.module.is_python else None
                prefix = f"{scope.prefix}{symbol.name}."
                inside = Scope(scope.module, scope, prefix=prefix, owner=declaration, this=this)
                self._members(declaration.members, inside)

    def _visit_module(self, scope: Scope) -> None:
        if scope.body is None or not self._is_new(scope.body):
            return
        if scope.outer is None:
            self.modules.append(scope)
        unspelled = () if scope.module.is_python else ("default", WHOLE_MODULE)
        offered = self._names.offered(scope) & self._words
        for name in (*sorted(offered | scope.module.submodules_among(self._words)), *unspelled):
            if symbol := self._names.exported(scope, name):
                self._found(name, symbol)

    def _members(self, members: Members, scope: Scope) -> None:
        for name in members.keys() & self._member_names:
            self._found(name, Symbol(name, tuple(Declared(member, scope) for member in members[name])))
