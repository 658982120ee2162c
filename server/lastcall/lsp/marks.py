"""Diagnostics as plain data: cheap to compare, to pass between processes and to send."""

import logging
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from lastcall.engine.analysis import Finding
from lastcall.languages.document import Document
from lastcall.model import LastcallError, Problem, Severity, Status
from lastcall.report.problems import problem_span
from lastcall.text import Encoding, Span, Text
from lastcall.workspace.workspace import Workspace

SOURCE = "lastcall"

_SEVERITIES = {"error": 1, "warning": 2, "info": 3, "hint": 4}
_DEPRECATED_TAG = 2

log = logging.getLogger(__name__)

Json = dict[str, Any]
# The first line and column, then the last, in the encoding agreed with the client.
Extent = tuple[int, int, int, int]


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

    @property
    def diagnostic(self) -> Json:
        """Not an lsprotocol object, whose conversion would take longer than the check itself."""
        severity = _SEVERITIES[self.severity]
        found = {"range": range_of(self.extent), "message": self.message, "severity": severity, "source": SOURCE}
        if self.status:
            found |= {"code": self.rule, "codeDescription": {"href": self.link}}
            found |= {} if self.status == "misuse" else {"tags": [_DEPRECATED_TAG]}
        return found


def range_of(extent: Extent) -> Json:
    line, column, end_line, end_column = extent
    return {"start": {"line": line, "character": column}, "end": {"line": end_line, "character": end_column}}


def finding_mark(finding: Finding, text: Text, encoding: Encoding) -> Mark:
    rule, extent = finding.rule, extent_of(text, finding.span, encoding)
    link = rule.source or f"{rule.pack.folder.as_uri()}/pack.toml"
    return Mark(
        extent, finding.message, finding.severity, finding.status, rule.code, finding.symbol, rule.removed_after, link
    )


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
        span = problem_span(problem, document)
        extent = extent_of(document.text, span, encoding) if document and span else (0, 0, 0, 0)
        marks.append(Mark(extent, problem.message, severity))
    return marks


def mistake_marks(workspace: Workspace, encoding: Encoding) -> dict[Path, list[Mark]]:
    """What is wrong in the packs and settings files that the workspace has read."""
    marks: dict[Path, list[Mark]] = {}
    for problem in workspace.problems:
        document = workspace.files.optional(problem.path)
        marks.setdefault(problem.path, []).extend(problem_marks([problem], document, "error", encoding))
    return marks


def extent_of(text: Text, span: Span, encoding: Encoding) -> Extent:
    return *text.position(span.start, encoding), *text.position(span.end, encoding)
