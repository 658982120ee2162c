"""`outdated` and `--since`, against an index on the loopback address."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support.index import install
from support.project import REPOSITORY

OLD = {
    "shop/__init__.py": "import warnings\n"
    "class Money: unit = 'EUR'\n"
    "Cash = Money\n"
    "def rebate(): ...\n"
    "def tally(): ...\n"
    "def count(): warnings.warn('count is deprecated.', DeprecationWarning, stacklevel=2)\n"
}
NEW = {
    "shop/__init__.py": "import warnings\n"
    "class Money: unit = 'EUR'\n"
    "def tally(): warnings.warn('tally is deprecated.', DeprecationWarning, stacklevel=2)\n"
    "def count(): warnings.warn('count is deprecated.', DeprecationWarning, stacklevel=2)\n"
}
USES = "import shop\nshop.Cash.unit\nshop.rebate()\nshop.tally()\nshop.count()\n"


def git(*arguments):
    identity = ["-c", "user.name=Ann", "-c", "user.email=ann@example.com"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout


def commit():
    git("init", "-q")
    git("add", "-A")
    git("commit", "-qm", "Change")


def lock(index, **versions):
    entry = '[[package]]\nname = "{}"\nversion = "{}"\nsource = {{ registry = "{}" }}\n'
    return "".join(entry.format(name, version, index.url) for name, version in versions.items())


@pytest.fixture
def app(project, index):
    project.write("pyproject.toml", '[project]\nname = "app"\ndependencies = ["shop"]\n')
    project.write("uv.lock", lock(index, shop="2.0"))
    project.write("main.py", USES)
    index.wheel("shop", "2.0", OLD)
    index.wheel("shop", "3.0", NEW)
    return project


def rows(project, *arguments):
    outcome = project.run("outdated", "--format", "json", *arguments)
    assert outcome.status == 0, outcome.err
    fields = ("name", "current", "latest", "breaks", "fixable", "warns")
    return [tuple(each[name] for name in fields) for each in json.loads(outcome.out)["packages"]]


def test_outdated_counts_what_each_bump_causes_and_lists_the_free_ones_first(app, index):
    names = ["shop", "free", "same", "lost", "own @ file:///own"]
    app.write("pyproject.toml", f'[project]\nname = "app"\ndependencies = {json.dumps(names)}\n')
    app.write("other.py", "import free\n")
    install(app, "shop", "2.0", OLD)
    for name, latest in (("free", "1.1"), ("same", "1.0"), ("lost", "2.0")):
        install(app, name, "1.0", {f"{name}.py": ""})
        index.wheel(name, latest, {f"{name}.py": ""})
    del index.archives["lost-2.0-py3-none-any.whl"]
    assert rows(app) == [
        ("free", "1.0", "1.1", 0, 0, 0),
        ("shop", "2.0", "3.0", 2, 1, 1),
        ("lost", "1.0", "2.0", None, None, None),
        ("own", None, None, None, None, None),
    ]
    index.requests.clear()
    text = app.run("outdated").out
    assert "own: It comes from" in text and "lastcall check --target shop=3.0" in text
    assert [path for path in index.paths if "lost" not in path and not path.startswith("/simple/")] == []
    assert "| `shop` | 2.0 | 3.0 | 2 | 1 | 1 |" in app.run("outdated", "Shop", "--format", "markdown", "--offline").out
    assert app.run("outdated", "shpo").status == 2


def test_outdated_needs_nothing_installed_and_follows_a_value_through_the_projects_files(app):
    app.write("main.py", "from store import library\nlibrary.rebate()\n")
    app.write("store.py", "import shop as library\n")
    assert rows(app) == [("shop", "2.0", "3.0", 1, 0, 0)]
    app.write("main.py", "from store import library\n")
    assert rows(app) == [("shop", "2.0", "3.0", 0, 0, 0)]


@pytest.mark.parametrize("installed", [None, ("2.0", OLD), ("3.0", NEW)])
def test_since_reports_only_what_the_bump_causes_whatever_is_installed(app, index, installed):
    commit()
    if installed:
        install(app, "shop", *installed)
    assert app.findings("--since", "HEAD") == [] and index.requests == []
    app.write("uv.lock", lock(index, shop="3.0"))
    found = [(each["line"], each["status"]) for each in app.findings("--since", "HEAD")]
    assert found == [(2, "removed"), (3, "removed"), (4, "deprecated")]


def test_since_reads_an_npm_lock_file(project, index):
    def write_lock(version):
        entry = {"version": version, "resolved": f"{index.registry}/-/kit-{version}.tgz"}
        project.write("package-lock.json", json.dumps({"lockfileVersion": 3, "packages": {"node_modules/kit": entry}}))

    index.npm("kit", "2.0.0", {"index.d.ts": "export declare function grab(): void;\n"})
    index.npm("kit", "3.0.0", {"index.d.ts": "export declare function take(): void;\n"})
    project.write("package.json", '{"dependencies": {"kit": "*"}}')
    project.write("main.ts", 'import { grab } from "kit";\n')
    write_lock("2.0.0")
    commit()
    write_lock("3.0.0")
    assert [(each["rule"], each["target"]) for each in project.findings("--since", "HEAD")] == [("kit/grab", "3.0.0")]


def test_since_says_what_it_cannot_compare(app):
    (app.root / "uv.lock").unlink()
    commit()
    app.write("pyproject.toml", '[project]\nname = "app"\ndependencies = ["shop>=3"]\n')
    assert "shop was not compared" in app.run("check", "--since", "HEAD").out
    outcome = app.run("check", "--since=--nothing")
    assert outcome.status == 2 and "does not know the revision" in outcome.err


def test_since_leaves_out_a_project_that_stays_on_the_old_version(app, index):
    app.write("legacy/pyproject.toml", '[project]\nname = "legacy"\ndependencies = ["shop"]\n')
    app.write("legacy/uv.lock", lock(index, shop="2.0"))
    app.write("legacy/old.py", USES)
    commit()
    app.write("uv.lock", lock(index, shop="3.0"))
    assert {each["path"] for each in app.findings("--since", "HEAD")} == {"main.py"}


def documented_commands(service):
    """Returns the lines of a job in the docs that run Lastcall."""
    blocks = re.findall(r"```yaml\n(.*?)```", (REPOSITORY / "docs/upgrades.md").read_text("utf-8"), re.DOTALL)
    github, gitlab = map(yaml.safe_load, blocks)
    steps = [step.get("run", "") for step in github["jobs"]["bump"]["steps"]]
    lines = "\n".join(steps).splitlines() if service == "github" else gitlab["bump"]["script"]
    return [line for line in lines if line.startswith("lastcall ")]


@pytest.mark.parametrize("service", ["github", "gitlab"])
def test_the_documented_job_takes_a_bump_through_to_a_passing_suite(app, index, tmp_path_factory, service):
    app.write("main.py", "import shop\ndef unit():\n    return shop.Cash.unit\n")
    app.write("test_main.py", "import main\nassert main.unit() == 'EUR'\n")
    commit()
    base = git("rev-parse", "HEAD").strip()
    app.write("uv.lock", lock(index, shop="3.0"))
    commit()
    wheel = tmp_path_factory.mktemp("next") / "shop.whl"
    wheel.write_bytes(index.archives["shop-3.0-py3-none-any.whl"])
    variables = os.environ | {"BASE": base, "PYTHONPATH": str(wheel)}
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{variables['PATH']}"

    def suite():
        return subprocess.run([sys.executable, "-B", "test_main.py"], env=variables, capture_output=True).returncode

    assert suite() == 1
    statuses = [subprocess.run(line, shell=True, env=variables).returncode for line in documented_commands(service)]
    assert statuses == [0, 0, 1]
    assert "| `shop` | 2.0 | 3.0 | 1 | 0 |" in app.read("bump.md")
    git("apply", "bump.patch")
    assert suite() == 0
    assert app.findings("--since", base) == []
