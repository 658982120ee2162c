"""Tells which rules of a pack a route meets, by way of the library's re-exports, base classes and return types."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from lastcall.deprecations.reader import Reader
from lastcall.packs.rules import Rule
from lastcall.packs.ruleset import PackIndex
from lastcall.packs.schema import listed
from lastcall.packs.symbols import last_name
from lastcall.routes import Route, parse_route


class InstalledRules:
    """The rules of one pack about one name, as far as their symbols are installed for `importer`."""

    def __init__(self, reader: Reader, importer: Path, index: PackIndex, name: str) -> None:
        self._reader = reader
        self._importer = importer
        self.targets = [
            (rule, symbol, identity)
            for rule in index.by_name[name]
            for symbol in listed(rule.symbol) + listed(rule.defines)
            if last_name(symbol) == name
            for spelled in index.pack.spellings(symbol)
            for identity in self._identities(spelled)[:1]
        ]

    def met_by(self, route: Route) -> Iterator[tuple[Rule, str]]:
        """Each rule with the symbol to report and to fix."""
        identities = self._reader.identities(self._importer, route)
        for rule, symbol, identity in self.targets:
            if identity not in identities or self._parts_in_target(route, symbol):
                continue
            new = rule.renamed(symbol) if rule.arg is None else None
            if new is None or not symbol.partition("#")[2].isidentifier():
                yield rule, symbol
            # A name that only moves stays in the modules that pass it on.
            elif last_name(new) != last_name(symbol) or identity == identities[0]:
                written = str(route)
                yield _for_symbol(rule, written, self._nearest(written, new)), written

    def _parts_in_target(self, route: Route, symbol: str) -> bool:
        """Whether the target has the route as another thing than the symbol, as in a copy of the old API."""
        written = self._reader.target_identities(self._importer, route)
        named = self._reader.target_identities(self._importer, parse_route(symbol))
        return bool(written and named) and named[0] not in written

    def _nearest(self, written: str, new: str) -> str:
        """The replacement beside the name as it is written, if that module passes it on too."""
        beside = written.removesuffix(last_name(written)) + new.partition("#")[2]
        wanted = self._identities(new)
        return beside if wanted and wanted[0] in self._identities(beside) else new

    def _identities(self, symbol: str) -> tuple[str, ...]:
        return self._reader.identities(self._importer, parse_route(symbol))


@lru_cache(maxsize=256)
def _for_symbol(rule: Rule, symbol: str, new: str) -> Rule:
    return replace(rule, symbol=symbol, rename=new)
