// The rows of the Deadlines view.
import * as vscode from "vscode";
import { Deadline, Finding, Library, Report, Rule } from "./protocol";
import { lineName, uses } from "./text";

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const BROKEN = new vscode.ThemeIcon("error", new vscode.ThemeColor("problemsErrorIcon.foreground"));
const ICONS: Partial<Record<Deadline["status"], vscode.ThemeIcon>> = {
  scheduled: new vscode.ThemeIcon("calendar", new vscode.ThemeColor("problemsWarningIcon.foreground")),
  deprecated: new vscode.ThemeIcon("info", new vscode.ThemeColor("problemsInfoIcon.foreground")),
};
// A row can be coloured only through a decoration of its URI.
const IN_BASELINE = vscode.Uri.from({ scheme: "lastcall-baseline", path: "/finding" });

export const dimming: vscode.FileDecorationProvider = {
  provideFileDecoration: ({ scheme }) => (scheme === IN_BASELINE.scheme ? { color: new vscode.ThemeColor("disabledForeground") } : undefined),
};

export interface Row extends vscode.TreeItem {
  children?: Row[];
  rule?: string;
  library?: Library;
}

export function byDeadline({ deadlines }: Report): Row[] {
  return deadlines.map((deadline) => deadlineRow(deadline, ""));
}

export function byLibrary({ deadlines, libraries = [] }: Report): Row[] {
  return libraries.map((library) => {
    const own = deadlines
      .map((deadline) => withRules(deadline, deadline.rules.filter((rule) => rule.library === library.name)))
      .filter(({ count }) => count > 0);
    const count = own.reduce((sum, deadline) => sum + deadline.count, 0);
    return {
      id: `library ${library.name}`,
      label: library.title,
      description: [versionsOf(library), uses(count)].filter(Boolean).join(" · "),
      iconPath: new vscode.ThemeIcon("package"),
      contextValue: "library",
      collapsibleState: Expanded,
      children: own.map((deadline) => deadlineRow(deadline, library.name)),
      library,
    };
  });
}

/** As `2.0`, or `2.0 → 3.0` with a target. */
export function versionsOf({ versions, target }: Library): string {
  return [versions.join(", "), target && `→ ${target}`].filter(Boolean).join(" ");
}

function withRules(deadline: Deadline, rules: Rule[]): Deadline {
  return { ...deadline, rules, count: rules.flatMap(({ files }) => files.flatMap(({ findings }) => findings)).length };
}

function deadlineRow({ title, status, count, rules }: Deadline, parent: string): Row {
  const id = `${parent} ${title}`;
  return {
    id,
    label: title,
    description: uses(count),
    iconPath: ICONS[status] ?? BROKEN,
    collapsibleState: Expanded,
    children: rules.map((rule) => ruleRow(rule, id)),
  };
}

function ruleRow({ rule, files }: Rule, parent: string): Row {
  const children = files.flatMap(({ uri, findings }) => findings.map((each) => findingRow(vscode.Uri.parse(uri), each)));
  return {
    id: `${parent} ${rule}`,
    label: rule,
    description: String(children.length),
    contextValue: "rule",
    collapsibleState: children.length > 5 ? Collapsed : Expanded,
    children,
    rule,
  };
}

function findingRow(uri: vscode.Uri, { range: { start, end }, symbol, message, inBaseline }: Finding): Row {
  const selection = new vscode.Range(start.line, start.character, end.line, end.character);
  return {
    label: lineName(uri, start.line),
    description: inBaseline ? `${symbol} · in the baseline` : symbol,
    tooltip: message,
    command: { title: "Go to the finding", command: "vscode.open", arguments: [uri, { selection }] },
    ...(inBaseline && { resourceUri: IN_BASELINE, iconPath: new vscode.ThemeIcon("history", new vscode.ThemeColor("disabledForeground")) }),
  };
}
