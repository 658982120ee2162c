"""What holds for every plugin, however it is written."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lastcall.syntax import open_document
from lastcall.text import Text
from support.programs import PLAIN, PYTHON, TYPESCRIPT, programs, styles, written

pytestmark = [
    pytest.mark.stress,
    pytest.mark.parametrize("grammar", [TYPESCRIPT, PYTHON], ids=["typescript", "python"]),
]


@pytest.fixture
def plugin(openclaw):
    return openclaw.as_neko()


def parses(name, text):
    if name.endswith(".py"):
        return bool(ast.parse(text))
    return not open_document(Path(name), Text.of(text)).root.has_error


def comments(text):
    return Counter(re.findall(r"note\d+x", text))


@given(data=st.data(), style=styles)
def test_safe_fixes_parse_keep_comments_and_are_stable(plugin, grammar, data, style):
    before = written(data.draw(programs(grammar)), grammar, style)
    assert parses(grammar.file, before)
    after = plugin.fixed(grammar.file, before.encode())
    assert parses(grammar.file, after)
    assert comments(after) == comments(before)
    assert set(re.findall(r"\r\n?|\n", after)) == {style.newline}


@given(data=st.data(), style=styles)
def test_review_fixes_parse_and_are_stable(plugin, grammar, data, style):
    before = written(data.draw(programs(grammar)), grammar, style)
    after = plugin.fixed(grammar.file, before.encode(), "--review")
    assert after != before
    assert parses(grammar.file, after)
    assert set(re.findall(r"\r\n?|\n", after)) == {style.newline}


@given(data=st.data(), style=styles)
def test_other_names_and_another_layout_change_no_finding(plugin, grammar, data, style):
    def findings(chosen):
        found = plugin.check(grammar.file, written(program, grammar, chosen).encode())
        return [(each["rule"], each["message"], each["severity"], each["evidence"]) for each in found]

    program = data.draw(programs(grammar))
    assert findings(style) == findings(PLAIN) != []


@given(data=st.data(), style=styles)
def test_half_typed_code_is_never_made_worse(plugin, grammar, data, style):
    def errors(text):
        return open_document(Path(grammar.file), Text.of(text)).error_count

    whole = written(data.draw(programs(grammar)), grammar, style)
    start = data.draw(st.integers(0, len(whole)))
    before = whole[:start] + whole[start + data.draw(st.sampled_from([1, 5, 20, len(whole)])) :]
    after = plugin.fixed(grammar.file, before.encode())
    assert errors(after) <= errors(before)
    assert comments(after) == comments(before)
