"""What a language must be able to write. A writer gives text or edits for one file, in that file's style."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from tree_sitter import Node

from lastcall.syntax.names import ImportStatement, NewItem
from lastcall.syntax.terms import Call
from lastcall.text import Edit, Span


class ImportWriter(ABC):
    @abstractmethod
    def first_import_offset(self) -> int: ...

    @abstractmethod
    def may_merge(self, into: ImportStatement, beside: ImportStatement | None) -> bool:
        """Whether a name that `beside` binds would do as well in `into`."""

    @abstractmethod
    def item_text(self, statement: ImportStatement, item: NewItem) -> str: ...

    @abstractmethod
    def import_text(self, module: str, items: Sequence[NewItem], like: ImportStatement | None) -> str | None:
        """A new statement in the style of `like`, or None if none can stand beside it."""

    @abstractmethod
    def retargeting(self, statement: ImportStatement, module: str) -> Edit: ...


class ExpressionWriter(ABC):
    @abstractmethod
    def awaiting(self, call: Call) -> list[Edit] | None:
        """Edits that await the call, or None where `await` is not allowed."""

    def separator(self, node: Node, start: int, opening: str) -> str:
        """What must come first when the expression at `start` is made to begin with `opening`."""
        return ""

    @abstractmethod
    def fitted(self, edit: Edit) -> list[Edit]:
        """The edit as its place needs it written, with any other that must go with it."""

    def is_printed(self, span: Span) -> bool:
        """Whether the program shows this code as text, as Python does in `f"{x=}"`."""
        return False

    @abstractmethod
    def renaming(self, use: Node, name: str) -> Edit:
        """Make one use of a variable read `name` instead."""
