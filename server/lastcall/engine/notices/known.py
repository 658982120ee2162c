"""The uses that the last reading of libraries found in a document, carried along while it is edited."""

from bisect import bisect_left
from typing import NamedTuple

from lastcall.libraries.notices import Notice
from lastcall.packs.rules import Rule
from lastcall.text import Span, Text


class LibraryUse(NamedTuple):
    """`span` is the name, and `extent` all that the verdict rests on, such as the call's arguments."""

    span: Span
    extent: Span
    role: str
    symbol: str
    cause: Notice | Rule
    # The text has changed since, and may now mean something else.
    is_stale: bool = False


class KnownUses(NamedTuple):
    text: Text
    uses: list[LibraryUse]

    def moved_to(self, text: Text) -> "KnownUses":
        """Keeps the uses that lie wholly before or after the changes. The next reading brings back the others."""
        if not self.uses:
            return KnownUses(text, [])
        old, new = self.text.data, text.data
        sizes, view = range(1, min(len(old), len(new)) + 1), memoryview(old)
        same_until = bisect_left(sizes, True, key=lambda size: not new.startswith(view[:size]))
        same_from = len(old) - bisect_left(sizes, True, key=lambda size: not new.endswith(view[-size:]))
        kept = []
        for use in self.uses:
            if use.extent.end < same_until:
                kept.append(use._replace(is_stale=True))
            elif use.extent.start > same_from:
                span, extent = (_shifted(each, len(new) - len(old)) for each in (use.span, use.extent))
                kept.append(use._replace(span=span, extent=extent, is_stale=True))
        return KnownUses(text, kept)


def _shifted(span: Span, by: int) -> Span:
    return Span(span.start + by, span.end + by)
