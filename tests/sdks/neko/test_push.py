import pytest

from support.neko import ENTRY, in_plugin, rewritten, rules, verdicts
from support.project import code

HI = 'parts=[{"type": "text", "text": "hi"}]'
SILENT = 'visibility=["hud"], ai_behavior="blind"'


@pytest.mark.parametrize(
    ("before", "grade", "after"),
    [
        ('content="hi", delivery="silent"', "safe", f"{HI}, {SILENT}"),
        ('content="hi", reply=False', "safe", f"{HI}, {SILENT}"),
        ('content="hi", delivery="SILENT"', "review", HI),
        ('content="hi", delivery=x, ai_behavior="read"', "safe", f'{HI}, ai_behavior="read"'),
        ('content="hi", delivery=x(), ai_behavior="read"', "review", f'{HI}, ai_behavior="read"'),
        ('content="hi", message_type="proactive_notification"', "safe", HI),
        ('content="hi", message_type="text"', "review", HI),
        ('content="hi", message_type="text", reply=False', "safe", f"{HI}, {SILENT}"),
        ('content="hi", unsafe=0, fast_mode=False, mime=None', "safe", HI),
        ('content="hi", fast_mode=x', "review", HI),
        ('content="hi", parts=None', "safe", HI),
        ('content="hi", parts=[]', "review", "parts=[]"),
        ("content=x", "safe", 'parts=[] if x is None else [{"type": "text", "text": str(x)}]'),
        ("content=x.text", "review", 'parts=[{"type": "text", "text": str(x.text)}]'),
        ("content=3", "safe", 'parts=[{"type": "text", "text": str(3)}]'),
        ('content="%s" % x', "safe", 'parts=[{"type": "text", "text": "%s" % x}]'),
        ("content='hi'", "safe", "parts=[{'type': 'text', 'text': 'hi'}]"),
        ("description=x", "review", 'metadata={"description": x}'),
        ('description="d", metadata=x', "review", 'metadata={"description": "d", **(x or {})}'),
        ('metadata={**x}, description="d"', "review", 'metadata={"description": "d", **x}'),
        ('description="d", metadata={"description": "e"}', "review", 'metadata={"description": "e"}'),
        ('description=f"{x()}", source=y(), metadata={"a": 1}', "review", 'source=y(), metadata={"description": f"{x()}", "a": 1}'),
        ("reply=not x", "review", 'visibility=[] if (not x) else ["hud"], ai_behavior="respond" if (not x) else "blind"'),
        ("binary_data=x[1:]", "review", 'parts=[{"type": "image", "data": x[1:], "mime": "application/octet-stream"}]'),
        ('binary_data=x, mime="Video/mp4"', "review", 'parts=[] if x is None else [{"type": "video", "data": x, "mime": "Video/mp4"}]'),
    ],
)  # fmt: skip
def test_rewrite(neko, before, grade, after):
    assert rewritten(neko, f"self.push_message({before})") == (grade, f"self.push_message({after})")


@pytest.mark.parametrize(
    "arguments",
    [
        'message_type=x, content="hi"',
        'message_type="music_play_url", metadata=x',
        'content="hi", delivery=x',
        'content="hi", reply=x',
        'delivery="silent", visibility=x',
        'binary_data=b"a", mime=x',
        'binary_data=x, binary_url="u"',
        'content="hi", **x',
        '*x, content="hi"',
    ],
)
def test_what_cannot_be_seen_is_not_rewritten(neko, arguments):
    call = f"self.push_message({arguments})"
    assert rewritten(neko, call) == (None, call)


@pytest.mark.parametrize(
    ("before", "grade", "after"),
    [
        ('send = self.ctx.push_message\nsend(content="hi")', "safe", f"send = self.ctx.push_message\nsend({HI})"),
        ('send = (self.push_message)\nsend(content="hi")', "safe", f"send = (self.push_message)\nsend({HI})"),
        ('await asyncio.to_thread(self.push_message, content="hi")', "safe", f"await asyncio.to_thread(self.push_message, {HI})"),
        ('x(functools.partial(self.push_message, content="hi"))', "review", f"x(functools.partial(self.push_message, {HI}))"),
        ('getattr(self, "push_message")(content="hi")', "safe", f'getattr(self, "push_message")({HI})'),
        ('super().push_message(content="hi")', "safe", f"super().push_message({HI})"),
        ('await self._host_ctx.push_message_async(content="hi")', "safe", f"await self._host_ctx.push_message_async({HI})"),
        ('self._host_ctx.push_message("s", "text", "d", 1, "hi")', "review", f'self._host_ctx.push_message(source="s", metadata={{"description": "d"}}, priority=1, {HI})'),
    ],
)  # fmt: skip
def test_other_ways_to_call(neko, before, grade, after):
    assert rewritten(neko, before) == (grade, after)


@pytest.mark.parametrize(
    "body",
    [
        'self.push_message(**{"content": x})',
        "given = dict(content=x)\nself.push_message(**given)",
        'given = {}\nif x:\n    given["content"] = x\nself.push_message(**given)',
        "given = {}\ngiven.update(content=x)\nself.push_message(**given)",
        'send = functools.partial(self.push_message, content="hi")\nsend()',
    ],
)
def test_fields_from_elsewhere_are_reported_without_a_fix(neko, body):
    assert verdicts(neko.check(ENTRY, in_plugin(body))) == [("push-content", "proven", None)]


@pytest.mark.parametrize(
    "body",
    [
        'x.push_message(y, "hi")',
        'from linebot import LineBotApi\nLineBotApi(x).push_message(content="hi")',
        'self.export_push(description="d", mime="a/b", delivery="silent")',
        'self.push_message(parts=[{"content": 1}], metadata={"description": "d"})',
        'given = {"content": x}\ntext = given.pop("content")\nself.push_message(**given)',
        '# self.push_message(content="hi")\nprint("self.push_message(content=1)")',
        "self.push_message(**x)",
    ],
)
def test_look_alikes(neko, body):
    assert neko.check(ENTRY, in_plugin(body)) == []


def test_comments_stay_with_their_arguments(neko):
    before = """
        self.push_message(  # first
            # above
            content="hi",  # wording agreed with support
            unsafe=False,  # never
            delivery="silent"  # no comma
            # last
        )
    """
    after = f"""
        self.push_message(  # first
            # above
            {HI},  # wording agreed with support
            # never
            visibility=["hud"],
            ai_behavior="blind"  # no comma
            # last
        )
    """
    assert rewritten(neko, before) == ("safe", code(after).rstrip())


@pytest.mark.parametrize(
    "call",
    [
        'self.push_message(content=  # why\n    "hi")',
        'self.push_message(content=(  # why\n    "hi"))',
        'self.push_message(content="hi"  # why\n    , reply=True)',
        'self.push_message(reply=True  # why\n    , content="hi")',
        'self.push_message(content="hi",  # why\n    reply=True)',
        'self.push_message(reply=True,  # why\n)',
        'self.push_message(metadata={"a": 1  # why\n}, description="d")',
        'self.push_message(description="d", metadata={  # why\n})',
        '(self  # why\n    .push_message)(content="hi")',
    ],
)  # fmt: skip
def test_a_comment_in_an_odd_place_survives_saving(neko, call):
    after = neko.fixed(ENTRY, in_plugin(call))
    compile(after, ENTRY, "exec")
    assert "# why" in after
    neko.fixed(ENTRY, after, "--review")
    assert neko.findings() == []


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.replace("    ", "\t"),
        lambda text: "# \f \u2028 🐈\n" + text.rstrip(),
    ],
    ids=["crlf", "cr", "bom-and-tabs", "odd-characters"],
)
def test_a_file_is_fixed_the_same_however_it_is_saved(neko, saved):
    plain = in_plugin('self.push_message(\n    content="你好🐈",  # 问候\n    description="d",\n    reply=False,\n)')
    expected = saved(neko.fixed(ENTRY, plain))
    assert "content" not in expected
    assert neko.fixed(ENTRY, saved(plain).encode()) == expected


def test_a_nested_call_is_fixed_too(neko):
    _, after = rewritten(neko, 'self.push_message(content=str(self.push_message(content="hi")))')
    assert after == f'self.push_message(parts=[{{"type": "text", "text": str(self.push_message({HI}))}}])'


@pytest.mark.parametrize("typed", ["self.push_message(content=", 'self.push_message(content="hi", ', 'self.push_message(content="hi", re)'])  # fmt: skip
def test_half_typed_code_is_left_alone(neko, typed):
    text = in_plugin(f"{typed}\nreturn x")
    assert neko.fixed(ENTRY, text, "--review") == text


@pytest.mark.parametrize(
    "body",
    [
        "if x:\n    text = None\n{push}",
        "for _ in x:\n    {push}\n    text = None",
        "def clear():\n    nonlocal text\n    text = None\n{push}",
        "with x:\n    text = None\n    raise y\n{push}",
        "text, x = None, 'a'\n{push}",
    ],
)
def test_a_text_that_may_have_become_none_is_tested(neko, body):
    _, after = rewritten(neko, "text = 'a'\n" + body.format(push="self.push_message(content=text)"))
    assert "parts=[] if text is None else" in after


def test_a_hidden_str_stops_the_fix(neko):
    assert rewritten(neko, "str = y\nself.push_message(content=x)")[0] is None


def test_a_fallback_for_older_hosts_is_a_hint(neko):
    body = 'try:\n    self.push_message(parts=x)\nexcept TypeError:\n    self.push_message(content="hi")'
    assert [(found["severity"], found["fix"]) for found in neko.check(ENTRY, in_plugin(body))] == [("hint", None)]


def test_no_date_is_shown(neko):
    (finding,) = neko.check(ENTRY, in_plugin('self.push_message(content="hi")'), "--today", "2099-01-01")
    assert (finding["status"], finding["removed_after"]) == ("deprecated", None)
    assert finding["message"].startswith("Deprecated, no removal date (planned for v0.9): ")


async def test_a_call_without_a_fix_is_offered_the_guides_marker_and_no_ignore(neko, editor):
    editor.open(ENTRY, in_plugin("self.push_message(delivery=x)"))
    await editor.diagnostics(ENTRY)
    assert await editor.fix_all(ENTRY) == in_plugin("self.push_message(delivery=x)")
    (action,) = await editor.actions(ENTRY, "delivery", only=["quickfix"])
    await editor.apply(action)
    assert editor.texts[ENTRY].splitlines()[-2].startswith("        # TODO(plugin-api-v0.9): ")
    assert rules(neko.check(ENTRY, editor.texts[ENTRY])) == ["push-delivery"]
