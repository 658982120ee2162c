"""Runs every check on a fix.

`vet` looks at one draft and its surroundings, and mends, lowers or refuses it. `outcome_of` applies drafts to copies
of their files and compares the two. That takes a parse, so callers pass as many drafts at once as they can.
"""

from collections.abc import Sequence

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.verification import (
    awaits,
    dependents,
    expressions,
    fakes,
    mocks,
    names,
    patches,
    protected,
    receivers,
    syntax,
)
from lastcall.fixes.verification.comparison import BeforeAndAfter
from lastcall.fixes.verification.guards import Guards
from lastcall.interruptions import checkpoint
from lastcall.model import Fix, LastcallError, Withheld
from lastcall.syntax.document import Document
from lastcall.syntax.source import Source


def vet(match: Match, draft: Draft, untouchable: protected.Protected, guards: Guards) -> Withheld | None:
    """Mends `draft` in place. Returns the reason if it cannot be mended."""
    refusal = guards.follow(match, draft) or untouchable.respect(match, draft) or names.ambiguous_use(draft)
    if refusal:
        return refusal
    if match.code:
        try:
            for check in (receivers.recursion, receivers.overrides, dependents.split_setting):
                if refusal := check(match, draft):
                    return refusal
            draft.reasons += receivers.other_callers(match)
            draft.reasons += dependents.readers_of_definition(match, draft)
            fakes.follow_fakes(match, draft)
            (patches.follow_patches if match.source.language == "python" else mocks.follow_mocks)(match, draft)
        except LastcallError as error:
            draft.review(str(error))
        dependents.keep_taken_names(match.context, draft)
        expressions.fit(draft)
        draft.reasons += names.hidden_builtins(match.source, draft)
        draft.reasons += syntax.eager_imports(match, draft)
        draft.reasons += awaits.races(match.context, draft)
    return protected.excluded_file(match, draft)


def outcome_of(context: Context, draft: Draft, fix: Fix) -> Sequence[Document] | Withheld:
    """The document that each of the fix's changes gives, or what is wrong with one of them."""
    documents = []
    for change in fix.changes:
        checkpoint()
        file = draft.files[change.path]
        before = file.document
        after = before.edited(change.edits)
        fault = syntax.new_error(before, after)
        if fault is None and isinstance(before, Source) and isinstance(after, Source):
            comparison = BeforeAndAfter(before, after, change.edits, file)
            fault = syntax.fault(comparison) or expressions.fault(comparison) or names.fault(comparison)
            fault = fault or dependents.fault(context, comparison)
        if fault:
            return Withheld(fault)
        documents.append(after)
    return documents
