"""The server's state: the open documents, and their latest analyses."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from lsprotocol import types
from pygls.uris import to_fs_path

from lastcall.engine.analysis import Analysis
from lastcall.languages import open_document
from lastcall.languages.document import Document
from lastcall.text import Edit, Encoding, Span, Text
from lastcall.workspace.workspace import Workspace

_SUFFIXES = {
    "python": ".py",
    "typescript": ".ts",
    "typescriptreact": ".tsx",
    "javascript": ".js",
    "javascriptreact": ".jsx",
}


@dataclass
class OpenDocument:
    uri: str
    path: Path
    version: int


def path_of(uri: str) -> Path:
    """A document that is no file gets a relative path of its own, which no folder contains."""
    parts = urlsplit(uri)
    if parts.scheme != "file" or not parts.path.strip("/"):
        return Path(uri.replace("/", "%2F"), parts.path.rpartition("/")[2] or "untitled")
    return Path(to_fs_path(uri.replace("file://localhost/", "file:///", 1)) or "")


class Session:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.encoding: Encoding = "utf-16"
        self.documents: dict[str, OpenDocument] = {}
        self._analyses: dict[Path, Analysis | None] = {}
        self._day = workspace.options.today

    def open(self, item: types.TextDocumentItem) -> None:
        path = path_of(item.uri)
        if document := open_document(path, Text.of(item.text), _SUFFIXES.get(item.language_id)):
            self.documents[item.uri] = OpenDocument(item.uri, path, item.version)
            self.workspace.put(document)

    def change(self, uri: str, version: int, changes: Sequence[types.TextDocumentContentChangeEvent]) -> None:
        opened = self.documents[uri]
        document = self.buffer(opened)
        for change in changes:
            text = document.text
            if isinstance(change, types.TextDocumentContentChangePartial):
                edit = Edit(*self.span(text, change.range), change.text)
            else:
                edit = text.narrowed(Edit(0, len(text.data), change.text))
            document = document.edited([edit])
        opened.version = version
        self.workspace.put(document)

    def close(self, uri: str) -> None:
        path = self.documents.pop(uri).path
        self._analyses.pop(path, None)
        if self.opened_at(path) is None:
            self.workspace.close(path)

    def buffer(self, opened: OpenDocument) -> Document:
        return self.workspace.files.buffers[opened.path]

    def opened_at(self, path: Path) -> OpenDocument | None:
        return next((opened for opened in self.documents.values() if opened.path == path), None)

    def uri_of(self, path: Path) -> str:
        """The client's own spelling, if it has given one."""
        opened = self.opened_at(path)
        return opened.uri if opened else path.as_uri()

    def analysis(self, uri: str) -> Analysis | None:
        opened = self.documents.get(uri)
        if opened and opened.path not in self._analyses:
            self._analyses[opened.path] = self.workspace.analyse(opened.path)
        return self._analyses[opened.path] if opened else None

    def outdate(self, changed: Path | None = None) -> list[str]:
        """Drop the analyses that a change to one file, or else to anything, may affect. Returns their URIs."""
        affected = [
            opened
            for opened in self.documents.values()
            if changed in (None, opened.path) or (changed and self.workspace.depends_on(opened.path, changed))
        ]
        for opened in affected:
            self._analyses.pop(opened.path, None)
        return [opened.uri for opened in affected]

    def world_changed(self) -> bool:
        """Whether the disk or the date has moved on since the last look."""
        day, self._day = self._day, self.workspace.options.today
        return self.workspace.refresh() or day != self._day

    def span(self, text: Text, where: types.Range) -> Span:
        return Span(*sorted(text.offset(p.line, p.character, self.encoding) for p in (where.start, where.end)))

    def range(self, text: Text, span: Span) -> types.Range:
        return types.Range(*(types.Position(*text.position(offset, self.encoding)) for offset in span))
