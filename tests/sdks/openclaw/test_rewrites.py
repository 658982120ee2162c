"""Rewrites of hook types, the agents list, media fields and config reads, beyond the rules' own examples."""

import pytest

from support.project import SDK, in_register

AGENTS = "Object.entries(api.config.agents?.entries ?? {}).map(([id, agent]) => ({ ...agent, id }))"


def rewritten(project, body, name="index.ts"):
    text = project.fixed(name, in_register(body), "--review")
    return text[text.index("session;\n") + len("session;\n") : -len("\n}\n")]


@pytest.mark.parametrize(
    "read",
    [
        "api.config.agents?.list ?? []",
        "api.config.agents?.list || []",
        "Array.isArray(api.config.agents?.list) ? api.config.agents.list : []",
    ],
)
def test_the_agents_list_is_built_from_entries(openclaw, read):
    assert rewritten(openclaw, f"const agents = {read};") == f"const agents = {AGENTS};"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("const all = LIST;", "const all = ENTRIES && Object.entries(ENTRIES)MAP;"),
        ("const all = LIST ?? defaults;", "const all = (ENTRIES && Object.entries(ENTRIES)MAP) ?? defaults;"),
        ("log(!LIST || LIST.length === 0);", f"log(!ENTRIES || {AGENTS}.length === 0);"),
        ("log(LIST !== undefined);", "log(ENTRIES !== undefined);"),
        ("if (ready && LIST) log();", "if (ready && ENTRIES) log();"),
        ("log(Array.isArray(LIST) ? LIST.filter(Boolean) : []);", f"log(ENTRIES ? {AGENTS}.filter(Boolean) : []);"),
        ("const has = Array.isArray(LIST);", "const has = Boolean(ENTRIES);"),
    ],
)
def test_a_missing_list_stays_missing_for_code_that_asks(openclaw, before, after):
    expected = after.replace("ENTRIES", "api.config.agents?.entries").replace("MAP", AGENTS[AGENTS.index(".map") :])
    assert rewritten(openclaw, before.replace("LIST", "api.config.agents?.list")) == expected


def test_a_cast_config_keeps_untyped_agents(openclaw):
    text = rewritten(openclaw, "const cfg = api.config as any;\nconst agents = cfg.agents.list;")
    assert "([id, agent]: [string, any])" in text


@pytest.mark.parametrize(
    "body",
    [
        "const { agents } = api.config;\nagents.list = [...agents.list, added];",
        "api.config.agents.list.push(added);",
        "const { list } = api.config.agents;",
    ],
)
def test_a_list_that_is_written_or_taken_apart_is_left(openclaw, body):
    assert rewritten(openclaw, body) == body
    assert {found["rule"] for found in openclaw.findings()} == {"openclaw/agents-list"}


@pytest.mark.parametrize(
    "change",
    [
        "cfg.gateway = {};",
        "cfg.plugins.entries[id].enabled ??= true;",
        "delete (cfg as any).channels.acme;",
        "const { bindings } = cfg;\nbindings.push(binding);",
        "const entries = cfg.plugins?.entries ?? {};\nentries.acme = {};",
        "Object.assign(cfg.tools, more);",
        "function enable(id, into) { into.plugins.allow.push(id); }\nenable(id, cfg);",
        "cfg.meta.version++;",
    ],
)
def test_a_loaded_config_that_is_changed_is_not_renamed(openclaw, change):
    body = f"const cfg = await api.runtime.config.loadConfig();\n{change}"
    assert rewritten(openclaw, body) == body


@pytest.mark.parametrize(
    ("use", "cast"),
    [
        ("log(cfg.gateway?.port);", ""),
        ("log(cfg as Settings);", ""),
        ("const next = structuredClone(cfg);\nnext.gateway = {};", " as OpenClawConfig"),
        ("resolveRoute({ cfg });", " as OpenClawConfig"),
    ],
)
def test_a_loaded_config_that_is_only_read_is_renamed_and_keeps_its_type(openclaw, use, cast):
    body = f"const cfg = api.runtime.config.loadConfig();\n{use}"
    assert rewritten(openclaw, body) == body.replace("loadConfig()", f"current(){cast}")


@pytest.mark.parametrize(
    ("fields", "media"),
    [
        ("MediaUrl: url", "url ? [{ url }] : undefined"),
        ("MediaPath: a?.path, MediaUrl: b ?? c", "a?.path || (b ?? c) ? [{ path: a?.path, url: b ?? c }] : undefined"),
        ("MediaPath: p, MediaPaths: ps", "ps?.map((item) => ({ path: item })) ?? (p ? [{ path: p }] : undefined)"),
        (
            "...(path ? { MediaPath: path } : {}), ...(known && { MediaType: type })",
            "path ? [{ path, contentType: known ? type : undefined }] : undefined",
        ),
        ("MediaUrl: url, ...(type && { MediaType: type })", "url ? [{ url, contentType: type }] : undefined"),
        ("...(path ? { MediaPath: path, Caption } : {}), ...(type && { MediaType: type })", None),
        ("MediaType: type", None),
        ("MediaPath: path, MediaStaged: true", None),
    ],
)
def test_media_fields_become_one_list(openclaw, fields, media):
    text = rewritten(openclaw, f"api.runtime.channel.reply.finalizeInboundContext({{ Body, {fields}, To }});")
    assert text == f"finalizeInboundContext({{ Body, {f'media: {media}' if media else fields}, To }});"


def test_hook_types_keep_their_export_and_the_files_style(openclaw):
    before = (
        f"import type {{ PluginHookName }} from '{SDK}'\r\n"
        f"export type {{ PluginHookToolContext }} from '{SDK}/types'\r\n"
        "export const hook: PluginHookName = 'agent_end'\r\n"
    )
    assert openclaw.fixed("hooks.ts", before.encode(), "--review").split("\r\n") == [
        f"import type {{ OpenClawPluginApi }} from '{SDK}/plugin-entry'",
        "",
        "declare const onHook: OpenClawPluginApi['on']",
        "type PluginHookName = Parameters<typeof onHook>[0]",
        "export type PluginHookToolContext = Parameters<Parameters<typeof onHook<'before_tool_call'>>[1]>[1]",
        "export const hook: PluginHookName = 'agent_end'",
        "",
    ]
