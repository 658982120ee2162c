"""Work on whole folders. It runs in a child process, so that it cannot hold up a keystroke."""

import os
import pickle
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple, get_args

from lastcall.analysis.findings import Analysis, Finding
from lastcall.analysis.fix_all import all_fixes, fix_all, safe_fixes
from lastcall.lsp.cautions import read_only_reason, version_notes
from lastcall.lsp.links import Linked, linked
from lastcall.lsp.marks import (
    Mark,
    failure_to_check,
    finding_marks,
    mark_of,
    marks_by_file,
    mistake_marks,
    problem_marks,
)
from lastcall.model import FileEdits, Fix, Language, Problem, Unchecked
from lastcall.project.files import Files
from lastcall.project.stamps import END_OF, file_stamp
from lastcall.report.pages import rule_page
from lastcall.syntax import open_document
from lastcall.text import Encoding, Text
from lastcall.workspace.plugins import plugin_root
from lastcall.workspace.results import Inputs, Results
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import SettledFork, Workspace, readable

_REPORT_SECONDS = 0.25


# What keeps a target from being installed shows in no one file's analysis. By file: its text then, and the marks.
Conflicts = dict[Path, tuple[bytes, list[Mark]]]


class Job(NamedTuple):
    options: Options
    folders: list[Path]
    unsaved: dict[Path, bytes]


class Progress(NamedTuple):
    message: str
    done: int
    total: int | None


@dataclass(frozen=True)
class MissingTarget(Unchecked):
    version: str


class Checked(NamedTuple):
    path: Path
    marks: list[Mark]


class Scanned(NamedTuple):
    # Lets the next scan skip what has not changed. The server keeps it unopened.
    memory: bytes
    # The files that findings in other files rest on.
    evidence: set[str]
    # What changes when a package is installed or removed. Editors do not watch there.
    installed: dict[Path, str]
    unchecked: list[Unchecked]
    conflicts: Conflicts


class _Result(NamedTuple):
    marks: list[Mark]
    unchecked: list[Unchecked]


class _Memory(NamedTuple):
    """`premises` bear on every file."""

    premises: object
    results: Results[_Result]
    warnings: list[Problem]


def job_workspace(job: Job) -> Workspace:
    documents = (open_document(path, Text(data)) for path, data in job.unsaved.items())
    return Workspace(job.options, Files(buffers={document.path: document for document in documents if document}))


def scan(job: Job, encoding: Encoding, memory: bytes) -> Iterator[Progress | Checked | Scanned]:
    workspace = job_workspace(job)
    paths = workspace.discover(filter(Path.is_dir, job.folders), [])
    for folder in job.folders:
        workspace.configuration(folder)
    plugin_folders = {folder for folder in {path.parent for path in paths} if _is_in_plugin(workspace, folder)}
    in_the_way, mistakes = _conflicts(workspace, paths, encoding), mistake_marks(workspace, encoding)
    for path, (_, marks) in in_the_way.items():
        mistakes.setdefault(path, []).extend(marks)

    folders = {*job.folders, *(path.parent for path in paths)}
    installed, unchecked = _install_stamps(workspace, folders), dict.fromkeys(unread_targets(workspace, folders))
    premises = (replace(job.options, fixed_day=None), installed, set(unchecked))
    last: _Memory | None = pickle.loads(memory) if memory else None
    results = last.results.still_true(workspace.files) if last and last.premises == premises else Results()
    warnings = last.warnings if last and results.kept else []

    reported = time.monotonic()
    try:
        for done, path in enumerate(paths):
            found = results.get(path)
            if found is None:
                found = _checked(workspace, path, encoding, path.parent in plugin_folders)
                results.put(path, found, _for_today(workspace, workspace.inputs(path)))
            unchecked |= dict.fromkeys(found.unchecked)
            if marks := found.marks + mistakes.pop(path, []):
                yield Checked(path, marks)
            if time.monotonic() - reported > _REPORT_SECONDS:
                reported = time.monotonic()
                yield Progress(f"{done + 1}/{len(paths)} files", done + 1, len(paths))
    finally:
        workspace.shut_down()
    warnings = list(dict.fromkeys([*warnings, *workspace.environment.warnings]))
    unchecked |= dict.fromkeys(workspace.unchecked)
    mistakes = marks_by_file(workspace, warnings, "warning", encoding) | mistakes
    yield from (Checked(path, marks) for path, marks in mistakes.items())
    evidence = set(map(os.path.normcase, results.evidence()))
    yield Scanned(pickle.dumps(_Memory(premises, results, warnings)), evidence, installed, list(unchecked), in_the_way)


def fix(job: Job, review: bool) -> Iterator[FileEdits | Linked | str]:
    """Yields the changes, which of their edits belong together, and notes for the user."""
    workspace = job_workspace(job)
    held_back: dict[str, None] = {}

    def wanted(analysis: Analysis, finding: Finding) -> bool:
        found = analysis.fix(finding) if (all_fixes if review else safe_fixes)(analysis, finding) else None
        if not isinstance(found, Fix):
            return False
        if any(workspace.configuration(each.path.parent).settings.excludes(each.path) for each in found.changes):
            return False
        if reason := read_only_reason(found.changes):
            held_back[f"A fix was left out, since {reason}"] = None
        return reason is None

    try:
        analyses = (readable(workspace, path, []) for path in workspace.discover(filter(Path.is_dir, job.folders), []))
        chosen = [(each, found) for each in analyses if each for found in each.findings if wanted(each, found)]
        paths = dict.fromkeys(analysis.document.path for analysis, _ in chosen)
        changes = fix_all(SettledFork(workspace), paths, wanted).changes
    finally:
        workspace.shut_down()
    fixes = (analysis.fix(finding) for analysis, finding in chosen)
    yield from changes
    yield from linked((each for each in fixes if isinstance(each, Fix)), changes)
    yield from [*held_back, *version_notes(chosen)]


def unread_targets(workspace: Workspace, folders: Iterable[Path]) -> Iterator[Unchecked]:
    """The targets whose releases are not on disk."""
    for folder in folders:
        if workspace.options.settings.target or workspace.configuration(folder).settings.settings.target:
            for language in get_args(Language):
                for name, version in workspace.targets.unread(folder, language).items():
                    message = f"The target {name} {version} is not downloaded, so only announced removals are known."
                    yield MissingTarget("target", name, message, version)


def explain(job: Job, path: Path, code: str) -> Iterator[str]:
    """The page of a rule that exists only as a finding in this file."""
    workspace = job_workspace(job)
    try:
        analysis = readable(workspace, path, [])
    finally:
        workspace.shut_down()
    rules = [finding.rule for finding in analysis.findings if finding.rule.code == code] if analysis else []
    if rules:
        yield rule_page(rules[:1], job.options.today)


def _conflicts(workspace: Workspace, paths: list[Path], encoding: Encoding) -> Conflicts:
    # Only the child needs these.
    from lastcall.workspace.upgrades.conflicts import conflicts
    from lastcall.workspace.upgrades.projects import projects_of

    found: Conflicts = {}
    for document, finding in conflicts(workspace, projects_of(workspace.files, paths)):
        mark = mark_of(workspace, document, finding, encoding, is_in_baseline=False)
        found.setdefault(document.path, (document.text.data, []))[1].append(mark)
    return found


def _for_today(workspace: Workspace, inputs: Inputs) -> Inputs:
    """A mark that counts the days left holds for one day."""
    if any(name.startswith(END_OF) for name in inputs.reads):
        today = workspace.options.today
        inputs.reads.update(workspace.files.stamps(f"{END_OF}{day}" for day in (today - timedelta(days=1), today)))
    return inputs


def _install_stamps(workspace: Workspace, folders: set[Path]) -> dict[Path, str]:
    """In node_modules, an upgrade may touch only a scope's folder, or the package manager's hidden record."""
    paths = {path for folder in folders for path in workspace.environment.install_paths(folder)}
    names = workspace.files.disk.names
    paths |= {path / name for path in paths for name in names(path) if name.startswith(("@", ".package", ".modules"))}
    return {path: file_stamp(path) for path in paths}


def _checked(workspace: Workspace, path: Path, encoding: Encoding, in_plugin: bool) -> _Result:
    try:
        analysis = workspace.settled(path)
        problems = analysis.problems if analysis else []
    except Exception as error:
        analysis, problems = None, [failure_to_check(path, error)]
    marks = finding_marks(workspace, analysis, encoding) if analysis else []
    unchecked = list(analysis.unchecked) if analysis else []
    if in_plugin:
        return _Result(marks + problem_marks(problems, None, "warning", encoding), unchecked)
    # Outside a plugin, a file that cannot be read is not worth a place in the list of problems.
    return _Result(
        marks, unchecked + [Unchecked("file", str(path), f"{path.name}: {each.message}") for each in problems]
    )


def _is_in_plugin(workspace: Workspace, folder: Path) -> bool:
    packs = workspace.configuration(folder).rules.packs
    return any(not pack.built_in or plugin_root(workspace.files, folder, pack) for pack in packs)
