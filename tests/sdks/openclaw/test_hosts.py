"""Fixes know the oldest host that a plugin supports."""

import json

import pytest

from support.project import SDK, in_register

READ = in_register("async function f() { return S.getSessionEntry(t); }")
AWAITED = in_register("async function f() { return await S.getSessionEntryAsync(t); }")


def declare(project, **package):
    project.write("package.json", json.dumps({"openclaw": {"extensions": ["./index.ts"]}} | package, indent=2))


def floor(project):
    return json.loads(project.read("package.json"))["openclaw"]["compat"]["pluginApi"]


@pytest.mark.parametrize(
    ("package", "grade"),
    [
        ({}, "review"),
        ({"openclaw": {"compat": {"pluginApi": ">=2026.10.10"}}}, "safe"),
        ({"openclaw": {"compat": {"pluginApi": ">=2026.9.6"}}}, "review"),
        ({"openclaw": {"compat": {"pluginApi": ">=2026.10.10-beta.1"}}}, "review"),
        ({"openclaw": {"compat": {"pluginApi": "^2026.11.1 || ^2026.9.1"}}}, "review"),
        ({"openclaw": {"compat": {"pluginApi": "whatever"}}}, "review"),
        ({"openclaw": {"install": {"minHostVersion": ">=2026.11.1"}}}, "safe"),
        ({"peerDependencies": {"openclaw": "^2026.10.10"}}, "safe"),
        ({"peerDependencies": {"openclaw": "*"}}, "review"),
        (
            {"openclaw": {"compat": {"pluginApi": ">=2026.4.1"}}, "peerDependencies": {"openclaw": "^2026.12.1"}},
            "safe",
        ),
    ],
)
def test_the_declared_floor_grades_the_fix(project, package, grade):
    declare(project, **package)
    assert [found["fix"] for found in project.check("index.ts", READ)] == [grade]


def test_the_flag_wins_and_the_installed_package_comes_last(project):
    declare(project)
    project.write("node_modules/openclaw/package.json", '{"version": "2026.10.10"}')
    rule = ("--select", "openclaw/sync-get-session-entry")
    assert [found["fix"] for found in project.check("index.ts", READ, *rule)] == ["safe"]
    assert [found["fix"] for found in project.findings("--host", "openclaw=2026.9.6", *rule)] == ["review"]


@pytest.mark.parametrize(
    ("old", "new"),
    [(None, ">=2026.10.10"), ("2026.3.22", ">=2026.10.10"), ("2026.8.1 <2028.0.0", ">=2026.10.10 <2028.0.0")],
)
def test_the_review_fix_raises_the_floor_in_the_same_edit(project, old, new):
    project.as_openclaw(old)
    assert project.fixed("index.ts", READ) == READ
    assert project.fixed("index.ts", READ, "--review") == AWAITED
    assert floor(project) == new
    assert project.findings() == []


def test_the_highest_need_of_several_fixes_is_the_new_floor(project):
    project.as_openclaw("2026.3.22")
    body = "api.registerMemoryPromptSection(build);\nasync function f() { return S.getSessionEntry(t); }"
    assert project.fixed("index.ts", in_register(body)) == in_register(body)
    project.run("fix", "--review")
    assert (floor(project), project.findings()) == (">=2026.10.10", [])


def test_without_a_floor_a_replacement_older_than_the_removal_is_safe(project):
    found = project.as_openclaw().check("index.ts", in_register("api.registerMemoryPromptSection(build);"))
    assert [each["fix"] for each in found] == ["safe"]


@pytest.mark.parametrize("old", [None, "2026.9.6"])
def test_a_replacement_in_use_asks_for_the_floor(project, old):
    [found] = project.as_openclaw(old).check("index.ts", AWAITED)
    assert (found["rule"], found["status"], found["fix"]) == ("openclaw/host-version-floor", "misuse", "review")
    assert project.fixed("index.ts", AWAITED, "--review") == AWAITED
    assert (floor(project), project.findings()) == (">=2026.10.10", [])


@pytest.mark.parametrize(
    "body",
    [
        "const hint = api.runtime.tts.buildSystemPromptHintAsync;\nif (!hint) throw new Error('upgrade');\nhint(cfg);",
        "if (S.getSessionEntryAsync) S.getSessionEntryAsync(t);",
        "S.getSessionEntryAsync?.(t);",
    ],
)
def test_a_replacement_behind_a_feature_test_does_not(project, body):
    assert project.as_openclaw("2026.9.6").check("index.ts", in_register(body)) == []


@pytest.mark.parametrize(
    ("today", "status", "severity", "start"),
    [
        ("2026-12-30", "scheduled", "warning", "Supported until 2026-12-31 (1 day left): "),
        ("2026-12-31", "scheduled", "warning", "Supported until 2026-12-31 (last day): "),
        ("2027-01-01", "overdue", "error", "Support ended on 2026-12-31, goes in the first stable release"),
    ],
)
def test_the_countdown(openclaw, today, status, severity, start):
    [found] = openclaw.check("index.ts", READ, "--today", today)
    assert (found["status"], found["severity"], found["message"][: len(start)]) == (status, severity, start)


def test_no_date_is_invented(openclaw):
    [found] = openclaw.check("index.ts", f'import type {{ ChannelSendRawResult }} from "{SDK}/channel-send-result";')
    assert (found["status"], found["removed_after"], found["removed_in"]) == ("deprecated", None, None)
    assert found["message"].startswith("Deprecated, no removal date (planned for the next SDK major): ")
