"""What the user's settings change about findings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from lastcall.model import Severity
from lastcall.packs.rules import Rule

T = TypeVar("T")


@dataclass(frozen=True)
class Policy:
    """Every name here is a rule's code or a pack's name. The code is the more specific, and wins."""

    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    severity: Mapping[str, Severity] = field(default_factory=dict)
    on_save: Mapping[str, bool] = field(default_factory=dict)
    trusted_packs: Sequence[str] = ()

    def is_selected(self, rule: Rule) -> bool:
        for name in (rule.code, rule.pack.name):
            if name in self.ignore or name in self.select:
                return name not in self.ignore
        return not self.select

    def severity_of(self, rule: Rule) -> Severity | None:
        return _for_rule(self.severity, rule)

    def is_trusted(self, rule: Rule) -> bool:
        return rule.pack.built_in or rule.pack.name in self.trusted_packs

    def runs_on_save(self, rule: Rule) -> bool:
        return self.is_trusted(rule) and _for_rule(self.on_save, rule) is not False


def _for_rule(values: Mapping[str, T], rule: Rule) -> T | None:
    return values.get(rule.code, values.get(rule.pack.name))
