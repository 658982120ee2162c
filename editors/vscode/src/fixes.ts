import { setTimeout as after } from "node:timers/promises";
import * as vscode from "vscode";
import { CodeAction, CodeActionRequest, LanguageClient, Range } from "vscode-languageclient/node";
import { FIXES } from "./protocol";
import { DOCUMENTS, Server } from "./server";

// VS Code gives a save 1.5 seconds, and stops asking an extension that has been late three times.
const SAVE_MILLISECONDS = 1000;

export async function fixFile(client: LanguageClient): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  if (!document) return;
  const { version } = document;
  const fixes = await client.sendRequest(FIXES, { uri: client.code2ProtocolConverter.asUri(document.uri) });
  const edit = await client.protocol2CodeConverter.asWorkspaceEdit(fixes);
  if (!edit) {
    void vscode.window.showInformationMessage("Lastcall has no safe fix for this file.");
  } else if (document.version === version) {
    await vscode.workspace.applyEdit(edit);
  }
}

export async function fixWorkspace(client: LanguageClient): Promise<void> {
  const choices = [
    { label: "Safe fixes", detail: "They keep the plugin's behaviour.", review: false },
    { label: "Safe fixes and those that need review", detail: "The hover on each finding says what to check.", review: true },
  ];
  const choice = await vscode.window.showQuickPick(choices, { placeHolder: "Which fixes do you want to preview?" });
  if (!choice) return;
  const fixes = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: "Lastcall: working out the fixes", cancellable: true },
    (_, cancellation) => client.sendRequest(FIXES, { review: choice.review }, cancellation),
  );
  const edit = await client.protocol2CodeConverter.asWorkspaceEdit(fixes);
  const [lastFile] = edit?.entries().at(-1) ?? [];
  if (!edit || !lastFile) {
    void vscode.window.showInformationMessage(`Lastcall has no ${choice.review ? "" : "safe "}fix for this workspace.`);
    return;
  }
  // The preview opens only for an edit that needs confirmation, and leaves each such edit unticked.
  // An empty one opens it with all the real ones ticked. At the very end, its row is out of the way.
  const { lineCount } = await vscode.workspace.openTextDocument(lastFile);
  edit.insert(lastFile, new vscode.Position(lineCount - 1, 0), "", { label: "Lastcall", needsConfirmation: true });
  await vscode.workspace.applyEdit(edit, { isRefactoring: true });
}

export async function turnOnFixOnSave(): Promise<void> {
  const settings = vscode.workspace.getConfiguration("lastcall");
  const isOverruled = settings.inspect("fixOnSave")?.workspaceValue !== undefined;
  await settings.update("fixOnSave", true, !isOverruled);
  void vscode.window.showInformationMessage("Lastcall now applies its safe fixes when you save.");
}

export function fixOnSave(server: Server, event: vscode.TextDocumentWillSaveEvent): void {
  const { document, reason } = event;
  const isWanted = vscode.workspace.getConfiguration("lastcall", document).get("fixOnSave");
  if (!isWanted || reason === vscode.TextDocumentSaveReason.AfterDelay || !vscode.languages.match(DOCUMENTS, document)) return;
  const { version } = document;
  const edits = editsOnSave(server, document).catch((error: Error) => {
    server.log.warn(`No fixes on save: ${error.message}`);
    return [];
  });
  event.waitUntil(
    Promise.race([edits, after(SAVE_MILLISECONDS)]).then((inTime) => {
      if (!inTime) void edits.then((late) => saveAgain(document, version, late));
      return inTime ?? [];
    }),
  );
}

async function editsOnSave(server: Server, document: vscode.TextDocument): Promise<vscode.TextEdit[]> {
  const client = await server.client();
  if (!client) return [];
  const actions = await client.sendRequest(CodeActionRequest.type, {
    textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(document),
    range: Range.create(0, 0, 0, 0),
    context: { diagnostics: [], only: ["source.fixAll.lastcall"] },
  });
  const edit = await client.protocol2CodeConverter.asWorkspaceEdit((actions?.[0] as CodeAction | undefined)?.edit);
  return edit?.get(document.uri) ?? [];
}

/** For fixes that came too late for their save, as when the server was still starting. */
async function saveAgain(document: vscode.TextDocument, version: number, edits: vscode.TextEdit[]): Promise<void> {
  if (edits.length === 0 || document.isClosed || document.version !== version) return;
  const edit = new vscode.WorkspaceEdit();
  edit.set(document.uri, edits);
  if (await vscode.workspace.applyEdit(edit)) await document.save();
}
