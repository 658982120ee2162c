"""What the settings change about findings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Literal, TypeVar

from lastcall.deprecations.notice import NoticeRule
from lastcall.model import Severity
from lastcall.packs.rules import Rule

T = TypeVar("T")

SeveritySetting = Literal["error", "warning", "info", "hint", "off"]

# How closely a name picks out a rule: its code comes first, then the pack or pattern that spells out the most.
_Closeness = tuple[int, int]
_UNNAMED = (0, 0)
# Stands for the notices that a project gives about its own code.
OWN = "own"


def is_own(rule: Rule) -> bool:
    return isinstance(rule, NoticeRule) and rule.notice.is_own


def is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def covers(name: str, code: str) -> bool:
    """Whether a rule's code, a pack's name or a pattern such as `acme/sync-*` stands for the rule with this code."""
    return name == code or code.startswith(f"{name}/") or (is_pattern(name) and fnmatchcase(code, name))


@dataclass(frozen=True)
class Choices:
    """What one party, the user or the project, says about rules. The name that is closest to a rule wins."""

    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    severity: Mapping[str, SeveritySetting] = field(default_factory=dict)
    on_save: Mapping[str, bool] = field(default_factory=dict)

    def with_own(self, package: str) -> "Choices":
        select, ignore = ([package if name == OWN else name for name in names] for names in (self.select, self.ignore))
        severity = {package if name == OWN else name: level for name, level in self.severity.items()}
        return Choices(select, ignore, severity, self.on_save)


@dataclass(frozen=True)
class Policy:
    """The user's choices overrule the project's."""

    user: Choices = Choices()
    project: Choices = Choices()
    trusted_packs: Sequence[str] = ()
    # While a setting is bad, the part that cannot be read may be the part that keeps a fix away.
    has_bad_setting: bool = False

    def is_selected(self, rule: Rule) -> bool:
        return self._for(rule).selects(rule.code) and (not rule.opt_in or self._is_asked_for(rule))

    def selects(self, code: str) -> bool:
        user, project = self.user, self.project
        ignored_by_user = _closeness(user.ignore, code)
        ignored_by_project = _closeness(project.ignore, code)
        if _value(user.severity, code) == "off":
            return False
        if _value(user.severity, code) is None and _value(project.severity, code) == "off":
            ignored_by_project = max(ignored_by_project, _closeness(project.severity, code))
        if user.select:
            # Selecting a pack narrows a run. It does not bring back a rule that the project ignores by name.
            selected = _closeness(user.select, code)
            return selected > ignored_by_user and selected >= ignored_by_project
        if ignored_by_user != _UNNAMED:
            return False
        if project.select or ignored_by_project != _UNNAMED:
            return _closeness(project.select, code) > ignored_by_project
        return True

    def severity_of(self, rule: Rule) -> Severity | None:
        policy = self._for(rule)
        chosen = _value(policy.user.severity, rule.code) or _value(policy.project.severity, rule.code)
        return None if chosen == "off" else chosen

    def is_trusted(self, rule: Rule) -> bool:
        return rule.pack.built_in or rule.pack.name in self.trusted_packs

    def runs_on_save(self, rule: Rule) -> bool:
        if self.has_bad_setting or not self.is_trusted(rule):
            return False
        chosen = _value(self.user.on_save, rule.code)
        if chosen is None:
            chosen = _value(self.project.on_save, rule.code)
        return chosen is not False

    def is_switched_off(self, rule: Rule) -> bool:
        """Whether it is ignored or `off`, and not merely outside what was selected."""
        policy = self._for(rule)
        if policy.selects(rule.code):
            return False
        return not Policy(replace(policy.user, select=()), replace(policy.project, select=())).selects(rule.code)

    def with_own(self, package: str) -> "Policy":
        """Returns the policy in which the word `own` stands for this package."""
        return replace(self, user=self.user.with_own(package), project=self.project.with_own(package))

    def _for(self, rule: Rule) -> "Policy":
        return self.with_own(rule.pack.name) if is_own(rule) else self

    def _is_asked_for(self, rule: Rule) -> bool:
        """Whether it is selected, or given a severity, by a name that is closer than its pack's."""
        names = [name for party in (self.user, self.project) for name in (*party.select, *party.severity)]
        return _closeness(names, rule.code) > _rank(rule.pack.name, rule.code)


def _closeness(names: Iterable[str], code: str) -> _Closeness:
    return max((_rank(name, code) for name in names if covers(name, code)), default=_UNNAMED)


def _rank(name: str, code: str) -> _Closeness:
    if name == code:
        return 2, 0
    # `acme` says the same as `acme/*`.
    return 1, len(name.replace("*", "")) if is_pattern(name) else len(name) + 1


def _value(values: Mapping[str, T], code: str) -> T | None:
    names = [name for name in values if covers(name, code)]
    return values[max(names, key=lambda name: _rank(name, code))] if names else None
