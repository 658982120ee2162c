"""The one mend for a fix that would take a name away: the name stays bound."""

from dataclasses import replace

from lastcall.deprecations.drafts import FileDraft, NewImport
from lastcall.syntax.names import ImportItem, NewItem
from lastcall.syntax.source import Source
from lastcall.text import Edit


def keep_names(file: FileDraft) -> bool:
    """Whether that changed the draft."""
    items = dict.fromkeys(item for item, _ in file.dropped_uses)
    return any([keep_name(file, item) for item in items])  # noqa: C419


def keep_name(file: FileDraft, item: ImportItem) -> bool:
    """A renamed import becomes `new as old`, and its uses stay as they are. Any other import stays as it is."""
    if item.local_node is None or item in file.kept:
        return False
    if (item, None) in file.dropped_uses:
        if item in file.aliased():
            return False
        if new := plain_rename(file, item):
            renames = _renames(file, item, new)
            file.replace_edits([edit for edit in file.edits if edit not in renames])
            aliased = NewItem(new.item.name, item.local, new.item.type_only)
            file.imports[file.imports.index(new)] = replace(new, item=aliased)
            return True
        file.dropped_uses.remove((item, None))
    file.kept.add(item)
    return True


def plain_rename(file: FileDraft, item: ImportItem) -> NewImport | None:
    """The import that replaces this one, if each use only changes its name."""
    new = next((new for new in file.imports if new.beside is item), None)
    # No alias can stand for `import a.b`, which binds `a`.
    is_dotted = item.name is None and item.node.type == "dotted_name" and item.statement.module != item.local
    if new is None or is_dotted or (item, None) not in file.dropped_uses:
        return None
    return new if all(map(file.has, _renames(file, item, new))) else None


def _renames(file: FileDraft, item: ImportItem, new: NewImport) -> set[Edit]:
    source, module = file.document, new.module or ""
    assert isinstance(source, Source)
    is_bare_module = not new.item.name and new.item.local == module.partition(".")[0]
    name = module if is_bare_module else new.item.local
    return {source.expression_writer.renaming(use, name) for use in source.uses_of(item.local_node)}
