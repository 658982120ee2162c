"""Keeps one finding for each use, where a run has seen what a pack or a notice also finds."""

import re
from collections.abc import Callable, Iterator, Sequence

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.notice import Notice
from lastcall.deprecations.notices.known import LibraryUse
from lastcall.deprecations.notices.rules import match_of
from lastcall.deprecations.recorded.anchors import statement_of
from lastcall.packs.rules import Pack
from lastcall.syntax.document import span_of
from lastcall.syntax.source import Source


def is_recorded(use: LibraryUse) -> bool:
    return isinstance(use.cause, Notice) and use.cause.is_recorded


def recorded_matches(
    uses: Sequence[LibraryUse], source: Source, context_for: Callable[[Pack], Context], others: Sequence[Match]
) -> Iterator[Match]:
    """The matches of those recorded uses that none of the `others` reports."""
    for use in filter(is_recorded, uses):
        if not any(_reports(other, use) for other in others) and (match := match_of(use, source, context_for)):
            yield match


def words_of(message: str) -> set[str]:
    return set(re.findall(r"[\w$]+", message))


def _reports(other: Match, use: LibraryUse) -> bool:
    """Whether another match is at the same name, or is in the same statement and named by the warning."""
    if use.extent.touches(span_of(other.code.node) if other.code else other.span):
        return True
    statement = statement_of(other.source, other.source.node_at(use.span))
    is_named = isinstance(use.cause, Notice) and words_of(other.name) <= words_of(use.cause.text)
    return is_named and span_of(statement).contains(other.span)
