"""The formats that other programs read."""

import json
from collections.abc import Sequence
from urllib.parse import quote

import msgspec

from lastcall import __version__
from lastcall.packs.rules import Rule
from lastcall.packs.ruleset import RuleSet
from lastcall.report.markdown import printable
from lastcall.report.records import JSON_VERSION, Record

_GITHUB_LEVELS = {"error": "error", "warning": "warning", "info": "notice", "hint": "notice"}
_SARIF_LEVELS = {"error": "error", "warning": "warning", "info": "note", "hint": "note"}
_GITHUB_TEXT = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_TEXT | str.maketrans({":": "%3A", ",": "%2C"})
# In SARIF, brackets make a link and braces a placeholder.
_SARIF_TEXT = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def json_report(records: Sequence[Record]) -> str:
    return _dumped({"version": JSON_VERSION, "findings": records})


def github(records: Sequence[Record]) -> str:
    lines = []
    for found in records:
        place = {
            "file": found.path,
            "line": found.line,
            "col": found.column,
            "endLine": found.end_line,
            "endColumn": found.end_column,
            "title": found.rule,
        }
        properties = ",".join(f"{key}={str(value).translate(_GITHUB_PROPERTY)}" for key, value in place.items())
        line = f"::{_GITHUB_LEVELS[found.severity]} {properties}::{found.message.translate(_GITHUB_TEXT)}"
        lines.append(f"{printable(line)}\n")
    return "".join(lines)


def sarif(records: Sequence[Record], rules: RuleSet) -> str:
    codes = sorted({found.rule for found in records})
    driver = {
        "name": "Lastcall",
        "version": __version__,
        "rules": [_sarif_rule(rules.by_code[c][0]) for c in codes],
    }
    results = [_sarif_result(found, codes.index(found.rule)) for found in records]
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return _dumped({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _sarif_rule(rule: Rule) -> dict[str, object]:
    described: dict[str, object] = {"id": rule.code, "shortDescription": {"text": rule.code}}
    if rule.note:
        described["fullDescription"] = {"text": rule.note.strip().translate(_SARIF_TEXT)}
    return described | ({"helpUri": quote(rule.source, safe=":/?#=&%@+,")} if rule.source else {})


def _sarif_result(found: Record, index: int) -> dict[str, object]:
    region = {
        "startLine": found.line,
        "startColumn": found.column,
        "endLine": found.end_line,
        "endColumn": found.end_column,
    }
    artifact = {"uri": quote(found.path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    extras = ("status", "removed_after", "removed_in", "evidence", "fix")
    return {
        "ruleId": found.rule,
        "ruleIndex": index,
        "level": _SARIF_LEVELS[found.severity],
        "message": {"text": found.message.translate(_SARIF_TEXT)},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
        "properties": {name: getattr(found, name) for name in extras},
    }


def _dumped(data: object) -> str:
    return json.dumps(msgspec.to_builtins(data), indent=2) + "\n"
