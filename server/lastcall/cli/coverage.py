"""Says what a run looked at and what it could not, so that "No findings" is never bare."""

from collections.abc import Iterator

from lastcall.cli.run import Run
from lastcall.languages import CODE_TYPES
from lastcall.packs.rules import Pack
from lastcall.report.words import counted


def coverage(job: Run) -> str:
    unread = job.unread_files
    checked = [path for path in job.paths if path not in unread]
    languages = {getattr(CODE_TYPES.get(path.suffix), "language", None) for path in checked}
    names = {path.name for path in checked}
    packs = [
        _described(pack)
        for pack in job.rules.packs
        if pack.name != "lastcall" and (pack.language in languages or any(rule.file in names for rule in pack.rules))
    ]
    against = f" against {', '.join(packs)}" if packs else ""
    failures = f" {counted(len(job.paths) - len(checked), 'file')} could not be checked." if unread else ""
    return f"Checked {counted(len(checked), 'file')}{against}.{failures}"


def blind_spots(job: Run) -> Iterator[str]:
    if not job.paths:
        yield "No Python, TypeScript or JavaScript file was found. Check the path, .gitignore and `exclude`."


def _described(pack: Pack) -> str:
    return f"{pack.title} (rules up to {pack.checked_against})" if pack.checked_against else pack.title
