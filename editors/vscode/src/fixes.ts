// Fixes that the user asks for.
import * as vscode from "vscode";
import { LanguageClient, LSPErrorCodes, Middleware, ResponseError } from "vscode-languageclient/node";
import { EditedFile } from "./edits";
import { FIXES } from "./protocol";
import { cancellable } from "./progress";
import { Refactoring, Refactorings } from "./refactorings";
import { withoutLinks } from "./text";

export function codeActionMiddleware(refactorings: Refactorings): Middleware {
  return {
    provideCodeActions(document, range, context, token, next) {
      const isFixAll = context.only?.intersects(vscode.CodeActionKind.SourceFixAll);
      return isFixAll && refactorings.isSaving(document) ? [] : next(document, range, context, token);
    },
    async resolveCodeAction(action, token, next) {
      try {
        const resolved = await next(action, token);
        if (resolved?.edit) {
          const files = await EditedFile.all(resolved.edit);
          const edits = files.flatMap(({ uri, pieces }) => pieces.map(({ range }) => ({ location: new vscode.Location(uri, range), isCode: true })));
          const notes = (resolved as { data?: { notes?: string[] } }).data?.notes;
          refactorings.offer(new Refactoring(files, [{ title: resolved.title, edits, needs: [] }], notes));
          resolved.command = { title: "", command: "lastcall.finishFix" };
        }
        return resolved;
      } catch (error) {
        // A fix that is worked out only when it is chosen may turn out to be refused, and VS Code would say nothing.
        if (!(error instanceof ResponseError) || error.code !== LSPErrorCodes.RequestFailed) throw error;
        void vscode.window.showWarningMessage(withoutLinks(`Lastcall changed nothing. ${error.message}`));
        return action;
      }
    },
  };
}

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

export async function fixWorkspace(client: LanguageClient, refactorings: Refactorings): Promise<void> {
  const choices = [
    { label: "Safe fixes", detail: "They keep the code's behaviour.", review: false },
    { label: "Safe fixes and those that need review", detail: "The hover on each finding says what to check.", review: true },
  ];
  const choice = await vscode.window.showQuickPick(choices, { placeHolder: "Which fixes do you want to preview?" });
  if (!choice) return;
  const fixes = await cancellable("working out the fixes", (_, cancellation) => client.sendRequest(FIXES, { review: choice.review }, cancellation));
  if (fixes === undefined) return;
  const converter = client.protocol2CodeConverter;
  const edit = await converter.asWorkspaceEdit(fixes);
  if (!edit) {
    void vscode.window.showInformationMessage(`Lastcall has no ${choice.review ? "" : "safe "}fix for this workspace.`);
    return;
  }
  const linked = (fixes?.linked ?? []).map(({ title, edits, needs = [] }) => ({
    title,
    edits: edits.map((each) => ({ location: converter.asLocation(each), isCode: each.isCode })),
    needs: needs.map((uri) => converter.asUri(uri)),
  }));
  const refactoring = new Refactoring(await EditedFile.all(edit), linked);
  // The preview opens only for an edit that needs confirmation, and leaves each such edit unticked.
  // An empty one opens it with all the real ones ticked. At the very end, its row is out of the way.
  const lastFile = refactoring.files.map(({ uri }) => uri).sort().at(-1)!;
  const { lineCount } = await vscode.workspace.openTextDocument(lastFile);
  edit.insert(lastFile, new vscode.Position(lineCount - 1, 0), "", { label: "Lastcall", needsConfirmation: true });
  // Not as a refactoring, which VS Code would save before it is known to be whole.
  if (await vscode.workspace.applyEdit(edit)) await refactorings.finish(refactoring, { isSaved: false });
}
