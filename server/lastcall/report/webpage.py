"""The timeline as one HTML page that loads nothing and runs nothing."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

from msgspec.structs import replace

from lastcall.model import Grade
from lastcall.packs.rules import Pack
from lastcall.report.deadlines import Deadline, deadline_title, library_title
from lastcall.report.items import FIX_LABELS, Item
from lastcall.report.markdown import printable
from lastcall.report.outline import Section, sections
from lastcall.report.records import Record
from lastcall.report.words import counted

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_GRADE_CLASSES: dict[Grade | None, str] = {"safe": "safe", "review": "review", None: "manual"}
_PAST = "Past their end"
_LAST_DAYS = "Last supported days"
_RELEASES = "Only when you upgrade"
_UNDATED = "No end announced"


class _Group(NamedTuple):
    """One library's findings at one deadline."""

    anchor: str
    library: str
    deadline: Deadline


def webpage(
    project: str,
    notes: Sequence[str],
    deadlines: Sequence[Deadline],
    items: Mapping[Record, Item],
    packs: Mapping[str, Pack],
    today: date,
) -> str:
    groups = [list(_by_library(number, deadline, packs)) for number, deadline in enumerate(deadlines, 1)]
    title = _text(f"Deadlines in {project}")
    total = f"{counted(len(items), 'use')} of deprecated or removed APIs" if items else "Nothing is due"
    lines = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title>",
        f"<style>\n{files(__package__).joinpath('timeline.css').read_text('utf-8')}</style>",
        f"<body>\n<h1>{title}</h1>",
        f"<p>{total}, as of {today}.</p>",
        *(f'<p class="faint">{_text(note)}</p>' for note in notes),
    ]
    if groups:
        lines += _picture(groups, today)
    for deadline, own in zip(deadlines, groups, strict=True):
        lines.append(f'<section class="{deadline.status}">\n<h2>{_text(deadline_title(deadline, today))}</h2>')
        for group in own:
            uses = counted(len(group.deadline.records), "use")
            lines.append(f'<h3 id="{group.anchor}">{_text(group.library)} <small>{uses}</small></h3>')
            lines += [line for section in sections(group.deadline, items) for line in _rule(section)]
        lines.append("</section>")
    return "\n".join([*lines, "</body>\n</html>\n"])


def _text(text: str) -> str:
    return html.escape(printable(text))


def _prose(text: str) -> str:
    """Keeps `code`, and nothing else of Markdown."""
    pieces = [_text(piece) for piece in text.split("`")]
    if len(pieces) % 2 == 0:
        return _text(text)
    pieces[1::2] = [f"<code>{piece}</code>" for piece in pieces[1::2]]
    return "".join(pieces)


def _by_library(number: int, deadline: Deadline, packs: Mapping[str, Pack]) -> Iterator[_Group]:
    for index, (library, records) in enumerate(groupby(deadline.records, lambda r: library_title(r, packs)), 1):
        yield _Group(f"deadline-{number}-{index}", library, replace(deadline, records=list(records)))


def _period(deadline: Deadline) -> str:
    """The heading of the part of the picture that a deadline is in."""
    if deadline.target or deadline.release_name:
        return _RELEASES
    return {"scheduled": _LAST_DAYS, "deprecated": _UNDATED}.get(deadline.status, _PAST)


def _picture(rows: Sequence[Sequence[_Group]], today: date) -> Iterator[str]:
    """A row for each deadline, from the top down, so that it needs no more width than a phone has."""
    most = max(len(group.deadline.records) for row in rows for group in row)
    legend = "".join(f'<span class="{_GRADE_CLASSES[grade]}">{label}</span> ' for grade, label in FIX_LABELS.items())
    yield f"<figure>\n<figcaption>{legend}</figcaption>\n<table>"
    for period in (_PAST, _LAST_DAYS, _RELEASES, _UNDATED):
        own = [row for row in rows if _period(row[0].deadline) == period]
        if period == _LAST_DAYS:
            yield f'<tr class="today"><td colspan="2">Today, {today}</td></tr>'
        if own:
            yield f'<tr class="period"><th colspan="2">{period}</th></tr>'
        for row in own:
            # On a narrow page the title breaks before its details, and not inside a date.
            title = re.sub(r"((?<= )\(.*|(?<=, ).*)", r"<span>\1</span>", _text(deadline_title(row[0].deadline, today)))
            bars = "".join(_bar(group, most) for group in row)
            yield f'<tr class="{row[0].deadline.status}"><th scope="row">{title}</th><td>{bars}</td></tr>'
    yield "</table>\n</figure>"


def _bar(group: _Group, most: int) -> str:
    records = group.deadline.records
    grades = Counter(found.fix for found in records)
    shares = "".join(
        f'<span class="{name}" style="flex:{grades[grade]}" title="{grades[grade]}: {FIX_LABELS[grade]}"></span>'
        for grade, name in _GRADE_CLASSES.items()
        if grades[grade]
    )
    label = f"<cite>{_text(group.library)}</cite> <small>{counted(len(records), 'use')}</small>"
    bar = f'<span class="bar" style="width:{len(records) / most:.0%}">{shares}</span>'
    return f'<a href="#{group.anchor}">{label}{bar}</a>'


def _rule(section: Section) -> Iterator[str]:
    first = section.items[0]
    title = f"<code>{_text(first.record.rule)}</code> <small>{section.total}</small>"
    yield f'<details class="rule"><summary>{title}</summary>'
    for message in section.messages:
        if message.when:
            yield f"<p><strong>{_text(message.when)}</strong></p>"
        yield f"<p>{_prose(message.text)}</p>\n<ul>"
        for reasons, items in message.by_reasons.items():
            yield from (_use(item, reasons) for item in items)
        yield "</ul>"
    if first.note:
        yield f'<p class="note">{_prose(first.note)}</p>'
    if first.source:
        yield f'<p><a href="{_text(first.source)}" rel="noreferrer">Source</a></p>'
    yield "</details>"


def _use(item: Item, reasons: Sequence[str]) -> str:
    grade = item.record.fix
    before, marked, after = map(_text, item.excerpt)
    code = "".join(map(_diff_line, item.diff)) or f"{before}<mark>{marked}</mark>{after}"
    label = f'<span class="grade {_GRADE_CLASSES[grade]}">{FIX_LABELS[grade]}</span>'
    why = "".join(f'<p class="faint">{_prose(reason)}</p>' for reason in reasons)
    return f"<li><code>{_text(item.location)}</code>{label}<pre>{code}</pre>{why}</li>"


def _diff_line(line: str) -> str:
    tag = {"+": "ins", "-": "del"}.get(line[:1])
    return f"<{tag}>{_text(line)}</{tag}>" if tag else f"{_text(line)}\n"
