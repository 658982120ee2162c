"""Finds names as words in the bytes, so that nothing has to walk the whole syntax tree."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property
from pathlib import Path
from string import ascii_letters, digits
from typing import Self

from tree_sitter import Node, Tree

from lastcall.syntax.document import Document, span_of
from lastcall.text import Edit, Span, Text, encode

_WORD_BYTES = (ascii_letters + digits + "_$").encode()
_ONLY_WORDS = bytes(byte if byte in _WORD_BYTES else 0x20 for byte in range(256))
_WORD = re.compile(rb"[\w$]+")
# Indexing every word costs about as much as this many searches of the whole text. Only a bundle gets there.
_SEARCHES_BEFORE_INDEX = 100
_MAX_KEYSTROKE_BYTES = 100


class Searchable(Document):
    def __init__(self, path: Path, text: Text, stale_tree: Tree | None = None) -> None:
        super().__init__(path, text, stale_tree)
        self._texts: dict[str, bool] = {}
        self._searched = 0
        # What has been asked: whether words occur, and where, with the span that all searches for each one cover.
        self._asked: set[str] = set()
        self._asked_among: list[Set[str]] = []
        self._sought: dict[str, tuple[int, int]] = {}

    def has_word(self, word: str) -> bool:
        self._asked.add(word)
        return word in self.words if word.isascii() else self.has_text(word)

    def words_among(self, words: Set[str]) -> Set[str]:
        """Those of these ASCII words that the file has. The time depends on the smaller of the two sets."""
        self._asked_among.append(words)
        return words & self.words if len(words) > len(self.words) else self.words.intersection(words)

    def has_text(self, text: str) -> bool:
        """Anywhere, even inside a word. Most texts are ruled out by the vocabulary, which is far shorter."""
        if text not in self._texts:
            pieces = encode(text).translate(_ONLY_WORDS).decode("ascii").split()
            self._texts[text] = all(piece in self._vocabulary for piece in pieces) and encode(text) in self.text.data
        return self._texts[text]

    def offsets(self, word: str, span: Span | None = None) -> Iterator[int]:
        needle, haystack = encode(word), self.text.data
        start, end = span or (0, len(haystack))
        first, last = self._sought.get(word, (start, end))
        self._sought[word] = (min(first, start), max(last, end))
        if needle.translate(_ONLY_WORDS) == needle:
            self._searched += end - start
            if self._searched > _SEARCHES_BEFORE_INDEX * len(haystack):
                found = self._index.get(needle, ())
                yield from found[bisect_left(found, start) : bisect_right(found, end - len(needle))]
                return
            needle, haystack, end = b" " + needle + b" ", self._spaced, end + 2
        while (start := haystack.find(needle, start, end)) >= 0:
            yield start
            start += 1

    def occurrences(self, word: str, scope: Node | None = None) -> Iterator[Node]:
        """The nodes that are exactly `word`: identifiers, keywords and the contents of strings."""
        size = len(encode(word))
        for offset in self.offsets(word, span_of(scope) if scope else None):
            node = self.node_at(Span(offset, offset + size))
            if node.start_byte == offset and node.end_byte == offset + size:
                yield node

    def mentions(self, node: Node, words: Iterable[str]) -> bool:
        return any(next(self.occurrences(word, node), None) for word in words)

    def answers_hold(self, after: "Searchable", changed: Span, growth: int) -> bool:
        """Whether each search so far would find the same in `after`, which differs only inside `changed`."""
        gone_or_new = self.words ^ after.words
        if not all(asked.isdisjoint(gone_or_new) for asked in (self._asked, *self._asked_among)):
            return False
        start, end = changed
        words = self._words_at(start, end) | after._words_at(start, end + growth)
        needles = list(self._texts)
        for word, (first, last) in self._sought.items():
            if first <= end and start <= last:
                if word in words:
                    return False
                if word not in self.words:
                    needles.append(word)
        return not any(
            self._has_near(each, start, end) or after._has_near(each, start, end + growth) for each in needles
        )

    def _has_near(self, text: str, start: int, end: int) -> bool:
        """Whether the text occurs in the span, or reaches into it."""
        needle = encode(text)
        return self.text.data.find(needle, max(start - len(needle), 0), end + len(needle)) >= 0

    def edited(self, edits: Sequence[Edit]) -> Self:
        """After a keystroke, only the words around it are read again."""
        after = super().edited(edits)
        if len(edits) == 1 and "words" in vars(self) and edits[0].end - edits[0].start < _MAX_KEYSTROKE_BYTES:
            [edit] = edits
            touched = self._words_at(edit.start, edit.end)
            gone = {word for word in touched if f" {word} ".encode() not in after._spaced}
            after.words = self.words - gone | after._words_at(edit.start, edit.end + edit.growth)
        return after

    @cached_property
    def _spaced(self) -> bytes:
        """The text with everything but words blanked, and one more space at each end."""
        return b" " + self.text.data.translate(_ONLY_WORDS) + b" "

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self._spaced.decode("ascii").split())

    @cached_property
    def _vocabulary(self) -> str:
        return " ".join(self.words)

    @cached_property
    def _index(self) -> dict[bytes, list[int]]:
        index = defaultdict(list)
        for word in _WORD.finditer(self.text.data):
            index[word[0]].append(word.start())
        return index

    def _words_at(self, start: int, end: int) -> set[str]:
        spaced = self._spaced
        return set(spaced[spaced.rfind(b" ", 0, start + 1) : spaced.find(b" ", end + 1)].decode("ascii").split())
