"""What newer hosts demand. tests/sdks/openclaw/test_loader.py puts the same questions to a real host."""

import json

import pytest

from support.project import in_register

MANIFEST = "openclaw.plugin.json"


def reported(project, rule):
    return [
        (found["path"], found["line"], found["symbol"]) for found in project.findings("--select", f"openclaw/{rule}")
    ]


def declared_tools(project):
    project.run("fix", "--review")
    return json.loads(project.read(MANIFEST)).get("contracts", {}).get("tools")


@pytest.mark.parametrize(
    "body",
    [
        'api.registerTool({ name: "a" }); api.registerTool({ name: `b` } as any, { optional: true });',
        'api.registerTool(make, { name: "a" }); api.registerTool(() => ({ name: "b" }));',
        'api.registerTool(make, { names: ["a", "b"] });',
        'const A = "a", name = "b"; api.registerTool({ name: A }); api.registerTool({ name });',
        'api.registerTool((ctx) => { if (!ctx.ok) return null; return [{ name: "a" }, { name: "b" }]; });',
        'function tool() { return { name: "a" }; }\napi.registerTool((ctx) => (ctx.ok ? tool() : { name: "b" }));',
        'const tools = [{ name: "a" }]; tools.push({ name: "b" }); for (const each of tools) api.registerTool(each);',
        'api.registerTool({ contextVersion: 2, create: () => [{ name: "a" }, ...[{ name: "b" }]] });',
    ],
)
def test_tool_names_are_declared(openclaw, body):
    openclaw.write("index.ts", in_register(body))
    assert declared_tools(openclaw) == ["a", "b"]
    assert openclaw.findings() == []


def test_tools_of_several_files_join_the_list_and_those_of_tests_do_not(openclaw):
    openclaw.write(MANIFEST, '{"id": "acme", "contracts": {"tools": ["kept"]}}')
    openclaw.write("tools.ts", 'export function tools() { return [{ name: "far" }, { name: "kept" }]; }')
    openclaw.write(
        "index.ts", 'import { tools } from "./tools.js";\n' + in_register("api.registerTool(() => tools());")
    )
    openclaw.write("more.ts", in_register('api.registerTool({ name: "near" });'))
    openclaw.write("a.test.ts", 'const api = { registerTool() {} };\napi.registerTool({ name: "fake" });')
    assert reported(openclaw, "undeclared-tool") == [("index.ts", 5, "far"), ("more.ts", 4, "near")]
    assert sorted(declared_tools(openclaw)) == ["far", "kept", "near"]


def test_a_computed_tool_name_is_reported_only_where_nothing_is_declared(openclaw):
    [found] = openclaw.check("index.ts", in_register("api.registerTool({ name: `a_${kind}` });"))
    assert (found["rule"], found["fix"]) == ("openclaw/undeclared-tool", None)
    openclaw.write(MANIFEST, '{"id": "acme", "contracts": {"tools": ["a_1"]}}')
    assert openclaw.findings() == []


@pytest.mark.parametrize(
    "entry",
    [
        "export default async function (api) {}",
        "export default async (api) => {};",
        "export async function register(api) {}",
        "const plugin = { register: async (api) => {} };\nexport default plugin;",
        "async function setUp(api) {}\nmodule.exports = { id: 'acme', register: setUp };",
        'import { definePluginEntry } from "openclaw/plugin-sdk/core";\n'
        "export default definePluginEntry({ async register(api) {} });",
    ],
)
def test_an_async_register_that_awaits_nothing_becomes_synchronous(openclaw, entry):
    assert openclaw.fixed("index.ts", entry, "--review") == entry.replace("async ", "")


def test_only_an_await_of_register_itself_prevents_the_fix(openclaw):
    inner = "export default async function (api) { api.on('message_sent', async () => { await save(); }); }"
    assert openclaw.fixed("index.ts", inner, "--review") == inner.replace("async ", "", 1)
    for body in ("await open();", "for await (const row of rows) {}"):
        [found] = openclaw.check("index.ts", f"export default async function (api) {{ {body} }}")
        assert (found["rule"], found["fix"]) == ("openclaw/async-register", None)


def test_register_is_followed_into_another_file_and_other_exports_may_be_async(openclaw):
    openclaw.write("other.ts", "export default async function (api) {}\nexport async function register(user) {}")
    openclaw.write("plugin.ts", "export async function register(api) {}")
    openclaw.write("index.ts", 'import { register } from "./plugin.js";\nexport default { register };')
    assert [path for path, *_ in reported(openclaw, "async-register")] == ["index.ts"]
    openclaw.run("fix", "--review")
    assert openclaw.read("plugin.ts") == "export function register(api) {}"


@pytest.mark.parametrize(
    ("keys", "body", "is_reported"),
    [
        ({}, 'api.on("message_sent", log);', True),
        ({"activation": {}, "channels": []}, "api.registerService(service);", True),
        ({}, "api.registerCli(cli);", False),
        ({"activation": {"onStartup": False}}, 'api.on("message_sent", log);', False),
        ({"kind": "memory"}, 'api.on("message_sent", log);', False),
        ({"contracts": {"tools": ["a"]}}, 'api.on("message_sent", log);', False),
    ],
)
def test_start_up_activation(openclaw, keys, body, is_reported):
    openclaw.write(MANIFEST, json.dumps({"id": "acme", **keys}))
    openclaw.write("index.ts", in_register(body))
    assert bool(reported(openclaw, "startup-activation")) == is_reported
    openclaw.run("fix", "--review")
    assert (json.loads(openclaw.read(MANIFEST)).get("activation") == {"onStartup": True}) == is_reported


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        (MANIFEST, '{\n  "id": "acme",\n  "name": "Acme"\n  "version": "1"\n}\n', {3, 4}),
        (MANIFEST, '{\n  "id": "acme",\n  "name": Acme\n}\n', {3}),
        (MANIFEST, '{\n  "id": "acme",\n  "name": "Acme,\n  "version": "1"\n}\n', {3}),
        (MANIFEST, '{\n  "id": "acme",\n  "skills": ["a"]\n', {3}),
        (MANIFEST, '{\n  "id": "acme"\n}\n}\n', {3, 4}),
        (MANIFEST, "", {1}),
        ("plugin.toml", '[plugin]\nid = "acme"\nentry = "acme:Acme\n', {3}),
        ("plugin.toml", '[plugin\nid = "acme"\nentry = "acme:Acme"\n', {1}),
        ("plugin.toml", '[plugin]\nid = "acme"\nid = "again"\nentry = "acme:Acme"\n', {3}),
    ],
)
def test_a_broken_manifest_is_reported_on_its_line(project, name, text, line):
    project.write(name, text)
    outcome = project.run("check")
    assert outcome.status == 2
    assert any(f"{name}:{number}" in outcome.err for number in line), outcome.err
    assert "No findings." not in outcome.out


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (MANIFEST, "\ufeff// 插件\r\n{id: 'acme', a: [-1, +.5, 0xF, -Infinity, null,], /* b */}\r\n"),
        ("plugin.toml", '\ufeff[plugin]\r\nid = "acme"\r\nentry = "acme:Acme"\r\n'),
        ("plugin.toml", "name = {{ another_product }}\n"),
    ],
)
def test_valid_manifests_and_those_of_other_products_pass(project, name, text):
    project.write(name, text.encode())
    assert project.run("check").status == 0
