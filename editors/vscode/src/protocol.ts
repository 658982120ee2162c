// Lastcall's own messages. docs/protocol.md describes them.
import { MarkupContent, NotificationType, Range, RequestType, WorkspaceEdit } from "vscode-languageclient/node";

export interface Finding {
  range: Range;
  symbol: string;
  message: string;
}

export interface Rule {
  rule: string;
  files: { uri: string; findings: Finding[] }[];
}

export interface Deadline {
  title: string;
  status: "removed" | "misuse" | "overdue" | "scheduled" | "deprecated";
  count: number;
  rules: Rule[];
}

export const DEADLINES = new RequestType<{ wait: boolean }, { deadlines: Deadline[] }, void>("lastcall/deadlines");
export const DEADLINES_CHANGED = new NotificationType<object>("lastcall/deadlinesChanged");
export const FIXES = new RequestType<{ uri?: string; review?: boolean }, WorkspaceEdit | null, void>("lastcall/fixes");
export const RULES = new RequestType<object, { rule: string; deadline: string }[], void>("lastcall/rules");
export const EXPLAIN = new RequestType<{ rule: string }, MarkupContent, void>("lastcall/explain");
