"""Arranges one deadline's findings so that each message, and each reason, is said once."""

from collections.abc import Mapping
from typing import NamedTuple

from lastcall.report.deadlines import Deadline
from lastcall.report.items import Item
from lastcall.report.records import Record
from lastcall.report.words import counted_findings

_LIKELY = "Found by name only."
_OPENINGS = ("Removed ", "Broken in ", "Would break ", "Goes in ", "Deprecated", "Supported until ", "Support ended ")


class Message(NamedTuple):
    # How the message starts, such as `Removed in Acme 2.0`. Empty if the heading or the message before says it.
    when: str
    text: str
    by_reasons: dict[tuple[str, ...], list[Item]]


class Section(NamedTuple):
    """One rule at one severity."""

    items: list[Item]
    messages: list[Message]

    @property
    def total(self) -> str:
        """As `3 errors`."""
        return counted_findings(len(self.items), self.items[0].record.severity)


def sections(deadline: Deadline, items: Mapping[Record, Item]) -> list[Section]:
    by_rule: dict[tuple[str, str], list[Item]] = {}
    for found in deadline.records:
        by_rule.setdefault((found.rule, found.severity), []).append(items[found])
    return [Section(own, _messages(own)) for own in by_rule.values()]


def _messages(items: list[Item]) -> list[Message]:
    by_opening: dict[str, dict[str, dict[tuple[str, ...], list[Item]]]] = {}
    # Those with reasons come first, so that a reason stands under the uses that it is about and no others.
    for item in sorted(items, key=lambda item: not _reasons(item)):
        when, text = _split(item.record)
        by_opening.setdefault(when, {}).setdefault(text, {}).setdefault(_reasons(item), []).append(item)
    return [
        Message("" if index else when, text, by_reasons)
        for when in sorted(by_opening)
        for index, (text, by_reasons) in enumerate(by_opening[when].items())
    ]


def _reasons(item: Item) -> tuple[str, ...]:
    # The reasons for reviewing a fix already say so.
    if item.record.evidence == "likely" and item.record.fix is None:
        return (_LIKELY, *item.reasons)
    return item.reasons


def _split(found: Record) -> tuple[str, str]:
    opening, _, rest = found.message.partition(": ")
    if not (rest and opening.startswith(_OPENINGS)):
        return "", found.message
    is_target = opening.startswith("Would break") and opening.endswith("(your target)")
    repeats_heading = is_target or opening == "Deprecated, no removal date" or opening.startswith("Support")
    return "" if repeats_heading else opening, rest
