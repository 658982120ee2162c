"""The grouped format: by deadline and then by rule, each message once, and then what to run next."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from lastcall.analysis.policy import OWN
from lastcall.cli import terminal
from lastcall.cli.run import Run
from lastcall.report.deadlines import Deadline, by_deadline, deadline_title
from lastcall.report.items import FIX_LABELS, Excerpt, Item
from lastcall.report.markdown import one_line
from lastcall.report.outline import Section, sections
from lastcall.report.words import counted

_MAX_WIDTH = 160
_MAX_PROSE_WIDTH = 110
_MIN_PROSE_WIDTH = 20
_MIN_EXCERPT_WIDTH = 40
_FIX_COLOURS = {"safe": "green", "review": "magenta", None: "dim"}
_SHORT_LABELS = {"safe": "safe", "review": "review", None: "by hand"}
# With fewer findings than this, fixing them is the better advice.
_BASELINE_FROM = 10


def print_findings(job: Run, items: Sequence[Item], notes: Sequence[str], has_baseline: bool) -> None:
    out = terminal.console()
    out.width = min(out.width, _MAX_WIDTH)
    by_record = {item.record: item for item in items}
    deadlines = by_deadline(by_record, job.packs)
    lines: list[Text] = []
    for deadline in deadlines:
        colour, heading = terminal.STATUS_COLOURS[deadline.status], one_line(deadline_title(deadline, job.today))
        title = Text(f"{heading} ", f"bold {colour}")
        count = f" {counted(len(deadline.records), 'use')}"
        lines += [Text.assemble(title, ("─" * (out.width - title.cell_len - len(count)), colour), count), Text()]
        for section in sections(deadline, by_record):
            lines += [*_section(out, section), Text()]
    for note in notes:
        lines += _wrapped(out, Text(note), 0)
    lines.append(Text(terminal.totals(list(by_record), len(job.paths), has_baseline), "bold"))
    if items:
        lines += [Text(), *_next_steps(out, list(_commands(job, deadlines, has_baseline)))]
    out.print(Text("\n").join(lines), soft_wrap=True)


def _section(out: Console, section: Section) -> Iterator[Text]:
    first = section.items[0].record
    colour = terminal.COLOURS[first.severity]
    grades = {item.record.fix for item in section.items}
    uses = counted(len(section.items), "use") + (f", {FIX_LABELS[first.fix]}" if len(grades) == 1 else "")
    yield Text.assemble((f"{first.severity} ", f"bold {colour}"), (one_line(first.rule), "bold"), (f"  {uses}", "dim"))
    location_width = min(max(cell_len(one_line(item.location)) for item in section.items), out.width // 2)
    for message in section.messages:
        if message.when:
            yield from _wrapped(out, Text(f"{one_line(message.when)}:", colour), 2)
        yield from _wrapped(out, Text(one_line(message.text)), 2)
        for reasons, items in message.by_reasons.items():
            for _, in_file in groupby(items, lambda item: (item.file, item.record.cell, item.record.fix)):
                yield from _rows(out, list(in_file), location_width, shows_grade=len(grades) > 1)
            for reason in reasons:
                yield from _wrapped(out, Text(one_line(reason), "dim"), 4, "= ")


def _rows(out: Console, items: Sequence[Item], location_width: int, shows_grade: bool) -> Iterator[Text]:
    """One file's uses: the first one's location, never cut so that it can be clicked, then its code or the others."""
    first, *others = items
    location, grade = one_line(first.location), first.record.fix
    row = Text.assemble("    ", (location, "cyan"), " " * (location_width - cell_len(location)), "  ")
    if shows_grade:
        row.append(f"{_SHORT_LABELS[grade]:<9}", _FIX_COLOURS[grade])
    room = out.width - row.cell_len
    if others:
        lines = [str(line) for line in dict.fromkeys(item.line for item in others)]
        more = Text(f"also line{'s' if len(lines) > 1 else ''} {', '.join(lines)}", "dim")
        if more.cell_len > room:
            row.rstrip()
            yield from (row, *_wrapped(out, more, 6))
            return
        row.append_text(more)
    elif room >= _MIN_EXCERPT_WIDTH:
        row.append_text(_code(first.excerpt, room, terminal.COLOURS[first.record.severity]))
    row.rstrip()
    yield row


def _code(excerpt: Excerpt, width: int, colour: str) -> Text:
    before, marked, after = excerpt
    room = max(width - cell_len(marked) - min(cell_len(after), 1), 1)
    if cell_len(before) > room:
        while cell_len(before) >= room:
            before = before[1:]
        before = f"…{before}"
    code = Text.assemble((before, "dim"), (marked, colour), (after, "dim"))
    code.truncate(width, overflow="ellipsis")
    return code


def _wrapped(out: Console, text: Text, indent: int, bullet: str = "") -> Iterator[Text]:
    width = max(min(out.width, _MAX_PROSE_WIDTH) - indent - len(bullet), _MIN_PROSE_WIDTH)
    for line in text.wrap(out, width):
        line.rstrip()
        yield Text.assemble(" " * indent, (bullet, "dim"), line)
        bullet = " " * len(bullet)


def _commands(job: Run, deadlines: Sequence[Deadline], has_baseline: bool) -> Iterator[tuple[list[str], str]]:
    records = [found for deadline in deadlines for found in deadline.records]
    grades = Counter(found.fix for found in records)
    if grades["safe"]:
        yield ["fix", *job.scope], f"applies {counted(grades['safe'], 'safe fix', 'safe fixes')}"
    if grades["review"]:
        yield ["fix", "--review", "--diff", *job.scope], f"shows {counted(grades['review'], 'fix', 'fixes')} to review"
    fixable = [deadline for deadline in deadlines if any(found.fix for found in deadline.records)]
    nearest = next((deadline.day for deadline in fixable[:-1] if deadline.status == "scheduled"), None)
    if nearest:
        yield ["fix", "--review", "--due-by", str(nearest), *job.scope], "fixes only what ends by then"
    by_hand = next((found for found in records if found.fix is None), records[0])
    yield ["explain", by_hand.rule, *job.releases], "says what to write instead"
    if any(found.own for found in records) and not all(found.own for found in records):
        yield ["check", "--ignore", OWN, *job.scope], "leaves out the project's own notices"
    if len(records) >= _BASELINE_FROM and not (has_baseline or job.upgrade.before):
        arguments = ["check", "--baseline", "lastcall-baseline.jsonl", "--write-baseline", *job.scope]
        yield arguments, "accepts these for now"


def _next_steps(out: Console, commands: Sequence[tuple[list[str], str]]) -> Iterator[Text]:
    steps = [(one_line(shlex.join(["lastcall", *arguments])), effect) for arguments, effect in commands]
    room = out.width - max(len(effect) for _, effect in steps) - 4
    column = max((cell_len(command) for command, _ in steps if cell_len(command) <= room), default=0)
    yield Text("Next:")
    for command, effect in steps:
        padding = column - cell_len(command)
        gap = " " * (padding + 2) if padding >= 0 else "\n" + " " * max(column + 4, 4)
        yield Text.assemble("  ", (command, "bold"), gap, (effect, "dim"))
