"""Plugins that the fix migrates. test_chains.py compares the text, and test_behaviour.py runs it."""

from fixes.chains.marked import STORE

LABEL = """
    export «async »function label(key: string): «Promise<»string«>» {
      return «(await »GET({ sessionKey: key })«)»?.sessionId ?? "none";
    }
    """

PLUGINS = {
    "declarations and arrow constants": """
        «async »function id(key: string): «Promise<»string | undefined«>» {
          return «(await »GET({ sessionKey: key })«)»?.sessionId;
        }
        const has = «async »(key: string): «Promise<»boolean«>» => !!«await »id(key);
        const upper = «async »function (key: string) { return «(await »id(key)«)»!.toUpperCase(); };
        const first = «async »<T extends string>(keys: T[]) => «await »upper(keys[0]);
        export «async »function run() {
          return [«await »has("a"), «await »has("missing") ? 1 : 2, `${«await »first(["b"])}`];
        }
        """,
    "type arguments and assertions after an operator": """
        «async »function read<T>(key: string) { return «await »GET({ sessionKey: key }) as T | undefined; }
        const store: unknown = null;
        const sessions = { «async »has(key: string) { return !!«await »read<object>(key); } };
        export async function run() {
          const size = 1 + «(await »read<{ updatedAt: number }>("a")«)»!.updatedAt;
          return [size, typeof «await »read<object>("b"), store ?? !«await »sessions!.has("a"), !await read<object>("a")];
        }
        """,
    "recursion": """
        «async »function depth(key: string): «Promise<»number«>» {
          return «await »GET({ sessionKey: key }) ? 1 + «await »deeper(key) : 0;
        }
        «async »function deeper(key: string): «Promise<»number«>» { return «await »depth(key.length > 2 ? "missing" : key + "x"); }
        const count = «async »function again(n: number): «Promise<»number«>» { return n ? «await »again(n - 1) + «await »depth("a") : 0; };
        export async function run() { return «await »count(2); }
        """,
    "a name that is shadowed": """
        «async »function read(key: string) { return «await »GET({ sessionKey: key }); }
        function other(read: (key: string) => number) { return read("a") + 1; }
        export async function run() { return [«await »read("a"), other((key) => key.length), { read: 1 }.read]; }
        """,
    "named, aliased, namespace and dynamic imports": {
        "store.ts": LABEL,
        "twin.ts": "export function label(key: string) { return key; }",
        "aliased.ts": """
            import { label as name } from "./store.js";
            import { label } from "./twin.js";
            export const both = «async »() => «await »name("a") + label("b");
            """,
        "main.ts": """
            import * as store from "./store.js";
            import { both } from "./aliased.js";
            export async function run() {
              const { label } = await import("./store.js");
              const late = await import("./store.js");
              return [«await »both(), «(await »store.label("b")«)».length, «await »store["label"]("c"), «await »label("d"), «await »late.label("e")];
            }
            """,
    },
    "default exports": {
        "one.ts": "export default «async »function (key: string) { return «await »GET({ sessionKey: key }); }",
        "two.ts": """
            import read from "./one.js";
            const two = «async »() => «await »read("b");
            export default two;
            """,
        "three.ts": 'import two from "./two.js";\nexport default «async »function three() { return «await »two(); }',
        "main.ts": 'import last from "./three.js";\nexport const run = «async »() => «(await »last()«)»?.sessionId;',
    },
    "re-exports": {
        "data/store.ts": LABEL,
        "data/index.ts": """
            export * from "./store.js";
            export { label as renamed, label as default } from "./store.js";
            export * as all from "./store.js";
            """,
        "relay.ts": 'import { label } from "./data/index.js";\nexport { label as relayed };',
        "main.ts": """
            import main, { all, label, renamed } from "./data/index.js";
            import { relayed } from "./relay.js";
            export «async »function run() {
              return [«await »main("a"), «await »all.label("b"), «await »label("c"), «await »renamed("d"), «await »relayed("e")].join();
            }
            """,
    },
    "methods": {
        "store.ts": """
            export class Store {
              #cache = new Map<string, string>();
              «async »#read(key: string) { return «await »GET({ sessionKey: key }); }
              private «async »id(key: string): «Promise<»string«>» { return «(await »this.#read(key)«)»?.sessionId ?? ""; }
              «async »get(key: string) { return this.#cache.get(key) ?? «await »this.id(key); }
              size = «async »(key: string) => «(await »this.get(key)«)».length;
              static «async »peek(key: string) { return «await »new this().get(key); }
              public static «async »twice() { return «await »this.peek("a") + «await »Store.peek("b"); }
            }
            export const shared = new Store();
            """,
        "main.ts": """
            import { shared, Store } from "./store.js";
            class Loud extends Store { «async »shout() { return «(await »super.get("a")«)».toUpperCase(); } }
            «async »function via(store: Store | undefined) { return store && «await »store.get("c"); }
            export «async »function run() {
              return [«await »shared.size("a"), «await »Store.twice(), «await »new Loud().shout(), «await »via(shared), new Map().get("a")];
            }
            """,
    },
    "an instance that another class keeps": """
        class Store { «async »get(key: string) { return «(await »GET({ sessionKey: key })«)»?.sessionId; } }
        class Service {
          private spare: Store;
          constructor(private readonly store: Store) { this.spare = store; }
          «async »describe() { return [«await »this.store.get("a"), «await »this.spare.get("b")]; }
        }
        export async function unused(all: { store: Store }) { return «await »all.store.get("c"); }
        export async function run() { return «await »new Service(new Store()).describe(); }
        """,
    "objects and factories": """
        const sessions = {
          «async »read(key: string) { return «await »GET({ sessionKey: key }); },
          id: «async »function (key: string) { return «(await »this.read(key)«)»?.sessionId; },
          plain: () => 1,
        };
        function create(prefix: string) { return { name: «async »(key: string) => prefix + «await »sessions.id(key) }; }
        «async »function use({ name }: ReturnType<typeof create>) { return «await »name("b"); }
        const wider = { ...sessions, «async »again() { return «await »this.read("c"); } };
        export async function run() { return [«await »wider.again(), «await »create("x").name("a"), «await »use(create("y")), sessions.plain()]; }
        """,
    "two calls that start at one place": """
        «async »function open(key: string) {
          const entry = «await »GET({ sessionKey: key });
          return { entry };
        }
        «async »function pair(n: number): «Promise<»string[]«>» { return n ? «await »pair(n - 1) : [String(«(await »open("a")«)».entry?.sessionId)]; }
        export async function run() { return «await Promise.all((await »pair(1)«)».map(«async »(key) => «(await »open(key)«)».entry)«)»; }
        """,
    "called at once, and through call": """
        «async »function read(this: void, key: string) { return «await »GET({ sessionKey: key }); }
        export «async »function run() {
          const level = «await »(«async »() => {
            try { return «(await »read("throws")«)»?.sessionId; } catch { return "caught"; }
          })();
          return [level, «await »read.call(undefined, "a"), «await »read.apply(undefined, ["b"])];
        }
        """,
    "map": {
        "store.ts": LABEL,
        "main.ts": """
            import { label } from "./store.js";
            export const gathered = () => Promise.all(["c"].map(label));
            export const nested = «async »() => Promise.all([«await Promise.all(»["d"].map(label)«)»]);
            export «async »function run() {
              const keys = ["a", "missing", "b"];
              const sizes = «await Promise.all(»keys.map(«async »(key) => { const parts = []; parts.push(«await »label(key)); return parts; })«)»;
              return [sizes, «(await Promise.all(»keys.map(label)«))».filter(Boolean).join()];
            }
            """,
    },
    "a function that returns a promise already": """
        «async »function typed(key: string): Promise<unknown> { return Promise.resolve(«await »GET({ sessionKey: key })); }
        «async »function untyped(key: string) { const entry = «await »GET({ sessionKey: key }); return later(entry); }
        async function later<T>(value: T) { return value; }
        export function run() { return Promise.all([typed("a").then(Boolean), untyped("b"), ...["c"].map(typed)]); }
        """,
    "types that are taken from the function": """
        «async »function read(key: string) { return «await »GET({ sessionKey: key }); }
        type Entry = «Awaited<»ReturnType<typeof read>«>»;
        type Key = Parameters<typeof read>[0];
        const idOf = (entry: Entry) => entry?.sessionId;
        export async function run(key: Key = "a") { return idOf(«await »read(key)); }
        """,
    "the top level of a module": """
        const start = «async »() => «await »GET({ sessionKey: "a" });
        const entry = «await »start();
        export const run = () => entry;
        """,
    "no semicolons": """
        const seen: string[] = []
        «async »function list(key: string) {
          const entry = «await »GET({ sessionKey: key })
          return [String(entry?.sessionId)]
        }
        export «async »function run() {
          const key = "a"
          «;(await »list(key)«)».forEach((id) => seen.push(id))
          «await »list(key)
          return seen
        }
        """,
    "callbacks that the host awaits": {
        "store.ts": LABEL,
        "hooks.ts": """
            import { label } from "./store.js";
            export «async »function onStart() { return «await »label("a"); }
            «async »function execute() { return «await »label("b"); }
            export const createHandler = (key: string) => «async »() => «await »label(key);
            export const named = { name: "named", execute };
            export const createTool = () => ({ name: "made", «async »execute() { return «await »label("c"); } });
            """,
        "index.ts": """
            import { createHandler, createTool, named, onStart } from "./hooks.js";
            import { label } from "./store.js";
            const HOOK = "agent_end";
            export default {
              register(api: OpenClawPluginApi) {
                api.on("gateway_start", onStart);
                api.on(HOOK, «async »() => ({ text: «await »label("d") }));
                api.on("session_end", «async »function () { return «await »api.runtime.agent.session.getSessionEntry«Async»({ sessionKey: "e" }); });
                const handler = createHandler("g");
                api.on("session_start", handler);
                api.registerTool(named);
                api.registerTool(createTool());
                api.registerTool(() => createTool());
                for (const tool of [createTool()]) api.registerTool(tool);
                api.registerCommand({ name: "who", handler: «async »() => «await »label("f") });
              },
            };
            """,
    },
    "chains that overlap": {
        "store.ts": f"""
            import {{ GET, readSessionUpdatedAt«Async» }} from "{STORE}";
            export «async »function id(key: string) {{ return «(await »GET({{ sessionKey: key }})«)»?.sessionId; }}
            export «async »function age(key: string) {{ return «await »readSessionUpdatedAt«Async»({{ sessionKey: key }}); }}
            export «async »function both(key: string): «Promise<»string«>» {{ return `${{«await »id(key)}} ${{«await »age(key)}} ${{«(await »GET({{ sessionKey: key }})«)»?.updatedAt}}`; }}
            """,
        "main.ts": """
            import { both, id } from "./store.js";
            export const run = «async »() => [«await »both("a"), «await »id("b"), «await »GET({ sessionKey: "c" })];
            """,
    },
    "CommonJS": {
        "store.cjs": f"""
            const {{ GET }} = require("{STORE}");
            /** @returns {{«Promise<»{{ sessionId: string }} | undefined«>»}} the entry */
            «async »function read(key) {{ return «await »GET({{ sessionKey: key }}); }}
            module.exports = {{ read }};
            """,
        "id.cjs": """
            const store = require("./store.cjs");
            exports.id = «async »(key) => «(await »store.read(key)«)».sessionId;
            exports.twice = «async »function (key) { return «await »exports.id(key) + «await »module.exports.id(key); };
            """,
        "whole.cjs": 'const { twice } = require("./id.cjs");\nmodule.exports = «async »() => «await »twice("a");',
        "main.js": 'import whole from "./whole.cjs";\nexport const run = «async »() => «(await »whole()«)».length;',
    },
}
