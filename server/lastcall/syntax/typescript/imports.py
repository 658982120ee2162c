"""Reads and writes `import`, `export from`, `require`, `import()` and destructuring."""

from collections.abc import Iterator

from tree_sitter import Node

from lastcall.syntax.document import field, has_token, parts, span_of
from lastcall.syntax.names import Form, ImportItem, ImportStatement
from lastcall.syntax.source import Source
from lastcall.syntax.typescript.loads import loaded_module, loading_call, loads_of
from lastcall.syntax.typescript.mocks import mock_at
from lastcall.syntax.typescript.nodes import STRINGS, key_text, literal_text, wrapped
from lastcall.text import Span

BLOCKS = ("program", "statement_block", "switch_case", "switch_default")


def statement_at(source: Source, node: Node) -> ImportStatement | None:
    """`node` is an import or export statement, an object pattern, or a call that loads or mocks a module."""
    if node not in source.parsed_imports:
        read = {"import_statement": _import, "export_statement": _export, "object_pattern": _pattern}
        source.parsed_imports[node] = read.get(node.type, _load)(source, node)
    return source.parsed_imports[node]


def item_at(source: Source, name: Node) -> ImportItem | None:
    """The item whose imported name or local name is the node `name`."""
    node = name.parent
    for _ in range(4):
        if node is None:
            break
        if node.type in ("import_statement", "export_statement", "object_pattern"):
            statement = statement_at(source, node)
            items = statement.items if statement else []
            return next((item for item in items if name in (item.name_node, item.local_node)), None)
        node = node.parent
    return None


def imports_with(source: Source, word: str) -> Iterator[ImportStatement]:
    data = source.text.data
    for offset in source.offsets(word):
        start = offset - (data[offset - 1 : offset] == b"@")
        if data[start - 1 : start] not in (b'"', b"'", b"`"):
            continue
        string = source.node_at(Span(start - 1, offset + 1))
        if string.type in STRINGS:
            yield from filter(None, _statements_of(source, string))


def top_imports(source: Source) -> list[ImportStatement]:
    found = []
    for node in source.root.named_children:
        if node.type in ("import_statement", "export_statement"):
            found.append(statement_at(source, node))
        elif node.type in ("lexical_declaration", "variable_declaration"):
            found += [_load_statement(source, field(declarator, "value")) for declarator in parts(node)]
    return [statement for statement in found if statement]


def _statements_of(source: Source, string: Node) -> list[ImportStatement | None]:
    """The statements that take their module from this string. A constant may serve several."""
    parent = string.parent
    outer = parent.parent if parent else None
    if parent is None or outer is None:
        return []
    if parent.type in ("import_statement", "export_statement") and field(parent, "source") == string:
        return [statement_at(source, parent)]
    if parent.type == "import_require_clause":
        return [statement_at(source, outer)]
    if (mock := mock_at(source, outer)) and mock.path == string:
        return [statement_at(source, outer)]
    return [_load_statement(source, call) for call in loads_of(source, string)]


def _load_statement(source: Source, value: Node | None) -> ImportStatement | None:
    """The statement around an expression, if that loads a module whose name is known."""
    call = loading_call(source, value) if loaded_module(source, value) else None
    if call is None:
        return None
    pattern = field(_declarator_of(call), "name")
    return statement_at(source, pattern if pattern and pattern.type == "object_pattern" else call)


def _declarator_of(value: Node) -> Node | None:
    parent = wrapped(value).parent
    if parent is not None and parent.type == "await_expression":
        parent = wrapped(parent).parent
    return parent if parent is not None and parent.type == "variable_declarator" else None


def _statement(source: Source, node: Node, form: Form, string: Node | None) -> ImportStatement:
    module = literal_text(source, string) if string else None
    inside = Span(string.start_byte + 1, string.end_byte - 1) if string else span_of(node)
    return ImportStatement(node, form, module, inside, type_only=has_token(node, "type"))


def _add_specifiers(source: Source, statement: ImportStatement, clause: Node) -> None:
    for specifier in parts(clause):
        if name := field(specifier, "name"):
            local = field(specifier, "alias") or name
            bound = local if statement.form == "import" else None
            type_only = statement.type_only or has_token(specifier, "type")
            imported = key_text(source, name)
            item = ImportItem(statement, specifier, imported, name, source.string(local), bound, type_only)
            statement.items.append(item)


def _add_whole(source: Source, statement: ImportStatement, node: Node, local: Node) -> None:
    statement.items.append(ImportItem(statement, node, None, local, source.string(local), local))


def _import(source: Source, node: Node) -> ImportStatement | None:
    clause = next((c for c in parts(node) if c.type in ("import_clause", "import_require_clause")), None)
    string = field(node, "source") or field(clause, "source")
    if string is None:
        return None
    statement = _statement(source, node, "import", string)
    pieces = [piece for piece in parts(clause) if piece != string]
    statement.only_items = len(pieces) == 1
    for piece in pieces:
        if piece.type == "named_imports":
            _add_specifiers(source, statement, piece)
        elif piece.type in ("identifier", "namespace_import"):
            _add_whole(source, statement, piece, (parts(piece) or [piece])[0])
    return statement


def _export(source: Source, node: Node) -> ImportStatement | None:
    string = field(node, "source")
    if string is None:
        return None
    statement = _statement(source, node, "export", string)
    for clause in parts(node):
        if clause.type == "export_clause":
            _add_specifiers(source, statement, clause)
    return statement


def _declared(source: Source, declarator: Node | None, otherwise: Node) -> ImportStatement:
    declaration = declarator.parent if declarator else None
    string = loaded_module(source, field(declarator, "value") if declarator else otherwise)
    alone = declaration is not None and len(parts(declaration)) == 1
    statement = _statement(source, declaration if declaration and alone else otherwise, "pattern", string)
    block = statement.node.parent
    statement.only_items = alone and string is not None and block is not None and block.type in BLOCKS
    return statement


def _pattern(source: Source, pattern: Node) -> ImportStatement:
    parent = pattern.parent
    statement = _declared(source, parent if parent and parent.type == "variable_declarator" else None, pattern)
    for member in parts(pattern):
        target = field(member, "value") or member
        local = field(target, "left") or target
        key = field(member, "key") or local
        name = key_text(source, key)
        if member.type == "rest_pattern" or name is None:
            statement.only_items = False
            continue
        bound = None if local.type in ("object_pattern", "array_pattern") else local
        item = ImportItem(statement, member, name, key, source.string(local), bound, False, local != target)
        statement.items.append(item)
    return statement


def _load(source: Source, call: Node) -> ImportStatement:
    if mock := mock_at(source, call):
        statement = _statement(source, call, "pattern", mock.path)
        statement.only_items = False
        return statement
    declarator = _declarator_of(call)
    statement = _declared(source, declarator, call)
    local = field(declarator, "name")
    if declarator and local and local.type == "identifier":
        _add_whole(source, statement, declarator, local)
    return statement


def whole_module_item(source: Source, declarator: Node) -> ImportItem | None:
    """The item of `const name = require("m")`."""
    statement = _load_statement(source, field(declarator, "value"))
    return statement.items[0] if statement and statement.items else None
