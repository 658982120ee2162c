"""Finds names as words in the bytes, so that nothing has to walk the whole syntax tree."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cached_property
from pathlib import Path
from string import ascii_letters, digits

from tree_sitter import Node, Tree

from lastcall.syntax.document import Document, span_of
from lastcall.text import Span, Text, encode

_WORD_BYTES = (ascii_letters + digits + "_$").encode()
_ONLY_WORDS = bytes(byte if byte in _WORD_BYTES else 0x20 for byte in range(256))
_WORD = re.compile(rb"[\w$]+")
# Indexing every word costs about as much as this many searches of the whole text. Only a bundle gets there.
_SEARCHES_BEFORE_INDEX = 100


class Searchable(Document):
    def __init__(self, path: Path, text: Text, stale_tree: Tree | None = None) -> None:
        super().__init__(path, text, stale_tree)
        self._bytes_searched = 0

    def has_word(self, word: str) -> bool:
        return word in self.words if word.isascii() else self.has_text(word)

    def words_among(self, words: Set[str]) -> Set[str]:
        """Those of these ASCII words that the file has. The time depends on the smaller of the two sets."""
        return words & self.words if len(words) > len(self.words) else self.words.intersection(words)

    def has_text(self, text: str) -> bool:
        """Anywhere, even inside a word. Most texts are ruled out by the vocabulary, which is far shorter."""
        if text not in self.searched:
            pieces = encode(text).translate(_ONLY_WORDS).decode("ascii").split()
            self.searched[text] = all(piece in self._vocabulary for piece in pieces) and encode(text) in self.text.data
        return self.searched[text]

    def offsets(self, word: str, span: Span | None = None) -> Iterator[int]:
        needle, haystack = encode(word), self.text.data
        start, end = span or (0, len(haystack))
        if needle.translate(_ONLY_WORDS) == needle:
            self._bytes_searched += end - start
            if self._bytes_searched > _SEARCHES_BEFORE_INDEX * len(haystack):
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
