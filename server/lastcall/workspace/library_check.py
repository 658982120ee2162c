"""Holds a pack's rules against the installed copy of their library. What the code does not show is no fault."""

from collections.abc import Iterator

from lastcall.packs.rules import Pack, Rule
from lastcall.packs.schema import listed
from lastcall.project.environment import Environment
from lastcall.semantic.library_resolver import OWN_FILE, LibraryResolver
from lastcall.semantic.lookup.routes import Lookup
from lastcall.semantic.lookup.signatures import parameters_of
from lastcall.semantic.lookup.values import Declared, Object, Scope, Value
from lastcall.syntax import open_document
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call
from lastcall.text import Text
from lastcall.versions import is_older
from lastcall.workspace.examples import FILE_NAMES
from lastcall.workspace.summaries import ProjectModules, Summaries


class LibraryCheck:
    def __init__(self, environment: Environment, pack: Pack, version: str) -> None:
        self._pack = pack
        self._version = version
        self._importer = pack.folder / FILE_NAMES[pack.language]
        self._lookup = Lookup(ProjectModules(environment, Summaries(None), pack.language, pack.folder, {}))

    def faults(self, cases: list[Rule]) -> Iterator[str]:
        """For the cases of one rule: old and new names that are missing, and fixed calls that would be refused."""
        for rule in cases:
            if self._should_have_old(rule):
                yield from self._missing(listed(rule.symbol) + listed(rule.module), "old")
            if self._should_have_new(rule) and rule.has_change:
                symbols = listed(rule.symbol) + listed(rule.module) if rule.arg is None else []
                yield from self._missing([*filter(None, map(rule.renamed, symbols)), *listed(rule.imports)], "new")
        if all(map(self._should_have_new, cases)):
            for example in cases[0].examples:
                yield from self._refused_calls(example.before or "", example.after or "")

    def _has_reached(self, version: str | None) -> bool:
        return version is None or not is_older(self._version, version, self._pack.language)

    def _should_have_old(self, rule: Rule) -> bool:
        may_be_gone = self._has_reached(rule.removed_in) if rule.removed_in else rule.is_gone
        return self._has_reached(rule.deprecated_in) and not may_be_gone

    def _should_have_new(self, rule: Rule) -> bool:
        return self._has_reached(rule.needs or rule.deprecated_in or rule.removed_in)

    def _missing(self, symbols: list[str], kind: str) -> Iterator[str]:
        for symbol in symbols:
            spellings = self._pack.spellings(symbol)
            if spellings and "*" not in symbol and all(map(self._lacks, spellings)):
                yield f"The {kind} name `{symbol}` is not there."

    def _lacks(self, symbol: str) -> bool:
        module, _, path = symbol.partition("#")
        if self._lookup.types.names.module(self._importer, module) is None:
            package, _, name = module.rpartition(".")
            return self._pack.language == "python" and bool(package) and self._lacks(f"{package}#{name}")
        if not path:
            return False
        owner, _, name = path.rpartition(".")
        if not name.replace("$", "_").isidentifier():
            return False
        owners = self._lookup.follow(self._importer, f"{module}#.{owner}" if owner else f"{module}#").values
        if not owners:
            return bool(owner) and self._lacks(f"{module}#{owner}")
        return all(map(self._shows_all_members, owners)) and not self._lookup.types.members(owners, name)

    def _shows_all_members(self, owner: Value) -> bool:
        types = self._lookup.types
        if types.members((owner,), "__getattr__"):
            return False
        if isinstance(owner, Scope):
            stars = owner.body.stars if owner.body else ()
            others = (types.names.imported(owner, specifier) for specifier in stars)
            return all(each and not each.module.is_namespace_package for each in (owner, *others))
        if isinstance(owner, Object):
            bases = (base for ancestor in types.ancestry(owner, "") for base in types.bases(ancestor))
            return all(isinstance(base, Object) for base in bases)
        return False

    def _refused_calls(self, before: str, after: str) -> Iterator[str]:
        source = open_document(self._importer, Text.of(after))
        if not isinstance(source, Source):
            return
        resolver = LibraryResolver(source)
        for reference in (found for word in sorted(source.words) for found in source.references(word)):
            call = source.call(reference.expression) if reference.role in ("member", "name") else None
            if call is None or call.has_unpacked or call.indirect or source.string(call.node) in before:
                continue
            for route in resolver.routes(reference):
                overloads = () if route.startswith(OWN_FILE) else self._overloads(route)
                if overloads and not any(_takes(overload, call) for overload in overloads):
                    yield f"`{reference.name}` does not take the arguments of `{source.string(call.node)}`."

    def _overloads(self, route: str) -> tuple[Declared, ...]:
        reached = self._lookup.follow(self._importer, route)
        # Through its class, a Python method may or may not be passed its object.
        if any(symbol.receiver and symbol.receiver.is_class for symbol in reached.symbols):
            return ()
        # The language's own types are only sketched.
        return tuple(each for each in self._lookup.types.overloads(reached.values) if each.scope.module.package)


def _takes(overload: Declared, call: Call) -> bool:
    parameters = parameters_of(overload)
    kinds = {parameter.kind for parameter in parameters}
    count = sum(argument.position is not None for argument in call.arguments)
    keywords = {argument.keyword for argument in call.arguments if argument.keyword}
    by_position = [each for each in parameters if each.kind in ("either", "position")][:count]
    others = [each for each in parameters if each not in by_position and each.kind not in ("rest", "keywords")]
    return (
        (len(by_position) == count or "rest" in kinds)
        and (keywords <= {each.name for each in others if each.kind != "position"} or "keywords" in kinds)
        and all(each.is_optional or each.name in keywords for each in others)
    )
