"""The changes that a pack can declare as data."""

from lastcall.engine.changes.awaits import awaited_rename
from lastcall.engine.changes.renames import rename
from lastcall.engine.changes.splits import split_import
from lastcall.engine.changes.templates import from_template
from lastcall.engine.changes.values import change_argument, change_entry
from lastcall.engine.context import Match
from lastcall.engine.drafts import Draft
from lastcall.model import Withheld


def declared_change(match: Match) -> Draft | Withheld:
    rule = match.rule
    if match.entry:
        return change_entry(match, match.entry)
    if rule.template:
        return from_template(match, rule.template)
    if match.argument:
        return change_argument(match, match.argument)
    new = rule.renamed(match.symbol)
    if new is None:
        return Withheld(f"`{match.name}` has no direct replacement.")
    if match.reference.statement and new.endswith("*"):
        return split_import(match, match.reference.statement, new[:-1])
    return awaited_rename(match, new) if rule.awaited else rename(match, new)
