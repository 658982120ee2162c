// Lastcall's own messages. docs/protocol.md describes them.
import { MarkupContent, NotificationType, Range, RequestType, WorkspaceEdit } from "vscode-languageclient/node";

export interface Finding {
  range: Range;
  symbol: string;
  message: string;
  inBaseline: boolean;
}

export interface Rule {
  rule: string;
  library: string;
  files: { uri: string; findings: Finding[] }[];
}

export interface Deadline {
  title: string;
  status: "removed" | "misuse" | "overdue" | "scheduled" | "deprecated";
  count: number;
  rules: Rule[];
}

export interface Library {
  name: string;
  title: string;
  versions: string[];
  target: string | null;
  removals: string[];
}

export interface Environment {
  language: "python" | "typescript";
  uri: string;
}

/** A released server that `lastcall.server.path` names may give neither libraries nor environments. */
export interface Report {
  deadlines: Deadline[];
  libraries?: Library[];
  environments?: Environment[];
}

export interface LinkedEdits {
  title: string;
  edits: { uri: string; range: Range; isCode: boolean }[];
}

export type Fixes = WorkspaceEdit & { linked?: LinkedEdits[] };

export const DEADLINES = new RequestType<{ wait: boolean }, Report, void>("lastcall/deadlines");
export const DEADLINES_CHANGED = new NotificationType<object>("lastcall/deadlinesChanged");
export const FIXES = new RequestType<{ uri?: string; review?: boolean }, Fixes | null, void>("lastcall/fixes");
export const RULES = new RequestType<object, { rule: string; deadline: string }[], void>("lastcall/rules");
export const EXPLAIN = new RequestType<{ rule: string }, MarkupContent, void>("lastcall/explain");
