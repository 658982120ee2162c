// Lets the user try out an upgrade: with a target, findings are judged against that version.
import * as vscode from "vscode";
import { Library } from "./protocol";
import { versionsOf } from "./rows";

export async function pickTarget(libraries: Library[], given?: Library): Promise<void> {
  const library = given ?? (await pickLibrary(libraries));
  const version = library && (await pickVersion(library));
  if (!library || version === undefined) return;
  const settings = vscode.workspace.getConfiguration("lastcall");
  const isInWorkspace = Boolean(vscode.workspace.workspaceFolders);
  const values = settings.inspect<Record<string, string>>("target");
  const targets = { ...(isInWorkspace ? values?.workspaceValue : values?.globalValue), [library.name]: version };
  // An empty version stays only where it has to hide the user's own target.
  if (!version && !(isInWorkspace && values?.globalValue?.[library.name])) delete targets[library.name];
  await settings.update("target", Object.keys(targets).length > 0 ? targets : undefined, !isInWorkspace);
}

async function pickLibrary(libraries: Library[]): Promise<Library | undefined> {
  if (libraries.length === 0) {
    void vscode.window.showInformationMessage("Lastcall finds no deprecated uses, so it knows of no upgrade that would break one.");
    return undefined;
  }
  const items = libraries.map((library) => ({ label: library.title, description: versionsOf(library), library }));
  return (await vscode.window.showQuickPick(items, { placeHolder: "Which library do you want to upgrade?" }))?.library;
}

/** An empty version means no target. */
async function pickVersion({ title, removals, target }: Library): Promise<string | undefined> {
  const items: (vscode.QuickPickItem & { version?: string })[] = [
    ...removals.map((version) => ({ label: version, description: "removes something that you use", version })),
    { label: "Another version…" },
  ];
  if (target) items.push({ label: "No target", description: "judge against the version that you have", version: "" });
  const choice = await vscode.window.showQuickPick(items, { placeHolder: `Which version of ${title} are you moving to?` });
  if (!choice) return undefined;
  const validateInput = (text: string) => (/^\d[\w.+!-]*$/.test(text) ? undefined : "Type one version, such as 2.0.0.");
  return choice.version ?? vscode.window.showInputBox({ prompt: `The version of ${title} to move to`, validateInput });
}
