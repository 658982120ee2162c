"""A baseline holds today's findings, so that CI fails only for new ones."""

import json

import pytest

from support.project import SDK, in_register

FILE = "lastcall-baseline.jsonl"
READ = 'async function read() { return S.getSessionEntry({ sessionKey: "a" }); }'
OTHER = 'async function other() { await S.getSessionEntry({ sessionKey: "b" }); }'
HOOK = 'api.on("deactivate", stop);'


def write_baseline(project, *arguments):
    outcome = project.run("check", "--baseline", FILE, "--write-baseline", *arguments)
    assert outcome.status == 0, outcome.err
    return outcome.out.splitlines()[-1]


def new_lines(project, *arguments):
    return [found["line"] for found in project.findings("--baseline", FILE, *arguments)]


def entries(project):
    return [json.loads(line) for line in project.read(FILE).splitlines()[1:]]


@pytest.fixture
def accepted(openclaw):
    openclaw.write("src/index.ts", in_register(READ))
    write_baseline(openclaw)
    return openclaw


def test_the_file_is_versioned_sorted_and_has_a_line_for_each_use(openclaw):
    openclaw.write("b.ts", in_register(f"{READ}\n{HOOK}\n{HOOK}"))
    openclaw.write("a.ts", in_register(READ))
    assert write_baseline(openclaw) == f"Wrote 4 entries to {FILE}: 4 new, 0 pruned."
    assert openclaw.read(FILE).startswith('{"lastcall_baseline": 1}\n')
    assert [(entry["path"], entry["symbol"], entry["scope"]) for entry in entries(openclaw)] == [
        ("a.ts", "getSessionEntry", "register.read"),
        ("b.ts", "deactivate", "register"),
        ("b.ts", "deactivate", "register"),
        ("b.ts", "getSessionEntry", "register.read"),
    ]
    outcome = openclaw.run("check", "--baseline", FILE)
    assert outcome.status == 0
    assert outcome.out.endswith("The baseline holds 4 findings, not shown.\nNo new findings in 4 files.\n")


def test_reformatting_does_not_change_the_file(accepted):
    before = accepted.read(FILE)
    reformatted = (
        "\n\nasync function read() {\n\treturn S\n\t\t.getSessionEntry({ // why\n\t\tsessionKey: 'a',\n\t})\n}"
    )
    accepted.write("src/index.ts", in_register(reformatted).replace("\n", "\r\n").encode("utf-8-sig"))
    write_baseline(accepted)
    assert accepted.read(FILE) == before


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (READ.replace("read", "renamed"), []),
        (READ.replace('"a"', "key"), []),
        (f"{OTHER}\n{READ}", [4]),
        (f"{READ}\n{READ}", [5]),
        (READ.replace("return", 'S.getSessionEntry("x");\nreturn'), [4]),
        (OTHER, [4]),
    ],
)
def test_which_uses_are_new(accepted, body, expected):
    accepted.write("src/index.ts", in_register(body))
    assert new_lines(accepted) == expected
    assert accepted.run("check", "--baseline", FILE).status == len(expected)


def test_a_deadline_overrules_it_and_new_findings_still_fail(accepted):
    arguments = ("check", "--baseline", FILE, "--fail-within")
    assert accepted.run(*arguments, "5").status == 0
    outcome = accepted.run(*arguments, "6")
    assert outcome.status == 1
    assert "--fail-within 6 overrules the baseline for 1 finding." in outcome.out
    accepted.write("new.ts", f'import type {{ ChannelSendRawResult }} from "{SDK}/channel-send-result";\n')
    assert accepted.run(*arguments, "5").status == 1


def test_stale_entries_are_reported_and_pruned(accepted):
    (accepted.root / "src/index.ts").unlink()
    outcome = accepted.run("check", "--baseline", FILE)
    assert outcome.status == 0
    assert "1 baseline entry no longer matches" in outcome.out
    assert "src/index.ts: openclaw/sync-get-session-entry" in outcome.out
    assert "no longer matches" in accepted.run("check", "--baseline", FILE, "--format", "json").err
    assert write_baseline(accepted).endswith("0 new, 1 pruned.")
    assert entries(accepted) == []


@pytest.mark.parametrize("arguments", [["other.ts"], ["--select", "openclaw/deactivate-*"]])
def test_a_partial_run_leaves_the_other_entries_alone(accepted, arguments):
    accepted.write("other.ts", in_register(HOOK))
    assert write_baseline(accepted, *arguments).endswith("1 new, 0 pruned.")
    assert "no longer" not in accepted.run("check", "--baseline", FILE, *arguments).out
    assert new_lines(accepted) == []


def test_an_unreadable_file_keeps_its_entries(accepted):
    accepted.write("src/index.ts", b"\xff")
    assert accepted.run("check", "--baseline", FILE, "--write-baseline").status == 2
    assert len(entries(accepted)) == 1


def test_the_setting_works_from_any_folder(accepted, monkeypatch):
    accepted.write("lastcall.toml", f'baseline = "{FILE}"')
    monkeypatch.chdir(accepted.root / "src")
    assert (accepted.run("check").status, accepted.run("check", "--no-baseline").status) == (0, 1)
    accepted.write("src/index.ts", in_register(HOOK))
    assert accepted.run("check", "--write-baseline").status == 0
    assert [(entry["path"], entry["symbol"]) for entry in entries(accepted)] == [("src/index.ts", "deactivate")]


def test_a_baseline_saved_on_windows_is_the_same(accepted):
    accepted.write(FILE, (accepted.read(FILE) + "\n").replace("\n", "\r\n").encode("utf-8-sig"))
    assert new_lines(accepted) == []


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-9], ":2: The baseline is damaged"),
        (lambda text: text + "<<<<<<< HEAD\n", ":3: The baseline has a merge conflict"),
        (lambda text: text + '{"path": "a.ts"}\n', ":3: This is no entry"),
        (lambda text: text.replace(": 1}", ": 2}"), ":1: The baseline has version 2"),
        (lambda text: text.replace(": 1}", ': "1"}'), ":1: This is no baseline"),
        (lambda text: '{"name": "acme"}', ":1: This is no baseline"),
    ],
)
def test_a_damaged_baseline_names_its_line_and_is_not_overwritten(accepted, damage, cause):
    damaged = damage(accepted.read(FILE))
    accepted.write(FILE, damaged.encode())
    for more in ([], ["--write-baseline"]):
        outcome = accepted.run("check", "--baseline", FILE, *more)
        assert (outcome.status, accepted.read(FILE)) == (2, damaged)
        assert f"{FILE}{cause}" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["--baseline", FILE], "no such baseline"), (["--write-baseline"], "needs --baseline")]
)
def test_a_missing_baseline_is_an_error(openclaw, arguments, cause):
    outcome = openclaw.run("check", *arguments)
    assert outcome.status == 2
    assert cause in outcome.err


def test_a_setting_that_names_no_baseline_is_pointed_at(openclaw):
    openclaw.write("lastcall.toml", 'ignore = []\nbaseline = "typo.jsonl"')
    assert 'lastcall.toml:2: "typo.jsonl": There is no such baseline' in openclaw.run("check").err
