"""The cache saves work, and changes no result."""

import json
import os
import subprocess
import sys

import pytest

from lastcall.cli import batch
from lastcall.project import cache
from lastcall.workspace import library_reading
from support import shop
from support.project import TODAY, in_register


@pytest.fixture
def folder(tmp_path_factory, monkeypatch):
    made = tmp_path_factory.mktemp("own-cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(made))
    return made


@pytest.fixture
def checked(monkeypatch):
    """The names of the files that were really checked."""
    names, report = [], batch._report
    monkeypatch.setattr(batch, "_report", lambda *given: names.append(given[-1].name) or report(*given))
    return names


def entries(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_second_run_checks_only_what_rests_on_a_change(project, folder, checked):
    project.write("apart.py", "import shop\nshop.Cart().size()\n")
    first = shop.write(project).findings()
    assert [found["path"] for found in first] == ["main.py", "other.py"]
    checked.clear()
    assert (project.findings(), checked) == (first, [])
    project.write("carts.py", "def open_cart(): return []\n")
    assert [found["path"] for found in project.findings()] == ["other.py"]
    assert {"carts.py", "main.py"} <= set(checked) and "apart.py" not in checked


def test_a_new_file_beside_the_repository_costs_no_check(project, folder, checked):
    project.root /= "repository"
    project.write(".git/HEAD", "")
    project.write("main.py", "import cgi\nimport shop\n")
    first = project.findings(project.root)
    checked.clear()
    project.write("../notes.txt", "")
    assert (project.findings(project.root), checked) == (first, [])


CHANGES = {
    "the library": lambda project: shop.install(project, shop.QUIET),
    "its version": lambda project: (project.root / shop.SITE / "shop-2.0.dist-info").rename(
        project.root / shop.SITE / "shop-3.1.dist-info"
    ),
    "the environment": lambda project: (project.root / ".venv").rename(project.root / "moved"),
    "the settings": lambda project: project.write("lastcall.toml", 'severity = { shop = "error" }\n'),
    "a module that hides the library": lambda project: project.write("shop.py", shop.QUIET),
    "a deleted module": lambda project: (project.root / "carts.py").unlink(),
    "the same number of bytes": lambda project: project.write("other.py", "import shop\nshop.Cart().size( )\n"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_warm_run_agrees_with_a_cold_one(project, folder, change):
    before = shop.write(project).findings()
    CHANGES[change](project)
    assert before != project.findings() == project.findings("--no-cache")


def test_a_new_caller_reaches_a_kept_fix(openclaw, folder):
    openclaw.write(
        "read.ts",
        """
        import { getSessionEntry } from "openclaw/plugin-sdk/session-store-runtime";
        export function find(key) { return getSessionEntry(key); }
        """,
    )
    openclaw.write("sorting.ts", "export const keys = [];\n")
    before = openclaw.run("timeline", "--format", "html")
    openclaw.write("sorting.ts", 'import { find } from "./read";\nexport class A { get id() { return find(1).id; } }\n')
    after = openclaw.run("timeline", "--format", "html")
    assert before != after == openclaw.run("timeline", "--format", "html", "--no-cache")


def test_the_day_and_the_flags_count(openclaw, folder):
    openclaw.write("index.ts", in_register("S.getSessionEntry(1);"))
    assert [openclaw.findings("--today", day)[0]["status"] for day in (TODAY, "2027-01-01")] == ["scheduled", "overdue"]
    assert openclaw.findings("--ignore", "openclaw") == []


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-3], lambda data: b"", lambda data: data.replace(b"count", b"mount")]
)
def test_a_damaged_cache(project, folder, damage):
    first = shop.write(project).findings()
    assert len(entries(folder)) > 1
    for path in entries(folder):
        path.write_bytes(damage(path.read_bytes()))
    assert project.findings() == first


def test_a_cache_that_cannot_be_written(project, folder):
    # A file in the folder's place stops root too, unlike a permission.
    (folder / "lastcall").write_text("")
    assert [found["rule"] for found in shop.write(project).findings()] == [shop.RULE] * 2


def test_no_cache_leaves_the_disk_alone(project, folder):
    assert shop.write(project).findings("--no-cache")
    assert not list(folder.iterdir())


def test_processes_that_write_at_once(project, folder):
    expected = shop.write(project).findings("--no-cache")
    command = [sys.executable, "-m", "lastcall", "check", "--format", "json", "--today", TODAY]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    assert [json.loads(run.communicate()[0])["findings"] for run in runs] == [expected] * 2
    assert project.findings() == expected


def test_the_oldest_entries_make_room(folder, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 20_000)
    store = cache.Cache()
    for number in range(100):
        store.put(bytes([number]), os.urandom(1000))
        assert sum(path.stat().st_size for path in entries(folder)) < 22_000
    assert store.get(bytes([99]), bytes)
    store.put(b"huge", os.urandom(30_000))
    assert store.get(b"huge", bytes) is None


def test_a_report_with_no_date_in_it_outlives_the_day(project, folder, checked):
    first = shop.write(project).findings()
    checked.clear()
    assert (project.findings("--today", "2027-02-01"), checked) == (first, [])


def test_a_new_module_costs_only_the_files_that_spell_its_name(project, folder, checked):
    shop.write(project).write("apart.py", "import shop\nshop.Cart().size()\n")
    project.write("waits.py", "import later\nlater.Cart().count()\n")
    project.findings()
    checked.clear()
    project.write("later.py", "from shop import Cart\n")
    assert [found["path"] for found in project.findings()] == ["main.py", "other.py", "waits.py"]
    assert "waits.py" in checked and "apart.py" not in checked


def test_a_mock_in_a_folder_that_was_empty_lowers_a_kept_grade(project, folder):
    project.write("pyproject.toml", 'project = { name = "app", version = "0", requires-python = ">=3.11" }')
    project.write("views.py", "import logging\ndef low():\n    logging.warn('low disk')\n")
    (project.root / "tests" / "unit").mkdir(parents=True)
    assert [found["fix"] for found in project.findings("views.py")] == ["safe"]
    project.write("tests/unit/test_views.py", "from unittest import mock\nmock.patch('views.logging.warn')\n")
    assert [found["fix"] for found in project.findings("views.py")] == ["review"]


def test_an_edit_costs_a_kept_grade_only_if_its_search_would_find_it(project, folder, checked):
    project.write("pyproject.toml", 'project = { name = "app", version = "0", requires-python = ">=3.11" }')
    project.write("views.py", "import logging\ndef low():\n    logging.warn('low disk')\n")
    project.write("test_views.py", "")
    project.findings()
    mock = "from unittest import mock\nmock.patch('views.logging.warn')\n"
    for text, grade, is_checked in (("x = 1\n", "safe", False), (mock, "review", True), ("", "safe", True)):
        checked.clear()
        project.write("test_views.py", text)
        assert ([found["fix"] for found in project.findings()], "views.py" in checked) == ([grade], is_checked)
    project.write("test_views.py", mock)
    project.findings()
    (project.root / "test_views.py").unlink()
    assert [found["fix"] for found in project.findings()] == ["safe"]


def test_a_kept_report_counts_the_days_anew(openclaw, folder, checked):
    openclaw.write("index.ts", in_register("S.getSessionEntry(1);"))
    openclaw.findings("--today", "2026-12-01")
    for day, words in (("2026-12-30", "(1 day left)"), ("2026-12-31", "(last day)"), ("2026-11-30", "(31 days left)")):
        checked.clear()
        kept = openclaw.findings("--today", day)
        assert not checked and words in kept[0]["message"]
        assert kept == openclaw.findings("--today", day, "--no-cache")


def test_a_kept_report_ends_with_its_ignore_comment(project, folder):
    shop.write(project).write(
        "main.py", f"import shop\nshop.Cart().count()  # lastcall: ignore[{shop.RULE}] until=2027-01-05\n"
    )
    assert [len(project.findings("main.py", "--today", day)) for day in ("2027-01-05", "2027-01-06")] == [0, 1]


def test_what_a_test_run_leaves_behind_costs_nothing(project, folder, checked):
    first = shop.write(project).findings()
    checked.clear()
    for name in (".pytest_cache/README.md", ".coverage", "notes.md"):
        project.write(name, "")
    assert (project.findings(), checked) == (first, [])


def test_a_member_that_another_file_adds_is_no_longer_gone(project, folder):
    shop.write(project).write("main.py", "import shop\nshop.Cart().weight()\n")
    project.write("patches.py", "")
    assert [found["status"] for found in project.findings("main.py")] == ["removed"]
    project.write("patches.py", "import shop\nshop.Cart.weight = lambda self: 0\n")
    assert project.findings("main.py") == []


def test_a_library_that_cannot_be_read_is_never_taken_for_clean(project, folder, monkeypatch):
    def too_deep(*_):
        raise RecursionError

    monkeypatch.setattr(library_reading, "deprecated_uses", too_deep)
    shop.write(project)
    for _ in range(2):
        report = json.loads(project.run("check", "--format", "json", "other.py").out)
        assert [each["kind"] for each in report["unchecked"]] == ["library"]


def test_a_function_that_nests_too_deeply_costs_only_its_own_uses(project):
    total = " + ".join(["x"] * 1200)
    deep = f"def add(x):\n    y = {total}\n    warnings.warn('add is deprecated.', DeprecationWarning)\n"
    shop.install(shop.write(project), shop.WARNING + deep)
    project.write("other.py", "import shop\nshop.add(1)\nshop.Cart().count()\n")
    report = json.loads(project.run("check", "--format", "json", "other.py").out)
    assert [each["rule"] for each in report["findings"]] == [shop.RULE]
    assert "`add`" in report["unchecked"][0]["message"]
