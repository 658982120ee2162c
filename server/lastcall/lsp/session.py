"""The server's state: the workspace folders, the open documents, and their latest analyses."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import get_args

from lsprotocol import types

from lastcall.analysis.findings import Analysis
from lastcall.lsp.documents import OpenDocument, OpenNotebook, path_of
from lastcall.lsp.jobs import Conflicts, Job
from lastcall.lsp.marks import (
    Json,
    Mark,
    extent_of,
    failure_to_check,
    finding_marks,
    mistake_marks,
    moved_marks,
    problem_marks,
    range_of,
)
from lastcall.lsp.stale_trees import StaleTrees
from lastcall.model import Language, LastcallError
from lastcall.packs.ruleset import RuleSet
from lastcall.project.disk import read_text
from lastcall.project.walk import repository_root, walk
from lastcall.syntax import open_document
from lastcall.syntax.manifest.base import Manifest
from lastcall.syntax.source import Source
from lastcall.text import Edit, Encoding, Span, Text
from lastcall.workspace.configurations import Configuration
from lastcall.workspace.workspace import Workspace

_SUFFIXES = {
    "python": ".py",
    "typescript": ".ts",
    "typescriptreact": ".tsx",
    "javascript": ".js",
    "javascriptreact": ".jsx",
    "vue": ".vue",
    "svelte": ".svelte",
}
# A key changes no more than this, apart from white space: a bracket may come with its partner.
_KEY_CHARACTERS = 2
_INSTALLED = frozenset({"node_modules", "site-packages", "dist-packages"})


def _has_rules(analysis: Analysis) -> bool:
    """Any JSON or TOML file may be opened, but most are nobody's manifest."""
    return not isinstance(analysis.document, Manifest) or analysis.document.path.name in analysis.rules.by_file


def _is_listed(path: Path, folders: list[Path]) -> bool:
    """A file that is not saved yet goes by its folder."""
    if not _INSTALLED.isdisjoint(path.parts):
        return False
    saved = next(each for each in (path, *path.parents) if os.path.lexists(each))
    roots = (folder for folder in folders if path.is_relative_to(folder))
    root = max(roots, default=None) or repository_root(path.parent) or path.parent
    # A scan follows no link, but a file behind one is still the user's own.
    way = [each for each in (saved, *saved.parents) if each != root and each.is_relative_to(root)]
    last = next((each for each in reversed(way) if each.is_symlink()), saved)
    return not way or last in walk(root, [], links=True, toward=last)


class Session:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.encoding: Encoding = "utf-16"
        self.folders: list[Path] = []
        self.scans = True
        # Whether a library is being read for an open document.
        self.is_reading = False
        # Emacs keeps LF in the buffer of a CRLF file, and would show a CR that is sent to it as a character.
        self.client_hides_cr = False
        self.documents: dict[str, OpenDocument] = {}
        self._stale_trees = StaleTrees()
        self._conflicts: Conflicts = {}
        self._day = workspace.options.today

    def open(self, item: types.TextDocumentItem) -> OpenDocument | None:
        path = path_of(item.uri)
        if path.suffix == ".ipynb":
            if path.is_absolute() or item.language_id != "python":
                return None
            # One cell, from a client that cannot send whole notebooks.
            path = path.with_suffix(".py")
        document = open_document(path, Text.of(item.text), _SUFFIXES.get(item.language_id))
        if document is None:
            return None
        if path.is_absolute() and "\n" in item.text and "\r" not in item.text:
            with suppress(LastcallError):
                self.client_hides_cr |= str(read_text(path)) == item.text.replace("\n", "\r\n")
        self.add(OpenDocument(item.uri, item.version, document))
        return self.documents[item.uri]

    def add(self, opened: OpenDocument) -> None:
        self.documents[opened.uri] = opened
        opened.was_on_disk = opened.path.is_absolute() and os.path.isfile(opened.path)  # noqa: PTH113
        self.workspace.put(opened.document)

    def change(self, opened: OpenDocument, edit: Edit) -> bool:
        """Apply the edit, and move the marks along. Returns whether it is as small as a key's."""
        before = opened.document.text
        opened.document, opened.is_edited = opened.document.edited([edit]), True
        opened.marks = moved_marks(opened.marks, before, opened.document.text, edit, self.encoding)
        self.workspace.put(opened.document)
        return max(len(before[edit.span].strip()), len(edit.text.strip())) <= _KEY_CHARACTERS

    def edit_of(self, text: Text, change: types.TextDocumentContentChangeEvent) -> Edit:
        if isinstance(change, types.TextDocumentContentChangePartial):
            return Edit(*self._span_in(text, change.range), change.text)
        return text.narrowed(Edit(0, len(text.data), change.text))

    def close(self, opened: OpenDocument) -> None:
        del self.documents[opened.uri]
        if twin := self.opened_at(opened.path):
            self.workspace.put(twin.document)
        else:
            self.workspace.close(opened.path)

    def opened_at(self, path: Path) -> OpenDocument | None:
        return next((opened for opened in self.documents.values() if opened.path == path), None)

    def is_in_project(self, opened: OpenDocument) -> bool:
        """False for a dependency's file, and for one that git ignores."""
        if opened.is_listed is None:
            opened.is_listed = not opened.path.is_absolute() or _is_listed(opened.path, self.folders)
        return opened.is_listed

    def find(self, uri: str) -> OpenDocument | None:
        """The document with this URI, or the notebook with this cell."""
        notebooks = (opened for opened in self.documents.values() if isinstance(opened, OpenNotebook))
        return self.documents.get(uri) or next((n for n in notebooks if any(p.uri == uri for p in n.parts())), None)

    def analysis(self, uri: str) -> Analysis | None:
        opened = self.find(uri)
        if opened is None:
            return None
        # Two URIs can name one path, each with a text of its own.
        if self.workspace.files.buffers[opened.path] is not opened.document:
            self.workspace.put(opened.document)
        if not opened.is_analysed:
            self._analyse(opened)
        return opened.analysis

    def marks_by_uri(self, opened: OpenDocument) -> dict[str, list[Mark]]:
        """Those of an analysis that is up to date."""
        self.analysis(opened.uri)
        return opened.marks_by_uri(opened.marks)

    def outdate(self, changed: Path | None = None) -> None:
        """Drop the analyses that a change to one file, or else to anything, may affect."""
        for opened in self.documents.values():
            if changed in (None, opened.path) or (changed and self.workspace.is_affected_by(opened.path, changed)):
                opened.outdate()

    def set_conflicts(self, conflicts: Conflicts) -> None:
        for opened in self.documents.values():
            if conflicts.get(opened.path) != self._conflicts.get(opened.path):
                opened.outdate()
        self._conflicts = conflicts

    def world_changed(self) -> bool:
        """Whether the disk or the date has moved on since the last look."""
        day, self._day = self._day, self.workspace.options.today
        return self.workspace.refresh() or day != self._day

    def folders_in_use(self) -> list[Path]:
        """The workspace folders, and those of the open documents."""
        return list(dict.fromkeys([*self.folders, *(opened.path.parent for opened in self.documents.values())]))

    def configurations(self) -> list[Configuration]:
        return [self.workspace.configuration(folder) for folder in self.folders_in_use() or [Path()]]

    def depends_on(self, name: str) -> bool:
        environment = self.workspace.environment
        return any(environment.depends_on(f, name, each) for f in self.folders_in_use() for each in get_args(Language))

    def environments(self) -> list[Json]:
        """Where libraries are read from, for the workspace folders and the open documents."""
        wanted: list[tuple[Path, Language]] = [(folder, each) for folder in self.folders for each in get_args(Language)]
        for opened in self.documents.values():
            if isinstance(opened.document, Source):
                wanted.append((opened.path.parent, opened.document.language))
        found = {(language, self.workspace.environment.location(folder, language)) for folder, language in wanted}
        located = sorted((language, path) for language, path in found if path)
        return [{"language": language, "uri": path.as_uri()} for language, path in located]

    def holds_environment(self, chosen: Path) -> bool:
        """False if the look-up passes over the user's choice, and goes on to the usual places."""
        chosen = Path(os.path.abspath(chosen))  # noqa: PTH100
        found = filter(None, (self.workspace.environment.location(chosen, each) for each in get_args(Language)))
        # An interpreter lies up to two levels below its environment, and site-packages three.
        return self.workspace.files.exists(chosen) and any(
            each.is_relative_to(chosen) or each in chosen.parents[:3] for each in found
        )

    def rules(self) -> RuleSet:
        return RuleSet({pack.name: pack for each in self.configurations() for pack in each.rules.packs}.values())

    def job(self) -> Job:
        options = replace(self.workspace.options, fixed_day=self.workspace.options.today)
        on_disk = (opened for opened in self.documents.values() if opened.path.is_absolute())
        return Job(options, self.folders, {each.path: each.document.text.data for each in on_disk if each.is_unsaved})

    def span(self, uri: str, where: types.Range) -> Span:
        """Where a range of an open file or cell lies in the text that is analysed."""
        text, part = self._part(uri)
        start, end = self._span_in(text, where, text.line_of(part.start))
        return Span(min(start, part.end), min(end, part.end))

    def range(self, uri: str, span: Span) -> Json:
        text, part = self._part(uri)
        line, column, end_line, end_column = extent_of(text, span, self.encoding)
        first_line = text.line_of(part.start)
        return range_of((line - first_line, column, end_line - first_line, end_column))

    def _part(self, uri: str) -> tuple[Text, Span]:
        opened = self.find(uri)
        assert opened
        return opened.document.text, next((part.span for part in opened.parts() if part.uri == uri), Span(0, 0))

    def _span_in(self, text: Text, where: types.Range, first_line: int = 0) -> Span:
        ends = (text.offset(first_line + end.line, end.character, self.encoding) for end in (where.start, where.end))
        return Span(*sorted(ends))

    def _analyse(self, opened: OpenDocument) -> None:
        document, encoding = opened.document, self.encoding
        self._stale_trees.add(len(document.text.data))
        try:
            analysis = self.workspace.analyse(opened.path)
            problems = analysis.problems if analysis and _has_rules(analysis) else []
        except Exception as error:
            analysis, problems = None, [failure_to_check(opened.path, error)]
        marks = finding_marks(self.workspace, analysis, encoding) if analysis else []
        marks += problem_marks(problems, document, "warning", encoding)
        if opened.path.suffix == ".toml":
            marks += mistake_marks(self.workspace, encoding).get(opened.path, [])
        if opened.path in self._conflicts:
            data, conflicts = self._conflicts[opened.path]
            edit = Text(data).narrowed(Edit(0, len(data), str(document.text)))
            marks += (
                conflicts
                if data == document.text.data
                else moved_marks(conflicts, Text(data), document.text, edit, encoding)
            )
        opened.analysis, opened.marks, opened.is_analysed = analysis, marks, True
