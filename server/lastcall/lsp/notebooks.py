"""Keeps an open notebook in step with the client, which sends it cell by cell."""

from collections.abc import Iterable

from lsprotocol import types

from lastcall.lsp.documents import OpenCell, OpenNotebook, path_of, script_text
from lastcall.lsp.session import Session
from lastcall.syntax.embedded.notebook import NotebookSource
from lastcall.text import Edit, Text

SYNC = types.NotebookDocumentSyncOptions(
    [types.NotebookDocumentFilterWithCells([types.NotebookCellLanguage("python")])], save=True
)


def open_notebook(session: Session, params: types.DidOpenNotebookDocumentParams) -> OpenNotebook:
    item = params.notebook_document
    cells = _cells(item.cells, params.cell_text_documents, known=())
    document = NotebookSource(path_of(item.uri), script_text(cells))
    notebook = OpenNotebook(item.uri, item.version, document, cells=cells)
    session.add(notebook)
    return notebook


def change_notebook(session: Session, notebook: OpenNotebook, params: types.DidChangeNotebookDocumentParams) -> bool:
    """Returns whether the change is as small as a key's."""
    changes = params.change.cells or types.NotebookDocumentCellChanges()
    if structure := changes.structure:
        start, end = structure.array.start, structure.array.start + structure.array.delete_count
        added = _cells(structure.array.cells or (), structure.did_open or (), known=notebook.cells)
        notebook.cells = (*notebook.cells[:start], *added, *notebook.cells[end:])
    for content in changes.text_content or ():
        uri = content.document.uri
        if text := next((cell.text for cell in notebook.cells if cell.uri == uri), None):
            for change in content.changes:
                text = text.edited([session.edit_of(text, change)])
            notebook.update_cell(uri, content.document.version, text)
    old, new = notebook.document.text, script_text(notebook.cells)
    notebook.version = params.notebook_document.version
    return session.change(notebook, old.narrowed(Edit(0, len(old.data), str(new))))


def _cells(
    listed: Iterable[types.NotebookCell], opened: Iterable[types.TextDocumentItem], known: Iterable[OpenCell]
) -> tuple[OpenCell, ...]:
    """A cell that has only moved is listed, and not opened again."""
    by_uri = {cell.uri: cell for cell in known}
    for item in opened:
        by_uri[item.uri] = OpenCell(
            item.uri, item.version, Text.of(item.text) if item.language_id == "python" else None
        )
    return tuple(by_uri.get(cell.document) or OpenCell(cell.document) for cell in listed)
