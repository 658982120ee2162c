"""What a file of a release exports, with where each name is declared."""

import re
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from lastcall.deprecations.tags.notices import tag_on
from lastcall.drafting.release_files import ReleaseFiles
from lastcall.semantic.lookup.names import Names
from lastcall.semantic.lookup.values import Scope, Symbol
from lastcall.syntax.summary import Link

# What differs between two builds of one declaration: comments, inline imports, numbered names and punctuation.
_NOISE = re.compile(rb"/\*.*?\*/|(?<![:\w])//[^\n]*|import\([^)]*\)\.|\$\d+\b|\bdeclare\b|[\s;,]", re.DOTALL)


class Origin(NamedTuple):
    """Where a name is declared. `digest` stands for the declaration's text, and is empty if that is out of reach."""

    file: str
    name: str
    digest: str = ""
    is_type: bool = False
    deprecated: str | None = None


class ExportOrigins(Names):
    def __init__(self, files: ReleaseFiles) -> None:
        super().__init__(files, lambda *_: None)
        self._files = files
        self._content = cache(Path.read_bytes)

    def linked(self, scope: Scope, link: Link) -> Symbol:
        """What lies outside the release is known by the way to it."""
        return super().linked(scope, link) or Symbol(f"{link.module or scope.module.path}#{link.name}")

    def exports(self, file: Path) -> tuple[dict[str, Origin], bool]:
        """The exported names, and whether those are all of them."""
        scope = self.scope_of(self._files.at(file))
        summary, holders = scope.module.summary, self.with_stars(scope)
        # A file that exports all its declarations has no second name for its default.
        private = {"default", summary.exports.get("default", Link("")).name} if summary.is_open else {"default"}
        names = (self.offered(scope) - private) | summary.exports.keys()
        symbols = {name: self.exported(scope, name) for name in names if summary.is_es_module}
        is_complete = all(each and each.module.summary.is_es_module for each in holders)
        return {name: self._origin(symbol) for name, symbol in symbols.items() if symbol}, is_complete

    def _origin(self, symbol: Symbol) -> Origin:
        tag, home = tag_on(symbol), symbol.home
        origin = Origin(
            str(home.path) if home else "", "" if symbol.module else symbol.name, deprecated=tag.text if tag else None
        )
        if not (home and home.summary.is_es_module and symbol.declarations and self._files.are_declarations):
            return origin
        declarations = [each for each, _ in symbol.declarations]
        text = b"".join(_NOISE.sub(b"", self._content(home.path)[slice(*d.span)]) for d in declarations if d.span)
        is_type = all(declaration.kind in ("interface", "alias") for declaration in declarations)
        return origin._replace(digest=blake2b(text, digest_size=8).hexdigest(), is_type=is_type)
