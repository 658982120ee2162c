"""The changes that a pack can declare as data."""

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.changes.arguments import change_arguments
from lastcall.fixes.changes.awaits import awaited_rename
from lastcall.fixes.changes.homes import usual_home
from lastcall.fixes.changes.modules import move_module
from lastcall.fixes.changes.renames import move_import, rename, respell, title_of
from lastcall.fixes.changes.splits import split_import
from lastcall.fixes.changes.templates import from_template, replace_by_builtin
from lastcall.fixes.changes.uses import at_every_use
from lastcall.fixes.changes.values import change_definition, change_entry
from lastcall.model import Withheld
from lastcall.packs.schema import listed
from lastcall.packs.symbols import last_name

_BUILT_IN = "builtins#"


def declared_change(match: Match) -> Draft | Withheld:
    rule = match.rule
    if match.entry:
        return change_entry(match, match.entry)
    if rule.template:
        return from_template(match, rule.template)
    if match.reference.role == "definition" and _changes_value(match):
        return change_definition(match)
    if match.argument or rule.add or rule.further:
        return _change_call(match)
    new = _new_symbol(match)
    if new is None:
        return Withheld(f"`{match.name}` has no direct replacement.")
    if match.source.language == "python" and match.symbol in listed(rule.module):
        return move_module(match, new)
    if new.startswith(_BUILT_IN):
        return replace_by_builtin(match, new.removeprefix(_BUILT_IN))
    if match.reference.statement and new.endswith("*"):
        return split_import(match, match.reference.statement, new[:-1])
    return awaited_rename(match, new) if rule.awaited else rename(match, usual_home(match, new))


def _changes_value(match: Match) -> bool:
    rule = match.rule
    is_variable = match.reference.expression.type in ("assignment", "keyword_argument")
    return is_variable or rule.drop or rule.set is not None or rule.set_code is not None


def _new_symbol(match: Match) -> str | None:
    """A name that is renamed within `prefix*` stays in the module that this file imports it from."""
    new = match.rule.renamed(match.symbol)
    pattern, _, name = (new or "").partition("*#")
    module = match.item.statement.module if match.item else None
    return f"{module}#{name}" if name and module and module.startswith(pattern) else new


def _change_call(match: Match) -> Draft | Withheld:
    """Changes the arguments and, for a rule with no `arg`, renames what is called."""
    new, item = None if match.argument else _new_symbol(match), match.item
    if item and new and last_name(new) == item.name:
        # The new import needs the old one's name, so all the uses go over at once.
        imported = match.but(code=match.source.item_reference(item))
        moved, calls = Draft(title_of(match, new)), at_every_use(imported, lambda use: _with_new_arguments(use, new))
        if isinstance(calls, Withheld):
            return calls
        refusal = move_import(imported, item, new, moved)
        moved.absorb(calls)
        return refusal or moved
    if match.reference.role == "import":
        return at_every_use(match, _change_call)
    draft = _with_new_arguments(match, new)
    if isinstance(draft, Withheld):
        return draft
    if new and (refusal := respell(match, match.reference, new, draft)):
        return refusal
    return draft if draft.files else Withheld("This call has nothing that the rule's fix would change.")


def _with_new_arguments(match: Match, new: str | None) -> Draft | Withheld:
    draft = Draft(title_of(match, new) if new else "")
    if match.call and not (match.call.indirect and match.rule.add):
        return change_arguments(match, match.call, draft) or draft
    if match.rule.add or new is None:
        return Withheld(f"The fix is offered where `{match.name}` is called directly.")
    return draft.review(f"`{match.name}` is not called here, so the arguments that it gets cannot be changed.")
