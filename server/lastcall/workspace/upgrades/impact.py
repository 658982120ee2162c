"""Counts what each of many moves would cause by itself, without reading the whole project once for each."""

import os
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Literal, NamedTuple

from lastcall.analysis.findings import Analysis
from lastcall.model import Problem
from lastcall.project.cache import Cache, digest
from lastcall.project.environment import Package
from lastcall.project.files import Files
from lastcall.project.memo import is_current
from lastcall.project.stamps import Stamps
from lastcall.workspace.settings import Options
from lastcall.workspace.targets import Target
from lastcall.workspace.upgrades.conflicts import conflicts
from lastcall.workspace.upgrades.metadata import is_described, needs_of
from lastcall.workspace.upgrades.moves import Move, before_and_after, identity
from lastcall.workspace.upgrades.projects import ProjectFiles, import_names, imported_names
from lastcall.workspace.workspace import Workspace, readable

# How much of a project's use of a package could be compared.
Seen = Literal["uses", "imports", "nothing"]
# A move, the projects that make it, and its old release if that is not installed.
_Plan = tuple[Move, Sequence[ProjectFiles], Sequence[Package]]


class Impact(NamedTuple):
    breaks: int
    fixable: int
    warns: int
    seen: Seen
    # What stands in the way of installing it.
    conflicts: list[str]
    # Why a file, or a library that it uses, was not read.
    faults: list[str]


class _FileOutcome(NamedTuple):
    # Those that a file has findings of.
    packages: set[str]
    faults: list[str]


class Impacts:
    def __init__(self, options: Options, plans: Sequence[_Plan]) -> None:
        self._options = options
        self._plans = plans
        self._cache = Cache() if options.uses_cache else None
        self._files = Files()
        self._imports = cache(partial(imported_names, self._files))

    def of(self, move: Move, projects: Sequence[ProjectFiles], old: Sequence[Package]) -> Impact:
        """The answer is kept until one of the project's files changes, or anything else that it read."""
        files = Files()
        before, after = (Workspace(each, files) for each in before_and_after(self._options, [move], old))
        location = after.environment.location(move.folder, move.language)
        code = self._files.stamps(str(path) for project in projects for path in project.paths)
        key = digest(b"impact", os.fsencode(repr((after.options, location, code))))
        kept = self._cache.get(key, tuple[Stamps, Impact]) if self._cache else None
        if kept and is_current(kept[0], self._files):
            return kept[1]
        impact = self._worked_out(move, projects, before, after)
        if self._cache and not impact.faults:
            self._cache.put(key, (files.stamps(files.disk.take_newly_read()), impact))
        return impact

    def _worked_out(self, move: Move, projects: Sequence[ProjectFiles], before: Workspace, after: Workspace) -> Impact:
        targets = after.targets
        found = {id(each): (each, folder) for folder, language, _ in projects if (each := targets.of(folder, language))}
        changed = {move.name}.union(*(target.releases for target, _ in found.values()))
        names = {name for target, folder in found.values() for name in _names_affected(after, target, folder, move)}
        releases = (target.releases.get(move.name) for target, _ in found.values())
        own_names = {name for each in releases if each for name in import_names(after.files, each)}
        everything = [path for project in projects for path in project.paths]
        importing = [path for path in everything if (names | own_names) & self._imports(path)]
        paths = [path for path in everything if names & self._imports(path) or changed & self._together[path].packages]
        faults = [fault for path in importing for fault in self._together[path].faults]
        breaks = fixable = warns = 0
        for path in paths:
            now = _read(after, path, faults)
            if now is None or not now.findings:
                continue
            then = _read(before, path, faults)
            known = set(map(identity, then.findings if then else ()))
            for finding in now.findings:
                if finding.severity == "hint" or identity(finding) in known:
                    continue
                if finding.status == "removed":
                    breaks += 1
                    fixable += now.grade(finding) is not None
                else:
                    warns += 1
        environments = [after.environment, *(target.environment for target, _ in found.values())]
        is_typed = all(is_described(each, move.folder, move.name, move.language) for each in environments)
        in_the_way = [finding.message.partition(": ")[2] for _, finding in conflicts(after, projects)]
        for workspace in (before, after):
            workspace.shut_down()
        seen: Seen = "nothing" if not (paths or importing) else "uses" if is_typed else "imports"
        return Impact(breaks, fixable, warns, seen, in_the_way, list(dict.fromkeys(faults)))

    @cached_property
    def _together(self) -> dict[Path, _FileOutcome]:
        """What each file shows with all moves made at once. Where that is nothing, one move alone seldom shows more."""
        moves, old = [move for move, _, _ in self._plans], [each for _, _, own in self._plans for each in own]
        workspace = Workspace(before_and_after(self._options, moves, old)[1])
        found = {}
        for path in sorted({path for _, projects, _ in self._plans for each in projects for path in each.paths}):
            faults: list[str] = []
            analysis = _read(workspace, path, faults)
            findings = analysis.findings if analysis else []
            packages = {workspace.versions(path.parent, each.rule.pack).package for each in findings}
            found[path] = _FileOutcome(packages, faults)
        workspace.shut_down()
        return found


def _names_affected(workspace: Workspace, target: Target, folder: Path, move: Move) -> Iterator[str]:
    """Yields the import names of what may fare otherwise when the move is made alone.

    Those are the releases that it brings, and the direct dependencies that build on any that changes.
    """
    environment, changed = workspace.environment, target.releases
    for name in changed.keys() | environment.dependencies.declared(folder, move.language):
        installed = environment.installed(folder, name, move.language)
        # npm gives each package its own version of what it needs.
        needs = needs_of(workspace.files, installed, about=changed) if installed and move.language == "python" else None
        if name != move.name and (name in changed or (needs and needs.packages)):
            for package in filter(None, (installed, changed.get(name))):
                yield from import_names(workspace.files, package)


def _read(workspace: Workspace, path: Path, faults: list[str]) -> Analysis | None:
    problems: list[Problem] = []
    analysis = readable(workspace, path, problems)
    faults += [f"{problem.path.name}: {problem.message}" for problem in problems]
    if analysis:
        faults += [each.message for each in analysis.unchecked if each.kind == "library"]
    return analysis
