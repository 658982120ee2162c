"""Each rule about what a newer host demands, confirmed by the loader of the newest release that could be checked."""

import json
import shutil
import subprocess
import sys

import pytest

from sdks.openclaw.host import Host
from support import node
from support.project import REPOSITORY

pytestmark = pytest.mark.releases

TOOL = '{ name: "%s", label: "T", description: "T", parameters: { type: "object" }, execute: async () => ({}) }'
# By rule: an entry that breaks it, and what the loader then says.
REFUSED = {
    "undeclared-tool": (f"export default (api) => api.registerTool({TOOL % 'one'});", "must declare contracts.tools"),
    "async-register": ("export default async function (api) {}", "must be synchronous"),
    "http-handler": ("export default (api) => api.registerHttpHandler(() => false);", "registerHttpHandler"),
    "http-route-auth": ('export default (api) => api.registerHttpRoute({ path: "/a", handler() {} });', "invalid auth"),
    "unnamed-hook": ('export default (api) => api.registerHook("command:new", () => {});', "missing name"),
    "conversation-access": ('export default (api) => api.on("agent_end", () => {});', "allowConversationAccess"),
    "internal-import": (
        'import { emptyPluginConfigSchema } from "openclaw/dist/plugin-sdk/core.js";\n'
        "export default { configSchema: emptyPluginConfigSchema(), register() {} };",
        "dist/plugin-sdk/core.js",
    ),
    "unknown-hook": ('export default (api) => api.on("session:start", () => {});', "unknown typed hook"),
    "typed-hook-as-event": (
        'export default (api) => api.registerHook("before_tool_call", () => {}, { name: "one" });',
        "typed hook runner only",
    ),
    "service-without-id": ('export default (api) => api.registerService("one", { start() {} });', "registration id"),
    "missing-channel-config": ("export default () => {};", "without channelConfigs"),
    "removed-member": ("export default (api) => api.runtime.tools.createMemoryGetTool({});", "createMemoryGetTool"),
}
HOOK_ONLY = 'export default (api) => api.on("message_received", () => {});'
FIXED = ("undeclared-tool", "async-register", "internal-import", "typed-hook-as-event", "service-without-id")


def lastcall(*arguments):
    return subprocess.run([sys.executable, "-m", "lastcall", *map(str, arguments)], capture_output=True, text=True)


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    """Each plugin as it was, and a copy whose id starts with `fixed-`, after `fix --review`."""
    folder = tmp_path_factory.mktemp("plugins")
    shutil.copytree(REPOSITORY / "examples/openclaw-notes", folder / "notes")
    entries = {rule: entry for rule, (entry, _) in REFUSED.items()} | {"startup-activation": HOOK_ONLY}
    for name, entry in entries.items():
        (folder / name).mkdir()
        (folder / name / "index.ts").write_text(entry)
        channels = ["pager"] if name == "missing-channel-config" else []
        manifest = {"id": name, "configSchema": {}, "channels": channels}
        (folder / name / "openclaw.plugin.json").write_text(json.dumps(manifest))
        package = {"name": name, "type": "module", "openclaw": {"extensions": ["./index.ts"]}}
        (folder / name / "package.json").write_text(json.dumps(package))
    for name in ("notes", "startup-activation", *FIXED):
        copy = shutil.copytree(folder / name, folder / f"fixed-{name}")
        for file in (copy / "openclaw.plugin.json", copy / "index.ts"):
            text = file.read_text().replace(f'id": "{name}"', f'id": "fixed-{name}"').replace('"one"', '"two"')
            file.write_text(text.replace(f'id: "{name}"', f'id: "fixed-{name}"'))
        assert lastcall("fix", "--review", "--target", f"openclaw={node.NEWEST}", copy).returncode == 0
    return {path.name: path for path in folder.iterdir()}


@pytest.fixture(scope="module")
def host(tmp_path_factory, plugins):
    return Host(tmp_path_factory.mktemp("home"), plugins)


@pytest.fixture(scope="module")
def reports(host):
    return host.inspect()


def complaints(report):
    return "\n".join([report["plugin"].get("error", ""), *(each["message"] for each in report["diagnostics"])]).strip()


def rules_reported(folder):
    return {found["rule"] for found in json.loads(lastcall("check", "--format", "json", folder).stdout)["findings"]}


def test_the_old_example_is_refused_and_loads_once_it_is_fixed(reports):
    assert reports["notes"]["plugin"]["status"] == "error"
    fixed = reports["fixed-notes"]
    assert (fixed["plugin"]["status"], fixed["plugin"]["toolNames"]) == ("loaded", ["note_list", "note_clear"])
    assert {hook["name"] for hook in fixed["typedHooks"]} == {"gateway_stop", "message_received"}


@pytest.mark.parametrize("rule", REFUSED)
def test_the_loader_complains_of_what_the_rule_reports(plugins, reports, rule):
    assert f"openclaw/{rule}" in rules_reported(plugins[rule])
    assert REFUSED[rule][1] in complaints(reports[rule])


@pytest.mark.parametrize("rule", FIXED)
def test_the_loader_takes_the_fix(reports, rule):
    report = reports[f"fixed-{rule}"]
    assert report["plugin"]["status"] == "loaded"
    assert REFUSED[rule][1] not in complaints(report)


def test_a_plugin_with_only_hooks_starts_once_it_is_fixed(host):
    assert {"startup-activation", "fixed-startup-activation", "fixed-notes"} & {*host.loaded_at_startup()} == {
        "fixed-startup-activation",
        "fixed-notes",
    }


@pytest.mark.parametrize(
    ("rule", "entry", "declared", "refusal"),
    [
        ("typescript-entry", "index.ts", {"extensions": ["./index.ts"]}, "requires compiled runtime output"),
        ("missing-extensions", "index.js", {}, "missing openclaw.extensions"),
    ],
)
def test_the_installer_refuses_what_the_rule_reports(tmp_path, rule, entry, declared, refusal):
    folder = tmp_path / "package"
    folder.mkdir()
    files = [entry, "openclaw.plugin.json"]
    package = {"name": rule, "version": "1.0.0", "type": "module", "main": entry, "files": files, "openclaw": declared}
    (folder / "package.json").write_text(json.dumps(package))
    (folder / "openclaw.plugin.json").write_text(json.dumps({"id": rule, "configSchema": {}}))
    (folder / entry).write_text("export default () => {};")
    host = Host(tmp_path / "home", {})
    assert f"openclaw/{rule}" in rules_reported(folder)
    assert refusal in host.install(folder)
    if rule == "missing-extensions":
        lastcall("fix", "--review", folder)
        assert "Installed plugin" in host.install(folder)
