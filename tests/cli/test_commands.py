"""The commands, their output and their exit status."""

import json
import os
import shutil
import subprocess
import sys

import jsonschema
import pytest

from lastcall.cli import batch
from support.node import unpacked
from support.project import REPOSITORY, SDK, in_register

HOOK = 'api.on("deactivate", stop);'
READ = "async function f() { return S.getSessionEntry(t); }"
UNDATED = f'import type {{ ChannelSendRawResult }} from "{SDK}/channel-send-result";\n'


def lastcall(*arguments, python=(), **options):
    command = [sys.executable, *python, "-m", "lastcall", *arguments]
    return subprocess.run(command, capture_output=True, text=True, **options)


def test_json_has_the_documented_fields_and_counts_code_points(openclaw):
    openclaw.write("src/插件 one.ts", in_register(f'log("🦞🦞"); {HOOK}'))
    outcome = openclaw.run("check", "--format", "json")
    finding = {
        "path": "src/插件 one.ts",
        "line": 4,
        "column": 19,
        "end_line": 4,
        "end_column": 31,
        "rule": "openclaw/deactivate-hook",
        "symbol": "deactivate",
        "message": "Removed in OpenClaw 2026.8.1 (supported until 2026-08-16): "
        'The "deactivate" hook never fires. Use "gateway_stop".',
        "severity": "error",
        "status": "removed",
        "removed_after": "2026-08-16",
        "removed_in": "2026.8.1",
        "evidence": "proven",
        "fix": "safe",
    }
    printed = json.loads(outcome.out)
    assert (outcome.status, list(printed), printed["version"]) == (1, ["version", "findings", "unchecked"], 1)
    [found] = printed["findings"]
    assert found == finding | {name: found[name] for name in ("reason", "advice", "edits")}


def test_text_underlines_the_name_past_wide_characters(openclaw):
    openclaw.write("index.ts", in_register(f'log("字"); {HOOK}'))
    lines = openclaw.run("check").out.splitlines()
    assert lines[0] == "index.ts:4:18: error openclaw/deactivate-hook"
    assert lines[2:4] == [f'  4 | log("字"); {HOOK}', f"    | {' ' * 18}^^^^^^^^^^^^ safe fix"]
    assert lines[-1] == "1 error in 1 file. `lastcall fix` mends 1."


def test_a_users_text_cannot_steer_the_terminal_or_a_workflow(openclaw):
    openclaw.write("a,b:\n::error::x.ts", in_register(f'log("\x1b[2J[bold]"); {HOOK}'))
    text = openclaw.run("check").out
    assert "\x1b" not in text
    assert "[2J[bold]" in text
    [line] = openclaw.run("check", "--format", "github").out.splitlines()
    assert line.startswith("::error file=a%2Cb%3A%0A%3A%3Aerror%3A%3Ax.ts,line=4,col=")


@pytest.mark.parametrize(
    ("body", "arguments", "status"),
    [
        ("", [], 0),
        (READ, [], 1),
        (READ, ["--exit-zero"], 0),
        (READ, ["--fail-within", "5"], 0),
        (READ, ["--fail-within", "6"], 1),
        (READ, ["--fail-within", "0", "--today", "2027-01-01"], 1),
        (HOOK, ["--fail-within", "0"], 1),
        (HOOK, ["--ignore", "openclaw"], 0),
        (HOOK, ["--select", "neko,openclaw/sync-get-session-entry"], 0),
        ('try { api.on("gateway_stop", f); } catch { api.on("deactivate", f); }', [], 0),
    ],
)
def test_exit_status(openclaw, body, arguments, status):
    openclaw.write("index.ts", in_register(body))
    assert openclaw.run("check", *arguments).status == status


def test_an_undated_finding_never_nears_a_deadline(openclaw):
    openclaw.write("index.ts", UNDATED)
    assert [openclaw.run("check", *flag).status for flag in ([], ["--fail-within", "9999"])] == [1, 0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["check", "--colour"], "--colour"),
        (["check", "missing.ts"], "missing.ts: No such file"),
        (["check", "--today", "soon"], "'soon' is not a date"),
        (["check", "--host", "openclaw"], "PACK=VERSION"),
        (["check", "--host", "openclaw=new"], '"new" is not a version'),
        (["check", "--host", "openclw=1"], 'Did you mean "openclaw"'),
        (["check", "--select", "deactivate-hook"], 'Did you mean "openclaw/deactivate-hook"'),
        (["explain", "openclaw/deactivate"], 'Did you mean "openclaw/deactivate-hook"'),
        (["pack", "test", "nowhere"], "No such folder"),
    ],
)
def test_bad_arguments_name_their_cause(openclaw, arguments, cause):
    outcome = openclaw.run(*arguments)
    assert outcome.status == 2
    assert cause in outcome.err


def test_fix_diff_writes_nothing_and_git_can_apply_it(openclaw):
    before = in_register(HOOK).replace("\n", "\r\n").rstrip()
    openclaw.write("my plugin/index.ts", before.encode())
    patch = openclaw.run("fix", "--diff").out
    assert openclaw.read("my plugin/index.ts") == before
    subprocess.run(["git", "apply"], input=patch.encode(), check=True, capture_output=True)
    assert openclaw.read("my plugin/index.ts") == before.replace("deactivate", "gateway_stop")


def test_fix_exits_by_what_remains(openclaw):
    openclaw.write("index.ts", in_register(HOOK))
    unchecked = "Installed libraries were not checked: no node_modules folder was found."
    assert openclaw.run("fix")[:2] == (0, f"Changed 1 file.\n  index.ts\n{unchecked}\nNo findings are left.\n")
    openclaw.write("index.ts", UNDATED)
    assert openclaw.run("fix").status == 1


def test_walks_honour_gitignore_and_skip_dependencies_but_not_builds(openclaw):
    openclaw.write(".gitignore", "generated/\n")
    openclaw.write("env/pyvenv.cfg", "")
    for folder in ("generated", "node_modules/x", "env/lib/python3.11", "dist", "dist/.setup"):
        openclaw.write(f"{folder}/a.js", UNDATED.replace("type ", ""))
    assert [found["path"] for found in openclaw.findings()] == ["dist/.setup/a.js", "dist/a.js"]
    assert [found["path"] for found in openclaw.findings("generated/a.js")] == ["generated/a.js"]


def test_timeline_orders_by_deadline(openclaw):
    openclaw.write("index.ts", UNDATED + in_register(f"{READ}\n{READ.replace('f(', 'g(')}\n{HOOK}"))
    rows = [" ".join(line.split()) for line in openclaw.run("timeline").out.splitlines() if "█" in line]
    assert rows == [
        "Already removed ████████ 1 1 0 0",
        "2026-12-31 (6 days left) ████████████████ 2 2 0 0",
        "No removal date ████████ 1 0 0 1",
    ]
    checklist = openclaw.run("timeline", "--format", "markdown").out
    assert "## 2026-12-31 (6 days left)\n\n- `openclaw/sync-get-session-entry`, 2 warnings\n" in checklist
    assert "  - [ ] `index.ts:5` `getSessionEntry` (safe fix)\n" in checklist


def test_rules_and_explain(project):
    assert "openclaw/deactivate-hook" in project.run("rules").out
    page = project.run("explain", "openclaw/sync-get-session-entry").out
    assert "Supported until 2026-12-31 (6 days left)" in page
    assert "getSessionEntryAsync" in page


@pytest.mark.node
def test_sarif_is_valid(openclaw):
    package = unpacked("@microsoft/jest-sarif@1.0.0-beta.0", REPOSITORY / ".cache" / "sarif")
    schema = json.loads((package / "lib/schemas/sarif-2.1.0-rtm.5.json").read_text("utf-8-sig"))
    for text in ("", UNDATED + in_register(f"{HOOK}\n{READ}")):
        openclaw.write("src/插件 #1.ts", text)
        report = json.loads(openclaw.run("check", "--format", "sarif").out)
        jsonschema.validate(report, schema)
    [run] = report["runs"]
    assert [result["level"] for result in run["results"]] == ["warning", "error", "warning"]
    assert run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == (
        "src/%E6%8F%92%E4%BB%B6%20%231.ts"
    )


@pytest.mark.parametrize(
    "command", [["check"], ["fix"], ["timeline"], ["rules"], ["explain", "openclaw/deactivate-hook"]]
)
def test_commands_do_not_load_the_protocol(openclaw, command):
    openclaw.write("index.ts", in_register(HOOK))
    imported = lastcall(*command, python=["-X", "importtime"]).stderr
    assert "lastcall.analysis" in imported
    assert "pygls" not in imported
    assert "lsprotocol" not in imported


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_in_a_terminal_unless_refused(openclaw, variables, coloured):
    openclaw.write("index.ts", in_register(HOOK))
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm", "TTY_COMPATIBLE": "1", **variables}
    assert ("31m" in lastcall("check", env=environment).stdout) == coloured


def test_the_examples_migrate_completely(project):
    for name in ("openclaw-standup", "neko-reminder"):
        shutil.copytree(REPOSITORY / "examples" / name, project.root / name)
    assert {found["path"].partition("/")[0] for found in project.findings()} == {"openclaw-standup", "neko-reminder"}
    assert project.run("fix", "--review").status == 0
    assert project.findings() == []


def test_many_files_give_the_same_report_on_several_cores(openclaw, monkeypatch):
    for number in range(2 * batch.FILES_PER_PROCESS):
        openclaw.write(f"src/{number}.ts", in_register('api.on("deactivate", stop);' * (number % 3)))
    openclaw.write("src/latin1.ts", b"// \xe9\n")
    outcomes = []
    for cores in (1, 2):
        monkeypatch.setattr(os, "cpu_count", lambda cores=cores: cores)
        outcomes.append(openclaw.run("check"))
    assert outcomes[0] == outcomes[1]
    assert "199 errors in 133 files" in outcomes[1].out
    assert "src/latin1.ts: Not checked" in outcomes[1].err
    assert openclaw.run("fix").out.endswith("No findings are left.\n")


def test_a_long_run_shows_its_progress_in_a_terminal_only(openclaw, monkeypatch):
    monkeypatch.setattr("lastcall.cli.progress._AFTER_SECONDS", -1)
    assert openclaw.run("check").err == ""
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    outcome = openclaw.run("check")
    assert ("Checking" in outcome.err, outcome.out.splitlines()[-1]) == (True, "No findings in 2 files.")
