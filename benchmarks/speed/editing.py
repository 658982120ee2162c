"""Measures of the language server."""

import shutil
import time
from contextlib import ExitStack
from itertools import chain
from statistics import median, quantiles

import peers
import samples
from client import Client
from samples import sample
from table import median_and_worst, row, side_by_side

EDITS = 60
# Where the two sides differ by less than the noise of 60.
CLOSE_EDITS = 300
# Lastcall can skip the analysis after a letter, but not after a key that breaks or mends the syntax.
LETTERS, BRACKET = "xyzzy", ")"
KEYS = {LETTERS: "A letter", BRACKET: "A stray bracket"}
MANY_RULES = 5000


def typing(client, line, edits, key):
    """With a pause between keys, as a person leaves, for whatever a server does after it answers."""
    return [time.sleep(0.02) or client.keystroke(line, key) for _ in range(edits)]


def in_turns(clients, line, key, edits=EDITS):
    turns = [[typing(client, line, 10, key) for client in clients] for _ in range(edits // 10)]
    return [median(chain(*times)) for times in zip(*turns, strict=True)]


def edit_medians(commands, root, file, key):
    with ExitStack() as stack:
        clients = [stack.enter_context(Client(each, root, workspace=each is not peers.LASTCALL)) for each in commands]
        for client in clients:
            client.open(file.path, file.text)
        time.sleep(1)
        return in_turns(clients, file.line, key)


def edits(corpus, _):
    commands = [peers.LASTCALL, peers.ast_grep("lsp", corpus)]
    for key, what in KEYS.items():
        times = [edit_medians(commands, corpus, sample(corpus / name), key) for name in samples.TYPESCRIPT]
        median_and_worst(f"{what} to diagnostics, TypeScript, against ast-grep", times, 0.25)
        times = [edit_medians([*commands, peers.RUFF], corpus, sample(corpus / name), key) for name in samples.PYTHON]
        median_and_worst(f"{what} to diagnostics, Python, against ast-grep", [each[:2] for each in times], 0.25)
        median_and_worst(f"{what} to diagnostics, Python, against Ruff", [each[::2] for each in times], 1)


def compared(first, second):
    """Lastcall's edit medians on the same text in two projects."""
    with Client(peers.LASTCALL, first.path.parent) as one, Client(peers.LASTCALL, second.path.parent) as other:
        for client, file in ((one, first), (other, second)):
            client.open(file.path, file.text)
        time.sleep(1)
        return in_turns([one, other], first.line, BRACKET)


def rules(corpus, _):
    for name, own in ((samples.TYPESCRIPT[0], "typescript"), (samples.PYTHON[0], "python")):
        plugin, _, inner = name.partition("/")
        for language in ("typescript", "python"):
            copy = shutil.copytree(corpus / plugin, corpus.parent / f"{own}-{language}" / plugin)
            samples.write(copy, {".lastcall/far/pack.toml": samples.pack_of(MANY_RULES, language)})
            times = compared(sample(copy / inner), sample(corpus / name))
            row(f"Edit of {own} with {MANY_RULES:,} more {language} rules, against none", *times, 1.1)


def libraries(corpus, warns):
    text = samples.WITH_LIBRARIES + samples.repeated(samples.LIBRARY_USE, 1)
    text += samples.repeated("\ndef plain%d(value):\n    total = value + %d\n    return total\n", 500)
    text += samples.repeated(samples.LIBRARY_USE, 5)
    with ExitStack() as stack:
        clients = []
        for setting in ("true", "false"):
            files = {"lastcall.toml": f"libraries = {setting}\n", "orders.py": text}
            file = sample(samples.write(corpus.parent / f"libraries-{setting}", files) / "orders.py")
            command = [*peers.LASTCALL, "--no-cache", "--environment", warns / ".venv"]
            clients.append(stack.enter_context(Client(command, file.path.parent)))
            clients[-1].open(file.path, file.text)
        clients[0].until(lambda message: "sqlalchemy/" in str(message))
        for key, what in KEYS.items():
            times = in_turns(clients, file.line, key, CLOSE_EDITS)
            row(f"{what} with pandas, Django and SQLAlchemy, against `libraries = false`", *times, 1.2)
        row("Memory with those three, against 150 MB", clients[0].megabytes()[0], 150, 1, "MB")


def scan(corpus, _):
    file, times = sample(corpus / samples.TYPESCRIPT[0]), []
    while len(times) < EDITS:
        with Client(peers.LASTCALL, corpus, workspace=True) as client:
            client.open(file.path, file.text)
            if not client.scanning:
                client.until(lambda _: client.scanning)
            while client.scanning:
                times += typing(client, file.line, 1, BRACKET)
    [idle] = edit_medians([peers.LASTCALL], corpus, file, BRACKET)
    row("Edit during a scan, 95th percentile, against the idle median", quantiles(times, n=20)[-1], idle, 3)


def start(corpus, _):
    def first_diagnostics(command, file):
        started = time.perf_counter()
        with Client(command, corpus) as client:
            client.open(file.path, file.text)
            return time.perf_counter() - started

    for name, language in ((samples.TYPESCRIPT[0], "TypeScript"), (samples.PYTHON[0], "Python")):
        file = sample(corpus / name)
        jobs = [lambda c=command, f=file: first_diagnostics(c, f) for command in (peers.LASTCALL, peers.BARE)]
        row(f"Start to first diagnostics, {language}, against bare pygls", *side_by_side(*jobs, runs=7), 1.25)
