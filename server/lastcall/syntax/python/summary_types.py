"""The types in a summary: what annotations state, and what expressions and unannotated functions plainly give."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lastcall.syntax.document import Document, field, parts
from lastcall.syntax.python import nodes
from lastcall.syntax.summary import (
    MAX_NESTING,
    Constant,
    Function,
    Indexed,
    Named,
    Parameter,
    Returned,
    Signature,
    Tuple,
    Type,
    Union,
    ValueOf,
)
from lastcall.text import Text

SELF = Named("Self")

_DOTTED = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)*")
_WORD = re.compile(r"\w+")
_RESULT = re.compile(rb"\b(?:return|yield)\b")
_MAY_BE_BOUND = re.compile(rb"(?<=def )\w++|(?<![\w.])[\w\x80-\xff]++(?![.(\[]\w)")
_QUALIFIERS = frozenset({"Annotated", "ClassVar", "Final", "InitVar", "NotRequired", "ReadOnly", "Required"})
_LITERAL_TYPES = {"string": "str", "concatenated_string": "str", "list": "list", "dictionary": "dict", "set": "set"}
_MAX_PLACES = 12
_MAX_QUOTED = 500


def annotated(source: Document, node: Node | None, depth: int = 0) -> Type:
    """The type that an annotation states."""
    if node is None or depth > MAX_NESTING:
        return None
    text = source.string(node)
    if text == "None":
        return Constant(None)
    if _DOTTED.fullmatch(text):
        return Named(text)
    inside = parts(node)
    match node.type:
        case "type" | "parenthesized_expression" | "expression_statement" if inside:
            return annotated(source, inside[0], depth + 1)
        case "union_type" | "binary_operator":
            return union([annotated(source, each, depth + 1) for each in inside])
        case "generic_type":
            return _generic(source, source.string(inside[0]), parts(inside[-1]), depth + 1)
        case "subscript":
            return _generic(source, source.string(inside[0]), inside[1:], depth + 1)
        case "string":
            return _quoted(source, text.strip("'\""), depth + 1)
    return None


def union(options: list[Type]) -> Type:
    flat: list[Type] = []
    for option in options:
        for each in option.options if isinstance(option, Union) else (option,):
            if each not in flat:
                flat.append(each)
    return Union(tuple(flat)) if len(flat) > 1 else next(iter(flat), None)


def _quoted(source: Document, text: str, depth: int) -> Type:
    if _DOTTED.fullmatch(text):
        return Named(text)
    if len(text) > _MAX_QUOTED:
        return None
    inner = type(source)(source.path, Text.of(f"({text})"))
    return None if inner.root.has_error else annotated(inner, next(iter(parts(inner.root)), None), depth)


def _generic(source: Document, name: str, given: list[Node], depth: int) -> Type:
    last = name.rpartition(".")[2]
    given = [next(iter(parts(each)), each) if each.type == "type" else each for each in given]
    if not given or not _DOTTED.fullmatch(name):
        return None
    if last == "Literal":
        values = [nodes.literal(source, each) for each in given[:_MAX_PLACES]]
        return union([Constant(value) if isinstance(value, str | bool | None) else None for value in values])
    if last in _QUALIFIERS:
        return annotated(source, given[0], depth)
    if last == "Callable":
        taken = parts(given[0]) if given[0].type == "list" else []
        parameters = tuple(Parameter("", annotated(source, each, depth), kind="position") for each in taken)
        return Function(Signature(parameters, annotated(source, given[-1], depth)))
    arguments = [annotated(source, each, depth) for each in given if each.type != "ellipsis"]
    if last in ("Optional", "Union"):
        return union([*arguments, Constant(None)] if last == "Optional" else arguments)
    if last in ("tuple", "Tuple") and len(arguments) == len(given):
        return Tuple(tuple(arguments))
    return Named("type" if last == "Type" else name, tuple(arguments))


class PlainTypes:
    """What expressions plainly give, at the top of a file or a class, or else in `function`."""

    def __init__(
        self, source: Document, function: Node | None = None, parameters: tuple[Parameter, ...] = (), owner: Type = None
    ) -> None:
        self._source, self._function = source, function
        self._locals = {each.name: each.type if each.kind not in ("rest", "keywords") else None for each in parameters}
        if owner and parameters:
            self._locals[parameters[0].name] = owner

    def returned(self) -> Type:
        """What the function returns. Paths that give None are left out, since nothing can be taken from it.

        A path whose value is not plain is the option None of a union.
        """
        options: list[Type] = []
        for keyword in self._own_nodes(_RESULT):
            given = parts(keyword.parent) if keyword.type in ("return", "yield") else []
            if given and given[0].type != "none":
                value = self.value(given[0])
                if keyword.type == "yield":
                    return Named("Iterator", (value,)) if value and b"yield from" not in self._bytes() else None
                options.append(value)
            if len(options) > _MAX_PLACES:
                return None
        return union(options)

    def value(self, node: Node | None, depth: int = 0) -> Type:
        if node is None or depth > MAX_NESTING // 3:
            return None
        match node.type:
            case "identifier":
                return self._variable(self._source.string(node), depth)
            case "attribute":
                owner, name = self.value(field(node, "object"), depth + 1), nodes.last_name(self._source, node)
                if isinstance(owner, ValueOf):
                    return ValueOf(f"{owner.name}.{name}".lstrip("."), owner.module)
                return owner and Indexed(owner, Constant(name))
            case "call":
                return self._called(node, depth + 1)
            case "await" | "parenthesized_expression":
                return self.value(next(iter(parts(node)), None), depth + 1)
            case "expression_list" | "tuple" if node.named_child_count <= _MAX_PLACES:
                if not any(each.type == "list_splat" for each in parts(node)):
                    return Tuple(tuple(self.value(each, depth + 1) for each in parts(node)))
            case kind if kind in _LITERAL_TYPES:
                return Named(_LITERAL_TYPES[kind])
        return None

    def assigned_members(self, receiver: str) -> Iterator[tuple[str, Node, Type]]:
        """Each `self.name = value` in the function."""
        for name in self._own_nodes(re.compile(rb"(?<=\b%b\.)\w+(?= *(?::|=[^=]))" % re.escape(receiver.encode()))):
            statement = name.parent.parent if name.parent else None
            if statement is not None and statement.type == "assignment" and field(statement, "left") == name.parent:
                yield self._source.string(name), statement, self._assigned(statement, 0)

    def _called(self, call: Node, depth: int) -> Type:
        callee, given = field(call, "function"), parts(field(call, "arguments"))
        text = self._source.string(callee)
        if text in ("cast", "typing.cast", "t.cast") and given:
            return annotated(self._source, given[0], depth)
        if text in ("type(self)", "self.__class__"):
            return SELF
        called = self.value(callee, depth)
        return SELF if called == Named("type", (SELF,)) else called and Returned(called)

    def _variable(self, name: str, depth: int) -> Type:
        if self._function is None:
            return ValueOf(name)
        if name not in self._locals:
            # A variable that is given its own value, as in `x = x.next()`, has no plain type.
            self._locals[name] = None
            self._locals[name] = union(self._bound(name, depth + 1)[: _MAX_PLACES + 1] or [ValueOf(name)])
        return self._locals[name]

    def _bound(self, name: str, depth: int) -> list[Type]:
        """The types that the function gives a local name."""
        found: list[Type] = []
        for node in self._own_nodes(_MAY_BE_BOUND, name.encode()):
            parent = node.parent
            if parent is None:
                continue
            if parent.type == "assignment" and field(parent, "left") == node:
                if self._source.string(field(parent, "right")) != "None":
                    found.append(self._assigned(parent, depth))
            elif parent.type == "dotted_name" and parent.parent and parent.parent.type == "import_from_statement":
                found.append(ValueOf(name, self._source.string(field(parent.parent, "module_name"))))
            elif parent.type == "function_definition" and field(parent, "name") == node:
                stated = annotated(self._source, field(parent, "return_type"))
                inner = PlainTypes(self._source, parent)
                inner._locals = self._locals | dict.fromkeys(
                    _WORD.findall(self._source.string(field(parent, "parameters")))
                )
                found.append(Function(Signature((), stated or inner.returned())))
            elif _binds(parent, node):
                found.append(None)
        return found

    def _assigned(self, assignment: Node, depth: int) -> Type:
        stated = annotated(self._source, field(assignment, "type"))
        return stated or self.value(field(assignment, "right"), depth)

    def _bytes(self) -> bytes:
        body = field(self._function, "body")
        return self._source.text.data[body.start_byte : body.end_byte] if body else b""

    def _own_nodes(self, word: re.Pattern[bytes], only: bytes = b"") -> Iterator[Node]:
        """The tokens that match in the function's body, outside the functions and classes that it defines."""
        body = field(self._function, "body")
        if body is None:
            return
        for found in _matches(word, only, self._source.text.data, *body.byte_range):
            node = body.descendant_for_byte_range(*found.span())
            if node is not None and node.byte_range == found.span() and _is_own(body, node):
                yield node


def _matches(word: re.Pattern[bytes], only: bytes, data: bytes, start: int, end: int) -> Iterator[re.Match[bytes]]:
    """With `only`, the matches of that text. A pattern for each name would take longer to compile than to run."""
    if not only:
        yield from word.finditer(data, start, end)
    while only and (start := data.find(only, start, end)) >= 0:
        if (found := word.match(data, start, end)) and found[0] == only:
            yield found
        start += len(only)


def _is_own(body: Node, node: Node) -> bool:
    current = body.child_with_descendant(node)
    while current is not None and current != node:
        if current.type in ("function_definition", "class_definition", "lambda") and field(current, "name") != node:
            return False
        current = current.child_with_descendant(node)
    return True


def _binds(parent: Node, name: Node) -> bool:
    if parent.type in ("pattern_list", "tuple_pattern", "list_pattern", "as_pattern_target", "dotted_name"):
        return True
    if parent.type in ("for_statement", "for_in_clause", "augmented_assignment"):
        return field(parent, "left") == name
    return parent.type != "keyword_argument" and name in (field(parent, "name"), field(parent, "alias"))
