// The dependencies that have a newer release, once the user has asked: in the view, and above their lines.
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { withReports } from "./progress";
import { Bump, OUTDATED } from "./protocol";
import { mayAskIndex } from "./targets";

export class Outdated implements vscode.CodeLensProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;
  bumps: Bump[] = [];
  private readonly subscriptions = [
    vscode.languages.registerCodeLensProvider({ scheme: "file" }, this),
    vscode.workspace.onDidChangeTextDocument((event) => this.follow(event)),
  ];

  /** False if it was not done. */
  async check(client: LanguageClient): Promise<boolean> {
    const answer = (await mayAskIndex()) && (await withReports(client, "checking newer releases", OUTDATED, {}));
    if (!answer) return false;
    this.bumps = answer.packages;
    this.changed.fire();
    if (this.bumps.length === 0) void vscode.window.showInformationMessage("Lastcall finds no dependency with a newer release.");
    return this.bumps.length > 0;
  }

  provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    return this.bumpsIn(uri).map((bump) => {
      const title = bump.latest ? `${bump.name} ${bump.latest}: ${bump.verdict} · Make it the target` : `${bump.name}: ${bump.verdict}`;
      const { line } = bump.range.start;
      return new vscode.CodeLens(new vscode.Range(line, 0, line, 0), { title, tooltip: bump.note, command: bump.latest ? "lastcall.useTarget" : "", arguments: [{ bump }] });
    });
  }

  dispose(): void {
    vscode.Disposable.from(this.changed, ...this.subscriptions).dispose();
  }

  private bumpsIn(uri: vscode.Uri): Bump[] {
    return this.bumps.filter((bump) => vscode.Uri.parse(bump.uri).toString() === uri.toString());
  }

  /** A verdict moves with its line, and goes when that line is edited. */
  private follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    for (const bump of this.bumpsIn(document.uri)) {
      for (const { range, text } of contentChanges) {
        const { line } = bump.range.start;
        const isAbove = range.end.line < line || (range.end.line === line && range.end.character === 0 && /(^|\n)$/.test(text));
        if (isAbove) bump.range.start.line += text.split("\n").length - 1 - (range.end.line - range.start.line);
        else if (range.start.line <= line) this.bumps = this.bumps.filter((each) => each !== bump);
      }
      this.changed.fire();
    }
  }
}
