"""Files as people save them come out the same outside the edited spans, or are left alone and named."""

import os
import resource
import signal
import subprocess
import sys

import pytest

from lastcall.model import FileEdits
from lastcall.project import disk
from lastcall.project.transaction import Transaction
from lastcall.syntax.document import MAX_BYTES
from lastcall.text import Edit
from support.project import SDK, in_register

SCRIPT = in_register('\tlog("🦞 插件\u2028");\f\n\tapi.on("deactivate", stop); // 结束')
MODULE = '# 注释\f\nimport os\nfrom plugin._types.result import Ok\nif os:\n\tx = "结果"\n'
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 1).encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize(
    ("name", "text", "old", "new", "line"),
    [
        ("我的 plugin/a b.ts", SCRIPT, "deactivate", "gateway_stop", 5),
        ("我的 plugin/a b.py", MODULE, "_types.result", "sdk.plugin", 3),
    ],
)
def test_only_the_edited_span_changes(openclaw, form, name, text, old, new, line):
    path = openclaw.as_neko().write(name, SAVED[form](text))
    assert [found["line"] for found in openclaw.findings()] == [line]
    assert openclaw.run("fix").status == 0
    assert path.read_bytes() == SAVED[form](text.replace(old, new))


def test_a_split_import_keeps_crlf(openclaw):
    before = f'import {{ buildHelpMessage, other }} from "{SDK}/command-auth";\r\n'
    after = f'import {{ other }} from "{SDK}/command-auth";\r\nimport {{ buildHelpMessage }} from "{SDK}/command-status";\r\n'
    assert openclaw.fixed("index.ts", before.encode()) == after


def test_a_coding_line_is_kept(neko):
    text = f"# -*- coding: gbk -*-\n{MODULE}"
    path = neko.write("main.py", text.encode("gbk"))
    assert neko.run("fix").status == 0
    assert path.read_bytes() == text.replace("_types.result", "sdk.plugin").encode("gbk")


def test_the_mode_and_a_link_survive(openclaw):
    path = openclaw.write("real.ts", SCRIPT)
    path.chmod(0o751)
    (openclaw.root / "link.ts").symlink_to(path)
    assert openclaw.run("fix", "link.ts").status == 0
    assert (path.stat().st_mode & 0o777, (openclaw.root / "link.ts").is_symlink()) == (0o751, True)
    assert "gateway_stop" in openclaw.read("real.ts")


@pytest.mark.parametrize(
    ("name", "content", "mode", "cause"),
    [
        ("bad.ts", SCRIPT.encode("utf-16"), 0o644, "not valid UTF-8"),
        ("bad.ts", in_register('api.on("deactivate", stop); // 结束').encode("gbk"), 0o644, "not valid UTF-8"),
        ("bad.py", b"# coding: klingon\nfrom plugin._types.result import Ok\n", 0o644, "klingon"),
        ("bad.ts", SCRIPT.encode(), 0o444, "read-only"),
        ("bad.ts", b" " * MAX_BYTES + SCRIPT.encode(), 0o644, "limit of 16 MiB"),
    ],
    ids=["utf-16", "gbk", "coding", "read-only", "large"],
)
def test_a_file_that_cannot_be_fixed_is_named_and_the_rest_carry_on(openclaw, name, content, mode, cause):
    path = openclaw.write(name, content)
    path.chmod(mode)
    openclaw.write("good.ts", SCRIPT)
    outcome = openclaw.run("fix")
    [message] = outcome.err.splitlines()
    assert (outcome.status, path.read_bytes()) == (2, content)
    assert message.startswith(f"lastcall: {name}: ")
    assert cause in message
    assert "gateway_stop" in openclaw.read("good.ts")


def test_a_fix_that_spans_files_is_all_or_none(project):
    text = in_register("async function f() { return S.getSessionEntry(t); }")
    project.as_openclaw("2026.9.6").write("index.ts", text)
    (project.root / "package.json").chmod(0o444)
    outcome = project.run("fix", "--review")
    assert (outcome.status, project.read("index.ts")) == (2, text)
    assert "package.json: Not changed. The file is read-only." in outcome.err


def test_a_file_that_changed_since_it_was_read_is_left(project):
    path = project.write("a.ts", "one")
    change = FileEdits(path, disk.read_text(path), (Edit(0, 3, "two"),))
    path.write_text("typed meanwhile")
    assert "changed after it was read" in Transaction().commit([change]).message
    assert path.read_text() == "typed meanwhile"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_fix_leaves_no_half_written_file(openclaw, monkeypatch, stop):
    openclaw.write("index.ts", SCRIPT)
    names = {*openclaw.root.iterdir()}
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(stop))
    assert openclaw.run("fix").status == 130
    assert (openclaw.read("index.ts"), {*openclaw.root.iterdir()}) == (SCRIPT, names)


def test_link_loops_and_pipes_end(openclaw):
    openclaw.write("src/index.ts", f'import {{ x }} from "./self.js";\nx.agent.session.getSessionEntry(t);\n{SCRIPT}')
    (openclaw.root / "src/up").symlink_to(openclaw.root)
    (openclaw.root / "src/self.ts").symlink_to("self.ts")
    os.mkfifo(openclaw.root / "src/pipe.ts")
    outcome = openclaw.run("check", "--format", "github")
    assert outcome.out.count("file=src/index.ts") == len(outcome.out.splitlines()) == 2
    assert outcome.err.splitlines()[-1] == "lastcall: src/pipe.ts: Not checked. This is not a regular file."


RESULT = "from plugin._types.result import Ok\n"
PLUGIN = "from plugin.sdk.plugin import NekoPluginBase\nclass P(NekoPluginBase):\n    def f(self):\n        "
HOSTILE = {
    "indent.py": RESULT + "".join(f"{' ' * level}if x:\n" for level in range(600)) + " " * 600 + "pass\n",
    "lines.ts": in_register("// a\n" * 3_000_000 + 'api.on("deactivate", stop);'),
    "comments.py": RESULT + "# a\n" * 400_000 + "Ok(1)\n",
    "chain.py": f"{PLUGIN}self.push_message(content=x{'.a' * 6000})\n",
    "brackets.py": f"{PLUGIN}self.push_message(content={'[' * 6000}{']' * 6000})\n",
    "brackets.ts": in_register("f(" * 6000 + 'api.on("deactivate", stop)' + ")" * 6000),
    "chain.ts": in_register(f"x{'.a' * 20000}.agent.session.getSessionEntry(t);"),
    "aliases.ts": in_register(
        "const a0 = api;" + "".join(f"const a{n + 1} = a{n};" for n in range(3000)) + 'a3000.on("deactivate", f);'
    ),
    "line.js": in_register("f(1);" * 400_000 + 'api.on("deactivate", stop);')
    .partition("\n")[2]
    .replace(": OpenClawPluginApi", ""),
    "openclaw.plugin.json": '{"providerAuthEnvVars": ' + "[" * 6000 + "]" * 6000 + "}",
    "plugin.toml": '[plugin]\nid = "a"\nentry = "a:A"\ntype = ' + "[" * 6000 + "]" * 6000,
    "lastcall.toml": "select = " + "[" * 6000 + "]" * 6000,
}


@pytest.mark.stress
@pytest.mark.parametrize("name", HOSTILE)
def test_extreme_input_ends_cleanly_under_a_cap(openclaw, name):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    openclaw.as_neko().write(name, HOSTILE[name].encode())
    command = [sys.executable, "-m", "lastcall", "fix", "--review"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
    assert done.returncode in (0, 1, 2)
    assert "Traceback" not in done.stderr
    assert "bug in Lastcall" not in done.stderr
    assert done.returncode != 2 or "limit" in done.stderr or "nest" in done.stderr
