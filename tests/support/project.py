import json
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from lastcall.cli.main import main

TODAY = "2026-12-25"
REPOSITORY = Path(__file__).parents[2]
SDK = "openclaw/plugin-sdk"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def code(text):
    """Sample code without the indentation of the test around it."""
    return dedent(text).removeprefix("\n")


def in_register(body):
    """`body` inside a plugin's `register`, with `S` for the agent's sessions."""
    return (
        f'import type {{ OpenClawPluginApi }} from "{SDK}/core";\n'
        "export default function register(api: OpenClawPluginApi) {\n"
        f"const S = api.runtime.agent.session;\n{code(body).rstrip()}\n}}\n"
    )


class Project:
    def __init__(self, root, capsys):
        self.root = root
        self._capsys = capsys

    def as_openclaw(self, floor=None):
        declared = {"compat": {"pluginApi": f">={floor}"}} if floor else {}
        package = {"name": "acme", "type": "module", "openclaw": {"extensions": ["./index.ts"], **declared}}
        self.write("package.json", json.dumps(package, indent=2) + "\n")
        self.write("openclaw.plugin.json", '{"id": "acme", "activation": {"onStartup": true}}\n')
        return self

    def as_neko(self):
        self.write("plugin.toml", '[plugin]\nid = "acme"\nentry = "acme:Acme"\n')
        return self

    def write(self, name, content):
        """Text is dedented; bytes are written as they are."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else code(content).encode())
        return path

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def run(self, *arguments):
        dated = arguments[0] in ("check", "fix", "timeline", "rules", "explain") and "--today" not in arguments
        self._capsys.readouterr()
        try:
            status = main([*map(str, arguments), *(["--today", TODAY] if dated else [])])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *self._capsys.readouterr())

    def findings(self, *arguments):
        outcome = self.run("check", "--format", "json", *arguments)
        assert outcome.status in (0, 1), outcome.err
        return json.loads(outcome.out)["findings"]

    def check(self, name, content, *arguments):
        """The findings in one new file."""
        self.write(name, content)
        return self.findings(name, *arguments)

    def fixed(self, name, content, *arguments):
        """One new file after `lastcall fix`. A second run must change nothing."""
        self.write(name, content)
        results = []
        for _ in range(2):
            outcome = self.run("fix", name, *arguments)
            assert outcome.status in (0, 1), outcome.err
            results.append(self.read(name))
        assert results[0] == results[1]
        return results[0]
