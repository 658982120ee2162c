import pytest

from support.neko import ENTRY, in_plugin, rewritten, rules

EVENTS = "events = await self.bus.events.get()\n"


@pytest.mark.parametrize(
    ("before", "grade", "after"),
    [
        ('print(len(events.where_eq("source", "a")))', "safe", 'print(len(events.where(lambda r: r.source == "a")))'),
        ('events.where_eq(field="source", value=x)', "review", "events.where(lambda r: r.source == x)"),
        ('events.where_eq("source", r)', "review", "events.where(lambda record: record.source == r)"),
        ('events.where_eq("entry_id", "a")', "review", 'events.where(lambda r: r.entry_id == "a")'),
        ('events.where_in("source", "ab")', "review", 'events.where(lambda r: r.source in list("ab"))'),
        ('events.where_gt("priority", "3")', "review", 'events.where(lambda r: r.priority is not None and r.priority > "3")'),
        ('return events.where_eq("type", "A")', "review", 'return events.where(lambda r: r.type == "A")'),
        ('x = events.where_eq("type", "A")\nx.limit(3).watch()', "review", 'x = events.filter(type="A")\nx.limit(3).watch()'),
        ('events.where_eq("type", "A").filter(source_re="a")', "review", 'events.filter(type="A").filter(source_re="a")'),
        ('events.where_eq("type", "A").where_ge("priority", 2).watch()', "review", 'events.filter(type="A").filter(priority_min=2).watch()'),
        ('events.filter(lambda e: e.source == "a").watch()', "review", 'events.filter(source="a").watch()'),
        ('events.watch().subscribe(on="removed")', "review", 'events.watch().subscribe(on="del")'),
        ("events.reload(incremental=False)", "safe", "events.reload()"),
        ("events.reload(incremental=x)", "review", "events.reload()"),
    ],
)  # fmt: skip
def test_rewrite(neko, before, grade, after):
    assert rewritten(neko, EVENTS + before) == (grade, EVENTS + after)


def test_a_chain_goes_on_through_a_set_operator(neko):
    before = in_plugin(EVENTS + '(events.where_eq("type", "A") & events).reload()')
    assert neko.fixed(ENTRY, before, "--review") == before.replace('where_eq("type", "A")', 'filter(type="A")')


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        ("events.where_eq(x, 1)", "bus-where-eq"),
        ('events.where_eq("kind", "a")', "bus-where-eq"),
        ('events.where_gt("priority", 1, cast="int")', "bus-where-gt"),
        ('events.where_eq("type", await x)', "bus-where-eq"),
        ('(await self.bus.memory.get(bucket_id="a")).where_in("type", ["a"])', "bus-where-in"),
        ("a, b = await asyncio.gather(self.bus.events.get(), x)\na & b", "bus-intersection"),
        ("(await asyncio.to_thread(self.bus.events.get)).merge(x)", "bus-merge"),
        ("(await asyncio.wait_for(self.bus.messages.get(raw=True), 1)).watch()", "bus-watch-not-replayable"),
        ("x.get_message_plane_all()", "bus-get-message-plane-all"),
        ("events &= events", "bus-intersection"),
        ("events.subtract(x)", "bus-difference"),
        ("self._host_ctx.bus.messages.get_message_plane_all()", "bus-get-message-plane-all"),
        ("events.where(x).watch()", "bus-watch-not-replayable"),
        ("events.filter(self.run).watch()", "bus-watch-not-replayable"),
        ("events.filter(lambda r: r.ok, source='a').watch()", "bus-watch-not-replayable"),
        ("self.kept = events.sort(key=x)\nself.kept.watch()", "bus-watch-not-replayable"),
        ("if x:\n    events = events.where(y)\nevents.watch()", "bus-watch-not-replayable"),
        ("def pick():\n    return events.where(x)\npick().watch()", "bus-watch-not-replayable"),
        ("talks = self.bus.conversations\n(await talks.get()).watch()", "bus-watch-unsupported"),
        ('watcher = events.watch(self.ctx)\n@watcher.subscribe(on="TASK")\ndef f(delta): ...', "bus-subscribe-on"),
    ],
)
def test_advice_only(neko, body, rule):
    found = neko.check(ENTRY, in_plugin(EVENTS + body))
    assert [(finding["rule"], finding["fix"]) for finding in found] == [(f"neko/{rule}", None)]


@pytest.mark.parametrize(
    "body",
    [
        'x.where_eq("type", "A").where_in("id", [1])',
        "{r.key() for r in events} & {1}",
        "events.count() - 1",
        "events[0].timestamp - x",
        "x - y",
        "events.where(x).dump()\nevents.watch()",
        "events = events.where(x)\nevents = await self.bus.events.get()\nevents.watch()",
        'events.filter(source="a").sort(by="timestamp").watch().subscribe(on=x)',
        "events.filter(None).watch()",
        "events.filter(BusFilter(source='a')).watch()",
        "x.where(y).watch()",
        'self.bus.events.get().watch().subscribe(on=("add", "del"))',
    ],
)
def test_look_alikes(neko, body):
    assert neko.check(ENTRY, in_plugin(EVENTS + body)) == []


def test_a_list_of_the_host_gets_a_keyword_filter(neko):
    before = 'self._host_ctx.bus.events.get().where_eq("type", "A")'
    assert rewritten(neko, before) == ("review", 'self._host_ctx.bus.events.get().filter(type="A")')


def test_two_patterns_import_re_once(neko):
    body = EVENTS + 'events.where_regex("type", "a")\nevents.where_regex("source", "b")'
    after = neko.fixed(ENTRY, '"""Doc."""\n' + in_plugin(body))
    assert after.startswith('"""Doc."""\nimport re\n\nfrom ')
    assert after.count("re.search") == 2


def test_a_pattern_that_does_not_compile_needs_review(neko):
    assert rewritten(neko, EVENTS + 'events.where_regex("type", "(", strict=False)')[0] == "review"


def test_a_routers_bus(neko):
    text = """
        from plugin.sdk.plugin import PluginRouter

        class Routes(PluginRouter):
            async def recent(self):
                bus = self.get_dependency("bus")
                return (await bus.messages.get(no_fallback=True)).where_lt("priority", 2)
    """
    assert rules(neko.check(ENTRY, text)) == ["bus-fast-path", "bus-where-lt"]
