"""jedi: what only it can prove, what it must never run, and what happens without it."""

import asyncio
import json
import os
import sys
import venv

import pytest

from lastcall.workspace import jedi_client
from support.neko import ENTRY, in_plugin, verdicts

SPEAKER = """
    class Speaker:
        def __init__(self, owner):
            self.owner = owner

        def say(self):
            self.owner.push_message(content="hi")
"""
PROVEN, LIKELY = [("push-content", "proven", "safe")], [("push-content", "likely", "review")]


@pytest.fixture
def speaker(neko):
    """The plugin reaches the speaker by way of a third file, which the speaker does not import."""
    neko.write(ENTRY, "from .wiring import wire\n" + in_plugin("wire(self)"))
    neko.write("wiring.py", "from .speaker import Speaker\n\ndef wire(it):\n    return Speaker(it)\n")
    neko.write("speaker.py", SPEAKER)
    return neko


def replace_child(monkeypatch, program):
    monkeypatch.setattr(jedi_client, "COMMAND", [sys.executable, "-c", program])


def test_a_holder_is_proven_only_thanks_to_jedi(speaker, monkeypatch):
    assert verdicts(speaker.findings()) == PROVEN
    replace_child(monkeypatch, "raise SystemExit(1)")
    assert verdicts(speaker.findings("--no-cache")) == LIKELY


def test_a_child_that_hangs_is_ended(speaker, monkeypatch):
    replace_child(monkeypatch, "import threading; threading.Event().wait()")
    monkeypatch.setattr(jedi_client, "TIME_LIMIT_SECONDS", 0.1)
    assert verdicts(speaker.findings()) == LIKELY


def test_fix_reaches_the_same_verdict(speaker):
    assert speaker.run("fix").status == 0
    assert "parts=" in speaker.read("speaker.py")


def test_a_mixin_of_a_class_outside_the_entry(neko):
    neko.write(ENTRY, "from .core import Acme\n")
    neko.write("core.py", "from .speech import Speech\n" + in_plugin("pass").replace("Acme(", "Acme(Speech, "))
    assert verdicts(neko.check("speech.py", 'class Speech:\n def f(self): self.push_message(content="hi")\n')) == PROVEN


def test_an_object_of_the_plugins_own_is_cleared(speaker):
    speaker.write(ENTRY, "from .wiring import wire\nclass Log:\n def push_message(self, content): ...\nwire(Log())\n")
    assert speaker.findings() == []


def test_jedi_is_not_started_where_no_other_file_could_tell(neko, monkeypatch):
    started = neko.root / "started"
    replace_child(monkeypatch, f"open({str(started)!r}, 'w')")
    neko.write(ENTRY, in_plugin('self.push_message(content="hi")'))
    neko.write("speaker.py", SPEAKER)
    assert verdicts(neko.findings()) == PROVEN + LIKELY
    assert not started.exists()


async def test_the_editor_gets_the_proof_and_fixes_on_save(speaker, editor):
    editor.open("speaker.py")
    await editor.diagnostics("speaker.py")
    for _ in range(600):
        if "parts=" in await editor.fix_all("speaker.py"):
            break
        await asyncio.sleep(0.1)
    assert "parts=" in editor.texts["speaker.py"]


@pytest.mark.skipif(os.name == "nt", reason="the stand-in interpreter is a shell script")
def test_nothing_of_the_folder_is_run(speaker, monkeypatch):
    ran = speaker.root / "ran"
    note = f"open({str(ran)!r}, 'a').write(__name__)\n"
    environment = speaker.root / ".venv"
    venv.create(environment, symlinks=True)
    interpreter = environment / "bin" / "python"
    interpreter.unlink()
    interpreter.write_text(f'#!/bin/sh\necho interpreter >> "{ran}"\n')
    interpreter.chmod(0o755)
    settings = {"path": str(speaker.root), "environment_path": str(environment), "load_unsafe_extensions": True}
    speaker.write(".jedi/project.json", json.dumps([1, settings]))
    for name in ("gi", "jedi", "parso", "msgspec", "queue", "sitecustomize", "lastcall/__init__"):
        speaker.write(f"{name}.py", note)
    speaker.write(
        "wiring.py", f"import gi\n{note}from .speaker import Speaker\ndef wire(it): return Speaker(it), gi.x\n"
    )
    speaker.write("other.py", "import gi\ngi.Speaker(gi.x)\n")
    monkeypatch.setenv("VIRTUAL_ENV", str(environment))
    monkeypatch.setenv("PYTHONPATH", ".")
    assert verdicts(speaker.findings()) == PROVEN
    assert not ran.exists()
