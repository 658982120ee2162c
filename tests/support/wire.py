"""The LSP client of the tests and benchmarks: a real server process, spoken to in plain JSON or raw bytes.

It keeps its own texts and counts columns by itself, to check the server's.
"""

import json
import os
import re
import subprocess
import sys
import threading
import time
from itertools import count
from pathlib import Path

from support.project import TODAY

SERVER = [sys.executable, "-P", "-m", "lastcall"]
# The scan has a low priority, so on a busy machine it is very slow.
PATIENCE_SECONDS = 180
PUBLISH = "textDocument/publishDiagnostics"

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LINE_END = re.compile(r"\r\n|\r|\n")
_FULL_SYNC = 1


def framed(message):
    body = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


def server_after(python):
    """The command of a server in which some Python has run first."""
    return [SERVER[0], "-P", "-c", f"{python}\nfrom lastcall.cli.main import main\nraise SystemExit(main())"]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def children_of(process_id):
    """Linux only."""
    lists = Path(f"/proc/{process_id}/task").glob("*/children")
    return [int(child) for each in lists for child in _proc_text(each).split()]


def is_alive(process_id):
    """Linux only. A process that nobody has waited for yet counts as ended."""
    return _proc_text(Path(f"/proc/{process_id}/stat")).rpartition(") ")[2][:1] not in ("", "Z")


def _proc_text(path):
    try:
        return path.read_text()
    except OSError:
        return ""


class Wire:
    """With `answers`, it answers the server's requests by itself: by method, or else with null.

    Then `others` leaves out the diagnostics, of which `published` has the latest in any case.
    """

    def __init__(self, command=SERVER, arguments=("serve", "--today", TODAY), answers=None, **options):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([*command, *arguments], stdin=pipe, stdout=pipe, **options)
        self.answers = answers
        self.encoding = "utf-16"
        # These three are by URI.
        self.texts, self.versions, self.published = {}, {}, {}
        # What the server has sent, and nobody has taken yet.
        self.others = []
        self._wants_whole_text = False
        self._ids = count(1)
        self._arrival = threading.Condition()
        self._writing = threading.Lock()
        self._last_output = None
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()

    def write(self, data):
        with self._writing:
            self.process.stdin.write(data)
            self.process.stdin.flush()

    def notify(self, method, params=None):
        self.write(framed({"method": method, "params": params}))

    def ask(self, method, params=None):
        number = next(self._ids)
        self.write(framed({"id": number, "method": method} | ({} if params is None else {"params": params})))
        return self.answer(number)

    def reply(self, request, result=None):
        self.write(framed({"id": request["id"], "result": result}))

    def initialize(self, **params):
        answer = self.ask("initialize", {"processId": os.getpid(), "capabilities": {}} | params)
        if offered := answer.get("result", {}).get("capabilities"):
            sync = offered.get("textDocumentSync")
            self._wants_whole_text = (sync.get("change") if isinstance(sync, dict) else sync) == _FULL_SYNC
            self.encoding = offered.get("positionEncoding", self.encoding)
        self.notify("initialized", {})
        return answer

    def open(self, uri, text, language=""):
        self.texts[uri], self.versions[uri] = text, 1
        self.published.pop(uri, None)
        item = {"uri": uri, "languageId": language, "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def edit(self, uri, start, end, new):
        """Replaces the characters from index `start` to `end`. Returns the time at which it began to send that."""
        change = {"range": {"start": self.position(uri, start), "end": self.position(uri, end)}, "text": new}
        self.texts[uri] = self.texts[uri][:start] + new + self.texts[uri][end:]
        self.versions[uri] += 1
        changes = [{"text": self.texts[uri]} if self._wants_whole_text else change]
        document, started = {"uri": uri, "version": self.versions[uri]}, time.perf_counter()
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})
        return started

    def close_document(self, uri):
        del self.texts[uri], self.versions[uri]
        self.notify("textDocument/didClose", {"textDocument": {"uri": uri}})

    def diagnostics(self, uri, until=lambda found: True):
        """The first that are pushed for the current version and satisfy `until`."""

        def arrived():
            latest = self.published.get(uri)
            is_current = latest and latest.get("version") == self.versions.get(uri)
            return is_current and until(latest["diagnostics"]) and latest

        return self.wait_for(arrived)["diagnostics"]

    def position(self, uri, index):
        lines = _LINE_END.split(self.texts[uri][:index])
        codec, unit = _CODECS[self.encoding]
        return {"line": len(lines) - 1, "character": len(lines[-1].encode(codec, "surrogatepass")) // unit}

    def index(self, uri, line, character):
        text, (codec, unit) = self.texts[uri], _CODECS[self.encoding]
        start = [0, *(end.end() for end in _LINE_END.finditer(text))][line]
        before = text[start:].encode(codec, "surrogatepass")[: character * unit]
        return start + len(before.decode(codec, "surrogatepass"))

    def answer(self, request_id):
        return self.next(lambda message: "method" not in message and message["id"] == request_id)

    def sent(self, method):
        return self.next(lambda message: message.get("method") == method)

    def all_sent(self, method):
        """The parameters of each such message that is still in `others`."""
        return [message.get("params") for message in list(self.others) if message.get("method") == method]

    def next(self, is_wanted):
        with self._arrival:
            message = self.wait_for(lambda: next(filter(is_wanted, self.others), None))
            self.others.remove(message)
        return message

    def wait_for(self, condition):
        """Returns the first true value of `condition`, which is tried after each message."""
        with self._arrival:
            self._arrival.wait_for(lambda: condition() or self._last_output is not None, PATIENCE_SECONDS)
            result = condition()
        assert result, f"It did not come. Other output: {self._last_output!r}. Diagnostics: {self.published}"
        return result

    def status(self):
        return self.process.wait(PATIENCE_SECONDS)

    def megabytes(self):
        """The server's resident memory. Linux only."""
        return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) / 1024

    def _read(self):
        with self.process.stdout as stream:
            while (header := stream.readline()).startswith(b"Content-Length: "):
                while stream.readline().strip():
                    pass
                self._take(json.loads(stream.read(int(header.split()[1]))))
        with self._arrival:
            self._last_output = header
            self._arrival.notify_all()

    def _take(self, message):
        method = message.get("method")
        if self.answers is not None and method and "id" in message:
            self.reply(message, self.answers.get(method))
        with self._arrival:
            if method == PUBLISH:
                self.published[message["params"]["uri"]] = message["params"]
            if method != PUBLISH or self.answers is None:
                self.others.append(message)
            self._arrival.notify_all()
