"""Holds a run's findings against the baselines that apply to them, and writes those anew."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lastcall.cli.batch import Report
from lastcall.cli.run import Run
from lastcall.model import LastcallError, Problem
from lastcall.packs.validation import InvalidKeyError
from lastcall.report.records import Record, shown_path
from lastcall.report.words import counted
from lastcall.workspace.baseline import Baseline, FindingKey, read_baseline, write_baseline


class BaselineMatch(NamedTuple):
    held: set[Record]
    # The entries that match no finding any more, each with its file.
    stale: list[tuple[Path, FindingKey]]


class Baselines:
    """`--baseline` serves every file. Without it, each file has the one that its settings name, if any."""

    def __init__(self, job: Run, args: Namespace) -> None:
        self._job = job
        self._chosen: Path | None = args.baseline
        named = {self._chosen} if self._chosen else {each.settings.baseline_path for each in job.configurations}
        self.paths = [] if args.no_baseline else sorted(filter(None, named))

    def compare(self, reports: Sequence[Report]) -> BaselineMatch:
        comparison = BaselineMatch(set(), [])
        for baseline in self._read(may_be_new=False):
            found = self._reports_for(baseline, reports)
            for file in sorted({*baseline.uses, *found}):
                held, unmatched = baseline.compare(file, found[file].uses if file in found else [])
                comparison.held.update(found[file].items[index].record for index in held)
                comparison.stale.extend((file, use) for use in unmatched if self._job.would_report(file, use.rule))
        return comparison

    def write(self, reports: Sequence[Report]) -> Iterator[str]:
        """Yields a line on each baseline. Entries for files and rules that the run left out stay as they are."""
        for old in self._read(may_be_new=True):
            found = self._reports_for(old, reports)
            new, pruned = Baseline(old.path, {}), 0
            for file in {*old.uses, *found}:
                uses = found[file].uses if file in found else []
                _, unmatched = old.compare(file, uses)
                kept = [use for use in unmatched if not self._job.would_report(file, use.rule)]
                new.uses[file] = [*uses, *kept]
                pruned += len(unmatched) - len(kept)
            try:
                write_baseline(new)
            except LastcallError as error:
                self._job.problems.append(Problem(old.path, str(error)))
                continue
            entries, added = counted(len(new), "entry", "entries"), len(new) - len(old) + pruned
            yield f"Wrote {entries} to {shown_path(new.path)}: {added} new, {pruned} pruned."

    def _read(self, may_be_new: bool) -> Iterator[Baseline]:
        for path in self.paths:
            try:
                is_new = may_be_new and (not path.exists() or path.stat().st_size == 0)
                yield Baseline(path, {}) if is_new else read_baseline(self._job.workspace.files, path)
            except InvalidKeyError as error:
                self._job.problems.append(self._problem(path, error))

    def _problem(self, path: Path, error: InvalidKeyError) -> Problem:
        """At the damaged line. A file that cannot be read at all is a mistake of the setting that names it."""
        for settings in (each.settings for each in self._job.configurations):
            if error.line is None and settings.path and settings.baseline_path == path:
                return Problem(settings.path, f'"{shown_path(path)}": {error}', (*settings.prefix, "baseline"))
        return Problem(path, str(error), line=error.line)

    def _reports_for(self, baseline: Baseline, reports: Sequence[Report]) -> dict[Path, Report]:
        def applies(file: Path) -> bool:
            settings = self._job.workspace.configuration(file.parent).settings
            return (self._chosen or settings.baseline_path) == baseline.path

        return {report.path: report for report in reports if applies(report.path)}
