"""Changes a call's arguments: any number at once, so that they share the commas between them."""

from collections.abc import Sequence

from lastcall.deprecations.arguments import chosen_argument, find_argument, matching_value, names_of
from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.changes.renames import rekeying
from lastcall.fixes.changes.templates import filled
from lastcall.fixes.changes.values import dropping, set_value
from lastcall.model import Withheld
from lastcall.packs.rules import ArgumentChange, Rule
from lastcall.syntax import lists
from lastcall.syntax.document import parts, replacement
from lastcall.syntax.terms import Argument, Call
from lastcall.text import Edit, insertion

_Change = tuple[Rule | ArgumentChange, Argument]


def change_arguments(match: Match, call: Call, draft: Draft) -> Withheld | None:
    """Makes the rule's change to its own `arg`, then those of `also` and `add`. The first one titles the draft."""
    changes = _changes(match, call)
    for keys, argument in changes:
        if refusal := set_value(match, keys, argument, draft):
            return refusal
    doomed = [argument for keys, argument in changes if keys.drop]
    last_kept = max((each.position or 0 for each in call.arguments if each not in doomed), default=0)
    if any(argument.position is not None and argument.position < last_kept for argument in doomed):
        return Withheld("Dropping this argument would move the ones after it.")
    draft.dropped += [argument.value for argument in doomed]
    if doomed:
        draft.title = draft.title or f"Remove {doomed[0].keyword or match.name}"
    return _change_keywords(match, call, changes, draft) or _add_and_drop(match, call, doomed, draft)


def _changes(match: Match, call: Call) -> list[_Change]:
    """Each argument gets the first change that applies to it."""
    changes: list[_Change] = [(match.rule, match.argument)] if match.argument else []
    for keys in match.rule.further:
        argument = chosen_argument(match.source, call, match.rule, keys)
        if argument is None or any(argument == taken for _, taken in changes):
            continue
        if not keys.tests_value or matching_value(match, keys, argument.value) is not None:
            changes.append((keys, argument))
    return changes


def _change_keywords(match: Match, call: Call, changes: Sequence[_Change], draft: Draft) -> Withheld | None:
    source, parameters = match.source, match.rule.parameters or []
    # The keyword that each positional argument gets.
    named: dict[int, str] = {}
    for keys, argument in changes:
        new = keys.rename.get(str(keys.arg)) if isinstance(keys.rename, dict) else keys.rename
        if new and any(other.keyword == new for other in source.keywords(call)):
            return Withheld(f"The call already passes `{new}`.")
        if argument.keyword_node and keys.pass_by == "position":
            if not _is_in_position(match, call, argument, changes):
                return Withheld(f"`{argument.keyword}` does not stand in the place of its position.")
            draft.edit(source, Edit(argument.node.start_byte, argument.value.start_byte, ""))
            draft.title = draft.title or f"Pass {argument.keyword} by position"
        elif argument.keyword_node and new:
            draft.edit(source, rekeying(source, argument.keyword_node, argument.node, new))
            draft.title = draft.title or f"Rename to {new}"
        elif argument.position is not None and keys.pass_by == "keyword":
            for later in range(argument.position, len(parameters)):
                named.setdefault(later, parameters[later])
            if new:
                named[argument.position] = new
        elif new and argument == match.argument and not draft.files:
            return Withheld("The argument is passed by position, so it has no name to change.")
    dropped = [argument for keys, argument in changes if keys.drop]
    return _name_positions(match, [each for each in call.arguments if each not in dropped], named, draft)


def _is_in_position(match: Match, call: Call, argument: Argument, changes: Sequence[_Change]) -> bool:
    index = call.arguments.index(argument) if argument in call.arguments else -1
    moved = [each for keys, each in changes if keys.pass_by == "position"]
    follows_positions = all(each.position is not None or each in moved for each in call.arguments[:index])
    return follows_positions and index in names_of(argument.keyword or "", match.rule)


def _name_positions(match: Match, arguments: list[Argument], named: dict[int, str], draft: Draft) -> Withheld | None:
    """No positional argument may follow one with a keyword, so each from the first named one on needs a name."""
    first = next((index for index, each in enumerate(arguments) if each.position in named), len(arguments))
    for argument in arguments[first:]:
        if argument.keyword or argument.node.type == "dictionary_splat":
            continue
        if argument.position not in named or argument.node.type == "named_expression" or _is_bare(argument):
            return Withheld("A later argument cannot be given a keyword.")
        draft.edit(match.source, insertion(argument.node.start_byte, f"{named[argument.position]}="))
        draft.title = draft.title or f"Pass {named[argument.position]} by keyword"
    return None


def _add_and_drop(match: Match, call: Call, doomed: list[Argument], draft: Draft) -> Withheld | None:
    source, rule = match.source, match.rule
    sign = "=" if source.language == "python" else ": "
    added = []
    for key, code in rule.add.items():
        if given := find_argument(source, call, rule, key):
            if source.string(given.value) != code:
                draft.review(f"The call already passes `{key}`, with another value than the fix would give it.")
        else:
            added.append(key + sign + filled(match, code, {}, call.node, draft))
            draft.title = draft.title or f"Pass {key}"
    # A new keyword takes the place of a dropped one.
    if added and (freed := next((argument for argument in doomed if argument.keyword), None)):
        draft.edit(source, replacement(freed.node, ", ".join(added)))
        added, doomed = [], [argument for argument in doomed if argument != freed]
    elif added and doomed and doomed[-1] == call.arguments[-1]:
        draft.edit(source, replacement(doomed[-1].node, ", ".join(added)))
        added, doomed = [], doomed[:-1]
    for parent in dict.fromkeys(argument.node.parent for argument in doomed):
        draft.edit(source, *dropping(source, *(argument for argument in doomed if argument.node.parent == parent)))
    return _append(match, call, added, draft) if added else None


def _append(match: Match, call: Call, added: list[str], draft: Draft) -> Withheld | None:
    source, holder, text = match.source, call.node.children[-1], ", ".join(added)
    if source.language != "python":
        text = f"{{ {text} }}"
        if call.arguments:
            holder = call.arguments[0].value
            if holder.type != "object":
                return Withheld("The fix needs the options written out in the call, as an object literal.")
    if call.arguments and _is_bare(call.arguments[0]):
        return Withheld("The generator needs parentheses of its own before another argument can follow it.")
    if items := parts(holder):
        draft.edit(source, *lists.appending(source.text, lists.list_item(items[-1]), added, source.line_comment))
    elif holder.type == "object":
        draft.edit(source, replacement(holder, text))
    else:
        draft.edit(source, insertion(holder.start_byte + 1, text))
    return None


def _is_bare(argument: Argument) -> bool:
    """Whether it shares the call's parentheses, as in `f(x for x in y)`."""
    return argument.node.parent is not None and argument.node.parent.type == "call"
