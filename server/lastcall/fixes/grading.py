"""Turns a draft into a fix. The rule sets the ceiling; what lowers it here does so for every rule."""

from collections.abc import Iterator

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.drafts import Draft, FileDraft
from lastcall.fixes.changes import declared_change
from lastcall.fixes.changes.mocks import change_mock, mock_of
from lastcall.fixes.hosts import require_version
from lastcall.fixes.unused import complete_edits
from lastcall.model import FileEdits, Fix, Withheld
from lastcall.syntax.source import Source
from lastcall.text import Edit, in_order

_MAX_QUOTED = 40


def drafted(match: Match) -> Draft | Withheld | None:
    """None if the rule only gives advice."""
    rule, document = match.rule, match.context.document
    if not rule.has_change:
        return None
    if match.fallback:
        if rule.on_fallback:
            return Withheld("This call is the fallback for its own replacement. Remove the fallback instead.")
        return Withheld("This is a deliberate fallback for older hosts, so it is left as it is.")
    if document.is_broken(match.span):
        return Withheld("The code here does not parse yet.")
    change = match.context.functions.transforms[rule.transform] if rule.transform else declared_change
    draft = change_mock(match, mock) if (mock := mock_of(match)) else change(match)
    if isinstance(draft, Withheld):
        return draft
    if any(file.document.is_broken(edit.span) for file in draft.files.values() for edit in file.edits):
        return Withheld("Some of the code that the fix would change does not parse yet.")
    draft.reasons += _review_reasons(match, draft)
    if not match.suits_older_hosts:
        if withheld := require_version(match, rule.needs, draft):
            return withheld
        if draft.needs:
            draft.title += f" (needs {rule.pack.title} {draft.needs})"
    return draft


def planned(draft: Draft, context: Context) -> Fix:
    changes, reasons = [], list(draft.reasons)
    for file in draft.files.values():
        document = file.document
        edits = in_order(complete_edits(context, file, reasons))
        if _loses_comment(file, edits):
            reasons.append("A comment would be lost.")
        edits = [edit for edit in edits if document.text[edit.span] != edit.text]
        if edits:
            changes.append(FileEdits(document.path, document.text, tuple(edits)))
    return Fix(draft.title, tuple(changes), tuple(dict.fromkeys(reasons)))


def _loses_comment(file: FileDraft, edits: list[Edit]) -> bool:
    document = file.document
    written = "".join(edit.text for edit in edits)
    for edit in edits:
        if edit.start == edit.end:
            continue
        for comment in document.comments(edit.span):
            covered = document.text[max(comment.start, edit.start), min(comment.end, edit.end)].strip()
            if covered not in written:
                return True
            written = written.replace(covered, "", 1)
    return False


def _review_reasons(match: Match, draft: Draft) -> Iterator[str]:
    rule, document = match.rule, match.context.document
    if rule.fix != "safe":
        yield rule.risk or "The rule does not promise that its fix keeps behaviour."
    if match.evidence == "likely":
        yield f"The value could not be traced to {rule.pack.title}: only its name says so."
    if not isinstance(document, Source):
        return
    if match.call and match.call.has_unpacked:
        yield "The call unpacks arguments that cannot be seen here."
    effects = {
        "no longer runs": draft.dropped,
        "runs twice": draft.repeated,
        "runs in another order": draft.reordered,
    }
    for effect, nodes in effects.items():
        for node in nodes:
            if not document.is_pure(node):
                code = " ".join(document.string(node).replace("`", "'").split())
                shown = code if len(code) <= _MAX_QUOTED else f"{code[:_MAX_QUOTED]}…"
                yield f"`{shown}` {effect}, and may have side effects."
