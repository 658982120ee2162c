"""For each direct dependency with a newer release, counts the uses that taking it would break."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from lastcall.model import LastcallError, Problem
from lastcall.project.cache import Cache, digest
from lastcall.project.environment import Package
from lastcall.project.environment.dependencies import package_key
from lastcall.project.environment.inventory import Dependency, direct_dependencies
from lastcall.project.files import Files
from lastcall.versions import is_older, is_version
from lastcall.workspace.results import Results
from lastcall.workspace.settings import Options
from lastcall.workspace.targets import Targets
from lastcall.workspace.upgrades.conflicts import conflicts
from lastcall.workspace.upgrades.download import Downloads
from lastcall.workspace.upgrades.metadata import needs_of
from lastcall.workspace.upgrades.moves import Identity, Move, before_and_after
from lastcall.workspace.upgrades.projects import ProjectFiles, import_names, imported_names, projects_of
from lastcall.workspace.workspace import Workspace, readable

_THREADS = 8

# Takes what is being done, and how many dependencies are finished out of how many.
Progress = Callable[[str, int, int], None]


class Bump(NamedTuple):
    """The counts are None if the release or the code could not be read, and `note` then says why."""

    dependency: Dependency
    # A folder of the project that has it.
    folder: Path
    latest: str | None
    breaks: int | None = None
    fixable: int | None = None
    warns: int | None = None
    note: str = ""
    is_imported: bool = True

    @property
    def verdict(self) -> str:
        if self.breaks is None:
            return "not read"
        if self.breaks:
            return f"{self.breaks} {'use breaks' if self.breaks == 1 else 'uses break'}, {self.fixable} with a fix"
        if self.warns:
            return f"no use breaks, {self.warns} newly {'warns' if self.warns == 1 else 'warn'}"
        return "no use breaks" if self.is_imported else "not imported"

    def rank(self) -> tuple[object, ...]:
        """Sorts what is free to take first, then by how much is left to do by hand."""
        breaks = self.breaks or 0
        by_hand = breaks - (self.fixable or 0)
        return self.breaks is None, by_hand, breaks, self.warns or 0, not self.is_imported, self.dependency.name


class _Seen(NamedTuple):
    """What one run saw in one file."""

    # Each with whether it has a fix.
    findings: list[tuple[Identity, bool]]
    # Why the file, or a library that it uses, was not read.
    faults: list[str]


class _Ready(NamedTuple):
    move: Move
    # The current release, if it had to be downloaded.
    old: list[Package]
    notes: list[str]


def outdated(
    options: Options,
    paths: Sequence[Path],
    downloads: Downloads,
    names: Sequence[str] = (),
    progress: Progress | None = None,
) -> Iterator[Bump]:
    """Yields as the answers come. `paths` are files or folders, and `names` limit which dependencies are looked at."""
    workspace = Workspace(options)
    groups = _by_dependency(workspace, projects_of(workspace.files, workspace.discover(paths, [])), names)
    imports = cache(partial(imported_names, workspace.files))
    pool = ThreadPoolExecutor(_THREADS)
    try:
        jobs = {}
        for each, projects in groups:
            folder = projects[0].folder
            is_installed = workspace.environment.installed(folder, each.name, each.language) is not None
            jobs[pool.submit(_get, downloads, each, folder, is_installed)] = each, projects
        if progress:
            progress("Downloading", 0, len(jobs))
        for done, job in enumerate(as_completed(jobs)):
            found, (dependency, projects) = job.result(), jobs[job]
            if progress:
                progress(f"Reading {dependency.name}", done, len(jobs))
            if isinstance(found, _Ready):
                yield _judged(workspace, projects, imports, dependency, found)
            elif found:
                yield found
            if progress:
                progress("Downloading", done + 1, len(jobs))
    except BaseException:
        downloads.cancel()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _by_dependency(
    workspace: Workspace, projects: Sequence[ProjectFiles], names: Sequence[str]
) -> list[tuple[Dependency, list[ProjectFiles]]]:
    """Returns each package and version once, with the projects that have it."""
    groups: dict[object, tuple[Dependency, list[ProjectFiles]]] = {}
    unknown = set(names)
    for project in projects:
        for each in direct_dependencies(workspace.environment, project.folder, project.language):
            named = {name for name in names if package_key(name, each.language) == each.name}
            unknown -= named
            if named or not names:
                groups.setdefault((each.name, each.language, each.version), (each, []))[1].append(project)
    if unknown:
        raise LastcallError(f'No direct dependency is named "{min(unknown)}".')
    return list(groups.values())


def _get(downloads: Downloads, dependency: Dependency, folder: Path, is_installed: bool) -> _Ready | Bump | None:
    """Returns None if the dependency is up to date."""
    name, language, current = dependency.name, dependency.language, dependency.version
    latest = None
    try:
        latest = downloads.latest(folder, name, language)
        if current is None or not is_version(current, language):
            return Bump(dependency, folder, latest, note="It is not installed or locked, so its version is not known.")
        if not is_older(current, latest, language):
            return None
        new = downloads.fetch(folder, name, latest, language)
        old = [] if is_installed else [downloads.fetch(folder, name, current, language).release]
    except LastcallError as error:
        return Bump(dependency, folder, latest, note=str(error))
    return _Ready(Move(name, language, folder, current, latest), old, [each.message for each in new.unchecked])


def _judged(
    workspace: Workspace,
    projects: Sequence[ProjectFiles],
    imports: Callable[[Path], set[str]],
    dependency: Dependency,
    ready: _Ready,
) -> Bump:
    move = ready.move
    if not workspace.has_libraries(move.folder):
        return Bump(dependency, move.folder, move.new, note="The setting `libraries` is off.")
    before, after = (Workspace(each) for each in before_and_after(workspace.options, [move], ready.old))
    names = {name for project in projects for name in _names_affected(after, project)}
    importing = [path for project in projects for path in project.paths if names & imports(path)]
    paths = _with_importers(workspace, importing, projects)
    seen_after = _seen(after, paths)
    seen_before = _seen(before, [path for path in paths if seen_after[path].findings])
    caused = [
        (identity[2], has_fix)
        for path, seen in seen_before.items()
        for identity, has_fix in seen_after[path].findings
        if identity not in dict(seen.findings)
    ]
    in_the_way = [finding.message.partition(": ")[2] for _, finding in conflicts(after, projects)]
    broken = [has_fix for status, has_fix in caused if status == "removed"] + [False] * len(in_the_way)
    faults = list(dict.fromkeys(fault for seen in seen_after.values() for fault in seen.faults))
    note = " ".join([*in_the_way, *faults[:1], *ready.notes[:1]])
    if faults and not broken:
        return Bump(dependency, move.folder, move.new, note=note)
    warns = sum(status != "removed" for status, _ in caused)
    return Bump(dependency, move.folder, move.new, len(broken), sum(broken), warns, note, is_imported=bool(importing))


def _names_affected(workspace: Workspace, project: ProjectFiles) -> Iterator[str]:
    """Yields the import names of the releases that change, and of the direct dependencies that build on them."""
    (folder, language, _), environment = project, workspace.environment
    target = Targets(environment, workspace.options).of(folder, language)
    changed = target.releases if target else {}
    for name in changed.keys() | environment.dependencies.declared(folder, language):
        installed = environment.installed(folder, name, language)
        needs = needs_of(workspace.files, installed, about=changed) if installed else None
        if name in changed or (needs and not changed.keys().isdisjoint(needs.packages | needs.peers)):
            for package in filter(None, (installed, changed.get(name))):
                yield from import_names(workspace.files, package)


def _with_importers(workspace: Workspace, paths: list[Path], projects: Sequence[ProjectFiles]) -> list[Path]:
    """A value of a library can reach any file that imports, however indirectly, one of these."""
    everything = {path for project in projects for path in project.paths}
    found, pending, environment = set(paths), list(paths), workspace.environment
    with suppress(LastcallError):
        while pending and len(found) < len(everything):
            path = pending.pop()
            importers = environment.importers(environment.project_root(path.parent), path, projects[0].language)
            pending += everything.intersection(importers) - found
            found.update(pending)
        return sorted(found)
    return sorted(everything)


def _seen(workspace: Workspace, paths: Sequence[Path]) -> dict[Path, _Seen]:
    """A file is not read again while the cache has a true answer for it."""
    options, cache = workspace.options, Cache() if workspace.options.uses_cache else None
    locations = {workspace.environment.location(path.parent, "python") for path in paths}
    key = digest(b"outdated", os.fsencode(repr((options, paths[:1], sorted(map(str, locations))))))
    results = (cache.get(key, Results[_Seen]) if cache else None) or Results()
    results = results.still_true(Files())
    found = {path: seen for path in paths if (seen := results.get(path))}
    unknown = [path for path in paths if path not in found]
    for path in unknown:
        found[path] = _read(workspace, path)
        results.put(path, None if found[path].faults else found[path], workspace.inputs(path))
    workspace.shut_down()
    if cache and unknown:
        cache.put(key, results)
    return found


def _read(workspace: Workspace, path: Path) -> _Seen:
    problems: list[Problem] = []
    analysis = readable(workspace, path, problems)
    seen = _Seen([], [f"{problem.path.name}: {problem.message}" for problem in problems])
    if analysis:
        seen.faults.extend(each.message for each in analysis.unchecked if each.kind in ("library", "target"))
        for each in analysis.findings:
            if each.severity != "hint":
                has_fix = each.status == "removed" and analysis.grade(each) is not None
                seen.findings.append(((each.rule.code, each.symbol, each.status), has_fix))
    return seen
