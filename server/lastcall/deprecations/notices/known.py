"""The uses that the last reading of libraries found in a document, carried along while it is edited."""

from typing import NamedTuple

from lastcall.deprecations.notice import Notice
from lastcall.model import Evidence, Unchecked
from lastcall.packs.rules import Rule
from lastcall.text import Span, Text


class LibraryUse(NamedTuple):
    """`span` is the name, and `extent` all that the verdict rests on, such as the call's arguments."""

    span: Span
    extent: Span
    role: str
    symbol: str
    cause: Notice | Rule
    # The name is a key of the project's own object, as in `const own = { old }; own.old()`.
    is_own_key: bool = False
    # "likely" once the text has changed, and may mean something else.
    evidence: Evidence = "proven"

    def outdated(self) -> "LibraryUse":
        """A pack's fix may run on save, which an outdated use must not. A notice's fix needs review in any case."""
        return self._replace(evidence="likely") if self.evidence == "proven" and isinstance(self.cause, Rule) else self


class KnownUses(NamedTuple):
    text: Text
    uses: list[LibraryUse]
    unchecked: tuple[Unchecked, ...] = ()

    def is_like(self, other: "KnownUses") -> bool:
        return self.uses == other.uses and self.unchecked == other.unchecked

    def moved_to(self, text: Text) -> "KnownUses":
        """Keeps the uses that lie wholly before or after the changes. The next reading brings back the others."""
        if not self.uses:
            return KnownUses(text, [], self.unchecked)
        if self.text.data == text.data:
            return KnownUses(text, [use.outdated() for use in self.uses], self.unchecked)
        moved = self.text.difference(text).moved
        kept = []
        for use in self.uses:
            if (extent := moved(use.extent)) and (span := moved(use.span)):
                kept.append(LibraryUse(span, extent, *use[2:]).outdated())
        return KnownUses(text, kept, self.unchecked)
