"""Holds a pack's rules against the installed copy of their library. What the code does not show is no fault."""

from collections.abc import Iterator

from lastcall.deprecations.notices.arguments import use_at
from lastcall.deprecations.releases.calls import callees
from lastcall.packs.rules import Pack, Rule
from lastcall.packs.schema import listed
from lastcall.project.environment import Environment
from lastcall.routes import parse_route
from lastcall.semantic.library_resolver import LibraryResolver
from lastcall.semantic.lookup.presence import Absent, presence
from lastcall.semantic.lookup.routes import Lookup
from lastcall.syntax import open_document
from lastcall.syntax.source import Source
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
        """Whether the symbol, or one on the way to it, is absent."""
        whole = parse_route(symbol)
        routes = map(whole.first, range(len(whole.steps) + 1))
        return any(isinstance(presence(self._lookup, self._importer, route), Absent) for route in routes)

    def _refused_calls(self, before: str, after: str) -> Iterator[str]:
        source = open_document(self._importer, Text.of(after))
        if not isinstance(source, Source):
            return
        resolver = LibraryResolver(source)
        for reference in (found for word in sorted(source.words) for found in source.references(word)):
            call = source.call(reference.expression) if reference.role in ("member", "name") else None
            if call is None or source.string(call.node) in before:
                continue
            for route in resolver.routes(reference):
                use = use_at(source, resolver, reference, route)
                listed = callees(self._lookup, self._importer, route)
                if use and listed and all(each.mismatches(use) for each in listed):
                    yield f"`{reference.name}` does not take the arguments of `{source.string(call.node)}`."
