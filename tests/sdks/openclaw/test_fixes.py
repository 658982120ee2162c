"""The fixes that take more than a rename, with the cases in which they must hold back."""

import pytest

from support.project import SDK, code, in_register


def grades(project, body):
    return [found["fix"] for found in project.check("index.ts", in_register(body))]


def assert_fixed(project, before, after, grade):
    assert set(grades(project, before)) == {grade}
    if grade == "review":
        assert project.fixed("index.ts", in_register(before)) == in_register(before)
    assert project.fixed("index.ts", in_register(before), "--review") == in_register(after)


def assert_left(project, body):
    assert set(grades(project, body)) == {None}
    assert project.fixed("index.ts", in_register(body), "--review") == in_register(body)


@pytest.mark.parametrize(
    ("before", "after", "grade"),
    [
        ("api.on('deactivate', stop, { priority: 1 });", "api.on('gateway_stop', stop, { priority: 1 });", "safe"),
        (
            'api.on("gateway_stop", flush); api.on("deactivate", stop);',
            'api.on("gateway_stop", flush); api.on("gateway_stop", stop);',
            "safe",
        ),
        (
            'api.on("gateway_stop", stop); api.on("deactivate", async () => { await stop(); });',
            'api.on("gateway_stop", stop); api.on("gateway_stop", async () => { await stop(); });',
            "review",
        ),
        ('const N = "deactivate"; api.on(N, stop);', 'const N = "gateway_stop"; api.on(N, stop);', "review"),
        (
            'api.on("subagent_spawning", () => ({ status: "ok" as const }));',
            'api.on("subagent_spawned", () => {});',
            "review",
        ),
        (
            'function h() { log(); }\napi.on("subagent_spawning", h);',
            'function h() { log(); }\napi.on("subagent_spawned", h);',
            "review",
        ),
        (
            "const { flow } = api.runtime.tasks;\nflow.list();",
            "const { managedFlows } = api.runtime.tasks;\nmanagedFlows.list();",
            "safe",
        ),
        ("api.runtime?.taskFlow?.list();", "api.runtime?.tasks?.managedFlows?.list();", "safe"),
    ],
)
def test_hooks_and_aliases(openclaw, before, after, grade):
    text = openclaw.fixed("index.ts", in_register(before), "--review")
    assert text == in_register(after)
    found = openclaw.check("index.ts", in_register(before))
    assert {each["fix"] for each in found if "removed" not in each["rule"]} == {grade}


@pytest.mark.parametrize(
    "body",
    [
        'api.on("subagent_spawning", handlers.spawn);',
        'api.on("subagent_spawning", async (e) => { if (e.a) return; return { status: "ok", threadBindingReady: true }; });',
        'api.on("subagent_spawning", (e) => decide(e));',
    ],
)
def test_a_spawn_handler_that_may_decide_is_left(openclaw, body):
    assert_left(openclaw, body)


@pytest.mark.parametrize(
    "body",
    [
        "const flows = api.runtime.tasks.managedFlows ?? api.runtime.tasks.flow;",
        "if (api.registerMemoryCapability) api.registerMemoryCapability({ runtime });\nelse api.registerMemoryRuntime(runtime);",
        "const has = typeof api.registerMemoryCapability === 'function';\nif (!has) { api.registerMemoryRuntime(runtime); }",
        'try { api.on("gateway_stop", stop); } catch { api.on("deactivate", stop); }',
        "api.registerProvider({ id, isBinaryThinking: () => true, resolveThinkingProfile: profile });",
    ],
)
def test_a_deliberate_fallback_is_a_hint(openclaw, body):
    assert_left(openclaw, body)
    assert {found["severity"] for found in openclaw.findings()} == {"hint"}


@pytest.mark.parametrize(
    "body",
    [
        "async function f() { return S.getSessionEntryAsync ? await S.getSessionEntryAsync(t) : S.getSessionEntry(t); }",
        "async function f() { if (S.getSessionEntryAsync) return S.getSessionEntryAsync(t);\nreturn S.getSessionEntry(t); }",
        "async function f() { return (await S.getSessionEntryAsync?.(t)) ?? S.getSessionEntry(t); }",
        "async function f() { try { return await S.getSessionEntryAsync(t); } catch { return S.getSessionEntry(t); } }",
    ],
)
def test_a_synchronous_fallback_is_forbidden(openclaw, body):
    assert_left(openclaw, body)
    found = {each["rule"]: each["severity"] for each in openclaw.findings()}
    assert found == {"openclaw/sync-fallback-after-async": "warning", "openclaw/sync-get-session-entry": "warning"}


@pytest.mark.parametrize(
    ("before", "after", "grade"),
    [
        (
            "api.registerMemoryPromptSection(build);\napi.registerMemoryRuntime?.(rt);",
            "api.registerMemoryCapability({ promptBuilder: build, runtime: rt });",
            "safe",
        ),
        (
            "api.registerMemoryRuntime(runtime); api.registerMemoryFlushPlan?.(plan);",
            "api.registerMemoryCapability({ runtime, flushPlanResolver: plan });",
            "safe",
        ),
        ("api.registerMemoryRuntime?.(runtime);", "api.registerMemoryCapability?.({ runtime });", "safe"),
        (
            "// prompt\napi.registerMemoryPromptSection(build); // first\n// search\napi.registerMemoryRuntime(rt);",
            "// prompt\n// first\n// search\napi.registerMemoryCapability({ promptBuilder: build, runtime: rt });",
            "safe",
        ),
        (
            "api.registerMemoryPromptSection(() => {\n  return [`a\nb`];\n});\napi.registerMemoryRuntime(rt);",
            "api.registerMemoryCapability({\n  promptBuilder: () => {\n    return [`a\nb`];\n  },\n  runtime: rt,\n});",
            "safe",
        ),
        (
            "api.registerMemoryPromptSection(build);\nconst rt = make();\napi.registerMemoryRuntime(rt);",
            "const rt = make();\napi.registerMemoryCapability({ promptBuilder: build, runtime: rt });",
            "review",
        ),
        (
            "api.registerMemoryCapability({ publicArtifacts });\napi.registerMemoryRuntime(rt);",
            "api.registerMemoryCapability({ publicArtifacts, runtime: rt });",
            "review",
        ),
        (
            "if (typeof api.registerMemoryRuntime === 'function') api.registerMemoryRuntime(rt);",
            "if (typeof api.registerMemoryCapability === 'function') api.registerMemoryCapability({ runtime: rt });",
            "review",
        ),
    ],
)
def test_memory_calls_merge(openclaw, before, after, grade):
    assert_fixed(openclaw, before, after, grade)


@pytest.mark.parametrize(
    "body",
    [
        "api.registerMemoryPromptSection(build);\nif (on) api.registerMemoryRuntime(rt);",
        "if (on) { api.registerMemoryPromptSection(build); } else { api.registerMemoryRuntime(rt); }",
        "api.registerMemoryPromptSection(build);\nconst later = () => { api.registerMemoryRuntime(rt); };",
        "api.registerMemoryPromptSection(build);\nif (!on) return;\napi.registerMemoryRuntime(rt);",
        "api.registerMemoryRuntime(a);\napi.registerMemoryRuntime(b);",
        "api.registerMemoryCapability(parts);\napi.registerMemoryRuntime(rt);",
        "api.registerMemoryCapability({ promptBuilder });\nconst rt = make();\napi.registerMemoryRuntime(rt);",
        "api.registerMemoryRuntime(...args);",
    ],
)
def test_memory_calls_that_cannot_merge_are_left(openclaw, body):
    assert_left(openclaw, body)


@pytest.mark.parametrize(("other", "grade"), [("src/prompt.ts", None), ("dist/index.js", "safe")])
def test_memory_calls_in_other_files_count_unless_they_are_a_build(openclaw, other, grade):
    openclaw.write(other, "export const wire = (api) => api.registerMemoryPromptSection(build);")
    assert grades(openclaw, "api.registerMemoryRuntime(rt);") == [grade]


GATE = f'import {{ resolveMentionGating }} from "{SDK}/channel-inbound";\n'


def test_mention_options_keep_their_meaning_quotes_and_comments(openclaw):
    before = """
        import { resolveMentionGating, other } from 'openclaw/plugin-sdk/channel-inbound'
        if (group) {
        \tresolveMentionGating({
        \t\trequireMention,
        \t\tcanDetectMention: true /* always */,
        \t\twasMentioned: a ?? b,
        \t\timplicitMention: reply?.author === bot,
        \t\tshouldBypassMention: admin || owner // staff
        \t})
        }
    """
    assert openclaw.fixed("index.ts", before, "--review") == code("""
        import { resolveInboundMentionDecision, other } from 'openclaw/plugin-sdk/channel-inbound'
        if (group) {
        \tresolveInboundMentionDecision({
        \t\tfacts: {
        \t\t\tcanDetectMention: true, /* always */
        \t\t\t// staff
        \t\t\twasMentioned: (a ?? b) || (admin || owner) === true,
        \t\t\timplicitMentionKinds: reply?.author === bot ? ['native'] : []
        \t\t},
        \t\tpolicy: {
        \t\t\trequireMention,
        \t\t\tisGroup: false,
        \t\t\tallowTextCommands: false,
        \t\t\thasControlCommand: false,
        \t\t\tcommandAuthorized: false
        \t\t}
        \t})
        }
    """)


@pytest.mark.parametrize(
    "call", ["(options)", "({ ...base, wasMentioned })", "({ wasMentioned, requireMention, x })", ""]
)
def test_mention_options_that_cannot_be_seen_are_left(openclaw, call):
    text = f"{GATE}use(resolveMentionGating{call});\n"
    assert openclaw.fixed("index.ts", text, "--review") == text
    assert [found["fix"] for found in openclaw.findings()] == [None, None]


@pytest.mark.parametrize(
    "options", ["", "options", "{ storePath }", "{ ...scope, agentId }", "{ agentId, hydrateSkillPromptRefs: false }"]
)
def test_a_listing_needs_options_that_the_new_call_takes(openclaw, options):
    assert_left(openclaw, f"async function f() {{ return S.listSessionEntries({options}); }}")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{ key, update: (e) => e }", "{ key, prepare: (e) => e }"),
        ("{ 'update': f }", "{ 'prepare': f }"),
        (
            "{ update, assertCommitAllowed() { check(); } }",
            '{ prepare: update, authority: { kind: "host", assertCurrent() { check(); } } }',
        ),
        (
            "{ update, assertCommitAllowed: given ?? noop }",
            '{ prepare: update, authority: { kind: "host", assertCurrent: given ?? noop } }',
        ),
    ],
)
def test_a_patch_callback_becomes_prepare_without_an_await(openclaw, before, after):
    assert_fixed(openclaw, f"S.patchSessionEntry({before});", f"S.prepareSessionEntryPatch({after});", "review")


@pytest.mark.parametrize(
    "body",
    [
        "S.patchSessionEntry(options);",
        "S.patchSessionEntry({ ...options });",
        "ROUTE({ assertCommitAllowed: options?.guard });",
        "ROUTE({ assertCommitAllowed: strict ? guard : undefined });",
        "ROUTE({ ...(guard ? { assertCommitAllowed: guard } : {}) });",
        "const options = { assertCommitAllowed: guard };\nROUTE(options);",
        "const f = (guard?: () => void) => ROUTE({ assertCommitAllowed: guard });",
        "const f = (p: { guard?: () => void }) => ROUTE({ assertCommitAllowed: p.guard });",
        "const f = ({ guard }: { guard: Guard | undefined }) => ROUTE({ assertCommitAllowed: guard });",
    ],
)
def test_a_write_whose_callbacks_are_unsure_is_left(openclaw, body):
    assert_left(openclaw, body.replace("ROUTE", "api.runtime.channel.session.updateLastRoute"))


def test_a_guard_that_reads_the_database_is_left(openclaw):
    assert_left(openclaw, "S.patchSessionEntry({ update, assertCommitAllowed: () => { S.getSessionEntry(t); } });")


HINT = f'import {{ buildTtsSystemPromptHint }} from "{SDK}/tts-runtime";\n'


def test_the_tts_hint_gets_its_feature_test_in_an_arrow_too(openclaw):
    head = f'import type {{ PluginRuntime }} from "{SDK}/core";\n'
    before = f"{head}{HINT}export const f = async (host: PluginRuntime) => buildTtsSystemPromptHint(cfg)?.trim();\n"
    method = "host.tts.buildSystemPromptHintAsync"
    assert openclaw.fixed("tts.ts", before, "--review") == (
        f"{head}export const f = async (host: PluginRuntime) => {{ if (!{method}) "
        'throw new Error("This plugin needs a newer OpenClaw. Upgrade the host."); '
        f"return (await {method}(cfg))?.trim(); }};\n"
    )


def test_the_tts_hint_is_left_without_a_runtime_in_scope(openclaw):
    found = openclaw.check("tts.ts", f"{HINT}export async function f(cfg) {{ return buildTtsSystemPromptHint(cfg); }}")
    assert [each["fix"] for each in found] == [None, None]


def test_a_lost_comment_keeps_a_fix_off_save(openclaw):
    body = "api.registerMemoryPromptSection(/* cached */ build);\napi.registerMemoryRuntime(rt);"
    assert set(grades(openclaw, body)) == {"review"}


def test_a_likely_use_is_never_fixed_on_save(openclaw):
    text = 'export function wire(api) { api.on("deactivate", stop); }\n'
    assert openclaw.fixed("src/wire.js", text) == text
    assert "gateway_stop" in openclaw.fixed("src/wire.js", text, "--review")


def test_nothing_is_fixed_in_a_statement_that_does_not_parse(openclaw):
    text = in_register('api.on("deactivate", first);\napi.on("deactivate", (event => );')
    assert openclaw.fixed("index.ts", text) == text.replace("deactivate", "gateway_stop", 1)
