"""Replaces a synchronous call with its awaited twin."""

from functools import partial

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.deprecations.fallbacks import tests_of_old_name
from lastcall.deprecations.matching import matches_at
from lastcall.fixes.chains.blockers import BY_HAND, READ_FIRST
from lastcall.fixes.chains.callbacks import must_stay_synchronous
from lastcall.fixes.chains.chain import carry_await
from lastcall.fixes.changes.renames import move_import, respell
from lastcall.fixes.changes.uses import at_every_use
from lastcall.model import Withheld
from lastcall.packs.symbols import last_name
from lastcall.syntax.document import within
from lastcall.syntax.names import ImportItem
from lastcall.syntax.typescript import awaits


def awaited_rename(match: Match, new: str) -> Draft | Withheld:
    if match.reference.role == "import" and match.item:
        return _at_import(match, match.item, new)
    draft = Draft(f"Await {last_name(new)}")
    return await_call(match, new, draft) or allow_await(match, draft) or draft


def await_call(match: Match, new: str, draft: Draft) -> Withheld | None:
    """Await the new function in place of this call, whatever the function around it is."""
    source, call = match.source, match.call
    if call is None or call.indirect:
        return Withheld(f"`{match.name}` is not called here but used as a value, so there is no call to await.")
    edits = source.expression_writer.awaiting(call)
    if edits is None:
        where = awaits.forbidding_await(source, call.node) if source.language == "typescript" else None
        return Withheld(f"`await` is not allowed {f'in {where}' if where else 'here'}. {READ_FIRST}")
    draft.edit(source, *edits)
    if any("?" in edit.text for edit in edits):
        draft.review(awaits.SPLIT_CHAIN)
    if source.language == "typescript" and (hazard := awaits.hazard(source, call)):
        draft.review(hazard)
    for reference in filter(None, map(source.reference, tests_of_old_name(match))):
        for test in matches_at(match.context, reference):
            if test.rule.id == match.rule.id and (refusal := respell(test, test.reference, new, draft)):
                return refusal
    return respell(match, match.reference, new, draft)


def allow_await(match: Match, draft: Draft) -> Withheld | None:
    """Make the code around the match able to `await`, or refuse. The title says how far that reaches."""
    source = match.source
    function = source.function_of(match.reference.node)
    if source.language == "typescript":
        if refusal := carry_await(match, draft):
            return refusal
    elif function is None or not source.is_async(function):
        return Withheld(f"The call is not in an async function. {BY_HAND}")
    elif consequence := must_stay_synchronous(match.context, function):
        return Withheld(f"The function around this call must stay synchronous: {consequence}")
    for symbol in match.context.pack.spec.writes:
        if not source.has_word(last_name(symbol)):
            continue
        for write in match.context.references_to(symbol):
            if within(write.node, function) and write.name != match.name:
                draft.review(f"The function also writes with `{write.name}`, and other work can now run in between.")
    draft.title += draft.reach
    return None


def follows_callers(match: Match) -> bool:
    """Whether the fix would have to look for callers. Reads no other file."""
    if not match.rule.awaited or match.code is None:
        return False
    source, item = match.source, match.item if match.code.role == "import" else None
    functions = map(source.function_of, source.uses_of(item.local_node) if item else [match.code.node])
    return any(function is not None and not source.is_async(function) for function in functions)


def _at_import(match: Match, item: ImportItem, new: str) -> Draft | Withheld:
    source = match.source
    if source.uses_of(item.local_node):
        transform = match.context.functions.transforms.get(match.rule.transform or "")
        return at_every_use(match, transform or partial(awaited_rename, new=new))
    variable = source.variable(item.local_node) if item.local_node else None
    if variable is None or source.name_is_public(variable):
        return Withheld("The name is passed on to other files, whose calls each need an `await`.")
    draft = Draft(f"Import {last_name(new)}")
    return move_import(match, item, new, draft) or draft.review("Each future call needs an `await`.")
