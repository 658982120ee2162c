"""A baseline reads back as it was written, and any damage to it gives a message with a line."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lastcall.packs.validation import InvalidKeyError
from lastcall.project.files import Files
from lastcall.workspace.baseline import Baseline, FindingKey, read_baseline, write_baseline

words = st.sampled_from(["a", "b", "", "插件", "🦞", '"', "\n", "\r", "\u2028", "\udce9", "<<<<<<<"])
uses = st.builds(FindingKey, words, words, words, words)
values = st.recursive(st.none() | st.integers() | st.floats() | words | st.just("\0"), st.lists, max_leaves=3)
ENTRY = {"path": "a.py", "rule": "acme/old", "symbol": "old", "scope": "f", "code": "0"}
WHOLE = f'{{"lastcall_baseline": 1}}\n{json.dumps(ENTRY)}\n'.encode()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "baseline.jsonl"


def assert_read_or_refused(path, content):
    path.write_bytes(content)
    try:
        baseline = read_baseline(Files(), path)
    except InvalidKeyError as error:
        assert "UTF-8" in str(error) or 1 <= error.line <= max(len(content.splitlines()), 1)
    else:
        assert len(baseline) == sum(bool(line.strip()) for line in content.splitlines()) - 1
        write_baseline(baseline)
        assert len(read_baseline(Files(), path)) == len(baseline)


@given(st.dictionaries(words, st.lists(uses, min_size=1, max_size=3), max_size=3))
def test_it_reads_back(path, by_name):
    written = {path.parent / f"{name}.py": sorted(own) for name, own in by_name.items()}
    write_baseline(Baseline(path, written))
    assert read_baseline(Files(), path).uses == written


@given(st.integers(0, len(WHOLE)), st.binary(max_size=4), st.sampled_from([0, 1, 999]))
def test_any_bytes(path, start, noise, cut):
    assert_read_or_refused(path, WHOLE[:start] + noise + WHOLE[start + cut :])


@given(st.just(1) | values, st.dictionaries(st.sampled_from([*ENTRY, "other"]), values, max_size=2))
def test_any_values(path, version, fields):
    assert_read_or_refused(path, f"{json.dumps({'lastcall_baseline': version})}\n{json.dumps(ENTRY | fields)}".encode())


@given(st.lists(uses, max_size=5), st.lists(uses, max_size=5), st.randoms())
def test_an_entry_holds_one_use_wherever_it_moves(accepted, added, random):
    file, found = Path("a.py"), accepted + added
    random.shuffle(found)
    held, unmatched = Baseline(Path(), {file: accepted}).compare(file, found)
    assert (sorted(found[index] for index in held), unmatched) == (sorted(accepted), [])
