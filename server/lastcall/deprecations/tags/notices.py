"""Finds the `@deprecated` tag that applies to a use."""

from collections.abc import Set as AbstractSet
from pathlib import Path
from typing import NamedTuple

from lastcall.deprecations.notice import Notice, Use
from lastcall.deprecations.sentences import plain, removal_in
from lastcall.deprecations.tags.overloads import possible_overloads
from lastcall.semantic.lookup.modules import Module
from lastcall.semantic.lookup.reach import Reach
from lastcall.semantic.lookup.routes import Lookup, Reached
from lastcall.semantic.lookup.values import Declared, Symbol, Values


class Tag(NamedTuple):
    text: str
    module: Module
    line: int


class TypeScriptNotices:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        # By the id of a declaration or a module. The symbol is kept so that the id stays taken.
        self._has_tagged_call: dict[int, tuple[Symbol, bool]] = {}

    def forget_own_files(self) -> None:
        self._has_tagged_call = {key: entry for key, entry in self._has_tagged_call.items() if not _is_own(entry[0])}

    def noticed_names(self, reach: Reach, words: AbstractSet[str]) -> frozenset[str]:
        """Those of the words that may carry a tag, of all that a file reaches, and `default` if it may."""
        found = set()
        for name, symbol in reach.symbols:
            is_open = name not in found and (name in words or name == "default")
            if is_open and (tag_on(symbol) or self._may_be_tagged_call(symbol)):
                found.add(name)
        return frozenset(found)

    def _may_be_tagged_call(self, symbol: Symbol) -> bool:
        key = id(symbol.declarations[0].declaration if symbol.declarations else symbol.module)
        if key not in self._has_tagged_call:
            self._lookup.types.renew_budget()
            overloads = self._overloads(self._lookup.types.held(symbol))
            self._has_tagged_call[key] = (symbol, any(map(_tag_of, overloads)))
        return self._has_tagged_call[key][1]

    def notices(self, importer: Path, use: Use) -> tuple[Notice, ...]:
        reached = self._lookup.follow(importer, use.route)
        tags = [tag_on(symbol) for symbol in reached.symbols]
        is_whole = bool(tags) and all(tags)
        if not is_whole:
            tags = [_tag_of(overload) for overload in self._called(importer, use, reached)]
        # Where the value may be one of several things, all of them must be deprecated.
        tag = tags[0] if tags and all(tags) else None
        if tag is None or not reached.symbols:
            return ()
        return (notice_of(tag, reached.symbols[0], is_whole=is_whole),)

    def _called(self, importer: Path, use: Use, reached: Reached) -> list[Declared]:
        if use.action != "call":
            return []
        groups = (self._overloads((value,)) for value in reached.values)
        return [overload for group in groups for overload in possible_overloads(self._lookup, importer, use, group)]

    def _overloads(self, values: Values) -> tuple[Declared, ...]:
        return self._lookup.types.overloads(self._lookup.callees(values))


def tag_on(symbol: Symbol) -> Tag | None:
    """The tag that covers every use of a name. One on a single overload does not."""
    for scope, _, link in symbol.hops:
        if link and link.deprecated is not None:
            return Tag(link.deprecated, scope.module, link.line)
    tags = [_tag_of(declared) for declared in symbol.declarations]
    return tags[0] if tags and all(tags) else None


def notice_of(tag: Tag, symbol: Symbol, *, is_whole: bool = True) -> Notice:
    removal = removal_in(tag.text)
    return Notice(
        package=tag.module.package,
        name=symbol.public_name,
        text=plain(tag.text),
        path=tag.module.path,
        line=tag.line,
        is_own=tag.module.is_own,
        removed_in=removal.version,
        removed_after=removal.last_day,
        is_whole=is_whole,
    )


def _is_own(symbol: Symbol) -> bool:
    scope = symbol.declarations[0].scope if symbol.declarations else symbol.module
    return scope is not None and scope.module.is_own


def _tag_of(declared: Declared) -> Tag | None:
    declaration, scope = declared
    return None if declaration.deprecated is None else Tag(declaration.deprecated, scope.module, declaration.line)
