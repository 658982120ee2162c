"""Spans, edits and positions. Offsets count UTF-8 bytes; a line ends at LF, CRLF or CR and nowhere else."""

from bisect import bisect_left, bisect_right
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from os.path import commonprefix
from typing import Literal, NamedTuple

Encoding = Literal["utf-8", "utf-16", "utf-32"]

_UNIT_SIZE = {"utf-16": 2, "utf-32": 4}


def encode(text: str) -> bytes:
    # An editor's buffer can hold half of a surrogate pair.
    return text.encode("utf-8", "surrogatepass")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


class Span(NamedTuple):
    start: int
    end: int

    def contains(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def touches(self, other: "Span") -> bool:
        return self.start <= other.end and other.start <= self.end


class Edit(NamedTuple):
    start: int
    end: int
    text: str

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def growth(self) -> int:
        return len(encode(self.text)) - (self.end - self.start)

    def conflicts(self, other: "Edit") -> bool:
        """Whether the result would depend on which of the two goes first."""
        return self.start == other.start or (self.start < other.end and other.start < self.end)


class Difference(NamedTuple):
    """The smallest span of a text that must be replaced to give another, and how much longer that one is."""

    old: Span
    growth: int

    @property
    def new(self) -> Span:
        return Span(self.old.start, self.old.end + self.growth)

    def moved(self, span: Span) -> Span | None:
        """Where a span of the old text is in the new one. None if the difference touches it."""
        if span.touches(self.old):
            return None
        return span if span.end < self.old.start else Span(span.start + self.growth, span.end + self.growth)


def insertion(offset: int, text: str) -> Edit:
    return Edit(offset, offset, text)


def in_order(edits: Iterable[Edit]) -> list[Edit]:
    """Insertions at one offset keep the order they were given in."""
    return sorted(edits, key=lambda edit: (edit.start, edit.end))


class Text:
    def __init__(self, data: bytes) -> None:
        self.data = data

    @classmethod
    def of(cls, text: str) -> "Text":
        return cls(encode(text))

    def __str__(self) -> str:
        return decode(self.data)

    def __getitem__(self, span: tuple[int, int]) -> str:
        return decode(self.data[span[0] : span[1]])

    @cached_property
    def line_starts(self) -> list[int]:
        # Unlike str.splitlines, bytes.splitlines knows only the three line ends of the protocol.
        starts = list(accumulate(map(len, self.data.splitlines(keepends=True)), initial=0))
        if self.data and not self.data.endswith((b"\n", b"\r")):
            starts.pop()
        return starts

    @cached_property
    def newline(self) -> str:
        starts = self.line_starts
        return self[self.line_span(0).end, starts[1]] if len(starts) > 1 else "\n"

    @property
    def content_start(self) -> int:
        """After the byte order mark, which some editors leave in the text."""
        return len(BOM_UTF8) if self.data.startswith(BOM_UTF8) else 0

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) - 1

    def line_span(self, line: int) -> Span:
        """The line without its line end."""
        start = self.line_starts[line]
        end = self.after_line(line)
        while end > start and self.data[end - 1] in b"\r\n":
            end -= 1
        return Span(start, end)

    def after_line(self, line: int) -> int:
        return self.line_starts[line + 1] if line + 1 < len(self.line_starts) else len(self.data)

    def line_around(self, offset: int) -> Span:
        return self.line_span(self.line_of(offset))

    def indent_at(self, offset: int) -> str:
        line = self.data[self.line_around(offset).start : offset]
        return decode(line[: len(line) - len(line.lstrip(b" \t"))])

    def starts_line(self, offset: int) -> bool:
        return not self.data[max(self.line_around(offset).start, self.content_start) : offset].strip()

    def ends_line(self, offset: int) -> bool:
        return not self.data[offset : self.line_around(offset).end].strip()

    def position(self, offset: int, encoding: Encoding) -> tuple[int, int]:
        """Line and column, counted from 0."""
        line = self.line_of(offset)
        before = self.data[self.line_starts[line] : offset]
        if encoding == "utf-8" or before.isascii():
            return line, len(before)
        return line, len(decode(before).encode(f"{encoding}-le", "surrogatepass")) // _UNIT_SIZE[encoding]

    def offset(self, line: int, column: int, encoding: Encoding) -> int:
        """A position past the end of its line means that end; one inside a character means its start."""
        if line >= len(self.line_starts):
            return len(self.data)
        start, end = self.line_span(line)
        content = self.data[start:end]
        if encoding == "utf-8" or content.isascii():
            return self._character_start(min(start + column, end))
        characters = decode(content)
        if encoding == "utf-16":
            widths = list(accumulate(2 if ord(character) > 0xFFFF else 1 for character in characters))
            column = bisect_right(widths, column)
        return start + len(encode(characters[:column]))

    def edited(self, edits: Iterable[Edit]) -> "Text":
        """After a keystroke within a line, the later lines are only shifted."""
        edits = list(edits)
        after = Text(self._spliced(Span(0, len(self.data)), edits))
        if len(edits) == 1 and "line_starts" in vars(self) and self._keeps_lines(edits[0]):
            starts, later = self.line_starts, self.line_of(edits[0].start) + 1
            after.line_starts = [*starts[:later], *map(edits[0].growth.__add__, starts[later:])]
        return after

    def _keeps_lines(self, edit: Edit) -> bool:
        changed = self.data[edit.start : edit.end] + encode(edit.text)
        may_split_crlf = self.data.endswith(b"\r", 0, edit.start)
        return not (may_split_crlf or b"\r" in changed or b"\n" in changed)

    def difference(self, other: "Text") -> Difference:
        old, new, view = self.data, other.data, memoryview(self.data)
        shorter = min(len(old), len(new))
        head = bisect_left(range(1, shorter + 1), True, key=lambda size: not new.startswith(view[:size]))
        tail = bisect_left(range(1, shorter - head + 1), True, key=lambda size: not new.endswith(view[-size:]))
        return Difference(Span(head, len(old) - tail), len(new) - len(old))

    def rewritten(self, span: Span, edits: Iterable[Edit]) -> str:
        """The text of `span` after `edits`, which lie inside it."""
        return decode(self._spliced(span, edits))

    def narrowed(self, edit: Edit) -> Edit:
        """The same change without the text that it leaves as it is at either end."""
        old, new = self[edit.span], edit.text
        head = commonprefix([old, new]).removesuffix("\r")
        old, new = old[len(head) :], new[len(head) :]
        tail = commonprefix([old[::-1], new[::-1]])[::-1].removeprefix("\n")
        return Edit(edit.start + len(encode(head)), edit.end - len(encode(tail)), new[: len(new) - len(tail)])

    def composed(self, earlier: Sequence[Edit], later: Sequence[Edit]) -> list[Edit]:
        """Edits to this text that equal `earlier` followed by `later`, which is written for the result."""
        # Each piece is a span of the text in between, and either an earlier edit's growth or a later edit.
        pieces: list[tuple[Span, int, Edit | None]] = [(edit.span, 0, edit) for edit in later]
        shift = 0
        for edit in in_order(earlier):
            pieces.append((Span(edit.start + shift, edit.end + shift + edit.growth), edit.growth, None))
            shift += edit.growth
        pieces.sort(key=lambda piece: piece[0])

        between = self.edited(earlier)
        merged: list[Edit] = []
        shift = index = 0
        while index < len(pieces):
            start, end = pieces[index][0]
            original_start = start - shift
            inside = []
            while index < len(pieces) and pieces[index][0].start <= end:
                span, growth, later_edit = pieces[index]
                end, shift, index = max(end, span.end), shift + growth, index + 1
                if later_edit:
                    inside.append(later_edit)
            merged.append(Edit(original_start, end - shift, between.rewritten(Span(start, end), inside)))
        return merged

    def _spliced(self, span: Span, edits: Iterable[Edit]) -> bytes:
        pieces, done = [], span.start
        for edit in in_order(edits):
            if edit.start < done:
                raise ValueError(f"edits overlap at byte {edit.start}")
            pieces += [self.data[done : edit.start], encode(edit.text)]
            done = edit.end
        return b"".join([*pieces, self.data[done : span.end]])

    def _character_start(self, offset: int) -> int:
        while offset < len(self.data) and self.data[offset] & 0xC0 == 0x80:
            offset -= 1
        return offset
