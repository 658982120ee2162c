"""`lastcall fix`."""

from argparse import Namespace
from pathlib import Path

from lastcall.cli import terminal
from lastcall.cli.patches import print_patch
from lastcall.cli.run import Run, counted
from lastcall.engine.analysis import Analysis, Finding
from lastcall.engine.fixall import all_fixes, fix_all, safe_fixes
from lastcall.languages.document import Document
from lastcall.model import Change, Fix, LastcallError, Problem
from lastcall.report.records import is_due_by, is_failing, shown_path
from lastcall.workspace.disk import check_writable, saved_bytes, write_change
from lastcall.workspace.workspace import Workspace, readable


class _Scratch:
    """A copy of the workspace that waits for all the evidence, as `check` does."""

    def __init__(self, workspace: Workspace) -> None:
        self._copy = workspace.fork()

    def analyse(self, path: Path) -> Analysis | None:
        return readable(self._copy, path, [])

    def put(self, document: Document) -> None:
        self._copy.put(document)


def run(args: Namespace) -> int:
    job = Run(args)
    if any(each.settings.problems(each.rules) for each in job.configurations):
        terminal.console(stderr=True).print("Nothing was changed: mend the settings first.")
        return job.finish(0)

    def wanted(analysis: Analysis, finding: Finding) -> bool:
        if args.due_by and not is_due_by(finding, args.due_by):
            return False
        if not (all_fixes if args.review else safe_fixes)(analysis, finding):
            return False
        fix = analysis.fix(finding)
        return isinstance(fix, Fix) and all([_may_change(job, change, args.diff) for change in fix.changes])  # noqa: C419

    reports = job.check(job.paths)
    fixed = fix_all(_Scratch(job.workspace), [report.path for report in reports], wanted)
    changes = sorted(fixed.changes, key=lambda change: change.path)
    if args.diff:
        print_patch({change.path: saved_bytes(change) for change in changes})
    else:
        changes = [change for change in changes if _written(job, change)]
        job.workspace.refresh()
        touched = {change.path for change in changes} & {*job.paths}
        reports = job.check(sorted(touched | {report.path for report in reports}))

    remaining = [found for report in reports for found in report.records]
    out = terminal.console(stderr=args.diff)
    out.print(f"{'Would change' if args.diff else 'Changed'} {counted(len(changes), 'file')}.")
    if not args.diff:
        for change in changes:
            out.print(f"  {terminal.one_line(shown_path(change.path))}", soft_wrap=True)
        out.print(
            f"Left: {terminal.summary(remaining, 0)}" if remaining else "No findings are left.",
            soft_wrap=True,
        )
    failed = any(is_failing(found, job.today, None) for found in remaining)
    return job.finish(int(failed and not args.exit_zero))


def _may_change(job: Run, change: Change, only_shown: bool) -> bool:
    """A fix is all of its edits or none, so one file that must stay as it is holds back the rest."""
    if job.workspace.configuration(change.path.parent).settings.excludes(change.path):
        return False
    try:
        if not only_shown:
            check_writable(change.path)
    except LastcallError as error:
        job.problems.append(Problem(change.path, f"Not changed. {error}"))
        return False
    return True


def _written(job: Run, change: Change) -> bool:
    try:
        write_change(change)
    except LastcallError as error:
        job.problems.append(Problem(change.path, f"Not changed. {error}"))
        return False
    return True
