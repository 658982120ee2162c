"""What jedi learns from other files reaches the editor, and nothing waits for it."""

import asyncio
import sys

import pytest

from support.editor import FIX_ALL, PATIENCE_SECONDS, codes, eventually
from support.wire import children_of, is_alive, server_after, wait_until

HELPER = """class Notifier:
    def __init__(self, owner):
        self.owner = owner

    def tell(self):
        self.owner.push_message(content="hi")
"""
MAIN = """from plugin.sdk.plugin import NekoPluginBase
from helper import Notifier

class Acme(NekoPluginBase):
    def start(self):
        Notifier(self).tell()
"""
STUCK = """
import pathlib, time, lastcall.workspace.jedi_client as jedi_client
jedi_client.JediClient._ask = lambda *_: pathlib.Path(".git/asked").touch() or time.sleep(3600)
"""


@pytest.fixture
def plugin(neko):
    neko.write("helper.py", HELPER)
    neko.write("main.py", MAIN)
    return neko


async def fixes_on_save(editor, expected):
    """Waits until a save would, or would not, change the helper."""
    async with asyncio.timeout(PATIENCE_SECONDS):
        while bool(await editor.actions("helper.py", only=[FIX_ALL])) != expected:
            await asyncio.sleep(0.05)


async def test_a_finding_is_proved_on_open_and_follows_a_save(plugin, start_editor):
    editor = await start_editor(settings={"scanWorkspace": False})
    editor.open("helper.py")
    await fixes_on_save(editor, True)

    editor.open("main.py")
    editor.replace("main.py", "Notifier(self)", "Notifier(unknown)")
    editor.save("main.py")
    await fixes_on_save(editor, False)
    assert codes(await editor.diagnostics("helper.py")) == ["neko/push-content"]


async def test_a_call_that_is_typed_is_proved_when_the_typing_pauses(plugin, start_editor):
    editor = await start_editor(settings={"scanWorkspace": False})
    editor.open(plugin.write("helper.py", HELPER.replace("push_message", "push")).name)
    assert await editor.diagnostics("helper.py") == []
    editor.replace("helper.py", "push", "push_message")
    await fixes_on_save(editor, True)
    assert 'push_message(parts=[{"type": "text", "text": "hi"}])' in await editor.fix_all("helper.py")


async def test_an_answer_that_raises_a_further_question_is_followed_up(neko, start_editor):
    neko.write("helper.py", 'class Telling:\n    def tell(self):\n        self.push_message(content="hi")\n')
    neko.write("middle.py", "from helper import Telling\nclass Chatty(Telling): ...\n")
    neko.write(
        "main.py",
        "from plugin.sdk.plugin import NekoPluginBase\nfrom middle import Chatty\nclass Acme(Chatty, NekoPluginBase): ...\n",
    )
    editor = await start_editor(settings={"scanWorkspace": False})
    editor.open("helper.py")
    await fixes_on_save(editor, True)
    assert "parts=" in await editor.fix_all("helper.py")


async def test_the_fix_for_the_workspace_has_the_same_evidence(plugin, editor):
    [change] = (await editor.ask("lastcall/fixes")).documentChanges
    assert change.textDocument.uri == editor.uri("helper.py")


async def test_typing_and_exit_do_not_wait_for_a_slow_answer(plugin, start_editor):
    editor = await start_editor(settings={"scanWorkspace": False}, command=server_after(STUCK))
    editor.open("helper.py")
    await eventually((plugin.root / ".git/asked").exists)
    editor.edit("helper.py", 0, 0, "\n")
    assert codes(await editor.diagnostics("helper.py")) == ["neko/push-content"]
    assert await editor.actions("helper.py", only=[FIX_ALL]) == []


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_jedi_ends_when_the_server_is_killed(plugin, connect):
    wire = connect()
    wire.initialize()
    wire.open((plugin.root / "helper.py").as_uri(), HELPER)
    [child] = wait_until(lambda: children_of(wire.process.pid))
    wire.process.kill()
    wait_until(lambda: not is_alive(child))
