// The rows of the Deadlines view.
import * as vscode from "vscode";
import { Bump, Deadline, Finding, Library, Report, Rule, Unchecked } from "./protocol";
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
  bump?: Bump;
  unchecked?: Unchecked;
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

export function uncheckedRows({ unchecked = [] }: Report): Row[] {
  const children = unchecked.map((each) => ({
    label: each.message,
    tooltip: each.message,
    contextValue: each.version ? "missingTarget" : undefined,
    command: each.kind === "file" ? { title: "Open the file", command: "vscode.open", arguments: [vscode.Uri.file(each.subject)] } : undefined,
    unchecked: each,
  }));
  return group("Not checked", "warning", children);
}

export function bumpRows(bumps: Bump[]): Row[] {
  const children = bumps.map((bump) => ({
    label: bump.name,
    description: `${bump.current ?? "?"} → ${bump.latest ?? "?"} · ${bump.verdict}${bump.note && `. ${bump.note}`}`,
    tooltip: bump.note || bump.verdict,
    iconPath: bumpIcon(bump),
    contextValue: bump.latest ? "bump" : undefined,
    command: { title: "Go to the dependency", command: "vscode.open", arguments: [vscode.Uri.parse(bump.uri), { selection: selectionOf(bump.range) }] },
    bump,
  }));
  return group("Newer releases", "arrow-circle-up", children);
}

function bumpIcon({ breaks, warns }: Bump): vscode.ThemeIcon {
  if (breaks === null) return new vscode.ThemeIcon("question");
  return breaks > 0 ? BROKEN : new vscode.ThemeIcon(warns ? "info" : "check");
}

/** One row that holds the children, or none if there are none. */
function group(label: string, icon: string, children: Row[]): Row[] {
  if (children.length === 0) return [];
  return [{ id: label, label, description: String(children.length), iconPath: new vscode.ThemeIcon(icon), collapsibleState: Expanded, children }];
}

function selectionOf({ start, end }: Finding["range"]): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

function deadlineRow({ title, status, target, count, rules }: Deadline, parent: string): Row {
  const id = `${parent} ${title}`;
  return {
    id,
    label: title,
    description: uses(count),
    iconPath: target ? new vscode.ThemeIcon("target") : (ICONS[status] ?? BROKEN),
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

function findingRow(uri: vscode.Uri, { range, symbol, message, inBaseline, cell }: Finding): Row {
  const title = "Go to the finding";
  return {
    label: cell ? `${vscode.workspace.asRelativePath(uri)}, cell ${cell.index + 1}:${cell.line + 1}` : lineName(uri, range.start.line),
    description: inBaseline ? `${symbol} · in the baseline` : symbol,
    tooltip: message,
    command: cell ? { title, command: "lastcall.openCell", arguments: [uri, cell] } : { title, command: "vscode.open", arguments: [uri, { selection: selectionOf(range) }] },
    ...(inBaseline && { resourceUri: IN_BASELINE, iconPath: new vscode.ThemeIcon("history", new vscode.ThemeColor("disabledForeground")) }),
  };
}

export async function openCell(uri: vscode.Uri, { index, line }: NonNullable<Finding["cell"]>): Promise<void> {
  const { document } = (await vscode.workspace.openNotebookDocument(uri)).cellAt(index);
  await vscode.commands.executeCommand("vscode.open", document.uri, { selection: new vscode.Range(line, 0, line, 0) });
}
