"""What code has to spell out before a value can be traced to a route."""

import re
from functools import cache

from lastcall.packs.routes import ENTRY, EXPORT, ROOT

_ROOT = re.compile(rf"{re.escape(ROOT)}[\w$]+")
# Arguments, a call's key, and the start of a word that a `*` completes.
_UNWRITTEN = re.compile(r"\([^)]*\)|\[[^\]]*\]|\w+\*")
_WORD = re.compile(r"[\w$]+")
_IMPLIED = frozenset({"builtins", "default", "globalThis"})


@cache
def root_of(route: str) -> str | None:
    root = _ROOT.match(route)
    return root[0] if root else None


@cache
def words_of(route: str) -> tuple[str, ...]:
    """`acme/net#.Client.get` needs `acme`, `net`, `Client` and `get`. The way to a root is not included."""
    steps = route.removeprefix(root_of(route) or "").removeprefix(EXPORT).removeprefix(ENTRY)
    return tuple(word for word in _WORD.findall(_UNWRITTEN.sub(" ", steps)) if is_plain_word(word))


def is_plain_word(name: str) -> bool:
    """False for a name that code may reach without writing it, as `a + b` does `__add__`, or that is not ASCII."""
    return name.isascii() and name not in _IMPLIED and not (name.startswith("__") and name.endswith("__"))
