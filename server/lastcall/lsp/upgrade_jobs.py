"""Work on a project's dependencies and their newer releases. It runs in a child process, and may use the network."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from lastcall.lsp.jobs import Job, Progress, job_workspace
from lastcall.lsp.marks import Json, extent_of, range_of
from lastcall.model import Language, LastcallError
from lastcall.project.environment.inventory import Dependency, direct_dependencies
from lastcall.project.environment.runtimes import RUNTIMES
from lastcall.text import Encoding, Span
from lastcall.workspace.upgrades.download import Downloads
from lastcall.workspace.upgrades.outdated import Bump, outdated
from lastcall.workspace.upgrades.projects import projects_of
from lastcall.workspace.workspace import Workspace

_Report = Callable[[str, int, int | None], None]

_REPORT_SECONDS = 0.2


def dependencies(job: Job, encoding: Encoding) -> Iterator[list[Json]]:
    workspace = job_workspace(job)
    found = (direct_dependencies(workspace.environment, *project) for project in _projects(workspace, job))
    described = (_described(each, encoding) for own in found for each in own)
    yield list({(each["name"], each["uri"]): each for each in described}.values())


def versions(job: Job, name: str) -> Iterator[list[str]]:
    folder, language = _dependent(job, name)
    yield Downloads(job.options).versions(folder, name, language)


def download(job: Job, name: str, version: str) -> Iterator[Progress | Json]:
    folder, language = _dependent(job, name)

    def fetch(report: _Report) -> Json:
        def received(done: int, total: int | None) -> None:
            report(f"{done / 1e6:.1f} MB", done, total)

        report("Asking the index", 0, None)
        fetched = Downloads(job.options).fetch(folder, name, version, language, received)
        notes = [*fetched.notes, *(each.message for each in fetched.unchecked)]
        return {"version": fetched.release.version, "notes": notes}

    yield from _with_progress(fetch)


def bumps(job: Job, encoding: Encoding) -> Iterator[Progress | Json]:
    def described(bump: Bump) -> Json:
        counts = {"breaks": bump.breaks, "fixable": bump.fixable, "warns": bump.warns}
        words = {"latest": bump.latest, "verdict": bump.verdict, "note": bump.note}
        return _described(bump.dependency, encoding) | counts | words

    def look(report: _Report) -> Json:
        found = outdated(job.options, list(filter(Path.is_dir, job.folders)), Downloads(job.options), progress=report)
        return {"packages": [described(each) for each in sorted(found, key=Bump.rank)]}

    yield from _with_progress(look)


def _projects(workspace: Workspace, job: Job) -> list[tuple[Path, Language]]:
    paths = workspace.discover(filter(Path.is_dir, job.folders), [])
    return [(each.folder, each.language) for each in projects_of(workspace.files, paths)]


def _dependent(job: Job, name: str) -> tuple[Path, Language]:
    """The first project that depends on the package. No index is asked about any other name."""
    workspace = job_workspace(job)
    for folder, language in _projects(workspace, job):
        if name not in RUNTIMES.values() and workspace.environment.depends_on(folder, name, language):
            return folder, language
    raise LastcallError(f"No project in the workspace has {name} as a dependency.")


def _described(dependency: Dependency, encoding: Encoding) -> Json:
    requirement = dependency.requirements[0]
    text, uri = requirement.document.text, requirement.document.path.as_uri()
    # A requirement with no range has no span.
    start = max(text.data.lower().find(requirement.name.encode()), 0)
    where = range_of(extent_of(text, requirement.span or Span(start, start), encoding))
    return {"name": dependency.name, "current": dependency.version, "uri": uri, "range": where}


def _with_progress(work: Callable[[_Report], Json]) -> Iterator[Progress | Json]:
    """Yields the latest of the work's reports a few times a second, and then its result."""
    latest: list[Progress] = []

    def report(message: str, done: int, total: int | None) -> None:
        latest[:] = [Progress(message, done, total)]

    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(work, report)
        while wait([result], _REPORT_SECONDS).not_done:
            yield from list(latest)
        yield result.result()
