"""The timeline as one HTML page that loads nothing and runs nothing."""

import html
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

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
_LONGEST_BAR_REM = 9
_LATER = "In a later release"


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
    total = f"{counted(len(items), 'use')} of deprecated APIs" if items else "Nothing is due"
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
        lines += _picture([group for own in groups for group in own], today)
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
        own = Deadline(deadline.status, deadline.day, list(records), deadline.release_name, deadline.release)
        yield _Group(f"deadline-{number}-{index}", library, own)


def _column(deadline: Deadline, today: date) -> tuple[str, str]:
    """A heading and the words under it. Releases with no date share one column, since they have no order."""
    if deadline.release:
        return deadline.release.day, "planned release" if deadline.release.planned else "release"
    if deadline.release_name:
        return _LATER, ""
    heading, _, rest = deadline_title(deadline, today).partition(" (")
    return heading, rest.removesuffix(")")


def _picture(groups: Sequence[_Group], today: date) -> Iterator[str]:
    columns = {_column(group.deadline, today): group.deadline.status for group in groups}
    ahead = next((column for column, status in columns.items() if status in ("scheduled", "deprecated")), None)
    marks = {column: " today" if column == ahead else "" for column in columns}
    most = max(len(group.deadline.records) for group in groups)
    yield "<figure>\n<table>\n<thead><tr><th></th>"
    for column, status in columns.items():
        yield f'<th scope="col" class="{status}{marks[column]}">{_text(column[0])}<small>{column[1]}&nbsp;</small></th>'
    yield "</tr></thead>\n<tbody>"
    for library in dict.fromkeys(group.library for group in groups):
        yield f'<tr><th scope="row">{_text(library)}</th>'
        for column in columns:
            own = [group for group in groups if group.library == library and _column(group.deadline, today) == column]
            yield f'<td class="{marks[column].strip()}">{"".join(_bar(group, most) for group in own)}</td>'
        yield "</tr>"
    legend = "".join(f'<span class="{_GRADE_CLASSES[grade]}">{label}</span> ' for grade, label in FIX_LABELS.items())
    today_note = "The dashed line is today." if ahead else ""
    yield f"</tbody>\n</table>\n<figcaption>{legend}{today_note}</figcaption>\n</figure>"


def _bar(group: _Group, most: int) -> str:
    records = group.deadline.records
    grades = Counter(found.fix for found in records)
    shares = "".join(
        f'<span class="{name}" style="flex:{grades[grade]}" title="{grades[grade]}: {FIX_LABELS[grade]}"></span>'
        for grade, name in _GRADE_CLASSES.items()
        if grades[grade]
    )
    version = f" <small>in {_text(records[0].removed_in or '')}</small>" if group.deadline.release_name else ""
    bar = f'<span class="bar" style="width:{_LONGEST_BAR_REM * len(records) / most:.1f}rem">{shares}</span>'
    return f'<a href="#{group.anchor}">{bar}{counted(len(records), "use")}{version}</a>'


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
