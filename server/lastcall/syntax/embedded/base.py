"""A source that is only partly code. The parser gets the rest as blanks, so every offset stays true."""

from abc import abstractmethod
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Tree

from lastcall.syntax.names import Variable
from lastcall.syntax.source import Source
from lastcall.text import Span, Text

_BLANKS = bytes(byte if byte in b"\r\n" else 0x20 for byte in range(256))


class Mask(NamedTuple):
    """Text that is not code. The parser reads `stand_in` at its start."""

    span: Span
    stand_in: bytes = b""


class EmbeddedSource(Source):
    def __init__(self, path: Path, text: Text, stale_tree: Tree | None = None) -> None:
        # One keystroke can mask or unmask text far from it, so the old tree is of no use.
        super().__init__(path, text)

    @abstractmethod
    def find_masks(self) -> Iterable[Mask]: ...

    @abstractmethod
    def may_be_used_in(self, name: str, masked: str) -> bool:
        """Whether the text that is not code may refer to a variable of this name."""

    @cached_property
    def masks(self) -> list[Mask]:
        return list(self.find_masks())

    def parser_input(self) -> bytes:
        data = bytearray(self.text.data)
        for (start, end), stand_in in self.masks:
            blanks = data[start:end].translate(_BLANKS)
            data[start:end] = stand_in + blanks[len(stand_in) :] if len(stand_in) <= len(blanks) else blanks
        return bytes(data)

    def is_broken(self, span: Span) -> bool:
        """Also true of a span that reaches into what is not code, so that no fix edits there."""
        is_masked = any(mask.span.start < span.end and span.start < mask.span.end for mask in self.masks)
        return is_masked or super().is_broken(span)

    def name_is_public(self, variable: Variable) -> bool:
        if variable.scope == self.root and self.may_be_used_in(variable.name, self._masked_text):
            return True
        return super().name_is_public(variable)  # type: ignore[safe-super]

    @cached_property
    def _masked_text(self) -> str:
        return "\n".join(self.text[mask.span] for mask in self.masks)
