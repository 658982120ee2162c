"""Replaces a synchronous call with its awaited twin."""

from tree_sitter import Node

from lastcall.engine.changes.renames import move_import, respell
from lastcall.engine.context import Context, Match
from lastcall.engine.drafts import Draft
from lastcall.engine.fallbacks import tests_of_old_name
from lastcall.engine.matching import matches_at
from lastcall.languages.document import span_of, within
from lastcall.languages.names import ImportItem
from lastcall.model import Withheld
from lastcall.packs.routes import last_name


def awaited_rename(match: Match, new: str) -> Draft | Withheld:
    if match.reference.role == "import" and match.item:
        return _every_use(match, match.item, new)
    draft = Draft(f"Await {last_name(new)}")
    return await_call(match, new, draft) or allow_await(match, draft) or draft


def await_call(match: Match, new: str, draft: Draft) -> Withheld | None:
    """Await the new function in place of this call, whatever the function around it is."""
    source, call = match.source, match.call
    if call is None or call.indirect:
        return Withheld(f"`{match.name}` is not called here but used as a value, so there is no call to await.")
    edits = source.awaiting(call)
    if edits is None:
        return Withheld("`await` is not allowed here. Make the call beforehand and pass its result in.")
    draft.edit(source, *edits)
    if any("?" in edit.text for edit in edits):
        draft.review("The `await` splits an optional chain, so an absent result no longer throws.")
    for node in tests_of_old_name(match):
        draft.review(f"The call is guarded by a test for `{match.name}`.")
        reference = source.reference(node)
        for test in matches_at(match.context, reference) if reference else []:
            if test.rule.id == match.rule.id and (refusal := respell(test, test.reference, new, draft)):
                return refusal
    return respell(match, match.reference, new, draft)


def must_stay_synchronous(context: Context, function: Node) -> str | None:
    """What goes wrong if this function returns a promise, if the pack says that it must not."""
    slots = context.resolver.destination(context.source, function)
    consequences = context.pack.spec.callbacks.synchronous.items()
    return next((why for symbol, why in consequences if slots.evidence(context.pack.route(symbol))), None)


def allow_await(match: Match, draft: Draft) -> Withheld | None:
    """Make the code around the match able to `await`, or refuse."""
    source, node = match.source, match.reference.node
    function = source.function_of(node)
    if function is None:
        if source.path.suffix in (".cjs", ".cts") or not (source.has_word("import") or source.has_word("export")):
            return Withheld("The call is at the top level of a script, where `await` is not allowed.")
        draft.review("The module gains a top-level `await`, which not every loader accepts.")
        return None
    if consequence := must_stay_synchronous(match.context, function):
        return Withheld(f"The function around this call must stay synchronous: {consequence}")
    if not source.is_async(function):
        return Withheld(
            "The function around this call is not async. Make it async and await its callers, "
            "or make the call beforehand and pass its result in."
        )
    for symbol in match.context.pack.spec.writes:
        for write in match.context.references_to(symbol) if source.has_word(last_name(symbol)) else []:
            if within(write.node, function) and write.name != match.name:
                draft.review(f"The function also writes with `{write.name}`, and other work can now run in between.")
    return None


def _every_use(match: Match, item: ImportItem, new: str) -> Draft | Withheld:
    source = match.source
    uses = source.uses_of(item.local_node)
    draft = Draft(f"Await {last_name(new)} at every use")
    if not uses:
        variable = source.variable(item.local_node) if item.local_node else None
        if variable is None or source.name_is_public(variable):
            return Withheld("The name is passed on to other files, whose calls each need an `await`.")
        draft.title = f"Import {last_name(new)}"
        return move_import(match, item, new, draft) or draft.review("Each future call needs an `await`.")
    for use in uses:
        reference = source.reference(use)
        found = [m for m in matches_at(match.context, reference) if m.rule is match.rule] if reference else []
        line = source.text.line_of(use.start_byte) + 1
        change = match.context.functions.transforms.get(match.rule.transform or "")
        if not found or found[0].fallback or source.is_broken(span_of(use)):
            return Withheld(f"The use on line {line} cannot be changed.")
        part = change(found[0]) if change else awaited_rename(found[0], new)
        if isinstance(part, Withheld):
            return Withheld(f"The use on line {line} has no fix. {part.reason}", part.places)
        if found[0].call and found[0].call.has_unpacked:
            part.review("A call unpacks arguments that cannot be seen here.")
        draft.absorb(part)
    return draft
