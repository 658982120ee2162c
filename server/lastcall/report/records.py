"""Findings as plain data: the JSON format, and what every summary is made from."""

import os
from datetime import date
from pathlib import Path

from msgspec import Struct

from lastcall.analysis.findings import Finding
from lastcall.analysis.policy import is_own
from lastcall.deprecations.lifecycle import breaking_target
from lastcall.deprecations.notice import NoticeRule
from lastcall.model import Evidence, FileEdits, Grade, Severity, Status
from lastcall.syntax.document import Document
from lastcall.syntax.embedded.ipynb import NotebookText
from lastcall.syntax.embedded.notebook import cell_at
from lastcall.text import Edit, Text, in_order

JSON_VERSION = 1


class Record(Struct, frozen=True, omit_defaults=True):
    """Lines and columns count from 1, in code points, and the end is exclusive."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    rule: str
    symbol: str
    message: str
    severity: Severity
    status: Status
    removed_after: date | None
    removed_in: str | None
    evidence: Evidence
    fix: Grade | None
    # Only in a notebook, where the fields above count in its JSON.
    cell: int | None = None
    cell_line: int | None = None
    cell_column: int | None = None
    # The user's target, if the use fails there and not in the version that the project has.
    target: str | None = None
    # Whether the notice is the project's own.
    own: bool = False
    # Whether `lastcall record` saw it in a run.
    recorded: bool = False


class TextRange(Struct, frozen=True):
    """It counts as a record does."""

    line: int
    column: int
    end_line: int
    end_column: int


class TextEdit(Struct, frozen=True):
    path: str
    range: TextRange
    new_text: str


def text_edits(change: FileEdits) -> list[TextEdit]:
    """Returns the edits in their order. A notebook's are one edit of its JSON."""
    text, edits = change.before, in_order(change.edits)
    if isinstance(text, NotebookText):
        saved, after = Text.of(text.saved), text.saved_with(change.after)
        text, edits = saved, [saved.narrowed(Edit(0, len(saved.data), after))]
    found = []
    for edit in edits:
        start, end = (text.position(offset, "utf-32") for offset in edit.span)
        found.append(TextEdit(shown_path(change.path), TextRange(*(n + 1 for n in (*start, *end))), edit.text))
    return found


def pack_name(code: str) -> str:
    """Of `acme/old-call`, or of `@acme/sdk/oldCall`."""
    return "/".join(code.split("/")[: 2 if code.startswith("@") else 1])


def shown_path(path: Path) -> str:
    try:
        return Path(os.path.relpath(path)).as_posix()
    except ValueError:  # on another drive
        return path.as_posix()


def record(document: Document, finding: Finding, path: str, grade: Grade | None) -> Record:
    text = document.text
    start, end = (text.position(offset, "utf-32") for offset in finding.span)
    in_cell: tuple[int | None, int | None, int | None] = (None, None, None)
    if isinstance(text, NotebookText):
        cell = cell_at(text.cells, finding.span.start)
        in_cell = (cell.number, start[0] - text.line_of(cell.span.start) + 1, start[1] + 1)
        start, end = (text.saved_position(offset) for offset in finding.span)
    rule = finding.rule
    versions = finding.match.context.project.versions(rule.pack) if finding.match else None
    return Record(
        path,
        start[0] + 1,
        start[1] + 1,
        end[0] + 1,
        end[1] + 1,
        rule.code,
        finding.symbol,
        finding.message,
        finding.severity,
        finding.status,
        rule.removed_after,
        rule.removed_in,
        finding.evidence,
        grade,
        *in_cell,
        target=breaking_target(rule, versions),
        own=is_own(rule),
        recorded=isinstance(rule, NoticeRule) and rule.notice.is_recorded,
    )


def is_failing(found: Record, today: date, within_days: int | None) -> bool:
    if found.severity not in ("error", "warning"):
        return False
    if within_days is None or found.status in ("removed", "overdue"):
        return True
    if found.status == "misuse":
        return found.severity == "error"
    return found.removed_after is not None and (found.removed_after - today).days <= within_days


def is_due_by(finding: Finding, day: date) -> bool:
    """Whether the code is broken already, or its last supported day is no later than `day`."""
    if finding.status in ("removed", "overdue"):
        return True
    if finding.status == "misuse":
        return finding.severity == "error"
    return finding.rule.removed_after is not None and finding.rule.removed_after <= day
