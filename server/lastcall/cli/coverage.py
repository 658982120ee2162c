"""Says what a run looked at and what it could not, so that "No findings" is never bare."""

from collections.abc import Iterator
from pathlib import Path

from lastcall.cli.run import Run
from lastcall.model import Language, Unchecked
from lastcall.packs.rules import Pack
from lastcall.report.records import shown_path
from lastcall.report.words import counted, listing, shortened
from lastcall.workspace.versions import PackVersions

_SHOWN = 6
_SHOWN_GAPS = 10


def coverage(job: Run) -> str:
    sources = shortened(list(dict.fromkeys([*_packs(job), *_environments(job)])), _SHOWN)
    text = f"Checked {counted(len(job.paths) - len(job.unread_files), 'file')}"
    text += f" against {listing(sources)}." if sources else ", and the project uses nothing that has a pack."
    if job.unread_files:
        text += f" {counted(len(job.unread_files), 'file')} could not be checked."
    return text if job.paths else "Checked 0 files."


def unchecked(job: Run) -> list[Unchecked]:
    """Returns all that was asked for and not looked at."""
    found = list(map(_with_shown_path, job.unchecked))
    if not (job.paths or job.upgrade.before):
        message = "No Python, TypeScript or JavaScript file was found. Check the path, .gitignore and `exclude`."
        found.append(Unchecked("file", ".", message))
    causes: dict[str, list[Path]] = {}
    for folder, language in _with_libraries(job):
        if not job.upgrade.before and (cause := job.workspace.environment.missing(folder, language)):
            causes.setdefault(cause, []).append(folder)
    if causes:
        folders = sorted({shown_path(folder) for own in causes.values() for folder in own})
        is_partial = any(_environments(job))
        where = f" in {folders[0]}{' and elsewhere' if len(folders) > 1 else ''}" if is_partial else ""
        message = f"Installed libraries were not checked{where}: {listing(list(causes))}."
        # This one sentence stands for those of the single files.
        found = [Unchecked("environment", folders[0], message), *(each for each in found if each.kind != "environment")]
    return found


def _with_shown_path(gap: Unchecked) -> Unchecked:
    """The engine knows a file by its whole path, and opens a sentence with its name alone."""
    path = Path(gap.subject)
    if gap.kind != "file" or not path.is_absolute():
        return gap
    shown = shown_path(path)
    message = shown + gap.message.removeprefix(path.name) if gap.message.startswith(path.name) else gap.message
    return Unchecked("file", shown, message)


def unread(job: Run) -> list[Unchecked]:
    """Returns the files that could not be checked. People get these on stderr, with the other problems."""
    paths = ((shown_path(each.path), each.message) for each in dict.fromkeys(job.problems))
    return [Unchecked("file", path, f"{path}: {message}") for path, message in paths]


def blind_spots(job: Run) -> list[str]:
    """Returns the sentences on the targets, and on what was not looked at."""
    gaps = unchecked(job)
    missing = sorted({each.subject for each in gaps if each.kind == "dependency"})
    if len(missing) > 1:
        names = listing(shortened(missing, _SHOWN_GAPS))
        together = Unchecked("dependency", "", f"{names} are imported and not installed, so their code was not read.")
        gaps = [together, *(each for each in gaps if each.kind != "dependency")]
    lines = [each.message for each in gaps if each.kind == "target"]
    others = [each.message for each in gaps if each.kind != "target"]
    lines += others[:_SHOWN_GAPS]
    if len(others) > _SHOWN_GAPS:
        lines.append(f"{len(others) - _SHOWN_GAPS} more were not checked. `check --format json` lists them all.")
    return [*dict.fromkeys(job.upgrade.notes), *lines]


def _packs(job: Run) -> Iterator[str]:
    for folder, language in job.projects:
        for pack in job.workspace.configuration(folder).rules.packs:
            if pack.language == language and pack.name != "lastcall":
                versions = job.workspace.versions(folder, pack)
                is_used = versions.is_used and not pack.spec.migration
                if not pack.built_in or pack.name in job.reported_packs or is_used:
                    yield _described(pack, versions)


def _described(pack: Pack, versions: PackVersions) -> str:
    if current := versions.current:
        version = current.cap.version if current.cap.is_included else current.cap
        return f"{pack.title} {version} ({current.origin})"
    return f"{pack.title} (rules up to {pack.checked_against})" if pack.checked_against else pack.title


def _environments(job: Run) -> Iterator[str]:
    for folder, language in _with_libraries(job):
        location = job.workspace.environment.location(folder, language)
        if location and not job.workspace.options.current:
            yield f"the libraries in {shown_path(location) if location.is_relative_to(Path.cwd()) else location}"


def _with_libraries(job: Run) -> Iterator[tuple[Path, Language]]:
    return ((folder, language) for folder, language in job.projects if job.workspace.has_libraries(folder))
