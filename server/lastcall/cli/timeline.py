"""`lastcall timeline`."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby

from rich.table import Table
from rich.text import Text

from lastcall.cli import terminal
from lastcall.cli.run import Run, counted
from lastcall.report import markdown
from lastcall.report.records import Deadline, Record, by_deadline, deadline_title

_BAR_WIDTH = 16
_RULES_SHOWN = 3
_COLOURS = {"removed": "red", "misuse": "red", "overdue": "red", "scheduled": "yellow", "deprecated": "blue"}


def run(args: Namespace) -> int:
    job = Run(args)
    records = [found for report in job.check(job.paths) for found in report.records]
    deadlines = by_deadline(found for found in records if found.severity != "hint")
    if not deadlines:
        print(f"Nothing is due in {counted(len(job.paths), 'file')}.")
    elif args.format == "markdown":
        sys.stdout.write("\n".join(_checklist(deadlines, job.today)))
    else:
        terminal.console().print(_table(deadlines, job.today))
    return job.finish(0)


def _fixable(records: Sequence[Record]) -> list[str]:
    grades = Counter(found.fix for found in records)
    return [str(grades[grade]) for grade in ("safe", "review", None)]


def _table(deadlines: Sequence[Deadline], today: date) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    table.add_column(f"Deadline, as of {today}", overflow="fold")
    table.add_column("", no_wrap=True)
    for heading in ("Uses", "Safe", "Review", "Manual"):
        table.add_column(heading, justify="right", no_wrap=True)
    most = max(len(deadline.records) for deadline in deadlines)
    for deadline in deadlines:
        count, colour = len(deadline.records), _COLOURS[deadline.status]
        bar = Text("█" * max(1, round(_BAR_WIDTH * count / most)), colour)
        title = Text(deadline_title(deadline, today), f"bold {colour}")
        table.add_row(title, bar, str(count), *_fixable(deadline.records))
        rules = Counter(found.rule for found in deadline.records).most_common()
        for rule, uses in rules[:_RULES_SHOWN]:
            own = [found for found in deadline.records if found.rule == rule]
            table.add_row(f"  {rule}", "", str(uses), *_fixable(own), style="dim")
        if len(rules) > _RULES_SHOWN:
            table.add_row(f"  and {counted(len(rules) - _RULES_SHOWN, 'more rule')}", style="dim")
    return table


def _checklist(deadlines: Sequence[Deadline], today: date) -> Iterator[str]:
    for deadline in deadlines:
        yield f"## {deadline_title(deadline, today)}\n"
        for rule, group in groupby(deadline.records, lambda found: found.rule):
            records = list(group)
            yield f"- {markdown.code(rule)}, {counted(len(records), 'use')}"
            for found in records:
                fix = {"safe": "safe fix", "review": "fix to review", None: "by hand"}[found.fix]
                yield f"  - [ ] {markdown.code(f'{found.path}:{found.line}')} {markdown.code(found.symbol)} ({fix})"
        yield ""
