"""Strategies that spoil a sound input in one or two places."""

import copy

from hypothesis import strategies as st

TEXTS = [
    "",
    " ",
    "x",
    "shop",
    "3.0",
    "-1",
    "1!",
    "..",
    "/",
    "http://[",
    "a\nb",
    "\0",
    "🦞",
    "$",
    "${",
    "`",
    "<b>",
    "%zz",
]
SCALARS = st.sampled_from([*TEXTS, None, True, -1, 0, 7, 10**20, 1.5])
VALUES = SCALARS | st.lists(SCALARS, max_size=2) | st.dictionaries(st.sampled_from(TEXTS), SCALARS, max_size=2)


@st.composite
def any_bytes_in(draw, data):
    start = draw(st.integers(0, len(data)))
    noise = draw(st.binary(max_size=3) | st.sampled_from(TEXTS).map(str.encode))
    return data[:start] + noise + data[start + draw(st.sampled_from([0, 1, 4, 10**6])) :]


@st.composite
def any_value_in(draw, document):
    """A copy of JSON data, in which one value at any depth is another or is missing."""
    holder = [copy.deepcopy(document)]
    container, key = draw(st.sampled_from(list(_places(holder))))
    if container is not holder and draw(st.integers(0, 3)) == 0:
        del container[key]
    else:
        container[key] = draw(VALUES)
    return holder[0]


def _places(container):
    for key in container if isinstance(container, dict) else range(len(container)):
        yield container, key
        if isinstance(container[key], dict | list):
            yield from _places(container[key])
