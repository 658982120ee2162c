// Keeps each fix whole. VS Code lets a user untick or undo part of an edit, and does not save a read-only file.
import * as vscode from "vscode";
import { EditedFile, Piece } from "./edits";
import { lineName, withoutLinks } from "./text";

/** A fix that works only whole. docs/protocol.md describes the fields. */
export interface Linked {
  title: string;
  edits: { location: vscode.Location; isCode: boolean }[];
  needs: vscode.Uri[];
}

interface Fix {
  title: string;
  /** Its edits to code. One to a manifest does no harm alone. */
  code: Piece[];
  own: Piece[];
  needs: Piece[];
}

const MAX_OFFERED = 8;
const MAX_NAMED = 3;

/** One workspace edit, from before it is applied. */
export class Refactoring {
  readonly fixes: Fix[];
  /** The pieces that were in place at the last look. */
  readonly applied = new Set<Piece>();

  constructor(
    readonly files: EditedFile[],
    linked: Linked[],
    readonly notes: string[] = [],
  ) {
    const byUri = new Map(files.map(({ uri, pieces }) => [uri.toString(), pieces]));
    const piecesIn = (uri: vscode.Uri) => byUri.get(uri.toString()) ?? [];
    const piecesOf = (edits: Linked["edits"]) => edits.flatMap(({ location }) => piecesIn(location.uri).filter(({ range }) => range.intersection(location.range)));
    this.fixes = linked.map(({ title, edits, needs }) => {
      const own = piecesOf(edits);
      return { title, own, code: piecesOf(edits.filter(({ isCode }) => isCode)), needs: [...own, ...needs.flatMap(piecesIn)] };
    });
  }

  fileAt(uri: vscode.Uri): EditedFile | undefined {
    return this.files.find((file) => file.uri.toString() === uri.toString());
  }

  /** Notes which pieces `text` shows. False if that cannot be told. */
  see(file: EditedFile, text: string): boolean {
    const found = file.appliedIn(text);
    if (!found) return false;
    for (const piece of file.pieces) this.applied.delete(piece);
    for (const piece of found) this.applied.add(piece);
    return true;
  }

  /** The fixes that have changed code and lack something. */
  broken(): Fix[] {
    return this.fixes.filter(({ code, needs }) => code.some((each) => this.applied.has(each)) && !needs.every((each) => this.applied.has(each)));
  }

  /** Drops the broken fixes from `applied`, and those that break with them. Returns all that it dropped. */
  dropBroken(): Fix[] {
    const dropped: Fix[] = [];
    for (let broken = this.broken(); broken.length > 0; broken = this.broken()) {
      dropped.push(...broken);
      for (const piece of broken.flatMap(({ code }) => code)) this.applied.delete(piece);
    }
    const stillNeeded = new Set(this.fixes.filter(({ code }) => code.some((each) => this.applied.has(each))).flatMap(({ own }) => own));
    for (const piece of dropped.flatMap(({ own }) => own)) if (!stillNeeded.has(piece)) this.applied.delete(piece);
    return dropped;
  }
}

export class Refactorings implements vscode.Disposable {
  /** Those that VS Code may apply at any moment: it resolves a code action before it knows that the user will choose it. */
  private offered: Refactoring[] = [];
  private saving: vscode.TextDocument | vscode.NotebookDocument | undefined;
  private last: Refactoring | undefined;
  private readonly warnings = vscode.languages.createDiagnosticCollection("lastcall-fixes");
  /** By URI, each line that a half-applied fix has left as it was, with that fix's title. */
  private readonly leftBehind = new Map<string, { text: string; title: string }[]>();
  private readonly listener = vscode.workspace.onDidChangeTextDocument((event) => event.contentChanges.length > 0 && this.follow(event.document));

  offer(refactoring: Refactoring): void {
    this.offered = [refactoring, ...this.offered.slice(0, MAX_OFFERED)];
  }

  /** Whether a save of this document is the one that ends a fix, and not one that the user asked for. */
  isSaving(saved: vscode.TextDocument | vscode.NotebookDocument): boolean {
    const documents = "getCells" in saved ? saved.getCells().map(({ document }) => document) : [saved];
    const isFixed = (document: vscode.TextDocument) => this.offered.some((each) => each.files.length > 1 && each.fileAt(document.uri)?.after === document.getText());
    return saved === this.saving || documents.some(isFixed);
  }

  /** After VS Code has applied one of the offered code actions. */
  async finishOffered(): Promise<void> {
    const isChanged = ({ uri, before }: EditedFile) => openAt(uri)?.getText() !== before;
    const isIn = ({ uri, after }: EditedFile) => openAt(uri)?.getText() === after;
    const chosen = this.offered.find(({ files }) => files.every(isIn)) ?? this.offered.find(({ files }) => files.some(isChanged));
    this.offered = [];
    if (chosen) await this.finish(chosen, { isSaved: true });
  }

  /** Takes back each fix that is only partly in, and says so. A change to several files is saved, as VS Code would. */
  async finish(refactoring: Refactoring, { isSaved }: { isSaved: boolean }): Promise<void> {
    this.last = undefined;
    const readOnly = await look(refactoring);
    const missing = refactoring.broken().flatMap(({ needs }) => needs.filter((each) => !refactoring.applied.has(each)));
    const dropped = refactoring.dropBroken();
    const toRestore = new Set([...readOnly, ...dropped.flatMap(({ own }) => own.map(({ file }) => file))]);
    if (toRestore.size > 0) await restore(toRestore, refactoring.applied);
    if (refactoring.files.length > 1 && vscode.workspace.getConfiguration("files").get("refactoring.autoSave")) {
      for (const { uri } of isSaved ? toRestore : refactoring.files) await this.save(uri);
    }
    const lines = missing.map((each) => lineName(each.file.uri, each.file.lineOf(each, refactoring.applied)));
    const names = readOnly.map(({ uri }) => vscode.workspace.asRelativePath(uri));
    const cause = names.length > 0 ? `${listed(names)} cannot be saved` : `the change at ${listed(lines)} was not applied`;
    const titles = listed(dropped.map(({ title }) => `"${title}"`));
    const notes = dropped.length > 0 ? [`${titles} was left out: it works only whole, and ${cause}.`] : refactoring.notes;
    for (const note of notes) void vscode.window.showWarningMessage(withoutLinks(`Lastcall: ${note}`));
    await look(refactoring);
    this.last = refactoring;
    this.noteBroken(refactoring);
  }

  dispose(): void {
    vscode.Disposable.from(this.listener, this.warnings).dispose();
  }

  private async save(uri: vscode.Uri): Promise<void> {
    const document = await vscode.workspace.openTextDocument(uri);
    const notebook = vscode.workspace.notebookDocuments.find((each) => each.getCells().some((cell) => cell.document === document));
    this.saving = notebook ?? document;
    try {
      if (this.saving.isDirty) await this.saving.save();
    } finally {
      this.saving = undefined;
    }
  }

  /** The user may undo a fix in one file only. */
  private follow(document: vscode.TextDocument): void {
    const file = this.last?.fileAt(document.uri);
    if (file && this.last?.see(file, document.getText())) this.noteBroken(this.last);
    else if (this.leftBehind.has(document.uri.toString())) this.warn(document);
  }

  private noteBroken(refactoring: Refactoring): void {
    const broken = refactoring.broken();
    for (const file of refactoring.files) {
      const lines = file.before.split(/\r?\n/);
      const left = broken.flatMap(({ title, own }) =>
        own.filter((each) => each.file === file && !refactoring.applied.has(each)).map(({ range }) => ({ title, text: lines[range.start.line] ?? "" })),
      );
      if (left.length === 0 && !this.leftBehind.has(file.uri.toString())) continue;
      this.leftBehind.set(file.uri.toString(), left);
      void vscode.workspace.openTextDocument(file.uri).then((document) => this.warn(document));
    }
  }

  /** Each warning stays for as long as its line does. */
  private warn(document: vscode.TextDocument): void {
    const lines = document.getText().split(/\r?\n/);
    const byLine = new Map((this.leftBehind.get(document.uri.toString()) ?? []).map(({ text, title }) => [lines.indexOf(text), title]));
    byLine.delete(-1);
    const found = [...byLine].map(([line, title]) => {
      const message = `"${title}" was applied elsewhere and not here, so this code is broken. Change it by hand, or undo the rest.`;
      return Object.assign(new vscode.Diagnostic(document.lineAt(line).range, message), { source: "lastcall" });
    });
    this.warnings.set(document.uri, found);
  }
}

function openAt(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((each) => each.uri.toString() === uri.toString());
}

/** Returns the files in which VS Code has made a change that it will never save. Those count as unchanged. */
async function look(refactoring: Refactoring): Promise<EditedFile[]> {
  const readOnly = [];
  for (const file of refactoring.files) {
    const document = await vscode.workspace.openTextDocument(file.uri);
    const isStuck = document.getText() !== file.before && (await isStuckInMemory(document, file));
    if (isStuck) readOnly.push(file);
    // A formatter may have changed the file on VS Code's own save.
    if (!refactoring.see(file, isStuck ? file.before : document.getText())) refactoring.see(file, file.after);
  }
  return readOnly;
}

/** VS Code changes a read-only file's text without marking it as unsaved. */
async function isStuckInMemory(document: vscode.TextDocument, file: EditedFile): Promise<boolean> {
  if (document.isDirty || document.uri.scheme !== "file") return false;
  return new TextDecoder().decode(await vscode.workspace.fs.readFile(document.uri)) === file.before;
}

/** Gives each document the text that its applied pieces make. */
async function restore(files: Set<EditedFile>, applied: Set<Piece>): Promise<void> {
  const edit = new vscode.WorkspaceEdit();
  for (const file of files) {
    const [document, text] = [await vscode.workspace.openTextDocument(file.uri), file.textWith(applied)];
    if (document.getText() !== text) edit.replace(file.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
  }
  await vscode.workspace.applyEdit(edit);
}

function listed(names: string[]): string {
  const unique = [...new Set(names)];
  return unique.slice(0, MAX_NAMED).join(", ") + (unique.length > MAX_NAMED ? ` and ${unique.length - MAX_NAMED} more` : "");
}
