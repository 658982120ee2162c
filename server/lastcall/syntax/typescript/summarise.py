"""Summarises a TypeScript or JavaScript file."""

import re

from msgspec.structs import replace
from tree_sitter import Node

from lastcall.interruptions import give_way
from lastcall.syntax.document import Document, field, has_token, parts
from lastcall.syntax.summary import (
    COMMONJS,
    MAX_NESTING,
    WHOLE_MODULE,
    Declaration,
    Link,
    Shape,
    Summary,
    Type,
    ValueOf,
)
from lastcall.syntax.typescript import nodes
from lastcall.syntax.typescript.source import JavaScriptSource, TypeScriptSource
from lastcall.syntax.typescript.summary_comments import deprecation, typed_tags
from lastcall.syntax.typescript.summary_types import Members, TypeReader, add, line_of, parse_typescript

_DECLARATION_FILES = (".d.ts", ".d.mts", ".d.cts")
_FUNCTIONS = nodes.FUNCTIONS | {"function_signature"}
_WORD = re.compile(r"[\w$]+")


def summarise(source: Document, *, names_only: bool = False) -> Summary:
    """`names_only` leaves out types and members, which is several times quicker."""
    source.check_limits()
    data = source.parser_input()
    if source.grammar() is TypeScriptSource.grammar():
        root = parse_typescript(data.replace(b"\r\n", b" \n").replace(b"\r", b"\n"))
    else:
        root = source.root
    reader = TypeReader(data, source.grammar() is JavaScriptSource.grammar(), 0 if names_only else MAX_NESTING)
    block = _Statements(reader, is_ambient=source.path.name.endswith(_DECLARATION_FILES))
    block.read(root)
    return block.summary()


class _Statements:
    """Collects the statements of a file, or of all the bodies of one namespace."""

    def __init__(self, reader: TypeReader, *, is_ambient: bool, depth: int = 0) -> None:
        self._reader = reader
        self._is_ambient = is_ambient
        self._depth = depth
        self._declarations: Members = {}
        self._imports: dict[str, Link] = {}
        self._exports: dict[str, Link] = {}
        self._stars: list[str] = []
        self._namespaces: dict[str, _Statements] = {}
        self._is_es_module = False
        self._lists_exports = False
        self._global_name: str | None = None
        self._undeclared: set[str] = set()

    def summary(self) -> Summary:
        for name, block in self._namespaces.items():
            body = block.summary()
            self._declarations[name] = tuple(
                replace(d, body=body) if d.kind == "namespace" and index == self._first_namespace(name) else d
                for index, d in enumerate(self._declarations[name])
            )
        # Ambient code exports all that it declares, unless it has an export list or assignment.
        is_open = self._is_ambient and not self._lists_exports
        return Summary(
            self._declarations,
            self._imports,
            self._exports,
            tuple(self._stars),
            is_open,
            is_es_module=self._is_es_module,
            global_name=self._global_name,
            undeclared=tuple(sorted(self._undeclared)),
            gaps=() if self._is_es_module or self._is_ambient or self._depth else (COMMONJS,),
        )

    def _first_namespace(self, name: str) -> int:
        return [declaration.kind for declaration in self._declarations[name]].index("namespace")

    def read(self, body: Node | None) -> None:
        for node, comment in self._reader.documented(body):
            give_way()
            self._undeclared |= self._words_if_unparsed(node)
            if node.type == "import_statement":
                self._import(node)
            elif node.type == "export_statement":
                self._export(node, comment)
            else:
                self._declare(node, comment)
        if body and self._reader.reads_jsdoc and self._reader.nesting_left:
            for node in body.named_children:
                if node.type == "comment":
                    self._typedef(node)

    def _words_if_unparsed(self, node: Node) -> set[str]:
        """The words of code that the grammar trips over, since it may declare any of them."""
        return set(_WORD.findall(self._reader.text(node)) if node.has_error else ())

    def _import(self, node: Node) -> None:
        name, line = self._reader.name, line_of(node)
        module = name(field(node, "source"))
        for clause in parts(node):
            if clause.type == "import_require_clause":
                self._imports[name(parts(clause)[0])] = Link("", name(field(clause, "source")), line)
            if clause.type != "import_clause":
                continue
            for piece in parts(clause):
                if piece.type == "named_imports":
                    self._imports |= self._specifiers(piece, module, None)
                elif piece.type == "namespace_import":
                    self._imports[name(piece.children[-1])] = Link("", module, line)
                else:
                    self._imports[name(piece)] = Link("default", module, line)

    def _export(self, node: Node, comment: str) -> None:
        if has_token(node, "namespace"):
            self._global_name = self._reader.text(next(iter(parts(node)), None))
            return
        source, declaration = field(node, "source"), field(node, "declaration")
        module = self._reader.name(source) if source else None
        self._lists_exports |= declaration is None
        if has_token(node, "="):
            self._export_value(WHOLE_MODULE, next(iter(parts(node)), node), comment)
            return
        self._is_es_module = True
        names = self._declare(declaration, comment) if declaration else []
        if has_token(node, "default"):
            if names:
                self._exports["default"] = Link(names[0], None, line_of(node))
            else:
                self._export_value("default", declaration or field(node, "value") or node, comment)
            return
        self._exports |= {name: Link(name) for name in names}
        if module and has_token(node, "*"):
            self._stars.append(module)
        for piece in parts(node):
            if piece.type == "export_clause":
                self._exports |= self._specifiers(piece, module, deprecation(comment))
            elif piece.type == "namespace_export":
                link = Link("", module, line_of(node), deprecation(comment))
                self._exports[self._reader.name(piece.children[-1])] = link

    def _export_value(self, name: str, value: Node, comment: str) -> None:
        """Exports an expression. Unless that is a name, it is declared under one that no code can spell."""
        if value.type == "identifier":
            self._exports[name] = Link(self._reader.text(value), None, line_of(value), deprecation(comment))
        else:
            self._exports[name] = Link(f"<{name}>")
            self._add(f"<{name}>", value, self._holder(value, value, comment))

    def _specifiers(self, clause: Node, module: str | None, shared_tag: str | None) -> dict[str, Link]:
        links = {}
        for node, comment in self._reader.documented(clause):
            if name := field(node, "name"):
                tag = deprecation(comment) if comment else shared_tag
                link = Link(self._reader.name(name), module, line_of(node), tag)
                links[self._reader.name(field(node, "alias") or name)] = link
        return links

    def _declare(self, node: Node, comment: str, *, is_ambient: bool = False) -> list[str]:
        """Records what a statement declares, and returns the names."""
        reader, kind = self._reader, node.type
        if kind in ("ambient_declaration", "expression_statement"):
            inside = parts(node)
            return self._declare(inside[0], comment, is_ambient=kind == "ambient_declaration") if inside else []
        if kind in ("lexical_declaration", "variable_declaration"):
            return [name for part, own in reader.documented(node) for name in self._variables(part, own or comment)]
        if kind in ("module", "internal_module"):
            path = reader.text(field(node, "name")).replace("'", '"')
            return [self._namespace([path] if path.startswith('"') else path.split("."), node, comment, is_ambient)]
        if kind == "assignment_expression":
            self._assignment(node, comment)
            return []
        name = reader.text(parts(node)[0] if kind == "import_alias" else field(node, "name"))
        if name and (declaration := self._declaration(node, comment)):
            self._add(name, node, declaration)
            return [name]
        return []

    def _add(self, name: str, node: Node, declaration: Declaration) -> None:
        add(self._declarations, name, replace(declaration, span=(node.start_byte, node.end_byte)), node)

    def _declaration(self, node: Node, comment: str) -> Declaration | None:
        reader, kind, line, tag = self._reader, node.type, line_of(node), deprecation(comment)
        if kind in _FUNCTIONS:
            return reader.function(node, comment)
        if kind in nodes.CLASSES or kind == "interface_declaration":
            return Declaration(
                "class" if kind in nodes.CLASSES else "interface",
                line,
                deprecated=tag,
                members=reader.members(field(node, "body")),
                bases=self._bases(node),
                type_parameters=reader.type_parameters(node),
                undeclared=tuple(sorted(self._words_if_unparsed(node))),
            )
        if kind == "type_alias_declaration":
            aliased = reader.type(field(node, "value"))
            return Declaration("alias", line, aliased, deprecated=tag, type_parameters=reader.type_parameters(node))
        if kind == "import_alias":
            return Declaration("variable", line, ValueOf(reader.text(parts(node)[-1])), deprecated=tag)
        if kind == "enum_declaration":
            members: Members = {
                reader.name(field(member, "name") or member): (
                    Declaration("variable", line_of(member), deprecated=deprecation(own)),
                )
                for member, own in reader.documented(field(node, "body"))
            }
            return Declaration("namespace", line, deprecated=tag, body=Summary(members, is_open=True))
        return None

    def _bases(self, node: Node) -> tuple[Type, ...]:
        for clause in parts(node):
            if clause.type == "extends_type_clause":
                return tuple(map(self._reader.type, parts(clause)))
            if clause.type == "class_heritage" and (inside := parts(clause)) and inside[0].type != "implements_clause":
                base = field(inside[0], "value") or inside[0]
                return (self._reader.named(base, field(inside[0], "type_arguments")),)
        return ()

    def _variables(self, declarator: Node, comment: str) -> list[str]:
        pattern, value = field(declarator, "name"), field(declarator, "value")
        names = list(self._reader.bound_names(pattern))
        if pattern is not None and pattern.type == "identifier":
            self._add(names[0], declarator, self._holder(declarator, value, comment))
            return names
        whole, taken = self._reader.value(value), {}
        if isinstance(whole, ValueOf) and pattern is not None and pattern.type == "object_pattern":
            for entry in parts(pattern):
                path = f"{whole.name}.{self._reader.name(nodes.key_node(entry))}".lstrip(".")
                taken[self._reader.text(field(entry, "value") or entry)] = ValueOf(path, whole.module)
        for name in names:
            variable = Declaration("variable", line_of(declarator), taken.get(name), deprecated=deprecation(comment))
            self._add(name, declarator, variable)
        return names

    def _holder(self, node: Node, value: Node | None, comment: str) -> Declaration:
        """The declaration of what holds `value`."""
        is_definition = value and (value.type in nodes.CLASSES or value.type == "function_signature")
        if value and is_definition and (declaration := self._declaration(value, comment)):
            return declaration
        held = self._reader.held(node, value, comment)
        return Declaration("variable", line_of(node), held, deprecated=self._reader.deprecated(comment, value))

    def _assignment(self, node: Node, comment: str) -> None:
        """Reads the exports of CommonJS."""
        target, value = self._reader.text(field(node, "left")), field(node, "right")
        owner, _, name = target.rpartition(".")
        if value and target == "module.exports":
            self._export_value(WHOLE_MODULE, value, comment)
        elif value and owner in ("exports", "module.exports") and not self._is_es_module:
            self._export_value(name, value, comment)

    def _namespace(self, path: list[str], node: Node, comment: str, is_ambient: bool) -> str:
        name, *inner = path
        self._add(name, node, Declaration("namespace", line_of(node), deprecated=deprecation(comment)))
        if self._depth < MAX_NESTING:
            fresh = _Statements(self._reader, is_ambient=is_ambient or self._is_ambient, depth=self._depth + 1)
            block = self._namespaces.setdefault(name, fresh)
            if inner:
                block._exports[inner[0]] = Link(block._namespace(inner, node, comment, is_ambient))
            else:
                block.read(field(node, "body"))
        return name

    def _typedef(self, comment: Node) -> None:
        text, line = self._reader.text(comment), line_of(comment)
        tags = list(typed_tags(text)) if "@typedef" in text else []
        if name := next((tag.name for tag in tags if tag.tag == "typedef"), None):
            properties: Members = {
                tag.name: (Declaration("property", line, self._reader.written(tag.type), tag.is_optional),)
                for tag in tags
                if tag.tag.startswith("prop")
            }
            aliased = Shape(properties) if properties else self._reader.written(tags[0].type)
            add(self._declarations, name, Declaration("alias", line, aliased, deprecated=deprecation(text)))
            self._exports.setdefault(name, Link(name))
