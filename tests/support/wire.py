"""A server process spoken to in raw bytes, for messages that no client library would send."""

import json
import os
import queue
import subprocess
import threading
import time
from pathlib import Path

from support.editor import PATIENCE_SECONDS, SERVER
from support.project import TODAY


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
    def __init__(self, command=SERVER):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([*command, "serve", "--today", TODAY], stdin=pipe, stdout=pipe)
        self.others = []
        self._messages = queue.Queue()
        self._count = 0
        threading.Thread(target=self._read, daemon=True).start()

    def close(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def notify(self, method, params=None):
        self.write(framed({"method": method, "params": params}))

    def ask(self, method, params=None):
        self._count += 1
        self.write(framed({"id": self._count, "method": method} | ({} if params is None else {"params": params})))
        return self.answer(self._count)

    def reply(self, request):
        self.write(framed({"id": request["id"], "result": None}))

    def initialize(self, **params):
        answer = self.ask("initialize", {"processId": os.getpid(), "capabilities": {}} | params)
        self.notify("initialized", {})
        return answer

    def open(self, uri, text):
        self.notify(
            "textDocument/didOpen", {"textDocument": {"uri": uri, "languageId": "", "version": 1, "text": text}}
        )

    def answer(self, request_id):
        return self.next(lambda message: "method" not in message and message["id"] == request_id)

    def sent(self, method):
        return self.next(lambda message: message.get("method") == method)

    def next(self, is_wanted):
        while not (wanted := [message for message in self.others if is_wanted(message)]):
            message = self._messages.get(timeout=PATIENCE_SECONDS)
            assert isinstance(message, dict), f"stdout carried {message!r}"
            self.others.append(message)
        self.others.remove(wanted[0])
        return wanted[0]

    def status(self):
        return self.process.wait(PATIENCE_SECONDS)

    def _read(self):
        with self.process.stdout as stream:
            while (header := stream.readline()).startswith(b"Content-Length: "):
                stream.readline()
                self._messages.put(json.loads(stream.read(int(header.split()[1]))))
            self._messages.put(header)
