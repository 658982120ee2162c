"""The Markdown format of `check`: a summary that fits in a comment on a pull request."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from lastcall.cli.run import Run
from lastcall.cli.terminal import totals
from lastcall.report import markdown
from lastcall.report.checklist import checklist
from lastcall.report.deadlines import by_deadline
from lastcall.report.items import Item
from lastcall.report.records import pack_name
from lastcall.report.words import counted

# GitHub refuses a comment of more than 65,536 characters.
_MAX_LIST_LENGTH = 30_000
_MAX_ROWS = 100


def summary(job: Run, items: Sequence[Item], notes: Sequence[str]) -> Iterator[str]:
    by_record = {item.record: item for item in items}
    yield f"**Lastcall:** {totals(list(by_record), len(job.paths))}\n"
    if job.upgrade.moves:
        yield from _table(job, items)
    length = 0
    for line in checklist(by_deadline(by_record, job.packs), by_record, job.today):
        length += len(line)
        if length > _MAX_LIST_LENGTH:
            yield "\nThe list is cut short here. `lastcall check` shows the rest.\n"
            break
        yield line
    if fixable := sum(item.record.fix is not None for item in items):
        command = markdown.code(shlex.join(["lastcall", "fix", "--review", *job.scope]))
        yield f"{command} mends {fixable} of {counted(len(items), 'finding')}.\n"
    problems = [f"{problem.path.name}: {problem.message}" for problem in dict.fromkeys(job.problems)]
    yield from (f"- {markdown.paragraph(note)}" for note in [*notes, *problems][:_MAX_ROWS])


def _table(job: Run, items: Sequence[Item]) -> Iterator[str]:
    counts = Counter((pack_name(item.record.rule), item.record.status == "removed") for item in items)
    unread = {each.subject for each in job.upgrade.unchecked}
    yield "| Package | From | To | Breaks | Warns |\n|---|---|---|--:|--:|"
    for move in sorted(job.upgrade.moves, key=lambda move: (-counts[move.name, True], move.name))[:_MAX_ROWS]:
        found = [str(counts[move.name, breaks] or ("?" if move.name in unread else 0)) for breaks in (True, False)]
        yield f"| {' | '.join([markdown.code(move.name), *map(markdown.inline, (move.old, move.new)), *found])} |"
    yield ""
