"""`lastcall timeline`."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from datetime import date

from rich.table import Table
from rich.text import Text

from lastcall.cli import terminal
from lastcall.cli.coverage import blind_spots, coverage
from lastcall.cli.run import Run
from lastcall.report import markdown
from lastcall.report.checklist import checklist
from lastcall.report.deadlines import Deadline, by_deadline, deadline_title
from lastcall.report.markdown import one_line
from lastcall.report.records import Record
from lastcall.report.webpage import webpage
from lastcall.report.words import counted

_BAR_WIDTH = 16
_RULES_SHOWN = 3


def run(args: Namespace) -> int:
    job = Run(args)
    reports = job.check(job.paths, "diffs" if args.format == "html" else "grades")
    items = {item.record: item for report in reports for item in report.items if item.record.severity != "hint"}
    deadlines = by_deadline(items, job.packs)
    notes = [coverage(job), *blind_spots(job)]
    if args.format == "html":
        sys.stdout.write(webpage(job.name, notes, deadlines, items, job.packs, job.today))
        return job.finish(0)
    if not deadlines:
        notes.append(f"Nothing is due in {counted(len(job.paths), 'file')}.")
    if args.format == "markdown":
        print("\n".join([*checklist(deadlines, items, job.today), *map(markdown.inline, notes)]))
    else:
        if deadlines:
            terminal.console().print(_table(deadlines, job.today), "")
        print("\n".join(map(one_line, notes)))
    return job.finish(0)


def _fixable(records: Sequence[Record]) -> list[str]:
    grades = Counter(found.fix for found in records)
    return [str(grades[grade]) for grade in ("safe", "review", None)]


def _table(deadlines: Sequence[Deadline], today: date) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    table.add_column(f"Deadline, as of {today}", overflow="fold")
    for heading in ("Uses", "Safe", "Review", "Manual"):
        table.add_column(heading, justify="right", no_wrap=True)
    most = max(len(deadline.records) for deadline in deadlines)
    titles = [one_line(deadline_title(deadline, today)) for deadline in deadlines]
    for deadline, title in zip(deadlines, titles, strict=True):
        count, colour = len(deadline.records), terminal.STATUS_COLOURS[deadline.status]
        # The bar shares the title's column, so that the rule ids below have the width of both.
        bar = "█" * max(1, round(_BAR_WIDTH * count / most))
        label = Text(f"{title.ljust(max(map(len, titles)))}  {bar}", f"bold {colour}")
        table.add_row(label, str(count), *_fixable(deadline.records))
        rules = Counter(found.rule for found in deadline.records).most_common()
        for rule, uses in rules[:_RULES_SHOWN]:
            own = [found for found in deadline.records if found.rule == rule]
            table.add_row(f"  {one_line(rule)}", str(uses), *_fixable(own), style="dim")
        if len(rules) > _RULES_SHOWN:
            table.add_row(f"  and {counted(len(rules) - _RULES_SHOWN, 'more rule')}", style="dim")
    return table
