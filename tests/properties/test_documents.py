"""What a document keeps across an edit agrees with a fresh reading."""

import re
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from lastcall.languages import open_document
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
