"""An open file or notebook, and how its one text maps to the text documents that the client knows."""

import os
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from pygls.uris import to_fs_path

from lastcall.analysis.findings import Analysis
from lastcall.lsp.marks import Mark
from lastcall.model import FileEdits, LastcallError
from lastcall.project.disk import read_text
from lastcall.syntax.document import Document
from lastcall.syntax.embedded.notebook import cells_of, script_of
from lastcall.text import Edit, Span, Text


class Part(NamedTuple):
    """A text document of the client's: a whole file, or one cell. `span` is where it lies in the document's text."""

    uri: str
    version: int
    span: Span


@dataclass(eq=False)
class OpenDocument:
    """`marks` are the last analysis's, moved along with each edit. They are up to date if `is_analysed`."""

    uri: str
    version: int
    document: Document
    analysis: Analysis | None = None
    marks: list[Mark] = field(default_factory=list)
    is_analysed: bool = False
    is_edited: bool = False
    was_on_disk: bool = False
    # Whether a scan would list the file. None until someone asks.
    is_listed: bool | None = None

    @property
    def path(self) -> Path:
        return self.document.path

    @property
    def is_unsaved(self) -> bool:
        try:
            return not self.path.is_absolute() or read_text(self.path).data != self.document.text.data
        except LastcallError:
            return True

    @property
    def is_deleted(self) -> bool:
        return self.was_on_disk and not os.path.isfile(self.path)  # noqa: PTH113

    def outdate(self) -> None:
        self.analysis, self.is_analysed = None, False

    def parts(self) -> list[Part]:
        return [Part(self.uri, self.version, Span(0, len(self.document.text.data)))]

    def marks_by_uri(self, marks: list[Mark]) -> dict[str, list[Mark]]:
        """With the lines counted as the client does. Each URI that could have marks is a key."""
        return {self.uri: marks}

    def split(self, change: FileEdits) -> list[tuple[str, FileEdits]]:
        """A change to the document's text, as changes to the client's texts."""
        return [(self.uri, change)]


@dataclass(frozen=True)
class OpenCell:
    uri: str
    version: int = 0
    # None for a cell that holds no Python.
    text: Text | None = None


@dataclass(eq=False)
class OpenNotebook(OpenDocument):
    """Its document is the script of its Python cells."""

    cells: tuple[OpenCell, ...] = ()

    def parts(self) -> list[Part]:
        code = (cell for cell in self.cells if cell.text)
        spans = (cell.span for cell in cells_of(self.document.text))
        return [Part(cell.uri, cell.version, span) for cell, span in zip(code, spans, strict=False)]

    def marks_by_uri(self, marks: list[Mark]) -> dict[str, list[Mark]]:
        parts = self.parts()
        first_lines = [self.document.text.line_of(part.span.start) for part in parts]
        found: dict[str, list[Mark]] = {self.uri: []} | {part.uri: [] for part in parts}
        if not parts:
            return found
        for mark in marks:
            index = max(bisect_right(first_lines, mark.extent[0]) - 1, 0)
            found[parts[index].uri].append(mark.moved_up(first_lines[index]))
        return found

    def split(self, change: FileEdits) -> list[tuple[str, FileEdits]]:
        before, after = change.before, change.after
        found = []
        for part, cell in zip(self.parts(), cells_of(after), strict=True):
            old, new = Text.of(before[part.span]), after[cell.span]
            if str(old) != new:
                edit = old.narrowed(Edit(0, len(old.data), new))
                found.append((part.uri, FileEdits(change.path, old, (edit,))))
        return found

    def update_cell(self, uri: str, version: int, text: Text | None) -> None:
        self.cells = tuple(replace(c, version=version, text=text) if c.uri == uri else c for c in self.cells)


def script_text(cells: Iterable[OpenCell]) -> Text:
    return Text.of(script_of((number, str(cell.text)) for number, cell in enumerate(cells, 1) if cell.text))


def path_of(uri: str) -> Path:
    """A document that is no file gets a relative path of its own, which no folder contains."""
    parts = urlsplit(uri)
    if parts.scheme != "file" or not parts.path.strip("/"):
        # With the colon, Windows would take `c:` for a drive.
        return Path(uri.replace("/", "%2F").replace(":", "%3A"), parts.path.rpartition("/")[2] or "untitled")
    return Path(to_fs_path(uri.replace("file://localhost/", "file:///", 1)) or "")
