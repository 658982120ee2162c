"""Work on whole folders. It runs in a child process, so that it cannot hold up a keystroke."""

import os
import pickle
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from lastcall.engine.analysis import Analysis, Finding
from lastcall.engine.fixall import all_fixes, fix_all, safe_fixes
from lastcall.languages import CODE_TYPES, open_document
from lastcall.languages.document import Document
from lastcall.lsp.marks import Mark, failure_to_check, finding_mark, mistake_marks, problem_marks
from lastcall.model import Change, Fix
from lastcall.text import Encoding, Text
from lastcall.workspace.files import Files
from lastcall.workspace.plugins import plugin_root
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace, readable

_REPORT_SECONDS = 0.25

# What each of some files was when it was read: an unsaved text's hash, a saved one's times and size, or None.
Stamps = dict[Path, object]


class Job(NamedTuple):
    options: Options
    folders: list[Path]
    unsaved: dict[Path, bytes]


class Progress(NamedTuple):
    done: int
    total: int


class Checked(NamedTuple):
    path: Path
    marks: list[Mark]


class Scanned(NamedTuple):
    # Lets the next scan skip what has not changed. The server keeps it unopened.
    memory: bytes
    # The files that findings in other files rest on.
    evidence: set[str]
    has_plugin: bool


class WatchedFiles(Files):
    """Notes which files are asked for."""

    def __init__(self, unsaved: dict[Path, bytes]) -> None:
        documents = (open_document(path, Text(data)) for path, data in unsaved.items())
        super().__init__(buffers={document.path: document for document in documents if document})
        self.code: Stamps = {}
        self.other: Stamps = {}
        self._stamps: Stamps = {path: blake2b(data).digest() for path, data in unsaved.items()}

    def exists(self, path: Path) -> bool:
        self._note(path)
        return super().exists(path)

    def text(self, path: Path) -> Text:
        self._note(path)
        return super().text(path)

    def document(self, path: Path) -> Document | None:
        self._note(path)
        return super().document(path)

    def are_unchanged(self, stamps: Stamps) -> bool:
        return all(self.stamp(path) == stamp for path, stamp in stamps.items())

    def _note(self, path: Path) -> None:
        (self.code if path.suffix in CODE_TYPES else self.other)[path] = self.stamp(path)

    def stamp(self, path: Path) -> object:
        if path not in self._stamps:
            try:
                status = path.stat()
                self._stamps[path] = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
            except (OSError, ValueError):
                self._stamps[path] = None
        return self._stamps[path]


class _Result(NamedTuple):
    """A file's marks, with the code that they rest on. What an inquiry reads counts only once it is saved."""

    read: Stamps
    inquired: Stamps
    marks: list[Mark]


@dataclass
class _Memory:
    """`premises` and `manifests` bear on every file."""

    premises: object = None
    manifests: Stamps = field(default_factory=dict)
    results: dict[Path, _Result] = field(default_factory=dict)


def scan(job: Job, encoding: Encoding, memory: bytes) -> Iterator[Progress | Checked | Scanned]:
    files = WatchedFiles(job.unsaved)
    workspace = Workspace(job.options, files)
    paths = workspace.discover(filter(Path.is_dir, job.folders), [])
    for folder in job.folders:
        workspace.configuration(folder)
    plugin_folders = {folder for folder in {path.parent for path in paths} if _is_in_plugin(workspace, folder)}
    mistakes = mistake_marks(workspace, encoding)

    last: _Memory = pickle.loads(memory) if memory else _Memory()
    new = _Memory((job.options, paths), files.other)
    has_new_manifest = not files.other.keys() <= last.manifests.keys()
    if last.premises == new.premises and files.are_unchanged(last.manifests) and not has_new_manifest:
        files.other.update(last.manifests)
    else:
        last.results.clear()

    reported = time.monotonic()
    try:
        for done, path in enumerate(paths):
            result = last.results.get(path)
            if result is None or not files.are_unchanged(result.read | result.inquired):
                result = _checked(workspace, files, path, paths, encoding, path.parent in plugin_folders)
            new.results[path] = result
            if marks := result.marks + mistakes.pop(path, []):
                yield Checked(path, marks)
            if time.monotonic() - reported > _REPORT_SECONDS:
                reported = time.monotonic()
                yield Progress(done + 1, len(paths))
    finally:
        workspace.shut_down()
    yield from (Checked(path, marks) for path, marks in mistakes.items())
    evidence = {os.fspath(read) for path, result in new.results.items() for read in result.read if read != path}
    evidence |= {os.fspath(path) for path, stamp in files.other.items() if stamp}
    yield Scanned(pickle.dumps(new), evidence, bool(plugin_folders))


def fix(job: Job, review: bool) -> Iterator[Change]:
    workspace = Workspace(job.options, WatchedFiles(job.unsaved))

    def wanted(analysis: Analysis, finding: Finding) -> bool:
        found = analysis.fix(finding) if (all_fixes if review else safe_fixes)(analysis, finding) else None
        paths = [change.path for change in found.changes] if isinstance(found, Fix) else []
        return bool(paths) and not any(workspace.configuration(p.parent).settings.excludes(p) for p in paths)

    try:
        paths = workspace.discover(filter(Path.is_dir, job.folders), [])
        analyses = (readable(workspace, path, []) for path in paths)
        paths = [analysis.document.path for analysis in analyses if analysis and analysis.findings]
        yield from fix_all(workspace.fork(), paths, wanted).changes
    finally:
        workspace.shut_down()


def _checked(
    workspace: Workspace, files: WatchedFiles, path: Path, paths: list[Path], encoding: Encoding, in_plugin: bool
) -> _Result:
    files.code, inquired = {}, {}
    try:
        analysis = workspace.analyse(path)
        while inquiry := workspace.inquiry(path):
            # An inquiry reads files of its own choice.
            inquired = {other: files.stamp(other) for other in paths if other.suffix == path.suffix}
            analysis = workspace.analyse(path) if inquiry() else analysis
        problems = analysis.problems if analysis else []
    except Exception as error:
        analysis, problems = None, [failure_to_check(path, error)]
    marks = [finding_mark(found, analysis.document.text, encoding) for found in analysis.findings] if analysis else []
    # Outside a plugin, nobody wants to hear that some file cannot be read.
    marks += problem_marks(problems if in_plugin else [], None, "warning", encoding)
    return _Result(files.code, inquired, marks)


def _is_in_plugin(workspace: Workspace, folder: Path) -> bool:
    packs = workspace.configuration(folder).rules.packs
    return any(not pack.built_in or plugin_root(workspace.files, folder, pack) for pack in packs)
