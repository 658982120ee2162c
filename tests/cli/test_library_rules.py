"""A library's notice is a rule like any other to the commands, the settings and the baseline."""

import json
import shutil

import pytest

from support import shop

BASELINE = ("--baseline", "baseline.jsonl")


@pytest.fixture
def till(project):
    return shop.write(project)


def test_the_summary_names_the_environment_or_its_absence(till):
    assert "the libraries in .venv" in till.run("check").out
    shutil.rmtree(till.root / ".venv")
    assert "Installed libraries were not checked: no Python environment" in till.run("check").out


@pytest.mark.parametrize("name", ["shop", "shop/*", "shop/Cart.*", shop.RULE])
def test_settings_and_flags_take_a_librarys_name(till, name):
    assert len(till.findings("--select", name)) == 2
    till.write("lastcall.toml", f'ignore = ["{name}"]')
    assert till.findings() == []


def test_a_release_is_a_deadline(till):
    assert till.run("check", "--format", "grouped").out.startswith("shop 3.0 ─")
    assert till.run("check", "--fail-within", "30").status == 0
    assert till.run("check", "--fail-within", "30", "--target", "shop=3.0").status == 1


def test_explain_and_sarif_give_the_librarys_sentence(till):
    assert "count() is deprecated" in till.run("explain", shop.RULE).out
    [rule] = json.loads(till.run("check", "--format", "sarif").out)["runs"][0]["tool"]["driver"]["rules"]
    assert "count() is deprecated" in rule["help"]["text"]
    assert str(till.root) not in json.dumps(rule)


def test_a_baseline_keeps_its_entries_where_the_libraries_are_not_installed(till):
    assert "2 new" in till.run("check", *BASELINE, "--write-baseline").out
    assert till.findings(*BASELINE) == []
    shutil.rmtree(till.root / ".venv")
    assert "0 pruned" in till.run("check", *BASELINE, "--write-baseline").out
