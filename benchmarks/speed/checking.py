"""Measures of `lastcall check`."""

import json
import os
import shutil
import subprocess
import sys
import time
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import peers
import samples
from table import median_and_worst, row, side_by_side

CHECK = [peers.BIN / "lastcall", "check"]
COLD = [*CHECK, "--no-cache"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(command, folder):
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode in (0, 1), command
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024)


def check(data):
    corpus = data.corpus
    scan = [*peers.ast_grep("scan", corpus), "--format", "github", "--no-ignore", "hidden"]
    cost(CHECK, corpus)
    cold, warm, other = side_by_side(*(lambda c=each: cost(c, corpus).seconds for each in (COLD, CHECK, scan)), runs=3)
    row("`check` of the corpus, no cache, against `ast-grep scan`", cold, other, 1)
    row("The same, a second time", warm, other, 0.2)
    changed = corpus / samples.TYPESCRIPT[0]
    before = changed.read_bytes()
    changed.write_bytes(before + b"\n")
    row("The same, with one file changed", cost(CHECK, corpus).seconds, other, 0.2)
    added = changed.with_name("added-module.ts")
    added.write_text("export const added = 1;\n")
    row("The same, with one file added", cost(CHECK, corpus).seconds, other, 0.2)
    tomorrow = ["--today", str(date.today() + timedelta(days=1))]
    row("The same, the next day", cost([*CHECK, *tomorrow], corpus).seconds, other, 0.2)
    changed.write_bytes(before)
    added.unlink()


def types(data):
    warns = data.warns
    ours, other = cost([*COLD, "cases"], warns), cost(peers.MYPY, warns)
    row("`check` of the libraries' tests, no cache, against mypy", ours.seconds, other.seconds, 0.5, "s")


def target(data):
    """Both sides have the release on disk: Lastcall in its own cache, and uv in its."""
    pairs, entries = [], Path(os.environ["XDG_CACHE_HOME"], "lastcall/entries")
    for labels in sorted(data.upgrades.glob("*/labels.json")):
        home, pair = labels.parent, json.loads(labels.read_text())
        ours = [*CHECK, "--environment", home / "old", "--target", f"{pair['name']}={pair['new']}"]
        side = data.corpus.parent / "side"
        theirs = [
            ["uv", "venv", "--clear", "--python", sys.executable, side],
            ["uv", "pip", "install", "--python", side, f"{pair['name']}=={pair['new']}", *pair["with"].split()],
            [*peers.TY, "--python", home / "old"],
            [*peers.TY, "--python", side],
        ]
        for _ in ("downloading", "measuring"):
            shutil.rmtree(entries, ignore_errors=True)
            seconds = [cost(command, home / "app").seconds for command in (ours, *theirs)]
        pairs.append((seconds[0], sum(seconds[1:])))
    median_and_worst("`check --target`, against uv and ty on both releases", pairs, 2, "library")


def scaling(data):
    corpus = data.corpus
    empty = samples.write(corpus.parent / "empty", {"main.py": ""})
    start = min(cost(COLD, empty) for _ in range(3)).seconds
    for what, files in samples.SHAPES.items():
        large, small = (samples.write(corpus.parent / f"{what}{n}", files(n)) for n in (10, 1))
        usual, grown = min(cost(COLD, small) for _ in range(3)), cost(COLD, large)
        row(f"`check` of ten times the {what}, less start-up", grown.seconds - start, usual.seconds - start, 12)
        row("The same, memory", grown.megabytes, usual.megabytes, 12, "MB")
