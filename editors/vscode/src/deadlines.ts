import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { Deadline, DEADLINES, DEADLINES_CHANGED, Finding, Rule } from "./protocol";

const VIEW = "lastcall.deadlines";
const BROKEN = new vscode.ThemeIcon("error", new vscode.ThemeColor("problemsErrorIcon.foreground"));
const ICONS: Partial<Record<Deadline["status"], vscode.ThemeIcon>> = {
  scheduled: new vscode.ThemeIcon("calendar", new vscode.ThemeColor("problemsWarningIcon.foreground")),
  deprecated: new vscode.ThemeIcon("info", new vscode.ThemeColor("problemsInfoIcon.foreground")),
};

export interface Row extends vscode.TreeItem {
  children?: Row[];
  rule?: string;
}

/** The Deadlines view and the status bar item. Neither shows until there is a finding. */
export class Deadlines implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this, showCollapseAll: true });
  private readonly status = vscode.window.createStatusBarItem("lastcall", vscode.StatusBarAlignment.Left);
  private rows: Row[] = [];

  constructor() {
    this.status.name = "Lastcall";
    this.status.command = "lastcall.showDeadlines";
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  getChildren(row?: Row): Row[] {
    return row ? (row.children ?? []) : this.rows;
  }

  follow(client: LanguageClient): void {
    const load = (wait: boolean) => {
      client.sendRequest(DEADLINES, { wait }).then(
        ({ deadlines }) => this.display(deadlines),
        (error: Error) => client.warn(`No deadlines: ${error.message}`, undefined, false),
      );
    };
    client.onNotification(DEADLINES_CHANGED, () => load(false));
    load(true);
  }

  async reveal(): Promise<void> {
    await allowView();
    await vscode.commands.executeCommand(`${VIEW}.focus`);
  }

  dispose(): void {
    this.view.dispose();
    this.status.dispose();
  }

  private display(deadlines: Deadline[]): void {
    this.rows = deadlines.map(deadlineRow);
    this.changed.fire();
    if (deadlines.length === 0) return this.status.hide();
    void allowView();
    this.status.text = summary(deadlines);
    this.status.tooltip = ["Lastcall", ...deadlines.map(({ title, count }) => `${title}: ${uses(count)}`)].join("\n");
    this.status.show();
  }
}

function allowView(): Thenable<unknown> {
  return vscode.commands.executeCommand("setContext", "lastcall.showsDeadlines", true);
}

function uses(count: number): string {
  return count === 1 ? "1 use" : `${count} uses`;
}

function summary(deadlines: Deadline[]): string {
  const count = (...statuses: Deadline["status"][]) =>
    deadlines.reduce((sum, deadline) => sum + (statuses.includes(deadline.status) ? deadline.count : 0), 0);
  const next = deadlines.find(({ status }) => status === "scheduled");
  const broken = count("removed", "overdue", "misuse");
  const parts = [...(next ? [`${next.count} due ${next.title}`] : []), ...(broken ? [`${broken} unsupported`] : [])];
  return `$(calendar) ${parts.join(", ") || `${count("deprecated")} deprecated`}`;
}

function deadlineRow({ title, status, count, rules }: Deadline): Row {
  return {
    id: title,
    label: title,
    description: uses(count),
    iconPath: ICONS[status] ?? BROKEN,
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    children: rules.map((rule) => ruleRow(rule, title)),
  };
}

function ruleRow({ rule, files }: Rule, deadline: string): Row {
  const children = files.flatMap(({ uri, findings }) => findings.map((each) => findingRow(vscode.Uri.parse(uri), each)));
  const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  return {
    id: `${deadline} ${rule}`,
    label: rule,
    description: String(children.length),
    contextValue: "rule",
    collapsibleState: children.length > 5 ? Collapsed : Expanded,
    children,
    rule,
  };
}

function findingRow(uri: vscode.Uri, { range: { start, end }, symbol, message }: Finding): Row {
  const selection = new vscode.Range(start.line, start.character, end.line, end.character);
  return {
    label: `${vscode.workspace.asRelativePath(uri)}:${start.line + 1}`,
    description: symbol,
    tooltip: message,
    command: { title: "Go to the finding", command: "vscode.open", arguments: [uri, { selection }] },
  };
}
