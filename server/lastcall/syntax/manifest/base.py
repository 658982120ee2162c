"""What both kinds of manifest offer."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from lastcall.model import KeyPath
from lastcall.syntax.document import Document
from lastcall.syntax.lists import ListItem
from lastcall.text import Edit, Span


@dataclass(eq=False)
class Entry:
    """A value, with the key that names it. Tables and arrays hold their children by key or by index."""

    key_span: Span
    value_span: Span
    scalar: object = None
    children: dict[str | int, "Entry"] | None = None
    is_array: bool = False
    # The entry as an item of a comma-separated list, with all of that list.
    item: ListItem | None = None
    siblings: list[ListItem] = field(default_factory=list)

    @property
    def data(self) -> object:
        if self.children is None:
            return self.scalar
        values = {key: child.data for key, child in self.children.items()}
        return list(values.values()) if self.is_array else values

    @property
    def text(self) -> str | None:
        return self.scalar if isinstance(self.scalar, str) else None

    @property
    def values(self) -> list["Entry"]:
        return list((self.children or {}).values())

    def get(self, key: str | int) -> "Entry | None":
        return (self.children or {}).get(key)


class SyntaxFault(NamedTuple):
    """Why a file cannot be parsed. Lines count from 1."""

    line: int
    message: str


def key_path(key: str | KeyPath) -> KeyPath:
    return tuple(key.split(".")) if isinstance(key, str) else key


class Manifest(Document):
    @cached_property
    def top(self) -> Entry:
        return self.read()

    def trail(self, key: str | KeyPath) -> list[Entry]:
        """The entries on the way to `key`, from the top, as far as they exist."""
        trail = [self.top]
        for step in key_path(key):
            if (child := trail[-1].get(step)) is None:
                break
            trail.append(child)
        return trail

    def get(self, key: str | KeyPath) -> Entry | None:
        trail = self.trail(key)
        return trail[-1] if len(trail) > len(key_path(key)) else None

    def is_broken(self, span: Span) -> bool:
        return self.root.has_error

    @abstractmethod
    def read(self) -> Entry:
        """As much as can be made out, also of a file that has a syntax fault."""

    @abstractmethod
    def syntax_fault(self) -> SyntaxFault | None:
        """The first thing in the text that its format does not allow."""

    @abstractmethod
    def setting(self, key: str | KeyPath, value: object) -> Sequence[Edit] | None:
        """Edits that give `key` this value, or None if something else is in the way."""

    @abstractmethod
    def dropping(self, entry: Entry) -> Sequence[Edit]: ...
