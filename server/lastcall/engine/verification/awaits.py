"""A new `await` lets other work run. That is not safe between a read of shared state and a write of it."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from lastcall.engine.context import Context
from lastcall.engine.drafts import Draft
from lastcall.languages.document import field, parts, within
from lastcall.languages.source import Source
from lastcall.languages.terms import Local
from lastcall.text import Span

_MEMBERS = ("attribute", "subscript", "member_expression", "subscript_expression")
_WRAPPERS = ("non_null_expression", "parenthesized_expression")
_LOOPS = ("do_statement", "for_in_statement", "for_statement", "while_statement")
_UPDATES = ("augmented_assignment", "augmented_assignment_expression", "update_expression")
_MUTATORS = frozenset(
    {"add", "append", "clear", "delete", "discard", "extend", "insert", "pop", "popleft", "push", "remove", "set"}
    | {"setdefault", "shift", "splice", "unshift", "update"}
)
_FRESH = frozenset({"array", "dictionary", "list", "new_expression", "object", "set"})
_MAX_HELPER_DEPTH = 3


class _Access(NamedTuple):
    """`state` is written as in the code, such as `seen` or `this.busy`. A write happens at the end of `node`."""

    state: str
    node: Node
    is_write: bool


def races(context: Context, draft: Draft) -> Iterator[str]:
    for file in draft.files.values():
        source = file.document
        for edit in file.edits:
            if isinstance(source, Source) and edit.text.count("await ") > source.text[edit.span].count("await "):
                state = _raced(context, source, source.node_at(Span(edit.start, max(edit.end, edit.start + 1))))
                if state:
                    yield f"`{state}` is read before the `await` and written after it, so other work can get between."


def _raced(context: Context, source: Source, start: Node) -> str | None:
    function = source.function_of(start)
    if function is None:
        return None
    reads, writes = context.once(_first_reads_and_last_writes, (source, function))
    # The arguments are read before the pause, and a loop brings each write after it.
    call = source.enclosing(start, ("call", "call_expression"))
    paused = call.end_byte if call and call.start_byte == start.start_byte else start.end_byte
    loop = source.enclosing(start, _LOOPS)
    resumed = loop.start_byte if loop and within(loop, function) else paused
    return next((state for state, end in writes.items() if end >= resumed and reads.get(state, paused) < paused), None)


def _first_reads_and_last_writes(_: Context, key: tuple[Source, Node]) -> tuple[dict[str, int], dict[str, int]]:
    reads: dict[str, int] = {}
    writes: dict[str, int] = {}
    for state, node, is_write in _accesses(*key, _MAX_HELPER_DEPTH, {}):
        if is_write:
            writes[state] = max(node.end_byte, writes.get(state, 0))
        else:
            reads[state] = min(node.start_byte, reads.get(state, node.start_byte))
    return reads, writes


def _accesses(
    source: Source, function: Node, depth: int, known: dict[Node, set[tuple[str, bool]]]
) -> Iterator[_Access]:
    """What the function does to state that outlives it, itself or through the file's other functions."""
    stack = parts(function)[-1:]
    while stack:
        node = stack.pop()
        stack += node.named_children
        if node.type not in ("identifier", "this"):
            continue
        path = [node]
        while (outer := path[-1].parent) and outer.type in (*_MEMBERS, *_WRAPPERS) and parts(outer)[0] == path[-1]:
            path.append(outer)
        call = source.call(path[-1])
        helper = _helper(source, path) if call and depth else None
        if call and helper:
            if helper not in known:
                known[helper] = set()
                known[helper] = {(each.state, each.is_write) for each in _accesses(source, helper, depth - 1, known)}
            yield from (_Access(state, call.node, is_write) for state, is_write in known[helper])
        elif state := _shared_state(source, function, path):
            yield from _uses(source, state, path)


def _shared_state(source: Source, function: Node, path: list[Node]) -> str | None:
    root, members = path[0], [node for node in path if node.type in _MEMBERS]
    # In `state.seen.add(k)` the state is `state.seen`, and in `seen.add(k)` it is `seen`.
    is_field = (
        bool(members) and not (members[0] == path[-1] and source.call(path[-1])) and "subscript" not in members[0].type
    )
    name = source.string(members[0] if is_field else root).replace("?.", ".")
    if root.type == "this":
        return name if is_field else None
    is_name = source.reads_variable(root) or source.binding(root)
    variable = source.variable(root) if is_name else None
    if variable is None:
        return name if is_name else None
    if not within(variable.scope, function):
        return name
    is_own = all(isinstance(each.term, Node) and each.term.type in _FRESH for each in variable.bindings)
    return name if members and not is_own else None


def _uses(source: Source, state: str, path: list[Node]) -> Iterator[_Access]:
    whole, parent = path[-1], path[-1].parent
    call = source.call(whole)
    if call and len(path) > 1 and source.string(parts(whole)[-1]) in _MUTATORS:
        yield _Access(state, call.node, True)
    elif parent and parent.type in _UPDATES and parts(parent)[0] == whole:
        yield from (_Access(state, whole, False), _Access(state, parent, True))
    elif parent and source.is_assigned(whole):
        yield _Access(state, parent, True)
    else:
        yield _Access(state, whole, False)


def _helper(source: Source, path: list[Node]) -> Node | None:
    """The function of this file that `name(...)`, `this.name(...)` or `self.name(...)` calls."""
    term = None
    if len(path) == 1 and (variable := source.variable(path[0])):
        term = variable.bindings[0].term
    elif len(path) == 2 and source.string(path[0]) in ("this", "self"):
        owner = source.enclosing(path[0], ("class", "class_declaration", "class_definition"))
        name = source.string(parts(path[1])[-1])
        definitions = (node.parent for node in source.occurrences(name, owner)) if owner else ()
        term = next((n for n in definitions if n and n.type in source.function_types and field(n, "body")), None)
    node = term.node if isinstance(term, Local) else term
    return node if isinstance(node, Node) and node.type in source.function_types else None
