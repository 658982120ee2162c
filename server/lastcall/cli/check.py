"""`lastcall check`."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence

from lastcall.cli import formats
from lastcall.cli.baselines import BaselineMatch, Baselines
from lastcall.cli.coverage import blind_spots, coverage, unchecked, unread
from lastcall.cli.run import Run
from lastcall.model import LastcallError
from lastcall.report.items import Detail, Item
from lastcall.report.markdown import one_line
from lastcall.report.records import Record, is_failing, shown_path
from lastcall.report.words import counted

_STALE_SHOWN = 5
_DETAILS: dict[str, Detail] = {"github": "findings", "gitlab": "findings", "json": "edits"}


def run(args: Namespace) -> int:
    if args.write_baseline and args.since:
        raise LastcallError("--write-baseline needs all findings, and --since shows only some.")
    job = Run(args)
    baselines = Baselines(job, args)
    if args.write_baseline and not baselines.paths:
        raise LastcallError("--write-baseline needs --baseline FILE, or the setting `baseline`.")
    reports = job.check(job.paths, "findings" if args.write_baseline else _DETAILS.get(args.format, "grades"))
    if args.write_baseline:
        if any(each.problems for each in job.configurations):
            print("The baseline was not written: mend the settings and packs first.", file=sys.stderr)
        else:
            print("\n".join(map(one_line, [coverage(job), *blind_spots(job), *baselines.write(reports)])))
        return job.finish(0)
    comparison = baselines.compare(reports)

    def is_due(found: Record) -> bool:
        return args.fail_within is not None and is_failing(found, job.today, args.fail_within)

    hidden = {found for found in comparison.held if not is_due(found)}
    items = [item for report in reports for item in report.items if item.record not in hidden]
    notes = list(_baseline_notes(comparison, len(hidden), args.fail_within))
    chosen = args.format or ("grouped" if sys.stdout.isatty() else "text")
    if chosen in formats.WRITERS:
        _write(job, chosen, formats.RunResult(items, reports, [*unchecked(job), *unread(job)]), notes)
    else:
        _print(job, chosen, items, [coverage(job), *blind_spots(job), *notes], has_baseline=bool(baselines.paths))
    if args.verbose:
        for reason, count in job.give_ups.most_common():
            print(one_line(f"Gave up {counted(count, 'time')}: {reason}"), file=sys.stderr)
    # Beside a baseline, a new finding fails the run however far off its deadline is.
    within = None if baselines.paths else args.fail_within
    failed = any(is_failing(item.record, job.today, within) for item in items)
    return job.finish(int(failed and not args.exit_zero))


def _write(job: Run, form: str, result: formats.RunResult, notes: Sequence[str]) -> None:
    """A program's format has no summary, so stderr says what was left out. GitHub reads annotations there too."""
    sys.stdout.write(formats.WRITERS[form](result))
    sys.stdout.flush()
    if form == "github":
        lines = [*job.upgrade.notes, *map(formats.annotation, unchecked(job))]
    elif form == "json" and (result.reports or job.problems):
        lines = []
    else:
        failures = {each.message for each in job.upgrade.failures}
        lines = [line for line in blind_spots(job) if line not in failures]
    for line in (*lines, *notes):
        print(one_line(line), file=sys.stderr)


def _print(job: Run, form: str, items: Sequence[Item], notes: Sequence[str], has_baseline: bool) -> None:
    from lastcall.cli import grouped, pull_request, terminal

    notes = [one_line(note) for note in notes]
    if form == "markdown":
        print("\n".join(pull_request.summary(job, items, notes)))
    elif form == "grouped":
        grouped.print_findings(job, items, notes, has_baseline)
    else:
        terminal.print_findings(items, notes, len(job.paths), is_concise=form == "concise", only_new=has_baseline)


def _baseline_notes(comparison: BaselineMatch, hidden: int, fail_within: int | None) -> Iterator[str]:
    if hidden:
        yield f"The baseline holds {counted(hidden, 'finding')}, not shown."
    if due := len(comparison.held) - hidden:
        yield f"--fail-within {fail_within} overrules the baseline for {counted(due, 'finding')}."
    if stale := comparison.stale:
        entries = counted(len(stale), "baseline entry no longer matches", "baseline entries no longer match")
        yield f"{entries}, and `--write-baseline` will prune {'it' if len(stale) == 1 else 'them'}:"
        for file, use in stale[:_STALE_SHOWN]:
            yield f"  {shown_path(file)}: {use.rule} ({use.symbol})"
        if len(stale) > _STALE_SHOWN:
            yield f"  and {len(stale) - _STALE_SHOWN} more"
