// A real VS Code (code-server on the loopback address) with the built package installed, driven through Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { describe, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { chromium } from "playwright-core";

const PATIENCE = Number(process.env.PATIENCE_SECONDS ?? 120) * 1000;
const BRIEFLY = { timeout: PATIENCE / 8 };
const { CODE_SERVER, VSIX, SCREENSHOTS, ONLY = "" } = process.env;
const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.unicodeHighlight.nonBasicASCII": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "typescript.disableAutomaticTypeAcquisition": true,
  "typescript.tsserver.useSyntaxServer": "always",
  // The SDK is not installed, and the only squiggles should be ours.
  "typescript.validate.enable": false,
  "update.mode": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** Tries `check` until it stops throwing. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE; ; await pause(200)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

function onPath(name) {
  return execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();
}

export class Workbench {
  home = fs.mkdtempSync(path.join(os.tmpdir(), "lastcall-"));

  write(name, text) {
    const file = path.join(this.home, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, typeof text === "string" ? text : JSON.stringify(text, null, 2));
    return file;
  }

  read(name) {
    return fs.readFileSync(path.join(this.home, name), "utf8");
  }

  /** Steps that build on each other, so that the first failure ends the story. */
  story(title, write) {
    let hasFailed = false;
    const step = (name, body) =>
      test(name, async (context) => {
        if (hasFailed) return context.skip();
        try {
          await body();
        } catch (error) {
          hasFailed = true;
          await this.screenshot(`failure in ${title}`);
          throw error;
        }
      });
    if (title.includes(ONLY)) describe(title, () => write(step));
  }

  /** `programs` are put on PATH. `passed` names the variables that VS Code inherits. */
  async start(machineSettings, { programs = {}, passed = /^$/ } = {}) {
    this.write("data/User/settings.json", SETTINGS);
    this.write("data/Machine/settings.json", machineSettings);
    // All that VS Code's own start-up scripts need, and no Python.
    const bin = path.join(this.home, "bin");
    fs.mkdirSync(bin);
    for (const name of ["sh", "bash", "env", "dirname", "readlink", "uname"]) fs.symlinkSync(onPath(name), path.join(bin, name));
    fs.symlinkSync(path.join(path.dirname(CODE_SERVER), "node"), path.join(bin, "node"));
    for (const [name, program] of Object.entries(programs)) fs.symlinkSync(program, path.join(bin, name));
    const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => passed.test(name)));
    // VSCODE_CLI keeps VS Code from taking a fuller PATH from a login shell.
    const env = { ...inherited, HOME: this.home, PATH: bin, VSCODE_CLI: "1", EXTENSIONS_GALLERY: "{}" };
    const places = [
      ["--config", this.write("config.yaml", "auth: none\n")],
      ["--user-data-dir", path.join(this.home, "data")],
      ["--extensions-dir", path.join(this.home, "extensions")],
    ].flat();
    execFileSync(CODE_SERVER, [...places, "--install-extension", VSIX], { env });
    const offline = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
    this.server = spawn(CODE_SERVER, [...places, ...offline, "--bind-addr", "127.0.0.1:0"], { env, detached: true });
    let output = "";
    for (const stream of [this.server.stdout, this.server.stderr]) stream.on("data", (data) => (output += data));
    this.url = await eventually(() => output.match(/http:\/\/127\.0\.0\.1:\d+/)[0]);
    this.browser = await chromium.launch({
      executablePath: onPath("chromium"),
      args: ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1280, height: 620 } });
    this.page.setDefaultTimeout(PATIENCE);
  }

  async stop() {
    await this.browser?.close();
    if (this.server?.exitCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  /** The ids of the language servers that run from the installed extension. */
  servers() {
    return fs.readdirSync("/proc").filter((id) => {
      try {
        const isServer = fs.readFileSync(`/proc/${id}/cmdline`, "utf8").split("\0").includes("serve");
        return isServer && fs.readlinkSync(`/proc/${id}/cwd`).startsWith(this.path("extensions"));
      } catch {
        return false;
      }
    });
  }

  path(name) {
    return path.join(this.home, name);
  }

  notification(text) {
    return this.page.locator(".notification-list-item").filter({ hasText: text }).first();
  }

  async openFolder(name) {
    await this.page.goto(`${this.url}/?folder=${path.join(this.home, name)}`);
  }

  /** Through the Explorer: a file that is opened by URL gets no squiggles. */
  async openFile(name) {
    const explorer = this.page.getByRole("tab", { name: /^Explorer/ });
    if ((await explorer.getAttribute("aria-selected")) !== "true") await explorer.click();
    await this.page.locator(".explorer-folders-view").getByRole("treeitem", { name, exact: true }).dblclick();
    const editor = name.endsWith(".ipynb") ? ".notebookOverlay" : `.editor-instance .monaco-editor[data-uri$="/${name}"]`;
    await this.page.locator(`${editor} .view-line`).first().waitFor();
  }

  /** A command's full title, then the label to pick from each list that it shows. */
  async run(title, ...choices) {
    const pick = (label) => this.page.locator(".quick-input-list .label-name").getByText(label, { exact: true }).first();
    // The palette does not list a command that is registered after it has opened.
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(`>${title}`, BRIEFLY);
      await pick(title).click(BRIEFLY);
    });
    for (const choice of choices) {
      await this.page.getByPlaceholder(/^Which /).fill(choice);
      await pick(choice).click();
    }
  }

  squiggles() {
    return this.page.locator(".editor-instance, .notebookOverlay").locator(".squiggly-error, .squiggly-warning");
  }

  /** Presses keys with the cursor on the squiggle. Tries again if a view takes the focus in between. */
  async pressOnSquiggle(keys, expected) {
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      const { x, y, width, height } = await this.squiggles().boundingBox();
      await this.page.mouse.click(x + width / 2, y + height / 2);
      await this.page.mouse.move(0, 0);
      for (const key of keys) await this.page.keyboard.press(key);
      await expected.waitFor(BRIEFLY);
    });
  }

  async editorText() {
    const lines = await this.page.locator(".editor-instance .view-line").allInnerTexts();
    return lines.join("\n").replaceAll("\u00a0", " ");
  }

  async screenshot(name) {
    await this.page.screenshot({ path: path.join(SCREENSHOTS, `${name}.png`), animations: "disabled" });
  }
}
