"""The order of versions, the ends of ranges, and raising a floor."""

from itertools import pairwise

import pytest
import semantic_version
from hypothesis import given
from hypothesis import strategies as st
from packaging.specifiers import SpecifierSet

from lastcall.project.ranges import bounds_of, language_of, raised
from lastcall.versions import is_older, is_version, sort_key


@pytest.mark.parametrize(
    ("language", "order"),
    [
        ("python", "1.9.dev1 1.9a1 1.9rc1 1.9 1.9+local 1.9.post1 1.10 1!0.1"),
        ("typescript", "1.0.0-0 1.0.0-2 1.0.0-alpha 1.0.0-alpha.2 1.0.0-alpha.10 1.0.0-dev 1.0.0-next.1 1 1.9 v1.10.0"),
        ("typescript", "2026.7.1-beta.1 2026.7.1 2026.7.1-2 2026.7.1-10 2026.7.2 2026.10.1"),
    ],
)
def test_the_order(language, order):
    versions = order.split()
    keys = [sort_key(each, language) for each in versions]
    assert all(older < newer for older, newer in pairwise(keys))


@pytest.mark.parametrize(
    ("syntax", "text", "floor", "cap"),
    [
        ("pep440", ">=1.9rc1, !=2.1, <3", "1.9rc1", "<3"),
        ("pep440", "~=2.9.post1", "2.9.post1", "<3"),
        ("pep440", "~=1.4.2", "1.4.2", "<1.5"),
        ("pep440", "==1.4.*", "1.4", "<1.5"),
        ("pep440", "<=2", None, "<=2"),
        ("poetry", "^0.2.3", "0.2.3", "<0.3"),
        ("poetry", "~1.2", "1.2", "<1.3"),
        ("poetry", ">=1 <2 || 3.*", "1", "<4"),
        ("poetry", "~3.10 | ~3.11", "3.10", "<3.12"),
        ("poetry", "3.11.x", "3.11", "<3.12"),
        ("pep440", ">=3.6.*", "3.6", "None"),
        ("pep440", "===1.0", "1.0", "<=1.0"),
        ("npm", "^v1.2.3", "1.2.3", "<2.0.0"),
        ("npm", "~>1.2", "1.2.0", "<1.3.0"),
        ("poetry", "*", None, "None"),
        ("npm", "^1.2 || ~3.1.4", "1.2.0", "<3.2.0"),
        ("npm", ">= 2026.3.22-beta.1 <2027", "2026.3.22-beta.1", "<2027.0.0"),
        ("npm", ">=2026.7.1-2", "2026.7.1-2", "None"),
        ("npm", "1.2.3 - 2.3.4", "1.2.3", "<=2.3.4"),
        ("npm", ">1.2.3", "1.2.4", "None"),
        ("npm", "", None, "None"),
    ],
)
def test_the_ends(syntax, text, floor, cap):
    bounds = bounds_of(text, syntax)
    assert (bounds.floor, str(bounds.cap)) == (floor, cap)


@pytest.mark.parametrize("text", ["workspace:*", "latest", "npm:other@1", "file:../x", "github:a/b#1.0.0", "catalog:"])
def test_what_is_no_range(text):
    assert bounds_of(text, "npm") is None


@pytest.mark.parametrize(
    ("syntax", "old", "new"),
    [
        ("pep440", "> 1.0, != 1.7, < 3", ">= 1.5, != 1.7, < 3"),
        ("pep440", "<3,>=1", "<3,>=1.5"),
        ("pep440", "<3", ">=1.5,<3"),
        ("pep440", "", ">=1.5"),
        ("pep440", "~=1.2", "~=1.5"),
        ("pep440", "==1.*", ">=1.5,<2"),
        ("pep440", "==1.*,!=1.7", ">=1.5,<2,!=1.7"),
        ("pep440", "~=1.1.0", "~=1.5.0"),
        ("pep440", "==1.1.*", "==1.5.*"),
        ("pep440", "==0.*", ">=1.5,<2"),
        ("poetry", "~1.1 | ~1.2 | ~1.6", "~1.6"),
        ("npm", "1.1.x", "1.5.x"),
        ("npm", "0", ">=1.5.0 <2.0.0"),
        ("pep440", "==1.2", "==1.5"),
        ("pep440", ">=1,<1.4", ">=1.5"),
        ("poetry", "^1.2", "^1.5"),
        ("poetry", "~1", ">=1.5,<2"),
        ("poetry", "*", ">=1.5"),
        ("npm", "^1.2.0", "^1.5.0"),
        ("npm", "^0.9.0 || ^1.0.0 || ^2.0.0", "^1.5.0 || ^2.0.0"),
        ("npm", "1.x", ">=1.5.0 <2.0.0"),
        ("npm", "1.0.0 - 2.0.0", "1.5.0 - 2.0.0"),
        ("npm", "~1.2.0", "~1.5.0"),
    ],
)
def test_a_floor_rises_in_the_style_that_it_had(syntax, old, new):
    assert raised(old, syntax, "1.5") == new


VERSIONS = st.tuples(*[st.integers(0, 3)] * 3).map(lambda parts: ".".join(map(str, parts)))
PIECES = [*"0129.,*x^~<>=!|- +v", "||", "rc1", ".post1", "1.2.3", "-beta.1", "٣", "\n"]
NOISE = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)


def clauses(operators, separator):
    return st.lists(st.tuples(st.sampled_from(operators), VERSIONS).map("".join), min_size=1, max_size=3).map(
        separator.join
    )


def admits(text, syntax, version):
    if syntax == "npm":
        return semantic_version.Version(version) in semantic_version.NpmSpec(text)
    return version in SpecifierSet(text)


@given(
    st.tuples(st.just("pep440"), clauses([">=", "<", "<=", "~=", "!="], ","))
    | st.tuples(
        st.just("npm"),
        st.lists(clauses([">=", ">", "<", "<=", "^", "~"], " "), min_size=1, max_size=2).map(" || ".join),
    ),
    VERSIONS,
)
def test_a_raised_range_loses_only_older_versions(declared, floor):
    syntax, old = declared
    if bounds_of(old, syntax) and admits(old, syntax, floor):
        new = raised(old, syntax, floor)
        for version in (f"{a}.{b}.{c}" for a in range(5) for b in range(5) for c in (0, 1, 4)):
            assert admits(new, syntax, version) == (admits(old, syntax, version) and not is_older(version, floor))


@given(NOISE, st.sampled_from(["pep440", "poetry", "npm"]))
def test_any_text_is_a_range_or_is_not(text, syntax):
    language = language_of(syntax)
    if is_version(text, language):
        assert not is_older(text, text, language)
    if bounds_of(text, syntax):
        assert not is_older(bounds_of(raised(text, syntax, "1.5"), syntax).floor, "1.5", language)
