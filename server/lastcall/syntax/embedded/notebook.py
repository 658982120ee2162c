"""A notebook's code cells, read as one Python script in which a comment opens each cell."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from lastcall.syntax.document import parts
from lastcall.syntax.embedded.base import EmbeddedSource, Mask
from lastcall.syntax.python.source import PythonSource
from lastcall.syntax.python.writers import PythonImportWriter
from lastcall.syntax.writers import ImportWriter
from lastcall.text import Span, Text

_HEADING = re.compile(rb"^# -- notebook cell (\d+) --\n", re.MULTILINE)
_CELL_MAGIC = re.compile(rb"\s*%%(\w+)")
_PYTHON_CELL_MAGICS = (b"capture", b"debug", b"ipytest", b"prun", b"time", b"timeit")
# IPython's own syntax at the start of a statement. A group that matches says where the mask starts or ends.
_MAGIC = re.compile(
    rb"""[ \t]*+(?:
        (?P<timer>%time(?:it)?[ \t]++)(?=\w)
        | (?:[\w., ]++=[ \t]*+)?(?P<escape>[%!?](?:\\\r?\n|[^\r\n])*)
        | (?P<command>(?:cat|cd|conda|ls|mkdir|pip|run)[ \t]++(?!(?:and|if|in|is|not|or)\b)[\w~][^\r\n]*)
        | (?P<help>[\w.*]++\?\??)(?=[ \t]*(?:[\r\n]|\Z))
    )""",
    re.VERBOSE,
)
_TOKEN = re.compile(
    rb"""\#[^\r\n]*+ | \\\r?\n
    | (?P<long>'{3}|"{3})(?:\\.|[^\\])*?(?:(?P=long)|(?P<unclosed>\\?\Z))
    | '(?:\\.|[^\\'\n])*+'? | "(?:\\.|[^\\"\n])*+"?
    | (?P<opening>[(\[{]) | (?P<closing>[)\]}]) | (?P<newline>\n)""",
    re.DOTALL | re.VERBOSE,
)


class Cell(NamedTuple):
    """Cells count from 1, those that hold no code included."""

    number: int
    span: Span


def script_of(cells: Iterable[tuple[int, str]]) -> str:
    """From each code cell's number and text."""
    return "".join(f"# -- notebook cell {number} --\n{text}\n" for number, text in cells)


def cells_of(script: Text) -> list[Cell]:
    headings = list(_HEADING.finditer(script.data))
    ends = [*(heading.start() for heading in headings[1:]), len(script.data)]
    return [
        Cell(int(heading[1]), Span(heading.end(), max(heading.end(), end - 1)))
        for heading, end in zip(headings, ends, strict=False)
    ]


def cell_at(cells: list[Cell], offset: int) -> Cell:
    return cells[max(bisect_right(cells, offset, key=lambda cell: cell.span.start) - 1, 0)]


class NotebookSource(EmbeddedSource, PythonSource):
    @cached_property
    def cells(self) -> list[Cell]:
        return cells_of(self.text)

    def find_masks(self) -> Iterator[Mask]:
        for cell in self.cells:
            magic = _CELL_MAGIC.match(self.text.data, *cell.span)
            if magic and magic[1] not in _PYTHON_CELL_MAGICS:
                yield Mask(cell.span)
            else:
                yield from _masks_in(self.text.data, cell.span)

    def may_be_used_in(self, name: str, masked: str) -> bool:
        return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", masked) is not None

    def is_broken(self, span: Span) -> bool:
        crosses_cells = bool(self.cells) and cell_at(self.cells, span.start).span.end + 1 < span.end
        return crosses_cells or super().is_broken(span)

    @cached_property
    def import_writer(self) -> ImportWriter:
        return _NotebookImportWriter(self)


class _NotebookImportWriter(PythonImportWriter):
    source: NotebookSource

    def first_import_offset(self) -> int:
        """Above the first real statement: a magic before it may install the package, or have to open its cell."""
        source = self.source
        masked = {mask.span.start for mask in source.masks}
        for node in parts(source.root):
            if node.start_byte not in masked and node.type != "future_import_statement":
                return source.text.line_around(node.start_byte).start
        return max(len(source.text.data) - 1, 0)


def _masks_in(data: bytes, cell: Span) -> Iterator[Mask]:
    """The magics, and a statement that is left open, which would take the later cells with it."""
    start = cell.start
    while start < cell.end:
        magic = _MAGIC.match(data, start, cell.end)
        end = _statement_end(data, Span(magic.end() if magic else start, cell.end))
        if end is None:
            yield Mask(Span(start, cell.end))
            return
        if magic and magic.lastgroup:
            yield Mask(Span(*magic.span(magic.lastgroup)), b"();" if magic["timer"] else b"()")
        start = end


def _statement_end(data: bytes, span: Span) -> int | None:
    depth = 0
    for token in _TOKEN.finditer(data, *span):
        if token["unclosed"] is not None:
            return None
        if token["opening"]:
            depth += 1
        elif token["closing"]:
            depth -= 1
        elif token["newline"] and depth <= 0:
            return token.end()
    return span.end if depth <= 0 else None
