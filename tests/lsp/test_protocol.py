"""Where pygls alone departs from the specification. Each session is shared by the cases that can follow each other."""

import json
import subprocess
import sys
import time

import pytest

from support.project import in_register
from support.wire import children_of, framed, is_alive, server_after, wait_until

HOOK = in_register('api.on("deactivate", stop);')
START = {"line": 0, "character": 0}
PUBLISH = "textDocument/publishDiagnostics"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def hover_at(uri, line=3, character=10):
    return {"textDocument": {"uri": uri}, "position": {"line": line, "character": character}}


def test_life_cycle(connect):
    wire = connect()
    assert wire.ask("textDocument/hover", hover_at("file:///a.ts"))["error"]["code"] == -32002
    future = {"textDocument": {"documentSymbol": {"symbolKind": {"valueSet": [27]}}}}
    future["general"] = {"positionEncodings": ["utf-7", "utf-32"]}
    assert wire.initialize(capabilities=future, trace="loud")["result"]["capabilities"]["positionEncoding"] == "utf-32"
    assert wire.initialize()["error"]["code"] == -32600
    assert wire.ask("shutdown")["result"] is None
    assert wire.ask("textDocument/hover", hover_at("file:///a.ts"))["error"]["code"] == -32600
    wire.notify("exit")
    assert wire.status() == 0


def test_exit_without_shutdown_is_a_failure(connect):
    wire = connect()
    wire.initialize()
    wire.notify("exit")
    assert wire.status() == 1


def test_every_request_gets_an_answer_and_no_mistake_a_popup(connect):
    wire = connect()
    wire.initialize()
    for method, params, error in [
        ("textDocument/hover", {"position": "here"}, -32602),
        ("textDocument/hover", hover_at("file:///a.ts", line=-1), -32602),
        ("textDocument/hover", None, -32602),
        ("textDocument/codeAction", {"context": 3}, -32602),
        ("codeAction/resolve", {"title": "x", "data": {"uri": 1}}, -32602),
        ("lastcall/explain", {"rule": "no/such"}, -32602),
        ("lastcall/fixes", [1], -32602),
        ("workspace/executeCommand", {"command": "none"}, -32602),
        ("textDocument/rename", {}, -32601),
        ("no/such", None, -32601),
        ("$/no-such", {}, -32601),
    ]:
        assert wire.ask(method, params)["error"]["code"] == error, method
    for body, error in [(b"{", -32700), (b"\xff\xfe\xfd", -32700), (b"[" * 100_000, -32700), (b"[]", -32600)]:
        wire.write(framed(body))
        assert wire.answer(None)["error"]["code"] == error
    assert wire.ask(7)["error"]["code"] == -32600

    wire.notify("no/such", {})
    wire.notify("$/cancelRequest", {"id": 999})
    wire.notify("textDocument/didOpen", {"textDocument": 1})
    wire.notify("textDocument/didChange", {"textDocument": {"uri": "file:///a.ts", "version": 2}, "contentChanges": []})
    wire.notify("textDocument/didClose", {"textDocument": {"uri": "file:///a.ts"}})
    wire.write(framed({"id": "never-asked", "result": None}))
    context = {"diagnostics": [{"severity": 9, "message": {"kind": "markdown", "value": "x"}}], "triggerKind": 9}
    params = {"textDocument": {"uri": "file:///a.ts"}, "range": {"start": START, "end": START}, "context": context}
    assert wire.ask("textDocument/codeAction", params)["result"] == []
    assert wire.others == []


def test_odd_headers_do_not_wedge_the_reader(connect):
    wire = connect()
    wire.initialize()
    body = json.dumps({"jsonrpc": "2.0", "id": "odd", "method": "no/such"}).encode()
    for header in (b"content-length:%d\r\n", b"Content-Type: text/plain\r\nCONTENT-LENGTH:  %d\r\n"):
        wire.write(header % len(body) + b"\r\n" + body)
        assert wire.answer("odd")["error"]["code"] == -32601
    for length in (5, 10**30):
        wire.write(b"Content-Length: %d\r\n\r\n%b" % (length, body))
        assert wire.answer(None)["error"]["code"] == -32700
        assert wire.ask("no/such")["error"]["code"] == -32601


FAULTY = """
import os, time
import lastcall.lsp.server as server, lastcall.lsp.actions as actions, lastcall.workspace.workspace as workspace
def hover(analysis, finding):
    print("stray")
    while os.path.exists(HOLD):
        time.sleep(0.01)
    time.sleep(0.5)
    raise RuntimeError("broken hover")
server.hover = hover
actions.Actions.offered = lambda *_: [{1j}]
real = workspace.Workspace.analyse
workspace.Workspace.analyse = lambda self, path: 1 / 0 if path.name == "bad.ts" else real(self, path)
"""


def test_a_fault_costs_one_answer_and_stays_off_stdout(openclaw, connect):
    hold = openclaw.root / "hold"
    wire, uri = connect(server_after(f"HOLD = {str(hold)!r}{FAULTY}")), (openclaw.root / "index.ts").as_uri()
    wire.initialize()
    wire.open(uri.replace("index", "bad"), HOOK)
    [problem] = wire.sent(PUBLISH)["params"]["diagnostics"]
    assert "because of a bug in Lastcall: ZeroDivisionError" in problem["message"]

    wire.open(uri, HOOK)
    assert "broken hover" in wire.ask("textDocument/hover", hover_at(uri))["error"]["message"]
    params = {"textDocument": {"uri": uri}, "range": {"start": START, "end": START}, "context": {"diagnostics": []}}
    assert wire.ask("textDocument/codeAction", params)["error"]["code"] == -32603

    # What is cancelled while it waits behind a slow request is never worked on.
    request = {"method": "textDocument/hover", "params": hover_at(uri)}
    cancel = {"method": "$/cancelRequest", "params": {"id": "second"}}
    hold.touch()
    wire.write(framed(request | {"id": "first"}) + framed(request | {"id": "second"}))
    # The cancellation comes when the first request has begun.
    time.sleep(0.1)
    wire.write(framed(cancel))
    hold.unlink()
    assert wire.answer("second")["error"]["code"] == -32800
    assert wire.answer("first")["error"]["code"] == -32603


def test_uris_are_echoed_and_kept_apart(openclaw, connect):
    wire, root = connect(), openclaw.root.as_uri()
    wire.initialize()
    texts = {
        f"{root}/a/b.ts": HOOK,
        f"{root}/a%2Fb.ts": "",
        f"{root}/%63 终.ts".replace("file://", "file://localhost"): HOOK,
        "file:///C%3A/x.ts": HOOK,
        "untitled:x.ts": HOOK,
    }
    for uri, text in texts.items():
        wire.open(uri, text)
        published = wire.sent(PUBLISH)["params"]
        assert (published["uri"], bool(published["diagnostics"])) == (uri, bool(text))
    assert wire.ask("textDocument/hover", hover_at(f"{root}/a/b.ts"))["result"]
    # Only an open document is looked at, whatever a URI's path names on disk.
    on_disk = openclaw.write("index.ts", HOOK).as_uri()
    assert wire.ask("textDocument/hover", hover_at(on_disk.replace("file:", "git:")))["result"] is None


def test_a_column_past_the_end_of_a_line_means_its_end(openclaw, connect):
    wire, uri = connect(), (openclaw.root / "index.ts").as_uri()
    wire.initialize()
    wire.open(uri, in_register('api.on("deactivate"').replace("\n", "\r\n"))
    far = {"line": 3, "character": 99}
    changes = [{"range": {"start": far, "end": far}, "text": ", stop);"}]
    wire.notify("textDocument/didChange", {"textDocument": {"uri": uri, "version": 2}, "contentChanges": changes})
    assert (
        '+api.on("gateway_stop", stop);\n'
        in wire.ask("textDocument/hover", hover_at(uri))["result"]["contents"]["value"]
    )


COUNTING = """
import lastcall.lsp.requests as requests
requests.add_requests = lambda server: server.feature("count")(lambda _: len(server.protocol._request_futures))
"""


def test_notifications_leave_nothing_behind(connect):
    wire = connect(server_after(COUNTING))
    wire.initialize()
    wire.open("untitled:a.ts", "")
    document = {"uri": "untitled:a.ts", "version": 2}
    for _ in range(100):
        wire.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": "x"}]})
        wire.notify("$/setTrace", {"value": "off"})
    wait_until(lambda: wire.ask("count")["result"] == 0)


@linux_only
@pytest.mark.parametrize("death", ["pipe closes", "process ends", "server is killed"])
def test_the_server_and_its_child_end_with_the_editor(openclaw, connect, death):
    for number in range(300):
        openclaw.write(f"{number}.ts", in_register('api.on("deactivate", stop);\n' * 300))
    with subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE) as editor:
        wire = connect()
        wire.initialize(processId=editor.pid, rootUri=openclaw.root.as_uri())
        [child] = wait_until(lambda: children_of(wire.process.pid))
        if death == "process ends":
            editor.communicate()
        else:
            wire.process.stdin.close() if death == "pipe closes" else wire.process.kill()
        assert wire.status() != 0
    wait_until(lambda: not is_alive(child))
