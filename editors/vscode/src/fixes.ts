// Fixes that the user asks for.
import * as vscode from "vscode";
import { LanguageClient, LSPErrorCodes, Middleware, ResponseError } from "vscode-languageclient/node";
import { FIXES } from "./protocol";
import { Refactorings } from "./refactorings";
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
          const locations = resolved.edit.entries().flatMap(([uri, edits]) => edits.map(({ range }) => new vscode.Location(uri, range)));
          refactorings.expect(resolved.edit, [{ title: resolved.title, edits: locations.map((location) => ({ location, isCode: true })) }]);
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
  const fixes = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: "Lastcall: working out the fixes", cancellable: true },
    (_, cancellation) => client.sendRequest(FIXES, { review: choice.review }, cancellation),
  );
  const converter = client.protocol2CodeConverter;
  const edit = await converter.asWorkspaceEdit(fixes);
  const lastFile = edit?.entries().map(([uri]) => uri).sort().at(-1);
  if (!edit || !lastFile) {
    void vscode.window.showInformationMessage(`Lastcall has no ${choice.review ? "" : "safe "}fix for this workspace.`);
    return;
  }
  // The preview opens only for an edit that needs confirmation, and leaves each such edit unticked.
  // An empty one opens it with all the real ones ticked. At the very end, its row is out of the way.
  const { lineCount } = await vscode.workspace.openTextDocument(lastFile);
  edit.insert(lastFile, new vscode.Position(lineCount - 1, 0), "", { label: "Lastcall", needsConfirmation: true });
  const linked = (fixes?.linked ?? []).map(({ title, edits }) => ({
    title,
    edits: edits.map((each) => ({ location: converter.asLocation(each), isCode: each.isCode })),
  }));
  refactorings.expect(edit, linked);
  await vscode.workspace.applyEdit(edit, { isRefactoring: true });
  refactorings.finish();
}
