"""Picking a target and asking for newer releases, against an index on the loopback address."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from support.index import install
from support.wire import children_of, framed, wait_until

OLD = {"shop/__init__.py": "def tally(): ...\n"}
NEW = {"shop/__init__.py": "def total(): ...\n"}


@pytest.fixture
def shop(project, index):
    project.write("pyproject.toml", '[project]\nname = "app"\nrequires-python = ">=3.9"\ndependencies = ["shop>=1"]\n')
    project.write("app.py", "import shop\nshop.tally()\n")
    install(project, "shop", "1.0", OLD)
    index.wheel("shop", "1.0", OLD)
    index.wheel("shop", "2.0", NEW, python=">=3.10")
    return project


async def test_from_a_target_to_the_upgrade(shop, index, start_editor):
    shop.write("other.py", shop.read("app.py"))
    editor = await start_editor(settings={"target": {"shop": "2.0"}})
    editor.open("app.py")
    [dependency] = await editor.ask("lastcall/dependencies")
    assert (dependency.name, dependency.current, dependency.range.start.line) == ("shop", "1.0", 3)
    assert [each.kind for each in (await editor.ask("lastcall/deadlines")).unchecked] == ["target"]
    assert index.requests == []

    assert await editor.ask("lastcall/versions", name="shop") == ["2.0", "1.0"]
    assert (await editor.ask("lastcall/download", name="shop", version="2")).version == "2.0"
    for name in ("app.py", "other.py", "pyproject.toml"):
        [found] = await editor.diagnostics(name, bool)
        assert found.message.startswith("Would break in shop 2.0 (your target)")
    editor.open("pyproject.toml")
    assert "needs Python >=3.10" in (await editor.diagnostics("pyproject.toml", bool))[0].message
    assert "your target, shop 2.0. You have 1.0" in await editor.hover("app.py", "tally")
    report = await editor.ask("lastcall/deadlines")
    assert ([each.title for each in report.deadlines], report.unchecked) == (
        ["Would break in shop 2.0 (your target)"],
        [],
    )

    editor.configure()
    await editor.diagnostics("app.py", lambda found: not found)
    (shop.root / next(shop.root.glob(".venv/lib/*/site-packages/shop-1.0.dist-info"))).rename(shop.root / ".git/old")
    install(shop, "shop", "2.0", NEW)
    for name in ("app.py", "other.py"):
        [found] = await editor.diagnostics(name, lambda found: found and found[0].message.startswith("Broken"))
        assert found.severity == types.DiagnosticSeverity.Error


async def test_a_second_environment_is_a_target_for_packs_too(shop, start_editor):
    rule = 'id = "tally"\nsymbol = "shop#tally"\nmessage = "Use total."\nremoved_in = "2.0"\n'
    shop.write(".lastcall/shop/pack.toml", f'format = 1\nname = "shop"\nlanguage = "python"\n[[rule]]\n{rule}')
    install(shop, "shop", "2.0", NEW, site=".git/next")
    flags = ("--target-environment", str(shop.root / ".git/next"))
    editor = await start_editor(arguments=flags)
    editor.open("app.py")
    [found], [expected] = await editor.diagnostics("app.py", bool), shop.findings("app.py", *flags)
    assert found.message == expected["message"] == "Would break in shop 2.0 (your target): Use total."


async def test_newer_releases_and_a_name_that_is_no_dependency(shop, index, start_editor):
    editor = await start_editor(settings={"scanWorkspace": False})
    [bump] = (await editor.ask("lastcall/outdated")).packages
    assert (bump.name, bump.latest, bump.breaks, bump.uri) == ("shop", "2.0", 2, editor.uri("pyproject.toml"))
    with pytest.raises(JsonRpcException, match="has other as a dependency"):
        await editor.ask("lastcall/versions", name="other")
    assert not any("other" in path for path in index.paths)


def test_a_download_reports_progress_holds_up_no_key_and_can_be_cancelled(shop, index, connect):
    index.fault = "stall"
    wire, uri = connect(), (shop.root / "app.py").as_uri()
    wire.initialize(rootUri=shop.root.as_uri(), initializationOptions={"scanWorkspace": False})
    wire.open(uri, "import imp\n")
    params = {"name": "shop", "version": "2.0", "workDoneToken": "bar"}
    wire.write(framed({"id": "download", "method": "lastcall/download", "params": params}))
    assert wire.sent("$/progress")["params"]["value"]["kind"] == "begin"
    wire.edit(uri, 0, 0, "\n")
    assert wire.diagnostics(uri, bool)[0]["range"]["start"]["line"] == 1

    wire.notify("$/cancelRequest", {"id": "download"})
    assert wire.answer("download")["error"]["code"] == types.LSPErrorCodes.RequestCancelled
    assert wire.all_sent("$/progress")[-1]["value"]["kind"] == "end"
    wait_until(lambda: not children_of(wire.process.pid))
