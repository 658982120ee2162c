"""Answers what the engine asks of libraries: which uses they deprecate, and which they break."""

from collections.abc import Iterable
from collections.abc import Set as AbstractSet
from functools import lru_cache
from pathlib import Path

from lastcall.deprecations.notice import Notice, Use
from lastcall.deprecations.releases.comparison import UseComparison
from lastcall.deprecations.releases.release import ReadRelease
from lastcall.deprecations.replacements.changes import with_change
from lastcall.deprecations.warnings.spelling import taken_words
from lastcall.routes import Route
from lastcall.semantic.lookup.mentions import Mentions
from lastcall.semantic.lookup.modules import Modules, is_python_file
from lastcall.semantic.lookup.reach import Reach

_KEPT_USES = 2048


class Reader:
    """It remembers what it has read, so make a new one when libraries change. It is for one thread at a time.

    `target` holds the releases that the user may move to, with the installed packages behind them.
    """

    def __init__(self, modules: Modules, target: Modules | None = None) -> None:
        self._current = ReadRelease(modules)
        self._target = ReadRelease(target) if target else None
        self._mentions = Mentions(self._current.lookup.types)
        self._comparison = UseComparison(self._current, self._target)
        self._breaks = lru_cache(_KEPT_USES)(self._comparison.notices)

    def forget_own_files(self) -> None:
        for release in filter(None, (self._current, self._target)):
            release.forget_own_files()
        self._mentions.forget_own_files()
        self._breaks.cache_clear()

    def noticed_names(
        self, importer: Path, specifiers: Iterable[str], words: AbstractSet[str], text: bytes = b""
    ) -> frozenset[str]:
        """Those of a file's words that may carry a notice, and `default` if a default export may."""
        names = self._current.lookup.types.names
        roots = {specifier: names.module(importer, specifier) for specifier in specifiers}
        own = roots.pop("", None)
        if is_python_file(importer) and text:
            words = taken_words(text, words, own.module if own else None)
        reach = Reach(names, self._mentions, words)
        reach.explore(filter(None, roots.values()), own)
        if is_python_file(importer):
            return self._current.python.noticed_names(reach, words, text)
        return self._current.typescript.noticed_names(reach, words)

    def notices(self, importer: Path, use: Use) -> tuple[Notice, ...]:
        """What the current release deprecates of the use."""
        found = self._current.notices(importer, use)
        dated = tuple(self._comparison.with_true_deadline(each, importer, use) for each in found)
        return self.with_changes(dated, importer, use)

    def breaks(self, importer: Path, use: Use) -> tuple[Notice, ...]:
        """What of the use fails, in the target if there is one, and what warns in the target alone."""
        return self.with_changes(self._breaks(importer, use), importer, use)

    def with_changes(self, notices: tuple[Notice, ...], importer: Path, use: Use) -> tuple[Notice, ...]:
        target = self._target.readers if self._target and notices else None
        return tuple(with_change(each, importer, use, self._current.readers, target) for each in notices)

    def identities(self, importer: Path, route: Route) -> tuple[str, ...]:
        """Strings that two routes share if they lead to the same thing in the current release."""
        return self._current.lookup.identities(importer, route)

    def target_identities(self, importer: Path, route: Route) -> tuple[str, ...]:
        """As `identities`, in the target. Empty if there is none."""
        return self._target.lookup.identities(importer, route) if self._target else ()
