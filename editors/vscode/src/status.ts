import * as vscode from "vscode";
import { Deadline, Environment, Report } from "./protocol";
import { DOCUMENTS } from "./server";
import { uses } from "./text";

/** The status bar's item, which shows only with a finding or a fault, and the environment in the language status. */
export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("lastcall", vscode.StatusBarAlignment.Left);
  private readonly language = vscode.languages.createLanguageStatusItem("lastcall.environment", []);

  constructor() {
    this.item.name = this.language.name = "Lastcall";
    this.item.command = "lastcall.showDeadlines";
    this.language.detail = "Lastcall";
    this.language.command = { title: "Change", command: "workbench.action.openSettings", arguments: ["lastcall.environment"] };
  }

  show({ deadlines, environments = [] }: Report): void {
    const environment = environmentText(environments);
    this.language.text = environment;
    this.language.selector = DOCUMENTS;
    if (deadlines.length === 0) return this.item.hide();
    this.item.text = summary(deadlines);
    this.item.tooltip = ["Lastcall", ...deadlines.map(({ title, count }) => `${title}: ${uses(count)}`), environment].join("\n");
    this.item.accessibilityInformation = { label: this.item.tooltip.replaceAll("\n", ". ") };
    this.item.backgroundColor = undefined;
    this.item.show();
  }

  showStopped(): void {
    this.language.selector = [];
    this.item.text = "$(error) Lastcall has stopped";
    this.item.tooltip = "Nothing is checked or fixed until the server is restarted.";
    this.item.accessibilityInformation = undefined;
    this.item.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
    this.item.show();
  }

  hide(): void {
    this.item.hide();
  }

  dispose(): void {
    this.item.dispose();
    this.language.dispose();
  }
}

function environmentText(environments: Environment[]): string {
  const names = environments.map(({ uri }) => vscode.workspace.asRelativePath(vscode.Uri.parse(uri)));
  return names.length > 0 ? `Environment: ${names.join(", ")}` : "No environment found, so no library is read";
}

function summary(deadlines: Deadline[]): string {
  const count = (...statuses: Deadline["status"][]) =>
    deadlines.reduce((sum, deadline) => sum + (statuses.includes(deadline.status) ? deadline.count : 0), 0);
  const next = deadlines.find(({ status }) => status === "scheduled");
  const broken = count("removed", "overdue", "misuse");
  const parts = [];
  if (next) parts.push(`${next.count} due ${next.title}`);
  if (broken) parts.push(`${broken} unsupported`);
  return `$(calendar) ${parts.join(", ") || `${count("deprecated")} deprecated`}`;
}
