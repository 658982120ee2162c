"""Output for people. rich decides about colour, so `NO_COLOR` and pipes are respected."""

from collections import Counter
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from lastcall.cli.batch import Detail
from lastcall.cli.run import counted
from lastcall.report.markdown import printable
from lastcall.report.records import Record

COLOURS = {"error": "red", "warning": "yellow", "info": "blue", "hint": "cyan"}

_FIX_NOTES = {"safe": "safe fix", "review": "fix to review", None: "no automatic fix"}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_EXCERPT_MARGIN = 80
_PIPE_WIDTH = 140


def console(stderr: bool = False) -> Console:
    out = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not out.is_terminal:
        out.width = _PIPE_WIDTH
    return out


def one_line(text: str) -> str:
    return printable(text.replace("\n", "\ufffd"))


def print_findings(records: Sequence[Record], details: Sequence[Detail], files: int) -> None:
    out = console()
    for found, detail in zip(records, details, strict=True):
        out.print(_finding(found, *detail), soft_wrap=True)
    out.print(summary(records, files), soft_wrap=True)


def summary(records: Sequence[Record], files: int) -> str:
    if not records:
        return f"No findings in {counted(files, 'file')}."
    severities = Counter[str](found.severity for found in records)
    totals = ", ".join(counted(severities[s], s, "info" if s == "info" else "") for s in COLOURS if severities[s])
    text = f"{totals} in {counted(len({found.path for found in records}), 'file')}."
    fixes = Counter(found.fix for found in records)
    if fixes["safe"]:
        text += f" `lastcall fix` mends {fixes['safe']}."
    if fixes["review"]:
        text += f" `lastcall fix --review` mends {fixes['review']}{' more' if fixes['safe'] else ''}."
    return text


def print_patch(patch: str) -> None:
    out = console()
    if not out.is_terminal:
        # Byte for byte, so that it can be applied.
        out.file.write(patch)
        return
    for line in patch.split("\n")[:-1]:
        out.print(Text(printable(line.removesuffix("\r")), _DIFF_COLOURS.get(line[:1], "")), soft_wrap=True)


def _finding(found: Record, line: str, reasons: Sequence[str]) -> Text:
    start = found.column - 1
    end = found.end_column - 1 if found.end_line == found.line else len(line)
    before, marked, after = line[:start].lstrip(), line[start:end][: 2 * _EXCERPT_MARGIN], line[end:].rstrip()
    before = before if len(before) <= _EXCERPT_MARGIN else f"…{before[-_EXCERPT_MARGIN:]}"
    after = after if len(after) <= _EXCERPT_MARGIN else f"{after[:_EXCERPT_MARGIN]}…"
    before, marked, after = (printable(piece.replace("\t", " ")) for piece in (before, marked, after))
    colour, gutter = COLOURS[found.severity], " " * len(str(found.line))
    notes = [_FIX_NOTES[found.fix], *(["found by name only"] if found.evidence == "likely" else [])]
    return Text.assemble(
        (f"{one_line(found.path)}:{found.line}:{found.column}: ", "bold"),
        (f"{found.severity} {found.rule}", f"bold {colour}"),
        f"\n  {one_line(found.message)}\n",
        (f"  {found.line} | ", "dim"),
        f"{before}{marked}{after}\n",
        (f"  {gutter} | ", "dim"),
        (" " * cell_len(before) + "^" * max(cell_len(marked), 1), colour),
        (f" {', '.join(notes)}\n", "dim"),
        *((f"  {gutter} = {one_line(reason)}\n", "dim") for reason in reasons),
    )
