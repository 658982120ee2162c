"""Groups findings by the day or the release at which they stop working."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct

from lastcall.deprecations.lifecycle import days_left
from lastcall.model import Status
from lastcall.packs.rules import Pack
from lastcall.packs.schema import Release
from lastcall.report.records import Record, pack_name

# A last day comes by itself, so it goes before a release, which comes only when the project moves to it.
_GONE, _MISUSE, _LAST_DAY, _TARGET, _DATED_RELEASE, _UNDATED_RELEASE, _UNDATED = range(7)


class Deadline(Struct):
    """The findings that end together. `day` is their last supported day, if they have one."""

    status: Status
    day: date | None
    records: list[Record]
    # For findings that go in a later release: its name, as `Python 3.16`, and its date if the pack gives one.
    release_name: str | None = None
    release: Release | None = None
    # For findings that work now and fail in the user's target: its name, as `Django 6.0`.
    target: str | None = None


class _Position(NamedTuple):
    rank: int
    day: str = ""
    pack: str = ""
    version: tuple[int, ...] = ()


def by_deadline(records: Iterable[Record], packs: Mapping[str, Pack] | None = None) -> list[Deadline]:
    """Most urgent first, and the project's own notices last. Inside a deadline, by rule and then by location.

    `packs` gives titles and release dates.
    """
    known = packs or {}

    def position(found: Record) -> _Position:
        name = pack_name(found.rule)
        if found.target:
            return _Position(_TARGET, pack=name, version=_numbers(found.target))
        if found.status in ("removed", "misuse"):
            return _Position(_GONE if found.status == "removed" else _MISUSE)
        if found.status != "deprecated":
            return _Position(_LAST_DAY, str(found.removed_after))
        if found.removed_in is None:
            return _Position(_UNDATED)
        if release := _release(known.get(name), found.removed_in):
            return _Position(_DATED_RELEASE, release.day, name, _numbers(found.removed_in))
        return _Position(_UNDATED_RELEASE, pack=name, version=_numbers(found.removed_in))

    def group(found: Record) -> tuple[bool, _Position]:
        return found.own, position(found)

    ordered = sorted(records, key=lambda found: (group(found), found.rule, found.path, found.line, found.column))
    return [_deadline(list(members), known) for _, members in groupby(ordered, group)]


def deadline_title(deadline: Deadline, today: date) -> str:
    title = _title(deadline, today)
    return f"Own notices: {title}" if deadline.records[0].own else title


def _title(deadline: Deadline, today: date) -> str:
    if deadline.target:
        return f"Would break in {deadline.target} (your target)"
    if deadline.release:
        when = "planned for" if deadline.release.planned else "released"
        end = f", end of life {deadline.release.end_of_life}" if deadline.release.end_of_life else ""
        return f"{deadline.release_name}, {when} {deadline.release.day}{end}"
    if deadline.release_name:
        return deadline.release_name
    if deadline.day is None:
        return {"removed": "Already removed", "misuse": "Cannot work"}.get(deadline.status, "No removal date")
    if deadline.status == "overdue":
        days = (today - deadline.day).days
        return f"{deadline.day} (ended {days} day{'' if days == 1 else 's'} ago)"
    return f"{deadline.day} ({days_left(deadline.day, today)})"


def library_title(found: Record, packs: Mapping[str, Pack]) -> str:
    name = pack_name(found.rule)
    return packs[name].title if name in packs else name


def _deadline(records: list[Record], packs: Mapping[str, Pack]) -> Deadline:
    first = records[0]
    if first.target:
        return Deadline(first.status, None, records, target=f"{library_title(first, packs)} {first.target}")
    if first.status == "deprecated" and first.removed_in:
        release = _release(packs.get(pack_name(first.rule)), first.removed_in)
        return Deadline(first.status, None, records, f"{library_title(first, packs)} {first.removed_in}", release)
    return Deadline(first.status, first.removed_after if first.status in ("overdue", "scheduled") else None, records)


def _release(pack: Pack | None, version: str) -> Release | None:
    releases = pack.spec.releases if pack else []
    return next((release for release in releases if _numbers(release.version) == _numbers(version)), None)


def _numbers(version: str) -> tuple[int, ...]:
    """Only to group and order headings: `3`, `3.0` and `3.0.0` are one release."""
    numbers = [int(number) for number in re.findall(r"\d{1,18}", version)]
    while numbers and numbers[-1] == 0:
        numbers.pop()
    return tuple(numbers)
