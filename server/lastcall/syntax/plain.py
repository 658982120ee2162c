"""A file that a fix may edit, though Lastcall has no grammar for it: requirements.txt, setup.cfg."""

from collections.abc import Sequence
from typing import Self

from lastcall.syntax.document import Document
from lastcall.syntax.manifest.toml import TomlManifest
from lastcall.text import Edit, Span


class PlainText(Document):
    """Its syntax tree is empty."""

    line_comment = "#"
    grammar = staticmethod(TomlManifest.grammar)

    def parser_input(self) -> bytes:
        return b""

    def edited(self, edits: Sequence[Edit]) -> Self:
        return type(self)(self.path, self.text.edited(edits))

    def is_broken(self, span: Span) -> bool:
        return False
