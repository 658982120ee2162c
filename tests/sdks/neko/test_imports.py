import pytest

from support.neko import ENTRY, rules
from support.project import code

OLD = "from plugin._types.result import Ok, Err, Result\n"
NEW = "from plugin.sdk.plugin import Ok, Err, Result\n"
LOAD = "def load():\n    return Err('no')\n"


@pytest.mark.parametrize(
    "use",
    [
        "",
        "def f() -> Result[int, str]:\n    return Ok(1)\n",
        f"{LOAD}def f():\n    r = load()\n    return r.error if r.is_err() else r.value\n",
        f"{LOAD}def f():\n    match load():\n        case Err(e):\n            print(e)\n",
        "if Ok(1):\n    pass\n",
    ],
)
def test_results_move_on_save_where_no_trap_applies(neko, use):
    assert neko.fixed(ENTRY, OLD + use) == NEW + use


@pytest.mark.parametrize(
    "use",
    [
        f"{LOAD}if load():\n    pass\n",
        f"{LOAD}def f():\n    r = load()\n    assert r\n",
        f"{LOAD}def f():\n    return load() or 1\n",
        f"{LOAD}def f():\n    return all([load()])\n",
        f"{LOAD}def f():\n    return load().code\n",
        f"{LOAD}def f():\n    return load().map(fn=str)\n",
        "def f():\n    return Ok(1).and_then(f)\n",
        "def f():\n    return Err('no', code=3)\n",
        "def f(r: Result):\n    return not r\n",
        "def f(r):\n    match r:\n        case Err(e, c):\n            pass\n",
        "class A:\n    async def g(self):\n        return Err(1)\n    async def f(self):\n        while not await self.g():\n            pass\n",
        "f = lambda: Err(1)\n",
    ],
)  # fmt: skip
def test_a_trap_keeps_all_three_names_from_moving_on_save(neko, use):
    assert neko.fixed(ENTRY, OLD + use) == OLD + use
    assert neko.fixed(ENTRY, OLD + use, "--review") == NEW + use


def test_a_trap_in_another_file_counts(neko):
    neko.write("user.py", "from .acme import load\n\nif not load():\n    pass\n")
    assert neko.fixed(ENTRY, OLD + LOAD) == OLD + LOAD


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from plugin._types.result import Ok as Fine\nFine(1)\n", "from plugin.sdk.plugin import Ok as Fine\nFine(1)\n"),
        ("from plugin._types import ErrorCode, Ok\n", "from plugin._types import ErrorCode\nfrom plugin.sdk.plugin import Ok\n"),
        ("from plugin._types import result\nresult.Ok(1)\n", "from plugin.sdk.plugin import Ok\nOk(1)\n"),
        ("import plugin._types.result\nplugin._types.result.Ok(1)\n", "from plugin.sdk.plugin import Ok\nOk(1)\n"),
        ("def f():\n    from plugin._types.result import Ok\n", "def f():\n    from plugin.sdk.plugin import Ok\n"),
        ("from plugin.sdk.plugin import hook\nfrom plugin.sdk.extension import Ok\n", "from plugin.sdk.plugin import hook, Ok\n"),
        ("from plugin.sdk.extension import (\r\n    Ok,  # fine\r\n    must,\r\n)\r\n", "from plugin.sdk.plugin import (\r\n    Ok,  # fine\r\n)\r\nfrom plugin.sdk.plugin.runtime import must\r\n"),
        ("from plugin.sdk.extension import ExtensionRuntime, Ok\n", "from plugin.sdk.extension import ExtensionRuntime\nfrom plugin.sdk.plugin import Ok\n"),
        ("from plugin.sdk.extension.base import NekoExtensionBase\nclass A(NekoExtensionBase): ...\n", "from plugin.sdk.plugin import NekoPluginBase\nclass A(NekoPluginBase): ...\n"),
        ("from plugin.sdk.extension import extension_hook\nhook = 1\nextension_hook()\n", "from plugin.sdk.plugin import hook as extension_hook\nhook = 1\nextension_hook()\n"),
    ],
)  # fmt: skip
def test_each_name_goes_to_its_own_module(neko, before, after):
    assert neko.fixed(ENTRY, before.encode(), "--review") == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from plugin._types.result import *\nOk(1)\n", "from plugin.sdk.plugin import Ok\nOk(1)\n"),
        ("from plugin._types import *\nOk(1)\n", "from plugin._types import *\nfrom plugin.sdk.plugin import Ok\nOk(1)\n"),
        ("from plugin.sdk.extension import *\nmust(extension_entry('a'))\n", "from plugin.sdk.plugin.runtime import must\nfrom plugin.sdk.plugin import plugin_entry\nmust(plugin_entry(id='a'))\n"),
    ],
)  # fmt: skip
def test_a_star_import_is_spelled_out_after_review(neko, before, after):
    assert neko.fixed(ENTRY, before) == before
    assert neko.fixed(ENTRY, before, "--review") == after


def test_a_name_with_no_replacement_is_only_reported(neko):
    found = neko.check(ENTRY, "from plugin._types.result import safe, try_call, ResultError\n")
    assert [(finding["severity"], finding["fix"]) for finding in found] == [("error", None)] * 3


def test_a_fallback_import_is_a_hint(neko):
    text = """
        try:
            from plugin.sdk.plugin import Ok
        except ImportError:
            from plugin._types.result import Ok
        Ok(1)
    """
    assert [finding["severity"] for finding in neko.check(ENTRY, text)] == ["hint"]
    assert neko.fixed(ENTRY, text, "--review") == code(text)


def test_nothing_moves_on_save_above_a_half_typed_call(neko):
    text = f"{OLD}self.push_message(content=\n"
    assert neko.fixed(ENTRY, text) == text


def test_a_module_that_is_loaded_by_name(neko):
    text = 'import importlib\nimportlib.import_module("plugin._types.result").Ok(1)\n'
    # The module's name, and the name that is taken from it.
    assert rules(neko.check(ENTRY, text)) == ["result-import", "result-import"]


async def test_only_real_line_ends_count(neko, editor):
    editor.open(ENTRY, f"# a\fb '\u2028'\n{OLD}")
    editor.replace(ENTRY, ", Err, Result", "")
    (diagnostic,) = await editor.diagnostics(ENTRY)
    assert (diagnostic.range.start.line, editor.underlined(ENTRY, diagnostic)) == (1, "Ok")
    assert await editor.fix_all(ENTRY) == "# a\fb '\u2028'\nfrom plugin.sdk.plugin import Ok\n"
