// Words that several parts of the extension show.
import * as vscode from "vscode";

export function uses(count: number): string {
  return count === 1 ? "1 use" : `${count} uses`;
}

/** A notification renders links, and ours may quote a project's files or packs. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

/** As `src/a.ts:3`, or `book.ipynb, cell 2:3`. */
export function lineName(uri: vscode.Uri, line: number): string {
  const cells = vscode.workspace.notebookDocuments.flatMap((notebook) => (uri.scheme === "file" ? [] : notebook.getCells()));
  const cell = cells.find(({ document }) => document.uri.toString() === uri.toString());
  const file = vscode.workspace.asRelativePath(cell?.notebook.uri ?? uri);
  return `${file}${cell ? `, cell ${cell.index + 1}` : ""}:${line + 1}`;
}
