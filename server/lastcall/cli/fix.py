"""`lastcall fix`."""

import gc
from argparse import Namespace
from functools import cache, partial
from pathlib import Path

from rich.console import Console

from lastcall.analysis.findings import Analysis, Finding
from lastcall.analysis.fix_all import Fixed, all_fixes, fix_all, safe_fixes
from lastcall.cli import terminal
from lastcall.cli.coverage import blind_spots
from lastcall.cli.patches import print_patch
from lastcall.cli.run import Run
from lastcall.fixes.hosts import upgrade_notes
from lastcall.model import FileEdits, Fix, LastcallError, Problem
from lastcall.project.disk import check_encodable, check_writable, saved_bytes
from lastcall.project.transaction import Transaction
from lastcall.report.records import is_due_by, is_failing, shown_path
from lastcall.report.words import counted
from lastcall.workspace.upgrades.moves import identity
from lastcall.workspace.workspace import SettledFork, Workspace


def run(args: Namespace) -> int:
    job = Run(args)
    if any(each.settings.problems(each.rules) for each in job.configurations):
        terminal.console(stderr=True).print("Nothing was changed: mend the settings first.")
        return job.finish(0)

    transaction = Transaction()
    try:
        return _fix(job, args, transaction)
    except KeyboardInterrupt:
        err = terminal.console(stderr=True)
        err.print(
            "Interrupted after all of the fixes were written."
            if transaction.written
            else "Interrupted. Nothing was changed."
        )
        _list_files(err, transaction.written)
        raise


def _fix(job: Run, args: Namespace, transaction: Transaction) -> int:
    checked = set(job.paths)
    reports = job.check(job.paths, "grades" if args.diff else "findings")
    fixed, notes = _worked_out(job, args, [report.path for report in reports if report.path in checked])
    out = terminal.console(stderr=args.diff)
    if args.diff:
        print_patch({change.path: saved_bytes(change) for change in sorted(fixed.changes, key=lambda each: each.path)})
        out.print(f"Would change {counted(len(fixed.changes), 'file')}.")
    else:
        if problem := transaction.commit(fixed.steps):
            job.problems.append(problem)
            notes = []
        out.print(f"Changed {counted(len(transaction.written), 'file')}.")
        _list_files(out, transaction.written)
        if problem and (unwritten := {change.path for change in fixed.changes} - transaction.written):
            out.print("Not changed, since fixes are written all together or not at all:")
            _list_files(out, unwritten)
        # A workspace tells the cache only once what it has read, so the second check needs a new one.
        job.workspace = Workspace(job.workspace.options)
        # The collector does not see how large the old syntax trees are, and would leave them beside the new ones.
        del fixed
        gc.collect()
        reports = job.check(sorted(checked & (transaction.written | {report.path for report in reports})))
    remaining = [found for report in reports for found in report.records]
    for line in blind_spots(job):
        out.print(terminal.one_line(line), soft_wrap=True)
    if not args.diff:
        out.print(f"Left: {terminal.summary(remaining, 0)}" if remaining else "No findings are left.", soft_wrap=True)
    for note in notes:
        out.print(terminal.one_line(note), soft_wrap=True)
    failed = any(is_failing(found, job.today, None) for found in remaining)
    return job.finish(int(failed and not args.exit_zero))


def _worked_out(job: Run, args: Namespace, paths: list[Path]) -> tuple[Fixed, list[str]]:
    """The fixes, and what to say of the versions that they need."""
    needs: dict[Finding, str] = {}
    may_change = cache(partial(_may_change, job, only_shown=args.diff))

    def wanted(analysis: Analysis, finding: Finding) -> bool:
        if not job.is_new(analysis.document.path, identity(finding)):
            return False
        if args.due_by and not is_due_by(finding, args.due_by):
            return False
        if not (all_fixes if args.review else safe_fixes)(analysis, finding):
            return False
        fix, draft = analysis.fix(finding), analysis.draft(finding)
        if draft and draft.needs:
            needs[finding] = draft.needs
        # One file that must stay as it is holds back the whole of this fix, and no other.
        return isinstance(fix, Fix) and all(may_change(change.path, _unusual_text(change)) for change in fix.changes)

    fixed = fix_all(SettledFork(job.workspace), paths, wanted)
    raised = ((each.match.context, needs[each]) for each in fixed.findings if each.match and each in needs)
    return fixed, list(upgrade_notes(raised))


def _unusual_text(change: FileEdits) -> str:
    """The characters that the file's encoding may lack."""
    return "".join(character for edit in change.edits for character in edit.text if not character.isascii())


def _may_change(job: Run, path: Path, text: str, only_shown: bool) -> bool:
    if job.workspace.configuration(path.parent).settings.excludes(path):
        return False
    try:
        check_encodable(path, text)
        if not only_shown:
            check_writable(path)
    except LastcallError as error:
        job.problems.append(Problem(path, f"Not changed. {error}"))
        return False
    return True


def _list_files(console: Console, paths: set[Path]) -> None:
    for path in sorted(paths):
        console.print(f"  {terminal.one_line(shown_path(path))}", soft_wrap=True)
