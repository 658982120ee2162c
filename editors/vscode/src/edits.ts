// One document's share of a workspace edit: the text that some of its edits give, and which of them a text shows.
import * as vscode from "vscode";

export interface Piece {
  readonly file: EditedFile;
  readonly range: vscode.Range;
  readonly start: number;
  readonly end: number;
  readonly newText: string;
}

export class EditedFile {
  readonly uri: vscode.Uri;
  readonly before: string;
  readonly pieces: Piece[];

  constructor(document: vscode.TextDocument, edits: vscode.TextEdit[]) {
    this.uri = document.uri;
    this.before = document.getText();
    const lineEnd = document.eol === vscode.EndOfLine.CRLF ? "\r\n" : "\n";
    this.pieces = edits
      .map(({ range, newText }) => {
        const [start, end] = [document.offsetAt(range.start), document.offsetAt(range.end)];
        return { file: this, range, start, end, newText: newText.replace(/\r?\n/g, lineEnd) };
      })
      .sort((one, other) => one.start - other.start);
  }

  /** Opens each of the edit's documents, to note its text. */
  static all(edit: vscode.WorkspaceEdit): Promise<EditedFile[]> {
    return Promise.all(edit.entries().map(async ([uri, edits]) => new EditedFile(await vscode.workspace.openTextDocument(uri), edits)));
  }

  get after(): string {
    return this.textWith(new Set(this.pieces));
  }

  textWith(applied: Set<Piece>): string {
    return this.before.slice(0, this.pieces[0]?.start) + this.pieces.map((each, index) => this.stretch(index, applied.has(each))).join("");
  }

  /** The pieces that turn `before` into `text`. Undefined if it has been changed in some other way. */
  appliedIn(text: string): Piece[] | undefined {
    const head = this.before.slice(0, this.pieces[0]?.start);
    // By how much of the text each accounts for, the readings that fit so far.
    let readings = new Map<number, Piece[]>(text.startsWith(head) ? [[head.length, []]] : []);
    this.pieces.forEach((piece, index) => {
      const longer = new Map<number, Piece[]>();
      for (const [offset, applied] of readings) {
        for (const isApplied of [false, true]) {
          const stretch = this.stretch(index, isApplied);
          if (text.startsWith(stretch, offset)) longer.set(offset + stretch.length, isApplied ? [...applied, piece] : applied);
        }
      }
      readings = longer;
    });
    return readings.get(text.length);
  }

  /** The line on which a piece starts once `applied` are in. */
  lineOf(piece: Piece, applied: Set<Piece>): number {
    const earlier = this.pieces.slice(0, this.pieces.indexOf(piece)).filter((each) => applied.has(each));
    return earlier.reduce((line, { range, newText }) => line + newText.split("\n").length - 1 - (range.end.line - range.start.line), piece.range.start.line);
  }

  /** A piece's new or old text, and all up to the next piece. */
  private stretch(index: number, isApplied: boolean): string {
    const { start, end, newText } = this.pieces[index]!;
    return (isApplied ? newText : this.before.slice(start, end)) + this.before.slice(end, this.pieces[index + 1]?.start);
  }
}
