"""A rule's status on a given day, and the words for it."""

from datetime import date

from lastcall.model import Severity, Status
from lastcall.packs.rules import Rule


def status_of(rule: Rule, today: date) -> Status:
    if rule.misuse:
        return "misuse"
    if rule.is_gone:
        return "removed"
    if rule.removed_after is None:
        return "deprecated"
    return "scheduled" if today <= rule.removed_after else "overdue"


def severity_of(rule: Rule, today: date) -> Severity:
    return rule.severity or ("error" if status_of(rule, today) in ("removed", "overdue") else "warning")


def days_left(last_day: date, today: date) -> str:
    days = (last_day - today).days
    return "last day" if days == 0 else f"{days} day{'' if days == 1 else 's'} left"


def deadline(rule: Rule, today: date) -> str:
    """How a message starts. Empty for a misuse, whose message starts with the consequence."""
    status, last_day = status_of(rule, today), rule.removed_after
    if status == "misuse":
        return ""
    if status == "removed":
        where = f"in {rule.pack.title} {rule.removed_in}" if rule.removed_in else f"from {rule.pack.title}"
        return f"Removed {where}" + (f" (supported until {last_day})" if last_day else "")
    if last_day is None:
        return "Deprecated, no removal date" + (f" (planned for {rule.planned})" if rule.planned else "")
    if status == "overdue":
        return f"Support ended on {last_day}"
    return f"Supported until {last_day} ({days_left(last_day, today)})"
