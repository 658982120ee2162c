"""Tells from a file's text alone which names it may take from modules and objects, so that no other is looked up."""

import re
from collections.abc import Iterable
from collections.abc import Set as AbstractSet

from lastcall.semantic.lookup.modules import Module

_MEMBER = rb"\.\w+"
# Up to the end of the statement. A comment in the list may hold parentheses.
_IMPORTED = rb"import\b[ \t]*(?:\((?:#.*|[^()#]+)*+|(?:\\\r?\n|.)*+)"
_STAR = re.compile(rb"import[ \t]*\*")


def taken_words(text: bytes, words: AbstractSet[str], own: Module | None) -> AbstractSet[str]:
    """Those of the file's words that follow a dot, stand in an import, or are declared by `own`, the file itself."""
    if _STAR.search(text):
        return words
    patterns = (_MEMBER, _IMPORTED, rb"from[ \t]+\w+(?=[.\w \t]*import)")
    taken = _words(piece for pattern in patterns for piece in set(re.findall(pattern, text)))
    return words & taken.union(own.summary.declarations if own else ())


def taken_from(text: bytes, module_names: Iterable[str]) -> set[str]:
    """The words that the file may take from a module that goes by one of these names."""
    names = {re.escape(name.encode()) for name in module_names}
    names.update(*[re.findall(rb"%b +as +(\w+)" % name, text) for name in names])
    return _words(piece for name in names for piece in re.findall(rb"%b(%b| +%b)" % (name, _MEMBER, _IMPORTED), text))


def _words(pieces: Iterable[bytes]) -> set[str]:
    return set(re.findall(r"\w+", b" ".join(pieces).decode(errors="replace")))
