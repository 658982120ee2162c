"""A fix across files is written whole or not at all, and in an order in which the code works after each write."""

import errno
import os
import re
import signal
import subprocess
from itertools import count
from pathlib import Path

import pytest

from support.project import SDK

# The calls lead out of store.js and back into it, so that file is written twice.
CHAIN = {
    "store.js": f"""
        import {{ getSessionEntry }} from "{SDK}/session-store-runtime";
        import {{ title }} from "./title.js";
        export function label(target) {{ return getSessionEntry(target).label; }}
        export function summary(target) {{ return title(target) + "."; }}
        """,
    "title.js": """
        import { label } from "./store.js";
        export function title(target) { return label(target).toUpperCase(); }
        """,
    "main.js": """
        import { summary } from "./store.js";
        async function show(target) { console.log(summary(target) + "!"); }
        show({});
        """,
}
HOST = """
    export const getSessionEntry = () => ({ label: "a" });
    export const getSessionEntryAsync = async () => ({ label: "a" });
    """


@pytest.fixture
def chain(project):
    project.as_openclaw("2026.9.6").write("lastcall.toml", "libraries = false\n")
    for name, text in CHAIN.items():
        project.write(name, text)
    return project


def files(project):
    return {path.name: path.read_text() for path in project.root.iterdir() if path.is_file()}


def before_write(monkeypatch, number, action):
    """Runs `action` just before a file is replaced for the nth time."""
    replace, numbers = Path.replace, count()

    def replacing(staged, path):
        if next(numbers) == number:
            action()
        return replace(staged, path)

    monkeypatch.setattr(Path, "replace", replacing)


def is_killed(project, monkeypatch, number):
    if (child := os.fork()) == 0:
        try:
            before_write(monkeypatch, number, lambda: signal.raise_signal(signal.SIGKILL))
            project.run("fix", "--review")
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def assert_awaited(project):
    text = "".join(map(project.read, CHAIN))
    for name in re.findall(r"export async function (\w+)", text):
        assert f"await {name}(" in text
    assert "Async" not in text or "2026.9.6" not in project.read("package.json")


def assert_runs(project):
    project.write("node_modules/openclaw/package.json", '{"type": "module", "exports": {"./*": "./host.js"}}')
    project.write("node_modules/openclaw/host.js", HOST)
    assert subprocess.run(["node", "main.js"], capture_output=True, text=True).stdout == "A.!\n"


@pytest.mark.filterwarnings("ignore:This process.*is multi-threaded")
@pytest.mark.parametrize("assert_works", [assert_awaited, pytest.param(assert_runs, marks=pytest.mark.node)])
def test_a_kill_at_each_write_leaves_working_code_and_a_finding(chain, monkeypatch, assert_works):
    original, states = files(chain), set()
    while is_killed(chain, monkeypatch, len(states)):
        assert_works(chain)
        assert chain.findings("store.js")
        states.add(tuple(map(chain.read, original)))
        chain.run("fix", "--review")
        assert_works(chain)
        assert not chain.findings("store.js")
        for name, text in original.items():
            chain.write(name, text)
    assert len(states) == 5
    assert_works(chain)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_among_the_writes_waits_for_the_last(chain, monkeypatch, stop):
    before_write(monkeypatch, 2, lambda: signal.raise_signal(stop))
    outcome = chain.run("fix", "--review")
    assert outcome.status == 130
    assert outcome.err.split("\n  ")[:2] == ["Interrupted after all of the fixes were written.", "main.js"]
    assert not chain.findings("store.js")


def full_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("number", [0, 2, 4])
def test_a_write_that_fails_undoes_the_others(chain, monkeypatch, number):
    original = files(chain)
    before_write(monkeypatch, number, full_disk)
    outcome = chain.run("fix", "--review")
    assert (outcome.status, files(chain)) == (2, original)
    assert re.match(r"lastcall: \w+\.js(on)?: Not changed\..* No space left", outcome.err)
    assert outcome.out.startswith("Changed 0 files.\nNot changed")


def test_a_file_that_changes_meanwhile_is_kept_and_undoes_the_others(chain, monkeypatch):
    expected = files(chain) | {"title.js": "typed meanwhile"}
    before_write(monkeypatch, 0, lambda: chain.write("title.js", "typed meanwhile"))
    outcome = chain.run("fix", "--review")
    assert (outcome.status, files(chain)) == (2, expected)
    assert "title.js: Not changed. The file changed" in outcome.err


def test_a_read_only_folder_holds_back_the_whole_chain(chain):
    caller = chain.write("locked/more.js", "import { title } from '../title.js';\nawait (async () => title(1) + 1)();")
    original = files(chain)
    caller.parent.chmod(0o555)
    outcome = chain.run("fix", "--review")
    assert (outcome.status, files(chain)) == (2, original)
    assert "more.js: Not changed. The file's folder is read-only." in outcome.err


def test_an_excluded_caller_withholds_the_chain(chain):
    chain.write("lastcall.toml", 'exclude = ["main.js"]\n')
    assert {found["fix"] for found in chain.findings("store.js")} == {None}


def test_a_caller_that_is_a_symbolic_link_is_fixed_through_it(chain, tmp_path_factory):
    link = chain.root / "main.js"
    link.symlink_to(link.rename(tmp_path_factory.mktemp("elsewhere") / "main.js"))
    chain.write("other.js", CHAIN["main.js"])
    chain.run("fix", "--review")
    assert link.is_symlink()
    assert "await summary(" in link.read_text()


def test_a_hard_link_and_the_mode_stay(chain, tmp_path_factory):
    other = tmp_path_factory.mktemp("elsewhere") / "main.js"
    other.hardlink_to(chain.root / "main.js")
    (chain.root / "title.js").chmod(0o750)
    chain.run("fix", "--review")
    assert "await summary(" in other.read_text()
    assert (other.stat().st_nlink, (chain.root / "title.js").stat().st_mode & 0o777) == (2, 0o750)


def test_extended_attributes_stay(chain):
    try:
        os.setxattr("title.js", "user.origin", b"here")
    except (AttributeError, OSError):
        pytest.skip("This file system has no extended attributes.")
    chain.run("fix", "--review")
    assert "await" in chain.read("title.js")
    assert os.getxattr("title.js", "user.origin") == b"here"


@pytest.mark.parametrize(("mention", "is_fixed"), [("// other", True), ("import { title } from './title.js';", False)])
def test_a_file_past_a_limit_holds_back_only_a_fix_that_it_may_bear_on(chain, monkeypatch, mention, is_fixed):
    monkeypatch.setattr("lastcall.syntax.document.MAX_BYTES", 1000)
    chain.write("bundle.js", f"{mention}\n{'f();' * 300}")
    assert chain.run("fix", "--review").status == 2
    assert ("await" in chain.read("title.js")) == is_fixed
