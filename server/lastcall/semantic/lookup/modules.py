"""What the look-up needs of the world outside it."""

from __future__ import annotations

from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

from lastcall.syntax.summary import Summary


@dataclass(frozen=True, eq=False)
class Module:
    """A file with its summary. A Python namespace package is its folder, with an empty summary."""

    path: Path
    summary: Summary
    # The distribution or npm package that it belongs to.
    package: str
    # Its dotted name in Python. In TypeScript, the specifier that leads to it, or else its package's name.
    name: str
    is_own: bool = False
    # The module that a Python stub describes.
    source: Module | None = None
    # Of a Python package: the names in its folder, without their suffixes. None if they are not known.
    entries: frozenset[str] | None = None

    def submodules_among(self, names: AbstractSet[str]) -> AbstractSet[str]:
        """Those of the names that may be a submodule's."""
        if self.entries is not None:
            return self.entries & names
        return names if self.is_python and (self.is_namespace_package or self.path.stem == "__init__") else set()

    @cached_property
    def is_python(self) -> bool:
        return self.path.suffix in (".py", ".pyi", ".ipynb") or self.is_namespace_package

    @cached_property
    def is_namespace_package(self) -> bool:
        return not self.path.suffix and not self.summary.declarations


class Modules(Protocol):
    def find(self, importer: Path, specifier: str) -> Module | None:
        """The module that an import means, installed or the project's own. An empty specifier is the importer."""
