"""Measures Lastcall beside its peers and prints the ratios. Usage: run.py CORPUS [MEASURE...]"""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from statistics import median, quantiles

import peers
from client import Client

EDITS = 200
RUNS = 5
PYTHON_LINES = 2500
TYPESCRIPT = "oc-mocrane-wecom/src/monitor.ts"
PYTHON = "neko-custom-music-list/__init__.py"
HOOKS = 'import type { OpenClawPluginApi } from "openclaw/plugin-sdk/core";\n'
HOOK = 'export function wire%d(api: OpenClawPluginApi) { api.on("deactivate", stop%d); }\n'
FILLER = "export function plain%d(bus) { return bus.on(name, () => %d); }\n"
# No finding in the corpus needs jedi. This one does: only a third file says what the helper is given.
NOTIFIER = "def notify(plugin):\n    plugin.push_message(content='done')\n"
WIRING = "from . import CustomMusicListPlugin\nfrom .notifier import notify\nnotify(CustomMusicListPlugin())\n"


def row(measure, ours, other, target, unit="ms"):
    scale = 1000 if unit == "ms" else 1
    verdict = "" if ours / other <= target else " (missed)"
    figures = f"{ours * scale:.1f} {unit} | {other * scale:.1f} {unit} | {ours / other:.2f}{verdict} | {target}"
    print(f"| {measure} | {figures} |", flush=True)


def sample(corpus, name):
    """A real file, and a line inside a function near its middle to type on."""
    lines = (corpus / name).read_text("utf-8").split("\n")
    if name == PYTHON:
        lines = lines[: max(n for n in range(PYTHON_LINES) if lines[n].startswith("    def "))]
    middle = next(n for n in range(len(lines) // 2, len(lines)) if lines[n].lstrip().startswith("return "))
    lines.insert(middle, lines[middle].partition("return")[0] + "typed = value")
    return corpus / name, "\n".join(lines), middle


def typing(client, line, edits=EDITS):
    """With a pause between keys, as a person leaves, for whatever a server does after it answers."""
    return [time.sleep(0.02) or client.keystroke(line) for _ in range(edits)]


def edit_medians(commands, root, path, text, line):
    """The servers take turns, so that a slow spell of the machine falls on all of them."""
    with ExitStack() as stack:
        clients = [stack.enter_context(Client(each, root, workspace=each is not peers.LASTCALL)) for each in commands]
        for client, command in zip(clients, commands, strict=True):
            assert client.open(path, text) or command is peers.RUFF
        turns = [[typing(client, line, 10) for client in clients] for _ in range(EDITS // 10)]
    return [median(chain(*times)) for times in zip(*turns, strict=True)]


def edits(corpus):
    commands = [peers.LASTCALL, peers.ast_grep("lsp", corpus)]
    ours, other = edit_medians(commands, corpus, *sample(corpus, TYPESCRIPT))
    row("Edit to diagnostics, TypeScript, against ast-grep", ours, other, 0.25)
    ours, other, ruff = edit_medians([*commands, peers.RUFF], corpus, *sample(corpus, PYTHON))
    row("Edit to diagnostics, Python, against ast-grep", ours, other, 0.25)
    row("Edit to diagnostics, Python, against Ruff", ours, ruff, 1)


def scan(corpus):
    path, text, line = sample(corpus, TYPESCRIPT)
    times = []
    while len(times) < EDITS:
        with Client(peers.LASTCALL, corpus, workspace=True) as client:
            client.open(path, text)
            if not client.scanning:
                client.until(lambda _: client.scanning)
            while client.scanning:
                times += typing(client, line, 1)
    [idle] = edit_medians([peers.LASTCALL], corpus, path, text, line)
    row("Edit during a scan, 95th percentile, against the idle median", quantiles(times, n=20)[-1], idle, 3)


def side_by_side(*jobs):
    """The median seconds of each job, run in turns."""
    times = [[job() for job in jobs] for _ in range(RUNS + 1)]
    return map(median, zip(*times[1:], strict=True))


def start(corpus):
    def first_diagnostics(command, path, text, _):
        started = time.perf_counter()
        with Client(command, corpus) as client:
            client.open(path, text)
            return time.perf_counter() - started

    for name, language in ((TYPESCRIPT, "TypeScript"), (PYTHON, "Python")):
        file = sample(corpus, name)
        jobs = [lambda c=command, f=file: first_diagnostics(c, *f) for command in (peers.LASTCALL, peers.BARE)]
        row(f"Start to first diagnostics, {language}, against bare pygls", *side_by_side(*jobs), 1.25)


def save(corpus):
    path, text, line = sample(corpus, TYPESCRIPT)
    [idle] = edit_medians([peers.LASTCALL], corpus, path, text, line)
    with Client(peers.LASTCALL, corpus) as client:
        client.open(path, text + HOOKS + repeated(HOOK, 20))
        times = [typing(client, line, 1) and client.fix_all() for _ in range(30)]
    row("Fix-all of 20 findings, against the edit median", median(times), idle, 10)


def seconds(command, folder):
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True)
    assert done.returncode in (0, 1), done.stderr
    return time.perf_counter() - started


def checking(folder):
    return lambda: seconds([peers.BIN / "lastcall", "check", "--format", "github"], folder)


def check(corpus):
    command = [*peers.ast_grep("scan", corpus), "--format", "github", "--no-ignore", "hidden"]
    times = side_by_side(checking(corpus), lambda: seconds(command, corpus))
    row("`check` on the corpus, against `ast-grep scan`", *times, 0.5)


def repeated(line, times):
    return "".join(line % (number, number) for number in range(times))


def scaling(corpus):
    shapes = {
        "lines": lambda n: {"index.ts": HOOKS + repeated(HOOK, 1) + repeated(FILLER, 5000 * n)},
        "files": lambda n: {f"src/{i}.ts": HOOKS + repeated(HOOK, 1) + repeated(FILLER, 20) for i in range(200 * n)},
        "findings": lambda n: {"index.ts": HOOKS + repeated(HOOK, 500 * n)},
    }
    for what, files in shapes.items():
        folders = [corpus.parent / f"{what}{n}" for n in (10, 1)]
        for folder, n in zip(folders, (10, 1), strict=True):
            (folder / "src").mkdir(parents=True)
            for name, text in {"openclaw.plugin.json": "{}", **files(n)}.items():
                (folder / name).write_text(text)
        row(f"`check` on ten times the {what}", *side_by_side(*map(checking, folders)), 12)


def memory(corpus):
    path, text, line = sample(corpus, TYPESCRIPT)
    with Client(peers.LASTCALL, corpus) as client:
        client.open(path, text)
        sizes = []
        for _ in range(10):
            for _ in range(1000):
                client.keystroke(line)
            sizes.append(client.megabytes()[0])
    row("Memory after 10,000 edits, against 80 MB", sizes[-1], 80, 1, "MB")
    row("The same, against that after 1,000", sizes[-1], sizes[0], 1.05, "MB")
    with Client(peers.LASTCALL, corpus) as client:
        plugin = (corpus / PYTHON).parent
        (plugin / "wiring.py").write_text(WIRING)
        (plugin / "notifier.py").write_text(NOTIFIER)
        client.open(plugin / "notifier.py", NOTIFIER)
        most = max(time.sleep(0.1) or client.megabytes()[1] for _ in range(50))
        assert most, "jedi was not asked"
    row("Memory of the jedi process, against 70 MB", most, 70, 1, "MB")


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (edits, scan, start, save, check, scaling, memory)}
    print("| Measure | Lastcall | Other | Ratio | Target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        # A copy, so that no ignore file or settings above the corpus count. Only Lastcall would skip node_modules.
        copy = shutil.copytree(sys.argv[1], Path(scratch, "corpus"), ignore=shutil.ignore_patterns("node_modules"))
        for chosen in sys.argv[2:] or measures:
            measures[chosen](copy)
