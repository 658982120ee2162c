// Takes the README's picture: two of the examples, and a file whose finding comes from an installed library alone.
import fs from "node:fs";
import { Workbench } from "./workbench.mjs";

const STOCK = `import pandas as pd


def totals(orders: pd.DataFrame):
    return orders.sum(0)
`;

const vscode = new Workbench();
try {
  for (const name of ["openclaw-standup", "pydantic-upgrade"]) {
    fs.cpSync(`../../examples/${name}`, vscode.path(`shop/${name}`), { recursive: true });
  }
  vscode.write("shop/stock.py", STOCK);
  fs.symlinkSync(process.env.ENVIRONMENT, vscode.path("shop/.venv"));
  await vscode.start({ "lastcall.server.arguments": ["--today=2026-12-25"] });
  await vscode.openFolder("shop");
  await vscode.openFile("stock.py");
  await vscode.run("Lastcall: Group by Library");
  await vscode.run("Lastcall: Show Deadlines");
  await vscode.page.getByRole("tree", { name: "Deadlines" }).getByText("OpenClaw", { exact: true }).waitFor();
  await vscode.pressOnSquiggle(["Control+k", "Control+i"], vscode.page.locator(".monaco-hover:visible").filter({ hasText: "pandas 4.0" }));
  await vscode.screenshot("vscode");
} finally {
  await vscode.stop();
}
