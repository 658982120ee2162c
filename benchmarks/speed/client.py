"""The least that an LSP client can be, so that the clock sees the server alone."""

import json
import subprocess
import time
from itertools import count
from pathlib import Path

LANGUAGES = {".py": "python", ".ts": "typescript"}
FULL_SYNC = 1


class Client:
    def __init__(self, command, root, workspace=False):
        """Only a client with a `workspace` invites a scan of it."""
        self.process = subprocess.Popen(
            command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.ids = count(1)
        self.scanning = False
        folders = {"rootUri": root.as_uri(), "workspaceFolders": [{"uri": root.as_uri(), "name": "bench"}]}
        capabilities = {
            "textDocument": {"publishDiagnostics": {"versionSupport": True}},
            "workspace": {"workspaceEdit": {"documentChanges": True}},
            "window": {"workDoneProgress": True},
        }
        params = {"processId": None, "capabilities": capabilities, **(folders if workspace else {"rootUri": None})}
        sync = self.request("initialize", params)["capabilities"].get("textDocumentSync")
        self.wants_whole_text = (sync.get("change") if isinstance(sync, dict) else sync) == FULL_SYNC
        self.notify("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def notify(self, method, params):
        self._send(method=method, params=params)

    def request(self, method, params):
        number = next(self.ids)
        self._send(id=number, method=method, params=params)
        return self.until(lambda message: message.get("id") == number and "method" not in message)["result"]

    def open(self, path, text):
        self.uri, self.lines, self.version = path.as_uri(), text.split("\n"), 1
        document = {"uri": self.uri, "languageId": LANGUAGES[path.suffix], "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})
        return self._diagnostics()

    def keystroke(self, line, keys="x"):
        """Seconds from one key at the end of `line` to the diagnostics. The keys are typed, deleted, and so on."""
        turn = (self.version - 1) % (2 * len(keys))
        before, after = (min(each, 2 * len(keys) - each) for each in (turn, turn + 1))
        self.version += 1
        plain = self.lines[line].removesuffix(keys[:before])
        self.lines[line] = plain + keys[:after]
        start, end = ({"line": line, "character": len(plain) + count} for count in (min(before, after), before))
        change = {"range": {"start": start, "end": end}, "text": keys[before:after]}
        changes = [{"text": "\n".join(self.lines)} if self.wants_whole_text else change]
        document = {"uri": self.uri, "version": self.version}
        started = time.perf_counter()
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})
        self._diagnostics()
        return time.perf_counter() - started

    def megabytes(self):
        """Resident memory of the server, and of its children together. Linux only."""
        tasks = Path(f"/proc/{self.process.pid}/task").iterdir()
        children = [child for task in tasks for child in (task / "children").read_text().split()]
        return _resident(self.process.pid), sum(map(_resident, children))

    def until(self, is_wanted):
        while True:
            header = b"".join(iter(self.process.stdout.readline, b"\r\n"))
            message = json.loads(self.process.stdout.read(int(header.split()[1])))
            if message.get("method") == "$/progress":
                self.scanning = message["params"]["value"]["kind"] != "end"
            elif "method" in message and "id" in message:
                self._send(id=message["id"], result=None)
            if is_wanted(message):
                return message

    def _diagnostics(self):
        def is_current(message):
            params = message.get("params") if message.get("method") == "textDocument/publishDiagnostics" else {}
            return params.get("uri") == self.uri and params.get("version") in (None, self.version)

        return self.until(is_current)["params"]["diagnostics"]

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()


def _resident(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("VmRSS")) / 1024
