"""The timeline as a Markdown checklist, for a pull request or a tracker."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from lastcall.report import markdown
from lastcall.report.deadlines import Deadline, deadline_title
from lastcall.report.items import FIX_LABELS, Item
from lastcall.report.outline import sections
from lastcall.report.records import Record


def checklist(deadlines: Sequence[Deadline], items: Mapping[Record, Item], today: date) -> Iterator[str]:
    for deadline in deadlines:
        yield f"## {markdown.inline(deadline_title(deadline, today))}\n"
        for section in sections(deadline, items):
            yield f"- {markdown.code(section.items[0].record.rule)}, {section.total}"
            for message in section.messages:
                if message.when:
                    yield f"\n  **{markdown.inline(message.when)}**"
                yield f"\n  {markdown.paragraph(message.text)}"
                for own in message.by_reasons.values():
                    yield from map(_task, own)
        yield ""


def _task(item: Item) -> str:
    found = item.record
    location = item.location.rpartition(":")[0]
    return f"  - [ ] {markdown.code(location)} {markdown.code(found.symbol)} ({FIX_LABELS[found.fix]})"
