"""The one fix-all: apply what does not overlap, check again, and repeat."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, Protocol

from lastcall.analysis.findings import Analysis, Finding
from lastcall.deprecations.context import Context
from lastcall.deprecations.drafts import merged
from lastcall.fixes.changes.awaits import follows_callers
from lastcall.fixes.fixer import applied
from lastcall.fixes.verification.protected import Protected
from lastcall.interruptions import checkpoint
from lastcall.model import FileEdits, Fix, Withheld
from lastcall.syntax.document import Document

MAX_ROUNDS = 20

Wanted = Callable[[Analysis, Finding], bool]


class Scratch(Protocol):
    """Documents that can be changed without touching the disk or the editor."""

    def analyse(self, path: Path) -> Analysis | None: ...

    def put(self, document: Document) -> None: ...


class Fixed(NamedTuple):
    changes: list[FileEdits]
    # The findings whose fixes went in, as they stood in their round.
    findings: list[Finding]
    # The same changes in an order in which the code works after each. A file may come early with a part of its own.
    steps: list[FileEdits]


class _Round(NamedTuple):
    findings: list[Finding]
    results: list[tuple[FileEdits, Document]]
    steps: list[FileEdits]


def is_far_reaching(finding: Finding) -> bool:
    """Whether the fix follows callers through the plugin. Such a fix is never safe, and slow to work out."""
    return finding.match is not None and follows_callers(finding.match)


def safe_fixes(analysis: Analysis, finding: Finding) -> bool:
    may_be_safe = finding.rule.fix == "safe" and finding.evidence == "proven" and not is_far_reaching(finding)
    return may_be_safe and analysis.grade(finding) == "safe"


def all_fixes(analysis: Analysis, finding: Finding) -> bool:
    return analysis.grade(finding) is not None


def fixes_on_save(analysis: Analysis, finding: Finding) -> bool:
    """Whether the fix is safe, and changes only code whose rules run on save."""
    if not (analysis.policy.runs_on_save(finding.rule) and safe_fixes(analysis, finding)):
        return False
    match, draft = finding.match, analysis.draft(finding)
    return bool(match and draft and not match.context.once(_not_on_save, analysis).changed_by(match, draft))


def _not_on_save(_: Context, analysis: Analysis) -> Protected:
    held_back = (each.match for each in analysis.findings if not analysis.policy.runs_on_save(each.rule))
    return Protected(filter(None, held_back), ())


def fix_all(scratch: Scratch, paths: Iterable[Path], wanted: Wanted) -> Fixed:
    """Returns small edits against the texts that `scratch` held at the start, and leaves the results in it."""
    paths = list(paths)
    changes: dict[Path, FileEdits] = {}
    fixed: list[Finding] = []
    steps: list[FileEdits] = []
    pending = paths
    for _ in range(MAX_ROUNDS):
        unsettled = set()
        for path in pending:
            checkpoint()
            analysis = scratch.analyse(path)
            findings = [f for f in analysis.findings if wanted(analysis, f)] if analysis else []
            done = _round(analysis, findings) if analysis and findings else None
            if done is None:
                continue
            fixed += done.findings
            for step in done.steps:
                if steps and steps[-1].path == step.path:
                    steps.pop()
                steps.append(_after(changes.get(step.path), step))
            for change, document in done.results:
                scratch.put(document)
                unsettled |= {path, change.path}
                changes[change.path] = _after(changes.get(change.path), change)
        pending = [path for path in paths if path in unsettled]
    return Fixed([change for change in changes.values() if change.after.data != change.before.data], fixed, steps)


def _after(earlier: FileEdits | None, later: FileEdits) -> FileEdits:
    """Both changes, as one to the original text."""
    if earlier is None:
        return later
    return FileEdits(later.path, earlier.before, tuple(earlier.before.composed(earlier.edits, later.edits)))


def _round(analysis: Analysis, findings: list[Finding]) -> _Round | None:
    drafts = {finding: draft for finding in findings if (draft := analysis.draft(finding))}
    together, absorbed = merged(dict.fromkeys(drafts.values()))
    went_in = set(absorbed)
    taken = [finding for finding, draft in drafts.items() if draft in went_in]
    outcome = applied(taken[0].match.context, together) if taken and taken[0].match else None
    if outcome and not isinstance(outcome, Withheld):
        fix, documents = outcome
        # Together they must not be worse than each alone, as when only the last import to go takes a comment along.
        if fix.changes and set(fix.review_reasons) <= _reasons(analysis, taken):
            return _Round(
                taken, list(zip(fix.changes, documents, strict=True)), list(together.order.steps(fix.changes))
            )
    half = len(findings) // 2
    return (_round(analysis, findings[:half]) or _round(analysis, findings[half:])) if half else None


def _reasons(analysis: Analysis, findings: list[Finding]) -> set[str]:
    fixes = (analysis.fix(finding) for finding in findings)
    return {reason for fix in fixes if isinstance(fix, Fix) for reason in fix.review_reasons}
