"""Getting a release from an index on the loopback address, and each way in which that can go wrong."""

import json
import os
import subprocess
import sys
from base64 import b64encode
from pathlib import Path

import pytest

from lastcall.workspace.upgrades import archives, http, shelving
from support.index import SITE, distribution, install, tarred, zipped

QUIET = {"shop/__init__.py": "def tally(items): return sum(items)\n"}
WARNING = {
    "shop/__init__.py": "import warnings\n"
    "def tally(items):\n"
    "    warnings.warn('tally is deprecated.', DeprecationWarning, stacklevel=2)\n"
    "    return sum(items)\n"
}
SECRET = "s3cr3t-word"
BASIC = f"Basic {b64encode(f'ann:{SECRET}'.encode()).decode()}"


@pytest.fixture
def app(project, index):
    project.write("pyproject.toml", '[project]\nname = "app"\nrequires-python = ">=3.11"\ndependencies = ["shop>=2"]\n')
    project.write("main.py", "import shop\nshop.tally([1])\n")
    install(project, "shop", "2.0", QUIET)
    return project


@pytest.fixture
def web(project, index):
    project.write("package.json", '{"name": "app", "dependencies": {"kit": "^2.0.0"}}')
    project.write("node_modules/kit/package.json", '{"name": "kit", "version": "2.0.0"}')
    project.write("node_modules/kit/index.d.ts", "export declare function grab(): void;\n")
    project.write("main.ts", 'import { grab } from "kit";\ngrab();\n')
    return project


def store():
    return Path(os.environ["XDG_CACHE_HOME"], "lastcall/releases")


def stored():
    return sorted(f"{path.parents[1].name} {path.parent.name}" for path in store().glob("*/*/*/receipt.json"))


def in_home(name, text):
    (Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
    (Path.home() / name).write_text(text)


def test_a_release_is_read_and_then_needs_no_network(app, index):
    index.wheel("shop", "3.0.0", WARNING)
    first = app.run("check", "--target", "shop=3.0")
    assert first.status == 1 and "tally is deprecated" in first.out
    assert "Compared shop 2.0 with 3.0.0." in first.out and "change of behaviour" in first.out
    index.requests.clear()
    assert app.run("check", "--target", "shop=3.0") == app.run("check", "--target", "shop=3.0", "--offline") == first
    assert index.requests == []


@pytest.mark.parametrize("speaks_json", [True, False])
@pytest.mark.parametrize(
    ("asked", "says"),
    [
        ("3.0", "with 3.0.2."),
        ("3.0.1", "shop 3.0.1 has been yanked."),
        ("latest", "with 3.1."),
        ("latest", "shop 5.0 is newer than 3.1, but needs Python >=3.99."),
        ("1", "shop 2.0 with the older 1.0."),
        ("7.0", "shop 7.0 is not published"),
    ],
)
def test_which_release_a_target_means(app, index, speaks_json, asked, says):
    index.speaks_json = speaks_json
    for version in ("1.0", "3.0.1", "3.0.2", "3.0.3", "3.1", "3.2", "4.0rc1"):
        index.wheel("shop", version, QUIET, yanked=version in ("3.0.1", "3.2"))
    index.wheel("shop", "5.0", QUIET, python=">=3.99")
    outcome = app.run("check", "--target", f"shop={asked}")
    assert says in outcome.out and outcome.status == 0


def test_a_wheel_for_another_platform_is_read_if_there_is_no_other(app, index):
    index.wheel("shop", "3.0", WARNING, tag="cp311-cp311-aix_7_2")
    assert len(app.findings("--target", "shop=3.0")) == 1


def test_a_source_archive_is_read_and_not_built(app, index):
    files = {f"src/{name}": text for name, text in WARNING.items()}
    files |= {"PKG-INFO": "Name: shop\nVersion: 3.0\n", "setup.py": f"open({str(app.root / 'ran')!r}, 'w')"}
    index.add("shop", "shop-3.0.tar.gz", tarred({f"shop-3.0/{name}": text for name, text in files.items()}))
    assert len(app.findings("--target", "shop=3.0")) == 1
    assert not (app.root / "ran").exists()


def test_what_the_release_passes_on_from_a_dependency_is_read_in_the_version_that_it_needs(app, index):
    install(app, "core", "1.0", {"core.py": QUIET["shop/__init__.py"]})
    install(app, "fine", "1.0", {"fine.py": ""})
    index.wheel("shop", "3.0", {"shop/__init__.py": "from core import tally\n"}, requires=["core>=2,<3", "fine"])
    for version in ("2.0", "2.1", "3.0"):
        index.wheel("core", version, {"core.py": WARNING["shop/__init__.py"]})
    assert len(app.findings("--target", "shop=3.0")) == 1
    assert stored() == ["core 2.1", "shop 3.0"]


@pytest.mark.parametrize(
    ("fault", "says"),
    [
        ("hash", "does not have the sha256 hash"),
        ("cut", "was cut"),
        ("stall", "stalled"),
        ("missing", "lists its archive"),
        ("damaged", "archive is damaged"),
        ("escapes", "leads out of its folder"),
        ("MAX_ARCHIVE_BYTES", "download is larger than the limit"),
        ("MAX_UNPACKED_BYTES", "unpacks to more than the limit"),
        ("MAX_FILE_BYTES", "file in the archive is larger than the limit"),
        ("MAX_FILES", "more files than the limit"),
    ],
)
def test_a_fault_is_named_and_leaves_a_sound_cache(app, index, monkeypatch, fault, says):
    name, files = "shop-3.0-py3-none-any.whl", distribution("shop", "3.0", WARNING)
    data = {"damaged": b"PK no archive", "escapes": zipped({"../../out.py": "", **files})}.get(fault, zipped(files))
    index.add("shop", name, data, **({"hashes": {"sha256": "0" * 64}} if fault == "hash" else {}))
    index.fault = fault if fault in ("cut", "stall") else None
    with monkeypatch.context() as patch:
        if fault == "stall":
            patch.setattr(http, "STALL_SECONDS", 1)
        if fault.isupper():
            patch.setattr(archives, fault, 2)
        if fault == "missing":
            index.archives.clear()
        outcome = app.run("check", "--target", "shop=3.0", "--format", "json")
    assert outcome.status == 2 and "shop 3.0 was not read" in outcome.err and says in outcome.err
    assert [each["kind"] for each in json.loads(outcome.out)["unchecked"]] == ["target"]
    assert [path for path in store().rglob("*") if path.is_file()] == []
    index.fault, index.projects = None, {}
    index.wheel("shop", "3.0", WARNING)
    assert len(app.findings("--target", "shop=3.0")) == 1


def test_an_index_that_is_down_fails_the_run_unless_offline(app, start_index):
    down = start_index()
    down.stop()
    outcome = app.run("check", "--target", "shop=3.0", "--index-url", down.url)
    assert outcome.status == 2 and "No connection to 127.0.0.1" in outcome.err
    outcome = app.run("check", "--target", "shop=3.0", "--index-url", down.url, "--offline")
    assert outcome.status == 0 and "shop 3.0 was not read" in outcome.out


@pytest.mark.parametrize(
    ("setting", "arguments"), [("offline = true", ["--target", "shop=3.0"]), ('target = { shop = "3.0" }', [])]
)
def test_a_projects_settings_can_forbid_the_network_and_cannot_ask_for_it(app, index, setting, arguments):
    app.write("lastcall.toml", setting)
    assert "shop 3.0 was not read" in app.run("check", *arguments).out
    assert index.requests == []


@pytest.mark.parametrize("place", ["flag", "netrc", "pip.conf", "uv.toml"])
def test_credentials_go_to_their_own_index_and_nowhere_else(app, index, start_index, monkeypatch, caplog, place):
    caplog.set_level(1)
    index.authorization, index.fault = BASIC, start_index()
    for each in (index, index.fault):
        each.wheel("shop", "3.0", WARNING)
    url = index.url.replace("//", f"//ann:{SECRET}@")
    if place == "netrc":
        in_home(".netrc", f"machine 127.0.0.1 login ann password {SECRET}\n")
        (Path.home() / ".netrc").chmod(0o600)
    elif place == "pip.conf":
        in_home(".config/pip/pip.conf", f"[global]\nextra-index-url = {url}\n")
        monkeypatch.delenv("PIP_CONFIG_FILE")
    elif place == "uv.toml":
        in_home(".config/uv/uv.toml", f'[[index]]\nname = "my-own"\nurl = "{index.url}"\n')
        monkeypatch.setenv("UV_INDEX_MY_OWN_USERNAME", "ann")
        monkeypatch.setenv("UV_INDEX_MY_OWN_PASSWORD", SECRET)
    flags = ["--index-url", url] if place == "flag" else []
    outcome = app.run("check", "--format", "grouped", "--target", "shop=3.0", *flags)
    assert "tally is deprecated" in outcome.out
    assert [header for _, header in index.fault.requests] == [None]
    cached = b"".join(path.read_bytes() for path in store().parent.rglob("*") if path.is_file())
    written = outcome.out + outcome.err + caplog.text + cached.decode("latin-1")
    assert SECRET not in written and BASIC not in written


def test_wrong_credentials_are_named_and_not_shown(app, index):
    index.authorization = "Basic other"
    outcome = app.run("check", "--target", "shop=3.0", "--index-url", index.url.replace("//", f"//ann:{SECRET}@"))
    assert outcome.status == 2 and "refused the credentials (HTTP 401)" in outcome.err
    assert SECRET not in outcome.out + outcome.err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (f"{SITE}/shop-2.0.dist-info/direct_url.json", '{"url": "file:///shop", "dir_info": {}}'),
        ("pyproject.toml", '[project]\ndependencies = ["shop"]\n[tool.uv.sources]\nshop = { git = "OTHER" }\n'),
        ("pyproject.toml", '[project]\ndependencies = ["shop"]\n[[tool.uv.index]]\nurl = "OTHER"\n'),
        ("uv.lock", '[[package]]\nname = "shop"\nversion = "2.0"\nsource = { registry = "OTHER" }\n'),
        ("requirements.txt", "--extra-index-url OTHER\nshop==2.0\n"),
    ],
)
def test_no_index_is_asked_for_a_package_from_elsewhere(app, index, start_index, name, text):
    other = start_index()
    app.write(name, text.replace("OTHER", other.url))
    assert "left out" in app.run("check", "--target", "shop=3.0").out
    assert index.requests == other.requests == []


def test_a_further_index_in_a_local_folder_does_not_hide_the_main_one(app, index, monkeypatch):
    index.wheel("shop", "3.0", WARNING)
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", app.write("wheels/shop/index.html", "").parents[1].as_uri())
    assert len(app.findings("--target", "shop=3.0")) == 1


def test_a_name_that_a_further_index_has_does_not_reach_the_main_one(app, index, start_index, monkeypatch):
    private = start_index()
    private.wheel("shop", "3.0", WARNING)
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", private.url)
    assert len(app.findings("--target", "shop=3.0")) == 1
    assert index.requests == []


def test_another_index_does_not_get_the_cached_release_of_the_first(app, index, start_index):
    other = start_index()
    index.wheel("shop", "3.0", QUIET)
    other.wheel("shop", "3.0", WARNING)
    assert app.findings("--target", "shop=3.0") == []
    assert len(app.findings("--target", "shop=3.0", "--index-url", other.url)) == 1


def test_two_processes_get_the_same_release_at_once(app, index):
    index.wheel("shop", "3.0", WARNING)
    command = [sys.executable, "-m", "lastcall", "check", "--target", "shop=3.0"]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert all("tally is deprecated" in each.communicate()[0] for each in running)
    assert stored() == ["shop 3.0"] and list((store() / ".partial").iterdir()) == []


def test_a_cached_release_that_has_lost_a_file_is_got_again(app, index):
    index.wheel("shop", "3.0", WARNING)
    expected = app.findings("--target", "shop=3.0")
    next(store().rglob("__init__.py")).unlink()
    assert app.findings("--target", "shop=3.0") == expected


def test_the_release_that_has_gone_unused_for_longest_makes_room(app, index, monkeypatch):
    for age, version in enumerate(("3.0", "4.0", "5.0")):
        index.wheel("shop", version, QUIET)
        app.findings("--target", f"shop={version}")
        receipt = store() / "python/shop" / version / "receipt.json"
        monkeypatch.setattr(shelving, "MAX_BYTES", json.loads(receipt.read_text())["size"] * 2)
        os.utime(receipt, (age, age))
    assert stored() == ["shop 4.0", "shop 5.0"]


def test_no_cache_leaves_the_cache_folder_alone(app, index):
    index.wheel("shop", "3.0", WARNING)
    assert len(app.findings("--target", "shop=3.0", "--no-cache")) == 1
    assert not store().parent.exists()


def test_a_release_that_needs_a_newer_python_is_reported_on_its_requirement(app, index):
    index.wheel("shop", "3.0", QUIET, python=">=3.12")
    index.wheel("shop", "2.5", QUIET, python=">=3.11.4")
    [found] = app.findings("--target", "shop=3.0")
    assert (found["path"], found["line"], found["column"]) == ("pyproject.toml", 4, 18)
    assert found["status"] == "removed" and "needs Python >=3.12" in found["message"]
    assert app.findings("--target", "shop=2.5") == app.findings("--target", "shop=3.0", "--ignore", found["rule"]) == []


def test_a_package_that_excludes_the_release_is_reported_on_its_import(app, index):
    install(app, "kiosk", "1.0", {"kiosk.py": ""}, requires=["shop<3"])
    app.write("other.py", "import os\nimport kiosk\n")
    index.wheel("shop", "3.0", QUIET)
    [found] = app.findings("--target", "shop=3.0")
    assert (found["path"], found["line"]) == ("other.py", 2)
    assert "kiosk 1.0 needs shop <3, which excludes 3.0" in found["message"]


DEPRECATED = {"index.d.ts": "/** @deprecated Gone soon. */\nexport declare function grab(): void;\n"}


def test_an_npm_release_brings_only_the_dependencies_that_its_declarations_import(web, index):
    index.npm(
        "kit", "3.0.0", {"index.d.ts": 'export * from "@kit/core";'}, dependencies={"@kit/core": "^3", "glue": "1"}
    )
    index.npm("kit", "4.0.0", {}, is_latest=False)
    index.npm("@kit/core", "3.1.0", DEPRECATED)
    assert "Gone soon" in web.run("check", "--target", "kit=latest").out
    assert stored() == ["@kit%2Fcore 3.1.0", "kit 3.0.0"]


def test_an_npm_release_without_declarations_gets_the_matching_types(web, index):
    web.write("node_modules/@types/kit/package.json", '{"name": "@types/kit", "version": "2.0.9"}')
    index.npm("kit", "3.2.0", {"index.js": "exports.grab = () => {};"})
    for version in ("2.0.9", "3.1.7", "4.0.0"):
        index.npm("@types/kit", version, DEPRECATED)
    assert "Gone soon" in web.run("check", "--target", "kit=3.2").out
    assert stored() == ["@types%2Fkit 3.1.7", "kit 3.2.0"]


def test_the_users_npm_token_is_sent_and_the_projects_npmrc_is_not_followed(web, index, start_index, monkeypatch):
    other = start_index()
    index.authorization = f"Bearer {SECRET}"
    index.npm("kit", "3.0.0", DEPRECATED)
    monkeypatch.setenv("TOKEN", SECRET)
    in_home(".npmrc", f"{index.registry.removeprefix('http:')}/:_authToken=${{TOKEN}}\n")
    web.write(".npmrc", f"registry={other.registry}\n{other.registry.removeprefix('http:')}/:_authToken=${{TOKEN}}\n")
    assert "left out" in web.run("check", "--target", "kit=3").out
    assert "Gone soon" in web.run("check", "--target", "kit=3", "--registry", index.registry).out
    assert other.requests == []


def test_an_npm_release_that_needs_a_newer_node_or_peer_is_reported(web, index):
    web.write("package.json", '{"engines": {"node": ">=18"},\n"dependencies": {"kit": "^2.0.0", "view": "1"}}')
    web.write("node_modules/view/package.json", '{"name": "view", "version": "1.0.0"}')
    declared = {"index.d.ts": "export declare function grab(): void;\n"}
    index.npm("kit", "3.0.0", declared, engines={"node": "^20.9 || >=22"}, peerDependencies={"view": ">=2"})
    found = [(each["rule"], each["path"], each["line"]) for each in web.findings("--target", "kit=3")]
    assert found == [("kit/engines.node", "package.json", 2), ("kit/needs.view", "package.json", 2)]
