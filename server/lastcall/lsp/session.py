"""The server's state: the workspace folders, the open documents, and their latest analyses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from lsprotocol import types
from pygls.uris import to_fs_path

from lastcall.engine.analysis import Analysis
from lastcall.languages import open_document
from lastcall.languages.document import Document
from lastcall.languages.manifest.base import Manifest
from lastcall.lsp.jobs import Job
from lastcall.lsp.marks import Mark, failure_to_check, finding_mark, mistake_marks, problem_marks
from lastcall.model import LastcallError
from lastcall.packs.ruleset import RuleSet
from lastcall.text import Edit, Encoding, Span, Text
from lastcall.workspace.disk import read_text
from lastcall.workspace.workspace import Configuration, Workspace

_SUFFIXES = {
    "python": ".py",
    "typescript": ".ts",
    "typescriptreact": ".tsx",
    "javascript": ".js",
    "javascriptreact": ".jsx",
}


@dataclass(eq=False)
class OpenDocument:
    """`marks` is None while the analysis is out of date."""

    uri: str
    version: int
    document: Document
    analysis: Analysis | None = None
    marks: list[Mark] | None = None
    is_edited: bool = False

    @property
    def path(self) -> Path:
        return self.document.path

    @property
    def is_unsaved(self) -> bool:
        try:
            return not self.path.is_absolute() or read_text(self.path).data != self.document.text.data
        except LastcallError:
            return True


def path_of(uri: str) -> Path:
    """A document that is no file gets a relative path of its own, which no folder contains."""
    parts = urlsplit(uri)
    if parts.scheme != "file" or not parts.path.strip("/"):
        return Path(uri.replace("/", "%2F"), parts.path.rpartition("/")[2] or "untitled")
    return Path(to_fs_path(uri.replace("file://localhost/", "file:///", 1)) or "")


def _has_rules(analysis: Analysis) -> bool:
    """Any JSON or TOML file may be opened, but most are nobody's manifest."""
    return not isinstance(analysis.document, Manifest) or analysis.document.path.name in analysis.rules.by_file


class Session:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.encoding: Encoding = "utf-16"
        self.folders: list[Path] = []
        self.scans = True
        self.documents: dict[str, OpenDocument] = {}
        self._day = workspace.options.today

    def open(self, item: types.TextDocumentItem) -> OpenDocument | None:
        document = open_document(path_of(item.uri), Text.of(item.text), _SUFFIXES.get(item.language_id))
        if document:
            self.documents[item.uri] = OpenDocument(item.uri, item.version, document)
            self.workspace.put(document)
        return self.documents.get(item.uri)

    def change(
        self, opened: OpenDocument, version: int, changes: Sequence[types.TextDocumentContentChangeEvent]
    ) -> None:
        for change in changes:
            text = opened.document.text
            if isinstance(change, types.TextDocumentContentChangePartial):
                edit = Edit(*self.span(text, change.range), change.text)
            else:
                edit = text.narrowed(Edit(0, len(text.data), change.text))
            opened.document = opened.document.edited([edit])
        opened.version, opened.is_edited = version, True
        self.workspace.put(opened.document)

    def close(self, opened: OpenDocument) -> None:
        del self.documents[opened.uri]
        if twin := self.opened_at(opened.path):
            self.workspace.put(twin.document)
        else:
            self.workspace.close(opened.path)

    def opened_at(self, path: Path) -> OpenDocument | None:
        return next((opened for opened in self.documents.values() if opened.path == path), None)

    def uri_of(self, path: Path) -> str:
        """The client's own spelling, if it has given one."""
        opened = self.opened_at(path)
        return opened.uri if opened else path.as_uri()

    def analysis(self, uri: str) -> Analysis | None:
        opened = self.documents.get(uri)
        if opened is None:
            return None
        # Two URIs can name one path, each with a text of its own.
        if self.workspace.files.buffers[opened.path] is not opened.document:
            self.workspace.put(opened.document)
        if opened.marks is None:
            self._analyse(opened)
        return opened.analysis

    def marks(self, opened: OpenDocument) -> list[Mark]:
        self.analysis(opened.uri)
        return opened.marks or []

    def has_findings(self) -> bool:
        return any(opened.marks for opened in self.documents.values())

    def outdate(self, changed: Path | None = None) -> list[OpenDocument]:
        """Drop the analyses that a change to one file, or else to anything, may affect."""
        affected = [
            opened
            for opened in self.documents.values()
            if changed in (None, opened.path) or (changed and self.workspace.depends_on(opened.path, changed))
        ]
        for opened in affected:
            opened.analysis = opened.marks = None
        return affected

    def world_changed(self) -> bool:
        """Whether the disk or the date has moved on since the last look."""
        day, self._day = self._day, self.workspace.options.today
        return self.workspace.refresh() or day != self._day

    def configurations(self) -> list[Configuration]:
        """Of the workspace folders and the open documents."""
        folders = [*self.folders, *(opened.path.parent for opened in self.documents.values())]
        return [self.workspace.configuration(folder) for folder in folders or [Path()]]

    def rules(self) -> RuleSet:
        return RuleSet({pack.name: pack for each in self.configurations() for pack in each.rules.packs}.values())

    def job(self) -> Job:
        options = replace(self.workspace.options, fixed_day=self.workspace.options.today)
        on_disk = (opened for opened in self.documents.values() if opened.path.is_absolute())
        return Job(options, self.folders, {each.path: each.document.text.data for each in on_disk if each.is_unsaved})

    def span(self, text: Text, where: types.Range) -> Span:
        return Span(*sorted(text.offset(p.line, p.character, self.encoding) for p in (where.start, where.end)))

    def range(self, text: Text, span: Span) -> types.Range:
        return types.Range(*(types.Position(*text.position(offset, self.encoding)) for offset in span))

    def _analyse(self, opened: OpenDocument) -> None:
        document, encoding = opened.document, self.encoding
        try:
            analysis = self.workspace.analyse(opened.path)
            problems = analysis.problems if analysis and _has_rules(analysis) else []
        except Exception as error:
            analysis, problems = None, [failure_to_check(opened.path, error)]
        marks = [finding_mark(finding, document.text, encoding) for finding in analysis.findings] if analysis else []
        marks += problem_marks(problems, document, "warning", encoding)
        if opened.path.suffix == ".toml":
            marks += mistake_marks(self.workspace, encoding).get(opened.path, [])
        opened.analysis, opened.marks = analysis, marks
