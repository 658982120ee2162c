"""How a value is traced to the SDK: proven, likely or silent."""

import pytest

from support.project import SDK

HOOK = 'on("deactivate", stop)'
READ = "agent.session.getSessionEntry(t)"
TYPES = f'import type {{ OpenClawPluginApi, PluginRuntime }} from "{SDK}/core";\n'
STORE = f"{SDK}/session-store-runtime"


def evidence(project, name, text):
    return [found["evidence"] for found in project.check(name, text)]


@pytest.mark.parametrize(
    "text",
    [
        f"export default function (host) {{ host.{HOOK}; }}",
        f"export default (host) => host.{HOOK};",
        f"module.exports = function (host) {{ host.{HOOK}; }};",
        f"module.exports = {{ register(host) {{ host.{HOOK}; }} }};",
        f"export default {{ register: (host) => {{ host.{HOOK}; }} }};",
        f"export function register(host) {{ host.{HOOK}; }}",
        f"function register(host) {{ host.{HOOK}; }}\nexport default {{ id: 'a', register }};",
        f"const plugin = {{ register(host) {{ host.{HOOK}; }} }};\nexport default plugin;",
        f"const plugin = {{ register(host) {{ host.{HOOK}; }} }};\nexport {{ plugin as default }};",
        f"export default {{ register({{ on }}) {{ {HOOK}; }} }};",
        f"function wire(x) {{ x.{HOOK}; }}\nexport default (host) => wire(host);",
        f"export default (host) => {{ const same = host; same?.{HOOK}; }};",
        f"export default (host) => {{ (host as any).{HOOK}; }};",
        'export default (host) => host["on"]("deactivate", stop);',
        "export default (host) => host.on(`deactivate`, stop);",
        "export default (host) => host.on?.('deactivate' as any, stop);",
        'const NAME = "deactivate";\nexport default (host) => host.on(NAME, stop);',
        f"class Life {{ constructor(private host) {{}} run() {{ this.host.{HOOK}; }} }}\nexport default (a) => new Life(a);",
    ],
)
def test_entry_shapes_are_proven(openclaw, text):
    assert evidence(openclaw, "index.ts", text) == ["proven"]


@pytest.mark.parametrize(
    "text",
    [
        f'import {{ definePluginEntry }} from "{SDK}/plugin-entry";\ndefinePluginEntry({{ register(a) {{ a.{HOOK}; }} }});',
        f'import {{ definePluginEntry as d }} from "{SDK}/core";\nd({{ register: (a) => a.{HOOK} }});',
        f'import * as sdk from "{SDK}/channel-core";\nsdk.defineChannelPluginEntry({{ registerFull(a) {{ a.{HOOK}; }} }});',
        f'import {{ defineChannelPluginEntry }} from "{SDK}/core";\ndefineChannelPluginEntry({{ setRuntime(r) {{ r.{READ}; }} }});',
        f'import {{ defineFeaturePlugin }} from "{SDK}/feature-plugin";\ndefineFeaturePlugin({{ setup(a) {{ a.{HOOK}; }} }});',
        f'import {{ defineToolPlugin }} from "{SDK}/tool-plugin";\n'
        f"defineToolPlugin({{ tools: (tool) => [tool({{ execute(p, c, context) {{ context.api.runtime.{READ}; }} }})] }});",
        f"{TYPES}function f(a: OpenClawPluginApi) {{ a.{HOOK}; }}",
        f"{TYPES}function f(r: OpenClawPluginApi['runtime']) {{ r.{READ}; }}",
        f"{TYPES}function f({{ r }}: {{ r: PluginRuntime }}) {{ r.{READ}; }}",
        f"{TYPES}interface P {{ r?: PluginRuntime }}\nfunction f(p: P) {{ p.r!.{READ}; }}",
        f"{TYPES}function f(r: Pick<PluginRuntime, 'agent'> | undefined) {{ r?.{READ}; }}",
        f"{TYPES}let r: PluginRuntime | null = null;\nconst get = () => r;\nget().{READ};",
        f"{TYPES}class A {{ r: PluginRuntime; f() {{ this.r.{READ}; }} }}",
        f"{TYPES}function f(r: PluginRuntime) {{ const {{ agent: {{ session: s }} }} = r; s.getSessionEntry(t); }}",
        f'function f(a: import("{SDK}/core").OpenClawPluginApi) {{ a.{HOOK}; }}',
        f'import * as store from "{STORE}";\nstore.getSessionEntry(t);',
        f'require("{STORE}").getSessionEntry(t);',
        f'const store = await import("{STORE}");\nstore.getSessionEntry(t);',
        f'import store = require("{STORE}");\nstore.getSessionEntry(t);',
        f'import("{STORE}").then((store) => store.getSessionEntry(t));',
        f'export {{ getSessionEntry as read }} from "{STORE}";',
    ],
)
def test_imports_and_types_are_proven(openclaw, text):
    assert evidence(openclaw, "src/other.ts", text) == ["proven"]


@pytest.mark.parametrize(
    "text",
    [
        f'/** @param {{import("{SDK}/core").OpenClawPluginApi}} host */\nexport function wire(host) {{ host.{HOOK}; }}',
        f'/** @type {{import("{SDK}/core").PluginRuntime | null}} */\nlet r = null;\nexport const f = () => r.{READ};',
        f'/** @typedef {{import("{SDK}/core").OpenClawPluginApi}} Api */\n/** @param {{Api}} host */\nexport const f = (host) => host.{HOOK};',
        f'/** @import {{ OpenClawPluginApi }} from "{SDK}/core" */\n/** @param {{OpenClawPluginApi}} host */\nexport const f = (host) => host.{HOOK};',
    ],
)
def test_jsdoc_types_are_proven(openclaw, text):
    assert evidence(openclaw, "src/other.js", text) == ["proven"]


@pytest.mark.parametrize(
    "text",
    [
        "export const f = (x) => x.channel.session.readSessionUpdatedAt(t);",
        f"export const f = (x) => x.{READ};",
        f"export function wire(api) {{ api.{HOOK}; }}",
        "export default (api) => api.registerService({ id, start: (x) => x.core.channel.session.readSessionUpdatedAt(t) });",
        "export const f = (x: any) => x.registerMemoryRuntime(r);",
        'export const provider = { id: "a", label: "A", auth: [], isBinaryThinking: () => true };',
    ],
)
def test_distinctive_names_are_likely(openclaw, text):
    assert evidence(openclaw, "src/other.ts", text) == ["likely"]


@pytest.mark.parametrize(
    "text",
    [
        f'import {{ EventEmitter }} from "node:events";\n{TYPES}const bus = new EventEmitter();\nbus.{HOOK};',
        f"export function wire(socket) {{ socket.{HOOK}; }}",
        f"{TYPES}function f(api: OpenClawPluginApi) {{ buses.forEach((api: Bus) => api.{HOOK}); }}\nclass Bus {{ on() {{}} }}",
        f"{TYPES}function f(api: OpenClawPluginApi) {{ api.registerHook('deactivate', stop, {{ name }}); }}",
        "export function deactivate() {}",
        f"{TYPES}function f(api: OpenClawPluginApi) {{ /* api.{HOOK} */ log('api.{HOOK}'); }}",
        f"{TYPES}const fake = {{ agent: {{ session: {{ getSessionEntry() {{}} }} }} }} as PluginRuntime;",
        f'import {{ client }} from "another-sdk";\nclient.{READ};',
        "function getSessionEntry(t) {}\ngetSessionEntry(t);",
        "export const f = (x) => [x.flow, x.set(1), x.getSessionEntry(t)];",
    ],
)
def test_look_alikes_are_silent(openclaw, text):
    assert evidence(openclaw, "src/other.ts", text) == []


def test_names_alone_count_in_no_project_but_not_in_an_unrelated_one(project):
    text = "x.channel.session.readSessionUpdatedAt(t);\n"
    assert evidence(project, "snippet.js", text) == []
    (project.root / ".git").rmdir()
    assert evidence(project, "snippet.js", text) == ["likely"]


GETTER = f"{TYPES}let r: PluginRuntime;\nexport function getRuntime() {{ return r; }}\n"
STORED = (
    f'import {{ createPluginRuntimeStore }} from "{SDK}/runtime-store";\n'
    'const { getRuntime: getAcme } = createPluginRuntimeStore("no runtime");\nexport { getAcme };\n'
)


@pytest.mark.parametrize(
    ("files", "text"),
    [
        ({"src/rt.ts": GETTER}, f'import {{ getRuntime }} from "./rt.js";\ngetRuntime().{READ};'),
        ({"src/rt/index.ts": GETTER}, f'import * as rt from "./rt";\nrt.getRuntime().{READ};'),
        ({"src/rt.ts": STORED}, f'import {{ getAcme }} from "./rt.js";\nconst core = getAcme();\ncore.{READ};'),
        (
            {"src/rt.ts": GETTER, "src/all.ts": 'export * from "./rt.js";'},
            f'import {{ getRuntime }} from "./all.js";\nfunction f(r: ReturnType<typeof getRuntime>) {{ r.{READ}; }}',
        ),
        (
            {"api.ts": f'export type {{ OpenClawPluginApi as Api }} from "{SDK}/core";'},
            f'import type {{ Api }} from "../api.js";\nfunction f(host: Api) {{ host.{HOOK}; }}',
        ),
        (
            {"src/types.ts": f"{TYPES}export type Target = {{ core: PluginRuntime }};"},
            f'import type {{ Target }} from "./types";\nfunction f(target: Target) {{ target.core.{READ}; }}',
        ),
        (
            {
                "src/rt.ts": GETTER,
                "tsconfig.json": '{ // aliases\n"compilerOptions": {"paths": {"@/*": ["./src/*"]}},}',
            },
            f'import {{ getRuntime }} from "@/rt";\ngetRuntime().{READ};',
        ),
        (
            {"src/rt.cjs": f'exports.store = require("{STORE}");'},
            'const { store } = require("./rt.cjs");\nstore.getSessionEntry(t);',
        ),
        (
            {"src/names.ts": 'export const STOP = "deactivate";'},
            f'{TYPES}import {{ STOP }} from "./names.js";\nfunction f(a: OpenClawPluginApi) {{ a.on(STOP, stop); }}',
        ),
    ],
)
def test_other_files_prove_a_use(openclaw, files, text):
    for name, content in files.items():
        openclaw.write(name, content)
    assert evidence(openclaw, "src/use.ts", text) == ["proven"]


def test_another_file_can_also_clear_a_use(openclaw):
    openclaw.write("src/rt.ts", "export const core = { agent: { session: { getSessionEntry(t) {} } } };")
    assert evidence(openclaw, "src/use.ts", f'import {{ core }} from "./rt.js";\ncore.{READ};') == []


def test_files_that_import_each_other_end(openclaw):
    openclaw.write("src/a.ts", 'export * from "./b.js";')
    openclaw.write("src/b.ts", 'export * from "./a.js";')
    assert evidence(openclaw, "src/use.ts", f'import {{ core }} from "./a.js";\ncore.{READ};') == ["likely"]


def test_a_bundle_with_many_names_is_traced_like_a_small_file(openclaw):
    hops = "".join(f"const host{n} = api;\nhost{n}.on('deactivate', xhost{n}, host{n}x);\n" for n in range(300))
    assert evidence(openclaw, "index.ts", f"export default (api) => {{\n{hops}}};") == ["proven"] * 300
