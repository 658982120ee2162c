"""What a user must be told about a fix, beyond its own grade."""

from collections.abc import Iterable

from lastcall.analysis.findings import Analysis, Finding
from lastcall.fixes.hosts import upgrade_notes
from lastcall.model import FileEdits, LastcallError
from lastcall.project.disk import check_writable


def read_only_reason(changes: Iterable[FileEdits]) -> str | None:
    """Why the editor could not save all of these changes."""
    for change in changes:
        try:
            if change.path.is_absolute() and change.path.exists():
                check_writable(change.path)
        except LastcallError as error:
            return f"{change.path.name} cannot be changed. {error}"
    return None


def version_notes(fixed: Iterable[tuple[Analysis, Finding]]) -> list[str]:
    """A sentence for each version that these fixes need, and that is above what is installed, locked or checked."""
    drafts = ((finding.match, analysis.draft(finding)) for analysis, finding in fixed)
    needs = ((match.context, draft.needs) for match, draft in drafts if match and draft and draft.needs)
    # What follows the first sentence is advice for the command line.
    return [f"{note.partition('. ')[0]}." for note in upgrade_notes(needs)]
