"""Changes to files, in the form that the client can apply."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lastcall.lsp.marks import Json, extent_of, range_of
from lastcall.lsp.session import Session
from lastcall.model import FileEdits
from lastcall.syntax.embedded.ipynb import NotebookText
from lastcall.text import Edit, Text


@dataclass
class EditWriter:
    session: Session
    is_versioned: bool

    def workspace_edit(self, changes: Sequence[FileEdits]) -> Json:
        edits = {uri: own for change in changes for uri, own in self.text_edits(change)}
        if not self.is_versioned:
            return {"changes": edits}
        versions = {part.uri: part.version for opened in self.session.documents.values() for part in opened.parts()}
        named = [{"textDocument": {"uri": uri, "version": versions.get(uri)}, "edits": edits[uri]} for uri in edits]
        return {"documentChanges": named}

    def text_edits(self, change: FileEdits) -> Iterator[tuple[str, list[Json]]]:
        """By URI: a change to an open notebook may touch several cells."""
        opened = self.session.opened_at(change.path)
        for uri, part in opened.split(change) if opened else [(change.path.as_uri(), _as_saved(change))]:
            yield uri, [self._text_edit(part.before, edit) for edit in part.edits]

    def _text_edit(self, text: Text, edit: Edit) -> Json:
        new = edit.text.replace("\r\n", "\n") if self.session.client_hides_cr else edit.text
        return {"range": range_of(extent_of(text, edit.span, self.session.encoding)), "newText": new}


def _as_saved(change: FileEdits) -> FileEdits:
    """A notebook that is not open is JSON to the client."""
    if not isinstance(change.before, NotebookText):
        return change
    saved = Text.of(change.before.saved)
    edit = saved.narrowed(Edit(0, len(saved.data), change.before.saved_with(change.after)))
    return FileEdits(change.path, saved, (edit,))
