"""What code has to spell out before a value can be traced to a route."""

import re
from functools import cache

from lastcall.routes import Route

# Not the start of a word that a `*` completes.
_WORD = re.compile(r"[\w$]++(?!\*)")
_IMPLIED = frozenset({"builtins", "default", "globalThis"})


@cache
def words_of(route: Route) -> tuple[str, ...]:
    """`acme/net#Client.get` needs `acme`, `net`, `Client` and `get`. The way to a root is not included."""
    names = [route.start if route.origin == "module" else "", *(step.name for step in route.steps)]
    return tuple(filter(is_plain_word, _WORD.findall(" ".join(names))))


def is_plain_word(name: str) -> bool:
    """False for a name that code may reach without writing it, as `a + b` does `__add__`, or that is not ASCII."""
    return name.isascii() and name not in _IMPLIED and not (name.startswith("__") and name.endswith("__"))
