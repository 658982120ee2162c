"""What the removed modules need beyond a table of new names."""

from collections.abc import Iterator

from lastcall.engine.changes import declared_change
from lastcall.engine.context import Match
from lastcall.engine.drafts import Draft
from lastcall.languages.document import field
from lastcall.languages.python.nodes import last_name
from lastcall.model import Withheld
from lastcall.sdks.neko.result_traps import traps
from lastcall.text import insertion


def from_the_sdk(match: Match) -> Iterator[Match]:
    """A name that comes by way of the plugin's own module is reported, and fixed, in that module."""
    if not match.context.value(match.reference.term).relayed:
        yield match


def new_result(match: Match) -> Draft | Withheld:
    draft = declared_change(match)
    if isinstance(draft, Draft):
        draft.reasons += traps(match.context)
    return draft


def entry_by_keyword(match: Match) -> Draft | Withheld:
    """The new entry decorator takes its id by keyword only."""
    draft, source = declared_change(match), match.source
    if isinstance(draft, Withheld):
        return draft
    for use in source.uses_of(match.item.local_node) if match.item else [match.reference.expression]:
        parent = use.parent
        is_member = parent and field(parent, "object") == use and last_name(source, parent) == "entry"
        call = source.call(parent if parent and is_member else use)
        if call and (first := call.argument(0)):
            draft.edit(source, insertion(first.node.start_byte, "id="))
    return draft
