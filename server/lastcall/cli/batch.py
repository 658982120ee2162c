"""Checks many files, on several cores where that pays."""

import os
import signal
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lastcall.model import LastcallError, Problem
from lastcall.report.records import Record, record, shown_path
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace, readable

# With fewer files than this each, starting the processes costs more than they save.
FILES_PER_PROCESS = 100
_MAX_PROCESSES = 8
# Neighbours go to one process, since they import the same files.
_FILES_PER_TASK = 16

_child_workspace: Workspace


class Detail(NamedTuple):
    """What the text format shows beside a record."""

    line: str
    reasons: tuple[str, ...]


class Report(NamedTuple):
    path: Path
    records: list[Record]
    details: list[Detail]
    problems: list[Problem]


def reports(workspace: Workspace, paths: Sequence[Path]) -> Iterator[Report]:
    """One for each path, in their order."""
    processes = min(len(paths) // FILES_PER_PROCESS, os.cpu_count() or 1, _MAX_PROCESSES)
    if processes < 2:
        yield from map(partial(_report, workspace), paths)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import active_children

    pool = ProcessPoolExecutor(processes, initializer=_start, initargs=(workspace.options,))
    try:
        yield from pool.map(_report_in_child, paths, chunksize=_FILES_PER_TASK)
    except BrokenProcessPool:
        raise LastcallError("A checking process was killed, perhaps for lack of memory.") from None
    finally:
        # After Ctrl-C, nobody wants to wait for the files in hand. The children only read.
        for child in active_children():
            child.terminate()
        pool.shutdown(cancel_futures=True)


def _report(workspace: Workspace, path: Path) -> Report:
    problems: list[Problem] = []
    analysis = readable(workspace, path, problems)
    if analysis is None or not analysis.findings:
        return Report(path, [], [], problems)
    text, shown = analysis.document.text, shown_path(path)
    records = [record(analysis, finding, shown) for finding in analysis.findings]
    lines = {number: text[text.line_span(number - 1)] for number in {found.line for found in records}}
    details = [Detail(lines[r.line], analysis.reasons(f)) for r, f in zip(records, analysis.findings, strict=True)]
    # Working out the fixes may have added problems.
    return Report(path, records, details, problems + analysis.problems)


def _start(options: Options) -> None:
    global _child_workspace
    _child_workspace = Workspace(options)
    # The parent answers Ctrl-C.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _report_in_child(path: Path) -> Report:
    return _report(_child_workspace, path)
