"""A summary comes back from the cache folder as it went in, or not at all."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from lastcall.project.cache import Cache
from lastcall.syntax import summary as data
from lastcall.syntax.summary import Summary
from lastcall.text import Text
from lastcall.workspace.summaries import Summaries

names = st.text(max_size=4)
lines = st.integers(0, 500_000)


def some(items):
    return st.lists(items, max_size=2).map(tuple)


def by_name(values):
    return st.dictionaries(names, values, max_size=2)


def declarations(types, **inner):
    return st.builds(
        data.Declaration,
        kind=st.from_type(data.Kind),
        line=lines,
        type=types,
        is_optional=st.booleans(),
        deprecated=st.none() | names,
        code=st.binary(max_size=4),
        is_static=st.booleans(),
        bases=some(types),
        type_parameters=some(st.builds(data.TypeParameter, names, types, types)),
        span=st.none() | st.tuples(lines, lines),
        **inner,
    )


def made_of(types):
    parameters = st.builds(data.Parameter, names, types, st.booleans(), st.sampled_from(["either", "rest"]))
    return st.one_of(
        st.builds(data.Named, names, some(types), st.none() | names),
        *(st.builds(kind, some(types)) for kind in (data.Union, data.Intersection, data.Tuple)),
        st.builds(data.Returned, types, some(types), some(types)),
        st.builds(data.KeyOf, types),
        st.builds(data.Function, st.builds(data.Signature, some(parameters), types)),
        st.builds(data.Shape, by_name(some(declarations(types)))),
        st.builds(data.Indexed, types, types),
        st.builds(data.Mapped, names, types, types),
        st.builds(data.Conditional, types, types, types, types),
    )


def summaries(declared):
    links = by_name(st.builds(data.Link, names, st.none() | names, lines, st.none() | names))
    flag, listed = st.booleans(), st.none() | some(names)
    return st.builds(Summary, by_name(some(declared)), links, links, some(names), flag, listed, flag, st.binary())


constants = st.builds(data.Constant, st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats() | names)
types = st.recursive(st.none() | constants | st.builds(data.ValueOf, names), made_of, max_leaves=4)
plain = declarations(constants)
any_summary = summaries(declarations(types, members=by_name(some(plain)), body=st.none() | summaries(plain)))

LITERALS = st.sampled_from(["1", "1.0", "1e999", "-0", "9" * 30, "'\\ud800'", "'旧🙂'", "'\0'", "''", "[" * 40])
SOURCES = {
    "a.d.ts": "/** @deprecated {0} */\nexport class A<T = {1}> extends B<{0}> {{ {1}: {0} | T; f(a?: {1}): this }}",
    "a.js": "/** @param {{{0}}} a */\nexports.f = (a) => ({{ {0}: {1} }});",
    "a.py": "import warnings\nA = {0}\nclass B:\n def f(self, a: Literal[{1}] = {0}):\n  warnings.warn({1})\n",
}


@settings(max_examples=settings().max_examples // 2)
@given(any_summary)
def test_any_summary_comes_back_the_same(summary):
    key = repr(summary).encode()
    Cache().put(key, summary)
    # Unlike `==`, this tells 1 from 1.0 and True.
    assert repr(Cache().get(key, Summary)) == repr(summary)


@given(st.sampled_from(sorted(SOURCES)), LITERALS, LITERALS)
def test_the_cache_changes_no_summary_of_a_file(name, first, second):
    text = Text(SOURCES[name].format(first, second).encode())
    fresh, stored, loaded = (repr(Summaries(cache).of(Path(name), text)) for cache in (None, Cache(), Cache()))
    assert fresh == stored == loaded
