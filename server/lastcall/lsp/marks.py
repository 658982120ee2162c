"""Diagnostics as plain data: cheap to compare, to pass between processes and to send."""

import logging
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from lastcall.analysis.findings import Analysis, Finding
from lastcall.model import Language, LastcallError, Problem, Severity, Status
from lastcall.report.problems import problem_span
from lastcall.syntax.document import Document
from lastcall.syntax.embedded.ipynb import NotebookText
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


class Library(NamedTuple):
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
    library: Library | None = None
    is_in_baseline: bool = False

    @property
    def diagnostic(self) -> Json:
        """Not an lsprotocol object, whose conversion would take longer than the check itself."""
        severity = _SEVERITIES["hint" if self.is_in_baseline else self.severity]
        found = {"range": range_of(self.extent), "message": self.message, "severity": severity, "source": SOURCE}
        if self.status:
            found |= {"code": self.rule, "codeDescription": {"href": self.link}}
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
    libraries: dict[str, Library] = {}
    marks = []
    for found in analysis.findings:
        rule = found.rule
        if rule.pack.name not in libraries:
            libraries[rule.pack.name] = _library(workspace, document, found)
        extent = extent_of(document.text, found.span, encoding)
        link = rule.source or f"{rule.pack.folder.as_uri()}/pack.toml"
        facts = (rule.code, found.symbol, rule.removed_after, link, rule.removed_in, libraries[rule.pack.name])
        marks.append(Mark(extent, found.message, found.severity, found.status, *facts, found in accepted))
    return marks


def _library(workspace: Workspace, document: Document, finding: Finding) -> Library:
    pack, match = finding.rule.pack, finding.match
    versions = match.context.project.versions(pack) if match else workspace.versions(document.path.parent, pack)
    # Whoever runs a plugin chooses its host, so a copy beside the plugin says nothing.
    version = None if pack.spec.host else versions.installed or versions.locked
    if version is None and versions.floor:
        version = f">={versions.floor.version}"
    return Library(pack.name, pack.title, pack.language, version, versions.target)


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
