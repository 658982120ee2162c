"""A finding with all that the command line shows of it, as plain data that can leave a child process."""

from pathlib import Path
from string import Template
from typing import Literal, NamedTuple

from lastcall.analysis.findings import Analysis, Finding
from lastcall.model import Fix, Grade
from lastcall.report.diffs import fix_lines
from lastcall.report.markdown import printable
from lastcall.report.records import Record, TextEdit, record, shown_path, text_edits
from lastcall.syntax.document import Document
from lastcall.text import Span, Text

# How much of the fixes is shown. They take longer than the findings, so they are not worked out in vain.
Detail = Literal["findings", "grades", "diffs", "edits"]

FIX_LABELS: dict[Grade | None, str] = {"safe": "safe fix", "review": "fix to review", None: "by hand"}

_MARGIN = 80
_MAX_DIFF_LINES = 60


class Excerpt(NamedTuple):
    """The finding's first line, printable, and cut short if it is long."""

    before: str
    marked: str
    after: str


class Item(NamedTuple):
    record: Record
    file: Path
    excerpt: Excerpt
    # Why the fix needs review, or is withheld.
    reasons: tuple[str, ...]
    note: str
    # The web page that announces the change. A library's own file is of no use on another machine.
    source: str | None
    diff: tuple[str, ...] = ()
    edits: tuple[TextEdit, ...] = ()

    @property
    def line(self) -> int:
        """As an editor counts it: in a notebook, from the top of the cell."""
        return self.record.cell_line or self.record.line

    @property
    def location(self) -> str:
        found = self.record
        if found.cell:
            return f"{found.path}:cell {found.cell}:{found.cell_line}:{found.cell_column}"
        return f"{found.path}:{found.line}:{found.column}"


def items_of(analysis: Analysis, detail: Detail) -> list[Item]:
    shown = shown_path(analysis.document.path)
    return [_with_fix(analysis, finding, shown, detail) for finding in analysis.findings]


def item_of(document: Document, finding: Finding, path: str = "", grade: Grade | None = None) -> Item:
    """Returns it without the details of its fix."""
    source = finding.rule.source
    return Item(
        record(document, finding, path or shown_path(document.path), grade),
        document.path,
        _excerpt(document.text, finding.span),
        (),
        Template(finding.rule.note or "").safe_substitute(name=finding.symbol).strip(),
        source if source and source.startswith(("https://", "http://")) else None,
    )


def _with_fix(analysis: Analysis, finding: Finding, path: str, detail: Detail) -> Item:
    fix = None if detail == "findings" else analysis.fix(finding)
    item = item_of(analysis.document, finding, path, fix.grade if isinstance(fix, Fix) else None)
    if fix:
        item = item._replace(reasons=analysis.reasons(finding))
    if isinstance(fix, Fix) and detail == "diffs":
        return item._replace(diff=tuple(fix_lines(fix, analysis.document.path, _MAX_DIFF_LINES)))
    if isinstance(fix, Fix) and detail == "edits":
        return item._replace(edits=tuple(edit for change in fix.changes for edit in text_edits(change)))
    return item


def _excerpt(text: Text, span: Span) -> Excerpt:
    line = text.line_around(span.start)
    end = min(span.end, line.end)
    before, marked, after = text[line.start, span.start].lstrip(), text[span.start, end], text[end, line.end].rstrip()
    if len(before) > _MARGIN:
        before = f"…{before[-_MARGIN:]}"
    if len(after) > _MARGIN:
        after = f"{after[:_MARGIN]}…"
    return Excerpt(*(printable(piece.replace("\t", " ")) for piece in (before, marked[: 2 * _MARGIN], after)))
