"""Turns a plan for a file's imports into edits that keep its layout and comments."""

from lastcall.deprecations.drafts import NewImport
from lastcall.fixes.imports.plan import Plan, StatementPlan, UnplannableError, provides
from lastcall.syntax import lists
from lastcall.syntax.document import parts, replacement, within
from lastcall.syntax.names import ImportItem, ImportStatement
from lastcall.syntax.source import Source
from lastcall.text import Edit, Span, insertion


def laid_out(source: Source, plan: Plan) -> list[Edit]:
    edits: list[Edit] = []
    for statement, planned in _by_line(plan).items():
        edits += _statement_edits(source, statement, planned) if statement else _first_imports(source, planned)
    return edits


def _by_line(plan: Plan) -> Plan:
    """Python's `import a, b` is read as two statements, and is written as one."""
    first: dict[object, ImportStatement | None] = {}
    merged: Plan = {}
    for statement, planned in plan.items():
        line = first.setdefault(statement.node if statement else None, statement)
        together = merged.setdefault(line, StatementPlan())
        together.dropped += planned.dropped
        together.added += planned.added
        for module, names in planned.after.items():
            together.after[module] += names
    return merged


def _statement_edits(source: Source, statement: ImportStatement, plan: StatementPlan) -> list[Edit]:
    edits = []
    if _is_emptied(statement, plan):
        fitting = (
            module
            for module, names in plan.after.items()
            if all(new.item.name and statement.type_only <= new.item.type_only for new in names)
        )
        reusing = next(fitting, None)
        # A path in a constant may serve other code too.
        has_own_path = within(source.node_at(statement.module_span), statement.node)
        if statement.named_items and reusing and has_own_path:
            plan.added = plan.after.pop(reusing)
            edits.append(source.import_writer.retargeting(statement, reusing))
        elif plan.after:
            return [replacement(statement.node, _new_lines(source, statement, plan).lstrip("; \t\r\n"))]
        else:
            return [_removal(source, statement)]
    edits += _name_edits(source, statement, plan) if statement.named_items else _module_edits(source, plan)
    if plan.after:
        end, line = statement.node.end_byte, source.text.line_around(statement.node.end_byte)
        lines = _new_lines(source, statement, plan)
        edits.append(insertion(end if lines.startswith((";", " ")) else line.end, lines))
    return edits


def _is_emptied(statement: ImportStatement, plan: StatementPlan) -> bool:
    if plan.added or not plan.dropped:
        return False
    modules = statement.node.children_by_field_name("name") if not statement.named_items else []
    return len(plan.dropped) == len(modules) or (statement.only_items and len(plan.dropped) == len(statement.items))


def _module_edits(source: Source, plan: StatementPlan) -> list[Edit]:
    """Takes modules out of a list of them."""
    listed = [item.node for item in plan.dropped if item.node.type in ("dotted_name", "aliased_import")]
    if not listed:
        return []
    nodes = parts(listed[0].parent)
    return lists.removing(source.text, [lists.list_item(node) for node in nodes], [nodes.index(n) for n in listed])


def _name_edits(source: Source, statement: ImportStatement, plan: StatementPlan) -> list[Edit]:
    """New names take the places of dropped ones, so that a list either shrinks or grows."""
    named, writer = statement.named_items, source.import_writer
    vacant = [item for item in plan.dropped if item in named]
    successors: dict[ImportItem, NewImport] = {}
    for new in plan.added:
        if new.beside and new.beside in vacant:
            successors.setdefault(new.beside, new)
    rest = [new for new in plan.added if new not in successors.values()]
    for item in vacant:
        if item not in successors and rest:
            successors[item] = rest.pop(0)
    edits = [
        replacement(item.node, writer.item_text(statement, new.item))
        for item, new in successors.items()
        if not (provides(item, new.item) and item.type_only == new.item.type_only)
    ]
    doomed = [index for index, item in enumerate(named) if item in vacant and item not in successors]
    items = [lists.list_item(item.node) for item in named]
    braces = named[0].node.parent
    if len(doomed) == len(named) and braces and braces.type == "named_imports" and braces.prev_named_sibling:
        # All that is left of `import main, { old } from "m"` is its default.
        return [Edit(braces.prev_named_sibling.end_byte, braces.end_byte, "")]
    if doomed:
        edits += lists.removing(source.text, items, doomed)
    if rest:
        texts = [writer.item_text(statement, new.item) for new in rest]
        edits += lists.appending(source.text, items[-1], texts, source.line_comment)
    return edits


def _new_statements(source: Source, like: ImportStatement | None, plan: StatementPlan) -> list[str]:
    texts = []
    for module, wanted in plan.after.items():
        model = like if any(new.beside for new in wanted) else None
        names = [new.item for new in wanted if new.item.name]
        groups = [[new.item] for new in wanted if not new.item.name]
        for items in filter(None, [*groups, names]):
            text = source.import_writer.import_text(module, items, model) if module else None
            if text is None:
                raise UnplannableError("The new import cannot be placed beside this one.")
            texts.append(text)
    return texts


def _new_lines(source: Source, after: ImportStatement, plan: StatementPlan) -> str:
    """The new statements, each after a separator: a line end, unless `after` shares its line with code."""
    text, node = source.text, after.node
    rest = text[node.end_byte, text.line_around(node.end_byte).end].strip().removeprefix(";").strip()
    if text.starts_line(node.start_byte) and (not rest or rest.startswith(source.line_comment)):
        separator = text.newline + text.indent_at(node.start_byte)
    else:
        separator = " " if source.string(node).endswith(";") else "; "
    return "".join(separator + statement for statement in _new_statements(source, after, plan))


def _first_imports(source: Source, plan: StatementPlan) -> list[Edit]:
    lines = "".join(statement + source.text.newline for statement in _new_statements(source, None, plan))
    return [insertion(source.import_writer.first_import_offset(), lines)]


def _removal(source: Source, statement: ImportStatement) -> Edit:
    node, before, after = statement.node, statement.node.prev_sibling, statement.node.next_sibling
    if after is not None and after.type == ";":
        following = after.next_named_sibling
        is_on_its_line = following is not None and following.start_point.row == after.end_point.row
        if following and is_on_its_line:
            return Edit(node.start_byte, following.start_byte, "")
        return lists.deletion(source.text, Span(node.start_byte, after.end_byte))
    if before is not None and before.type == ";" and before.end_point.row == node.start_point.row:
        return Edit(before.start_byte, node.end_byte, "")
    return lists.deletion(source.text, Span(node.start_byte, node.end_byte))
