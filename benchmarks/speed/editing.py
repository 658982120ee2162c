"""Measures of the language server."""

import json
import random
import shutil
import subprocess
import time
from contextlib import ExitStack
from itertools import chain
from statistics import median, quantiles

import peers
import samples
from samples import sample
from table import median_and_worst, row, side_by_side

from lastcall.lsp.diagnostics import PAUSE_SECONDS
from support.wire import Wire

LANGUAGES = {".py": "python", ".ts": "typescript"}
# By suffix: a line to type, and the deprecated name in it.
REAL_LINES = {
    ".py": ('from datetime import datetime; log("at", [datetime.utcnow()], {"n": 1})', "utcnow"),
    ".ts": ('const bye = (api: OpenClawPluginApi) => api.on("deactivate", () => log(`${id}`, [1]));', "deactivate"),
}
# Between two keys. The longer gaps are pauses, so some keys arrive during an analysis.
GAP_SECONDS = (0.05, 0.25)
ALLOWANCE_SECONDS = 0.1
TRIALS = 5
EDITS = 60
MANY_RULES = 5000


class Typist(Wire):
    """A server with one file open, and a cursor at the end of a line in a function. Only a `workspace` is scanned."""

    def __init__(self, command, root, file, workspace=False):
        super().__init__(command, (), answers={}, cwd=root, stderr=subprocess.DEVNULL)
        folders = {"rootUri": root.as_uri(), "workspaceFolders": [{"uri": root.as_uri(), "name": "bench"}]}
        capabilities = {
            "textDocument": {"publishDiagnostics": {"versionSupport": True}},
            "window": {"workDoneProgress": True},
        }
        self.initialize(processId=None, capabilities=capabilities, **(folders if workspace else {"rootUri": None}))
        self.file, self.uri = file, file.path.as_uri()
        self.open(self.uri, file.text, LANGUAGES[file.path.suffix])
        self.cursor = self.index(self.uri, file.line + 1, 0) - 1
        self.wait_for(lambda: self.uri in self.published)
        # The sample has a statement there, whose place a line that is typed takes.
        self._placeholder = file.text[: self.cursor].rpartition("\n")[2].lstrip()

    def timed(self, start, end, text, until=lambda found: True):
        """Seconds from an edit to its diagnostics. `start` and `end` count from the cursor."""
        started = self.edit(self.uri, self.cursor + start, self.cursor + end, text)
        self.diagnostics(self.uri, until)
        return time.perf_counter() - started

    def real_line(self):
        """Types one at a person's pace, and returns the seconds of each key."""
        chance, times = random.Random(0), []
        self.timed(-len(self._placeholder), 0, "")
        self.cursor -= len(self._placeholder)
        for offset, key in enumerate(REAL_LINES[self.file.path.suffix][0]):
            time.sleep(chance.uniform(*GAP_SECONDS))
            times.append(self.timed(offset, offset, key))
        return times

    def toggled(self, text, edits):
        """The seconds of each edit, as `text` is put in and taken out again."""
        changes = [(0, 0, text), (0, len(text), "")] * (edits // 2)
        return [time.sleep(0.02) or self.timed(*change) for change in changes]

    def until_settled(self):
        """Median seconds from the key that completes the real line's deprecated name to a fresh check's findings."""
        line, name = REAL_LINES[self.file.path.suffix]
        fresh, at, times = self._fresh_check(), line.index(name) + 1, []
        for _ in range(TRIALS):
            self.timed(at, at + 1, "")
            time.sleep(1)
            assert _places(self.diagnostics(self.uri)) != fresh, "The typed line has no finding."
            times.append(self.timed(at, at, line[at], lambda found: _places(found) == fresh))
            time.sleep(1)
        return median(times)

    def is_scanning(self):
        reports = self.all_sent("$/progress")
        return bool(reports) and reports[-1]["value"]["kind"] != "end"

    def _fresh_check(self):
        path, saved = self.file.path, self.file.path.read_bytes()
        path.write_text(self.texts[self.uri], "utf-8")
        try:
            command = [peers.LASTCALL[0], "check", "--format", "json", "--exit-zero", path]
            found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["findings"]
        finally:
            path.write_bytes(saved)
        # The server notices those writes within two seconds.
        time.sleep(3)
        return sorted((each["line"] - 1, each["rule"], each["message"]) for each in found)


def _places(diagnostics):
    return sorted((each["range"]["start"]["line"], each["code"], each["message"]) for each in diagnostics)


def ninetieth(times):
    return quantiles(times, n=10)[-1]


def in_turns(typists, text):
    turns = [[typist.toggled(text, 10) for typist in typists] for _ in range(EDITS // 10)]
    return [median(chain(*times)) for times in zip(*turns, strict=True)]


def edits(data):
    corpus = data.corpus
    ast_grep = peers.ast_grep("lsp", corpus)
    languages = {
        "TypeScript": (samples.TYPESCRIPT, {"ast-grep": (ast_grep, 0.25)}),
        "Python": (samples.PYTHON, {"ast-grep": (ast_grep, 0.25), "Ruff": (peers.RUFF, 1)}),
    }
    for language, (names, others) in languages.items():
        files, keys, settled = [sample(corpus / name) for name in names], [], []
        for file in files:
            with Typist(peers.LASTCALL, corpus, file) as typist:
                time.sleep(1)
                keys.append(ninetieth(typist.real_line()))
                settled.append((typist.until_settled(), PAUSE_SECONDS + ALLOWANCE_SECONDS))
        for peer, (command, target) in others.items():
            pairs = [(ours, _peers_keys(command, corpus, file)) for ours, file in zip(keys, files, strict=True)]
            measure = f"Key to diagnostics in a real line, 90th percentile, {language}, against {peer}"
            median_and_worst(measure, pairs, target)
        limit = f"the pause of {PAUSE_SECONDS * 1000:.0f} ms and {ALLOWANCE_SECONDS * 1000:.0f} ms more"
        median_and_worst(f"Last key until equal to a fresh check, {language}, against {limit}", settled, 1)


def _peers_keys(command, corpus, file):
    with Typist(command, corpus, file, workspace=True) as typist:
        time.sleep(1)
        return ninetieth(typist.real_line())


def rules(data):
    corpus = data.corpus
    for name, own in ((samples.TYPESCRIPT[0], "typescript"), (samples.PYTHON[0], "python")):
        plugin, _, inner = name.partition("/")
        for language in ("typescript", "python"):
            copy = shutil.copytree(corpus / plugin, corpus.parent / f"{own}-{language}" / plugin)
            samples.write(copy, {".lastcall/far/pack.toml": samples.pack_of(MANY_RULES, language)})
            with ExitStack() as stack:
                files = (sample(copy / inner), sample(corpus / name))
                typists = [stack.enter_context(Typist(peers.LASTCALL, file.path.parent, file)) for file in files]
                time.sleep(1)
                # A paste is analysed at once.
                times = in_turns(typists, " + pasted(value)")
            row(f"Paste in {own} with {MANY_RULES:,} more {language} rules, against none", *times, 1.1)


def libraries(data):
    corpus, warns = data.corpus, data.warns
    text = samples.WITH_LIBRARIES + samples.repeated(samples.LIBRARY_USE, 1)
    text += samples.repeated("\ndef plain%d(value):\n    total = value + %d\n    return total\n", 500)
    text += samples.repeated(samples.LIBRARY_USE, 5)
    file = sample(samples.write(corpus.parent / "libraries", {"lastcall.toml": "", "orders.py": text}) / "orders.py")
    with Typist([*peers.LASTCALL, "--no-cache", "--environment", warns / ".venv"], file.path.parent, file) as typist:
        typist.diagnostics(typist.uri, lambda found: "sqlalchemy/" in str(found))
        ours = ninetieth(typist.real_line())
        row("Memory with pandas, Django and SQLAlchemy, against 150 MB", typist.megabytes(), 150, 1, "MB")
    theirs = _peers_keys(peers.RUFF, file.path.parent, file)
    row("Key to diagnostics with those three, 90th percentile, against Ruff", ours, theirs, 1)


def scan(data):
    corpus = data.corpus
    file, times = sample(corpus / samples.TYPESCRIPT[0]), []
    while len(times) < EDITS:
        with Typist(peers.LASTCALL, corpus, file, workspace=True) as typist:
            typist.wait_for(typist.is_scanning)
            while typist.is_scanning():
                times += typist.toggled(")", 2)
    with Typist(peers.LASTCALL, corpus, file) as typist:
        idle = median(typist.toggled(")", EDITS))
    row("Key during a scan, 95th percentile, against the idle median", quantiles(times, n=20)[-1], idle, 3)


def start(data):
    corpus = data.corpus

    def first_diagnostics(command, file):
        started = time.perf_counter()
        with Typist(command, corpus, file):
            return time.perf_counter() - started

    for name, language in ((samples.TYPESCRIPT[0], "TypeScript"), (samples.PYTHON[0], "Python")):
        file = sample(corpus / name)
        jobs = [lambda c=command, f=file: first_diagnostics(c, f) for command in (peers.LASTCALL, peers.BARE)]
        row(f"Start to first diagnostics, {language}, against bare pygls", *side_by_side(*jobs, runs=7), 1.25)
