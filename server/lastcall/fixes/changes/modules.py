"""Moves a Python module: in each form of import, and where code spells its dotted name."""

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft, NewImport
from lastcall.fixes.changes.renames import move_import
from lastcall.model import Withheld
from lastcall.syntax.document import replacement
from lastcall.syntax.names import ImportItem, ImportStatement, NewItem
from lastcall.syntax.python import dotted
from lastcall.text import Edit


def move_module(match: Match, new: str) -> Draft | Withheld:
    """Makes the module `match.symbol`, and each of its submodules, be found under `new`."""
    statement, item = match.reference.statement, match.item
    draft = Draft(f"Import from {new}")
    if statement is None and item is not None:
        return (_move_item if match.reference.role == "import" else _move_use)(match, item, new, draft) or draft
    assert statement is not None
    if any(each.name is None and each.node.type != "aliased_import" for each in statement.items):
        _move_plain_imports(match, statement.items[0], new, draft)
    else:
        draft.edit(match.source, _retargeting(match, statement, _moved(match, match.name, new)))
    return draft


def _moved(match: Match, module: str, new: str) -> str:
    return new if match.symbol.endswith("*") else new + module.removeprefix(match.symbol)


def _retargeting(match: Match, statement: ImportStatement, module: str) -> Edit:
    if (statement.module or "").startswith("."):
        module = dotted.relative(module, match.source.path)
    if module.startswith("."):
        return Edit(*statement.module_span, module)
    return match.source.import_writer.retargeting(statement, module)


def _move_item(match: Match, item: ImportItem, new: str, draft: Draft) -> Withheld | None:
    """`from acme import utils`."""
    package, _, name = new.rpartition(".")
    if not package:
        file = draft.of(match.source)
        file.imports.append(NewImport(new, NewItem("", item.local), item))
        file.dropped_uses.append((item, None))
        return None
    if (item.statement.module or "").startswith("."):
        package = dotted.relative(package, match.source.path)
    return move_import(match, item, f"{package}#{name}", draft)


def _move_use(match: Match, item: ImportItem, new: str, draft: Draft) -> Withheld | None:
    """`acme.utils.slug()` after a bare `import acme`. The new module may not be loaded by its package."""
    source, expression = match.source, match.reference.expression
    if source.is_assigned(expression):
        return Withheld("The module is replaced here, not used.")
    file = draft.edit(source, replacement(expression, new)).of(source)
    file.imports.append(NewImport(new, NewItem("", new.partition(".")[0]), item))
    file.dropped_uses += [
        (item, use) for use in source.uses_of(item.local_node) if use.start_byte == expression.start_byte
    ]
    return None


def _move_plain_imports(match: Match, item: ImportItem, new: str, draft: Draft) -> None:
    """`import acme.utils` binds `acme`. So all such imports move together, with each `acme.utils` in the code."""
    source, old = match.source, match.name if match.symbol.endswith("*") else match.symbol
    variable = source.variable(item.local_node) if item.local_node else None
    imports = [binding.item for binding in variable.bindings if binding.item] if variable else [item]
    moving = [each for each in imports if each.name is None and dotted.is_within(each.statement.module or "", old)]
    if all(each.statement.module == item.local for each in moving) and not dotted.is_within(new, item.local):
        # As a renamed import, it can become `import new as old` where the old name is still needed.
        file = draft.edit(source, *(replacement(use, new) for use in source.uses_of(item.local_node))).of(source)
        file.imports.append(NewImport(new, NewItem("", new.partition(".")[0]), item))
        file.dropped_uses.append((item, None))
        return
    for each in moving:
        draft.edit(source, Edit(*each.statement.module_span, new + (each.statement.module or "").removeprefix(old)))
    is_still_used = False
    for use in source.uses_of(item.local_node):
        spelled = next((node for node, name in dotted.chains(source, use, item.local) if name == old), None)
        if spelled:
            draft.edit(source, replacement(spelled, new))
        else:
            is_still_used = True
    if is_still_used and moving == imports and not dotted.is_within(new, item.local):
        draft.of(source).imports.append(NewImport(item.local, NewItem("", item.local), item))
