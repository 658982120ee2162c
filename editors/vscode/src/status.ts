import * as vscode from "vscode";
import { Deadline, Environment, Report } from "./protocol";
import { DOCUMENTS } from "./server";
import { uses } from "./text";

const MAX_GAPS = 3;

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

  show(report: Report): void {
    const { deadlines, environments = [], unchecked = [] } = report;
    const environment = environmentText(environments);
    this.language.text = unchecked.length > 0 ? `${environment} · ${unchecked.length} not checked` : environment;
    this.language.selector = DOCUMENTS;
    if (deadlines.length === 0 && !hasFault(report)) return this.item.hide();
    const parts = [deadlines.length > 0 && summary(deadlines), hasFault(report) && "$(warning) not all checked"];
    this.item.text = (deadlines.length > 0 ? "" : "Lastcall: ") + parts.filter(Boolean).join(" ");
    const gaps = unchecked.slice(0, MAX_GAPS).map(({ message }) => message);
    this.item.tooltip = ["Lastcall", ...deadlines.map(({ title, count }) => `${title}: ${uses(count)}`), ...gaps, environment].join("\n");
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

/** Whether something went wrong, as opposed to a dependency that is simply not installed. */
export function hasFault({ unchecked = [] }: Report): boolean {
  return unchecked.some(({ kind }) => kind !== "dependency" && kind !== "environment");
}

function summary(deadlines: Deadline[]): string {
  const present = deadlines.filter(({ target }) => !target);
  const count = (...statuses: Deadline["status"][]) =>
    present.reduce((sum, deadline) => sum + (statuses.includes(deadline.status) ? deadline.count : 0), 0);
  const next = present.find(({ status }) => status === "scheduled");
  const broken = count("removed", "overdue", "misuse");
  const parts = [];
  if (next) parts.push(`${next.count} due ${next.title}`);
  if (broken) parts.push(`${broken} unsupported`);
  for (const { target, count } of deadlines) if (target) parts.push(`${count} would break in ${target}`);
  return `$(calendar) ${parts.join(", ") || `${count("deprecated")} deprecated`}`;
}
