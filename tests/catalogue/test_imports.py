"""Dead imports of the real SDK, through the shipped catalogue."""

import json
import subprocess
import sys

import pytest

from catalogue.published import PACK
from support.project import SDK, code, in_register


def summary(findings):
    return [(f["symbol"], f["rule"].removeprefix("openclaw/"), f["removed_in"], f["fix"]) for f in findings]


def sdk(text):
    """`~` stands for the SDK's root."""
    return code(text).replace("~", SDK)


def install(project, version, subpaths):
    exports = {f"./plugin-sdk/{name}": target for name, target in subpaths.items()}
    project.write("node_modules/openclaw/package.json", json.dumps({"version": version, "exports": exports}))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            'import { emptyPluginConfigSchema, type OpenClawConfig as C } from "~";\n',
            'import { emptyPluginConfigSchema } from "~/plugin-entry";\nimport type { OpenClawConfig as C } from "~/config-contracts";\n',
        ),
        (
            "export type { OpenClawPluginApi, OpenClawConfig } from '~'\r\n",
            "export type { OpenClawPluginApi } from '~/plugin-entry'\r\nexport type { OpenClawConfig } from '~/config-contracts'\r\n",
        ),
        (
            'const { createPluginRuntimeStore: store } = require("~/compat");\n',
            'const { createPluginRuntimeStore: store } = require("~/runtime-store");\n',
        ),
        (
            'import type { OpenClawPluginApi } from "~";\nimport type { AnyAgentTool } from "~/llm-task";\n',
            'import type { OpenClawPluginApi, AnyAgentTool } from "~/plugin-entry";\n',
        ),
        (
            'import type { OpenClawPluginApi } from "~";\nimport type { AnyAgentTool } from "~"; // ours\n',
            'import type { OpenClawPluginApi } from "~/plugin-entry";\nimport type { AnyAgentTool } from "~/plugin-entry"; // ours\n',
        ),
        (
            'import * as sdk from "~";\nlet config: sdk.OpenClawConfig = sdk.emptyPluginConfigSchema();\n',
            'import type { OpenClawConfig } from "~/config-contracts";\nimport { emptyPluginConfigSchema } from "~/plugin-entry";\n'
            "let config: OpenClawConfig = emptyPluginConfigSchema();\n",
        ),
    ],
)
def test_a_dead_import_is_split_by_name(openclaw, before, after):
    assert openclaw.fixed("index.ts", sdk(before).encode()) == sdk(after)
    assert openclaw.findings() == []


def test_a_long_list_stays_one_name_to_a_line(openclaw):
    before = """
        import {
        \tcreatePluginRuntimeStore,
        \tcollectOpenProviderGroupPolicyWarnings,
        \tcollectAllowlistProviderGroupPolicyWarnings,
        } from "~/compat";
        """
    after = """
        import {
        \tcreatePluginRuntimeStore,
        } from "~/runtime-store";
        import {
        \tcollectOpenProviderGroupPolicyWarnings,
        \tcollectAllowlistProviderGroupPolicyWarnings,
        } from "~/channel-policy";
        """
    assert openclaw.fixed("index.ts", sdk(before)) == sdk(after)


def test_a_name_has_its_own_release_at_the_import_and_at_each_use(openclaw):
    found = openclaw.check("index.ts", sdk('import { DEFAULT_ACCOUNT_ID } from "~/matrix";\nuse(DEFAULT_ACCOUNT_ID);'))
    assert summary(found) == [("DEFAULT_ACCOUNT_ID", "removed-import", "2026.4.27", "safe")] * 2


def test_names_with_no_new_home_are_named_where_their_subpath_is(openclaw):
    text = sdk('import { formatXHighModelHint, normalizeThinkLevel } from "~/llm-task";')
    [found] = openclaw.check("index.ts", text)
    assert summary([found]) == [(f"{SDK}/llm-task", "removed-import", "2026.4.27", None)]
    assert "formatXHighModelHint and normalizeThinkLevel have no new home" in found["message"]


def test_a_subpath_without_declarations_is_no_home(openclaw):
    [found] = openclaw.check("index.ts", sdk('import { loadOutboundMediaFromUrl } from "~/zalouser";'))
    assert found["fix"] is None
    assert f"{SDK}/outbound-media does, but has no declarations" in found["message"]


def test_a_retiring_subpath_names_the_private_one_that_has_the_name(openclaw):
    text = sdk('import { isDangerousNameMatchingEnabled } from "~/config-runtime";')
    assert openclaw.fixed("index.ts", text, "--review") == text
    shown = " ".join(openclaw.run("check").out.split())
    assert f"{SDK}/dangerous-name-runtime exports it, but has no declarations" in shown


def test_the_host_program_itself_is_no_home(openclaw):
    text = sdk('import { runExec } from "~/infra-runtime";')
    assert '"openclaw";' not in openclaw.fixed("index.ts", text, "--review")


def test_a_written_rule_wins_over_the_catalogue(openclaw):
    found = openclaw.check("index.ts", sdk('import type { ClawdbotConfig } from "~";'))
    assert summary(found) == [("ClawdbotConfig", "openclaw-schema-type", "2026.8.1", "safe")]


def test_a_module_that_is_loaded_on_demand_is_not_imported_on_save(openclaw):
    text = sdk('let sdk;\ntry { sdk = require("~"); } catch { sdk = null; }\nsdk?.emptyPluginConfigSchema();\n')
    assert openclaw.fixed("index.js", text) == text
    assert [found["fix"] for found in openclaw.findings()] == [None, "review"]


@pytest.mark.parametrize(
    "text",
    [
        'let sdk;\ntry { sdk = await import("~/core"); } catch { sdk = await import("~"); }',
        'try { var { normalizeAccountId } = require("~/core"); } catch { var { normalizeAccountId } = require("~/matrix"); }',
    ],
)
def test_a_fallback_for_older_hosts_is_a_hint(openclaw, text):
    assert [(found["severity"], found["fix"]) for found in openclaw.check("index.js", sdk(text))] == [("hint", None)]


@pytest.mark.parametrize(
    "line",
    [
        'import { somethingNewer } from "~/core";',
        'import { anything } from "~/newer-subpath";',
        'import { resolveChannelEntryMatch } from "~/channel-targets";',
        'import { emptyPluginConfigSchema } from "openclaw-kit/plugin-sdk";',
        'const path = "~/compat";',
    ],
)
def test_what_is_not_known_to_be_gone_is_left_alone(openclaw, line):
    assert openclaw.check("index.ts", sdk(line)) == []


def test_a_retired_subpath_keeps_only_the_names_with_no_home(openclaw):
    text = sdk('import { type OpenClawConfig, somethingUnknown } from "~/config-runtime";\n')
    assert openclaw.fixed("index.ts", text) == sdk(
        'import { somethingUnknown } from "~/config-runtime";\nimport type { OpenClawConfig } from "~/config-contracts";\n'
    )
    assert summary(openclaw.findings()) == [(f"{SDK}/config-runtime", "retired-subpath", None, None)]


def test_a_newer_installed_host_is_named_once_and_its_exports_map_is_believed(openclaw):
    install(openclaw, "2099.1.1", {"core": "./core.js", "routing": None, "new/*": "./new/*.js"})
    for name in ("core", "routing", "temp-path", "new/thing"):
        openclaw.write(f"src/{name}.ts", sdk(f'import * as sdk from "~/{name}";'))
    found = openclaw.findings()
    assert [(f["path"], f["rule"], f["severity"]) for f in found] == [
        ("package.json", "openclaw/catalogue-outdated", "info"),
        ("src/routing.ts", "openclaw/removed-import", "error"),
        ("src/temp-path.ts", "openclaw/removed-import", "error"),
    ]
    assert f"2099.1.1 is newer than {PACK.catalogue.newest}" in found[0]["message"]


def test_a_name_is_not_moved_to_a_subpath_that_the_installed_host_lacks(openclaw):
    install(openclaw, "2099.1.1", {"core": "./core.js"})
    fixed = openclaw.fixed("index.ts", sdk('import type { OpenClawPluginApi } from "~";'))
    assert fixed == sdk('import type { OpenClawPluginApi } from "~/core";')


def test_an_older_installed_host_changes_nothing(openclaw):
    install(openclaw, "2026.4.15", {"core": "./core.js"})
    openclaw.write("index.ts", sdk('import * as sdk from "~/routing";'))
    assert openclaw.findings() == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("api.runtime.tasks.runs.list();", [("tasks-runtime-removed", "error")]),
        ("api.runtime.tasks.flow.list();", [("tasks-flow-alias", "error")]),
        ("api.runtime.tasks?.runs.list();", [("tasks-runtime-removed", "hint")]),
        ("if (api.runtime.tasks) api.runtime.tasks.runs.list();", [("tasks-runtime-removed", "hint")] * 2),
        ("const tasks = api.runtime.tasks as Tasks | undefined; tasks?.runs;", [("tasks-runtime-removed", "hint")]),
    ],
)
def test_tasks_are_an_error_unless_the_code_tests_for_them(openclaw, body, expected):
    found = openclaw.check("index.ts", in_register(body))
    assert [(f["rule"].removeprefix("openclaw/"), f["severity"]) for f in found] == expected


def test_a_hook_name_is_followed_into_another_file(openclaw):
    openclaw.write("hooks.ts", 'export const START = "before_agent_start";')
    found = openclaw.check("index.ts", 'import { START } from "./hooks.js";\n' + in_register("api.on(START, recall);"))
    assert [f["rule"] for f in found] == ["openclaw/before-agent-start-hook"]


def test_the_list_of_rules_says_what_was_checked(openclaw):
    assert f"OpenClaw (checked {PACK.spec.checked} against {PACK.catalogue.newest})" in openclaw.run("rules").out


async def test_the_editor_shows_the_check_and_moves_the_import(openclaw, editor):
    editor.open("index.ts", sdk('import type { OpenClawPluginApi } from "~";\n'))
    await editor.diagnostics("index.ts")
    assert f"Checked {PACK.spec.checked} against {PACK.catalogue.newest}" in await editor.hover("index.ts", "OpenClaw")
    assert await editor.fix_all("index.ts") == sdk('import type { OpenClawPluginApi } from "~/plugin-entry";\n')


@pytest.mark.parametrize(("text", "is_read"), [("export default () => {};", False), ('import "~/core";', True)])
def test_the_catalogue_is_read_only_for_a_file_that_imports_the_sdk(openclaw, text, is_read):
    openclaw.write("index.ts", sdk(text))
    spy = "import sys; sys.addaudithook(lambda event, args: event == 'open' and print(args[0]))"
    program = f"{spy}; from lastcall.cli.main import main; sys.exit(main(['check']))"
    opened = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert ("catalogue.json" in opened) == is_read


def test_the_catalogue_stays_reviewable():
    assert (PACK.folder / "catalogue.json").stat().st_size < 1_000_000
