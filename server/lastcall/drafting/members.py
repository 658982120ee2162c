"""Finds the members that a pack's roots have lost, by listing them in each release's declarations."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lastcall.drafting.releases import Subpath, UnpackedRelease
from lastcall.packs.schema import Root, listed
from lastcall.routes import INSTANCE, OWN_FILE
from lastcall.semantic.lookup.listing import list_members
from lastcall.semantic.lookup.routes import Lookup
from lastcall.semantic.lookup.values import Routine, Values
from lastcall.syntax.summary import Indexed, Named

# How many names may follow the root, as in `@config.agents.defaults.model`.
MAX_DEPTH = 4


class Listing(NamedTuple):
    """One object's members in one release. If it is not complete, a name that it lacks may still be there."""

    names: frozenset[str]
    is_complete: bool


# By the object's symbol, such as `@api.session`.
Members = dict[str, Listing]


def members_of(release: UnpackedRelease, subpaths: Mapping[str, Subpath], roots: Mapping[str, Root]) -> Members:
    """Starts at each root that has an exported type for an origin, and goes on to the roots that are its members."""
    lookup, files = release.lookup(), release.declaration_files()
    origins = [(origin, f"@{name}") for name, root in roots.items() for origin in listed(root.origin)]
    walk = _Walk(lookup, {origin: root for origin, root in origins if "." in origin})
    for origin, root in origins:
        name = origin.partition("#")[2]
        file = next((file for key, file in files.items() if name in subpaths[key].exports), None)
        if file:
            walk.visit(root, lookup.follow(file, OWN_FILE.member(name).then(INSTANCE), sees_unexported=False).values, 0)
    return walk.members


def removed_members(history: Sequence[tuple[str, Members]]) -> dict[str, str]:
    """Each member that the newest release surely lacks, with the first release that did after the last that had it."""
    removed: dict[str, str] = {}
    seen: dict[str, set[str]] = {}
    for version, members in history:
        for owner, (names, is_complete) in members.items():
            for name in names:
                removed.pop(f"{owner}.{name}", None)
            if is_complete:
                for name in seen.get(owner, set()) - names:
                    removed.setdefault(f"{owner}.{name}", version)
            seen.setdefault(owner, set()).update(names)
    newest = history[-1][1]
    complete = {owner for owner, listing in newest.items() if listing.is_complete}
    return {symbol: version for symbol, version in removed.items() if symbol.rpartition(".")[0] in complete}


class _Walk:
    def __init__(self, lookup: Lookup, root_by_origin: Mapping[str, str]) -> None:
        self._lookup = lookup
        self._types = lookup.types
        self._root_by_origin = root_by_origin
        self.members: Members = {}

    def visit(self, symbol: str, values: Values, depth: int) -> None:
        if symbol in self._root_by_origin:
            symbol, depth = self._root_by_origin[symbol], 0
        if symbol in self.members or depth == MAX_DEPTH:
            return
        for key, event in self._events(values):
            self.visit(f"{symbol}[{key}](1)(0)", event, MAX_DEPTH - 1)
        listing = list_members(self._lookup, values)
        if listing.members:
            self.members[symbol] = Listing(frozenset(listing.members), listing.is_complete)
        for name, symbols in listing.members.items():
            self._types.renew_budget()
            self.visit(
                f"{symbol}.{name}", tuple(value for each in symbols for value in self._types.held(each)), depth + 1
            )

    def _events(self, values: Values) -> Iterator[tuple[str, Values]]:
        """For a method like `on<K>(name: K, handler: Handlers[K])`: each name, with what its handler is given."""
        types = self._types
        for declared in (each for value in values if isinstance(value, Routine) for each in value.overloads):
            match declared.signature.parameters if declared.signature else ():
                case (name, handler, *_) if isinstance(handler.type, Indexed) and isinstance(name.type, Named):
                    if handler.type.key != name.type:
                        continue
                    handlers = list_members(self._lookup, types.evaluate(handler.type.owner, declared.scope))
                    for key, symbols in handlers.members.items():
                        types.renew_budget()
                        yield key, types.taken(types.overloads(types.held(symbols[0])), 0)
