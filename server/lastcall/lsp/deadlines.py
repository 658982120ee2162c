"""The answer to `lastcall/deadlines`: findings by date, then rule, then file."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from functools import partial
from itertools import groupby

from lastcall.lsp.marks import Json, LibraryVersions, Mark, range_of
from lastcall.packs.rules import Pack
from lastcall.report.deadlines import Deadline, by_deadline, deadline_title
from lastcall.report.records import Record, pack_name
from lastcall.versions import is_version, sort_key


def deadlines(marks: dict[str, list[Mark]], packs: Mapping[str, Pack], today: date) -> Json:
    """Hints are left out, as in `lastcall timeline`."""
    records = {
        _record(uri, mark): mark
        for uri, found in marks.items()
        for mark in found
        if mark.status and mark.severity != "hint"
    }
    groups = [_group(deadline, records, today) for deadline in by_deadline(records, packs)]
    return {"today": today.isoformat(), "deadlines": groups, "libraries": list(_libraries(records.values()))}


def _libraries(marks: Iterable[Mark]) -> Iterator[Json]:
    """In a workspace of several projects, one library may have several versions."""
    by_name: dict[str, list[tuple[LibraryVersions, str | None]]] = {}
    for mark in marks:
        if mark.library:
            coming = mark.removed_in if mark.status != "removed" or mark.library.target else None
            by_name.setdefault(mark.library.name, []).append((mark.library, coming))
    for name, found in sorted(by_name.items()):
        first = found[0][0]
        removals = {version for _, version in found if version and is_version(version, first.language)}
        yield {
            "name": name,
            "title": first.title,
            "versions": sorted({library.version for library, _ in found if library.version}),
            "target": next((library.target for library, _ in found if library.target), None),
            "removals": sorted(removals, key=partial(sort_key, language=first.language)),
        }


def _record(uri: str, mark: Mark) -> Record:
    """Only to be sorted and grouped, so the position stays in the protocol's terms and no fix is worked out."""
    facts = (mark.rule, mark.symbol, mark.message, mark.severity)
    dates = (mark.removed_after, mark.removed_in)
    return Record(
        uri,
        *mark.extent,
        *facts,
        mark.status or "misuse",
        *dates,
        "proven",
        None,
        target=mark.breaks_in,
        own=mark.is_own,
    )


def _group(deadline: Deadline, marks: dict[Record, Mark], today: date) -> Json:
    def files(records: Iterable[Record]) -> list[Json]:
        by_file = groupby(records, lambda found: found.path)
        return [{"uri": uri, "findings": [_finding(marks[each]) for each in found]} for uri, found in by_file]

    by_rule = groupby(deadline.records, lambda found: found.rule)
    target: Json = {"target": deadline.target} if deadline.target else {}
    return target | {
        "title": deadline_title(deadline, today),
        "status": deadline.status,
        "date": deadline.day.isoformat() if deadline.day else None,
        "daysLeft": (deadline.day - today).days if deadline.day else None,
        "count": len(deadline.records),
        "rules": [{"rule": rule, "library": pack_name(rule), "files": files(records)} for rule, records in by_rule],
    }


def _finding(mark: Mark) -> Json:
    found: Json = {
        "range": range_of(mark.extent),
        "symbol": mark.symbol,
        "message": mark.message,
        "severity": mark.severity,
    }
    found["inBaseline"] = mark.is_in_baseline
    if mark.cell:
        found["cell"] = {"index": mark.cell[0], "line": mark.cell[1]}
    return found
