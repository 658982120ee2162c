"""Decides which statement gains or loses which name. It writes no text."""

from collections import defaultdict
from dataclasses import dataclass, field

from lastcall.deprecations.drafts import FileDraft, NewImport
from lastcall.model import LastcallError
from lastcall.syntax.names import ImportItem, ImportStatement, NewItem
from lastcall.syntax.source import Source
from lastcall.text import Span


class UnplannableError(LastcallError):
    pass


@dataclass
class StatementPlan:
    dropped: list[ImportItem] = field(default_factory=list)
    added: list[NewImport] = field(default_factory=list)
    # Names for new statements after this one, by module.
    after: dict[str, list[NewImport]] = field(default_factory=lambda: defaultdict(list))


# None stands for the top of a file, before any import.
Plan = dict[ImportStatement | None, StatementPlan]


def plan_imports(source: Source, file: FileDraft) -> Plan:
    plan: Plan = defaultdict(StatementPlan)
    dropped = unused_imports(source, file)
    for item in dropped:
        plan[item.statement].dropped.append(item)
    for new in _distinct(source, file.imports):
        beside = new.beside.statement if new.beside else None
        homes = _homes(source, new)
        kept = [item for home in (*homes, *_in_force(source, new)) for item in home.items if item not in dropped]
        if any(provides(item, new.item) for item in kept):
            continue
        if any(item.type_only and item.local == new.item.local for item in kept):
            raise UnplannableError(f"`{new.item.local}` is already imported, but only as a type.")
        home = next((home for home in homes if _takes(source, home, new, dropped)), None)
        if home:
            plan[home].added.append(new)
        else:
            shared = _with_new_line_for(source, plan, new) if _may_leave(source, new, dropped) else None
            plan[shared or beside or _last_before(source, file, new)].after[new.module or ""].append(new)
    return plan


def unused_imports(source: Source, file: FileDraft) -> list[ImportItem]:
    """The imports that the draft replaces outright, or whose every use it replaces."""
    dropped_uses = defaultdict(set)
    for item, use in file.dropped_uses:
        dropped_uses[item].add(use)
    unused = []
    for item, uses in dropped_uses.items():
        is_unused = item.local_node is not None and all(use in uses for use in source.uses_of(item.local_node))
        if None in uses or (is_unused and item not in file.kept):
            unused.append(item)
    return sorted(unused, key=lambda item: item.node.start_byte)


def provides(item: ImportItem, new: NewItem) -> bool:
    return (item.name or "", item.local) == (new.name, new.local) and item.type_only <= new.type_only


def _distinct(source: Source, imports: list[NewImport]) -> list[NewImport]:
    """Each name once for each block, in the order of the file. A value also serves as its type."""
    end = len(source.text.data)
    chosen: dict[tuple[object, ...], NewImport] = {}
    for new in sorted(imports, key=lambda new: new.beside.node.start_byte if new.beside else end):
        beside = new.beside.statement if new.beside else None
        block, is_export = (beside.node.parent, beside.form == "export") if beside else (source.root, False)
        key = (new.module, new.item.name, new.item.local, block, is_export)
        if key not in chosen or chosen[key].item.type_only > new.item.type_only:
            chosen[key] = new
    return list(chosen.values())


def _homes(source: Source, new: NewImport) -> list[ImportStatement]:
    """The statements that read from the right module, and that the name could join."""
    beside = new.beside.statement if new.beside else None
    same_module = (statement for statement in source.top_imports if statement.module == new.module)
    homes = [statement for statement in same_module if source.import_writer.may_merge(statement, beside)]
    if beside and beside.named_items and new.module in (None, beside.module):
        return [beside, *homes]
    return homes


def _in_force(source: Source, new: NewImport) -> list[ImportStatement]:
    """The file's own imports of the module that have run by the time the new import would."""
    if new.module is None or (new.beside and new.beside.statement.form == "export"):
        return []
    start = new.beside.node.start_byte if new.beside else len(source.text.data)
    earlier = (statement for statement in source.top_imports if statement.node.start_byte <= start)
    return [statement for statement in earlier if statement.module == new.module and statement.form != "export"]


def _takes(source: Source, home: ImportStatement, new: NewImport, dropped: list[ImportItem]) -> bool:
    """A module as a whole gets a line of its own, and a value never goes under a type-only import."""
    if not new.item.name:
        return False
    if new.beside and home is new.beside.statement and home.named_items:
        return home.type_only <= new.item.type_only
    stays = any(item not in dropped for item in home.named_items)
    return stays and home.type_only == new.item.type_only and _may_leave(source, new, dropped)


def _may_leave(source: Source, new: NewImport, dropped: list[ImportItem]) -> bool:
    """False if that would empty a statement that has a comment."""
    if new.beside is None or any(item not in dropped for item in new.beside.statement.items):
        return True
    node = new.beside.statement.node
    return not source.comments(Span(node.start_byte, source.text.line_around(node.end_byte).end))


def _with_new_line_for(source: Source, plan: Plan, new: NewImport) -> ImportStatement | None:
    """A statement that is already to be followed by a new one for the same module and the same kind of name."""
    beside = new.beside.statement if new.beside else None
    for statement in filter(plan.__contains__, source.top_imports):
        kinds = {other.item.type_only for other in plan[statement].after.get(new.module or "", ())}
        if new.item.type_only in kinds and source.import_writer.may_merge(statement, beside):
            return statement
    return None


def _last_before(source: Source, file: FileDraft, new: NewImport) -> ImportStatement | None:
    """The last import above the edits. A package's goes with the other packages, above the project's own."""
    first_edit = min((edit.start for edit in file.edits), default=len(source.text.data))
    above = [each for each in source.top_imports if each.form != "export" and each.node.end_byte <= first_edit]
    is_relative = (new.module or "").startswith(".")
    alike = [each for each in above if (each.module or "").startswith(".") == is_relative]
    return next(reversed(alike or above), None)
