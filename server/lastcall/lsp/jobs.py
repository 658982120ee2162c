"""Work on whole folders. It runs in a child process, so that it cannot hold up a keystroke."""

import os
import pickle
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lastcall.analysis.findings import Analysis, Finding
from lastcall.analysis.fix_all import all_fixes, fix_all, is_far_reaching, safe_fixes
from lastcall.lsp.marks import Mark, failure_to_check, finding_marks, marks_by_file, mistake_marks, problem_marks
from lastcall.model import FileEdits, Fix, Problem
from lastcall.project.files import Files
from lastcall.report.pages import rule_page
from lastcall.syntax import open_document
from lastcall.text import Encoding, Text
from lastcall.workspace.plugins import plugin_root
from lastcall.workspace.results import Results
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import SettledFork, Workspace, readable

_REPORT_SECONDS = 0.25

# The times and size of each of some files, or None.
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
    # What changes when a package is installed or removed. Editors do not watch there.
    installed: Stamps


class Linked(NamedTuple):
    """A fix that breaks the code if only some of it is applied: its share of the edits to each file."""

    title: str
    changes: list[FileEdits]


def saved_stamp(path: Path) -> object:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


class _Memory(NamedTuple):
    """`premises` bear on every file."""

    premises: object
    results: Results[list[Mark]]
    warnings: list[Problem]


def _workspace(job: Job) -> Workspace:
    documents = (open_document(path, Text(data)) for path, data in job.unsaved.items())
    return Workspace(job.options, Files(buffers={document.path: document for document in documents if document}))


def scan(job: Job, encoding: Encoding, memory: bytes) -> Iterator[Progress | Checked | Scanned]:
    workspace = _workspace(job)
    paths = workspace.discover(filter(Path.is_dir, job.folders), [])
    for folder in job.folders:
        workspace.configuration(folder)
    plugin_folders = {folder for folder in {path.parent for path in paths} if _is_in_plugin(workspace, folder)}
    mistakes = mistake_marks(workspace, encoding)

    installed = _install_stamps(workspace, {*job.folders, *(path.parent for path in paths)})
    premises = (job.options, job.options.today, paths, installed)
    last: _Memory | None = pickle.loads(memory) if memory else None
    results = last.results.still_true(workspace.files) if last and last.premises == premises else Results()
    warnings = last.warnings if last and results.kept else []

    reported = time.monotonic()
    try:
        for done, path in enumerate(paths):
            found = results.get(path)
            if found is None:
                found = _checked(workspace, path, encoding, path.parent in plugin_folders)
                results.put(path, found, workspace.inputs(path))
            if marks := found + mistakes.pop(path, []):
                yield Checked(path, marks)
            if time.monotonic() - reported > _REPORT_SECONDS:
                reported = time.monotonic()
                yield Progress(done + 1, len(paths))
    finally:
        workspace.shut_down()
    warnings = list(dict.fromkeys([*warnings, *workspace.environment.warnings]))
    mistakes = marks_by_file(workspace, warnings, "warning", encoding) | mistakes
    yield from (Checked(path, marks) for path, marks in mistakes.items())
    evidence = set(map(os.path.normcase, results.evidence()))
    yield Scanned(pickle.dumps(_Memory(premises, results, warnings)), evidence, installed)


def fix(job: Job, review: bool) -> Iterator[FileEdits | Linked]:
    workspace = _workspace(job)
    fixes: dict[Finding, Fix] = {}

    def wanted(analysis: Analysis, finding: Finding) -> bool:
        found = analysis.fix(finding) if (all_fixes if review else safe_fixes)(analysis, finding) else None
        if not isinstance(found, Fix):
            return False
        fixes[finding] = found
        return not any(workspace.configuration(c.path.parent).settings.excludes(c.path) for c in found.changes)

    try:
        paths = workspace.discover(filter(Path.is_dir, job.folders), [])
        fixed = fix_all(SettledFork(workspace), paths, wanted)
    finally:
        workspace.shut_down()
    yield from fixed.changes
    merged = {change.path: change for change in fixed.changes}
    for finding in fixed.findings:
        title, changes = fixes[finding].title, fixes[finding].changes
        if len(changes) > 1 or is_far_reaching(finding):
            yield Linked(title, [_share(merged[own.path], own) for own in changes if own.path in merged])


def explain(job: Job, path: Path, code: str) -> Iterator[str]:
    """The page of a rule that exists only as a finding in this file."""
    workspace = _workspace(job)
    try:
        analysis = readable(workspace, path, [])
    finally:
        workspace.shut_down()
    rules = [finding.rule for finding in analysis.findings if finding.rule.code == code] if analysis else []
    if rules:
        yield rule_page(rules[:1], job.options.today)


def _install_stamps(workspace: Workspace, folders: set[Path]) -> Stamps:
    """In node_modules, an upgrade may touch only a scope's folder, or the package manager's hidden record."""
    paths = {path for folder in folders for path in workspace.environment.install_paths(folder)}
    names = workspace.files.disk.names
    paths |= {path / name for path in paths for name in names(path) if name.startswith(("@", ".package", ".modules"))}
    return {path: saved_stamp(path) for path in paths}


def _share(merged: FileEdits, own: FileEdits) -> FileEdits:
    """The merged edits that one fix may have a part in: all of them, if it was made for a text in between."""
    if own.before.data != merged.before.data:
        return merged
    edits = tuple(edit for edit in merged.edits if any(edit.span.touches(each.span) for each in own.edits))
    return FileEdits(merged.path, merged.before, edits)


def _checked(workspace: Workspace, path: Path, encoding: Encoding, in_plugin: bool) -> list[Mark]:
    try:
        analysis = workspace.settled(path)
        problems = analysis.problems if analysis else []
    except Exception as error:
        analysis, problems = None, [failure_to_check(path, error)]
    marks = finding_marks(workspace, analysis, encoding) if analysis else []
    # Outside a plugin, nobody wants to hear that some file cannot be read.
    return marks + problem_marks(problems if in_plugin else [], None, "warning", encoding)


def _is_in_plugin(workspace: Workspace, folder: Path) -> bool:
    packs = workspace.configuration(folder).rules.packs
    return any(not pack.built_in or plugin_root(workspace.files, folder, pack) for pack in packs)
