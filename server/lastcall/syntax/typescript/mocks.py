"""Modules that a test replaces with a mock, under Vitest, Jest, Bun or Node's own runner."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from lastcall.syntax.document import field, parts
from lastcall.syntax.source import Source
from lastcall.syntax.typescript.loads import loaded_module
from lastcall.syntax.typescript.nodes import FUNCTIONS, call_of, key_node, literal_text, unwrapped

_RUNNERS = ("jest", "vi")
_METHODS = frozenset({"mock", "doMock", "unmock", "doUnmock", "dontMock", "unstable_mockModule"})


class Mock(NamedTuple):
    """`vi.mock("module", factory)`. `path` is the string. For Node's `mock.module`, `factory` is the options."""

    call: Node
    path: Node
    module: str
    factory: Node | None


def mock_at(source: Source, node: Node | None) -> Mock | None:
    call = call_of(node) if node else None
    if call is None or not call.arguments or not _mocks_module(source, call.callee):
        return None
    first, *others = (unwrapped(argument.value) for argument in call.arguments)
    path = loaded_module(source, first) or first
    module = literal_text(source, path)
    factory = others[0] if others and (others[0].type in FUNCTIONS or _exports(source, others[0])) else None
    return None if module is None else Mock(call.node, path, module, factory)


def _mocks_module(source: Source, callee: Node) -> bool:
    method = source.string(field(callee, "property"))
    if method == "module":
        return source.string(field(callee, "object")).rpartition(".")[2] == "mock"
    return method in _METHODS and source.string(field(callee, "object")) in _RUNNERS


def _exports(source: Source, options: Node) -> list[Node]:
    return [each.value for each in source.entries(options) or () if each.keyword in ("exports", "namedExports")]


def _may_mock(source: Source) -> bool:
    return any(map(source.has_word, _RUNNERS)) or source.has_text("mock.module")


def mocks_in(source: Source) -> Iterator[Mock]:
    for word in filter(source.has_word, (*_RUNNERS, "module")):
        members = (name.parent for name in source.occurrences(word))
        yield from filter(None, (mock_at(source, member.parent) for member in members if member))


def factory_objects(source: Source, mock: Mock) -> list[Node]:
    """The object literals that the mock's factory returns. Their keys are the module's exports."""
    body = field(mock.factory, "body")
    if mock.factory is None:
        return []
    values = [body] if body else _exports(source, mock.factory)
    if body and body.type == "statement_block":
        exits = [keyword.parent for keyword in source.occurrences("return", body)]
        values = [value for each in exits if each and source.function_of(each) == mock.factory for value in parts(each)]
    return [value for value in map(unwrapped, values) if value.type == "object"]


def mock_of_key(source: Source, key: Node) -> Mock | None:
    """The mock whose factory gives the export that this key of an object literal names."""
    member = key if key.type == "shorthand_property_identifier" else key.parent
    if not _may_mock(source) or member is None or key_node(member) != key:
        return None
    mock = mock_at(source, source.enclosing(member, ("call_expression",)))
    return mock if mock and member.parent in factory_objects(source, mock) else None
