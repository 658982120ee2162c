"""Turns the syntax of types, signatures and members into a summary's data."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace
from tree_sitter import Node, Parser

from lastcall.syntax.document import field, has_token, parts
from lastcall.syntax.summary import (
    CALL,
    CONSTRUCT,
    INDEX,
    MAX_NESTING,
    Conditional,
    Constant,
    Declaration,
    Function,
    Indexed,
    Intersection,
    KeyOf,
    Mapped,
    Named,
    Parameter,
    Returned,
    Shape,
    Signature,
    Tuple,
    Type,
    TypeParameter,
    Union,
    ValueOf,
)
from lastcall.syntax.typescript import nodes
from lastcall.syntax.typescript.deprecations import runtime_deprecation
from lastcall.syntax.typescript.source import TypeScriptSource
from lastcall.syntax.typescript.summary_comments import deprecation, documents_code, typed_tags

Members = dict[str, tuple[Declaration, ...]]

# Valid TypeScript that the grammar trips over: `import("a").B<C>`, `<out T>` and `export type *`.
_IMPORT_TYPE = re.compile(rb"""\bimport\(["'][^"'\n]{1,300}["']\)(?=\.)""")
_MODIFIER = re.compile(
    rb"(?<=[<,/])\s{0,80}(?:(?:in|out) ){1,2}(?=[\w$]+(?: extends| ?[,>=]))|(?<=export )type(?= \*)",
)
_LOADED = re.compile(r"""(?:(?:import|require)\(\s*["']([^"']+)["']\s*\)(?:\.|$))?([\w$.]*)""")
_CONSTANTS: dict[str, bool | None] = {"true": True, "false": False, "null": None, "undefined": None}
_NAMES = frozenset({"type_identifier", "nested_type_identifier", "predefined_type", "this_type", "member_expression"})
_TRANSPARENT = frozenset(
    {"type_annotation", "parenthesized_type", "readonly_type", "optional_type", "literal_type", "constraint"}
    | {"default_type", "opting_type_annotation", "omitting_type_annotation", "adding_type_annotation"}
)
_UNNAMED = {"call_signature": CALL, "construct_signature": CONSTRUCT, "index_signature": INDEX}
# Those of a call that are kept, for the type parameters that they may set.
_MAX_ARGUMENTS = 2
_MAX_NAME = 1000
_VARIABLES = ("lexical_declaration", "variable_declaration")


def parse_typescript(data: bytes) -> Node:
    """The tree of `data`, with stand-ins of the same length for what the grammar lacks."""
    data = _IMPORT_TYPE.sub(lambda found: b"_" * len(found[0]), data)
    data = _MODIFIER.sub(lambda found: re.sub(rb"\w", b" ", found[0]), data)
    return Parser(TypeScriptSource.grammar()).parse(data).root_node


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def add(members: Members, name: str, declaration: Declaration, node: Node | None = None) -> None:
    """Adds one more declaration of a name, unless `node` is the body behind its overloads."""
    earlier = members.get(name, ())
    if not (node and node.type in nodes.FUNCTIONS and earlier and earlier[-1].kind == declaration.kind == "function"):
        members[name] = (*earlier, declaration)


def _with_modifiers(declaration: Declaration, node: Node) -> Declaration:
    is_optional, is_static, is_abstract = (has_token(node, token) for token in ("?", "static", "abstract"))
    return replace(declaration, is_optional=is_optional, is_static=is_static, is_abstract=is_abstract)


@dataclass
class TypeReader:
    data: bytes
    # In JavaScript, comments state the types.
    reads_jsdoc: bool = False
    nesting_left: int = MAX_NESTING
    # The variables of the function being read. They are not the module's names.
    locals: frozenset[str] = frozenset()

    def text(self, node: Node | None) -> str:
        return self.data[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def name(self, node: Node | None) -> str:
        return self.text(node).strip("\"'")

    def documented(self, parent: Node | None) -> Iterator[tuple[Node, str]]:
        """Each child with the JSDoc comment before it."""
        if parent is None:
            return
        comment = ""
        for node in parent.named_children:
            if node.type == "comment":
                comment = text if documents_code(text := self.text(node)) else comment
            elif node.type != "decorator":
                yield node, comment
                comment = ""

    def type(self, node: Node | None) -> Type:
        if node is None or self.nesting_left <= 0:
            return None
        self.nesting_left -= 1
        found = self._type(node)
        self.nesting_left += 1
        return found

    def _type(self, node: Node) -> Type:
        kind = node.type
        if kind in _NAMES:
            return self.named(node)
        inside = parts(node)
        first = inside[0] if inside else None
        if kind in _TRANSPARENT and first:
            return self._type(first) if kind == "type_annotation" else self.type(first)
        match kind:
            case "generic_type":
                return self.named(field(node, "name"), field(node, "type_arguments"))
            case "union_type":
                return Union(self._operands(node))
            case "intersection_type":
                return Intersection(self._operands(node))
            case "array_type":
                return Named("Array", (self.type(first),))
            case "tuple_type":
                return Tuple(tuple(self.type(field(item, "type") or item) for item in inside))
            case "function_type":
                return Function(self.signature(node))
            case "constructor_type":
                return Shape({CONSTRUCT: (self.function(node),)})
            case "object_type":
                return self._mapped(first) or Shape(self.members(node))
            case "type_query":
                return self._reference(first)
            case "lookup_type":
                return Indexed(self.type(first), self.type(inside[-1]))
            case "index_type_query":
                return KeyOf(self.type(first))
            case "conditional_type":
                return Conditional(
                    *(self.type(field(node, f)) for f in ("left", "right", "consequence", "alternative"))
                )
            case "infer_type":
                return Named(f"infer {self.text(first)}")
            case "string":
                return Constant(self.text(node)[1:-1])
            case "number" | "unary_expression":
                return (
                    Constant(int(text)) if re.fullmatch(r"-?[0-9]{1,15}", text := self.text(node)) else Named("number")
                )
        return Constant(_CONSTANTS[kind]) if kind in _CONSTANTS else None

    def named(self, name: Node | None, arguments: Node | None = None) -> Type:
        found = _LOADED.fullmatch(self.text(name))
        return Named(found[2], tuple(map(self.type, parts(arguments))), found[1]) if found else None

    def _reference(self, node: Node | None) -> ValueOf | None:
        found = _LOADED.fullmatch(self.text(node)) if node and node.end_byte - node.start_byte < _MAX_NAME else None
        if found is None or (not found[1] and found[2].partition(".")[0] in self.locals):
            return None
        return ValueOf(found[2], found[1])

    def _operands(self, node: Node) -> tuple[Type, ...]:
        """Those of a whole chain of `|` or `&`, which may be thousands long."""
        found, stack = [], [node]
        while stack:
            current = stack.pop()
            if current.type == node.type:
                stack += reversed(parts(current))
            else:
                found.append(self.type(current))
        return tuple(found)

    def _mapped(self, member: Node | None) -> Type:
        clause = next((part for part in parts(member) if part.type == "mapped_type_clause"), None)
        if clause is None:
            return None
        keys, value = self.type(field(clause, "type")), self.type(field(member, "type"))
        mapped = Mapped(self.text(field(clause, "name")), keys, value)
        # `as` gives the keys other names, which are not worked out.
        return Union((mapped, None)) if field(clause, "alias") else mapped

    def value(self, node: Node | None, comment: str = "") -> Type:
        """The type of an expression, where it is plain to see."""
        if node is None or self.nesting_left <= 0:
            return None
        self.nesting_left -= 1
        found = self._value(node, comment)
        self.nesting_left += 1
        return found

    def _value(self, node: Node, comment: str) -> Type:
        match node.type:
            case "identifier" | "shorthand_property_identifier" | "member_expression":
                return self._reference(node)
            case "this":
                return Named("this")
            case "call_expression" | "new_expression":
                return self._reference(node) or self._call(node)
            case "object":
                return Shape(self.members(node))
            case "as_expression" if len(inside := parts(node)) == 2:
                return self.type(inside[1])
            case kind if kind in nodes.FUNCTIONS:
                return Function(self.signature(node, comment))
            case kind if kind in nodes.WRAPPERS or kind == "await_expression":
                return self.value(nodes.operand(node), comment)
        return None

    def _call(self, node: Node) -> Returned:
        callee = self.value(field(node, "function") or field(node, "constructor"))
        arguments = parts(field(node, "arguments"))[:_MAX_ARGUMENTS] if callee else []
        type_arguments = parts(field(node, "type_arguments"))
        return Returned(callee, tuple(map(self.value, arguments)), tuple(map(self.type, type_arguments)))

    def held(self, node: Node, value: Node | None, comment: str) -> Type:
        """What a variable or a property holds."""
        return self.type(field(node, "type")) or self._tagged(comment, "type") or self.value(value, comment)

    def written(self, text: str) -> Type:
        """A type as a JSDoc tag spells it."""
        data = f"type T = {text}".encode(errors="replace")
        tree = parse_typescript(data)
        alias = None if tree.has_error else tree.named_child(0)
        return TypeReader(data, nesting_left=self.nesting_left).type(field(alias, "value"))

    def _tagged(self, comment: str, *tags: str) -> Type:
        stated = (tag.type for tag in typed_tags(comment) if tag.tag in tags) if self.reads_jsdoc else ()
        return next(map(self.written, stated), None)

    def function(self, node: Node, comment: str = "") -> Declaration:
        signature = Function(self.signature(node, comment)) if self.nesting_left > 0 else None
        declared = Declaration("function", line_of(node), signature, deprecated=self.deprecated(comment, node))
        return _with_modifiers(declared, node)

    def deprecated(self, comment: str, value: Node | None) -> str | None:
        """The text of the comment's tag, or else of the warning that calling the value gives."""
        tag = deprecation(comment)
        return runtime_deprecation(value, self.data) if tag is None else tag

    def signature(self, node: Node, comment: str = "") -> Signature:
        parameters = tuple(map(self._parameter, nodes.parameters(node)))
        if self.reads_jsdoc:
            tags = {tag.name: tag for tag in typed_tags(comment) if tag.tag == "param"}
            # JavaScript lets a caller leave out any argument.
            parameters = tuple(
                Parameter(p.name, self.written(tags[p.name].type) if p.name in tags else None, True, p.kind)
                for p in parameters
            )
        stated = field(node, "return_type") or field(node, "type")
        returns = self.type(stated) if stated else self._tagged(comment, "return", "returns")
        if returns is None and stated is None:
            returns = self._plainly_returned(field(node, "body"), parameters)
        return Signature(parameters, returns, self.type_parameters(node))

    def _parameter(self, node: Node) -> Parameter:
        pattern = field(node, "pattern") or field(node, "left") or node
        is_rest = pattern.type == "rest_pattern"
        is_optional = is_rest or node.type == "optional_parameter" or field(node, "value") is not None
        name = self.text(pattern).lstrip(".") if is_rest or pattern.type == "identifier" else ""
        return Parameter(name, self.type(field(node, "type")), is_optional, "rest" if is_rest else "position")

    def _plainly_returned(self, body: Node | None, parameters: tuple[Parameter, ...]) -> Type:
        """What a body returns in its last statement."""
        variables = {parameter.name for parameter in parameters}
        result = body
        if body is not None and body.type == "statement_block":
            statements = parts(body)
            if not statements or statements[-1].type != "return_statement":
                return None
            result = next(iter(parts(statements[-1])), None)
            variables.update(name for statement in statements for name in self._declared_by(statement))
        if result is None or "" in variables:
            return None
        return TypeReader(self.data, self.reads_jsdoc, self.nesting_left, self.locals | variables).value(result)

    def _declared_by(self, statement: Node) -> Iterator[str]:
        for declaration in parts(statement) if statement.type in _VARIABLES else [statement]:
            yield from self.bound_names(field(declaration, "name"))

    def bound_names(self, pattern: Node | None) -> Iterator[str]:
        stack = [pattern] if pattern else []
        while stack:
            node = stack.pop()
            if node.type.endswith(("identifier", "identifier_pattern")):
                yield self.text(node)
            elif inner := field(node, "value") or field(node, "left"):
                stack.append(inner)
            elif node.type.endswith("_pattern"):
                stack += reversed(parts(node))

    def type_parameters(self, node: Node) -> tuple[TypeParameter, ...]:
        return tuple(
            TypeParameter(self.text(field(p, "name")), self.type(field(p, "constraint")), self.type(field(p, "value")))
            for p in parts(field(node, "type_parameters"))
        )

    def members(self, body: Node | None) -> Members:
        """Those of a class, an interface, an object type or an object literal."""
        found: Members = {}
        for node, comment in self.documented(body if self.nesting_left > 0 else None):
            name = _UNNAMED.get(node.type) or self.name(nodes.key_node(node))
            if name == "constructor":
                add(found, CONSTRUCT, self.function(node, comment), node)
                found |= {key: (value,) for key, value in self._set_up_by(node) if key not in found}
            elif name and not name.startswith("#"):
                add(found, name, self._member(node, comment), node)
        return found

    def _member(self, node: Node, comment: str) -> Declaration:
        if node.type not in nodes.SIGNATURES and node.type not in nodes.FUNCTIONS:
            held = self.held(node, field(node, "value") or node, comment)
        elif has_token(node, "get"):
            held = self.signature(node, comment).returns
        elif has_token(node, "set"):
            held = None
        else:
            return self.function(node, comment)
        tag = self.deprecated(comment, field(node, "value") or node)
        return _with_modifiers(Declaration("property", line_of(node), held, deprecated=tag), node)

    def _set_up_by(self, constructor: Node) -> Iterator[tuple[str, Declaration]]:
        """The properties that a constructor declares, as in `(private cart: Cart)`, or in JavaScript assigns."""
        for node, comment in self.documented(field(constructor, "parameters")):
            if has_token(node, "readonly") or any(part.type == "accessibility_modifier" for part in parts(node)):
                parameter = self._parameter(node)
                yield (
                    parameter.name,
                    Declaration("property", line_of(node), parameter.type, False, deprecation(comment)),
                )
        for node, comment in self.documented(field(constructor, "body") if self.reads_jsdoc else None):
            assignment = next(iter(parts(node)), None)
            owner, _, name = self.text(field(assignment, "left")).partition(".")
            if owner == "this" and name.isidentifier():
                value = field(assignment, "right")
                held = self.held(node, value if value and value.type == "new_expression" else None, comment)
                yield name, Declaration("property", line_of(node), held, False, deprecation(comment))
