// The settings that the server gets: the section `lastcall`, and the Python extension's choice of interpreter.
import * as vscode from "vscode";

/** The part of the Python extension's API that is used here. */
interface PythonApi {
  environments: {
    getActiveEnvironmentPath(folder: vscode.Uri): { path: string };
    onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
  };
}

export class Settings implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private python: PythonApi | undefined;
  private readonly listeners = [
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("lastcall") && this.changed.fire()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => this.changed.fire()),
    vscode.workspace.onDidOpenTextDocument(() => this.followPython()),
    vscode.extensions.onDidChange(() => this.followPython()),
  ];

  constructor() {
    void this.followPython();
  }

  section(): object {
    const libraries = vscode.workspace.getConfiguration("lastcall").inspect<boolean>("libraries");
    const interpreters = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => [
      uri.toString(),
      this.python?.environments.getActiveEnvironmentPath(uri).path,
    ]);
    return {
      ...vscode.workspace.getConfiguration().get<object>("lastcall"),
      // Its default must not overrule a project that turns it off.
      libraries: libraries?.workspaceValue ?? libraries?.globalValue,
      interpreters: Object.fromEntries(interpreters) as object,
    };
  }

  dispose(): void {
    vscode.Disposable.from(this.changed, ...this.listeners).dispose();
  }

  /** Starts the Python extension only where a Python file would start it anyway. */
  private async followPython(): Promise<void> {
    const extension = vscode.extensions.getExtension<Partial<PythonApi> | undefined>("ms-python.python");
    const isWanted = extension?.isActive || vscode.workspace.textDocuments.some(({ languageId }) => languageId === "python");
    if (this.python || !extension || !isWanted) return;
    const { environments } = (await extension.activate()) ?? {};
    if (this.python || !environments) return;
    this.python = { environments };
    this.listeners.push(environments.onDidChangeActiveEnvironmentPath(() => this.changed.fire()));
    this.changed.fire();
  }
}
