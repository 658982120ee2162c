"""The editor says what was not looked at, and what is wrong with its settings."""

import json
import sys

import pytest

from support.acme import PACK, PACK_FILE
from support.project import in_register
from support.wire import server_after

HOOK = in_register('api.on("deactivate", stop);')


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell")
async def test_a_scan_that_runs_or_has_died_is_no_all_clear(openclaw, start_editor):
    openclaw.write("index.ts", HOOK)
    fatal = openclaw.write(".git/fatal", "")
    python = openclaw.write(".git/python", f'#!/bin/sh\n[ -e {fatal} ] && kill -9 $$\nexec {sys.executable} "$@"\n')
    python.chmod(0o755)
    editor = await start_editor(command=server_after(f"import sys; sys.executable = {str(python)!r}"))
    assert (await editor.ask("lastcall/deadlines", wait=False)).isChecking
    report = await editor.ask("lastcall/deadlines")
    assert (report.isChecking, report.deadlines, [each.kind for each in report.unchecked]) == (False, [], ["scan"])
    assert "not checked" in editor.messages[0]

    fatal.unlink()
    report = await editor.ask("lastcall/deadlines")
    assert (len(report.deadlines), [each for each in report.unchecked if each.kind == "scan"]) == (1, [])


async def test_a_broken_pack_a_missing_library_and_a_missing_target_are_listed(project, start_editor):
    project.write(PACK_FILE, PACK.replace("rename =", "renme ="))
    project.write("requirements.txt", "shop\n")
    project.write(".venv/pyvenv.cfg", "version = 3.12.1\n")
    project.write(".venv/lib/python3.12/site-packages/other.py", "")
    project.write("app.py", "import shop\nshop.open()\n")
    editor = await start_editor(settings={"target": {"shop": "3.0"}})
    unchecked = {each.kind: each for each in (await editor.ask("lastcall/deadlines")).unchecked}
    assert "renme" in unchecked["file"].message
    assert unchecked["dependency"].subject == "shop"
    assert (unchecked["target"].subject, unchecked["target"].version) == ("shop", "3.0")


async def test_a_closed_notebooks_rows_name_their_cell(project, editor):
    cells = [{"cell_type": "markdown", "source": "# Title"}, {"cell_type": "code", "source": ["x = 1\n", "import imp"]}]
    project.write("book.ipynb", json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1))
    [deadline] = (await editor.request("lastcall/deadlines"))["deadlines"]
    assert deadline["rules"][0]["files"][0]["findings"][0]["cell"] == {"index": 1, "line": 1}


async def test_other_libraries_in_the_settings_are_no_mistake_and_real_mistakes_are_named(openclaw, start_editor):
    openclaw.write("env/pyvenv.cfg", "version = 3.12.1\n")
    openclaw.write("env/lib/python3.12/site-packages/other.py", "")
    others = dict.fromkeys(["openai", "pytz", "pymongo", "django-filter", "openai/old"], "info")
    settings = {"severity": others, "target": {"openai": "2.0"}, "environment": "${workspaceFolder}/env"}
    editor = await start_editor(settings=settings | {"scanWorkspace": False})
    editor.open("index.ts", HOOK)
    assert await editor.actions("index.ts", only=["source.fixAll"])
    assert editor.uri("env") in [each.uri for each in (await editor.ask("lastcall/deadlines")).environments]
    assert editor.messages == []

    for settings, named in (
        ({"environment": "evn"}, "evn is no Python"),
        ({"onSave": {"opneclaw": False}}, "opneclaw"),
    ):
        editor.configure(**settings, scanWorkspace=False)
        assert await editor.fix_all("index.ts") == HOOK
        assert named in editor.messages[-1]

    editor.configure(scanWorkspace=False)
    openclaw.write("lastcall.toml", "ignroe = []\n")
    assert await editor.fix_all("index.ts") == HOOK
    assert "nothing is fixed on save until lastcall.toml is mended" in editor.messages[-1]
