"""Makes references mean another symbol, mending the imports that bind them."""

from itertools import chain, count
from os.path import commonprefix
from typing import TypeGuard

from tree_sitter import Node

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.drafts import Draft, NewImport
from lastcall.model import Withheld
from lastcall.packs.symbols import last_name
from lastcall.semantic.values import Definition
from lastcall.syntax.document import replacement, within
from lastcall.syntax.names import ImportItem, ImportStatement, NewItem, Reference
from lastcall.syntax.source import Source
from lastcall.syntax.typescript.loads import loaded_module
from lastcall.text import Edit

_INDIRECT = Withheld("The value comes through the plugin's own variable or object. Change it where that is filled.")


def rename(match: Match, new: str) -> Draft | Withheld:
    source, reference = match.source, match.reference
    if reference.statement and reference.statement.default and "#" in new:
        return _import_by_name(source, reference.statement.default, new)
    if reference.statement:
        return retarget(source, reference.statement, new)
    if reference.role == "definition":
        return _rename_definition(match, last_name(new))
    draft = Draft(title_of(match, new))
    if match.item and (reference.role == "import" or match.rule.transform):
        refusal = move_import(match, match.item, new, draft)
    else:
        refusal = respell(match, reference, new, draft)
    return refusal or draft


def retarget(source: Source, statement: ImportStatement, module: str) -> Draft:
    """Make a statement read from another module. Its names join a line that already does, if there is one."""
    draft, writer = Draft(f"Import from {module}"), source.import_writer
    if not within(source.node_at(statement.module_span), statement.node):
        draft.review("The module's name is in a constant, which other code may read too.")
    others = (other for other in source.top_imports if other.module == module and other.named_items)
    has_only_names = statement.only_items and statement.items and statement.items == statement.named_items
    if not has_only_names or not any(writer.may_merge(other, statement) for other in others):
        return draft.edit(source, writer.retargeting(statement, module))
    for item in statement.items:
        draft.of(source).imports.append(NewImport(module, NewItem(item.name or "", item.local, item.type_only), item))
        draft.of(source).dropped_uses.append((item, None))
    return draft


def _import_by_name(source: Source, default: ImportItem, new: str) -> Draft:
    """`import parse from "kit"` becomes `import { read as parse } from "kit"`."""
    module, _, name = new.partition("#")
    draft = Draft(f"Import {name} from {module}")
    file = draft.of(source)
    file.imports.append(NewImport(module, NewItem(name, default.local, default.statement.type_only), default))
    file.dropped_uses.append((default, None))
    if others := default.node.next_named_sibling:
        file.edits.append(Edit(default.node.start_byte, others.start_byte, ""))
    return draft


def title_of(match: Match, new: str) -> str:
    module, found, name = new.rpartition("#")
    if found and name == match.name:
        return f"Import {name} from {module}"
    common = commonprefix([match.symbol.split("."), new.split(".")])
    return f"Use {name if found and not common else '.'.join(new.split('.')[len(common) :])}"


def move_import(match: Match, item: ImportItem, new: str, draft: Draft) -> Withheld | None:
    """Rebind an imported or destructured name, and rename every use of it."""
    source = match.source
    imported = _new_import(match, item, new)
    if isinstance(imported, Withheld):
        return imported
    module, name, members = imported
    uses = source.uses_of(item.local_node)
    keeps_name = match.context.once(_keeps_name, (item, module, name))
    # An import with no use is there for other files, which take it by its name.
    if members and (keeps_name or not uses):
        return Withheld(f"`{item.local}` has to keep its name here, and its replacement is a member of `{name}`.")
    if item.local_node is None and item.statement.form == "pattern":
        draft.edit(source, replacement(item.name_node, name))
        return None
    local = item.local if keeps_name else name
    if source.root.has_error and source.loses_scopes_when_broken:
        draft.review("The file does not parse, so some uses of the import may be out of sight.")
    file = draft.of(source)
    file.imports.append(NewImport(module, NewItem(name, local, item.type_only), item))
    file.dropped_uses.append((item, None))
    if local + members != item.local:
        file.edits += [source.expression_writer.renaming(use, local + members) for use in uses]
    return None


def _keeps_name(context: Context, move: tuple[ImportItem, str | None, str]) -> bool:
    """An alias that the author chose stays, and so does the old name where the new one is taken."""
    source, (item, module, name) = context.source, move
    places = [item.name_node, *source.uses_of(item.local_node)]
    return item.local_node is None or item.local != item.name or not is_free(source, module, name, places)


def respell(match: Match, reference: Reference, new: str, draft: Draft) -> Withheld | None:
    """Make this one use mean `new`. An import that it leaves unused goes too."""
    source = match.source
    if match.via_own_name:
        return _INDIRECT
    if match.item:
        imported = _new_import(match, match.item, new)
        if isinstance(imported, Withheld):
            return imported
        module, name, members = imported
        local = bring_in(source, module, name, reference.node, draft, match.item)
        draft.edit(source, source.expression_writer.renaming(reference.node, local + members))
        draft.of(source).dropped_uses.append((match.item, reference.node))
        return None
    old_steps, new_steps = _steps(match.symbol), _steps(new)
    shared = len(commonprefix([old_steps[:-1], new_steps[:-1]]))
    if shared and reference.role == "member":
        return _respell_members(match, reference, old_steps[shared:], new_steps[shared:], draft)
    return _respell_by_import(match, reference, new, draft)


def bring_in(
    source: Source,
    module: str | None,
    name: str,
    at: Node,
    draft: Draft,
    beside: ImportItem | None,
    *,
    is_type: bool = False,
) -> str:
    """Have `name` imported for a use at `at`, and return what it is called there."""
    if whole := _imported_whole(source, module, name, at, beside):
        draft.of(source).kept.add(whole)
        return f"{whole.local if whole.name or whole.node.type == 'aliased_import' else module}.{name}"
    head = import_at_head(source, at)
    if beside is None and head and head.statement not in source.top_imports:
        # A lazy or guarded import stays so.
        beside = head
    qualified = [f"{last_name(module)}_{name}"] if module and source.language == "python" else []
    candidates = chain([name], qualified, (f"{name}{number}" for number in count(2)))
    local = next(each for each in candidates if is_free(source, module, name, [at], each))
    type_only = is_type or (beside is not None and (beside.type_only or beside.statement.type_only))
    draft.of(source).imports.append(NewImport(module, NewItem(name, local, type_only), beside))
    return local


def _imported_whole(
    source: Source, module: str | None, name: str, at: Node, beside: ImportItem | None
) -> ImportItem | None:
    """The file's import of the module itself, if that is how Python code at `at` would reach the name."""
    if source.language != "python" or (beside and beside.name):
        return None
    items = [item for statement in source.top_imports for item in statement.items]
    if any((item.statement.module, item.name) == (module, name) for item in items):
        return None
    for item in items:
        if ".".join(filter(None, [item.statement.module, item.name])) != module or item.node.end_byte > at.start_byte:
            continue
        variable = source.variable(at, item.local)
        imports = [binding.item for binding in variable.bindings] if variable else []
        if item in imports and all(each and each.name == item.name for each in imports):
            return item
    return None


def import_at_head(source: Source, expression: Node) -> ImportItem | None:
    """The import of the `a` in `a.b.c()`."""
    head = head_of(expression)
    variable = source.variable(head) if source.reads_variable(head) else None
    items = [binding.item for binding in variable.bindings if binding.item] if variable else []
    written = "".join(source.string(expression).split())
    # Of several `import a.x` lines, the one that loads the most of this path.
    item = max(items, key=lambda item: written.startswith(f"{item.statement.module}."), default=None)
    return item if item and item.statement.module is not None else None


def head_of(expression: Node) -> Node:
    """The `a` of `a.b.c()`."""
    while expression.named_child_count:
        expression = expression.named_children[0]
    return expression


def is_free(source: Source, module: str | None, name: str, places: list[Node], local: str | None = None) -> bool:
    """Whether `local` can mean this import at all of these places without changing what other code means."""
    local = local or name
    if local == name and _is_before_star_import(source, module, places):
        return False
    if not source.has_word(local):
        return True
    for place in places:
        for variable in source.visible(place, local):
            items = [binding.item for binding in variable.bindings]
            if not all(item and (item.statement.module, item.name) == (module, name) for item in items):
                return False
    globals_ = (node for node in source.occurrences(local) if source.reads_variable(node))
    return all(source.variable(node) for node in globals_)


def _is_before_star_import(source: Source, module: str | None, places: list[Node]) -> bool:
    """Whether an import from `module` may be written above a star import, which may bind any name again."""
    stars = [each for other in source.star_imports() for each in source.imports_with(other.partition(".")[0])]
    last = max((each.node.start_byte for each in stars if not each.items and each.module != module), default=0)
    heads = (import_at_head(source, place) for place in places[:1] if last)
    homes = [each.node for each in source.top_imports if each.module == module]
    return any(node.start_byte < last for node in (*homes, *places, *(head.node for head in heads if head)))


def _steps(symbol: str) -> list[str]:
    """The origin, which is a module or a root, then each member."""
    module, found, names = symbol.rpartition("#")
    return [module + found, *names.split(".")] if found else names.split(".")


def _new_import(match: Match, item: ImportItem, new: str) -> tuple[str | None, str, str] | Withheld:
    """The module to import from, the name to import, and the members to take from it."""
    old_steps, new_steps = _steps(match.symbol), _steps(new)
    if item.default_value:
        return Withheld(f"`{item.local}` has a default value, which may be a fallback.")
    if item.statement.module is None:
        if match.via_own_name:
            return _INDIRECT
        if old_steps[:-1] == new_steps[:-1]:
            return None, new_steps[-1], ""
    elif new_steps[0].endswith("#"):
        return new_steps[0][:-1], new_steps[1], "".join(f".{step}" for step in new_steps[2:])
    return Withheld(f"`{last_name(new)}` is not found on the same object.")


def _respell_members(
    match: Match, reference: Reference, old: list[str], new: list[str], draft: Draft
) -> Withheld | None:
    source, first = match.source, reference
    for name in reversed(old[:-1]):
        inner = source.reference(first.receiver.named_children[-1]) if _is_member(first.receiver) else None
        if inner is None or inner.name != name or inner.role != "member":
            return Withheld(f"`{'.'.join(old)}` is not written out here, so the way to `{'.'.join(new)}` is unknown.")
        first = inner
    written = source.string(reference.node)
    if written != old[-1] and (len(old), len(new)) != (1, 1):
        return Withheld("The member is named by a string.")
    if first.receiver:
        receiver, declared = match.context.value(first.receiver), match.context.resolver.declared
        for shape in receiver.shapes:
            is_behind = declared(shape, old[0]) is not None and declared(shape, new[0]) is None
            if is_behind and not (len(old) == len(new) == 1 and _rename_in_cast(match, shape, new[0], draft)):
                draft.review(f"The project's own type for this object has `{old[0]}` but not yet `{new[0]}`.")
    between = source.text[first.expression.start_byte, reference.node.start_byte]
    dot = "?." if between.rstrip().endswith("?.") else "."
    text = written.replace(old[-1], dot.join(new))
    draft.edit(source, Edit(first.node.start_byte, reference.node.end_byte, text))
    return None


def _rename_in_cast(match: Match, shape: Definition, name: str, draft: Draft) -> bool:
    """Renames the member in `x as { old: T }`, and its other uses through that cast. False if that is not all."""
    source, context = match.source, match.context
    holder = source.enclosing(shape.node, ("as_expression", "statement_block")) if shape.source is source else None
    if holder is None or holder.type != "as_expression" or shape.node.type != "object_type":
        return False
    keys = [
        node for node in source.occurrences(match.name, shape.node) if node.parent and node.parent.parent == shape.node
    ]
    others = [other for other in source.references(match.name) if other.node != match.reference.node]
    through = [other for other in others if other.receiver and shape in context.value(other.receiver).shapes]
    # The type may need more than a new name, and a pattern may take the member from anywhere.
    if match.rule.awaited or not match.rule.rename or any(other.item for other in others):
        return False
    nodes = [*keys, *(other.node for other in through)]
    draft.edit(source, *(replacement(node, source.string(node).replace(match.name, name)) for node in nodes))
    return bool(keys)


def _is_member(node: Node | None) -> TypeGuard[Node]:
    return node is not None and node.named_child_count > 1


def _respell_by_import(match: Match, reference: Reference, new: str, draft: Draft) -> Withheld | None:
    source, expression = match.source, reference.expression
    origin, name, *members = _steps(new)
    if not origin.endswith("#") or source.is_assigned(expression):
        return Withheld(f"`{last_name(new)}` is not found on the same object.")
    path = loaded_module(source, reference.receiver) if source.language == "typescript" else None
    if path and within(path, expression):
        # `import("old").name` loads its module on the spot, and still does.
        written = source.string(reference.node).replace(reference.name, ".".join([name, *members]))
        draft.edit(
            source, Edit(path.start_byte + 1, path.end_byte - 1, origin[:-1]), replacement(reference.node, written)
        )
        return None
    item = import_at_head(source, expression)
    catalogue = match.context.pack.catalogue
    export = catalogue.exports(origin[:-1]).get(name) if catalogue else None
    local = bring_in(source, origin[:-1], name, expression, draft, item, is_type=bool(export and export.is_type))
    draft.edit(source, replacement(expression, ".".join([local, *members])))
    if reference.receiver:
        draft.dropped.append(reference.receiver)
    if item:
        draft.of(source).dropped_uses.append((item, head_of(expression)))
    return None


def _rename_definition(match: Match, name: str) -> Draft | Withheld:
    source, reference = match.source, match.reference
    if reference.receiver and source.member(reference.receiver, name) is not None:
        return Withheld(f"`{name}` is already defined beside it. Merge the two by hand.")
    return Draft(f"Rename to {name}").edit(source, rekeying(source, reference.node, reference.expression, name))


def rekeying(source: Source, key: Node, member: Node, name: str) -> Edit:
    """Give a member or a keyword argument another name, in the same quotes."""
    written = source.string(key)
    if key == member:
        return replacement(key, f"{name}: {written}")
    return replacement(key, f"{written[0]}{name}{written[-1]}" if written[0] in "'\"" else name)
