// Takes the README's picture, of a project with real libraries. Only Django's finding comes from a pack.
import fs from "node:fs";
import { Workbench } from "./workbench.mjs";

const FILES = {
  "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["django>=5.2", "pandas", "pyparsing"]\n',
  "models.py": `from django.db import models


class Order(models.Model):
    total = models.IntegerField()

    class Meta:
        constraints = [
            models.CheckConstraint(check=models.Q(total__gte=0), name="paid"),
        ]
`,
  "report.py": "import pandas as pd\n\n\ndef totals(orders: pd.DataFrame):\n    return orders.astype(int, copy=False).sum(0)\n",
  "search.py": 'import pyparsing as pp\n\nOPERATOR = pp.oneOf("and or")\n',
  ".vscode/settings.json": { "editor.hover.above": false },
};

const vscode = new Workbench();
try {
  for (const [name, text] of Object.entries(FILES)) vscode.write(`shop/${name}`, text);
  fs.symlinkSync(process.env.ENVIRONMENT, vscode.path("shop/.venv"));
  await vscode.start({ "lastcall.server.arguments": ["--today=2026-12-25"] });
  await vscode.openFolder("shop");
  await vscode.openFile("models.py");
  await vscode.run("Lastcall: Group by Library");
  await vscode.run("Lastcall: Show Deadlines");
  await vscode.page.getByRole("tree", { name: "Deadlines" }).getByText("search.py:3").waitFor();
  await vscode.pressOnSquiggle(["Control+k", "Control+i"], vscode.page.locator(".monaco-hover:visible").filter({ hasText: "condition=" }));
  await vscode.screenshot("vscode");
} finally {
  await vscode.stop();
}
