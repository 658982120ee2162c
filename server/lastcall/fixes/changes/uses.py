"""The fix on an import, for a rule whose change is made at each use."""

from collections.abc import Iterator

from tree_sitter import Node

from lastcall.deprecations.context import Match, Transform
from lastcall.deprecations.drafts import Draft
from lastcall.deprecations.matching import matches_at
from lastcall.model import Withheld


def uses_of_import(match: Match) -> Iterator[Match]:
    return filter(None, (_match_at(match, use) for use in _uses(match)))


def at_every_use(match: Match, change: Transform) -> Draft | Withheld:
    """Changes all the uses or none."""
    source, draft = match.source, Draft("")
    for node in _uses(match):
        use, line = _match_at(match, node), source.text.line_of(node.start_byte) + 1
        if use is None or use.fallback:
            return Withheld(f"The use on line {line} cannot be changed.")
        part = change(use)
        if isinstance(part, Withheld):
            return Withheld(f"The use on line {line} has no fix. {part.reason}", part.places)
        if draft.conflicts(part):
            return Withheld(f"The fix on line {line} overlaps with another. Apply them one at a time.")
        draft.title = draft.title or part.title.removesuffix(part.reach)
        draft.absorb(part)
        if use.call and use.call.has_unpacked:
            draft.review("A call unpacks arguments that cannot be seen here.")
    if not draft.title:
        return Withheld(f"The fix is made where `{match.name}` is called, and this file has no such call.")
    draft.title += f" at every use{draft.reach}"
    return draft


def _uses(match: Match) -> list[Node]:
    return list(match.source.uses_of(match.item.local_node if match.item else None))


def _match_at(match: Match, use: Node) -> Match | None:
    reference = match.source.reference(use)
    found = matches_at(match.context, reference) if reference else ()
    return next((each for each in found if each.rule is match.rule), None)
