import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { Outdated } from "./outdated";
import { DEADLINES, DEADLINES_CHANGED, Library, Report } from "./protocol";
import { bumpRows, byDeadline, byLibrary, dimming, Row, uncheckedRows } from "./rows";
import { hasFault, Status } from "./status";

const VIEW = "lastcall.deadlines";
const GROUPING = "groupsByLibrary";
const NOTHING: Report = { deadlines: [] };

/** The Deadlines view, with the status. Neither shows until there is a finding or a fault. */
export class Deadlines implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this, showCollapseAll: true });
  private readonly decorations = vscode.window.registerFileDecorationProvider(dimming);
  private readonly status = new Status();
  private report = NOTHING;
  private listener: vscode.Disposable | undefined;

  constructor(
    private readonly memory: vscode.Memento,
    private readonly outdated: Outdated,
  ) {
    outdated.onDidChangeCodeLenses(() => this.changed.fire());
    setContext(GROUPING, memory.get(GROUPING, false));
  }

  get libraries(): Library[] {
    return this.report.libraries ?? [];
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  getChildren(row?: Row): Row[] {
    if (row) return row.children ?? [];
    const findings = this.memory.get(GROUPING) && this.report.libraries ? byLibrary(this.report) : byDeadline(this.report);
    return [...bumpRows(this.outdated.bumps), ...findings, ...uncheckedRows(this.report)];
  }

  /** An empty view says that there are no findings only while nothing is being checked. */
  follow(client: LanguageClient): void {
    const load = async (wait: boolean) => {
      try {
        this.show(await client.sendRequest(DEADLINES, { wait }));
      } catch (error) {
        client.warn(`No deadlines: ${(error as Error).message}`, undefined, false);
      }
    };
    setContext("state", "checking");
    if (this.report === NOTHING) this.status.hide();
    this.listener?.dispose();
    this.listener = client.onNotification(DEADLINES_CHANGED, () => void load(false));
    void load(true);
  }

  showStopped(): void {
    setContext("state", "stopped");
    this.report = NOTHING;
    this.changed.fire();
    this.status.showStopped();
  }

  async group(isByLibrary: boolean): Promise<void> {
    await this.memory.update(GROUPING, isByLibrary);
    setContext(GROUPING, isByLibrary);
    this.changed.fire();
  }

  async reveal(): Promise<void> {
    await vscode.commands.executeCommand("setContext", "lastcall.showsDeadlines", true);
    await vscode.commands.executeCommand(`${VIEW}.focus`);
  }

  dispose(): void {
    vscode.Disposable.from(this.view, this.decorations, this.status).dispose();
  }

  private show(report: Report): void {
    this.report = report;
    this.changed.fire();
    this.status.show(report);
    setContext("state", report.isChecking ? "checking" : "checked");
    setContext("lacksEnvironment", report.environments?.length === 0);
    if (report.deadlines.length > 0 || hasFault(report)) setContext("showsDeadlines", true);
  }
}

function setContext(key: string, value: unknown): void {
  void vscode.commands.executeCommand("setContext", `lastcall.${key}`, value);
}
