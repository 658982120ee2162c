// The package for any platform, on a machine that has Python and no Lastcall. pip downloads the server's libraries.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, before } from "node:test";
import { eventually, Workbench } from "./workbench.mjs";

const vscode = new Workbench();

before(async () => {
  const python3 = execFileSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim();
  vscode.write("plugin/plugin.toml", '[plugin]\nid = "greeter"\nentry = "main:Greeter"\n');
  vscode.write("plugin/main.py", "from plugin._types.result import Ok\n");
  await vscode.start({}, { programs: { python3 }, passed: /^(PIP_|SSL_CERT_)|_proxy$/i });
  await vscode.openFolder("plugin");
});

after(() => vscode.stop());

vscode.story("the universal package", (step) => {
  step("installs its server on request, and finds it again after a reload", async () => {
    await vscode.notification("server is not installed").getByRole("button", { name: "Install the Server" }).click();
    const status = vscode.page.locator('.statusbar [id^="lastcall."]').filter({ hasText: /\d/ });
    await status.waitFor();
    await vscode.openFolder("plugin");
    await vscode.openFile("main.py");
    await eventually(async () => assert.equal(await vscode.squiggles().count(), 1));
  });
});
