// Lastcall's own messages. docs/protocol.md describes them.
import { MarkupContent, NotificationType, Range, RequestType, WorkspaceEdit } from "vscode-languageclient/node";

export interface Finding {
  range: Range;
  symbol: string;
  message: string;
  inBaseline: boolean;
  cell?: { index: number; line: number };
}

export interface Rule {
  rule: string;
  library: string;
  files: { uri: string; findings: Finding[] }[];
}

export interface Deadline {
  title: string;
  status: "removed" | "misuse" | "overdue" | "scheduled" | "deprecated";
  target?: string;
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

export interface Unchecked {
  kind: "dependency" | "environment" | "target" | "library" | "file" | "scan";
  subject: string;
  message: string;
  /** Of a target that is not downloaded. */
  version?: string;
}

/** An older server that `lastcall.server.path` names may give only the deadlines. */
export interface Report {
  deadlines: Deadline[];
  libraries?: Library[];
  environments?: Environment[];
  unchecked?: Unchecked[];
  isChecking?: boolean;
}

export interface Dependency {
  name: string;
  current: string | null;
  uri: string;
  range: Range;
}

export interface Bump extends Dependency {
  latest: string | null;
  breaks: number | null;
  warns: number | null;
  verdict: string;
  note: string;
}

export interface LinkedEdits {
  title: string;
  edits: { uri: string; range: Range; isCode: boolean }[];
  needs?: string[];
}

export type Fixes = WorkspaceEdit & { linked?: LinkedEdits[] };

export const DEADLINES = new RequestType<{ wait: boolean }, Report, void>("lastcall/deadlines");
export const DEADLINES_CHANGED = new NotificationType<object>("lastcall/deadlinesChanged");
export const FIXES = new RequestType<{ uri?: string; review?: boolean }, Fixes | null, void>("lastcall/fixes");
export const RULES = new RequestType<object, { rule: string; deadline: string }[], void>("lastcall/rules");
export const EXPLAIN = new RequestType<{ rule: string }, MarkupContent, void>("lastcall/explain");
export const DEPENDENCIES = new RequestType<object, Dependency[], void>("lastcall/dependencies");
export const VERSIONS = new RequestType<{ name: string }, string[], void>("lastcall/versions");
export const DOWNLOAD = new RequestType<{ name: string; version: string }, { version: string; notes: string[] }, void>("lastcall/download");
export const OUTDATED = new RequestType<object, { packages: Bump[] }, void>("lastcall/outdated");
