"""A rule's status on a given day and version, and the words for it."""

import re
from datetime import date

from lastcall.deprecations.notice import NoticeRule
from lastcall.model import Severity, Status
from lastcall.packs.rules import Rule
from lastcall.packs.schema import Release
from lastcall.project.facts import Versions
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


def breaking_target(rule: Rule, versions: Versions | None) -> str | None:
    """The user's target, if a use fails there and is not known to fail already."""
    if isinstance(rule, NoticeRule) and rule.notice.is_broken:
        return rule.notice.target
    if versions is None or not (rule.removed_in or rule.last_works_in) or rule.misuse:
        return None
    return versions.target if is_removed(rule, versions) and not _is_gone_at_present(rule, versions) else None


def present_version(rule: Rule, versions: Versions | None) -> str | None:
    """What is installed or locked. None for a host, which whoever runs the plugin chooses."""
    return None if versions is None or rule.pack.spec.host else versions.installed or versions.locked


def severity_of(rule: Rule, today: date, versions: Versions | None = None) -> Severity:
    status = status_of(rule, today, versions)
    if rule.is_gone and status not in ("removed", "misuse"):
        # It still works in this project's version, whatever the date.
        return rule.severity if rule.severity in ("info", "hint") else "warning"
    return rule.severity or ("error" if status in ("removed", "overdue") else "warning")


def days_left(last_day: date, today: date) -> str:
    days = (last_day - today).days
    return "last day" if days == 0 else f"{days} day{'' if days == 1 else 's'} left"


def recounted(message: str, last_day: date, today: date) -> str:
    """A message that `deadline` started on another day."""
    return re.sub(rf"(?<=until {last_day} \()(?:last day|\d+ days? left)", days_left(last_day, today), message, count=1)


def deadline(rule: Rule, today: date, versions: Versions | None = None) -> str:
    """How a message starts. Empty for a misuse, whose message starts with the consequence."""
    status, last_day, title = status_of(rule, today, versions), rule.removed_after, rule.pack.title
    if status == "misuse":
        return ""
    if target := breaking_target(rule, versions):
        is_earlier = rule.removed_in and is_older(rule.removed_in, target, rule.pack.language)
        since = f", removed in {rule.removed_in}" if is_earlier else ""
        return f"Would break in {_as_target(rule, target, versions)}{since}"
    if status == "removed":
        return _removal(rule, versions) + (f" (supported until {last_day})" if last_day else "")
    parts = []
    if isinstance(rule, NoticeRule) and rule.notice.target:
        parts.append(f"deprecated in {_as_target(rule, rule.notice.target, versions)}")
        if rule.removed_in:
            parts.append(f"goes in {rule.removed_in}")
    elif rule.is_gone:
        parts.append(_coming_removal(rule, versions))
    if last_day and status == "overdue":
        parts.append(f"support ended on {last_day}")
        if rule.planned and not rule.is_gone:
            parts.append(f"goes in {rule.planned}")
    elif last_day:
        parts.append(f"supported until {last_day} ({days_left(last_day, today)})")
    if text := ", ".join(parts):
        return text[0].upper() + text[1:]
    since = f" in {title} {rule.deprecated_in}" if rule.deprecated_in else ""
    return f"Deprecated{since}, no removal date" + (f" (planned for {rule.planned})" if rule.planned else "")


def _release_of(rule: Rule) -> Release | None:
    """The pack's entry for the release that removes the API."""
    if rule.removed_in is None:
        return None
    language = rule.pack.language
    for release in rule.pack.spec.releases:
        is_known = is_version(release.version, language)
        if is_known and sort_key(release.version, language) == sort_key(rule.removed_in, language):
            return release
    return None


def _is_released(rule: Rule) -> bool:
    """False if the pack knows that `removed_in` is still to come."""
    if release := _release_of(rule):
        return not release.planned
    newest, language = rule.pack.spec.checked_against, rule.pack.language
    return not (newest and is_version(newest, language) and is_older(newest, rule.removed_in or "0", language))


def _is_gone_at_present(rule: Rule, versions: Versions) -> bool:
    """Whether the API is gone in what the project has or, with that unknown, in the oldest version that it supports."""
    present = present_version(rule, versions) or (versions.floor.version if versions.floor else None)
    if present is None:
        return False
    if rule.removed_in:
        return not is_older(present, rule.removed_in, rule.pack.language)
    return is_older(rule.last_works_in or present, present, rule.pack.language)


def _as_target(rule: Rule, target: str, versions: Versions | None) -> str:
    """As `shop 3.0 (your target)`."""
    present, language = present_version(rule, versions), rule.pack.language
    is_step_back = present and is_version(target, language) and is_older(target, present, language)
    return f"{rule.pack.title} {target} (your target{f', older than your {present}' if is_step_back else ''})"


def _removal(rule: Rule, versions: Versions | None) -> str:
    if rule.removed_in:
        return f"Removed in {rule.pack.title} {rule.removed_in}"
    if rule.last_works_in:
        return f"Removed in {rule.pack.title}'s source, last known to work in {rule.last_works_in}"
    if isinstance(rule, NoticeRule) and versions and versions.installed:
        return f"Broken in {rule.pack.title} {versions.installed} (installed)"
    return f"Removed from {rule.pack.title}"


def _coming_removal(rule: Rule, versions: Versions | None) -> str:
    title, current = rule.pack.title, versions.current if versions else None
    goes = f"goes in {title} {rule.removed_in}" if rule.removed_in else f"goes after {title} {rule.last_works_in}"
    if versions is None or current is None:
        return goes
    if current.origin != "target":
        return f"{goes} (you have {current.cap.version if current.cap.is_included else current.cap})"
    if present_version(rule, versions) and _is_gone_at_present(rule, versions):
        return f"{_removal(rule, versions)}, but works in {_as_target(rule, current.cap.version, versions)}"
    return f"{goes} (your target is {current.cap.version})"
