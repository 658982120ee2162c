// Watches a fix while VS Code applies it. The user may untick part of it, and VS Code saves the files afterwards.
import * as vscode from "vscode";
import { lineName, withoutLinks } from "./text";

/** A fix that works only whole. An edit to a manifest does no harm alone. */
export interface Linked {
  title: string;
  edits: { location: vscode.Location; isCode: boolean }[];
}

export class Refactorings implements vscode.Disposable {
  private edit = new vscode.WorkspaceEdit();
  private linked: Linked[] = [];
  /** By URI, the ranges that were replaced. */
  private readonly applied = new Map<string, vscode.Range[]>();
  private readonly unsaved = new Set<string>();
  private readonly listeners = [
    vscode.workspace.onDidChangeTextDocument((event) => this.noteChange(event)),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => this.unsaved.delete(uri.toString())),
  ];

  expect(edit: vscode.WorkspaceEdit, linked: Linked[]): void {
    [this.edit, this.linked] = [edit, linked];
    this.applied.clear();
    this.unsaved.clear();
  }

  /** Whether a save of this document is the one that ends the fix, and not one that the user asked for. */
  isSaving({ uri }: vscode.TextDocument | vscode.NotebookDocument): boolean {
    return [...this.unsaved].some((each) => vscode.Uri.parse(each).path === uri.path);
  }

  /** Call it once VS Code has applied what it was going to. */
  finish(): void {
    const broken = this.linked.filter(({ edits }) => edits.some(({ location, isCode }) => isCode && this.wasApplied(location)));
    const left = broken.flatMap(({ title, edits }) =>
      edits.filter(({ location }) => !this.wasApplied(location)).map(({ location }) => ({ title, location })),
    );
    this.expect(new vscode.WorkspaceEdit(), []);
    const [first] = left;
    if (!first) return;
    const lines = new Set(left.map(({ location: { uri, range } }) => lineName(uri, range.start.line)));
    const message = `Lastcall: "${first.title}" works only whole, and ${[...lines].join(", ")} was left out. Undo the fix, or change that code by hand.`;
    void vscode.window.showWarningMessage(withoutLinks(message), "Show What Was Left Out").then((answer) => {
      if (answer) void vscode.commands.executeCommand("vscode.open", first.location.uri, { selection: first.location.range });
    });
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners).dispose();
  }

  /** VS Code changes each file in one step, and only inside the ranges of the edits. */
  private noteChange({ document: { uri }, contentChanges }: vscode.TextDocumentChangeEvent): void {
    if (!this.edit.has(uri) || contentChanges.length === 0 || this.applied.has(uri.toString())) return;
    const ranges = contentChanges.map(({ range }) => range);
    // After a preview that was discarded, this is the user's own typing.
    if (!ranges.every((range) => this.edit.get(uri).some((edit) => edit.range.intersection(range)))) return;
    this.applied.set(uri.toString(), ranges);
    if (this.edit.size > 1) this.unsaved.add(uri.toString());
  }

  private wasApplied({ uri, range }: vscode.Location): boolean {
    return (this.applied.get(uri.toString()) ?? []).some((changed) => changed.intersection(range));
  }
}
