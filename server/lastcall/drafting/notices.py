"""Lists the notices of an installed library, by asking about each public name as if code used it."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from lastcall.deprecations.notice import Notice, Shown, Use
from lastcall.deprecations.reader import Reader
from lastcall.routes import Route, parameter
from lastcall.semantic.lookup.listing import list_members
from lastcall.semantic.lookup.modules import Modules
from lastcall.semantic.lookup.routes import Lookup
from lastcall.semantic.lookup.signatures import parameters_of
from lastcall.semantic.lookup.values import Declared, Narrowed, Object, Scope, Symbol, Values

# How many steps below a module a name may be.
MAX_STEPS = 4
_QUOTED_NAME = re.compile(r"""["']([A-Za-z]\w*)["']""")

Key = Literal["module", "symbol", "defines"]


@dataclass
class NoticeEntry:
    """A notice with the ways in which a pack can name its subject."""

    notice: Notice
    key: Key
    spellings: list[str] = field(default_factory=list)
    # Through subclasses. They are needed only if the class that declares the member is not public.
    inherited: list[str] = field(default_factory=list)


class LibraryNotices:
    """`importer` is a file of the project that the library is installed for. It need not exist."""

    def __init__(self, modules: Modules, importer: Path, package: str) -> None:
        self._lookup = Lookup(modules)
        self._reader = Reader(modules)
        self._importer = importer
        self._package = package
        self._is_python = importer.suffix == ".py"
        self._entries: dict[tuple[object, ...], NoticeEntry] = {}
        self._seen: dict[tuple[int, Key], Declared] = {}
        # Names with a tag on only some overloads, which a pack cannot tell apart.
        self.overloaded: list[str] = []

    def entries(self, specifiers: Iterable[str]) -> list[NoticeEntry]:
        pending: deque[tuple[Route, Values, Key]] = deque()
        for specifier in sorted(specifiers, key=lambda each: (len(re.split("[./]", each)), each)):
            if module := self._lookup.types.names.module(self._importer, specifier):
                pending.append((Route(specifier), (module,), "symbol"))
                if self._is_python:
                    self._python_module(specifier, module)
        while pending:
            pending += self._members(*pending.popleft())
        return list(self._entries.values())

    def _python_module(self, specifier: str, scope: Scope) -> None:
        for notice in self._reader.notices(self._importer, Use(Route(specifier), "import")):
            if notice.name == specifier:
                self._add(notice, "module", specifier)
        # Only its strings hint at the names that a module's `__getattr__` serves.
        module = scope.module.source or scope.module
        if "__getattr__" in module.summary.declarations | module.summary.imports:
            quoted = _QUOTED_NAME.findall(module.path.read_text(encoding="utf-8", errors="replace"))
            for name in sorted(set(quoted) - module.summary.declarations.keys() - module.summary.imports.keys()):
                self._ask(Use(Route(specifier).member(name), "import"), "symbol")

    def _members(self, route: Route, values: Values, key: Key) -> Iterator[tuple[Route, Values, Key]]:
        """Asks about each member, and yields what to list next."""
        for name, symbols in list_members(self._lookup, values).members.items():
            symbol, inner = symbols[0], route.member(name)
            if not self._is_public(name, symbol):
                continue
            is_inherited = symbol.receiver is not None and not any(
                declaration is symbol.declarations[0].scope.owner for declaration, _ in symbol.receiver.declarations
            )
            is_noticed = self._ask(Use(inner, "read" if key == "symbol" else "assign"), key, is_inherited)
            if is_noticed or key == "defines":
                continue
            self._lookup.types.renew_budget()
            held = self._lookup.types.held(symbol) or self._lookup.types.instances(symbol)
            overloads = self._lookup.types.overloads(held)
            if self._is_python:
                self._python_calls(inner, held, overloads, is_inherited)
            if self._is_new(symbol.declarations[0], key) and sum(bool(step.name) for step in inner.steps) < MAX_STEPS:
                if not self._is_python:
                    yield from self._options(inner, overloads)
                yield inner, tuple(value for value in held if self._is_listed(value, symbol)), "symbol"

    def _is_public(self, name: str, symbol: Symbol) -> bool:
        if name.startswith("_") or not symbol.declarations:
            return False
        module = symbol.declarations[0].scope.module
        if self._is_python and symbol.hops and (asked := symbol.hops[0].scope.module) is not module:
            # What a plain module imports is for its own use.
            return module.package == self._package and (
                asked.path.stem == "__init__" or name in (asked.summary.star_names or ())
            )
        return module.package == self._package

    def _is_new(self, declared: Declared, key: Key) -> bool:
        return self._seen.setdefault((id(declared.declaration), key), declared) is declared

    @staticmethod
    def _is_listed(value: object, holder: Symbol) -> bool:
        """The members of a named type are listed under that name, and not under each thing that has the type."""
        if isinstance(value, Object):
            return value.name in ("", holder.name)
        return isinstance(value, Narrowed) or (isinstance(value, Scope) and not value.module.is_python)

    def _options(self, route: Route, overloads: tuple[Declared, ...]) -> Iterator[tuple[Route, Values, Key]]:
        if any(declaration.deprecated is not None for declaration, _ in overloads):
            self.overloaded.append(str(route))
        for position in range(max((len(parameters_of(overload)) for overload in overloads), default=0)):
            taken = self._lookup.types.taken(overloads, position)
            yield (
                route.then(parameter(position)),
                tuple(value for value in taken if not isinstance(value, Scope)),
                "defines",
            )

    def _python_calls(self, route: Route, held: Values, overloads: tuple[Declared, ...], is_inherited: bool) -> None:
        is_class = any(isinstance(value, Object) and value.is_class for value in held)
        if is_class and self._ask(Use(route, "call", has_unpacked=True), "symbol", is_inherited):
            return
        named = (p.name for overload in overloads for p in parameters_of(overload) if p.kind in ("either", "keyword"))
        for name in dict.fromkeys(named):
            # A notice that holds for two such different values is about the argument being given at all.
            uses = (Use(route, "call", (), ((name, shown),), True) for shown in (Shown("number", 7), Shown("object")))
            first = self._about(name, next(uses))
            if first and first == self._about(name, next(uses)):
                self._add(first, "symbol", str(route), is_inherited)

    def _about(self, argument: str, use: Use) -> Notice | None:
        return next((each for each in self._reader.notices(self._importer, use) if each.argument == argument), None)

    def _ask(self, use: Use, key: Key, is_inherited: bool = False) -> bool:
        notices = self._reader.notices(self._importer, use)
        # A module's notice is listed once, and not with each of its names.
        notices = tuple(
            each for each in notices if ("module", each.path, each.line, each.name, None) not in self._entries
        )
        for notice in notices:
            self._add(notice, key, str(use.route), is_inherited)
        return bool(notices)

    def _add(self, notice: Notice, key: Key, spelling: str, is_inherited: bool = False) -> None:
        identity = (key, notice.path, notice.line, notice.name, notice.argument)
        entry = self._entries.setdefault(identity, NoticeEntry(notice, key))
        (entry.inherited if is_inherited and key == "symbol" else entry.spellings).append(spelling)
