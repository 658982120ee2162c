"""A plugin's code reaches the SDK through what its entry hands on or stores."""

import pytest

READ = "agent.session.getSessionEntry(t)"
HOOK = 'on("deactivate", stop)'
SETTER = "let held: any;\nexport const keep = (value: any) => { held = value; };\nexport const host = () => held;"
KEEPS = 'import { keep } from "./src/held.js";\nexport default function register(a) { keep(a.runtime); }'
USE = f'import {{ host }} from "./held.js";\nhost().{READ};'
TYPE = 'import type { Host } from "./types.js";\n'


def evidence(project, files, checked="src/use.ts"):
    for name, content in files.items():
        project.write(name, content)
    return [found["evidence"] for found in project.findings(checked)]


@pytest.mark.parametrize(
    "held",
    [
        SETTER,
        "const state = { r: null };\nexport function keep(r) { state.r = r; }\nexport const host = () => state.r;",
        "export function keep(r) { (globalThis as any).__r = r; }\nexport const host = () => (globalThis as any).__r;",
        'const KEY = Symbol.for("acme"), g = globalThis as any;\n'
        "export function keep(r) { g[KEY] = r; }\nexport const host = () => globalThis[KEY];",
        "const state = (global.__acme ??= {});\nexport function keep(r) { state.r = r; }\nexport const host = () => state.r;",
    ],
)
def test_a_setter_keeps_the_runtime(openclaw, held):
    assert evidence(openclaw, {"index.ts": KEEPS, "src/held.ts": held, "src/use.ts": USE}) == ["proven"]


def test_a_setter_that_also_gets_something_else_proves_nothing(openclaw):
    files = {"index.ts": f"{KEEPS}\nkeep(other);", "src/held.ts": SETTER, "src/use.ts": USE}
    assert evidence(openclaw, files) == ["likely"]


@pytest.mark.parametrize(
    ("use", "expected"),
    [("globalThis.__host", ["proven"]), ("(globalThis as any)['__host']", ["proven"]), ("globalThis.__bus", [])],
)
def test_the_entry_puts_the_api_on_the_global_object(openclaw, use, expected):
    entry = "export default (a) => { globalThis.__host = a; };"
    assert evidence(openclaw, {"index.ts": entry, "src/use.ts": f"{use}.{HOOK};"}) == expected


def test_the_source_of_a_built_entry_is_read(openclaw):
    openclaw.write("package.json", '{"openclaw": {"extensions": ["./dist/index.js"]}}')
    files = {"dist/index.js": "", "src/index.ts": KEEPS.replace("/src", ""), "src/held.ts": SETTER, "src/use.ts": USE}
    assert evidence(openclaw, files) == ["proven"]


def test_the_entry_hands_the_api_to_a_class(openclaw):
    files = {
        "index.ts": 'import { Hooks } from "./src/use.js";\nexport default { register(a) { new Hooks(a).start(); } };',
        "src/use.ts": f"export class Hooks {{ constructor(private host) {{}} start() {{ this.host.{HOOK}; }} }}",
    }
    assert evidence(openclaw, files) == ["proven"]


@pytest.mark.parametrize(
    "declared", ["interface Host { on(name: string): void }", "type Host = { on: (name: string) => void }"]
)
@pytest.mark.parametrize(
    ("entry", "expected"),
    [("export default { register(a: Host) {} };", ["likely"]), ("export function listen(bus: Host) {}", [])],
)
def test_the_type_that_an_entry_gives_the_api_marks_it_elsewhere(openclaw, declared, entry, expected):
    files = {
        "index.ts": TYPE.replace("./", "./src/") + entry,
        "src/types.ts": f"export {declared}",
        "src/use.ts": f"{TYPE}export function wire(host: Host) {{ host.{HOOK}; }}",
    }
    assert evidence(openclaw, files) == expected
