"""Checks many files, on several cores where that pays."""

import os
import signal
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lastcall.model import LastcallError, Problem
from lastcall.report.items import Item, items_of
from lastcall.report.records import Record
from lastcall.workspace.baseline import Use, use_of
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace, readable

# With fewer files than this each, starting the processes costs more than they save.
FILES_PER_PROCESS = 100
_MAX_PROCESSES = 8
# Neighbours go to one process, since they import the same files.
_FILES_PER_TASK = 16

_child_workspace: Workspace


class Report(NamedTuple):
    path: Path
    items: list[Item]
    # For each item, what a baseline knows it by.
    uses: list[Use]
    problems: list[Problem]
    # Problems that do not fail the run.
    warnings: Sequence[Problem] = ()

    @property
    def records(self) -> list[Record]:
        return [item.record for item in self.items]


def reports(workspace: Workspace, paths: Sequence[Path], with_diffs: bool) -> Iterator[Report]:
    """One for each path, in their order."""
    processes = min(len(paths) // FILES_PER_PROCESS, os.cpu_count() or 1, _MAX_PROCESSES)
    if processes < 2:
        yield from map(partial(_report, workspace, with_diffs), paths)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import active_children

    pool = ProcessPoolExecutor(processes, initializer=_start, initargs=(workspace.options,))
    try:
        yield from pool.map(partial(_report_in_child, with_diffs), paths, chunksize=_FILES_PER_TASK)
    except BrokenProcessPool:
        raise LastcallError("A checking process was killed, perhaps for lack of memory.") from None
    finally:
        # After Ctrl-C, nobody wants to wait for the files in hand. The children only read.
        for child in active_children():
            child.terminate()
        pool.shutdown(cancel_futures=True)


def _report(workspace: Workspace, with_diffs: bool, path: Path) -> Report:
    problems: list[Problem] = []
    analysis = readable(workspace, path, problems)
    if analysis is None or not analysis.findings:
        return Report(path, [], [], problems, workspace.environment.warnings)
    items = items_of(analysis, with_diffs)
    uses = [use_of(analysis.document, finding) for finding in analysis.findings]
    # Working out the fixes may have added problems.
    return Report(path, items, uses, problems + analysis.problems, workspace.environment.warnings)


def _start(options: Options) -> None:
    global _child_workspace
    _child_workspace = Workspace(options)
    # The parent answers Ctrl-C.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _report_in_child(with_diffs: bool, path: Path) -> Report:
    return _report(_child_workspace, with_diffs, path)
