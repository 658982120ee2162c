import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { EXPLAIN, RULES } from "./protocol";
import { Server } from "./server";

const SCHEME = "lastcall-rule";

export function provideRulePages(server: Server): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    async provideTextDocumentContent(uri) {
      const client = await server.client();
      return (await client?.sendRequest(EXPLAIN, { rule: uri.path.slice(1, -".md".length) }))?.value;
    },
  });
}

/** The rule that was given, or else the one under the cursor, or else the one that the user picks. */
export async function explain(client: LanguageClient, given?: string): Promise<void> {
  const rule = given ?? ruleAtCursor() ?? (await pickRule(client));
  if (!rule) return;
  await vscode.commands.executeCommand("markdown.showPreviewToSide", vscode.Uri.from({ scheme: SCHEME, path: `/${rule}.md` }));
}

function ruleAtCursor(): string | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return undefined;
  const code = vscode.languages
    .getDiagnostics(editor.document.uri)
    .find(({ source, range }) => source === "lastcall" && range.contains(editor.selection.active))?.code;
  return typeof code === "object" ? String(code.value) : undefined;
}

async function pickRule(client: LanguageClient): Promise<string | undefined> {
  const rules = await client.sendRequest(RULES, {});
  const items = rules.map(({ rule, deadline }) => ({ label: rule, description: deadline }));
  return (await vscode.window.showQuickPick(items, { placeHolder: "Which rule?", matchOnDescription: true }))?.label;
}
