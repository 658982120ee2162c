"""Collects the declarations in the body of a Python file or class. The bodies of functions stay text."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from typing import Literal

from msgspec.structs import replace
from tree_sitter import Node

from lastcall.interruptions import give_way
from lastcall.syntax.document import Document, field, parts
from lastcall.syntax.python import nodes
from lastcall.syntax.python.conventions import PROPERTY_DECORATOR
from lastcall.syntax.python.deprecations import docstring_deprecation
from lastcall.syntax.python.summary_code import Code, When, code_in, encode
from lastcall.syntax.python.summary_types import SELF, PlainTypes, annotated
from lastcall.syntax.summary import (
    COMPUTED_NAMES,
    GETATTR,
    MAX_NESTING,
    METACLASS,
    SYNTAX_ERROR,
    Declaration,
    Function,
    Named,
    Parameter,
    Signature,
    Type,
    TypeParameter,
)

# A longer statement, docstring aside, is a table or generated. Nothing is concluded from it.
MAX_CODE_BYTES = 40_000
_ACCESSORS = (".setter", ".deleter", ".getter")
_SETS_UP = re.compile(r"init|set_?up", re.I)
_WORD = re.compile(r"\w+")
_VARIABLE = re.compile(r"(?<![.\w])\w+")
# `self.name` where it may be bound: before `=`, among the targets of a statement, or after `as`.
_OWN_MEMBER = re.compile(rb"(?:self|cls)\.(\w+)(?=[\w\s.,*)\]]{0,200}?(?::[^=\n]+=|\s=\s|\sin\s)|=[^=]|[:,]\s*\n)")
_COMPUTED_MEMBERS = re.compile(
    rb"setattr(?:__)?\((?!\s*[\w.]+,\s*[\"']\w+[\"'],)|__dict__(?:\[.*\] *=[^=]|\.update|\.setdefault| *=[^=])"
    rb"|vars\(self\)|(?:locals|vars)\(\)(?:\[|\.update)|__class__ *=[^=]"
)
# Statements whose inside is not summarised, or whose header binds names.
_BINDING_STATEMENTS = ("for_statement", "while_statement", "match_statement")


class Body:
    """Collects the declarations of a file or a class."""

    def __init__(self, source: Document, type_variables: dict[str, Type], depth: int = 0) -> None:
        self.source, self.data = source, source.text.data
        self.type_variables = type_variables
        self.depth = depth
        self.found: dict[str, list[Declaration]] = defaultdict(list)
        self.instance_members: dict[str, Declaration] = {}
        self.undeclared: set[str] = set()
        self.gaps: set[str] = set()

    def declarations(self) -> dict[str, tuple[Declaration, ...]]:
        assigned: dict[str, tuple[Declaration, ...]] = {name: (each,) for name, each in self.instance_members.items()}
        for name, declared in self.found.items():
            # `x = None` in the class only holds the place of what the constructor assigns.
            is_placeholder = declared[0].kind == "variable" and declared[0].type is None
            assigned[name] = (*assigned.get(name, ()), *declared) if is_placeholder else tuple(declared)
        return assigned

    def read(self, block: Node | None, when: When, nesting: int = 0) -> None:
        if nesting >= MAX_NESTING:
            self.undeclared.update(_WORD.findall(self.source.string(block)))
            return
        for node in parts(block):
            give_way()
            match node.type:
                case "function_definition" | "class_definition" | "decorated_definition":
                    self._definition(node, when)
                case "expression_statement" if node.named_children[0].type in ("assignment", "augmented_assignment"):
                    self._assignment(node, when)
                case "type_alias_statement":
                    name = self.source.string(field(node, "left")).partition("[")[0]
                    self._add(name, node, Declaration("alias", line_of(node), annotated(self.source, parts(node)[-1])))
                case "if_statement" | "try_statement" | "with_statement":
                    self._note_names_bound_in_header(node)
                    for inner, runs in self._branches(node):
                        self.read(inner, runs if when == "always" or runs == "typing" else when, nesting + 1)
                case "ERROR":
                    self.read(node, "maybe", nesting + 1)
                case kind if kind in _BINDING_STATEMENTS or (self.depth and kind.startswith("import_")):
                    self.undeclared.update(_VARIABLE.findall(self.source.string(node)))
            self.other(node, when)

    def _note_names_bound_in_header(self, statement: Node) -> None:
        """As in `with open(path) as file` and `if found := search()`."""
        header = parts(statement)[0]
        if header.type == "with_clause" or (header.type != "block" and ":=" in self.source.string(header)):
            self.undeclared.update(_VARIABLE.findall(self.source.string(header)))

    def other(self, node: Node, when: When) -> None:
        """Take what is no declaration from a statement."""

    def code(self, node: Node, when: When, end: int | None = None, blanks: tuple[Node | None, ...] = ()) -> Code:
        """The text of `node` with its indentation, and with only the line ends of each blank."""
        start, pieces = node.start_byte, []
        indent = self.data[start - node.start_point.column : start]
        for blank in filter(None, blanks):
            line_ends = b"\n" * (blank.end_point.row - blank.start_point.row)
            is_text = blank.type == "string"
            pieces += [self.data[start : blank.start_byte], b'"""%b"""' % line_ends if is_text else b""]
            start = blank.end_byte
        text = b"".join([indent if indent.isspace() else b"", *pieces, self.data[start : end or node.end_byte]])
        return Code(text if len(text) <= MAX_CODE_BYTES else b"", line_of(node), when)

    def _branches(self, node: Node) -> Iterator[tuple[Node | None, When]]:
        runs: When = "maybe" if node.type == "if_statement" else "always"
        otherwise = runs
        condition = self.source.string(field(node, "condition"))
        if condition.rpartition(".")[2].removeprefix("not ") in ("TYPE_CHECKING", "MYPY"):
            runs, otherwise = ("always", "typing") if condition.startswith("not ") else ("typing", "always")
        elif "__main__" in condition:
            return
        for part in parts(node):
            if part.type == "block":
                yield part, runs
            elif part.type in ("elif_clause", "else_clause", "finally_clause", "except_clause"):
                is_plain = part.type in ("else_clause", "finally_clause") and node.named_child_count <= 4
                other: When = "fallback" if part.type == "except_clause" else "maybe"
                yield parts(part)[-1], otherwise if is_plain else other

    def _add(self, name: str, node: Node, declaration: Declaration) -> None:
        self.found[name].append(declaration if self.depth else replace(declaration, span=node.byte_range))

    def _definition(self, whole: Node, when: When) -> None:
        node = field(whole, "definition") or whole
        name, body = self.source.string(field(node, "name")), field(node, "body")
        if not name or body is None:
            return
        docstring = _docstring(body)
        directive = docstring_deprecation(self.source.string(docstring), name)
        # Python 3.11 cannot parse type parameters, and no warning depends on them.
        own_types = field(node, "type_parameters")
        if node.type == "function_definition":
            code = self.code(whole, when, blanks=(own_types, docstring))
            self._add(name, whole, replace(self._function(name, node, encode(code)), deprecated=directive))
        elif self.depth < MAX_NESTING:
            colon = next((child for child in node.children if child.type == ":"), body)
            header = self.code(whole, when, colon.end_byte, (own_types,))
            class_ = self._class(node, encode(replace(header, source=header.source + b" pass")))
            self._add(name, whole, replace(class_, deprecated=directive))
        else:
            self.undeclared.add(name)

    def _decorators(self, definition: Node) -> tuple[str, ...]:
        return tuple(self.source.string(each).partition("(")[0] for each in nodes.decorators(self.source, definition))

    def _class_gaps(self, node: Node, members: Container[str]) -> Iterator[str]:
        if "__getattr__" in members or "__getattribute__" in members:
            yield GETATTR
        if _COMPUTED_MEMBERS.search(self.data, *node.byte_range):
            yield COMPUTED_NAMES
        if re.search(r"metaclass\s*=(?!\s*(?:abc\.)?ABCMeta\b)", self.source.string(field(node, "superclasses"))):
            yield METACLASS
        if node.has_error:
            yield SYNTAX_ERROR

    def _class(self, node: Node, code: bytes) -> Declaration:
        body = Body(self.source, self.type_variables, self.depth + 1)
        body.read(field(node, "body"), "always")
        given = [each for each in parts(field(node, "superclasses")) if each.type != "keyword_argument"]
        generic = [each for each in given if self.source.string(each).split("[")[0].endswith(("Generic", "Protocol"))]
        members = body.declarations()
        body.undeclared.update(name.decode() for name in set(_OWN_MEMBER.findall(self.data, *node.byte_range)))
        for slots in members.get("__slots__", ()):
            body.undeclared.update(_WORD.findall(code_in(slots.code).source.decode(errors="replace")))
        return Declaration(
            "class",
            line_of(node),
            code=code,
            members=members,
            bases=tuple(annotated(self.source, each) for each in given if each not in generic),
            type_parameters=self._type_parameters(node, generic or given),
            decorators=self._decorators(node),
            undeclared=tuple(sorted(body.undeclared - members.keys())),
            gaps=tuple(self._class_gaps(node, members)),
        )

    def _type_parameters(self, node: Node, places: list[Node]) -> tuple[TypeParameter, ...]:
        """Those that the definition declares, or else the file's type variables that `places` mention."""
        if declared := field(node, "type_parameters"):
            return tuple(TypeParameter(name) for each in parts(declared) for name in self.words(each)[:1])
        words = [word for place in places for word in self.words(place)] if self.type_variables else []
        names = dict.fromkeys(word for word in words if word in self.type_variables)
        return tuple(TypeParameter(name, self.type_variables[name]) for name in names)

    def words(self, node: Node) -> list[str]:
        return _WORD.findall(self.source.string(node))

    def _function(self, name: str, node: Node, code: bytes) -> Declaration:
        decorators = self._decorators(node)
        is_abstract = any(each.rpartition(".")[2].startswith("abstract") for each in decorators)
        parameters = tuple(self._parameters(field(node, "parameters")))
        is_static = "staticmethod" in decorators
        owner: Type = None
        if self.depth and not is_static:
            owner = Named("type", (SELF,)) if "classmethod" in decorators or name == "__new__" else SELF
        inference = PlainTypes(self.source, node, parameters, owner)
        stated = field(node, "return_type")
        returns = annotated(self.source, stated) if stated else inference.returned()
        if owner and parameters and _SETS_UP.search(name):
            for member, assignment, held in inference.assigned_members(parameters[0].name):
                if member not in self.instance_members or self.instance_members[member].type is None:
                    self.instance_members[member] = Declaration("variable", line_of(assignment), held)
        if self.depth and any(PROPERTY_DECORATOR.matches(each) or each.endswith(_ACCESSORS) for each in decorators):
            getter = next((each for each in self.found.get(name, ()) if each.kind == "property"), None)
            held = getter.type if getter else returns
            return Declaration(
                "property",
                line_of(node),
                held,
                code=code,
                is_abstract=is_abstract,
                decorators=decorators,
            )
        if any(each.endswith("contextmanager") for each in decorators) and isinstance(returns, Named):
            # A call in a `with` is taken for what it enters as.
            returns = next(iter(returns.arguments), None)
        type_parameters = self._type_parameters(node, [field(node, "parameters") or node])
        function = Function(Signature(parameters, returns, type_parameters))
        return Declaration(
            "function",
            line_of(node),
            function,
            code=code,
            is_static=is_static,
            is_abstract=is_abstract,
            decorators=decorators,
        )

    def _parameters(self, listed: Node | None) -> list[Parameter]:
        found: list[Parameter] = []
        kind: Literal["either", "keyword"] = "either"
        for node in parts(listed):
            if node.type == "positional_separator":
                found = [replace(each, kind="position") for each in found]
                continue
            name = self.source.string(node.named_children[0] if node.type.endswith("parameter") else node)
            stated = annotated(self.source, field(node, "type"))
            if not name.startswith("*"):
                found.append(Parameter(name, stated, "default" in node.type, kind))
                continue
            kind = "keyword"
            if name != "*":
                found.append(Parameter(name.lstrip("* "), stated, True, "keywords" if name[1] == "*" else "rest"))
        return found

    def _assignment(self, statement: Node, when: When) -> None:
        first = value = statement.named_children[0]
        targets = []
        while value.type in ("assignment", "augmented_assignment"):
            targets.append(field(value, "left") or value)
            value = field(value, "right") or statement
        has_value = value != statement
        code = encode(self.code(statement, when if has_value else "typing"))
        stated = field(first, "type")
        declaration = Declaration("variable", line_of(statement), annotated(self.source, stated), code=code)
        callee = nodes.last_name(self.source, field(value, "function"))
        is_type = value.type == "subscript" or (value.type == "binary_operator" and nodes.operator(value) == "|")
        if callee == "TypeVar":
            bounds = [each for each in parts(field(value, "arguments")) if self.words(each)[:1] == ["bound"]]
            bound = annotated(self.source, field(bounds[0], "value")) if bounds else None
            self.type_variables[self.source.string(targets[0])] = bound
            declaration = replace(declaration, kind="alias", type=bound)
        elif self.source.string(stated).endswith("TypeAlias") or (is_type and not stated and not self.depth):
            declaration = replace(declaration, kind="alias", type=annotated(self.source, value))
        elif first.type == "assignment" and has_value and (not stated or self.source.string(stated) == "Final"):
            declaration = replace(declaration, type=PlainTypes(self.source).value(value))
        for target in targets:
            if target.type == "identifier":
                self._add(self.source.string(target), statement, declaration)
            elif target.type in ("pattern_list", "tuple_pattern", "list_pattern"):
                self.undeclared.update(self.words(target))
                for each in parts(target):
                    self._add(self.source.string(each), statement, replace(declaration, type=None))


def line_of(node: Node) -> int:
    return node.start_point.row + 1


def _docstring(body: Node) -> Node | None:
    first = body.named_child(0) if body.named_child_count else None
    inner = first.named_child(0) if first is not None and first.type == "expression_statement" else None
    return inner if inner is not None and inner.type == "string" else None
