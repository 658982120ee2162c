"""Seeded random input for the readers of requirements and JSON5. Lock files have theirs in test_locks.py."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from lastcall.project.environment import Environment
from lastcall.project.files import Files
from lastcall.project.ranges import raised
from lastcall.syntax.manifest.json5 import JsonManifest
from lastcall.text import Text

gaps = st.sampled_from(["", "", " ", "\t"])


def joined(*pieces):
    return st.tuples(*pieces).map("".join)


def one_of(*texts):
    return st.sampled_from(texts)


@st.composite
def damaged(draw, texts):
    text = draw(texts)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        noise = draw(st.text("[]{}():,;=<>!~^*\"'`@#/\\\n\r -.01aé🦞\0", max_size=3))
        text = text[:start] + noise + text[start + draw(st.integers(0, 6)) :]
    return text


def declared(project, name, text, language="python"):
    project.write(name, text.encode())
    found = Environment(Files()).dependencies.declared_in(project.root, language)
    return [each for group in found.values() for each in group]


versions = one_of("1.0", "1.9.2", "2.0rc1", "2.9.post1", "1!3.0", "2024.1")
clauses = joined(one_of(">=", ">", "<", "<=", "==", "!=", "~="), gaps, versions) | one_of("==1.*", "!=2.1.*")
ranges = st.lists(joined(gaps, clauses, gaps), min_size=1, max_size=3).map(",".join)
requirements = joined(
    one_of("acme", "Acme_Kit", "a.b-c", "3to2"),
    gaps,
    one_of("", "[fast]", "[a, b]"),
    st.just("") | ranges | joined(st.just("("), ranges, st.just(")")) | st.just(" @ file:///wheels/a.whl "),
    one_of("", '; os_name == "nt"', " ;python_version<'3.12'"),
)


@given(line=requirements, comment=one_of("", "  # >=9", " \\\n  --config-settings a=b"), end=one_of("", "\n", "\r\n"))
def test_a_requirement_is_read_as_packaging_reads_it(project, line, comment, end):
    [found] = declared(project, "requirements.txt", f"# é\n{line}{comment}{end}")
    expected = Requirement(line)
    assert (found.name, SpecifierSet(found.range)) == (canonicalize_name(expected.name), expected.specifier)
    assert (found.span is None) == (expected.url is not None)
    if found.span and found.bounds:
        text = found.document.text
        edited = (
            text[0, found.span.start] + raised(found.range, "pep440", "1.9.3") + text[found.span.end, len(text.data)]
        )
        after = Requirement(edited.removeprefix("# é\n").removesuffix(comment + end))
        assert (after.name, after.extras, after.marker) == (expected.name, expected.extras, expected.marker)
        assert "1.9.2" not in after.specifier


MANIFESTS = {
    "requirements.txt": "-r requirements.txt\nacme[a]>=1.0,<2 ; os_name == 'nt'  # é\nb==1.2\n",
    "pyproject.toml": '[project]\ndependencies = ["acme>=1.0"]\n[tool.poetry.dependencies]\nb = { version = "^1.2" }\n',
    "setup.cfg": "[options]\npython_requires = >=3.9\ninstall_requires =\n  acme>=1.0\n",
    "setup.py": 'setup(python_requires=">=3.9", install_requires=["é", "acme>=1.0"])\n',
    "environment.yml": "dependencies:\n  - python=3.11\n  - pip:\n      - acme>=1.0\n",
    "package.json": '{"dependencies": {"acme": "^1.0.0", "b": "catalog:"}, "catalog": {"b": "1 || 2"}}',
    "pnpm-workspace.yaml": "catalog:\n  acme: ^1.0.0\n  b: '>=1 <3'\n",
}


@pytest.mark.parametrize("name", MANIFESTS)
@given(data=st.data())
def test_a_damaged_manifest_gives_only_ranges_that_are_there(project, name, data):
    if name == "pnpm-workspace.yaml":
        project.write("package.json", '{"dependencies": {"acme": "catalog:", "b": "catalog:"}}')
    language = "typescript" if name.startswith(("package", "pnpm")) else "python"
    for found in declared(project, name, data.draw(damaged(st.just(MANIFESTS[name]))), language):
        if found.bounds and found.span:
            assert found.document.text[found.span] == found.range


strings = st.text("ab \"'\\/\n\té中🦞\u2028", max_size=4)
values = st.recursive(
    strings | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(strings, inner, max_size=3),
    max_leaves=6,
)
objects = st.dictionaries(strings, values, max_size=3)


def json5(draw, value):
    """Any of the ways in which JSON5 lets `value` be written."""

    def gap():
        return draw(one_of("", " ", "\n  ", "\r\n\t", " /* } */ ", " // ,\n"))

    if isinstance(value, str):
        written = json.dumps(value, ensure_ascii=draw(st.booleans()))
        return written if draw(st.booleans()) else "'" + written[1:-1].replace("'", "\\'") + "'"
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, list):
        brackets, items = "[]", [json5(draw, item) for item in value]
    else:
        keys = {key: key if key.isalpha() and draw(st.booleans()) else json5(draw, key) for key in value}
        brackets, items = "{}", [f"{keys[key]}:{gap()}{json5(draw, item)}" for key, item in value.items()]
    trailing = "," if items and draw(st.booleans()) else ""
    return brackets[0] + ",".join(gap() + item for item in items) + trailing + gap() + brackets[1]


@st.composite
def documents(draw):
    value = draw(objects)
    return value, draw(one_of("", "\ufeff", "// head\n")) + json5(draw, value) + draw(one_of("", "\n", " // end"))


def manifest(text):
    return JsonManifest(Path("a.json"), Text.of(text))


@given(documents(), values)
def test_json5_is_read_and_edited_without_loss(document, new):
    value, text = document
    before = manifest(text)
    assert (before.syntax_fault(), before.top.data) == (None, value)
    after = before.edited(before.setting("added.key", new))
    assert (after.syntax_fault(), after.top.data) == (None, value | {"added": {"key": new}})
    for key, entry in before.top.children.items():
        after = before.edited(before.dropping(entry))
        assert (after.syntax_fault(), after.top.data) == (None, {k: v for k, v in value.items() if k != key})


@given(damaged(objects.map(json.dumps)))
def test_damaged_json_is_read_as_json_or_gets_a_line(text):
    document = manifest(text)
    fault = document.syntax_fault()
    assert isinstance(document.top.data, dict | list)
    assert fault is None or 1 <= fault.line <= len(document.text.line_starts)
    try:
        json.loads(text)
    except ValueError:
        return
    assert fault is None
