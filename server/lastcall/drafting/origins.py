"""What a file of a release exports, with where each name is declared.

Unlike the look-up, this also names an origin outside the release, and says whether it has seen every export.
"""

import re
from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from lastcall.drafting.release_files import ReleaseFiles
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


class ExportOrigins:
    def __init__(self, files: ReleaseFiles) -> None:
        self._files = files
        self._origins: dict[tuple[Path, str], Origin] = {}
        self._content = cache(Path.read_bytes)
        self._links = cache(self._read_links)

    def exports(self, file: Path) -> tuple[dict[str, Origin], bool]:
        """The exported names, and whether those are all of them."""
        found: dict[str, Origin] = {}
        is_complete = True
        for holder in self._with_stars(file, set()):
            if holder is None:
                is_complete = False
                continue
            is_complete &= self._files.at(holder).summary.is_es_module
            for name in self._links(holder):
                if name not in found and (holder == file or name != "default"):
                    found[name] = self._exported(holder, name)
        return found, is_complete

    def _read_links(self, file: Path) -> dict[str, Link]:
        summary = self._files.at(file).summary
        if not summary.is_es_module:
            return {}
        default = summary.exports.get("default", Link("")).name
        unlisted = {name: Link(name) for name in summary.declarations if summary.is_open and name != default}
        return unlisted | summary.exports

    def _with_stars(self, file: Path | None, seen: set[Path]) -> Iterator[Path | None]:
        """The file, then all that it passes on with `export *`. None stands for one outside the release."""
        if file is None:
            yield None
        elif file not in seen:
            seen.add(file)
            yield file
            for specifier in self._files.at(file).summary.stars:
                yield from self._with_stars(self._files.file(file, specifier), seen)

    def _exported(self, file: Path, name: str) -> Origin:
        if (file, name) not in self._origins:
            # Also the answer for a name that leads back to itself.
            self._origins[file, name] = Origin(str(file), name)
            holders = (h for h in self._with_stars(file, set()) if h and name in self._links(h))
            if holder := next(holders, None):
                self._origins[file, name] = self._followed(holder, self._links(holder)[name])
        return self._origins[file, name]

    def _followed(self, file: Path, link: Link) -> Origin:
        if link.module is not None:
            target = self._files.file(file, link.module)
            is_inside = target and link.name
            origin = self._exported(target, link.name) if target and is_inside else None
            origin = origin or Origin(str(target or link.module), link.name)
        elif imported := self._files.at(file).summary.imports.get(link.name):
            origin = self._followed(file, imported)
        else:
            origin = self._declared(file, link.name)
        return origin if link.deprecated is None else origin._replace(deprecated=link.deprecated)

    def _declared(self, file: Path, name: str) -> Origin:
        declarations = self._files.at(file).summary.declarations.get(name)
        if not (declarations and self._files.are_declarations):
            return Origin(str(file), name)
        text = b"".join(_NOISE.sub(b"", self._content(file)[slice(*d.span)]) for d in declarations if d.span)
        tags = [declaration.deprecated for declaration in declarations]
        is_type = all(declaration.kind in ("interface", "alias") for declaration in declarations)
        # A tag on one overload does not deprecate the name.
        tag = None if None in tags else tags[0]
        return Origin(str(file), name, blake2b(text, digest_size=8).hexdigest(), is_type, tag)
