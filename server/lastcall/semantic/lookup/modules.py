"""What the look-up needs of the world outside it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from lastcall.syntax.summary import Summary


def is_python_file(path: Path) -> bool:
    return path.suffix in (".py", ".pyi", ".ipynb")


@dataclass(frozen=True, eq=False)
class Module:
    """A file with its summary. A Python namespace package or compiled module is a path with no suffix."""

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
    # Of the copy that holds the file. With nested packages or `@types`, that is not the one that the project imports.
    version: str | None = None

    def submodules_among(self, names: AbstractSet[str]) -> AbstractSet[str]:
        """Those of the names that may be a submodule's."""
        if self.entries is not None:
            return self.entries & names
        return names if self.is_python and (self.is_namespace_package or self.path.stem == "__init__") else set()

    @cached_property
    def is_python(self) -> bool:
        return is_python_file(self.path) or self.is_namespace_package

    @cached_property
    def is_namespace_package(self) -> bool:
        return not self.path.suffix and not self.summary.declarations


class LoadedImport(NamedTuple):
    """A name that a library takes from another package whenever it is loaded. It is empty for a whole module."""

    path: Path
    line: int
    specifier: str
    name: str


# Why Node cannot load a specifier of an installed package.
Refusal = Literal["no file", "not exported", "ESM only"]


class Packages(Protocol):
    """What the installed packages show as wholes. A package is named as in `Module.package`."""

    def version(self, package: str) -> str | None: ...

    def refusal(self, importer: Path, specifier: str, *, is_require: bool) -> Refusal | None: ...

    def lacks_default(self, importer: Path, specifier: str) -> bool:
        """Whether both the importer and what it loads are ES modules, and the latter has no default export."""

    def loaded_imports(self, module: Module) -> Iterable[LoadedImport]: ...

    def code(self, module: Module) -> Mapping[Path, bytes] | None:
        """The files of the module's package, without its tests. None if they are too many to read."""

    def extensions(self, module: Module) -> Iterable[bytes]:
        """The code of other packages that may add members to the module's classes. In Python, an outline of each."""

    def project_holds(self, word: str, pattern: re.Pattern[bytes]) -> bool:
        """Whether one of the project's files holds both."""

    def summary(self, path: Path) -> Summary: ...


class Modules(Protocol):
    @property
    def packages(self) -> Packages: ...

    def find(self, importer: Path, specifier: str) -> Module | None:
        """The module that an import means, installed or the project's own. An empty specifier is the importer."""
