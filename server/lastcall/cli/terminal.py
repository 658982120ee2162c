"""Output for people: the text and concise formats. rich decides about colour, so `NO_COLOR` and pipes are respected."""

import os
from collections import Counter
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from lastcall.model import Status
from lastcall.report.items import FIX_LABELS, Item
from lastcall.report.markdown import one_line as one_line
from lastcall.report.markdown import printable
from lastcall.report.records import Record
from lastcall.report.words import counted, counted_findings

COLOURS = {"error": "red", "warning": "yellow", "info": "blue", "hint": "cyan"}
STATUS_COLOURS: dict[Status, str] = {
    "removed": "red",
    "misuse": "red",
    "overdue": "red",
    "scheduled": "yellow",
    "deprecated": "blue",
}
OWN_HEADING = "The project's notices about its own code"

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_PIPE_WIDTH = 140


def console(stderr: bool = False) -> Console:
    out = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not out.is_terminal and "COLUMNS" not in os.environ:
        out.width = _PIPE_WIDTH
    return out


def print_findings(items: Sequence[Item], notes: Sequence[str], files: int, is_concise: bool, only_new: bool) -> None:
    out = console()
    own = [item for item in items if item.record.own]
    for item in sorted(items, key=lambda item: item.record.own):
        if own and item is own[0] and not is_concise:
            out.print(Text(f"{OWN_HEADING}. `--ignore own` leaves them out.\n", "bold"), soft_wrap=True)
        text = _concise(item) if is_concise else _full(item)
        if out.is_terminal:
            out.print(text, soft_wrap=True)
        else:
            # With no colours to add, rich would only take a fifth of a warm run.
            print(text.plain)
    for note in notes:
        out.print(note, soft_wrap=True)
    out.print(summary([item.record for item in items], files, only_new), soft_wrap=True)


def print_patch(patch: str) -> None:
    out = console()
    for line in patch.split("\n")[:-1]:
        out.print(Text(printable(line.removesuffix("\r")), _DIFF_COLOURS.get(line[:1], "")), soft_wrap=True)


def totals(records: Sequence[Record], files: int, only_new: bool = False) -> str:
    if not records:
        return f"No {'new ' if only_new else ''}findings in {counted(files, 'file')}."
    severities = Counter[str](found.severity for found in records)
    counts = ", ".join(counted_findings(severities[each], each) for each in COLOURS if severities[each])
    return f"{counts} in {counted(len({found.path for found in records}), 'file')}."


def summary(records: Sequence[Record], files: int, only_new: bool = False) -> str:
    text = totals(records, files, only_new)
    fixes = Counter(found.fix for found in records)
    if fixes["safe"]:
        text += f" `lastcall fix` mends {fixes['safe']}."
    if fixes["review"]:
        text += f" `lastcall fix --review` mends {fixes['review']}{' more' if fixes['safe'] else ''}."
    return text


def _heading(item: Item) -> Text:
    found = item.record
    return Text.assemble(
        (f"{one_line(item.location)}: ", "bold"),
        (one_line(f"{found.severity} {found.rule}"), f"bold {COLOURS[found.severity]}"),
    )


def _concise(item: Item) -> Text:
    fix = f" [{FIX_LABELS[item.record.fix]}]" if item.record.fix else ""
    return Text.assemble(_heading(item), f" {one_line(item.record.message)}", (fix, "dim"))


def _full(item: Item) -> Text:
    found, (before, marked, after) = item.record, item.excerpt
    gutter = " " * len(str(item.line))
    note = FIX_LABELS[found.fix] if found.fix else "no automatic fix"
    if found.evidence == "likely":
        note += ", found by name only"
    return Text.assemble(
        _heading(item),
        f"\n  {one_line(found.message)}\n",
        (f"  {item.line} | ", "dim"),
        f"{before}{marked}{after}\n",
        (f"  {gutter} | ", "dim"),
        (" " * cell_len(before) + "^" * max(cell_len(marked), 1), COLOURS[found.severity]),
        (f" {note}\n", "dim"),
        *((f"  {gutter} = {one_line(reason)}\n", "dim") for reason in item.reasons),
    )
