"""All that the engine may ask about the world outside a document."""

from collections.abc import Iterable
from enum import Enum
from typing import Literal, NamedTuple, Protocol

from tree_sitter import Node

from lastcall.languages.manifest.base import Manifest
from lastcall.languages.source import Source
from lastcall.languages.terms import Term
from lastcall.model import Evidence
from lastcall.packs.rules import Pack

# A loose file is in no project at all, and counts as a plugin's.
Standing = Literal["plugin", "loose", "unrelated"]


class Unread(Enum):
    PACKAGE = "a dependency"
    OWN = "a file of the project that cannot be followed"


class Floor(NamedTuple):
    """The oldest host that the plugin supports, and who says so."""

    version: str
    origin: str


class Project(Protocol):
    """The surroundings of one document."""

    def standing(self, pack: Pack) -> Standing: ...

    def is_entry(self, pack: Pack, source: Source) -> Evidence | None:
        """Whether the host loads this file itself."""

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

    def possible_importers(self, pack: Pack, module: Source) -> list[Source]:
        """The plugin's scripts that may load `module`, and its declaration file. For fixes only.

        Raises if a script cannot be read.
        """

    def sources(self, pack: Pack) -> Iterable[Source]:
        """All of the plugin's code in the pack's language. Too slow for a keystroke: for fixes only."""
