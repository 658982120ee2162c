import pytest

from support.neko import ENTRY, in_plugin, rules, verdicts

SDK = "from plugin.sdk.plugin import NekoPluginBase, PluginRouter\n"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (in_plugin('await self.memory.get("a")'), ("memory-client", "proven", "review")),
        (in_plugin('await self.memory.query("a", "b")'), ("memory-client", "proven", None)),
        (in_plugin('client = self.memory\nawait client.get("a")'), ("memory-client", "proven", None)),
        (f"{SDK}class R(PluginRouter):\n def f(self): self.main_plugin.memory.query('a', 'b')", ("memory-client", "proven", None)),
        ("async def f(plugin): await plugin.memory.query('a', 'b')", ("memory-client", "likely", None)),
        (in_plugin('await self.ctx.query_memory("a", "b")'), ("query-memory", "proven", None)),
    ],
)  # fmt: skip
def test_reported(neko, text, verdict):
    assert verdicts(neko.check(ENTRY, text)) == [verdict]


@pytest.mark.parametrize(
    "text",
    [
        in_plugin('await self.bus.memory.get(bucket_id="a")'),
        in_plugin('self.memory = {}\nself.memory.get("a")'),
        in_plugin('self.memory, self.count = {}, 0\nself.memory.get("a")'),
        f"{SDK}class A(NekoPluginBase):\n memory = {{}}\n def f(self): self.memory.get('a')",
        f"{SDK}class A(NekoPluginBase):\n @property\n def memory(self): ...\n def f(self): self.memory.get('a')",
        f"{SDK}class M:\n def __init__(self): self.memory = {{}}\nclass A(M, NekoPluginBase):\n def f(self): self.memory.get('a')",
        f"{SDK}class Notes:\n def f(self): self.memory.get('a')",
        f"{SDK}class R(PluginRouter):\n def f(self): self.memory.get('a')",
        "def f(agent): agent.memory.get('a')",
    ],
)  # fmt: skip
def test_a_memory_of_ones_own(neko, text):
    assert neko.check(ENTRY, text) == []


def test_the_client_is_judged_by_its_methods(neko):
    imported = "from plugin.sdk.plugin import MemoryClient\n"
    held = "class A:\n def __init__(self, c): self.m = MemoryClient(c)\n def f(self): self.m.{}()\n"
    assert rules(neko.check(ENTRY, imported + held.format("query"))) == ["memory-client"] * 2
    assert neko.check(ENTRY, imported + held.format("get_persona")) == []
    assert [finding["severity"] for finding in neko.check(ENTRY, imported)] == ["hint"]
