"""`lastcall outdated`."""

import json
import shlex
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.table import Table

from lastcall.cli import terminal
from lastcall.cli.options import check_places, options_of, places
from lastcall.cli.progress import progress_bar
from lastcall.cli.upgrade import BEHAVIOUR_UNSEEN
from lastcall.report import markdown
from lastcall.report.markdown import one_line
from lastcall.report.records import JSON_VERSION
from lastcall.report.words import counted
from lastcall.workspace.settings import Settings
from lastcall.workspace.upgrades.download import Downloads
from lastcall.workspace.upgrades.outdated import Bump, outdated

_HEADINGS = ("Package", "Current", "Latest", "Breaks", "Fixable", "Warns", "Verdict")
_COUNTS = ("Breaks", "Fixable", "Warns")


def run(args: Namespace) -> int:
    check_places(args)
    options, total = options_of(args, Settings()), 0
    downloads = Downloads(options, args.index_url, args.registry)
    with progress_bar("Downloading") as advance:

        def progress(text: str, done: int, out_of: int) -> None:
            nonlocal total
            total = out_of
            advance(done, out_of, one_line(text))

        bumps = sorted(outdated(options, [Path.cwd()], downloads, args.names, progress), key=Bump.rank)
    if args.format == "json":
        print(json.dumps({"version": JSON_VERSION, "packages": list(map(_entry, bumps))}, indent=2))
    elif args.format == "markdown":
        print("\n".join(_markdown(bumps, total)))
    else:
        _print_table(bumps, total, args)
    return 0


def _entry(bump: Bump) -> dict[str, object]:
    found = {"name": bump.dependency.name, "current": bump.dependency.version, "latest": bump.latest}
    counts = {"breaks": bump.breaks, "fixable": bump.fixable, "warns": bump.warns}
    return {**found, **counts, "verdict": bump.verdict, "note": bump.note or None}


def _cells(bump: Bump) -> list[str]:
    values = (bump.dependency.name, bump.dependency.version, bump.latest, bump.breaks, bump.fixable, bump.warns)
    return [*("?" if value is None else one_line(str(value)) for value in values), bump.verdict]


def _notes(bumps: Sequence[Bump]) -> list[str]:
    """Returns each note once, after the names of the packages that share it."""
    names: dict[str, list[str]] = {}
    for bump in bumps:
        if bump.note:
            names.setdefault(bump.note, []).append(bump.dependency.name)
    return [f"{', '.join(own)}: {note}" for note, own in names.items()]


def _summary(bumps: Sequence[Bump], total: int) -> str:
    if not total:
        return "No direct dependency was found. Run this in a folder that has code and its manifest."
    checked = counted(total, "direct dependency", "direct dependencies")
    kinds = {
        "up to date": total - len(bumps),
        "with nothing seen to break": sum(bump.breaks == 0 for bump in bumps),
        "with only a conflict": sum(bump.breaks == bump.conflicts != 0 for bump in bumps),
        "with uses that break": sum((bump.breaks or 0) > bump.conflicts for bump in bumps),
        "not read": sum(bump.breaks is None for bump in bumps),
    }
    text = f"{checked}: {', '.join(f'{count} {kind}' for kind, count in kinds.items() if count)}."
    return f"{text} {BEHAVIOUR_UNSEEN}" if any(bump.breaks is not None for bump in bumps) else text


def _markdown(bumps: Sequence[Bump], total: int) -> Iterator[str]:
    if bumps:
        yield f"| {' | '.join(_HEADINGS)} |"
        yield f"|{'|'.join('--:' if each in _COUNTS else '---' for each in _HEADINGS)}|"
        for bump in bumps:
            name, *rest = _cells(bump)
            yield f"| {' | '.join([markdown.code(name), *map(markdown.inline, rest)])} |"
        yield ""
    if notes := _notes(bumps):
        yield from (*(f"- {markdown.paragraph(note)}" for note in notes), "")
    yield _summary(bumps, total)


def _print_table(bumps: Sequence[Bump], total: int, args: Namespace) -> None:
    out, table = terminal.console(), Table(box=None, pad_edge=False, header_style="bold")
    for heading in _HEADINGS:
        table.add_column(heading, justify="right" if heading in _COUNTS else "left", overflow="fold")
    for bump in bumps:
        colour = "dim" if bump.breaks is None else "red" if bump.breaks else "yellow" if bump.warns else "green"
        table.add_row(*_cells(bump), style=colour)
    if bumps:
        out.print(table, "")
    for line in (*_notes(bumps), _summary(bumps, total)):
        out.print(one_line(line), soft_wrap=True)
    needing_work = [bump for bump in bumps if (bump.breaks or 0) > bump.conflicts or bump.warns]
    if needing_work:
        first = max(needing_work, key=lambda bump: bool(bump.fixable))
        arguments = one_line(shlex.join(["--target", f"{first.dependency.name}={first.latest}", *places(args)]))
        out.print(f"\nNext:\n  lastcall check {arguments}", soft_wrap=True)
        if first.fixable:
            out.print(f"  lastcall fix --review --diff {arguments}", soft_wrap=True)
