"""The one owner of import lines, so that two fixes never compete for a statement."""

from lastcall.deprecations.context import Context
from lastcall.deprecations.drafts import FileDraft
from lastcall.fixes.imports.layout import laid_out
from lastcall.fixes.imports.plan import plan_imports
from lastcall.fixes.imports.style import python_style
from lastcall.syntax.python.import_order import tidied
from lastcall.syntax.source import Source
from lastcall.text import Edit


def with_imports(context: Context, file: FileDraft) -> list[Edit]:
    """The file's edits, with those that add and remove its imports."""
    source, edits = file.document, file.edits
    if not isinstance(source, Source):
        return edits
    if file.imports or file.dropped_uses:
        # Imports first: a new first line must come before an edit at the very start of the file.
        edits = [*laid_out(source, plan_imports(source, file)), *edits]
    if source.language == "python":
        return tidied(source, edits, lambda: context.once(python_style, source))
    return edits
