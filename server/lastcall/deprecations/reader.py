"""All that the engine asks of libraries."""

from collections.abc import Iterable
from collections.abc import Set as AbstractSet
from pathlib import Path

from lastcall.deprecations.notice import Notice, Use
from lastcall.deprecations.tags.notices import TypeScriptNotices
from lastcall.deprecations.warnings.notices import PythonNotices
from lastcall.deprecations.warnings.spelling import taken_words
from lastcall.semantic.lookup.mentions import Mentions
from lastcall.semantic.lookup.modules import Modules
from lastcall.semantic.lookup.reach import Reach
from lastcall.semantic.lookup.routes import Lookup

_PYTHON = (".py", ".pyi", ".ipynb")


class Reader:
    """It remembers what it has read, so make a new one when libraries change. It is for one thread at a time."""

    def __init__(self, modules: Modules) -> None:
        self._lookup = Lookup(modules)
        self._mentions = Mentions(self._lookup.types)
        self._python = PythonNotices(self._lookup)
        self._typescript = TypeScriptNotices(self._lookup)

    def forget_own_files(self) -> None:
        self._lookup.forget_own_files()
        self._mentions.forget_own_files()
        self._typescript.forget_own_files()
        self._python = PythonNotices(self._lookup)

    def noticed_names(
        self, importer: Path, specifiers: Iterable[str], words: AbstractSet[str], text: bytes = b""
    ) -> frozenset[str]:
        """Those of a file's words that may carry a notice, and `default` if a default export may."""
        types = self._lookup.types
        roots = {specifier: types.names.module(importer, specifier) for specifier in specifiers}
        own = roots.pop("", None)
        if importer.suffix in _PYTHON and text:
            words = taken_words(text, words, own.module if own else None)
        reach = Reach(types.names, self._mentions, words)
        reach.explore(filter(None, roots.values()), own)
        if importer.suffix in _PYTHON:
            return self._python.noticed_names(reach, words, text)
        return self._typescript.noticed_names(reach, words)

    def notices(self, importer: Path, use: Use) -> tuple[Notice, ...]:
        return (self._python if importer.suffix in _PYTHON else self._typescript).notices(importer, use)

    def identities(self, importer: Path, route: str) -> tuple[str, ...]:
        return self._lookup.identities(importer, route)
