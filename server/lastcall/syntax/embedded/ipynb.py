"""Between a notebook's JSON and the script of its cells. Writing touches only the lines of code that changed."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from lastcall.model import LastcallError
from lastcall.syntax.embedded.notebook import cell_at, cells_of, script_of
from lastcall.text import Text, encode

# Outputs make a notebook large, and only its code is parsed.
MAX_NOTEBOOK_BYTES = 256 * 1024 * 1024

_PYTHON_KERNEL = re.compile(r"python|pyspark|pypy", re.IGNORECASE)
_DECODER = json.JSONDecoder()
_PUNCTUATION = re.compile(r"[\s,:]*")
# One character of a JSON string, as it is written.
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.")


class _Value(NamedTuple):
    """A JSON value and its place in the file, in characters."""

    value: Any
    start: int
    end: int


class NotebookText(Text):
    """The script of a notebook, with the file that it was taken from."""

    def __init__(self, saved: str) -> None:
        self.saved = saved
        self._sources = dict(_sources(saved))
        super().__init__(encode(script_of((number, "".join(s.value)) for number, s in self._sources.items())))
        self.cells = cells_of(self)
        if [cell.number for cell in self.cells] != list(self._sources):
            raise LastcallError("A cell holds a line like `# -- notebook cell 1 --`, which Lastcall reserves.")

    def saved_with(self, script: Text) -> str:
        """The file after its script has been edited."""
        cells = cells_of(script)
        if [cell.number for cell in cells] != list(self._sources):
            raise LastcallError("The fix would join or split cells.")
        pieces, done = [], 0
        for cell, source in zip(cells, self._sources.values(), strict=True):
            if script[cell.span] != "".join(source.value):
                pieces += [self.saved[done : source.start], self._written(source, script[cell.span])]
                done = source.end
        return "".join([*pieces, self.saved[done:]])

    def saved_position(self, offset: int) -> tuple[int, int]:
        """The line and column in the file, from 0 and in code points, of an offset in the script."""
        cell = cell_at(self.cells, offset)
        source = self._sources[cell.number]
        remaining = len(self[cell.span.start, min(offset, cell.span.end)])
        index = source.start
        for string in self._strings(source):
            characters = _CHARACTER.findall(self.saved, string.start + 1, string.end - 1)
            index = string.start + 1 + sum(map(len, characters[:remaining]))
            remaining -= len(characters)
            if remaining < 0:
                break
        return self._saved_text.position(len(encode(self.saved[:index])), "utf-32")

    @cached_property
    def _saved_text(self) -> Text:
        return Text.of(self.saved)

    def _strings(self, source: _Value) -> list[_Value]:
        return [source] if isinstance(source.value, str) else list(_children(self.saved, source.start))

    def _written(self, source: _Value, code: str) -> str:
        """In the form and layout that the cell had: one string, or a list of lines."""
        saved, strings = self.saved, self._strings(source)
        is_escaped = saved[source.start : source.end].isascii()
        if isinstance(source.value, str):
            return json.dumps(code, ensure_ascii=is_escaped)
        if not (code and strings):
            return json.dumps(_lines(code), ensure_ascii=is_escaped)
        spellings = {string.value: saved[string.start : string.end] for string in strings}
        opening, closing = saved[source.start : strings[0].start], saved[strings[-1].end : source.end]
        separator = saved[strings[0].end : strings[1].start] if len(strings) > 1 else f",{opening[1:]}"
        lines = [spellings.get(line) or json.dumps(line, ensure_ascii=is_escaped) for line in _lines(code)]
        return opening + separator.join(lines) + closing


def _lines(code: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", code)


def _sources(saved: str) -> Iterator[tuple[int, _Value]]:
    """The source of each code cell, by its number. An empty file, or a notebook in another language, has none."""
    if not saved.strip():
        return
    try:
        notebook = json.loads(saved)
        metadata = notebook.get("metadata", {})
        language = metadata.get("kernelspec", {}).get("language") or metadata.get("language_info", {}).get("name")
        if not _PYTHON_KERNEL.search(language or "python"):
            return
        for number, cell in enumerate(_children(saved, _member(saved, saved.index("{"), "cells").start), 1):
            own_language = cell.value.get("metadata", {}).get("vscode", {}).get("languageId", "python")
            if cell.value["cell_type"] == "code" and own_language == "python":
                source = _member(saved, cell.start, "source")
                if not isinstance(source.value, str | list) or not all(isinstance(s, str) for s in source.value):
                    raise TypeError
                yield number, source
    except json.JSONDecodeError as error:
        raise LastcallError(f"The notebook is not valid JSON: {error.msg} (line {error.lineno}).") from None
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise LastcallError("This is not a notebook of format 4.") from None


def _member(saved: str, start: int, key: str) -> _Value:
    children = list(_children(saved, start))
    return {name.value: value for name, value in zip(children[::2], children[1::2], strict=True)}[key]


def _children(saved: str, start: int) -> Iterator[_Value]:
    """The items of the array at `start`, or the keys and values of the object there, by turns."""
    end = start + 1
    while (gap := _PUNCTUATION.match(saved, end)) and saved[gap.end()] not in "]}":
        value, end = _DECODER.raw_decode(saved, gap.end())
        yield _Value(value, gap.end(), end)
