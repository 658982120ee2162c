"""Installed libraries in the editor: where they are read from, when, and what follows an install."""

import shutil

import pytest
from lsprotocol import types

from support.editor import codes, eventually
from support.wire import server_after

QUIET = "def fetch(): ...\n"
WARNS = """import warnings
def fetch():
    warnings.warn("fetch is deprecated, and will be removed in 3.0.", DeprecationWarning, stacklevel=2)
"""
APP = "import acme\nacme.fetch()\n"
RULE = "acme/fetch"
STUCK = """
import pathlib, time, lastcall.deprecations.reader as reader
real = reader.Reader.noticed_names
def stuck(*arguments):
    pathlib.Path(".git/reading").touch()
    while not pathlib.Path(".git/go").exists():
        time.sleep(0.01)
    return real(*arguments)
reader.Reader.noticed_names = stuck
"""


def none(found):
    return not found


def install(project, version, text, environment=".venv"):
    """In place of whatever was there."""
    site = f"{environment}/lib/python3.12/site-packages"
    for old in (project.root / site).glob("acme*"):
        shutil.rmtree(old)
    project.write(f"{environment}/pyvenv.cfg", "version = 3.12.1\n")
    project.write(f"{site}/acme/__init__.py", text)
    project.write(f"{site}/acme-{version}.dist-info/METADATA", f"Name: acme\nVersion: {version}\n")
    project.write(f"{site}/acme-{version}.dist-info/RECORD", "acme/__init__.py,,\n")


@pytest.fixture
def shop(project):
    project.write("pyproject.toml", '[project]\nname = "shop"\n')
    project.write("app.py", APP)
    return project


async def test_typing_does_not_wait_for_a_library_and_its_findings_arrive_later(shop, start_editor):
    install(shop, "2.0", WARNS)
    editor = await start_editor(settings={"scanWorkspace": False}, command=server_after(STUCK))
    editor.open("app.py")
    await eventually((shop.root / ".git/reading").exists)
    editor.edit("app.py", 0, 0, "from plugin._types.result import Ok\n")
    assert codes(await editor.diagnostics("app.py")) == ["neko/result-import"]
    assert "plugin.sdk.plugin" in await editor.hover("app.py", "Ok")
    assert "plugin.sdk.plugin" in await editor.fix_all("app.py")
    (shop.root / ".git/go").touch()
    await editor.diagnostics("app.py", lambda found: RULE in codes(found))

    editor.edit("app.py", 0, 0, "\n")
    assert RULE in codes(await editor.diagnostics("app.py"))
    assert "acme/__init__.py#L" in await editor.hover("app.py", "fetch")


async def test_an_install_an_upgrade_and_a_removal_reach_open_and_unopened_files(shop, editor):
    shop.write("other.py", APP)
    editor.open("app.py")
    assert (await editor.ask("lastcall/deadlines")).environments == []
    for version, text, start in (("2.0", WARNS, "Goes in acme 3.0 (you have 2.0)"), ("2.5", WARNS, "Goes in acme 3.0 (you have 2.5)"), ("2.6", QUIET, "")):  # fmt: skip
        install(shop, version, text)
        for name in ("app.py", "other.py"):
            await editor.diagnostics(name, lambda found, start=start: "".join(d.message.partition(":")[0] for d in found) == start)  # fmt: skip


async def test_an_npm_package_is_noticed_when_it_arrives_and_when_it_goes(project, editor):
    project.write("package.json", "{}")
    for name in ("app.ts", "other.ts"):
        project.write(name, 'import { parse } from "@acme/parser";\nparse();\n')
    project.write("node_modules/@acme/other/package.json", "{}")
    editor.open("app.ts")
    assert (await editor.ask("lastcall/deadlines")).deadlines == []
    project.write(".git/staged/package.json", '{"name": "@acme/parser", "version": "1.0.0"}')
    project.write(".git/staged/index.d.ts", "/** @deprecated */\nexport declare function parse(): void;\n")
    package = (project.root / ".git/staged").rename(project.root / "node_modules/@acme/parser")
    for name in ("app.ts", "other.ts"):
        await editor.diagnostics(name, bool)
    assert "parse" in (await editor.ask("lastcall/explain", rule=(await editor.diagnostics("other.ts"))[0].code)).value
    shutil.rmtree(package)
    for name in ("app.ts", "other.ts"):
        await editor.diagnostics(name, none)


async def test_the_settings_choose_the_environment_and_the_target(shop, start_editor):
    install(shop, "1.0", QUIET)
    install(shop, "2.0", WARNS, ".git/chosen")
    chosen = {shop.root.as_uri(): str(shop.root / ".git/chosen/bin/python")}
    editor = await start_editor(settings={"interpreters": chosen, "scanWorkspace": False})
    editor.open("app.py")

    async def report():
        return await editor.ask("lastcall/deadlines")

    [found] = await editor.diagnostics("app.py", bool)
    assert (found.code, found.severity) == (RULE, types.DiagnosticSeverity.Warning)
    [environment], [library] = (await report()).environments, (await report()).libraries
    assert environment.uri == editor.uri(".git/chosen")
    assert (library.name, library.versions, library.removals) == ("acme", ["2.0"], ["3.0"])

    editor.configure(interpreters=chosen, scanWorkspace=False, environment=".venv")
    await editor.diagnostics("app.py", none)
    assert [each.uri for each in (await report()).environments] == [editor.uri(".venv")]

    editor.configure(interpreters=chosen, scanWorkspace=False, target={"acme": "3.0"})
    [found] = await editor.diagnostics("app.py", bool)
    assert found.severity == types.DiagnosticSeverity.Error
    assert [each.target for each in (await report()).libraries] == ["3.0"]

    editor.configure(interpreters=chosen, scanWorkspace=False, libraries=False)
    await editor.diagnostics("app.py", none)
    assert editor.messages == []


async def test_a_librarys_fix_is_offered_and_reaches_unopened_files_but_never_runs_on_save(shop, editor):
    install(shop, "2.0", f"{WARNS}    return load()\ndef load(): ...\n")
    shop.write("one.py", APP)
    shop.write("two.py", APP)
    editor.open("app.py")
    await editor.diagnostics("app.py", bool)
    assert await editor.fix_all("app.py") == APP
    await editor.apply((await editor.actions("app.py", "fetch"))[0])
    assert editor.texts["app.py"] == APP.replace("fetch", "load")
    changes = (await editor.ask("lastcall/fixes", review=True)).documentChanges
    assert [change.textDocument.uri for change in changes] == [editor.uri("one.py"), editor.uri("two.py")]
