// Each story is one user's session in a folder of its own. All of it runs in Restricted Mode, until the last story trusts its folder.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { after, before } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { eventually, Workbench } from "./workbench.mjs";

const plugin = (body) => `import type { OpenClawPluginApi } from "openclaw/plugin-sdk/core";

export default function register(api: OpenClawPluginApi) {
${body}
}
`;
const PACKAGE = { name: "greeter", openclaw: { extensions: ["./index.ts"], compat: { pluginApi: ">=2026.10.10" } } };
const MANIFEST = { id: "greeter", activation: { onStartup: true } };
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
const CALLER = `import { label } from "./store.js";\n${plugin(`  api.on("message_sent", async ({ key }) => label(api, key).trim());\n  api.on("deactivate", () => {});`)}`;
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
const LIBRARY = `import warnings

def fetch():
    warnings.warn("fetch is deprecated, and will be removed in 3.0.", DeprecationWarning, stacklevel=2)
`;
const STAND_IN = `const vscode = require("vscode");
exports.activate = () => {
  const changed = new vscode.EventEmitter();
  let name = "first";
  vscode.commands.registerCommand("python.choose", () => changed.fire((name = "second")));
  const getActiveEnvironmentPath = (folder) => ({ path: folder.fsPath + "/../" + name + "/bin/python" });
  return { environments: { getActiveEnvironmentPath, onDidChangeActiveEnvironmentPath: changed.event } };
};
`;

const vscode = new Workbench();
const deadlines = () => vscode.page.getByRole("tree", { name: "Deadlines" });
const status = () => vscode.page.locator('.statusbar [id^="lastcall."]');
const firstAction = () => vscode.page.locator(".action-widget .monaco-list-row.focused").first();
const press = (keys) => vscode.page.keyboard.press(keys);
const squiggles = (count) => eventually(async () => assert.equal(await vscode.squiggles().count(), count));
const problems = (count) =>
  eventually(async () => {
    const numbers = (await vscode.page.locator('[id="status.problems"]').innerText()).match(/\d+/g);
    assert.equal(numbers.reduce((sum, each) => sum + Number(each), 0), count);
  });

let folder;

/** Also waits for the save to end, since VS Code takes an undo before then for saved. */
async function onDisk(name, text) {
  await eventually(() => assert.equal(vscode.read(`${folder}/${name}`), text));
  await vscode.page.locator(`.tab.dirty[data-resource-name="${name}"]`).waitFor({ state: "detached" });
}

async function save(name, text) {
  await press("Control+s");
  await onDisk(name, text);
}

const preview = () => vscode.page.locator(".bulk-edit-panel");

/** The preview draws only the rows that fit, so this scrolls down to the one that is wanted. */
async function untick(text) {
  const rows = preview().locator(".monaco-list-row");
  const box = rows.filter({ hasText: text }).last().locator("input");
  await rows.first().waitFor();
  await eventually(async () => {
    if (!(await box.count())) await preview().locator(".monaco-list").press("ArrowDown");
    assert.ok(await box.count());
  });
  await box.click();
}

async function previewFixes() {
  await vscode.run("Lastcall: Fix the Workspace", "Safe fixes and those that need review");
}

async function whileStopped(id, action) {
  process.kill(id, "SIGSTOP");
  try {
    await action();
  } finally {
    process.kill(id, "SIGCONT");
  }
}

/** Returns once the extension has said so, and clears the notification. */
async function told(text) {
  await vscode.notification(text).waitFor();
  await vscode.run("Notifications: Clear All Notifications");
}

async function open(name, files) {
  folder = name;
  for (const [file, text] of Object.entries(files)) vscode.write(`${name}/${file}`, text);
  await vscode.openFolder(name);
}

before(() => {
  // It has the Python extension's name, and the part of its API that Lastcall uses.
  vscode.write("extensions/ms-python.python-1.0.0/main.js", STAND_IN);
  vscode.write("extensions/ms-python.python-1.0.0/package.json", {
    ...{ publisher: "ms-python", name: "python", version: "1.0.0", engines: { vscode: "^1.91.0" }, main: "main.js" },
    activationEvents: ["onLanguage:python"],
    capabilities: { untrustedWorkspaces: { supported: true } },
    contributes: { commands: [{ command: "python.choose", title: "Choose the Second Interpreter" }] },
  });
  return vscode.start({ "lastcall.server.arguments": ["--today=2026-12-25"] });
});

after(() => vscode.stop());

vscode.story("a plugin", (step) => {
  before(async () => {
    const files = {
      "package.json": PACKAGE,
      "openclaw.plugin.json": MANIFEST,
      "plugin.toml": '[plugin]\nid = "greeter"\nentry = "main:Greeter"\n',
      "index.ts": INDEX,
      "hooks.ts": HOOK,
      "main.py": RESULT,
      // A folder may not trust its own packs or choose the server.
      ".vscode/settings.json": { "lastcall.trustedPacks": ["acme"], "lastcall.server.path": "/no/such/program", "[python]": { "lastcall.fixOnSave": false } },
    };
    await open("greeter", files);
  });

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
    const environment = fs.readFileSync(`/proc/${vscode.servers()[0]}/environ`, "utf8").split("\0");
    const folders = environment.find((entry) => entry.startsWith("PATH=")).slice(5).split(":");
    const programs = folders.filter(fs.existsSync).flatMap((folder) => fs.readdirSync(folder));
    assert.deepEqual(programs.filter((name) => name.startsWith("python")), []);
  });

  step("the package has an icon, and the licences of what it holds", () => {
    const folder = `extensions/${fs.readdirSync(vscode.path("extensions")).find((name) => name.startsWith("lastcall."))}`;
    assert.ok(vscode.read(`${folder}/${JSON.parse(vscode.read(`${folder}/package.json`)).icon}`).includes("PNG"));
    const notices = vscode.read(`${folder}/THIRD-PARTY-NOTICES.txt`);
    for (const name of ["vscode-languageclient", "Python", "jedi", "libcst", "pygls", "tree-sitter"]) {
      assert.match(notices, new RegExp(`^======== ${name} [\\d.]+\\n\\n(?!=)`, "m"));
    }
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

  step("the workspace is fixed through the refactor preview, after a try that is cancelled", async () => {
    await vscode.page.evaluate(() => {
      const check = () => (window.lostStatus ||= !document.querySelector('.statusbar [id^="lastcall."]'));
      new MutationObserver(check).observe(document.querySelector(".statusbar"), { childList: true, subtree: true });
    });
    await whileStopped(Number(vscode.servers()[0]), async () => {
      await vscode.run("Lastcall: Fix the Workspace", "Safe fixes");
      await vscode.notification("working out the fixes").getByRole("button", { name: "Cancel" }).click();
    });
    await vscode.run("Lastcall: Fix the Workspace", "Safe fixes");
    await preview().getByText("gateway_stop").first().waitFor();
    await vscode.screenshot("preview");
    assert.equal(await vscode.page.locator(".monaco-dialog-box").count(), 0);
    assert.equal(vscode.read("greeter/hooks.ts"), HOOK);
    assert.ok(!(await vscode.page.evaluate(() => window.lostStatus)));
    await preview().getByRole("button", { name: "Apply" }).click();
    await onDisk("hooks.ts", HOOK.replace("deactivate", "gateway_stop"));
    for (const { name, after } of CASES) await onDisk(name, after);
    await status().waitFor({ state: "hidden" });
  });

  step("a command turns on fix on save, in both languages", async () => {
    await vscode.run("Lastcall: Turn On Fix on Save");
    await vscode.notification("still off for [python]").getByRole("button", { name: "Turn It On There Too" }).click();
    await vscode.page.getByText("Lastcall now applies its safe fixes").first().waitFor();
    for (const { name, before, after } of CASES) {
      vscode.write(`greeter/${name}`, before);
      await vscode.openFile(name);
      await squiggles(1);
      await press("Control+End");
      await press("Enter");
      await save(name, `${after}\n`);
    }
  });

  step("a save that the extension host misses is fixed on disk all the same", async () => {
    await vscode.run("Notifications: Clear All Notifications");
    await vscode.openFile("main.py");
    await press("Control+End");
    await vscode.page.keyboard.insertText(RESULT.replace("Ok", "Err"));
    await squiggles(1);
    const host = Number(fs.readFileSync(`/proc/${vscode.servers()[0]}/stat`, "utf8").split(") ")[1].split(" ")[1]);
    await whileStopped(host, async () => {
      await press("Control+s");
      await eventually(() => assert.match(vscode.read("greeter/main.py"), /_types.result import Err/));
    });
    await onDisk("main.py", `${CASES[1].after.replace("Ok", "Ok, Err")}\n${RESULT.split(";")[0]}\n`);
  });

  step("jedi and libcst work in the package: a call that only another file proves is fixed on save", async () => {
    vscode.write("greeter/greeter.py", GREETER);
    vscode.write("greeter/notifier.py", NOTIFIER);
    await vscode.openFile("notifier.py");
    await squiggles(1);
    // The squiggle comes before jedi's proof, and a save fixes nothing until then.
    await eventually(async () => {
      await press("Control+s");
      await pause(1000);
      assert.doesNotMatch(await vscode.editorText(), /content=/);
    });
    await onDisk("notifier.py", NOTIFIER.replace('content="hi"', 'parts=[{"type": "text", "text": "hi"}]'));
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
});

vscode.story("fixes across files", (step) => {
  const awaited = CALLER.replace("label(api, key)", "(await label(api, key))");
  const onSave = { "lastcall.fixOnSave": true, "editor.codeActionsOnSave": { "source.fixAll": "explicit" } };
  const files = { "package.json": PACKAGE, "openclaw.plugin.json": MANIFEST, "index.ts": CALLER, "store.ts": STORE };
  const size = () => vscode.page.viewportSize();
  before(async () => {
    // The preview draws only the rows that fit.
    await vscode.page.setViewportSize({ ...size(), height: size().height * 2 });
    await open("chain", { ...files, ".vscode/settings.json": onSave });
  });
  after(() => vscode.page.setViewportSize({ ...size(), height: size().height / 2 }));

  step("with fix on save, a quick fix applies its chain alone, and one undo takes it back", async () => {
    await vscode.openFile("store.ts");
    await squiggles(1);
    await vscode.pressOnSquiggle(["Control+."], firstAction().getByText("async in 2 files"));
    await vscode.screenshot("chain");
    await press("Enter");
    await onDisk("store.ts", STORE.replace("function", "async function").replace(/api\..*\)/, "(await api.runtime.agent.session.getSessionEntryAsync({ key }))"));
    await onDisk("index.ts", awaited);

    await press("Control+z");
    await squiggles(1);
    await vscode.openFile("index.ts");
    await eventually(async () => assert.doesNotMatch(await vscode.editorText(), /await/));
    await save("index.ts", CALLER.replace("deactivate", "gateway_stop"));
    await vscode.openFile("store.ts");
    await press("Control+s");
    await onDisk("store.ts", STORE);
  });

  step("a fix that is partly unticked is left out whole, also in a second preview", async () => {
    vscode.write("chain/.lastcall/acme/pack.toml", PACK);
    vscode.write("chain/own.py", OWN);
    vscode.write("chain/hooks.ts", HOOK);
    await problems(4);
    await previewFixes();
    await preview().getByText("gateway_stop").first().waitFor();
    await previewFixes();
    await vscode.page.getByRole("button", { name: "Continue" }).click();
    await untick("index.ts");
    await untick("(1)");
    await vscode.screenshot("unticked");
    await preview().getByRole("button", { name: "Apply" }).click();
    await told(/was left out: it works only whole, and the change at .*index.ts:5/);
    await onDisk("hooks.ts", HOOK.replace("deactivate", "gateway_stop"));
    await onDisk("store.ts", STORE);
    await onDisk("own.py", OWN);
    vscode.write("chain/own.py", "");
    await problems(1);
  });

  step("a chain with a caller that VS Code holds read-only is left out whole", async () => {
    vscode.write("chain/.vscode/settings.json", { ...onSave, "files.readonlyInclude": { "**/index.ts": true } });
    const lock = vscode.page.locator('.tab[data-resource-name="index.ts"] [class*="monaco-decoration"]');
    await lock.waitFor();
    await vscode.openFile("store.ts");
    await vscode.pressOnSquiggle(["Control+."], firstAction().getByText("async in 2 files"));
    await press("Enter");
    await told("index.ts cannot be saved");
    await onDisk("store.ts", STORE);
    vscode.write("chain/.vscode/settings.json", onSave);
    await lock.waitFor({ state: "detached" });
  });

  step("an unticked edit beside a chain is no matter, and a caller that is put back keeps a problem", async () => {
    vscode.write("chain/index.ts", CALLER);
    await problems(2);
    await previewFixes();
    await untick("gateway_stop");
    await preview().getByRole("button", { name: "Apply" }).click();
    await onDisk("index.ts", awaited);
    assert.equal(await vscode.notification("left out").count(), 0);

    vscode.write("chain/index.ts", CALLER);
    await vscode.openFile("index.ts");
    await problems(2);
    vscode.write("chain/index.ts", awaited.replace("deactivate", "gateway_stop"));
    await problems(0);
  });

  step("a file that is renamed or deleted while it is open leaves no problems behind", async () => {
    vscode.write("chain/old.ts", HOOK);
    await vscode.openFile("old.ts");
    await problems(1);
    await vscode.page.locator(".explorer-folders-view").getByRole("treeitem", { name: "old.ts" }).click();
    await press("F2");
    await vscode.page.locator(".explorer-folders-view input").fill("new.ts");
    await press("Enter");
    await vscode.run("Lastcall: Show Deadlines");
    await deadlines().getByText("new.ts:4").click();
    await problems(1);

    fs.rmSync(vscode.path("chain/new.ts"));
    await vscode.run("View: Close Editor");
    await problems(0);
    await vscode.page.getByText("Lastcall finds no deprecated uses").waitFor();
  });
});

vscode.story("a library", (step) => {
  const cell = (source) => ({ cell_type: "code", source, metadata: {}, outputs: [], execution_count: null });
  const notebook = { cells: [cell("import acme"), cell("%time x = 1\nacme.fetch()")], nbformat: 4, nbformat_minor: 2 };
  const row = (text) => deadlines().getByRole("treeitem").filter({ hasText: text });
  const packages = "second/lib/python3.12/site-packages";

  const asked = [];
  let wasCut = false;
  // The archive of 3.5 never comes whole.
  const index = http.createServer(({ url }, response) => {
    asked.push(url);
    if (url.includes("3.5")) {
      response.on("close", () => (wasCut = true));
      response.writeHead(200, { "Content-Length": 4e6 }).write(Buffer.alloc(2e6));
    } else if (url.endsWith(".tar.gz")) {
      response.end(execFileSync("tar", ["-cz", "acme-4.0"], { cwd: vscode.home }));
    } else {
      const links = ["3.5", "4.0"].map((version) => `<a href="/acme-${version}.tar.gz">acme-${version}.tar.gz</a>`);
      response.writeHead(200, { "Content-Type": "text/html" }).end(links.join(""));
    }
  });
  after(() => index.close().closeAllConnections());

  before(async () => {
    await once(index.listen(0, "127.0.0.1"), "listening");
    vscode.write(".config/pip/pip.conf", `[global]\nindex-url = http://127.0.0.1:${index.address().port}/simple\n`);
    vscode.write("acme-4.0/PKG-INFO", "Name: acme\nVersion: 4.0\n");
    vscode.write("acme-4.0/acme/__init__.py", "def load(): ...\n");
    for (const name of ["first", "second"]) vscode.write(`${name}/pyvenv.cfg`, "version = 3.12.1\n");
    vscode.write("first/lib/python3.12/site-packages/other.py", "");
    vscode.write(`${packages}/acme/__init__.py`, LIBRARY);
    vscode.write(`${packages}/acme-2.0.dist-info/METADATA`, "Name: acme\nVersion: 2.0\n");
    vscode.write(`${packages}/acme-2.0.dist-info/RECORD`, "acme/__init__.py,,\n");
    return open("shop", { "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["acme>=2"]\n', "app.py": "import acme\nacme.fetch()\n" });
  });

  step("with no finding nothing shows", async () => {
    await vscode.openFile("app.py");
    await vscode.run("Lastcall: Fix This File");
    await vscode.notification("Lastcall has no safe fix for this file").waitFor();
    assert.deepEqual([await vscode.squiggles().count(), await status().count(), await deadlines().count()], [0, 0, 0]);
  });

  step("the Python extension's environment is followed, and the status names it", async () => {
    await vscode.run("Choose the Second Interpreter");
    await squiggles(1);
    await eventually(async () => assert.match(await status().getAttribute("aria-label"), /Environment: .*second/));
  });

  step("the view groups by library, and a target shows what an upgrade breaks", async () => {
    await status().click();
    await vscode.page.getByRole("button", { name: "Group by Library" }).click();
    await row("2.0 · 1 use").waitFor();
    await vscode.run("Lastcall: Pick a Target Version", "acme", "Another version…");
    await vscode.page.getByText("The version of acme to move to").first().waitFor();
    await vscode.page.locator(".quick-input-box input").fill("6.x");
    await vscode.page.getByText("Type one version").first().waitFor();
    await vscode.run("Lastcall: Pick a Target Version", "acme", "3.0");
    await row("2.0 → 3.0").waitFor();
    await row("Would break in acme 3.0 (your target)").waitFor();
    await row("acme 3.0 is not downloaded").waitFor();
    await status().getByText("1 would break in acme 3.0").waitFor();
    await vscode.page.locator(".editor-instance .squiggly-error").waitFor();
  });

  step("a notebook's cells are checked", async () => {
    vscode.write("shop/book.ipynb", { ...notebook, metadata: { language_info: { name: "python" } } });
    await row("book.ipynb, cell 2:2").click();
    await vscode.page.locator(".notebookOverlay .squiggly-error").waitFor();
    await vscode.screenshot("notebook");
  });

  step("a finding in the baseline is dimmed", async () => {
    const entry = { path: "app.py", rule: "acme/fetch", symbol: "fetch", scope: "", code: "" };
    vscode.write("shop/baseline.jsonl", `{"lastcall_baseline": 1}\n${JSON.stringify(entry)}\n`);
    vscode.write("shop/lastcall.toml", 'baseline = "baseline.jsonl"\n');
    await row("in the baseline").click();
    await vscode.page.locator(".editor-instance .squiggly-inline-unnecessary").first().waitFor();
    const colour = (text) => row(text).locator(".label-name").evaluate((label) => getComputedStyle(label).color);
    await row("book.ipynb").click();
    await row("2.0 → 3.0").focus();
    await eventually(async () => assert.notEqual(await colour("app.py:2"), await colour("acme/fetch")));
    await vscode.screenshot("library");
  });

  step("a server that keeps crashing is shown as stopped, and can be restarted", async () => {
    const ended = new Set();
    while (ended.size < 5) {
      await row("app.py:2").waitFor();
      const server = await eventually(() => vscode.servers().find((id) => !ended.has(id)) ?? assert.fail());
      await problems(1);
      process.kill(Number(server), "SIGKILL");
      ended.add(server);
    }
    await status().getByText("Lastcall has stopped").waitFor();
    await problems(0);
    const view = vscode.page.locator(".welcome-view").filter({ hasText: "Lastcall has stopped" });
    await view.getByRole("button", { name: "Show the Log" }).waitFor();
    await vscode.screenshot("stopped");
    await view.getByRole("button", { name: "Restart" }).click();
    await row("app.py:2").waitFor();
    await status().getByText("would break").waitFor();
  });

  step("the index is asked only once the folder is trusted", async () => {
    await vscode.run("Lastcall: Check Newer Releases");
    await vscode.notification("only in a trusted workspace").getByRole("button", { name: "Manage Trust" }).click();
    assert.deepEqual(asked, []);
    await vscode.page.locator(".workspace-trust-editor").getByRole("button", { name: /^Trust( |$)/ }).first().click();
    await vscode.page.locator(".statusbar").getByText("Restricted Mode").waitFor({ state: "hidden" });
    const modal = vscode.page.locator(".monaco-modal-editor-block");
    await modal.locator(".action-label.codicon-close").first().click();
    await modal.waitFor({ state: "detached" });
  });

  step("a published version is picked, and its download can be cancelled", async () => {
    await vscode.run("Lastcall: Pick a Target Version", "acme", "3.5");
    const progress = vscode.notification("downloading acme 3.5");
    await progress.getByText("MB").waitFor();
    await vscode.screenshot("download");
    await progress.getByRole("button", { name: "Cancel" }).click();
    await eventually(() => assert.ok(wasCut));
    assert.match(vscode.read("shop/.vscode/settings.json"), /"3.0"/);
    assert.equal(await vscode.page.locator(".monaco-dialog-box").count(), 0);
  });

  step("newer releases show in the view and on the dependency's line, where one becomes the target", async () => {
    await vscode.run("Lastcall: Check Newer Releases");
    await row(/2.0 → 4.0 · \d uses? break/).click();
    const lens = vscode.page.locator(".codelens-decoration").getByText("Make it the target");
    await lens.waitFor();
    await vscode.screenshot("outdated");
    await lens.click();
    await status().getByText("would break in acme 4.0").waitFor();
    await row("is not downloaded").waitFor({ state: "detached" });
  });

  step("a server that cannot start says what to do", async () => {
    await vscode.run("Notifications: Clear All Notifications");
    vscode.write("data/Machine/settings.json", { "lastcall.server.arguments": ["--no-such"] });
    await vscode.notification(/lastcall.server.arguments.*--no-such/).waitFor();
    assert.equal(await vscode.page.locator(".notification-list-item .codicon-error").count(), 1);
    vscode.write("data/Machine/settings.json", { "lastcall.server.path": "/no/such/program" });
    await vscode.notification("Correct the setting lastcall.server.path").waitFor();
    await vscode.screenshot("cannot-start");
  });
});
