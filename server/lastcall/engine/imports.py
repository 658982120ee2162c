"""The one owner of import lines: turns what fixes want imported and released into edits."""

from collections import defaultdict
from dataclasses import dataclass, field

from lastcall.engine.drafts import FileDraft, NewImport
from lastcall.languages import lists
from lastcall.languages.document import replacement, span_of
from lastcall.languages.names import ImportItem, ImportStatement, NewItem
from lastcall.languages.source import Source
from lastcall.model import LastcallError
from lastcall.text import Edit, Span, insertion


class UnplannableError(LastcallError):
    pass


@dataclass
class _Plan:
    """What happens to one statement."""

    dropped: list[ImportItem] = field(default_factory=list)
    added: list[NewImport] = field(default_factory=list)
    # Names for new statements beside this one, by module.
    split: dict[str, list[NewImport]] = field(default_factory=lambda: defaultdict(list))


def import_edits(source: Source, file: FileDraft) -> list[Edit]:
    plans: dict[ImportStatement | None, _Plan] = defaultdict(_Plan)
    dropped = _unused(source, file)
    for item in dropped:
        plans[item.statement].dropped.append(item)
    existing = source.top_imports if file.imports else []
    for new in _distinct(source, file.imports):
        beside = new.beside.statement if new.beside else None
        homes = _homes(source, new, existing)
        kept = [item for home in homes for item in home.items if item not in dropped]
        if any(_provides(item, new.item) for item in kept):
            continue
        if any(item.type_only and item.local == new.item.local for item in kept):
            raise UnplannableError(f"`{new.item.local}` is already imported, but only as a type.")
        home = next((home for home in homes if home is beside or _takes(source, home, new, dropped)), None)
        if home:
            plans[home].added.append(new)
        else:
            last = next((s for s in reversed(existing) if s.form != "export"), None)
            opened = _opened(source, plans, existing, new) if _may_leave(source, new, dropped) else None
            plans[opened or beside or last].split[new.module or ""].append(new)
    return [edit for statement, plan in plans.items() for edit in _edits(source, statement, plan)]


def _distinct(source: Source, imports: list[NewImport]) -> list[NewImport]:
    """Each name once for each block, in the order of the file. A value also serves as its type."""
    chosen: dict[tuple[object, ...], NewImport] = {}
    for new in sorted(imports, key=lambda new: new.beside.node.start_byte if new.beside else 1 << 62):
        beside = new.beside.statement if new.beside else None
        block, is_export = (beside.node.parent, beside.form == "export") if beside else (source.root, False)
        key = (new.module, new.item.name, new.item.local, block, is_export)
        if key not in chosen or chosen[key].item.type_only > new.item.type_only:
            chosen[key] = new
    return list(chosen.values())


def _unused(source: Source, file: FileDraft) -> list[ImportItem]:
    released = defaultdict(set)
    for item, use in file.released:
        released[item].add(use)
    unused = []
    for item, uses in released.items():
        variable = source.variable(item.local_node) if item.local_node else None
        if None in uses or (variable and uses >= {*source.uses(variable)} and not source.name_is_public(variable)):
            unused.append(item)
    return sorted(unused, key=lambda item: item.node.start_byte)


def _homes(source: Source, new: NewImport, existing: list[ImportStatement]) -> list[ImportStatement]:
    """The statements that read from the right module and are in force where the name is needed."""
    beside = new.beside.statement if new.beside else None
    if beside and beside.named_items and new.module in (None, beside.module):
        return [beside, *(s for s in existing if s.module == new.module and source.import_writer.may_merge(s, beside))]
    return [s for s in existing if s.module == new.module and source.import_writer.may_merge(s, beside)]


def _opened(
    source: Source, plans: dict[ImportStatement | None, _Plan], existing: list[ImportStatement], new: NewImport
) -> ImportStatement | None:
    """An earlier statement that already gets a new line for the same module and the same kind of name."""
    for statement in filter(plans.__contains__, existing):
        kinds = {other.item.type_only for other in plans[statement].split.get(new.module or "", ())}
        if new.item.type_only in kinds and source.import_writer.may_merge(
            statement, new.beside.statement if new.beside else None
        ):
            return statement
    return None


def _provides(item: ImportItem, new: NewItem) -> bool:
    return (item.name, item.local) == (new.name, new.local) and item.type_only <= new.type_only


def _takes(source: Source, home: ImportStatement, new: NewImport, dropped: list[ImportItem]) -> bool:
    """A value never goes under a type-only import."""
    stays = any(item not in dropped for item in home.named_items)
    return stays and home.type_only == new.item.type_only and _may_leave(source, new, dropped)


def _may_leave(source: Source, new: NewImport, dropped: list[ImportItem]) -> bool:
    """False if that would empty a statement that has a comment."""
    if new.beside is None or any(item not in dropped for item in new.beside.statement.items):
        return True
    node = new.beside.statement.node
    return not source.comments(Span(node.start_byte, source.text.line_around(node.end_byte).end))


def _edits(source: Source, statement: ImportStatement | None, plan: _Plan) -> list[Edit]:
    if statement is None:
        return _first_imports(source, plan)
    edits = []
    if statement.only_items and len(plan.dropped) == len(statement.items) and not plan.added:
        if statement.named_items and plan.split:
            module = next(iter(plan.split))
            plan.added = plan.split.pop(module)
            edits.append(source.import_writer.retargeting(statement, module))
        elif plan.split:
            return [replacement(statement.node, _new_lines(source, statement, plan).lstrip("; \t\r\n"))]
        else:
            return [_removal(source, statement)]
    edits += _list_edits(source, statement, plan)
    if plan.split:
        end, line = statement.node.end_byte, source.text.line_around(statement.node.end_byte)
        lines = _new_lines(source, statement, plan)
        edits.append(insertion(end if lines.startswith((";", " ")) else line.end, lines))
    return edits


def _list_edits(source: Source, statement: ImportStatement, plan: _Plan) -> list[Edit]:
    """New names take the places of dropped ones, so that a list either shrinks or grows."""
    named = statement.named_items
    free = [item for item in plan.dropped if item in named]
    places = {new.beside: new for new in plan.added if new.beside in free}
    rest = [new for new in plan.added if new not in places.values()]
    for item in free:
        if item not in places and rest:
            places[item] = rest.pop(0)
    edits = [
        replacement(item.node, source.import_writer.item_text(statement, new.item))
        for item, new in places.items()
        if item and not (_provides(item, new.item) and item.type_only == new.item.type_only)
    ]
    doomed = [index for index, item in enumerate(named) if item in free and item not in places]
    items = [lists.list_item(item.node) for item in named]
    if doomed:
        edits += lists.removing(source.text, items, doomed)
    if rest:
        texts = [source.import_writer.item_text(statement, new.item) for new in rest]
        edits += lists.appending(source.text, items[-1], texts, source.line_comment)
    return edits


def _statements(source: Source, like: ImportStatement | None, plan: _Plan) -> list[str]:
    texts = []
    for module, wanted in plan.split.items():
        model = like if any(new.beside for new in wanted) else None
        text = source.import_writer.import_text(module, [new.item for new in wanted], model) if module else None
        if text is None:
            raise UnplannableError("The new import cannot be placed beside this one.")
        texts.append(text)
    return texts


def _new_lines(source: Source, after: ImportStatement, plan: _Plan) -> str:
    """The new statements, each after a separator: a line end, unless `after` shares its line with code."""
    text, node = source.text, after.node
    rest = text[node.end_byte, text.line_around(node.end_byte).end].strip().removeprefix(";").strip()
    if text.starts_line(node.start_byte) and (not rest or rest.startswith(source.line_comment)):
        separator = text.newline + text.indent_at(node.start_byte)
    else:
        separator = " " if source.string(node).endswith(";") else "; "
    return "".join(separator + statement for statement in _statements(source, after, plan))


def _first_imports(source: Source, plan: _Plan) -> list[Edit]:
    lines = "".join(statement + source.text.newline for statement in _statements(source, None, plan))
    return [insertion(source.import_writer.first_import_offset(), lines)]


def _removal(source: Source, statement: ImportStatement) -> Edit:
    node, after = statement.node, statement.node.next_sibling
    if node.parent is not None and node.parent.type == "block" and node.parent.named_child_count == 1:
        raise UnplannableError("Removing the old import would leave its block empty.")
    end = after.end_byte if after is not None and after.type == ";" else node.end_byte
    return lists.deletion(source.text, Span(span_of(node).start, end))
