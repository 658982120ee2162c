"""Installed packages, and the modules in them."""

from pathlib import Path
from typing import NamedTuple

from lastcall.model import Language


class Package(NamedTuple):
    """An installed distribution or npm package. A Python name is normalised: `typing-extensions`.

    `root` is the folder that its modules are named from: site-packages, an editable install's source folder, or the
    folder of a package.json.
    """

    name: str
    version: str | None
    root: Path
    language: Language


class LibraryModule(NamedTuple):
    """A module of an installed library.

    `stub` is its .pyi or .d.ts file, and `source` its code. A namespace package or a compiled module may have neither.
    """

    stub: Path | None
    source: Path | None

    @property
    def path(self) -> Path | None:
        """The file that a type checker would read."""
        return self.stub or self.source
