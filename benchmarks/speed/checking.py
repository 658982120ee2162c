"""Measures of `lastcall check`."""

import os
import subprocess
import threading
import time
from typing import NamedTuple

import peers
import samples
from table import row, side_by_side

CHECK = [peers.BIN / "lastcall", "check", "--format", "github"]
COLD = [*CHECK, "--no-cache"]
# A peer that takes longer is stopped, and counted as if it had finished.
PATIENCE_SECONDS = 240


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    was_stopped: bool


def cost(command, folder):
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    alarm = threading.Timer(PATIENCE_SECONDS, process.kill)
    alarm.start()
    _, status, usage = os.wait4(process.pid, 0)
    alarm.cancel()
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode in (0, 1) or (process.returncode < 0 and command[0] != CHECK[0]), command
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024, process.returncode < 0)


def check(corpus, _):
    scan = [*peers.ast_grep("scan", corpus), "--format", "github", "--no-ignore", "hidden"]
    cost(CHECK, corpus)
    cold, warm, other = side_by_side(*(lambda c=each: cost(c, corpus).seconds for each in (COLD, CHECK, scan)), runs=3)
    row("`check` of the corpus, no cache, against `ast-grep scan`", cold, other, 0.5)
    row("The same, a second time", warm, other, 0.2)


def types(_, warns):
    first, second = (cost([*CHECK, "cases"], warns) for _ in range(2))
    measures = (
        ("`check` of the libraries' tests, empty cache, against mypy", first, peers.MYPY, 0.5),
        ("The same, a second time, against ty", second, peers.TY, 1),
    )
    for measure, ours, command, target in measures:
        other = cost(command, warns)
        row(measure + (", which was stopped" if other.was_stopped else ""), ours.seconds, other.seconds, target, "s")


def scaling(corpus, _):
    for what, files in samples.SHAPES.items():
        large, small = (samples.write(corpus.parent / f"{what}{n}", files(n)) for n in (10, 1))
        usual, grown = min(cost(COLD, small) for _ in range(3)), cost(COLD, large)
        row(f"`check` of ten times the {what}", grown.seconds, usual.seconds, 12)
        row("The same, memory", grown.megabytes, usual.megabytes, 12, "MB")
