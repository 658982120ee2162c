"""The formats that other programs read. Each writer takes the `RunResult`."""

import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import msgspec

from lastcall import __version__
from lastcall.cli.batch import Report
from lastcall.model import Unchecked
from lastcall.project.walk import repository_root
from lastcall.report.items import Item
from lastcall.report.markdown import printable
from lastcall.report.records import JSON_VERSION, Record
from lastcall.workspace.baseline import FindingKey, fingerprint

# GitHub refuses a file that has more.
MAX_SARIF_RESULTS = 25_000

_REASONS = {
    "safe": "The fix keeps behaviour.",
    "review": "The fix needs review.",
    None: "No rewrite is known for this use.",
}
_GITHUB_LEVELS = {"error": "error", "warning": "warning", "info": "notice", "hint": "notice"}
_GITLAB_LEVELS = {"error": "critical", "warning": "major", "info": "minor", "hint": "info"}
_SARIF_LEVELS = {"error": "error", "warning": "warning", "info": "note", "hint": "note"}
_GITHUB_TEXT = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_TEXT | str.maketrans({":": "%3A", ",": "%2C"})
# In SARIF, brackets make a link and braces a placeholder.
_SARIF_TEXT = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


class RunResult(NamedTuple):
    # The findings to show.
    items: Sequence[Item]
    # All that the run found, also what a baseline holds.
    reports: Sequence[Report]
    unchecked: Sequence[Unchecked]


def annotation(unchecked: Unchecked) -> str:
    """Returns the line that makes GitHub show it on the run's page."""
    return printable(f"::warning title=Not checked::{unchecked.message.translate(_GITHUB_TEXT)}")


def _json(result: RunResult) -> str:
    findings = [
        {
            **msgspec.to_builtins(item.record),
            "reason": " ".join(item.reasons) or _REASONS[item.record.fix],
            "advice": item.note or item.record.message,
            "edits": item.edits,
        }
        for item in result.items
    ]
    return _dumped({"version": JSON_VERSION, "findings": findings, "unchecked": result.unchecked})


def _github(result: RunResult) -> str:
    items, reports, _ = result
    paths, lines = _repository_paths(reports), []
    for item in items:
        found = item.record
        location = {
            "file": paths[item.file],
            "line": found.line,
            "col": found.column,
            "endLine": found.end_line,
            "endColumn": found.end_column,
            "title": found.rule,
        }
        properties = ",".join(f"{key}={str(value).translate(_GITHUB_PROPERTY)}" for key, value in location.items())
        line = f"::{_GITHUB_LEVELS[found.severity]} {properties}::{found.message.translate(_GITHUB_TEXT)}"
        lines.append(f"{printable(line)}\n")
    return "".join(lines)


def _gitlab(result: RunResult) -> str:
    items, reports, _ = result
    paths, fingerprints = _repository_paths(reports), _fingerprints(reports)
    issues = [
        {
            "description": item.record.message,
            "check_name": item.record.rule,
            "fingerprint": fingerprints[item.record],
            "severity": _GITLAB_LEVELS[item.record.severity],
            "location": {"path": paths[item.file], "lines": {"begin": item.record.line, "end": item.record.end_line}},
        }
        for item in items
    ]
    return _dumped(issues)


def _sarif(result: RunResult) -> str:
    items, reports, unchecked = result
    messages = [each.message for each in unchecked]
    if len(items) > MAX_SARIF_RESULTS:
        messages.append(f"Only the {MAX_SARIF_RESULTS:,} most severe of {len(items):,} findings are listed.")
        print(messages[-1], file=sys.stderr)
        items = sorted(items, key=lambda item: list(_SARIF_LEVELS).index(item.record.severity))[:MAX_SARIF_RESULTS]
    paths, fingerprints = _repository_paths(reports), _fingerprints(reports)
    examples = {item.record.rule: item for item in reversed(items)}
    indexes = {code: index for index, code in enumerate(sorted(examples))}
    driver = {"name": "Lastcall", "version": __version__, "rules": [_sarif_rule(examples[code]) for code in indexes]}
    results = [
        _sarif_result(item.record, indexes[item.record.rule], paths[item.file], fingerprints[item.record])
        for item in items
    ]
    notifications = [{"level": "warning", "message": {"text": each.translate(_SARIF_TEXT)}} for each in messages]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return _dumped({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _sarif_rule(example: Item) -> dict[str, object]:
    code = example.record.rule
    description = (example.note or example.record.message).translate(_SARIF_TEXT)
    described: dict[str, object] = {
        "id": code,
        "shortDescription": {"text": code},
        "fullDescription": {"text": description},
        "help": {"text": f"{description}\n\n`lastcall explain {code}` says more."},
    }
    if example.source:
        described["helpUri"] = quote(example.source, safe=":/?#=&%@+,")
    return described


def _sarif_result(found: Record, index: int, path: str, identity: str) -> dict[str, object]:
    region = {
        "startLine": found.line,
        "startColumn": found.column,
        "endLine": found.end_line,
        "endColumn": found.end_column,
    }
    artifact = {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    extras = ("status", "removed_after", "removed_in", "evidence", "fix")
    return {
        "ruleId": found.rule,
        "ruleIndex": index,
        "level": _SARIF_LEVELS[found.severity],
        "message": {"text": found.message.translate(_SARIF_TEXT)},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
        "partialFingerprints": {"lastcall/v1": identity},
        "properties": {name: getattr(found, name) for name in extras},
    }


def _repository_paths(reports: Sequence[Report]) -> dict[Path, str]:
    """From the top of the working folder's repository. A file outside it counts from its own, or the working folder."""
    here, paths = repository_root(Path.cwd()), {}
    for file in (report.path for report in reports):
        root = here if here and file.is_relative_to(here) else repository_root(file.parent)
        paths[file] = Path(os.path.relpath(file, root or Path.cwd())).as_posix()
    return paths


def _fingerprints(reports: Sequence[Report]) -> dict[Record, str]:
    paths, fingerprints = _repository_paths(reports), {}
    for report in reports:
        seen = Counter[FindingKey]()
        for item, use in zip(report.items, report.uses, strict=True):
            fingerprints[item.record] = fingerprint(paths[report.path], use, seen[use])
            seen[use] += 1
    return fingerprints


def _dumped(data: object) -> str:
    return json.dumps(msgspec.to_builtins(data), indent=2) + "\n"


WRITERS: dict[str, Callable[[RunResult], str]] = {
    "json": _json,
    "github": _github,
    "gitlab": _gitlab,
    "sarif": _sarif,
}
