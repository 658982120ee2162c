"""The baseline: the findings that a project has accepted for now, one JSON object a line."""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import msgspec
from tree_sitter import Node

from lastcall.analysis.findings import Analysis, Finding
from lastcall.model import LastcallError
from lastcall.packs.validation import InvalidKeyError
from lastcall.project.files import Files
from lastcall.syntax.document import Document, field
from lastcall.text import Span, encode

VERSION = 1

_VERSION_KEY = "lastcall_baseline"
_WORD = re.compile(rb"[\w$\x80-\xff]+")
_WORDS_AROUND = 8
_BYTES_AROUND = 2000
_STATEMENTS = ("statement", "declaration", "definition", "pair")
_NAMED_SCOPES = ("function", "class", "method")


class FindingKey(msgspec.Struct, frozen=True, order=True):
    """What tells a finding from the others in its file, wherever its line is and however it is laid out."""

    rule: str
    symbol: str
    # The named classes and functions around it, as `Shop.pay`.
    scope: str
    # A hash of the words next to it in its statement.
    code: str


class _Entry(FindingKey, frozen=True):
    path: str


# Each pass pairs what the ones before it left: unchanged uses, then moved ones, then edited ones.
_PAIRINGS: tuple[Callable[[FindingKey], object], ...] = (
    lambda use: use,
    lambda use: (use.rule, use.symbol, use.code),
    lambda use: (use.rule, use.symbol, use.scope),
)


class Baseline:
    def __init__(self, path: Path, uses: dict[Path, list[FindingKey]]) -> None:
        self.path = path
        self.uses = uses

    def __len__(self) -> int:
        return sum(map(len, self.uses.values()))

    def compare(self, file: Path, uses: Sequence[FindingKey]) -> tuple[set[int], list[FindingKey]]:
        """The indexes of the uses that are held, and the file's entries that match none. An entry holds one use."""
        held: set[int] = set()
        unmatched = self.uses.get(file, [])
        for key in _PAIRINGS:
            waiting = defaultdict(list)
            for entry in unmatched:
                waiting[key(entry)].append(entry)
            for index, use in enumerate(uses):
                if index not in held and waiting[key(use)]:
                    waiting[key(use)].pop()
                    held.add(index)
            unmatched = [entry for entries in waiting.values() for entry in entries]
        return held, unmatched

    def held(self, analysis: Analysis) -> set[Finding]:
        document, findings = analysis.document, analysis.findings
        if document.path not in self.uses:
            return set()
        indexes, _ = self.compare(document.path, [use_of(document, finding) for finding in findings])
        return {findings[index] for index in indexes}

    def text(self) -> str:
        named = ((Path(os.path.relpath(file, self.path.parent)).as_posix(), uses) for file, uses in self.uses.items())
        entries = sorted((name, use) for name, uses in named for use in uses)
        rows = [{"path": name, **msgspec.structs.asdict(use)} for name, use in entries]
        return "".join(f"{json.dumps(row)}\n" for row in [{_VERSION_KEY: VERSION}, *rows])


def read_baseline(files: Files, path: Path) -> Baseline:
    """Raises InvalidKeyError, with the line, if the file is damaged."""
    if not files.exists(path):
        raise InvalidKeyError("There is no such baseline. `lastcall check --write-baseline` makes it.")
    try:
        text = files.text(path)
    except LastcallError as error:
        raise InvalidKeyError(str(error)) from None
    header, *lines = text.data[text.content_start :].splitlines() or [b"{}"]
    _check_version(_parsed(header, 1))
    uses = defaultdict(list)
    for number, line in enumerate(lines, 2):
        if line.strip():
            try:
                entry = msgspec.convert(_parsed(line, number), _Entry)
            except msgspec.ValidationError as error:
                raise InvalidKeyError(f"This is no entry of a baseline: {error}.", line=number) from None
            uses[entry.path].append(FindingKey(entry.rule, entry.symbol, entry.scope, entry.code))
    return Baseline(path, {Path(os.path.normpath(path.parent / name)): own for name, own in uses.items()})


def write_baseline(baseline: Baseline) -> None:
    """Replaces the file in one step."""
    path = baseline.path.resolve()
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("xb") as file:
                file.write(baseline.text().encode())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise LastcallError(f"The baseline cannot be written: {error.strerror}.") from None


def use_of(document: Document, finding: Finding) -> FindingKey:
    node = document.node_at(finding.span)
    ancestors = document.ancestors(node)
    statement = next((outer for outer in (node, *ancestors) if outer.type.endswith(_STATEMENTS)), node)
    start, end = finding.span
    before = _words(document, Span(max(statement.start_byte, start - _BYTES_AROUND), start))
    after = _words(document, Span(start, min(statement.end_byte, end + _BYTES_AROUND)))
    code = hashlib.sha256(b" ".join(before[-_WORDS_AROUND:] + after[:_WORDS_AROUND])).hexdigest()[:12]
    return FindingKey(finding.rule.code, finding.symbol, _scope(document, reversed(ancestors)), code)


def fingerprint(path: str, use: FindingKey, occurrence: int) -> str:
    """For tools that follow a finding between commits. `occurrence` tells equal uses in one file apart."""
    fields = (path, use.rule, use.symbol, use.scope, use.code, str(occurrence))
    return hashlib.sha256(encode("\0".join(fields))).hexdigest()[:32]


def _words(document: Document, span: Span) -> list[bytes]:
    """Without comments. Quotes, commas, brackets and spaces are what formatters change, and are no words."""
    words, start = [], span.start
    for comment in [*document.comments(span), Span(span.end, span.end)]:
        words += _WORD.findall(document.text.data, start, comment.start)
        start = comment.end
    return words


def _scope(document: Document, nodes: Iterable[Node]) -> str:
    names = []
    for node in nodes:
        value = field(node, "value") if node.type == "variable_declarator" else None
        if any(kind in (value or node).type for kind in _NAMED_SCOPES):
            names.append(document.string(field(node, "name")).strip("\"'"))
    return ".".join(filter(None, names))


def _parsed(line: bytes, number: int) -> object:
    if line.startswith((b"<<<<<<<", b"=======", b">>>>>>>")):
        raise InvalidKeyError("The baseline has a merge conflict. Keep the lines of both sides.", line=number)
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        message = (
            "The baseline is damaged: this line is not one JSON object. Mend it, or delete the file to start anew."
        )
        raise InvalidKeyError(message, line=number) from None


def _check_version(header: object) -> None:
    version = header.get(_VERSION_KEY) if isinstance(header, dict) else None
    if not isinstance(version, int):
        raise InvalidKeyError(f'This is no baseline: it does not start with {{"{_VERSION_KEY}": {VERSION}}}.', line=1)
    if version != VERSION:
        message = f"The baseline has version {version}, and this Lastcall reads version {VERSION}. Upgrade Lastcall."
        raise InvalidKeyError(message, line=1)
