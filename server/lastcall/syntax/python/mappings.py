"""The keys that a `**mapping` argument can be seen to hold."""

from collections.abc import Iterator

from tree_sitter import Node

from lastcall.syntax.document import field, parts
from lastcall.syntax.python.nodes import call_of, last_name, operator
from lastcall.syntax.python.travel import origins, results
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Argument, Call

_MAX_DEPTH = 6

_Keys = Iterator[tuple[str, Node]]


def visible_keys(source: Source, mapping: Node, depth: int = 0) -> dict[str, Node]:
    """Each key with one value that it may have."""
    if depth > _MAX_DEPTH:
        return {}
    found = {key: value for origin in origins(source, mapping) for key, value in _made(source, origin, depth + 1)}
    variable = source.variable(mapping) if mapping.type == "identifier" else None
    if variable:
        since = min(binding.node.start_byte for binding in source.reaching(variable, mapping))
        for use in source.uses(variable):
            if since < use.start_byte < mapping.start_byte:
                _change(source, use, found, depth + 1)
    return found


def _made(source: Source, node: Node, depth: int) -> _Keys:
    if entries := source.entries(node):
        yield from _given(source, entries, depth)
    elif node.type in ("binary_operator", "augmented_assignment") and operator(node) in ("|", "|="):
        yield from (item for side in parts(node) for item in visible_keys(source, side, depth).items())
    elif call := call_of(source, node):
        yield from _returned(source, call, depth)
    elif node.type == "dictionary_comprehension":
        yield from _copied(source, node, depth)
    elif node.parent and node.parent.type == "dictionary_splat_pattern" and (function := source.function_of(node)):
        for caller in source.callers(function):
            keywords = (argument for argument in caller.arguments if argument.keyword)
            yield from ((k, v) for k, v in _given(source, [*keywords], depth) if not _takes(source, function, k))


def _given(source: Source, arguments: list[Argument], depth: int) -> _Keys:
    for argument in arguments:
        if argument.keyword:
            yield argument.keyword, argument.value
        elif argument.node.type != "pair":
            inner = parts(argument.node)[0] if argument.node.type == "dictionary_splat" else argument.value
            yield from visible_keys(source, inner, depth).items()


def _returned(source: Source, call: Call, depth: int) -> _Keys:
    name, receiver = last_name(source, call.callee), field(call.callee, "object")
    if name == "dict":
        yield from _given(source, call.arguments, depth)
    elif name == "copy" and receiver:
        yield from visible_keys(source, receiver, depth).items()
    else:
        for value in results(source, call):
            yield from visible_keys(source, value, depth).items()


def _copied(source: Source, comprehension: Node, depth: int) -> _Keys:
    """`{k: v for k, v in other.items() if v is not None}` has the keys of `other`."""
    pair, clause, *conditions = parts(comprehension)
    key, items = source.string(field(pair, "key")), field(field(clause, "right"), "function")
    other = field(items, "object") if last_name(source, items) == "items" else None
    keeps_keys = key.isidentifier() and not any(source.mentions(condition, [key]) for condition in conditions)
    if other and keeps_keys:
        yield from visible_keys(source, other, depth).items()


def _takes(source: Source, function: Node, keyword: str) -> bool:
    variable = source.declared(function, keyword)
    return variable is not None and variable.bindings[0].node.end_byte <= parts(function)[-1].start_byte


def _change(source: Source, use: Node, keys: dict[str, Node], depth: int) -> None:
    """Apply `use[key] = value`, `del use[key]` or a method that adds or removes keys."""
    access = use.parent
    holder = access.parent if access else None
    if access is None or holder is None or parts(access)[0] != use:
        return
    if access.type == "subscript" and source.is_assigned(access):
        key = source.literal_text(parts(access)[-1]) or ""
        if holder.type == "delete_statement":
            keys.pop(key, None)
        else:
            keys[key] = field(holder, "right") or access
    elif access.type == "attribute" and (call := source.call(access)) and call.arguments:
        key = source.literal_text(call.arguments[0].value) or ""
        match last_name(source, access):
            case "update":
                keys.update(_given(source, call.arguments, depth))
            case "setdefault":
                keys.setdefault(key, call.arguments[-1].value)
            case "pop" if key:
                keys.pop(key, None)
            case "pop":
                keys.clear()
