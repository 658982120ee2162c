"""Modules that a Vitest or Jest test replaces with a mock."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from lastcall.syntax.document import field, parts
from lastcall.syntax.source import Source
from lastcall.syntax.typescript.loads import loaded_module
from lastcall.syntax.typescript.nodes import FUNCTIONS, call_of, key_node, literal_text, unwrapped, wrapped

_RUNNERS = ("jest", "vi")
_METHODS = frozenset({"mock", "doMock", "unmock", "doUnmock", "dontMock", "unstable_mockModule"})


class Mock(NamedTuple):
    """`vi.mock("module", factory)`. `path` is the string."""

    call: Node
    path: Node
    module: str
    factory: Node | None


def mock_at(source: Source, node: Node | None) -> Mock | None:
    call = call_of(node) if node else None
    if call is None or not call.arguments or source.string(field(call.callee, "property")) not in _METHODS:
        return None
    first, *others = (unwrapped(argument.value) for argument in call.arguments)
    path = loaded_module(source, first) or first
    module = literal_text(source, path)
    if module is None or source.string(field(call.callee, "object")) not in _RUNNERS:
        return None
    return Mock(call.node, path, module, others[0] if others and others[0].type in FUNCTIONS else None)


def mocks_in(source: Source) -> Iterator[Mock]:
    for runner in filter(source.has_word, _RUNNERS):
        members = (name.parent for name in source.occurrences(runner))
        yield from filter(None, (mock_at(source, member.parent) for member in members if member))


def factory_objects(source: Source, mock: Mock) -> list[Node]:
    """The object literals that the mock's factory returns. Their keys are the module's exports."""
    body = field(mock.factory, "body")
    if body is None:
        return []
    values = [body]
    if body.type == "statement_block":
        exits = [keyword.parent for keyword in source.occurrences("return", body)]
        values = [value for each in exits if each and source.function_of(each) == mock.factory for value in parts(each)]
    return [value for value in map(unwrapped, values) if value.type == "object"]


def mock_of_key(source: Source, key: Node) -> Mock | None:
    """The mock whose factory gives the export that this key of an object literal names."""
    member = key if key.type == "shorthand_property_identifier" else key.parent
    if not any(map(source.has_word, _RUNNERS)) or member is None or key_node(member) != key:
        return None
    factory = source.function_of(member)
    arguments = wrapped(factory).parent if factory else None
    mock = mock_at(source, arguments.parent) if arguments else None
    return mock if mock and member.parent in factory_objects(source, mock) else None
