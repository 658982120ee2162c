"""Says what a run looked at and what it could not, so that "No findings" is never bare."""

from collections.abc import Iterator
from pathlib import Path

from lastcall.cli.run import Run
from lastcall.model import Language
from lastcall.packs.rules import Pack
from lastcall.project.environment.requirements import PYTHON
from lastcall.report.records import shown_path
from lastcall.report.words import counted, listing
from lastcall.workspace.versions import PackVersions

_SHOWN = 6


def coverage(job: Run) -> str:
    sources = list(dict.fromkeys([*_packs(job), *_environments(job)]))
    if len(sources) > _SHOWN:
        sources[_SHOWN - 1 :] = [f"{len(sources) - _SHOWN + 1} more"]
    text = f"Checked {counted(len(job.paths) - len(job.unread_files), 'file')}"
    text += f" against {listing(sources)}." if sources else ", and the project uses nothing that has a pack."
    if job.unread_files:
        text += f" {counted(len(job.unread_files), 'file')} could not be checked."
    return text if job.paths else "Checked 0 files."


def blind_spots(job: Run) -> Iterator[str]:
    if not job.paths:
        yield "No Python, TypeScript or JavaScript file was found. Check the path, .gitignore and `exclude`."
    causes: dict[str, list[Path]] = {}
    for folder, language in _with_libraries(job):
        if cause := job.workspace.environment.missing(folder, language):
            causes.setdefault(cause, []).append(folder)
    if causes:
        folders = sorted({shown_path(folder) for own in causes.values() for folder in own})
        is_partial = any(_environments(job))
        where = f" in {folders[0]}{' and elsewhere' if len(folders) > 1 else ''}" if is_partial else ""
        yield f"Installed libraries were not checked{where}: {listing(list(causes))}."


def _packs(job: Run) -> Iterator[str]:
    for folder, language in job.projects:
        for pack in job.workspace.configuration(folder).rules.packs:
            if pack.language == language and pack.name != "lastcall":
                versions = job.workspace.versions(folder, pack)
                if not pack.built_in or pack.name in (PYTHON, *job.reported_packs) or versions.is_used:
                    yield _described(pack, versions)


def _described(pack: Pack, versions: PackVersions) -> str:
    if current := versions.current:
        version = current.cap.version if current.cap.is_included else current.cap
        return f"{pack.title} {version} ({current.origin})"
    return f"{pack.title} (rules up to {pack.checked_against})" if pack.checked_against else pack.title


def _environments(job: Run) -> Iterator[str]:
    for folder, language in _with_libraries(job):
        if location := job.workspace.environment.location(folder, language):
            yield f"the libraries in {shown_path(location) if location.is_relative_to(Path.cwd()) else location}"


def _with_libraries(job: Run) -> Iterator[tuple[Path, Language]]:
    return ((folder, language) for folder, language in job.projects if job.workspace.has_libraries(folder))
