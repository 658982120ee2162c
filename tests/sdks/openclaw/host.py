"""The real host, from npm. It runs the plugins that it is asked about, so it only ever gets the project's own."""

import json
import os
import platform
import shutil
import subprocess
import sys
from functools import cache

from support import node

FOLDER = node.RELEASES.with_name("host")
# The host needs a newer Node than the other tests do.
_ARCHITECTURE = "x64" if platform.machine() == "x86_64" else "arm64"
NODE_PACKAGE = f"node-{sys.platform}-{_ARCHITECTURE}".replace("darwin-arm64", "bin-darwin-arm64")

# No command prints the plan for a start-up, so the host's own planner is called.
_PLAN = """
import { readFileSync } from "node:fs";
const { loadGatewayStartupPluginPlan } = await import(process.argv[1]);
const config = JSON.parse(readFileSync(process.argv[2], "utf8"));
console.log(JSON.stringify(loadGatewayStartupPluginPlan({ config, env: process.env }).pluginIds));
"""


class Host:
    def __init__(self, home, plugins):
        """`plugins` maps each id to its folder. No other plugin is allowed to load."""
        self._home, self._config = home, home / ".openclaw" / "openclaw.json"
        entries = {name: {"enabled": True} for name in plugins}
        settings = {"allow": [*plugins], "load": {"paths": [*map(str, plugins.values())]}, "entries": entries}
        self._config.parent.mkdir(parents=True)
        self._config.write_text(json.dumps({"plugins": settings}))

    def inspect(self):
        """What the loader made of each plugin, by its id."""
        reports = self._run(
            _installed() / "openclaw/openclaw.mjs", "plugins", "inspect", "--all", "--runtime", "--json"
        )
        return {report["plugin"]["id"]: report for report in reports}

    def loaded_at_startup(self):
        chunks = (_installed() / "openclaw/dist").glob("gateway-startup-plugin-ids-*.mjs")
        [planner] = (chunk for chunk in chunks if b"loadGatewayStartupPluginPlan" in chunk.read_bytes())
        return self._run("--input-type=module", "--eval", _PLAN, planner.as_uri(), self._config)

    def install(self, folder):
        """What the installer says of the folder, packed as an archive."""
        archive = shutil.make_archive(self._home / "plugin", "gztar", folder.parent, folder.name)
        options = ["--force", "--accept-capabilities"]
        run = self._node(_installed() / "openclaw/openclaw.mjs", "plugins", "install", archive, *options)
        return run.stdout + run.stderr

    def _run(self, *arguments):
        run = self._node(*arguments)
        assert run.stdout, run.stderr
        return json.loads(run.stdout)

    def _node(self, *arguments):
        binaries = _installed() / NODE_PACKAGE / "bin"
        environment = {"HOME": str(self._home), "PATH": f"{binaries}{os.pathsep}{os.defpath}"}
        environment |= {"OPENCLAW_NO_AUTO_UPDATE": "1", "DO_NOT_TRACK": "1"}
        return subprocess.run([binaries / "node", *arguments], env=environment, capture_output=True, text=True)


@cache
def _installed():
    modules = FOLDER / "node_modules"
    if not (modules / NODE_PACKAGE).is_dir():
        FOLDER.mkdir(parents=True, exist_ok=True)
        (FOLDER / "package.json").write_text('{"private": true}')
        node.npm(
            "install",
            "--ignore-scripts",
            "--omit=optional",
            f"openclaw@{node.NEWEST}",
            f"{NODE_PACKAGE}@24",
            cwd=FOLDER,
        )
    return modules
