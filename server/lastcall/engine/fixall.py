"""The one fix-all: apply what does not overlap, check again, and repeat."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, Protocol

from lastcall.engine.analysis import Analysis, Finding
from lastcall.engine.changes.awaits import follows_callers
from lastcall.engine.drafts import Draft
from lastcall.engine.grading import planned
from lastcall.languages.document import Document
from lastcall.model import Change, Fix, LastcallError

MAX_ROUNDS = 20

Wanted = Callable[[Analysis, Finding], bool]


class Scratch(Protocol):
    """Documents that can be changed without touching the disk or the editor."""

    def analyse(self, path: Path) -> Analysis | None: ...

    def put(self, document: Document) -> None: ...


class Fixed(NamedTuple):
    changes: list[Change]
    # The findings whose fixes went in, as they stood in their round.
    findings: list[Finding]


def is_far_reaching(finding: Finding) -> bool:
    """Whether the fix follows callers through the plugin. Such a fix is never safe, and slow to work out."""
    return finding.match is not None and follows_callers(finding.match)


def safe_fixes(analysis: Analysis, finding: Finding) -> bool:
    may_be_safe = finding.rule.fix == "safe" and finding.evidence == "proven" and not is_far_reaching(finding)
    return may_be_safe and analysis.grade(finding) == "safe"


def all_fixes(analysis: Analysis, finding: Finding) -> bool:
    return analysis.grade(finding) is not None


def fixes_on_save(analysis: Analysis, finding: Finding) -> bool:
    return analysis.policy.runs_on_save(finding.rule) and safe_fixes(analysis, finding)


def fix_all(scratch: Scratch, paths: Iterable[Path], wanted: Wanted) -> Fixed:
    """Returns small edits against the texts that `scratch` held at the start, and leaves the results in it."""
    paths = list(paths)
    changes: dict[Path, Change] = {}
    fixed: list[Finding] = []
    pending = paths
    for _ in range(MAX_ROUNDS):
        unsettled = set()
        for path in pending:
            analysis = scratch.analyse(path)
            findings = [f for f in analysis.findings if wanted(analysis, f)] if analysis else []
            applied, results = _round(analysis, findings) if analysis and findings else ([], [])
            fixed += applied
            for change, document in results:
                scratch.put(document)
                unsettled |= {path, change.path}
                if earlier := changes.get(change.path):
                    edits = earlier.before.composed(earlier.edits, change.edits)
                    change = Change(change.path, earlier.before, tuple(edits))
                changes[change.path] = change
        pending = [path for path in paths if path in unsettled]
    return Fixed([change for change in changes.values() if change.after.data != change.before.data], fixed)


def results_of(draft: Draft, fix: Fix) -> list[tuple[Change, Document]] | None:
    """The documents after the fix. None if its edits overlap or add a syntax error."""
    results = []
    for change in fix.changes:
        before = draft.files[change.path].document
        try:
            after = before.edited(change.edits)
            if after.error_count > before.error_count:
                return None
        except (ValueError, LastcallError):
            return None
        results.append((change, after))
    return results


def _round(analysis: Analysis, findings: list[Finding]) -> tuple[list[Finding], list[tuple[Change, Document]]]:
    together, taken = Draft("Fix all"), []
    for finding in findings:
        draft = analysis.draft(finding)
        if draft and not together.conflicts(draft):
            together.absorb(draft)
            taken.append(finding)
    try:
        fix = planned(together)
    except LastcallError:
        fix = None
    # Together they must not be worse than each alone, as when only the last import to go takes a comment along.
    is_as_good = fix is not None and set(fix.review_reasons) <= _reasons(analysis, taken)
    if fix and is_as_good and (results := results_of(together, fix)):
        return taken, results
    if len(findings) == 1:
        return [], []
    half = len(findings) // 2
    first = _round(analysis, findings[:half])
    return first if first[0] else _round(analysis, findings[half:])


def _reasons(analysis: Analysis, findings: list[Finding]) -> set[str]:
    fixes = (analysis.fix(finding) for finding in findings)
    return {reason for fix in fixes if isinstance(fix, Fix) for reason in fix.review_reasons}
