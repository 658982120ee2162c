"""The fix on an import, for a rule whose change is made at each use."""

from collections.abc import Iterator

from lastcall.engine.context import Match, Transform
from lastcall.engine.drafts import Draft
from lastcall.engine.matching import matches_at
from lastcall.model import Withheld


def uses_of_import(match: Match) -> Iterator[Match]:
    source = match.source
    for use in source.uses_of(match.item.local_node if match.item else None):
        if reference := source.reference(use):
            yield from (found for found in matches_at(match.context, reference) if found.rule is match.rule)


def at_every_use(match: Match, change: Transform) -> Draft | Withheld:
    draft: Draft | None = None
    for use in uses_of_import(match):
        part = Withheld("It is a fallback.") if use.fallback else change(use)
        if isinstance(part, Withheld):
            line = match.source.text.line_of(use.span.start) + 1
            return Withheld(f"The use on line {line} has no fix. {part.reason}", part.places)
        if draft is None:
            draft = part
        elif not draft.conflicts(part):
            draft.absorb(part)
    return draft or Withheld(f"The fix is made where `{match.name}` is called, and this file has no such call.")
