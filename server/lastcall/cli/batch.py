"""Checks many files, on several cores where that pays."""

import os
import signal
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from lastcall import give_ups
from lastcall.deprecations.lifecycle import recounted
from lastcall.model import LastcallError, Problem, Unchecked
from lastcall.project.cache import Cache, digest
from lastcall.project.environment import ENVIRONMENT_VARIABLES
from lastcall.report.items import Detail, Item, items_of
from lastcall.report.records import Record
from lastcall.workspace.baseline import FindingKey, use_of
from lastcall.workspace.results import Inputs, Results
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace, readable

# With fewer files than this each, starting the processes costs more than they save.
FILES_PER_PROCESS = 100
_MAX_PROCESSES = 8
_SMALLEST_TASK = 8

_child_workspace: Workspace


class Report(NamedTuple):
    path: Path
    items: list[Item]
    # For each item, what a baseline knows it by.
    uses: list[FindingKey]
    problems: list[Problem]
    # Problems that do not fail the run.
    warnings: Sequence[Problem] = ()
    unchecked: Sequence[Unchecked] = ()
    # How often the analysis gave up, by reason.
    give_ups: Mapping[str, int] = {}

    @property
    def records(self) -> list[Record]:
        return [item.record for item in self.items]


_Checked = tuple[Report, Inputs | None]


def reports(workspace: Workspace, paths: Sequence[Path], detail: Detail) -> Iterator[Report]:
    """One for each path, in their order. A file is not checked again while the cache has a true report of it."""
    options = workspace.options
    if not (options.uses_cache and paths):
        yield from (report for report, _ in _checked(workspace, paths, detail))
        return
    environments = [os.environ.get(name) for name in ENVIRONMENT_VARIABLES]
    folder = os.path.commonprefix([paths[0].parts, paths[-1].parts])
    premises = repr((replace(options, fixed_day=None), detail, Path.cwd(), folder, environments))
    cache, key = Cache(), digest(b"reports", os.fsencode(premises))
    results = (cache.get(key, Results[Report]) or Results()).still_true(workspace.files)
    known = {path: _on_day(report, options.today) for path in paths if (report := results.get(path))}
    checked = _checked(workspace, [path for path in paths if path not in known], detail)
    with closing(checked):
        for path in paths:
            report, inputs = (known[path], None) if path in known else next(checked)
            if inputs:
                # What went wrong once, such as running out of memory, may not again.
                results.put(path, None if report.problems else report, inputs)
            yield report
    if len(known) < len(paths):
        cache.put(key, results)


def _on_day(report: Report, today: date) -> Report:
    def counted(item: Item) -> Item:
        last_day = item.record.removed_after
        message = recounted(item.record.message, last_day, today) if last_day else item.record.message
        return item._replace(record=structs.replace(item.record, message=message))

    return report._replace(items=list(map(counted, report.items)))


def _checked(workspace: Workspace, paths: Sequence[Path], detail: Detail) -> Generator[_Checked, None, None]:
    processes = min(len(paths) // FILES_PER_PROCESS, os.cpu_count() or 1, _MAX_PROCESSES)
    if processes < 2:
        yield from map(partial(_check, workspace, detail), paths)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import active_children

    pool = ProcessPoolExecutor(processes, initializer=_start, initargs=(workspace.options,))
    try:
        for checked in pool.map(partial(_check_in_child, detail), _tasks(paths, processes)):
            yield from checked
    except BrokenProcessPool:
        raise LastcallError("A checking process was killed, perhaps for lack of memory.") from None
    finally:
        # After Ctrl-C, nobody wants to wait for the files in hand. The children only read.
        for child in active_children():
            child.terminate()
        pool.shutdown(cancel_futures=True)


def _tasks(paths: Sequence[Path], processes: int) -> Iterator[Sequence[Path]]:
    """Neighbours go to one process, since they import the same files. The last tasks are small, to even out the end."""
    while paths:
        size = max(len(paths) // (3 * processes), _SMALLEST_TASK)
        yield paths[:size]
        paths = paths[size:]


def _check(workspace: Workspace, detail: Detail, path: Path) -> _Checked:
    report = _report(workspace, detail, path)
    return report, workspace.inputs(path) if workspace.options.uses_cache else None


def _report(workspace: Workspace, detail: Detail, path: Path) -> Report:
    problems: list[Problem] = []
    analysis = readable(workspace, path, problems)
    if analysis is None:
        return Report(path, [], [], problems, workspace.environment.warnings)
    items = items_of(analysis, detail)
    uses = [use_of(analysis.document, finding) for finding in analysis.findings]
    # Working out the fixes may have added problems.
    problems = list(dict.fromkeys(problems + analysis.problems))
    return Report(path, items, uses, problems, workspace.environment.warnings, analysis.unchecked, give_ups.take())


def _start(options: Options) -> None:
    global _child_workspace
    _child_workspace = Workspace(options)
    # The parent answers Ctrl-C.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _check_in_child(detail: Detail, paths: Sequence[Path]) -> list[_Checked]:
    return [_check(_child_workspace, detail, path) for path in paths]
