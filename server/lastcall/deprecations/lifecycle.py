"""A rule's status on a given day and version, and the words for it."""

from datetime import date

from lastcall.model import Severity, Status
from lastcall.packs.rules import Rule
from lastcall.packs.schema import Release
from lastcall.project.facts import Current, Versions
from lastcall.versions import is_older, is_version, sort_key


def is_removed(rule: Rule, versions: Versions | None = None) -> bool:
    """Whether the API is gone in the current version. With none known, that is the newest release."""
    if not (rule.removed_in or rule.last_works_in):
        return rule.removed
    current, language = versions.current if versions else None, rule.pack.language
    if rule.removed_in is None:
        return current is None or is_older(rule.last_works_in or "0", current.cap.version, language)
    if current and (current.origin != "declared" or not current.cap.admits(rule.removed_in, language)):
        return current.cap.admits(rule.removed_in, language)
    return _is_released(rule)


def status_of(rule: Rule, today: date, versions: Versions | None = None) -> Status:
    if rule.misuse:
        return "misuse"
    if is_removed(rule, versions):
        return "removed"
    if rule.removed_after is None:
        return "deprecated"
    return "scheduled" if today <= rule.removed_after else "overdue"


def severity_of(rule: Rule, today: date, versions: Versions | None = None) -> Severity:
    status = status_of(rule, today, versions)
    if rule.is_gone and status not in ("removed", "misuse"):
        # It still works in this project's version, whatever the date.
        return rule.severity if rule.severity in ("info", "hint") else "warning"
    return rule.severity or ("error" if status in ("removed", "overdue") else "warning")


def days_left(last_day: date, today: date) -> str:
    days = (last_day - today).days
    return "last day" if days == 0 else f"{days} day{'' if days == 1 else 's'} left"


def deadline(rule: Rule, today: date, versions: Versions | None = None) -> str:
    """How a message starts. Empty for a misuse, whose message starts with the consequence."""
    status, last_day, title = status_of(rule, today, versions), rule.removed_after, rule.pack.title
    if status == "misuse":
        return ""
    if status == "removed":
        return _removal(rule) + (f" (supported until {last_day})" if last_day else "")
    dated = None
    if last_day and status == "overdue":
        dated = f"Support ended on {last_day}"
    elif last_day:
        dated = f"Supported until {last_day} ({days_left(last_day, today)})"
    if rule.is_gone:
        goes = f"Goes in {title} {rule.removed_in}" if rule.removed_in else f"Goes after {title} {rule.last_works_in}"
        if versions and versions.current:
            goes += f" ({_what_you_have(versions.current)})"
        return f"{goes}, {dated[0].lower()}{dated[1:]}" if dated else goes
    since = f" in {title} {rule.deprecated_in}" if rule.deprecated_in else ""
    return dated or f"Deprecated{since}, no removal date" + (f" (planned for {rule.planned})" if rule.planned else "")


def release_of(rule: Rule) -> Release | None:
    """The pack's entry for the release that removes the API."""
    language = rule.pack.language
    for release in rule.pack.spec.releases if rule.removed_in else ():
        is_known = is_version(release.version, language)
        if is_known and sort_key(release.version, language) == sort_key(rule.removed_in, language):
            return release
    return None


def release_title(rule: Rule) -> str | None:
    """A timeline's name for the removal, such as "Python 3.16, planned for 2027-10". None if it has no version."""
    if rule.removed_in is None:
        return f"After {rule.pack.title} {rule.last_works_in}" if rule.last_works_in else None
    title, release = f"{rule.pack.title} {rule.removed_in}", release_of(rule)
    if release is None:
        return title
    return f"{title}, {'planned for' if release.planned else 'released'} {release.day}"


def _is_released(rule: Rule) -> bool:
    """False if the pack knows that `removed_in` is still to come."""
    if release := release_of(rule):
        return not release.planned
    newest, language = rule.pack.spec.checked_against, rule.pack.language
    return not (newest and is_version(newest, language) and is_older(newest, rule.removed_in or "0", language))


def _removal(rule: Rule) -> str:
    if rule.removed_in:
        return f"Removed in {rule.pack.title} {rule.removed_in}"
    if rule.last_works_in:
        return f"Removed in {rule.pack.title}'s source, last known to work in {rule.last_works_in}"
    return f"Removed from {rule.pack.title}"


def _what_you_have(current: Current) -> str:
    if current.origin == "target":
        return f"your target is {current.cap.version}"
    return f"you have {current.cap.version if current.cap.is_included else current.cap}"
