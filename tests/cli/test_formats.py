"""Output for people to read, and for other tools to take."""

import json
import os
import subprocess
import sys

import pytest
from rich.cells import cell_len

from support.project import SDK, TODAY, code, in_register

HOOK = 'api.on("deactivate", stop);'
READ = "async function f() { return S.getSessionEntry(t); }"
IMPORT = "from plugin._types.result import Ok\n"


def git(*arguments, **options):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, **options)


def test_grouped_says_each_message_once_and_what_to_run(openclaw, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    openclaw.write("a.ts", in_register(f"{READ}\n{HOOK}\n{HOOK}"))
    openclaw.write("b.ts", in_register(HOOK))
    out = openclaw.run("check", "--format", "grouped", "--select", "openclaw/*").out
    assert out.startswith(
        code(f"""
            Already removed {"─" * 57} 3 uses

            error openclaw/deactivate-hook  3 uses, safe fix
              Removed in OpenClaw 2026.8.1 (supported until 2026-08-16):
              The "deactivate" hook never fires. Use "gateway_stop".
                a.ts:5:8  also line 6
                b.ts:4:8  api.on("deactivate", stop);

            2026-12-31 (6 days left) {"─" * 49} 1 use
        """)
    )
    assert "3 errors, 1 warning in 2 files.\n\nNext:\n  lastcall fix --select 'openclaw/*'" in out
    assert max(map(cell_len, out.splitlines())) == 80


def test_grouped_is_the_default_on_a_terminal_only(openclaw, monkeypatch):
    openclaw.write("a.ts", in_register(HOOK))
    assert openclaw.run("check").out.startswith("a.ts:4:8: error")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "Already removed" in openclaw.run("check").out


def test_concise_has_a_line_for_each_finding(openclaw):
    openclaw.write("a.ts", in_register(f"{HOOK}\n{READ}"))
    first, second, *_ = openclaw.run("check", "--format", "concise").out.splitlines()
    assert first.startswith("a.ts:4:8: error openclaw/deactivate-hook Removed in OpenClaw")
    assert second.startswith("a.ts:5:31: warning")
    assert second.endswith("[safe fix]")


@pytest.mark.parametrize("form", ["grouped", "concise"])
def test_code_and_names_cannot_steer_the_terminal(openclaw, form):
    openclaw.write("a\x1b[2J\nb.ts", in_register(f'log("\x1b[2J[bold]"); {HOOK}'))
    out = openclaw.run("check", "--format", form).out
    assert "\x1b" not in out
    assert "\nb.ts" not in out


def test_the_summary_says_what_was_checked(openclaw):
    openclaw.write("a.ts", "")
    first = openclaw.run("check").out.splitlines()[0]
    assert first.startswith("Checked 3 files against") and "OpenClaw" in first
    openclaw.write("lastcall.toml", 'exclude = ["*"]')
    assert "No Python, TypeScript or JavaScript file was found" in openclaw.run("check").out


def test_files_that_git_tracks_are_checked_though_ignored(openclaw):
    openclaw.write(".gitignore", "dist/\nnode_modules/\n")
    for name in ("dist/a.js", "dist/deleted.js", "dist/untracked.js", "node_modules/x/a.js"):
        openclaw.write(name, f'import {{ buildHelpMessage }} from "{SDK}/command-auth";\n')
    git("init")
    git("add", "--force", "dist/a.js", "dist/deleted.js", "node_modules")
    (openclaw.root / "dist/deleted.js").unlink()
    git("config", "core.fsmonitor", "touch ran; false")
    assert [found["path"] for found in openclaw.findings()] == ["dist/a.js"]
    assert not (openclaw.root / "ran").exists()


def test_ci_formats_count_paths_from_the_repository_and_follow_a_moved_finding(openclaw, monkeypatch):
    def reports():
        return [openclaw.run("check", "--format", form).out for form in ("sarif", "gitlab", "github")]

    def fingerprints(sarif):
        return [result["partialFingerprints"]["lastcall/v1"] for result in json.loads(sarif)["runs"][0]["results"]]

    openclaw.write("src/a.ts", in_register(f"{HOOK}\n{HOOK}"))
    before = fingerprints(reports()[0])
    openclaw.write("src/a.ts", in_register(f"log();\n{HOOK}\n{HOOK}"))
    monkeypatch.chdir(openclaw.root / "src")
    sarif, gitlab, github = reports()
    assert fingerprints(sarif) == before
    assert len(set(before)) == 2
    [run] = json.loads(sarif)["runs"]
    assert run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "src/a.ts"
    assert "lastcall explain openclaw/deactivate-hook" in run["tool"]["driver"]["rules"][0]["help"]["text"]
    assert github.startswith("::error file=src/a.ts,line=5,")
    issue = json.loads(gitlab)[0]
    assert issue.pop("description").startswith("Removed in OpenClaw")
    assert issue == {
        "check_name": "openclaw/deactivate-hook",
        "fingerprint": before[0],
        "severity": "critical",
        "location": {"path": "src/a.ts", "lines": {"begin": 5, "end": 5}},
    }


def test_git_applies_the_diff_of_every_file_that_fix_writes(neko):
    files = {
        "bom.py": IMPORT.encode("utf-8-sig"),
        "gbk.py": f"# coding: gbk\n# 注释\n{IMPORT}".encode("gbk"),
        "cr.py": f"import os\n{IMPORT}".replace("\n", "\r").encode(),
        'a "b"\t插件.py': IMPORT.rstrip().encode(),
        "my folder/crlf .py": f"# \f\u2028\n{IMPORT}".replace("\n", "\r\n").encode(),
        "book.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": [IMPORT]}]}).encode(),
    }
    for name, content in files.items():
        neko.write(name, content)
    (neko.root / "inner").mkdir()
    command = [sys.executable, "-m", "lastcall", "fix", "--diff", "--today", TODAY, os.pardir]
    done = subprocess.run(command, cwd="inner", capture_output=True)
    assert b"Apply this patch in ..." in done.stderr
    git("apply", input=done.stdout)
    for name, content in files.items():
        assert (neko.root / name).read_bytes() == content.replace(b"_types.result", b"sdk.plugin")


@pytest.mark.parametrize(("day", "left"), [("2026-12-30", ["getSessionEntry"]), ("2026-12-31", [])])
def test_due_by_fixes_only_what_ends_by_then(openclaw, day, left):
    openclaw.write("a.ts", in_register(f"{HOOK}\n{READ}"))
    openclaw.run("fix", "--due-by", day)
    assert [found["symbol"] for found in openclaw.findings()] == left
