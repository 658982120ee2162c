"""`lastcall check`."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence

from lastcall.cli import formats
from lastcall.cli.baselines import Baselines, Comparison
from lastcall.cli.coverage import blind_spots, coverage
from lastcall.cli.run import Run
from lastcall.model import LastcallError
from lastcall.report.items import Item
from lastcall.report.markdown import one_line
from lastcall.report.records import Record, is_failing, shown_path
from lastcall.report.words import counted

_STALE_SHOWN = 5


def run(args: Namespace) -> int:
    job = Run(args)
    baselines = Baselines(job, args)
    if args.write_baseline and not baselines.paths:
        raise LastcallError("--write-baseline needs --baseline FILE, or the setting `baseline`.")
    shows_grades = not args.write_baseline and args.format not in ("github", "gitlab")
    reports = job.check(job.paths, "grades" if shows_grades else "findings")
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
        sys.stdout.write(formats.WRITERS[chosen](items, reports))
        sys.stdout.flush()
        # A program's format has no summary, but an empty result must not pass for a clean one.
        for note in notes if reports or job.problems else [*blind_spots(job), *notes]:
            print(one_line(note), file=sys.stderr)
    else:
        _print(job, chosen, items, [coverage(job), *blind_spots(job), *notes], has_baseline=bool(baselines.paths))
    # Beside a baseline, a new finding fails the run however far off its deadline is.
    within = None if baselines.paths else args.fail_within
    failed = any(is_failing(item.record, job.today, within) for item in items)
    return job.finish(int(failed and not args.exit_zero))


def _print(job: Run, form: str, items: Sequence[Item], notes: Sequence[str], has_baseline: bool) -> None:
    from lastcall.cli import grouped, terminal

    notes = [one_line(note) for note in notes]
    if form == "grouped":
        grouped.print_findings(job, items, notes, has_baseline)
    else:
        terminal.print_findings(items, notes, len(job.paths), is_concise=form == "concise", only_new=has_baseline)


def _baseline_notes(comparison: Comparison, hidden: int, fail_within: int | None) -> Iterator[str]:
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
