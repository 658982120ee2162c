"""The Neovim plugin, in a real headless Neovim with a real server."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.index import install
from support.project import REPOSITORY, TODAY, code, in_register

pytestmark = pytest.mark.editors

SERVER = json.dumps(str(Path(sys.executable).with_name("lastcall")))
CASES = {
    "index.ts": (in_register('log("🦞终"); api.on("deactivate", stop);'), '"deactivate"', '"gateway_stop"'),
    "main.py": ('print("🦞终"); from plugin._types.result import Ok\n', "plugin._types.result", "plugin.sdk.plugin"),
}
PRELUDE = """
local function wait(condition) assert(vim.wait(60000, condition, 20), debug.traceback("timed out")) end
local function text(buffer) return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\\n") .. "\\n" end
local function first_diagnostic()
  wait(function() return #vim.diagnostic.get(0) > 0 end)
  local found = vim.diagnostic.get(0)[1]
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  return found
end
local seen = {}
"""


@pytest.fixture
def neovim(project, tmp_path_factory):
    """Runs Lua in a Neovim that has only the plugin, and returns what it put in `seen`."""
    project.as_openclaw("2026.10.10").as_neko()
    home = tmp_path_factory.mktemp("neovim")
    folders = {f"XDG_{name}_HOME": str(home) for name in ("CONFIG", "DATA", "STATE", "CACHE")}

    def run(script, options="", command=f'{{ {SERVER}, "serve", "--today={TODAY}" }}'):
        setup = f"require('lastcall').setup({{ cmd = {command}, timeout_ms = 60000, {options} }})"
        (home / "test.lua").write_text(f"{setup}\n{PRELUDE}\n{code(script)}\nio.write(vim.json.encode(seen))")
        plugin = f"set runtimepath+={REPOSITORY / 'editors' / 'neovim'}"
        arguments = [shutil.which("nvim"), "--clean", "-n", "--headless", "--cmd", plugin, "-l", home / "test.lua"]
        done = subprocess.run(arguments, env=os.environ | folders, capture_output=True, text=True, timeout=180)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.mark.parametrize(("name", "underlined"), [("index.ts", '"deactivate"'), ("main.py", "Ok")])
def test_squiggle_hover_and_quick_fix(project, neovim, name, underlined):
    before, old, new = CASES[name]
    project.write(name, before)
    seen = neovim(f"""
        vim.cmd.edit("{name}")
        local found = first_diagnostic()
        seen.message = found.message
        seen.underlined = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {{}})[1]
        seen.marks = vim.inspect(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, {{ details = true }}))
        vim.lsp.buf.hover()
        wait(function() return vim.b.lsp_floating_preview end)
        seen.hover = text(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview))
        vim.ui.select = function(items, _, choose) choose(items[1]) end
        vim.lsp.buf.code_action()
        wait(function() return vim.bo.modified and #vim.diagnostic.get(0) == 0 end)
        seen.text = text(0)
    """)
    assert seen["underlined"] == underlined
    # Neovim 0.11 strikes a deprecated name through instead of underlining it.
    assert "DiagnosticUnderline" in seen["marks"] or "DiagnosticDeprecated" in seen["marks"]
    assert "virt_text" in seen["marks"]
    assert seen["message"].startswith(("Removed", "Deprecated"))
    assert any(line.startswith("+") and new in line for line in seen["hover"].splitlines())
    assert seen["text"] == before.replace(old, new)


@pytest.mark.parametrize("name", CASES)
def test_the_fix_is_in_the_first_write_even_while_the_server_starts(project, neovim, name):
    before, old, new = CASES[name]
    project.write(name, before)
    seen = neovim(f'vim.cmd.edit("{name}"); vim.cmd.write(); seen.modified = vim.bo.modified', "fix_on_save = true")
    assert project.read(name) == before.replace(old, new)
    assert seen == {"modified": False}


def test_a_write_that_cannot_wait_for_the_server_says_so(project, neovim):
    before = project.write("index.ts", CASES["index.ts"][0]).read_text()
    script = 'vim.notify = function(said) seen.said = said end; vim.cmd.edit("index.ts"); vim.cmd.write()'
    seen = neovim(script, "fix_on_save = true, timeout_ms = 100", command='{ "sed", "-n", "" }')
    assert "written without fixes" in seen["said"]
    assert project.read("index.ts") == before


@pytest.mark.parametrize("options", ["", "fix_on_save = true, settings = { onSave = { openclaw = false } }"])
def test_a_write_fixes_nothing_that_was_not_asked_for(project, neovim, options):
    before = project.write("index.ts", CASES["index.ts"][0]).read_text()
    neovim('vim.cmd.edit("index.ts"); first_diagnostic(); vim.cmd.write()', options)
    assert project.read("index.ts") == before


def test_deadlines_list_unopened_files(project, neovim):
    project.write("index.ts", CASES["index.ts"][0])
    project.write("later.ts", in_register('log("🦞终"); S.getSessionEntry(t);'))
    seen = neovim("""
        vim.cmd.edit("index.ts")
        vim.cmd.LastcallDeadlines()
        wait(function() return vim.bo.filetype == "qf" end)
        seen.rows = vim.tbl_map(function(item) return item.text end, vim.fn.getqflist())
        vim.cmd.clast()
        seen.place = { vim.fn.expand("%:t"), vim.api.nvim_get_current_line():sub(vim.fn.col(".")) }
    """)
    assert seen["rows"][::2] == ["Already removed: 1", "2026-12-31 (6 days left): 1"]
    assert seen["rows"][3].endswith("[openclaw/sync-get-session-entry]")
    assert seen["place"] == ["later.ts", "getSessionEntry(t);"]


def test_a_quick_fix_carries_an_await_into_another_file(project, neovim):
    project.write(
        "store.ts", "export function read(api) {\n  return api.runtime.agent.session.getSessionEntry(t);\n}\n"
    )
    caller = 'import { read } from "./store.js";\n' + in_register(
        'api.on("message_sent", async () => log("🦞终", read(api)));'
    )
    project.write("index.ts", caller)
    neovim("""
        vim.cmd.edit("store.ts")
        first_diagnostic()
        vim.ui.select = function(items, _, choose) choose(items[1]) end
        vim.lsp.buf.code_action()
        wait(function() return vim.bo.modified end)
        vim.cmd.wall()
    """)
    assert project.read("store.ts").startswith("export async function read")
    assert project.read("index.ts") == caller.replace("read(api)", "await read(api)")


def test_newer_releases_are_listed_and_one_becomes_the_target(project, neovim, index):
    project.write("requirements.txt", "# ours\nshop>=1\n")
    install(project, "shop", "1.0", {"shop/__init__.py": "def tally(): ...\n"})
    index.wheel("shop", "2.0", {"shop/__init__.py": "def total(): ...\n"})
    project.write("main.py", "import shop\nshop.tally()\n")
    seen = neovim("""
        vim.cmd.edit("main.py")
        vim.ui.select = function(items, _, choose) choose(items[1]) end
        vim.cmd.LastcallTarget("shop")
        seen.message = first_diagnostic().message
        vim.cmd("LastcallTarget shop none")
        wait(function() return #vim.diagnostic.get(0) == 0 end)
        vim.cmd.LastcallOutdated()
        wait(function() return vim.bo.filetype == "qf" end)
        seen.row = vim.api.nvim_get_current_line()
    """)
    assert seen["message"].startswith("Would break in shop 2.0 (your target)")
    assert seen["row"].startswith("requirements.txt|2| shop 1.0 → 2.0: 1 use breaks")


HEALTH = """
    vim.cmd.checkhealth("lastcall")
    wait(function() return vim.bo.filetype == "checkhealth" end)
    seen.health = text(0)
"""


def test_health_and_help_with_the_default_command(neovim):
    seen = neovim(HEALTH + '    vim.cmd.help(":LastcallDeadlines"); seen.help = vim.fn.expand("%:t")', command="nil")
    assert "OK lastcall " in seen["health"]
    assert seen["help"] == "lastcall.txt"


def test_health_says_how_to_get_a_missing_server(neovim):
    assert "pipx install" in neovim(HEALTH, command='{ "no-such-server" }')["health"]
