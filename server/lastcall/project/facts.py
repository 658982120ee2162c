"""All that the engine may ask about the world outside a document."""

from collections.abc import Callable, Iterable
from enum import Enum
from pathlib import Path
from typing import Literal, NamedTuple, Protocol, TypeVar

from tree_sitter import Node

from lastcall.model import Evidence, Language
from lastcall.packs.rules import Pack
from lastcall.packs.ruleset import PackIndex
from lastcall.project.ranges import Bounds, Cap, Syntax, bounds_of
from lastcall.project.search import Needle
from lastcall.syntax.document import Document
from lastcall.syntax.manifest.base import Manifest
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Term
from lastcall.text import Span

T = TypeVar("T")

# A loose file is in no project at all, and counts as a plugin's.
ProjectKind = Literal["plugin", "loose", "unrelated"]


class Unread(Enum):
    PACKAGE = "a dependency"
    OWN = "a file of the project that cannot be followed"


class Floor(NamedTuple):
    """The oldest version that the project supports, and who says so."""

    version: str
    origin: str


class Current(NamedTuple):
    """The version that findings are judged against. Only a declared range gives a cap that leaves its version out."""

    cap: Cap
    origin: Literal["target", "installed", "locked", "declared"]


# When a requirement holds: always, on some platforms, for an extra, only in development, as a `==` line in a
# requirements file, or only while the package is built. A classifier only claims support for a version.
Role = Literal["runtime", "conditional", "optional", "development", "pin", "build", "classifier"]
# Where a package comes from. An alias is another package's release under this name.
PackageOrigin = Literal["index", "path", "git", "url", "workspace", "alias"]


class Requirement(NamedTuple):
    """A package's range, as a manifest declares it. `span` is where, or None if a fix cannot edit it."""

    name: str
    range: str
    syntax: Syntax
    role: Role
    document: Document
    span: Span | None
    # How a message names the declaration.
    label: str
    origin: PackageOrigin = "index"
    # The name or address of the index, if the manifest chooses one.
    registry: str | None = None

    @property
    def bounds(self) -> Bounds | None:
        return bounds_of(self.range, self.syntax)

    @property
    def is_unread(self) -> bool:
        """Whether it may set a bound that cannot be read. A path, a URL or a tag such as `latest` sets none."""
        return self.origin == "index" and self.bounds is None and not self.range.isalpha()


class Versions(Protocol):
    """The versions of one pack's package in a project. docs/versions.md says where each comes from."""

    @property
    def floor(self) -> Floor | None: ...

    @property
    def unknown_floor(self) -> str | None:
        """Why the floor cannot be told, as a clause. None if it is known, or if the project is known to have none."""

    @property
    def current(self) -> Current | None: ...

    @property
    def target(self) -> str | None: ...

    @property
    def installed(self) -> str | None: ...

    @property
    def locked(self) -> str | None: ...

    @property
    def requirements(self) -> list[Requirement]: ...


class Project(Protocol):
    """The surroundings of one document."""

    def applies(self, pack: Pack) -> bool:
        """False if the pack's rules cannot be about this document, and so need not be loaded."""

    def is_excluded(self, path: Path) -> bool:
        """Whether the settings leave a file out."""

    def kind(self, pack: Pack) -> ProjectKind:
        """Whether the document is in a plugin of the pack's SDK."""

    def is_entry(self, pack: Pack, source: Source) -> Evidence | None:
        """Whether the host loads this file itself."""

    def versions(self, pack: Pack) -> Versions: ...

    def depends_on(self, name: str, language: Language) -> bool:
        """Whether the project declares, locks or has installed a package."""

    def floor(self, pack: Pack) -> Floor | None: ...

    def installed(self, pack: Pack) -> Manifest | None:
        """The package.json of the host that is installed beside the plugin."""

    def manifest(self, pack: Pack, name: str) -> Manifest | None:
        """The plugin's file of this name."""

    def module(self, importer: Source, specifier: str) -> Source | Unread: ...

    def packaged(self, pack: Pack, module: str) -> Source | None:
        """The plugin's own module, by the dotted name that it has inside the host."""

    def entries(self, pack: Pack) -> list[Source]:
        """The modules that put the plugin together, and so are worth a look for who uses a definition."""

    def inferred(self, pack: Pack, source: Source, definition: Node, parameter: str) -> list[tuple[Source, Term]]:
        """What other files are known by now to pass for a parameter or, with none, to derive from a class."""

    def words_around(self, source: Source, index: PackIndex) -> frozenset[str] | None:
        """Those of the pack's words that the project files around a source hold. None if there are too many files."""

    def possible_importers(self, pack: Pack, module: Source) -> list[Source]:
        """The project's files that import `module` or may do so, and its stub. For fixes only.

        Raises if a file that names the module cannot be read.
        """

    def paths_with(self, language: Language, *needles: Needle) -> Iterable[Path]:
        """The project's files that hold all of the needles. For fixes only."""

    def sources_with(self, language: Language, *needles: Needle) -> Iterable[Source]:
        """`source` of each of `paths_with`."""

    def source(self, path: Path) -> Source:
        """A file of code. Raises if it cannot be read."""

    def answer(self, pack: Pack, path: Path, question: str, compute: Callable[[Source, "Project"], T]) -> T:
        """What `compute` says of a file in its own surroundings. It is kept for all who ask the same `question`."""

    def sources(self, pack: Pack) -> Iterable[Source]:
        """All of the plugin's code in the pack's language. Too slow for a keystroke: for fixes only."""
