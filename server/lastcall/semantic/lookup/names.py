"""Follows a name through scopes, imports and re-exports to its declarations."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from lastcall.semantic.lookup.modules import Module, Modules
from lastcall.semantic.lookup.values import Declared, Hop, Scope, Symbol
from lastcall.syntax.summary import WHOLE_MODULE, Constant, Declaration, Link, Summary
from lastcall.syntax.typescript.source import TypeScriptSource
from lastcall.syntax.typescript.summarise import summarise
from lastcall.text import Text

MAX_HOPS = 40
# How many `export *` are followed from one module.
MAX_STARS = 5000


@cache
def builtins(*, of_python: bool) -> Scope:
    path = Path(__file__).with_name("builtins.d.ts")
    summary = summarise(TypeScriptSource(path, Text(path.read_bytes())))
    body = summary.declarations["python"][0].body if of_python else summary
    return Scope(Module(path, summary, "", ""), body=body)


class Names:
    """`member_of` gives a member of what a symbol holds, for modules that are one value: `export = client`."""

    def __init__(self, modules: Modules, member_of: Callable[[Symbol, str], Symbol | None]) -> None:
        self._modules = modules
        self._member_of = member_of
        self._scopes: dict[Path, Scope] = {}
        self._imported: dict[tuple[Path, str], Scope | None] = {}
        self._exports: dict[tuple[int, str], tuple[Scope, Symbol | None]] = {}
        self._offered: dict[int, tuple[Scope, frozenset[str]]] = {}
        # What has been asked while answering the outermost question. Asking it again would be a cycle.
        self._asked: set[tuple[int, str]] = set()
        self._depth = 0

    @property
    def is_busy(self) -> bool:
        """Whether a name is being followed. Until that ends, those on its way cannot be found."""
        return self._depth > 0

    def forget_own_files(self) -> None:
        """No library leads to one of them, so all that is known of libraries stays true."""
        self._scopes = {path: scope for path, scope in self._scopes.items() if not scope.module.is_own}
        self._imported = {key: scope for key, scope in self._imported.items() if key[0] in self._scopes}
        self._exports = {key: entry for key, entry in self._exports.items() if not entry[0].module.is_own}
        self._offered = {key: entry for key, entry in self._offered.items() if not entry[0].module.is_own}

    def module(self, importer: Path, specifier: str) -> Scope | None:
        if (importer, specifier) not in self._imported:
            found = self._modules.find(importer, specifier)
            scope = self.scope_of(found) if found else None
            self._imported[importer, specifier] = scope and (_ambient_module(scope, specifier) or scope)
        return self._imported[importer, specifier]

    def scope_of(self, module: Module) -> Scope:
        return self._scopes.setdefault(module.path, Scope(module, body=module.summary))

    def imported(self, scope: Scope, specifier: str) -> Scope | None:
        return _ambient_module(scope, specifier) or self.module(scope.module.path, specifier)

    def visible(self, scope: Scope, name: str, *, is_type: bool = False) -> Symbol | None:
        """What `name` means in code that stands in `scope`."""
        for outer in outwards(scope):
            if outer.owner and outer.module.is_python:
                members = outer.owner.members.get(name, ())
                if found := tuple(Declared(d, outer) for d in members if not is_type or d.kind in ("class", "alias")):
                    return Symbol(name, found)
            elif outer.body and (symbol := self._own(outer, name) or self._star_imported(outer, name)):
                return symbol
        return None

    def global_namespace(self, scope: Scope, name: str) -> Symbol | None:
        """One that needs no import: the compiler's own, or that of a package which says `export as namespace`."""
        if known := self.visible(builtins(of_python=False), name):
            return known
        module = self.imported(scope, name.lower()) if name.isidentifier() else None
        return Symbol(name, module=module) if module and module.module.summary.global_name == name else None

    def exported(self, scope: Scope, name: str) -> Symbol | None:
        """What other code gets by taking `name` from a module or a namespace."""
        key = (id(scope.body), name)
        if key in self._exports:
            return self._exports[key][1]
        if key in self._asked or self._depth > MAX_HOPS:
            return None
        self._asked.add(key)
        self._depth += 1
        try:
            symbol = self._exported(scope, name)
        finally:
            self._depth -= 1
            self._asked.discard(key)
            if self._depth == 0:
                self._asked.clear()
        if symbol or self._depth == 0:
            # The scope is kept so that the id in the key stays taken.
            self._exports[key] = (scope, symbol)
        else:
            # Inside a cycle, not finding it is only true for now.
            self._asked.add(key)
        return symbol

    def offered(self, scope: Scope) -> frozenset[str]:
        """The names in a module or a namespace, and in all that it takes with a star. Some may be private."""
        if id(scope.body) not in self._offered:
            names: set[str] = set()
            for body in (each.body for each in self.with_stars(scope) if each and each.body):
                names.update(body.exports, body.star_names or ())
                if body.is_open:
                    names.update(body.declarations, body.imports if scope.module.is_python else ())
            self._offered[id(scope.body)] = (scope, frozenset(names))
        return self._offered[id(scope.body)][1]

    def with_stars(self, scope: Scope) -> list[Scope | None]:
        """The scope, then all that it takes with a star, at any remove. None stands for a module that is missing."""
        found: list[Scope | None] = [scope]
        seen, stars_left = {id(scope.body)}, MAX_STARS
        for each in filter(None, found):
            for specifier in (each.body or Summary()).stars[:stars_left]:
                stars_left -= 1
                target = self.imported(each, specifier)
                if id(target and target.body) not in seen:
                    seen.add(id(target and target.body))
                    found.append(target)
        return found

    def _exported(self, scope: Scope, name: str) -> Symbol | None:
        body = scope.body
        if body is None:
            return None
        if link := body.exports.get(name):
            return _passed(Hop(scope, name, link), self.linked(scope, link))
        # Only Python passes on what it merely imports.
        is_offered = body.is_open and (scope.module.is_python or name in body.declarations)
        symbol = self._own(scope, name) if is_offered else None
        if symbol is None and name not in ("default", WHOLE_MODULE):
            symbol = self._from_stars(scope, name)
        return _passed(Hop(scope, name), symbol or self._implied(scope, name))

    def _implied(self, scope: Scope, name: str) -> Symbol | None:
        """An export that no statement names: a submodule, or a member of the value that the module is."""
        module = scope.module
        if module.is_python:
            if not module.submodules_among({name}):
                return None
            found = self.module(module.path, f"{module.name}.{name}" if module.is_namespace_package else f".{name}")
            return Symbol(name, module=found) if found else None
        whole = self.exported(scope, WHOLE_MODULE) if name != WHOLE_MODULE else None
        member = whole and self._member_of(whole, name)
        is_merged = whole is not None and any(declaration.body for declaration, _ in whole.declarations)
        if name == "default" and (not (member and member.declarations) or (is_merged and member.receiver)):
            # A namespace that is merged with a value has no default of its own: the import is both.
            return whole or Symbol(name, module=scope)
        return member

    def _own(self, scope: Scope, name: str) -> Symbol | None:
        if scope.body is None:
            return None
        declarations, link = scope.body.declarations.get(name, ()), scope.body.imports.get(name)
        if link and all(map(_is_placeholder, declarations)) and (symbol := self.linked(scope, link)):
            return symbol
        return Symbol(name, tuple(Declared(d, scope) for d in declarations)) if declarations else None

    def linked(self, scope: Scope, link: Link) -> Symbol | None:
        if link.module is None:
            return self.visible(scope, link.name)
        target = self.imported(scope, link.module)
        if target is None:
            return None
        return self.exported(target, link.name) if link.name else Symbol(link.module, module=target)

    def _star_imported(self, scope: Scope, name: str) -> Symbol | None:
        return self._from_stars(scope, name) if scope.module.is_python else None

    def _from_stars(self, scope: Scope, name: str) -> Symbol | None:
        stars = scope.body.stars if scope.body else ()
        if not stars or name not in self.offered(scope):
            return None
        for specifier in reversed(stars) if scope.module.is_python else stars:
            target = self.imported(scope, specifier)
            if target and self._is_starred(target, name) and (symbol := self.exported(target, name)):
                return symbol
        return None

    def _is_starred(self, scope: Scope, name: str) -> bool:
        if not scope.module.is_python:
            return name in self.offered(scope)
        listed = scope.module.summary.star_names
        return not name.startswith("_") if listed is None else name in listed


def outwards(scope: Scope | None) -> Iterator[Scope]:
    while scope:
        yield scope
        scope = scope.outer


def namespace(name: str, declared: Declared) -> Scope:
    outer = declared.scope
    return Scope(outer.module, outer, declared.declaration.body, f"{outer.prefix}{name}.")


def _ambient_module(scope: Scope, specifier: str) -> Scope | None:
    """The body of `declare module "specifier"` in the same file, unless that only adds to a module elsewhere."""
    *_, top = outwards(scope)
    if top.body is None or top.body.is_es_module:
        return None
    declarations = top.body.declarations.get(f'"{specifier}"')
    return Scope(top.module, top, declarations[0].body) if declarations else None


def _passed(hop: Hop, symbol: Symbol | None) -> Symbol | None:
    return symbol and symbol._replace(hops=(hop, *symbol.hops))


def _is_placeholder(declaration: Declaration) -> bool:
    """As in `except ImportError: yaml = None`."""
    return declaration.kind == "variable" and (declaration.type is None or isinstance(declaration.type, Constant))
