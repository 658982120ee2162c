"""What a document keeps across an edit agrees with a fresh reading."""

import re
from itertools import combinations_with_replacement
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from lastcall.syntax import open_document
from lastcall.text import Edit, Text

texts = st.text("ab$_ .\n", max_size=12)


@given(start=texts, typed=st.lists(st.tuples(st.integers(0, 12), st.integers(0, 3), texts), max_size=8))
def test_words_follow_edits(start, typed):
    source = open_document(Path("a.ts"), Text.of(start))
    seen = {"a"}
    for at, length, text in typed:
        size = len(source.text.data)
        source = source.edited([Edit(min(at, size), min(at + length, size), text)])
        words = set(re.findall(r"[\w$]+", str(source.text)))
        seen |= words
        assert set(filter(source.has_word, seen)) == words


@given(start=st.text("a猫\r\n", max_size=8), typed=st.text("a猫\r\n", max_size=2))
def test_line_starts_follow_edits(start, typed):
    before = Text.of(start)
    assert before.line_starts[0] == 0
    offsets = [len(start[:index].encode()) for index in range(len(start) + 1)]
    for span in combinations_with_replacement(offsets, 2):
        after = before.edited([Edit(*span, typed)])
        assert after.line_starts == Text(after.data).line_starts
