"""Reads and writes `import` and `from ... import`."""

from tree_sitter import Node

from lastcall.syntax.document import field, parts, span_of
from lastcall.syntax.names import ImportItem, ImportStatement
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Import, Member, Prefer, Term

STATEMENTS = ("import_statement", "import_from_statement")


def statements_at(source: Source, node: Node) -> list[ImportStatement]:
    """`import a, b` counts as two statements."""
    if node.type == "import_from_statement":
        pieces = [node]
    else:
        pieces = node.children_by_field_name("name") if node.type == "import_statement" else []
    for piece in pieces:
        if piece not in source.parsed_imports:
            read = _from_import(source, node) if piece == node else _plain_import(source, node, piece)
            source.parsed_imports[piece] = read
    return [statement for piece in pieces if (statement := source.parsed_imports[piece])]


def item_at(source: Source, name: Node) -> ImportItem | None:
    """The item whose imported name or local name is the identifier `name`."""
    node = name.parent
    while node is not None and node.type in ("dotted_name", "aliased_import"):
        node = node.parent
    statements = statements_at(source, node) if node else []
    items = (item for statement in statements for item in statement.items)
    return next((item for item in items if name in (item.name_node, item.local_node)), None)


def item_term(item: ImportItem) -> Term:
    module = item.statement.module or ""
    if item.name is not None and not module.strip("."):
        # A folder without an __init__.py has modules all the same.
        return Prefer([Import(module + item.name), Member(Import(module), item.name)])
    if item.name is not None:
        return Member(Import(module), item.name)
    return Import(module if item.node.type == "aliased_import" else item.local)


def all_imports(source: Source) -> list[ImportStatement]:
    nodes = (keyword.parent for keyword in source.occurrences("import"))
    return [statement for node in nodes if node for statement in statements_at(source, node)]


def top_imports(source: Source) -> list[ImportStatement]:
    """The imports that the file opens with. Later ones have not run when the code above them does."""
    found: list[ImportStatement] = []
    for node in parts(source.root):
        if node.type in STATEMENTS:
            found += statements_at(source, node)
        elif found or node.type in ("class_definition", "decorated_definition", "function_definition"):
            break
    return found


def _dotted(source: Source, node: Node) -> str:
    return "".join(source.string(node).replace("\\", "").split())


def _from_import(source: Source, node: Node) -> ImportStatement | None:
    module = field(node, "module_name")
    if module is None:
        return None
    statement = ImportStatement(node, "import", _dotted(source, module), span_of(module))
    for piece in node.children_by_field_name("name"):
        for name in parts(field(piece, "name") or piece)[:1]:
            local = field(piece, "alias") or name
            item = ImportItem(statement, piece, source.string(name), name, source.string(local), local)
            statement.items.append(item)
    return statement


def _plain_import(source: Source, node: Node, piece: Node) -> ImportStatement | None:
    path = field(piece, "name") or piece
    if not parts(path):
        return None
    alone = len(node.children_by_field_name("name")) == 1
    statement = ImportStatement(node, "import", _dotted(source, path), span_of(path), only_items=alone)
    local = field(piece, "alias") or parts(path)[0]
    statement.items.append(ImportItem(statement, piece, None, local, source.string(local), local))
    return statement
