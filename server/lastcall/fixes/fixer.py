"""Works out the fixes of one document: drafts each, verifies it, and keeps the result."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.drafts import Draft, merged
from lastcall.fixes.changes.awaits import follows_callers
from lastcall.fixes.grading import drafted, planned
from lastcall.fixes.verification.checks import outcome_of, vet
from lastcall.fixes.verification.guards import Guards
from lastcall.fixes.verification.mends import keep_names
from lastcall.fixes.verification.protected import Protected
from lastcall.model import Fix, LastcallError, Withheld
from lastcall.packs.rules import Rule
from lastcall.syntax.document import Document
from lastcall.syntax.names import ImportItem


class Verified(NamedTuple):
    draft: Draft
    fix: Fix


class Fixer:
    """`report` notes that a rule crashed, and gives the message for it."""

    def __init__(self, shown: list[Match], ignored: list[Match], report: Callable[[Rule, Exception], str]) -> None:
        self._shown = shown
        self._protected = Protected(ignored, (match for match in shown if match.fallback))
        self._guards = Guards([*ignored, *shown])
        self._report = report
        self._outcomes: dict[Match, Verified | Withheld | None] = {}
        self._imports: dict[tuple[Rule, ImportItem], Match] = {}

    def outcome(self, match: Match) -> Verified | Withheld | None:
        """None if the rule only gives advice. Like findings are verified with it, so that they share one parse."""
        if match not in self._outcomes:
            alike = (other for other in self._shown if _is_alike(match.rule, other.rule) and not follows_callers(other))
            pending = [match] if follows_callers(match) else [match, *alike]
            # A use of a renamed import has the import's fix, which renames them all. Failing that, it has its own.
            imports = {each: found for each in pending if (found := self._import_of(each))}
            self._work_out(imports.values())
            for use, imported in imports.items():
                if isinstance(outcome := self._outcomes[imported], Verified):
                    self._outcomes[use] = outcome
            self._work_out(pending)
        return self._outcomes[match]

    def _import_of(self, match: Match) -> Match | None:
        rule, item = match.rule, match.item
        needs_more = rule.awaited or rule.template or rule.transform or rule.add or rule.further or match.argument
        if item is None or not rule.rename or needs_more or match.fallback or match.reference.role != "name":
            return None
        if (rule, item) not in self._imports:
            reference = match.source.item_reference(item)
            self._imports[rule, item] = match.at(reference.node, code=reference)
        return self._imports[rule, item]

    def _work_out(self, matches: Iterable[Match]) -> None:
        pending = [match for match in dict.fromkeys(matches) if match not in self._outcomes]
        outcomes = {match: self._guarded(match, self._vetted) for match in pending}
        drafts = {outcome.draft: match for match, outcome in outcomes.items() if isinstance(outcome, Verified)}
        while drafts:
            together, taken = merged(drafts)
            for draft in self._faulty(pending[0].context, together, taken):
                outcomes[drafts[draft]] = self._guarded(drafts[draft], partial(_mended, draft=draft))
            for draft in taken:
                del drafts[draft]
        self._outcomes |= outcomes

    def _vetted(self, match: Match) -> Verified | Withheld | None:
        draft = drafted(match)
        if not isinstance(draft, Draft):
            return draft
        return vet(match, draft, self._protected, self._guards) or _planned(match, draft)

    def _faulty(self, context: Context, together: Draft, drafts: Sequence[Draft]) -> list[Draft]:
        """Halves the drafts until each fault is found, so a file in which all is well is parsed once."""
        try:
            if not isinstance(applied(context, together), Withheld):
                return []
        except Exception:
            # The draft that caused it raises again when it is mended, and is reported there.
            pass
        if len(drafts) == 1:
            return list(drafts)
        halves = (drafts[: len(drafts) // 2], drafts[len(drafts) // 2 :])
        return [draft for half in halves for draft in self._faulty(context, merged(half)[0], half)]

    def _guarded(self, match: Match, work: Callable[[Match], Verified | Withheld | None]) -> Verified | Withheld | None:
        try:
            return work(match)
        except LastcallError as error:
            return Withheld(str(error))
        except Exception as error:
            return Withheld(self._report(match.rule, error))


def _is_alike(rule: Rule, other: Rule) -> bool:
    """A fix on save must not wait for those that need review, nor any fix for another rule's transform."""
    is_plain = not (rule.transform or other.transform or rule.awaited or other.awaited)
    return rule is other or (is_plain and rule.fix == other.fix and rule.pack is other.pack)


def applied(context: Context, draft: Draft) -> tuple[Fix, Sequence[Document]] | Withheld:
    """The fix, with the document that each of its changes gives."""
    try:
        fix = planned(draft, context)
        documents = outcome_of(context, draft, fix)
    except LastcallError as error:
        return Withheld(str(error))
    except ValueError:
        # The lines of the imports are planned last, so only now can one draft be seen to be in the way of another.
        return Withheld("The edits of the fix overlap.")
    return documents if isinstance(documents, Withheld) else (fix, documents)


def _planned(match: Match, draft: Draft) -> Verified | Withheld:
    if not any(file.edits or any(use is None for _, use in file.dropped_uses) for file in draft.files.values()):
        return Withheld(f"Other code knows `{match.name}` by this name, so the import has to stay.")
    return Verified(draft, planned(draft, match.context))


def _mended(match: Match, draft: Draft) -> Verified | Withheld:
    """A fix that fails gets one more try, in which it takes no name away."""
    fault = applied(match.context, draft)
    if isinstance(fault, Withheld) and any([keep_names(file) for file in draft.files.values()]):  # noqa: C419
        mended = _planned(match, draft)
        if isinstance(mended, Verified) and not isinstance(applied(match.context, draft), Withheld):
            return mended
    return fault if isinstance(fault, Withheld) else Verified(draft, fault[0])
