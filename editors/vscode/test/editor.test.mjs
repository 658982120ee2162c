// One user's session, in order. The folders are never trusted, so all of it runs in Restricted Mode.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, test } from "node:test";
import { eventually, Workbench } from "./workbench.mjs";

const plugin = (body) => `import type { OpenClawPluginApi } from "openclaw/plugin-sdk/core";

export default function register(api: OpenClawPluginApi) {
${body}
}
`;
const INDEX = plugin(`  const sessions = api.runtime.agent.session;

  api.on("message_received", async (event, ctx) => {
    api.logger.info("🦞 收到消息", sessions.getSessionEntry(ctx)?.sessionId);
  });`);
const HOOK = plugin(`  api.logger.info("🦞 再见"); api.on("deactivate", () => {});`);
const RESULT = `print("🦞 你好"); from plugin._types.result import Ok\n`;
const NOTIFIER = `class Notifier:
    def __init__(self, owner):
        self.owner = owner

    def tell(self):
        self.owner.push_message(content="hi")
`;
const GREETER = `from plugin.sdk.plugin import NekoPluginBase
from notifier import Notifier

class Greeter(NekoPluginBase):
    def start(self):
        Notifier(self).tell()
`;
const STORE = `import type { OpenClawPluginApi } from "openclaw/plugin-sdk/core";

export function label(api: OpenClawPluginApi, key: string) {
  return api.runtime.agent.session.getSessionEntry({ key })?.label;
}
`;
const CALLER = `import { label } from "./store.js";\n${plugin(`  api.on("message_sent", async ({ key }) => label(api, key).trim());`)}`;
const OWN = "from acme.client import fetch_user\nfetch_user(1)\n";
const PACK = `format = 1
name = "acme"
language = "python"

[[rule]]
id = "fetch-user"
symbol = "acme.client#fetch_user"
rename = "acme.users#get_user"
removed_after = 2027-03-31
fix = "safe"
message = "Use get_user."
`;
const CASES = [
  {
    name: "index.ts",
    before: INDEX,
    after: INDEX.replace("sessions.getSessionEntry(ctx)", "(await sessions.getSessionEntryAsync(ctx))"),
    message: /Supported until 2026-12-31 \(6 days left\)/,
    added: "getSessionEntryAsync(ctx)",
    word: "getSessionEntry",
  },
  {
    name: "main.py",
    before: RESULT,
    after: RESULT.replace("_types.result", "sdk.plugin"),
    message: /Removed|Deprecated/,
    added: "from plugin.sdk.plugin import Ok",
    word: "Ok",
  },
];
const MACHINE = { "lastcall.server.arguments": ["--today=2026-12-25"] };

const vscode = new Workbench();
const deadlines = () => vscode.page.getByRole("tree", { name: "Deadlines" });
const status = () => vscode.page.locator('.statusbar [id^="lastcall."]');
const firstAction = () => vscode.page.locator(".action-widget .monaco-list-row.focused").first();
const press = (keys) => vscode.page.keyboard.press(keys);
const onDisk = (name, text) => eventually(() => assert.equal(vscode.read(`greeter/${name}`), text));
const squiggles = (count) => eventually(async () => assert.equal(await vscode.squiggles().count(), count));

// Each step builds on the last, so the first failure ends the run.
let failed = false;
function step(title, body) {
  test(title, async (context) => {
    if (failed) return context.skip();
    try {
      await body();
    } catch (error) {
      failed = true;
      await vscode.screenshot("failure");
      throw error;
    }
  });
}

before(async () => {
  const files = {
    "package.json": { name: "greeter", openclaw: { extensions: ["./index.ts"], compat: { pluginApi: ">=2026.10.10" } } },
    "openclaw.plugin.json": { id: "greeter" },
    "plugin.toml": '[plugin]\nid = "greeter"\nentry = "main:Greeter"\n',
    "index.ts": INDEX,
    "hooks.ts": HOOK,
    "main.py": RESULT,
    // A folder may not trust its own packs or choose the server.
    ".vscode/settings.json": { "lastcall.trustedPacks": ["acme"], "lastcall.server.path": "/no/such/program" },
  };
  for (const [name, text] of Object.entries(files)) vscode.write(`greeter/${name}`, text);
  vscode.write("unrelated/package.json", { name: "unrelated" });
  vscode.write("unrelated/app.ts", 'bus.on("deactivate", stop);\n');
  await vscode.start(MACHINE);
  await vscode.openFolder("greeter");
});

after(() => vscode.stop());

step("the status bar and the Deadlines view know of files that were never opened", async () => {
  await status().getByText("1 due 2026-12-31 (6 days left)").click();
  await deadlines().getByText("index.ts:7").waitFor();
  const rows = await deadlines().locator(".label-name").allInnerTexts();
  const dated = rows.indexOf("2026-12-31 (6 days left)");
  assert.equal(rows[0], "Already removed");
  assert.ok(rows.includes("hooks.ts:4"));
  assert.deepEqual(rows.slice(dated + 1, dated + 3), ["openclaw/sync-get-session-entry", "index.ts:7"]);
  await vscode.page.locator(".statusbar").getByText("Restricted Mode").waitFor();

  await deadlines().getByText("hooks.ts:4").click();
  await vscode.page.locator(".statusbar").getByText("(12 selected)").waitFor();
  assert.match(await vscode.editorText(), /"deactivate"/);
});

step("the server is the one in the package, and has no Python on its PATH", () => {
  const [environment] = vscode.serverEnvironments();
  const folders = environment.find((entry) => entry.startsWith("PATH=")).slice(5).split(":");
  const programs = folders.filter(fs.existsSync).flatMap((folder) => fs.readdirSync(folder));
  assert.deepEqual(programs.filter((name) => name.startsWith("python")), []);
});

for (const { name, before, after, message, added, word } of CASES) {
  step(`${name}: squiggle, hover and quick fix`, async () => {
    await vscode.openFile(name);
    await status().click();
    await squiggles(1);
    const struck = vscode.page.locator(".editor-instance .squiggly-inline-deprecated");
    await eventually(async () => assert.equal((await struck.allInnerTexts()).join(""), word));

    const hover = vscode.page.locator(".monaco-hover:visible").filter({ hasText: added });
    await vscode.pressOnSquiggle(["Control+k", "Control+i"], hover);
    assert.match(await hover.innerText(), message);
    await vscode.screenshot(`hover-${name}`);

    await vscode.pressOnSquiggle(["Control+."], firstAction());
    await vscode.screenshot(`actions-${name}`);
    await press("Enter");
    await squiggles(0);
    await press("Control+s");
    await onDisk(name, after);

    await press("Control+z");
    await squiggles(1);
    await press("Control+s");
    await onDisk(name, before);
  });
}

step("the workspace is fixed through the refactor preview", async () => {
  await vscode.run("Lastcall: Fix the Workspace", "Safe fixes");
  const preview = vscode.page.locator(".bulk-edit-panel");
  await preview.getByText("gateway_stop").first().waitFor();
  await vscode.screenshot("preview");
  assert.equal(vscode.read("greeter/hooks.ts"), HOOK);
  await preview.getByRole("button", { name: "Apply" }).click();
  await onDisk("hooks.ts", HOOK.replace("deactivate", "gateway_stop"));
  for (const { name, after } of CASES) await onDisk(name, after);
  await status().waitFor({ state: "hidden" });
});

step("a command turns on fix on save, in both languages", async () => {
  await vscode.run("Lastcall: Turn On Fix on Save");
  await vscode.page.getByText("Lastcall now applies its safe fixes").first().waitFor();
  for (const { name, before, after } of CASES) {
    vscode.write(`greeter/${name}`, before);
    await vscode.openFile(name);
    await squiggles(1);
    await press("Control+End");
    await press("Enter");
    await press("Control+s");
    await onDisk(name, `${after}\n`);
  }
});

step("jedi and libcst work in the package: a call that only another file proves is fixed on save", async () => {
  vscode.write("greeter/greeter.py", GREETER);
  vscode.write("greeter/notifier.py", NOTIFIER);
  await vscode.openFile("notifier.py");
  await squiggles(1);
  await eventually(async () => {
    await press("Control+s");
    assert.equal(vscode.read("greeter/notifier.py"), NOTIFIER.replace('content="hi"', 'parts=[{"type": "text", "text": "hi"}]'));
  });
});

step("a quick fix carries an await into a file that is not open", async () => {
  vscode.write("greeter/caller.ts", CALLER);
  vscode.write("greeter/store.ts", STORE);
  await vscode.openFile("store.ts");
  await squiggles(1);
  await vscode.pressOnSquiggle(["Control+."], firstAction().getByText("async in 2 files"));
  await vscode.screenshot("chain");
  await press("Enter");
  await onDisk("caller.ts", CALLER.replace("label(api, key)", "(await label(api, key))"));
  await eventually(() => assert.match(vscode.read("greeter/store.ts"), /export async function label/));
});

step("a project's own pack reports at once, but its folder cannot let it fix on save", async () => {
  vscode.write("greeter/.lastcall/acme/pack.toml", PACK);
  vscode.write("greeter/own.py", OWN);
  await vscode.openFile("own.py");
  await squiggles(2);
  await press("Control+End");
  await press("Enter");
  await press("Control+s");
  await onDisk("own.py", `${OWN}\n`);

  await vscode.run("Lastcall: Fix This File");
  await eventually(async () => assert.match(await vscode.editorText(), /get_user\(1\)/));
  await press("Control+s");
});

step("a rule is explained, also after a restart", async () => {
  await vscode.run("Lastcall: Restart the Server");
  await vscode.run("Lastcall: Explain a Rule", "acme/fetch-user");
  const page = vscode.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await page.getByText("Use get_user.").waitFor();
  await vscode.screenshot("explain");
});

step("in an unrelated project nothing shows", async () => {
  await vscode.openFolder("unrelated");
  await vscode.openFile("app.ts");
  await vscode.run("Lastcall: Fix This File");
  await vscode.page.getByText("Lastcall has no safe fix for this file").first().waitFor();
  assert.deepEqual([await vscode.squiggles().count(), await status().count(), await deadlines().count()], [0, 0, 0]);
});

step("a server that cannot start says what to do", async () => {
  vscode.write("data/Machine/settings.json", { "lastcall.server.path": "/no/such/program" });
  await vscode.page.getByText("Correct the setting lastcall.server.path").first().waitFor();
  await vscode.screenshot("cannot-start");
});
