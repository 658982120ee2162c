"""For each direct dependency with a newer release, counts the uses that taking it would break."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

from lastcall.model import LastcallError
from lastcall.project.environment import Package
from lastcall.project.environment.dependencies import package_key
from lastcall.project.environment.inventory import Dependency, direct_dependencies
from lastcall.versions import is_older, is_version
from lastcall.workspace.settings import Options
from lastcall.workspace.upgrades.download import Downloads
from lastcall.workspace.upgrades.impact import Impact, Impacts, Seen
from lastcall.workspace.upgrades.metadata import UNTYPED
from lastcall.workspace.upgrades.moves import Move
from lastcall.workspace.upgrades.projects import ProjectFiles, projects_of
from lastcall.workspace.workspace import Workspace

_THREADS = 8
_VERDICTS: dict[Seen, str] = {"uses": "no use breaks", "imports": "no import breaks", "nothing": "not imported"}

# Takes what is being done, and how many dependencies are finished out of how many.
Progress = Callable[[str, int, int], None]


def _unseen(text: str, done: int, total: int) -> None:
    """Shows no progress."""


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
    seen: Seen = "uses"
    # How many of `breaks` are about installing the release, and no use.
    conflicts: int = 0

    @property
    def verdict(self) -> str:
        if self.breaks is None:
            return "not read"
        if uses := self.breaks - self.conflicts:
            return f"{uses} {'use breaks' if uses == 1 else 'uses break'}, {self.fixable} with a fix"
        verdict = _VERDICTS[self.seen]
        if self.conflicts:
            return f"{verdict}, but it conflicts"
        return f"{verdict}, {self.warns} newly {'warns' if self.warns == 1 else 'warn'}" if self.warns else verdict

    def rank(self) -> tuple[object, ...]:
        """Sorts what is free to take first, then by how much is left to do by hand."""
        breaks = self.breaks or 0
        by_hand = breaks - (self.fixable or 0)
        return (
            self.breaks is None,
            by_hand,
            breaks,
            self.warns or 0,
            list(_VERDICTS).index(self.seen),
            self.dependency.name,
        )


class _Ready(NamedTuple):
    """A dependency whose two releases are on disk."""

    dependency: Dependency
    projects: list[ProjectFiles]
    move: Move
    # The current release, if it had to be downloaded.
    old: list[Package]
    notes: list[str]


def outdated(
    options: Options,
    paths: Sequence[Path],
    downloads: Downloads,
    names: Sequence[str] = (),
    progress: Progress = _unseen,
) -> Iterator[Bump]:
    """Yields as the answers come. `paths` are files or folders, and `names` limit which dependencies are looked at."""
    workspace = Workspace(options)
    groups = _by_dependency(workspace, projects_of(workspace.files, workspace.discover(paths, [])), names)
    ready = []
    with ThreadPoolExecutor(_THREADS) as pool:
        try:
            jobs = [
                pool.submit(_get, downloads, each, own, _is_installed(workspace, each, own)) for each, own in groups
            ]
            for done, job in enumerate(as_completed(jobs), 1):
                progress("Downloading", done, len(jobs))
                if isinstance(found := job.result(), _Ready):
                    ready.append(found)
                elif found:
                    yield found
        except BaseException:
            downloads.cancel()
            pool.shutdown(cancel_futures=True)
            raise
    ready.sort(key=lambda each: each.move)
    impacts = Impacts(options, [(each.move, each.projects, each.old) for each in ready])
    for done, each in enumerate(ready, len(groups) - len(ready)):
        progress(f"Reading {each.move.name}", done, len(groups))
        bump = Bump(each.dependency, each.move.folder, each.move.new)
        if workspace.has_libraries(bump.folder):
            yield _counted(bump, impacts.of(each.move, each.projects, each.old), each.notes)
        else:
            yield bump._replace(note="The setting `libraries` is off.")


def _counted(bump: Bump, impact: Impact, notes: list[str]) -> Bump:
    bump = bump._replace(note=" ".join([*impact.conflicts, *impact.faults[:1], *notes[:1]]))
    breaks = impact.breaks + len(impact.conflicts)
    if impact.faults and not breaks:
        return bump
    if impact.seen == "imports":
        bump = bump._replace(note=f"{bump.note} {UNTYPED}".strip())
    bump = bump._replace(seen=impact.seen, conflicts=len(impact.conflicts))
    return bump._replace(breaks=breaks, fixable=impact.fixable, warns=impact.warns)


def _is_installed(workspace: Workspace, dependency: Dependency, projects: list[ProjectFiles]) -> bool:
    return workspace.environment.installed(projects[0].folder, dependency.name, dependency.language) is not None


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


def _get(
    downloads: Downloads, dependency: Dependency, projects: list[ProjectFiles], is_installed: bool
) -> _Ready | Bump | None:
    """Returns None if the dependency is up to date."""
    name, language, current, folder = dependency.name, dependency.language, dependency.version, projects[0].folder
    latest = None
    try:
        latest = downloads.latest(folder, name, language)
        if current is None or not is_version(current, language):
            raise LastcallError("It is not installed or locked, so its version is not known.")
        if not is_older(current, latest, language):
            return None
        new = downloads.fetch(folder, name, latest, language)
        old = [] if is_installed else [downloads.fetch(folder, name, current, language).release]
    except LastcallError as error:
        return Bump(dependency, folder, latest, note=str(error))
    move = Move(name, language, folder, current, latest)
    return _Ready(dependency, projects, move, old, [each.message for each in new.unchecked])
