"""The sample plugins give the same output before the fix, on the synchronous API, and after it, on the async one."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from fixes.chains import marked
from fixes.chains.plugins import PLUGINS
from lastcall.cli.main import main
from support.node import TOOLS, tool
from support.project import Project

pytestmark = pytest.mark.node

STAND_IN = Path(__file__).with_name("stand-in")
FOLDERS = {name: f"plugin{number}" for number, name in enumerate(PLUGINS)}


def output(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built(root, api):
    """All the plugins, compiled under `strict` against an SDK that has only one of the two APIs."""
    shutil.copytree(STAND_IN, root)
    sdk = root / "node_modules" / "openclaw"
    shutil.copytree(root / "openclaw", sdk)
    for suffix in (".cjs", ".d.cts"):
        shutil.copy(sdk / f"{api}{suffix}", sdk / f"store{suffix}")
    for name, folder in FOLDERS.items():
        marked.write(Project(root / "src" / folder, None).as_openclaw("2026.10.10"), marked.plugin(PLUGINS[name]))
    if api == "async":
        assert main(["fix", "--review", "--today", "2026-12-25", str(root / "src")]) == 0
    output(tool("tsc"), cwd=root)
    return root


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    return built(tmp_path_factory.mktemp("chains") / "before", "sync")


@pytest.fixture(scope="module")
def after(tmp_path_factory):
    return built(tmp_path_factory.mktemp("chains") / "after", "async")


@pytest.mark.parametrize("name", PLUGINS)
def test_same_output(before, after, name):
    old, new = (json.loads(output("node", "host.js", FOLDERS[name], cwd=root)) for root in (before, after))
    assert old["reads"]
    assert new == old


def test_no_promise_is_dropped_or_misused(after):
    (after / "node_modules" / "typescript-eslint").symlink_to(TOOLS / "node_modules" / "typescript-eslint")
    report = json.loads(output(tool("eslint"), "--format", "json", "src", cwd=after))
    assert len(report) > len(PLUGINS)
    assert [message for file in report for message in file["messages"]] == []
