// Lets the user try out an upgrade: with a target, findings are judged against that release.
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { withReports } from "./progress";
import { DEPENDENCIES, DOWNLOAD, Library, VERSIONS } from "./protocol";
import { versionsOf } from "./rows";
import { withoutLinks } from "./text";

const VERSION = /^v?\d+(\.\d+)*(\.?(a|b|rc|post|dev)\d*)*([-+][\w.+-]+)?$/;
const UNTRUSTED = "Lastcall asks a package index only in a trusted workspace.";

type VersionItem = vscode.QuickPickItem & { version?: string };

export async function pickTarget(client: LanguageClient, libraries: Library[], given?: Library): Promise<void> {
  const library = given ?? (await pickLibrary(client, libraries));
  const choice = library && (await pickVersion(client, library));
  if (!library || !choice) return;
  await (choice.isOnIndex && choice.version ? useTarget(client, library.name, choice.version) : setTarget(library.name, choice.version));
}

/** Downloads the release, and then makes it the target. One that cannot be got is still judged by what is announced. */
export async function useTarget(client: LanguageClient, name: string, version: string): Promise<void> {
  if (!(await mayAskIndex())) return;
  const fetched = await withReports(client, `downloading ${name} ${version}`, DOWNLOAD, { name, version }).catch((error: Error) => ({
    version,
    notes: [`${name} ${version} was not downloaded, so only announced removals are known. ${error.message}`],
  }));
  if (!fetched) return;
  for (const note of fetched.notes) void vscode.window.showWarningMessage(withoutLinks(`Lastcall: ${note}`));
  await setTarget(name, fetched.version);
}

/** For a target that the project's or the editor's settings already name. */
export async function downloadTarget(client: LanguageClient, name: string, version: string): Promise<void> {
  const fetched = (await mayAskIndex()) && (await withReports(client, `downloading ${name} ${version}`, DOWNLOAD, { name, version }));
  if (fetched) for (const note of fetched.notes) void vscode.window.showWarningMessage(withoutLinks(`Lastcall: ${note}`));
}

export async function mayAskIndex(): Promise<boolean> {
  if (vscode.workspace.isTrusted) return true;
  if (await vscode.window.showWarningMessage(UNTRUSTED, "Manage Trust")) await vscode.commands.executeCommand("workbench.trust.manage");
  return false;
}

/** An empty version means no target. */
async function setTarget(name: string, version: string): Promise<void> {
  const settings = vscode.workspace.getConfiguration("lastcall");
  const isInWorkspace = Boolean(vscode.workspace.workspaceFolders);
  const values = settings.inspect<Record<string, string>>("target");
  const targets = { ...(isInWorkspace ? values?.workspaceValue : values?.globalValue), [name]: version };
  // An empty version stays only where it has to hide the user's own target.
  if (!version && !(isInWorkspace && values?.globalValue?.[name])) delete targets[name];
  await settings.update("target", Object.keys(targets).length > 0 ? targets : undefined, !isInWorkspace);
}

function targetsInSettings(): Record<string, string> {
  return vscode.workspace.getConfiguration("lastcall").get("target", {});
}

/** Those with findings, those with a target, and the other dependencies. */
async function pickLibrary(client: LanguageClient, withFindings: Library[]): Promise<Library | undefined> {
  const list = async () => {
    const targets = targetsInSettings();
    const versions = new Map(Object.keys(targets).map((name) => [name, [] as string[]]));
    for (const { name, current } of await client.sendRequest(DEPENDENCIES, {}).catch(() => [])) versions.set(name, current ? [current] : []);
    for (const { name } of withFindings) versions.delete(name);
    const others = [...versions].map(([name, own]) => ({ name, title: name, versions: own, target: targets[name] || null, removals: [] }));
    return [...withFindings, ...others].map((library) => ({ label: library.title, description: versionsOf(library), library }));
  };
  return (await vscode.window.showQuickPick(list(), { placeHolder: "Which library do you want to upgrade?" }))?.library;
}

/** The list opens at once, and the published versions join it when the index has answered. */
async function pickVersion(client: LanguageClient, library: Library): Promise<{ version: string; isOnIndex: boolean } | undefined> {
  const picker = vscode.window.createQuickPick<VersionItem>();
  const closing = new vscode.CancellationTokenSource();
  let isOnIndex = vscode.workspace.isTrusted && !["python", "node"].includes(library.name);
  picker.placeholder = `Which version of ${library.title} are you moving to?`;
  picker.items = versionItems(library, []);
  picker.busy = isOnIndex;
  if (!vscode.workspace.isTrusted) picker.title = UNTRUSTED;
  if (isOnIndex) {
    void client
      .sendRequest(VERSIONS, { name: library.name }, closing.token)
      .then((published) => (picker.items = versionItems(library, published)))
      .catch((error: Error) => {
        if (closing.token.isCancellationRequested) return;
        picker.title = `No published versions: ${error.message}`;
        isOnIndex = false;
      })
      .finally(() => (picker.busy = false));
  }
  const choice = await new Promise<VersionItem | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems[0]));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  });
  closing.cancel();
  picker.dispose();
  const validateInput = (text: string) => (VERSION.test(text) ? undefined : "Type one version, such as 2.0.0.");
  const version = choice && (choice.version ?? (await vscode.window.showInputBox({ prompt: `The version of ${library.title} to move to`, validateInput })));
  return version === undefined ? undefined : { version, isOnIndex };
}

function versionItems({ name, versions, removals, target }: Library, published: string[]): VersionItem[] {
  const own = published.findIndex((version) => versions.includes(version));
  const describe = (version: string, index: number) => {
    if (index === own) return "what you have";
    if (own >= 0 && index > own) return "older than what you have";
    return removals.includes(version) ? "removes something that you use" : undefined;
  };
  const listed = [...published, ...removals.filter((version) => !published.includes(version))];
  const items: VersionItem[] = listed.map((version, index) => ({ label: version, description: describe(version, index < published.length ? index : -2), version }));
  if (target || targetsInSettings()[name]) items.unshift({ label: "No target", description: "judge against the version that you have", version: "" });
  return [...items, { label: "Another version…", alwaysShow: true }];
}
