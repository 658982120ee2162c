"""Diagnostics as plain data: cheap to compare, to pass between processes and to send."""

import logging
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from lastcall.analysis.findings import Analysis, Finding
from lastcall.analysis.policy import is_own
from lastcall.deprecations.lifecycle import breaking_target, present_version
from lastcall.model import Language, LastcallError, Problem, Severity, Status
from lastcall.packs.rules import Rule
from lastcall.project.facts import Versions
from lastcall.report.problems import problem_span
from lastcall.syntax.document import Document
from lastcall.syntax.embedded.ipynb import NotebookText
from lastcall.syntax.embedded.notebook import cell_at
from lastcall.text import Edit, Encoding, Span, Text
from lastcall.workspace.workspace import Workspace

SOURCE = "lastcall"

_SEVERITIES = {"error": 1, "warning": 2, "info": 3, "hint": 4}
_FADED_TAG = 1
_DEPRECATED_TAG = 2

log = logging.getLogger(__name__)

Json = dict[str, Any]
# The first line and column, then the last, in the encoding agreed with the client.
Extent = tuple[int, int, int, int]


class LibraryVersions(NamedTuple):
    """The package that a finding is about. `version` is what the project has, or else the range that it supports."""

    name: str
    title: str
    language: Language
    version: str | None
    target: str | None


class Mark(NamedTuple):
    """Without a status it is a problem with the input, and no finding."""

    extent: Extent
    message: str
    severity: Severity
    status: Status | None = None
    rule: str = ""
    symbol: str = ""
    removed_after: date | None = None
    link: str = ""
    removed_in: str | None = None
    library: LibraryVersions | None = None
    is_in_baseline: bool = False
    # The user's target, if the use works now and fails there.
    breaks_in: str | None = None
    # In a notebook that is not open, where `extent` counts in the JSON: the cell's index, and the line in that cell.
    cell: tuple[int, int] | None = None
    # Whether the notice is the project's own.
    is_own: bool = False

    @property
    def diagnostic(self) -> Json:
        """Not an lsprotocol object, whose conversion would take longer than the check itself."""
        severity = _SEVERITIES["hint" if self.is_in_baseline else self.severity]
        found = {"range": range_of(self.extent), "message": self.message, "severity": severity, "source": SOURCE}
        if self.status:
            found["code"] = self.rule
            if self.link:
                found["codeDescription"] = {"href": self.link}
            # VS Code would not fade text that it also strikes through.
            if self.is_in_baseline:
                found["tags"] = [_FADED_TAG]
            elif self.status != "misuse":
                found["tags"] = [_DEPRECATED_TAG]
        return found

    def moved_up(self, lines: int) -> "Mark":
        line, column, end_line, end_column = self.extent
        return self._replace(extent=(max(line - lines, 0), column, max(end_line - lines, 0), end_column))


def moved_marks(marks: list[Mark], before: Text, after: Text, edit: Edit, encoding: Encoding) -> list[Mark]:
    """The marks in their places after an edit, without the findings that it touches."""
    if not marks:
        return marks
    start, old_end = (before.position(offset, encoding) for offset in edit.span)
    new_end = after.position(edit.end + edit.growth, encoding)

    def shifted(line: int, column: int) -> tuple[int, int]:
        if line == old_end[0]:
            column += new_end[1] - old_end[1]
        return line + new_end[0] - old_end[0], column

    moved = []
    for mark in marks:
        first, last = mark.extent[:2], mark.extent[2:]
        if first > old_end and (first[0] == old_end[0] or new_end[0] != old_end[0]):
            moved.append(mark._replace(extent=(*shifted(*first), *shifted(*last))))
        elif first > old_end or last < start or mark.status is None:
            moved.append(mark)
    return moved


def range_of(extent: Extent) -> Json:
    line, column, end_line, end_column = extent
    return {"start": {"line": line, "character": column}, "end": {"line": end_line, "character": end_column}}


def finding_marks(workspace: Workspace, analysis: Analysis, encoding: Encoding) -> list[Mark]:
    """One for each of the findings, in their order."""
    if not analysis.findings:
        return []
    document = analysis.document
    accepted = workspace.configuration(document.path.parent).settings.in_baseline(workspace.files, analysis)
    return [mark_of(workspace, document, each, encoding, each in accepted) for each in analysis.findings]


def mark_of(workspace: Workspace, document: Document, found: Finding, encoding: Encoding, is_in_baseline: bool) -> Mark:
    rule, match = found.rule, found.match
    versions = (
        match.context.project.versions(rule.pack) if match else workspace.versions(document.path.parent, rule.pack)
    )
    return Mark(
        extent_of(document.text, found.span, encoding),
        found.message,
        found.severity,
        found.status,
        rule.code,
        found.symbol,
        rule.removed_after,
        rule.source or (f"{rule.pack.folder.as_uri()}/pack.toml" if rule.pack.folder.is_absolute() else ""),
        rule.removed_in,
        _library(rule, versions),
        is_in_baseline,
        breaking_target(rule, versions),
        _place_in_cell(document.text, found.span),
        is_own(rule),
    )


def _library(rule: Rule, versions: Versions) -> LibraryVersions:
    pack, version = rule.pack, present_version(rule, versions)
    if version is None and versions.floor:
        version = f">={versions.floor.version}"
    return LibraryVersions(pack.name, pack.title, pack.language, version, versions.target)


def _place_in_cell(text: Text, span: Span) -> tuple[int, int] | None:
    if not isinstance(text, NotebookText):
        return None
    cell = cell_at(text.cells, span.start)
    return cell.number - 1, text.line_of(span.start) - text.line_of(cell.span.start)


def failure_to_check(path: Path, error: Exception) -> Problem:
    if isinstance(error, LastcallError):
        return Problem(path, f"Not checked. {error}")
    log.error("%s was not checked", path, exc_info=error)
    return Problem(path, f"Not checked, because of a bug in Lastcall: {error!r}.")


def problem_marks(
    problems: Iterable[Problem], document: Document | None, severity: Severity, encoding: Encoding
) -> list[Mark]:
    marks = []
    for problem in problems:
        span, line = problem_span(problem, document), (problem.line or 1) - 1
        extent = extent_of(document.text, span, encoding) if document and span else (line, 0, line, 0)
        marks.append(Mark(extent, problem.message, severity))
    return marks


def mistake_marks(workspace: Workspace, encoding: Encoding) -> dict[Path, list[Mark]]:
    """What is wrong in the packs and settings files that the workspace has read."""
    return marks_by_file(workspace, workspace.problems, "error", encoding)


def marks_by_file(
    workspace: Workspace, problems: Iterable[Problem], severity: Severity, encoding: Encoding
) -> dict[Path, list[Mark]]:
    marks: dict[Path, list[Mark]] = {}
    for problem in problems:
        document = workspace.files.optional(problem.path)
        marks.setdefault(problem.path, []).extend(problem_marks([problem], document, severity, encoding))
    return marks


def extent_of(text: Text, span: Span, encoding: Encoding) -> Extent:
    if isinstance(text, NotebookText):
        return *text.saved_position(span.start), *text.saved_position(span.end)
    return *text.position(span.start, encoding), *text.position(span.end, encoding)
