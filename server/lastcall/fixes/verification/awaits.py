"""A new `await` lets other work run. That is not safe between a read of shared state and a write of it."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from lastcall.deprecations.context import Context
from lastcall.deprecations.drafts import Draft
from lastcall.syntax.document import field, has_token, parts, within
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Local
from lastcall.text import Span

_MEMBERS = ("attribute", "subscript", "member_expression", "subscript_expression")
_STEPS = (*_MEMBERS, "non_null_expression", "parenthesized_expression")
_PATTERNS = ("array_pattern", "expression_list", "object_pattern", "pattern_list", "tuple_pattern")
_CALLS = ("call", "call_expression")
_LOOPS = ("do_statement", "for_in_statement", "for_statement", "while_statement")
_ASSIGNMENTS = ("assignment", "assignment_expression")
_WRITES = frozenset(
    {*_ASSIGNMENTS, "augmented_assignment", "augmented_assignment_expression", "delete_statement", "update_expression"}
)
_MUTATORS = frozenset(
    {"add", "append", "clear", "delete", "discard", "extend", "insert", "pop", "popleft", "push", "remove", "set"}
    | {"setdefault", "shift", "splice", "unshift", "update"}
)
_FRESH = frozenset({"array", "dictionary", "list", "new_expression", "object", "set"})
_MAX_HELPER_DEPTH = 3


class _Effects(NamedTuple):
    """What a function does itself. A write is the code that does it, with its target: `seen.add` or `this.busy`."""

    writes: list[tuple[Node, Node]]
    calls: list[Node]


def races(context: Context, draft: Draft) -> Iterator[str]:
    """Looks into the functions that are called only where that decides the grade, since it is slow."""
    depth = 0 if draft.reasons else _MAX_HELPER_DEPTH
    for file in draft.files.values():
        source = file.document
        for edit in file.edits:
            if isinstance(source, Source) and edit.text.count("await ") > source.text[edit.span].count("await "):
                start = source.node_at(Span(edit.start, max(edit.end, edit.start + 1)))
                if state := context.once(_raced, (source, start, depth)):
                    yield f"`{state}` is read before the `await` and written after it, so other work can get between."


def _raced(context: Context, place: tuple[Source, Node, int]) -> str | None:
    source, start, depth = place
    function = source.function_of(start)
    if function is None:
        return None
    # The arguments are read before the pause, and a loop brings each write after it.
    call = source.enclosing(start, _CALLS)
    paused = call.end_byte if call and call.start_byte == start.start_byte else start.end_byte
    loop = source.enclosing(start, _LOOPS)
    resumed = loop.start_byte if loop and within(loop, function) else paused
    effects = context.once(_effects, (source, function))
    written = [_shared_state(source, function, target) for write, target in effects.writes if write.end_byte >= resumed]
    later = [each for each in effects.calls if each.end_byte >= resumed]
    for helper in _helpers(context, source, later, depth):
        written += context.once(_written_states, (source, helper))
    states = list(filter(None, dict.fromkeys(written)))
    earlier = [each for each in effects.calls if each.start_byte < paused] if states else []
    readers = [(function, paused), *((helper, helper.end_byte) for helper in _helpers(context, source, earlier, depth))]
    return next((state for state in states if any(_reads(source, *reader, state) for reader in readers)), None)


def _effects(_: Context, key: tuple[Source, Node]) -> _Effects:
    source, function = key
    effects, stack = _Effects([], []), parts(function)[-1:]
    while stack:
        node = stack.pop()
        stack += (inside := node.named_children)
        kind = node.type
        if kind in _CALLS and _is_mutator(source, inside[0]):
            effects.writes.append((node, inside[0]))
        elif kind in _CALLS:
            effects.calls.append(node)
        elif kind in _WRITES or (kind == "unary_expression" and has_token(node, "delete")):
            targets = parts(inside[0]) if inside[0].type in _PATTERNS else inside[:1]
            effects.writes.extend((node, target) for target in targets)
    return effects


def _is_mutator(source: Source, callee: Node) -> bool:
    return source.string(field(callee, "property") or field(callee, "attribute")) in _MUTATORS


def _written_states(context: Context, key: tuple[Source, Node]) -> list[str | None]:
    return [_shared_state(*key, target) for _, target in context.once(_effects, key).writes]


def _reads(source: Source, function: Node, end: int, state: str) -> bool:
    """Whether the function reads the state before the offset `end`."""
    for whole in source.occurrences(state.partition(".")[0], function):
        if whole.start_byte >= end:
            break
        while (outer := whole.parent) and outer.type in _STEPS and parts(outer)[0] == whole:
            whole = outer
        is_assigned = outer is not None and outer.type in _ASSIGNMENTS and parts(outer)[0] == whole
        is_written = is_assigned or (source.call(whole) and _is_mutator(source, whole))
        if not is_written and _shared_state(source, function, whole) == state:
            return True
    return False


def _shared_state(source: Source, function: Node, expression: Node) -> str | None:
    """The state that outlives the function: `seen` in `seen.add` and `seen[k]`, `state.seen` in `state.seen.add`."""
    root, members = expression, []
    while root.type in _STEPS:
        if root.type in _MEMBERS:
            members.append(root)
        root = parts(root)[0]
    first = members[-1] if members else root
    is_field = first.type in ("attribute", "member_expression") and not source.call(first)
    name = source.string(first if is_field else root).replace("?.", ".")
    if root.type == "this":
        return name if is_field else None
    if "identifier" not in root.type or not (source.reads_variable(root) or source.binding(root)):
        return None
    variable = source.variable(root)
    if variable is None or not within(variable.scope, function):
        return name
    is_own = all(isinstance(each.term, Node) and each.term.type in _FRESH for each in variable.bindings)
    return name if members and not is_own else None


def _helpers(context: Context, source: Source, calls: list[Node], depth: int) -> list[Node]:
    """The functions of this file that the calls run, directly or through one another."""
    found: dict[Node, None] = {}
    for _ in range(depth):
        callees = (context.once(_callee, (source, call)) for call in calls)
        new = dict.fromkeys(callee for callee in callees if callee and callee not in found)
        found |= new
        calls = [call for helper in new for call in context.once(_effects, (source, helper)).calls]
    return list(found)


def _callee(_: Context, key: tuple[Source, Node]) -> Node | None:
    """The function of this file that `name(...)`, `this.name(...)` or `self.name(...)` calls."""
    source, call = key
    callee, term = parts(call)[0], None
    if callee.type == "identifier" and (variable := source.variable(callee)):
        term = variable.bindings[0].term
    elif callee.type in _MEMBERS and source.string(parts(callee)[0]) in ("this", "self"):
        owner = source.enclosing(callee, ("class", "class_declaration", "class_definition"))
        name = source.string(parts(callee)[-1])
        definitions = (node.parent for node in source.occurrences(name, owner)) if owner else ()
        term = next((n for n in definitions if n and n.type in source.function_types and field(n, "body")), None)
    node = term.node if isinstance(term, Local) else term
    return node if isinstance(node, Node) and node.type in source.function_types else None
