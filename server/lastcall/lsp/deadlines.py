"""The answer to `lastcall/deadlines`: findings by date, then rule, then file."""

from collections.abc import Iterable
from datetime import date
from itertools import groupby

from lastcall.lsp.marks import Json, Mark, range_of
from lastcall.report.records import Deadline, Record, by_deadline, deadline_title


def deadlines(marks: dict[str, list[Mark]], today: date) -> Json:
    """Hints are left out, as in `lastcall timeline`."""
    records = {
        _record(uri, mark): mark
        for uri, found in marks.items()
        for mark in found
        if mark.status and mark.severity != "hint"
    }
    groups = [_group(deadline, records, today) for deadline in by_deadline(records)]
    return {"today": today.isoformat(), "deadlines": groups}


def _record(uri: str, mark: Mark) -> Record:
    """Only to be sorted and grouped, so the place stays in the protocol's terms and no fix is worked out."""
    facts = (mark.rule, mark.symbol, mark.message, mark.severity)
    return Record(uri, *mark.extent, *facts, mark.status or "misuse", mark.removed_after, None, "proven", None)


def _group(deadline: Deadline, marks: dict[Record, Mark], today: date) -> Json:
    def files(records: Iterable[Record]) -> list[Json]:
        by_file = groupby(records, lambda found: found.path)
        return [{"uri": uri, "findings": [_finding(marks[each]) for each in found]} for uri, found in by_file]

    by_rule = groupby(deadline.records, lambda found: found.rule)
    return {
        "title": deadline_title(deadline, today),
        "status": deadline.status,
        "date": deadline.day.isoformat() if deadline.day else None,
        "daysLeft": (deadline.day - today).days if deadline.day else None,
        "count": len(deadline.records),
        "rules": [{"rule": rule, "files": files(records)} for rule, records in by_rule],
    }


def _finding(mark: Mark) -> Json:
    return {"range": range_of(mark.extent), "symbol": mark.symbol, "message": mark.message, "severity": mark.severity}
