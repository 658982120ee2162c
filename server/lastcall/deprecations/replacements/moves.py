"""Proposes another name or another module under which a library has the very same thing, in either language."""

import re
from collections.abc import Iterator
from heapq import heappop, heappush
from os.path import commonprefix

from lastcall.deprecations.replacements.definitions import is_offered, with_parents
from lastcall.deprecations.replacements.sites import Readers, UseSite, is_public
from lastcall.deprecations.warnings.bindings import DeclaredName
from lastcall.packs.schema import Change
from lastcall.routes import Route
from lastcall.semantic.lookup.modules import Module
from lastcall.semantic.lookup.values import Scope, Symbol
from lastcall.syntax.python.summary_code import code_in
from lastcall.syntax.summary import Declaration, Named, ValueOf

# How many of the target's modules are read in the search for a definition that has moved.
MAX_SEARCHED = 200
# The share of their words or members that two definitions of one name must have in common to be the same.
_ENOUGH_IN_COMMON = 0.6
_MAX_ALIASES = 8
_EXCEPTION = re.compile(rb"\w+(?:Error|Warning|Exception)")
# A module with such a part is a copy of an older release that the library keeps.
_OLDER_COPY = re.compile(r"v\d+")
# A module with such a part is internal, although no underscore says so.
_NOT_A_HOME = re.compile(r"core|compat|internals?|impl|legacy|deprecated|vendor\w*|extern\w*|\w*test\w*|setup")


def proposals(site: UseSite) -> Iterator[Change]:
    old = _symbol(site.current, site, site.use.route)
    if old is None:
        return
    if old.module and not site.name:
        yield from (Change(rename=home) for home in _module_homes(site, old.module))
    elif old.declarations:
        names = _names_of(site, old)
        for name in names:
            if name != site.name and _is_same(site, old, site.holder.member(name)):
                yield Change(rename=name)
        holder = site.current.lookup.follow(site.importer, site.holder).values
        if holder and isinstance(holder[0], Scope) and not holder[0].prefix and not holder[0].module.is_own:
            yield from (Change(rename=symbol) for symbol in _other_homes(site, old, site.name, names))


def _symbol(release: Readers, site: UseSite, route: Route) -> Symbol | None:
    symbols = release.lookup.follow(site.importer, route).symbols
    return symbols[0] if len(symbols) == 1 else None


def _aliased(site: UseSite, symbol: Symbol) -> list[Symbol]:
    """The symbol, then what it is only another name for, and so on."""
    chain, types = [symbol], site.current.lookup.types
    while len(chain) < _MAX_ALIASES and len(chain[-1].declarations) == 1:
        declaration, scope = chain[-1].declarations[0]
        name = _alias_of(declaration, site)
        found = types.names.visible(scope, name) if name else None
        # `self.size = count` in a constructor makes no alias of a method `count`.
        if not (found and found.declarations) or (scope.owner and found.declarations[0].scope.owner is not scope.owner):
            break
        chain.append(found)
    return chain


def _alias_of(declaration: Declaration, site: UseSite) -> str | None:
    held = declaration.type
    # TypeScript's `typeof x` says only that the type is the same.
    if isinstance(held, ValueOf) and site.is_python and not held.module:
        return held.name if not code_in(declaration.code).source.lstrip().startswith(b"self.") else None
    if isinstance(held, Named) and declaration.kind == "alias" and not held.module:
        return held.name if held.arguments == tuple(Named(each.name) for each in declaration.type_parameters) else None
    return None


def _names_of(site: UseSite, symbol: Symbol) -> list[str]:
    """All the names that the thing goes by on the way to its definition, and beside that."""
    chain = _aliased(site, symbol)
    names = [name for each in chain for name in (*(hop.name for hop in each.hops), each.name)]
    scope = chain[-1].declarations[0].scope
    beside = scope.owner.members if scope.owner else scope.body.declarations if scope.body else {}
    names += [name for name, declarations in beside.items() if _alias_of(declarations[-1], site) in names]
    return [name for name in dict.fromkeys(names) if name != "default"]


def _is_same(site: UseSite, old: Symbol, route: Route) -> bool:
    """Whether the route leads to the same definition in the current release."""
    new = _symbol(site.current, site, route)
    if new is None or not new.declarations or not is_offered(site.current, site, route):
        return False
    before, after = (_aliased(site, each)[-1].declarations[0].declaration for each in (old, new))
    return before is after


def _other_homes(site: UseSite, old: Symbol, name: str, names: list[str]) -> Iterator[str]:
    """Each `module#name` that is the same thing: first on the way to its definition, then wherever it has moved."""
    chain = _aliased(site, old)
    modules = [*(hop.scope.module for each in chain for hop in each.hops), chain[-1].declarations[0].scope.module]
    # Another package is no home: the project may not depend on it, and the target may no longer bring it along.
    package = modules[0].package
    homes = with_parents(*(each.name for each in modules if each.package == package)) if site.is_python else [package]
    for home in (each for each in homes if _may_be_home(site, each, old)):
        yield from (f"{home}#{each}" for each in names if _is_same(site, old, Route(home).member(each)))
    if site.target is None or not site.notice.is_broken or not site.is_python:
        return
    before = _definition(site.current, site, site.holder.dotted, name)
    if before is None:
        return
    for module in _nearby_modules(site, site.target, old):
        summary = module.summary
        is_there = any(name in each for each in (summary.declarations, summary.imports, summary.star_names or ()))
        if is_there and is_offered(site.target, site, Route(module.name).member(name)):
            # What had this name there already, or in a package above, is another thing.
            namesakes = [_definition(site.current, site, each, name) for each in with_parents(module.name)]
            after = _definition(site.target, site, module.name, name)
            is_new = all(each is None or each is before for each in namesakes)
            if after and is_new and _is_same_definition(before, after):
                yield f"{module.name}#{name}"


def _may_be_home(site: UseSite, module: str, symbol: Symbol) -> bool:
    parts = set(module.split(".")[1:]) - set(site.specifier.split("."))
    if any(map(_OLDER_COPY.fullmatch, parts)) and _involves_class(site, symbol):
        return False
    return is_public(module) and not any(map(_NOT_A_HOME.fullmatch, parts))


def _involves_class(site: UseSite, symbol: Symbol) -> bool:
    """Whether the definition is or names a class of its package. An older copy's classes do not mix with the new."""
    declaration, scope = symbol.declarations[-1]
    words = set(re.findall(r"\b[A-Z]\w+", code_in(declaration.code).source.decode(errors="replace")))
    named = [symbol, *filter(None, (site.current.lookup.types.names.visible(scope, word) for word in words))]
    declared = (each for found in named for each in found.declarations)
    return any(each.kind == "class" and home.module.package == scope.module.package for each, home in declared)


def _module_homes(site: UseSite, old: Scope) -> Iterator[str]:
    """The modules that have all that this one offers, each under its old name."""
    module, offered = old.module.source or old.module, site.current.lookup.types.names.offered(old)
    names = sorted(name for name in offered if is_public(name) and (not site.is_python or _declares(module, name)))
    homes: list[str] | None = None
    for name in names:
        symbol = _symbol(site.current, site, Route(site.specifier).member(name))
        found = _other_homes(site, symbol, name, [name]) if symbol and symbol.declarations else iter(())
        here = [each.partition("#")[0] for each in found]
        homes = [
            each
            for each in homes or here
            if each in here and is_offered(site.releases[-1], site, Route(each).member(name))
        ]
        if not homes:
            return
    yield from dict.fromkeys(homes or ())


def _declares(module: Module, name: str) -> bool:
    """Whether a module is there for this name. Its constants and type variables come and go."""
    if module.summary.star_names is not None:
        return name in module.summary.star_names
    return any(each.kind in ("function", "class") for each in module.summary.declarations.get(name, ()))


def _nearby_modules(site: UseSite, release: Readers, symbol: Symbol) -> Iterator[Module]:
    """The public modules of the use's package, those nearest to the old module first."""
    old = site.specifier.split(".")
    pending = [(0, 0, old[0])]
    for _ in range(MAX_SEARCHED):
        if not pending:
            return
        name = heappop(pending)[2]
        if scope := release.lookup.types.names.module(site.importer, name):
            yield scope.module
            for entry in scope.module.entries or ():
                parts = [*name.split("."), entry]
                if entry.isidentifier() and _may_be_home(site, ".".join(parts), symbol):
                    shared = len(commonprefix([old, parts]))
                    heappush(pending, (len(parts) - shared, -shared, ".".join(parts)))


def _definition(release: Readers, site: UseSite, module: str, name: str) -> Declaration | None:
    """The statement that defines the name when the program runs."""
    start = release.python.values.module(site.importer, module)
    found = release.python.program.bindings.exported(start, name) if start else None
    return found.declaration if isinstance(found, DeclaredName) else None


def _is_same_definition(old: Declaration, new: Declaration) -> bool:
    if old.kind != new.kind:
        return False
    before, after = (
        {*re.findall(rb"\w+", code_in(each.code).source), *map(str.encode, each.members)} for each in (old, new)
    )
    # An exception is all in its name.
    if old.kind == "class" and not (old.members or new.members) and any(map(_EXCEPTION.fullmatch, before & after)):
        return True
    share = 1 if old.kind == "variable" else _ENOUGH_IN_COMMON
    return bool(before) and len(before & after) >= share * len(before | after)
