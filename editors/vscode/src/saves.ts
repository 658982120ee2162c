// Fix on save.
import { setTimeout as after } from "node:timers/promises";
import * as vscode from "vscode";
import { CodeAction, CodeActionRequest, Range } from "vscode-languageclient/node";
import { EditedFile } from "./edits";
import { Refactorings } from "./refactorings";
import { DOCUMENTS, Server } from "./server";
import { withoutLinks } from "./text";

// VS Code gives a save 1.5 seconds, and stops asking an extension that has been late three times.
const SAVE_MILLISECONDS = 1000;
const { Global, Workspace, WorkspaceFolder } = vscode.ConfigurationTarget;

type Saved = vscode.TextDocument | vscode.NotebookDocument;

export function fixOnSave(server: Server, refactorings: Refactorings): vscode.Disposable {
  /** `document` is the saved one, or a notebook's first Python cell, which stands for all of them. */
  function fixes(saved: Saved, document: vscode.TextDocument | undefined): Promise<vscode.WorkspaceEdit> | undefined {
    if (!document || !vscode.languages.match(DOCUMENTS, document) || refactorings.isSaving(saved)) return undefined;
    if (!vscode.workspace.getConfiguration("lastcall", document).get("fixOnSave")) return undefined;
    const [version, written] = [versionOf(saved), endOfSave(saved)];
    const edit = safeFixes(server, document).catch((error: Error) => {
      server.log.warn(`No fixes on save: ${error.message}`);
      return new vscode.WorkspaceEdit();
    });
    const inTime = Promise.race([written, edit, after(SAVE_MILLISECONDS)]);
    void seeThrough(saved, version, edit, inTime, written);
    return inTime.then((handedOver) => handedOver ?? new vscode.WorkspaceEdit());
  }

  return vscode.Disposable.from(
    vscode.workspace.onWillSaveTextDocument((event) => {
      const edit = event.reason !== vscode.TextDocumentSaveReason.AfterDelay && fixes(event.document, event.document);
      if (edit) event.waitUntil(edit.then((each) => each.get(event.document.uri)));
    }),
    vscode.workspace.onWillSaveNotebookDocument((event) => {
      const first = event.notebook.getCells().find(({ document }) => document.languageId === "python");
      const edit = event.reason !== vscode.TextDocumentSaveReason.AfterDelay && fixes(event.notebook, first?.document);
      if (edit) event.waitUntil(edit);
    }),
  );
}

async function safeFixes(server: Server, document: vscode.TextDocument): Promise<vscode.WorkspaceEdit> {
  const client = await server.client();
  const actions = await client?.sendRequest(CodeActionRequest.type, {
    textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(document),
    range: Range.create(0, 0, 0, 0),
    context: { diagnostics: [], only: ["source.fixAll.lastcall"] },
  });
  const edit = await client?.protocol2CodeConverter.asWorkspaceEdit((actions?.[0] as CodeAction | undefined)?.edit);
  return edit ?? new vscode.WorkspaceEdit();
}

function versionOf(saved: Saved): string {
  return "getCells" in saved ? saved.getCells().map(({ document }) => document.version).join() : String(saved.version);
}

/** An edit that is made while the file is being written leaves it unsaved. */
function endOfSave(saved: Saved): Promise<void> {
  const event: vscode.Event<Saved> = "getCells" in saved ? vscode.workspace.onDidSaveNotebookDocument : vscode.workspace.onDidSaveTextDocument;
  return next(event, (each) => each === saved);
}

function next<T>(event: vscode.Event<T>, isWanted: (each: T) => boolean): Promise<void> {
  return new Promise((resolve) => {
    const listener = event((each) => {
      if (!isWanted(each)) return;
      listener.dispose();
      resolve();
    });
  });
}

/**
 * Gets the fix onto the disk, however late. One that was in time is VS Code's to apply, although it may write the file first.
 * VS Code checks no version then, so that fix must never be applied here as well.
 */
async function seeThrough(saved: Saved, version: string, fixes: Promise<vscode.WorkspaceEdit>, inTime: Promise<unknown>, written: Promise<void>): Promise<void> {
  const edit = await fixes;
  if (edit.size === 0 || versionOf(saved) !== version) return;
  const documents = vscode.workspace.textDocuments.filter(({ uri }) => edit.has(uri));
  const wanted = documents.map((document) => new EditedFile(document, edit.get(document.uri)).after);
  const changes = documents.map((document) => next(vscode.workspace.onDidChangeTextDocument, (event) => event.document === document && event.contentChanges.length > 0));
  await written;
  if (!(await inTime) && !saved.isClosed && versionOf(saved) === version) await vscode.workspace.applyEdit(edit);
  await Promise.all(changes);
  // A save with nothing to write does nothing.
  if (!saved.isClosed && documents.every((document, index) => document.getText() === wanted[index])) await saved.save();
}

export async function turnOnFixOnSave(): Promise<void> {
  const settings = vscode.workspace.getConfiguration("lastcall");
  await settings.update("fixOnSave", true, settings.inspect("fixOnSave")?.workspaceValue === undefined ? Global : Workspace);
  const exceptions = stillOff();
  if (exceptions.length === 0) {
    void vscode.window.showInformationMessage("Lastcall now applies its safe fixes when you save.");
    return;
  }
  const names = [...new Set(exceptions.map(({ name }) => name))].join(", ");
  const message = `Lastcall's fix on save is still off for ${names}, which has its own setting. Elsewhere it is on.`;
  if (await vscode.window.showWarningMessage(withoutLinks(message), "Turn It On There Too")) {
    for (const { turnOn } of exceptions) await turnOn();
    await turnOnFixOnSave();
  }
}

/** The languages and folders whose own setting overrules the general one. */
function stillOff(): { name: string; turnOn: () => Thenable<void> }[] {
  const languages = vscode.workspace.getConfiguration("lastcall").inspect("fixOnSave")?.languageIds ?? [];
  return (vscode.workspace.workspaceFolders ?? [undefined]).flatMap((folder) =>
    [undefined, ...languages].flatMap((languageId) => {
      const settings = vscode.workspace.getConfiguration("lastcall", languageId ? { uri: folder?.uri, languageId } : folder);
      if (settings.get("fixOnSave")) return [];
      const values = settings.inspect("fixOnSave");
      const forLanguage = [
        { value: values?.workspaceFolderLanguageValue, target: WorkspaceFolder },
        { value: values?.workspaceLanguageValue, target: Workspace },
        { value: values?.globalLanguageValue, target: Global },
      ].find(({ value }) => value !== undefined);
      const name = forLanguage ? `[${languageId}]` : `the folder ${folder?.name}`;
      return [{ name, turnOn: () => settings.update("fixOnSave", true, forLanguage?.target ?? WorkspaceFolder, Boolean(forLanguage)) }];
    }),
  );
}
