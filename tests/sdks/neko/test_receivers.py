"""Which objects are the SDK's, in the shapes that plugins give their code."""

import pytest

from support.neko import ENTRY, in_plugin, verdicts
from support.project import code

SDK = "from plugin.sdk.plugin import NekoPluginBase, PluginRouter, neko_plugin\n"
PUSH = 'push_message(content="hi")'

PROVEN = {
    "aliased base": f"import plugin.sdk.plugin as sdk\nclass A(sdk.NekoPluginBase):\n def f(this): this.{PUSH}",
    "star import": f"from plugin.sdk.plugin import *\nclass A(NekoPluginBase):\n def f(self): self.{PUSH}",
    "adapter": f"from plugin.sdk.adapter import NekoAdapterPlugin\nclass A(NekoAdapterPlugin):\n def f(self): self.ctx.{PUSH}",
    "decorated only": f"@neko_plugin\nclass A:\n def f(self): self.{PUSH}",
    "closure": f"class A(NekoPluginBase):\n def f(self):\n  c = self.ctx\n  return lambda: c.{PUSH}",
    "constructor": f"class A(NekoPluginBase):\n def __init__(self, c): c.{PUSH}",
    "kept context": f"class A(NekoPluginBase):\n def __init__(self, c): self.raw = c\n def f(self): self.raw.{PUSH}",
    "kept method": 'class A(NekoPluginBase):\n def g(self): self.say = self.ctx.push_message\n def f(self): self.say(content="hi")',
    "router": f"class R(PluginRouter):\n def f(self): self.ctx.{PUSH}",
    "router's plugin": f"class R(PluginRouter):\n def f(self): self.main_plugin.{PUSH}",
    "router's property": f"class R(PluginRouter):\n @property\n def p(self): return self._main_plugin\n def f(self): self.p.{PUSH}",
    "mixin": f"class M:\n def f(self): self.{PUSH}\nclass A(M, NekoPluginBase): ...",
    "holder": f"class H:\n def __init__(self, o): self.o = o\n def f(self): self.o.{PUSH}\nclass A(NekoPluginBase):\n def g(self): H(self)",
    "annotated holder": f"class H:\n def __init__(self, o: 'A | None'): self.o = o\n def f(self): self.o.{PUSH}\nclass A(NekoPluginBase): ...",
    "dataclass holder": f"@dataclass\nclass H:\n o: NekoPluginBase\n def f(self): self.o.{PUSH}",
    "function": f"def say(o): o.{PUSH}\nclass A(NekoPluginBase):\n def g(self): say(o=self.ctx)",
    "global": f"P = None\ndef say(): P.{PUSH}\nclass A(NekoPluginBase):\n def g(self):\n  global P\n  P = self",
    "walrus": f"class A(NekoPluginBase):\n def f(self):\n  if c := getattr(self, 'ctx', None): c.{PUSH}",
    "pair of names": f"class A(NekoPluginBase):\n def f(self):\n  c, n = self.ctx, 1\n  c.{PUSH}",
}  # fmt: skip
LIKELY = {
    "lone mixin": f"class M:\n def f(self): self.{PUSH}",
    "lone holder": f"class H:\n def __init__(self, plugin): self._plugin = plugin\n def f(self): self._plugin.ctx.{PUSH}",
    "unread base": f"from .gone import Base\nclass A(Base):\n def f(self): self.{PUSH}",
    "callback": 'class H:\n def __init__(self, push_message): self._push = push_message\n def f(self): self._push(content="hi")',
    "either of two": f"class A(NekoPluginBase):\n def f(self, o): (o or self).{PUSH}",
    "weak reference": f"class H:\n def f(self): self.ref().{PUSH}",
}  # fmt: skip
SILENT = {
    "own wrapper": f"class A(NekoPluginBase):\n def push_message(self, content): ...\n def f(self): self.{PUSH}",
    "own class": f"class Q:\n def push_message(self, content): ...\nclass A(NekoPluginBase):\n def f(self): Q().{PUSH}",
    "own member": f"class Q:\n def push_message(self, content): ...\nclass A(NekoPluginBase):\n def g(self): self.q = Q()\n def f(self): self.q.{PUSH}",
    "other base": f"from qgis.gui import Bar\nclass A(Bar):\n def f(self): self.{PUSH}",
    "other keywords": 'def f(plugin): plugin.push_message(content="hi", duration=2)',
    "own function": f"def push_message(content): ...\n{PUSH}",
    "own helper": 'class A(NekoPluginBase):\n def _push(self, content): ...\n def f(self): self._push(content="hi")',
}  # fmt: skip


@pytest.mark.parametrize("shape", PROVEN)
def test_proven(neko, shape):
    assert verdicts(neko.check(ENTRY, f"{SDK}{PROVEN[shape]}\n")) == [("push-content", "proven", "safe")]


@pytest.mark.parametrize("shape", LIKELY)
def test_likely(neko, shape):
    assert verdicts(neko.check(ENTRY, f"{SDK}{LIKELY[shape]}\n")) == [("push-content", "likely", "review")]


@pytest.mark.parametrize("shape", SILENT)
def test_silent(neko, shape):
    assert neko.check(ENTRY, f"{SDK}{SILENT[shape]}\n") == []


def test_a_project_without_the_sdk_gets_no_guess(project):
    project.write("pyproject.toml", "")
    assert project.check("bot.py", f"def f(plugin): plugin.{PUSH}\n") == []


@pytest.mark.parametrize("module", [".base", "base", "plugin.plugins.acme.base"])
def test_a_base_class_in_another_file(project, module):
    project.write("plugin.toml", '[plugin]\nid = "acme"\nentry = "plugin.plugins.acme:Acme"\n')
    project.write("base.py", f"{SDK}class Base(NekoPluginBase): ...\n")
    text = f"from {module} import Base\nclass Acme(Base):\n def f(self): self.{PUSH}\n"
    assert verdicts(project.check("__init__.py", text)) == [("push-content", "proven", "safe")]


def test_a_mixin_that_the_entry_uses(neko):
    neko.write(ENTRY, f"{SDK}from .speech import Speech\nclass Acme(Speech, NekoPluginBase): ...\n")
    found = neko.check("speech.py", f"class Speech:\n def f(self): self.ctx.{PUSH}\n")
    assert verdicts(found) == [("push-content", "proven", "safe")]


def test_a_function_that_also_gets_other_objects_is_not_fixed_on_save(neko):
    neko.write(ENTRY, "from linebot import Api\nfrom .say import say\n" + in_plugin("say(self)\nsay(Api())"))
    assert verdicts(neko.check("say.py", f"def say(o): o.{PUSH}\n")) == [("push-content", "likely", "review")]


def test_an_unclosed_bracket_does_not_make_another_class_a_plugin(neko):
    text = """
        class Notes:
            def __init__(self):
                self.memory = dict(

            async def recall(self):
                return await self.memory.get("a")
    """
    assert neko.check(ENTRY, SDK + code(text)) == []
