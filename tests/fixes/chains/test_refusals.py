"""A chain that cannot be finished changes nothing, and says what is in its way."""

import json

import pytest

from fixes.chains import marked
from lastcall.model import Withheld
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace
from support.project import SDK

READ = "function read(key) { return GET(key); }\n"


def refusal(project, files, name):
    files = {name: marked.source(text) for name, text in files.items()}
    marked.write(project, files)
    assert project.run("fix", "--review").status == 1
    assert marked.read(project, files) == {name: marked.before(text) for name, text in files.items()}
    analysis = Workspace(Options()).analyse(project.root / name)
    withheld = analysis.fix([found for found in analysis.findings if found.symbol == "getSessionEntry"][-1])
    assert isinstance(withheld, Withheld)
    assert not analysis.problems
    return withheld


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("read(1);", "`register` returns a promise"),
        ('api.on("tool_result_persist", read);', "`tool_result_persist` hook"),
        ('api.on("before_message_write", (e) => read(e));', "`before_message_write` hook"),
        ('const hook = "tool_result_persist"; api.on(hook, () => read(1));', "`tool_result_persist` hook"),
        ('api.on("agent_end", read); api.on("tool_result_persist", read);', "`tool_result_persist` hook"),
        ("for (const hook of hooks) api.on(hook, () => read(1));", "only known when the plugin runs"),
        ("api.registerTool((ctx) => (read(ctx) ? tool : null));", "tool factory"),
        ("api.registerWebSearchProvider({ createTool: () => read(1) });", "tool factory"),
        ("api.registerSpeechProvider(() => read(1));", "provider factory"),
        ("api.registerSpeechProvider({ isConfigured: () => !!read(1) });", "add `isConfiguredAsync`"),
        ("api.registerProvider({ isConfigured: read });", "add `isConfiguredAsync`"),
        ("api.registerProvider({ resolveThinkingProfile() { return read(1); } });", "thinking profile"),
        ("api.registerProvider({ resolveExternalAuthProfiles: () => [read(1)] });", "list of profiles"),
        ("api.session.state.registerSessionExtension({ project: () => read(1) });", "`project`"),
        ("api.registerMemoryCapability({ promptBuilder: () => [read(1)] });", "registerMemoryPromptPreparation"),
        ("api.registerMemoryCapability({ flushPlanResolver: () => read(1) });", "flush plan"),
        (
            "api.runtime.agent.session.prepareSessionEntryPatch({ authority: { assertCurrent() { read(1); } } });",
            "commit guard",
        ),
        ("api.registerProvider({ normalizeModelId: () => read(1) });", "passed to `registerProvider`"),
        ("api.registerTool({ prepareArguments: () => read(1) });", "passed to `registerTool`"),
        ('bus.on("agent_end", () => read(1));', "passed as a value to `on`"),
    ],
)
def test_what_the_host_does_not_await(openclaw, code, reason):
    text = f"{READ}export default function register(api: OpenClawPluginApi) {{ {code} }}"
    assert reason in refusal(openclaw, {"index.ts": text}, "index.ts").reason


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (
            f'import {{ defineChannelPluginEntry as d }} from "{SDK}/core"; d({{ registerFull() {{ read(1); }} }});',
            "inside `register`",
        ),
        (
            f'import {{ runSqliteImmediateTransactionSync as t }} from "{SDK}/sqlite-runtime"; t(db, () => read(1));',
            "transaction",
        ),
        ("class A { constructor() { read(1); } }", "constructor"),
        ("function A() { this.a = read(1); } new A();", "constructor"),
        ("class A { get a() { return read(1); } }", "accessor"),
        ("class A { static get a() { return read(1); } }", "accessor"),
        ("const a = { set a(key) { read(key); } };", "accessor"),
        ("function* all() { yield read(1); }", "synchronous generator"),
        ("const a = { *all() { yield read(1); } };", "synchronous generator"),
        ("async function f(entry = read(1)) {}", "parameter default"),
        ("async function f() { return ({ entry = read(1) }) => entry; }", "parameter default"),
        ("async function f() { class A { entry = read(1); } }", "class field"),
        ("async function f() { class A { static { read(1); } } }", "static block"),
        ("namespace N { read(1); }", "namespace"),
        ("function has(key): key is string { return !!read(key); }", "type guard"),
        ("function need(key): asserts key { if (!read(key)) throw key; }", "type guard"),
        ("/** @returns {key is string} */\nfunction has(key) { return !!read(key); }", "type guard"),
        ("async function f() { return keys.filter((key) => read(key)); }", "predicate of `filter`"),
        ("async function f() { return keys.some(read); }", "predicate of `some`"),
        ("async function f() { keys.sort((a, b) => read(a).at - read(b).at); }", "comparator of `sort`"),
        ("async function f() { keys.forEach((key) => { read(key); }); }", "callback of `forEach`"),
        ("setTimeout(() => read(1));", "passed as a value to `setTimeout`"),
        ("function run(job) { return job(); } run(read);", "passed as a value to `run`"),
        ("const alias = read;", "stored as a value"),
        ("const table = { read }; async function f() { table.read(1); }", "stored as a value"),
        ("const all = [read];", "stored as a value"),
        ("const bound = read.bind(null);", "used as a value"),
        ("const pick = fast ? read : other;", "used as a value"),
        ("function make() { return () => read(1); }", "returned as a value"),
        ("globalThis.read = read;", "used as a value"),
        ("const text = read`key`;", "used as a value"),
        ("let f = () => read(1); f = other;", "more than once"),
        ("function f(a: string): string;\nfunction f(a) { return read(a); }", "more than once"),
        ("const a = { f() { return read(1); } }; a.f = other;", "replaced by another function"),
        ("type Reader = typeof read;", "lends its type"),
        ("const f: Reader = () => read(1);", "declared elsewhere"),
        ("const f = (() => read(1)) as Reader;", "declared elsewhere"),
        ("/** @type {Reader} */\nconst f = () => read(1);", "declared in a comment"),
        ("interface I { f(): unknown } class A implements I { f() { return read(1); } }", "declared elsewhere"),
        ("interface I { f(): unknown } const a: I = { f: () => read(1) };", "declared elsewhere"),
        ("interface I { f(): unknown } function make(): I { return { f: () => read(1) }; }", "declared elsewhere"),
        (
            "class A { f() { return read(1); } } function use(a: { f(): unknown }) {} use(new A());",
            "declared elsewhere",
        ),
        ("class A { f: Reader = () => read(1); }", "declared elsewhere"),
        ("class A { f(): unknown; f() { return read(1); } }", "more than once"),
        ("class B { g() { return this.f(); } } class A extends B { f() { return read(1); } }", "declared elsewhere"),
        ('import { B } from "lib"; class A extends B { f() { return read(1); } }', "declared elsewhere"),
        ("class A { f() { return read(1); } } class B extends A { f() { return 1; } }", "overridden"),
        ("class A { @memo f() { return read(1); } }", "decorator"),
        ("class A { toJSON() { return read(1); } }", "by the language itself"),
        ("class A { [Symbol.iterator]() { return read(1); } }", "used as a value"),
        ("class A { f() { return read(1); } } cache.set(1, new A());", "passed to `set`"),
        ("class A { f() { return read(1); } g() { use(this); } }", "passed to `use`"),
        ("class A { f() { return read(1); } async g(name) { this[name](); } }", "cannot be followed"),
        ("class A { private f() { return read(1); } async g(other) { other.f(); } }", "cannot be resolved"),
        ("class A { #f() { return read(1); } g() { return this.#f.bind(this); } }", "used as a value"),
        ("const a = { f: () => read(1) }; const { ...rest } = a;", "cannot be followed"),
        ("async function f() { return keys?.map((key) => read(key)); }", "may not give an array"),
        ("async function f() { return seen.keys().map(read).toArray(); }", "may not give an array"),
        ("async function f() { return new Uint8Array(2).map(read); }", "may not give an array"),
        ("async function f() { return Promise.allSettled(keys.map(read)); }", "promises are handled"),
        ("async function f() { let n = 0; return keys.map((key) => { read(key); return n++; }); }", "side effect"),
        ("async function f() { return keys.map((key) => { log(key); return read(key); }); }", "side effect"),
        (
            "let n = 0; const next = () => n++; async function f() { return keys.map((k) => [read(k), next()]); }",
            "side effect",
        ),
        (
            "function g(key) { return (cache[key] ??= read(key)); } async function f() { return keys.map(g); }",
            "side effect",
        ),
        ("function g() { if (read(1)) return fetch(url); } async function f() { g(); }", "may return a promise"),
        ("function g() { return send(read(1)); } async function f() { void g(); }", "may return a promise"),
        (
            "function g() { return send(read(1)); } async function f() { await Promise.race([g(), t]); }",
            "may return a promise",
        ),
        (
            "function g() { return send(read(1)); } async function f() { const p = g(); h(); await p; }",
            "may return a promise",
        ),
        ("function g() { return send(read(1)); } async function f() { await g(); g(); }", "may return a promise"),
        (
            "function g() { return send(read(1)); } async function f() { const p: Promise<X> = g(); }",
            "may return a promise",
        ),
        (
            "const g = () => send(read(1)); const limit = (p: Promise<X>) => race(p); async function f() { limit(g()); }",
            "may return a promise",
        ),
        (
            "const g = () => send(read(1)); const limit = (p) => Promise.race([p, t]); async function f() { limit(g()); }",
            "may return a promise",
        ),
        ("namespace N { export function f() { return read(1); } }", "used as a value"),
        ("export = read;", "used as a value"),
        ("@Injectable() class A { f() { return read(1); } }", "cannot be followed"),
        ("const a = { f: () => read(1), g }; function g() { return this.f(); }", "cannot be resolved"),
        ("const a = { 0: { f: () => read(1) } }; a[0].f();", "cannot be followed"),
        ("async function f() { read(1) +; }", "does not parse"),
    ],
)
def test_what_cannot_await(openclaw, code, reason):
    assert reason in refusal(openclaw, {"a.ts": READ + code}, "a.ts").reason


CALLER = 'import { read } from "./store.js";\nexport const run = async () => read(1);'


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "never imports"),
        ({"main.ts": 'import { other } from "./store.js";'}, "never called"),
        ({"main.ts": CALLER, "index.ts": 'export { read } from "./store.js";'}, "exported by the package"),
        ({"main.ts": CALLER, "index.ts": 'export * from "./store.js";'}, "exported by the package"),
        ({"main.ts": CALLER, "api.ts": 'export * as all from "./store.js";'}, "never imports"),
        ({"main.ts": CALLER, "b.ts": 'import * as all from "./store.js"; use(all);'}, "passed to `use`"),
        ({"main.ts": CALLER, "b.ts": 'import * as all from "./store.js"; all[name]();'}, "cannot be followed"),
        ({"main.ts": CALLER, "b.ts": 'import { read } from "#store"; read(1);'}, "cannot be resolved"),
        ({"main.ts": CALLER, "b.ts": 'import { read } from "@acme/src/store"; read(1);'}, "cannot be resolved"),
        ({"main.ts": CALLER, "b.ts": 'export * from "~/store";'}, "cannot be resolved"),
        ({"main.ts": CALLER, "b.ts": 'import { read } from "acme"; read(1);'}, "cannot be resolved"),
        ({"main.ts": CALLER, "b.ts": "const all = await import(path); all.read(1);"}, "cannot be resolved"),
        ({"main.ts": CALLER, "b.ts": 'lazy({ specifier: "./store.js", exportName: "read" });'}, "cannot be resolved"),
        (
            {"main.ts": CALLER, "b.ts": 'import("./store.js").then((all) => all.read(1));'},
            "passed as a value to `then`",
        ),
        ({"main.ts": CALLER, "b.cjs": 'require("./store.js").read(1);'}, "no ES module"),
        ({"main.ts": CALLER, "store.d.ts": "export function read(key: string): unknown;"}, "declared elsewhere"),
        ({"main.ts": CALLER, "b.tsx": 'import { read as Read } from "./store.js"; <Read />;'}, "used as a value"),
    ],
)
def test_callers_out_of_reach(openclaw, files, reason):
    assert reason in refusal(openclaw, {"store.ts": f"export {READ}", **files}, "store.ts").reason


@pytest.mark.parametrize(
    "offer",
    [
        {"main": "dist/store.js"},
        {"exports": {"./db": {"types": "./dist/store.d.ts"}}},
        {"exports": {"./*": "./dist/*.js"}},
    ],
)
def test_a_file_that_the_package_offers(openclaw, offer):
    openclaw.write("package.json", json.dumps(json.loads(openclaw.read("package.json")) | offer))
    withheld = refusal(openclaw, {"src/store.ts": f"export {READ}", "src/main.ts": CALLER}, "src/store.ts")
    assert "exported by the package" in withheld.reason


def test_an_export_outside_any_plugin(project):
    assert "no manifest" in refusal(project, {"store.ts": f"export {READ}", "main.ts": CALLER}, "store.ts").reason


def test_the_places_lead_from_the_call_to_the_blocker(openclaw):
    files = {
        "store.ts": f"export {READ}",
        "main.ts": 'import { read } from "./store.js";\nconst has = (key) => !!read(key);\n\nkeys.filter(has);',
    }
    places = refusal(openclaw, files, "store.ts").places
    assert [(place.path.name, place.text.line_of(place.span.start) + 1, place.label) for place in places] == [
        ("store.ts", 2, "`getSessionEntry`"),
        ("store.ts", 2, "`read`"),
        ("main.ts", 2, "`has`"),
        ("main.ts", 4, "used here"),
    ]
