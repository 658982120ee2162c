"""What keeps a watcher from working: a step that the host cannot replay, or an event that it never sends."""

from collections.abc import Iterator

from tree_sitter import Node

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.model import Withheld
from lastcall.sdks.neko import bus_chains as chains
from lastcall.syntax.document import field, parts, replacement
from lastcall.syntax.python.nodes import literal, operator, unwrapped
from lastcall.syntax.python.writing import Writer
from lastcall.syntax.source import Source

_EVENTS = {
    "add": ("add", "added", "adds", "append", "create", "created", "insert", "new"),
    "del": ("del", "delete", "deleted", "remove", "removed"),
    "change": ("change", "changed", "changes", "modified", "modify", "update", "updated"),
}
_BOUNDS = {("priority", ">="): "priority_min", ("timestamp", ">="): "since_ts", ("timestamp", "<="): "until_ts"}
_RAW = "watch() raises TypeError on a list from get(raw=True). Leave out raw."
_BY_HAND = Withheld("No keyword step says the same. Watch the list without this step, and test in the callback.")


def local_steps(match: Match) -> Iterator[Match]:
    receiver, spaces = match.reference.receiver, chains.namespaces(match)
    if receiver is None or match.call is None or (spaces and spaces.isdisjoint(chains.WATCHABLE)):
        return
    for step in chains.steps_before(match.source, receiver):
        if argument := chains.callable_of(match, step):
            yield match.at(
                step.name_node, name=step.name, argument=argument, code=match.source.reference(step.name_node)
            )
        elif chains.is_raw_query(match.source, step) and (raw := step.call.argument("raw")):
            yield match.at(raw.keyword_node or raw.node, name="raw", message=_RAW)


def snapshot(match: Match) -> Iterator[Match]:
    spaces = chains.namespaces(match)
    if spaces and spaces.isdisjoint(chains.WATCHABLE):
        yield match


def replayable_step(match: Match) -> Draft | Withheld:
    source, call, argument = match.source, match.call, match.argument
    function = unwrapped(argument.value) if argument else None
    names = parts(field(function, "parameters"))
    if call is None or argument is None or function is None or [name.type for name in names] != ["identifier"]:
        return _BY_HAND
    record, body, write = source.string(names[0]), unwrapped(parts(function)[-1]), Writer(source, call.node)
    if function.type != "lambda" or call.has_unpacked:
        return _BY_HAND
    if match.name in ("sort", "sorted"):
        by = _attribute(source, body, record)
        name, keywords = match.name, {"by": write.literal(by)} if by else None
    else:
        name, keywords = "filter", _conditions(source, body, record)
    if not keywords or any(map(call.argument, keywords)):
        return _BY_HAND
    edit = write.arguments({argument.node: [f"{key}={code}" for key, code in keywords.items()]})
    return Draft(f"Use {name}() with keywords").edit(source, replacement(match.reference.node, name), edit)


def unknown_events(match: Match) -> Iterator[Match]:
    on = match.call and (match.call.argument("on") or match.call.argument(0))
    if on:
        value = unwrapped(on.value)
        for node in parts(value) if value.type in ("list", "tuple", "set") else [value]:
            text = match.source.literal_text(node)
            if text is not None and text not in _EVENTS:
                yield match.at(node, name=text)


def nearest_event(match: Match) -> Draft | Withheld:
    meant = next((event for event, spellings in _EVENTS.items() if match.name.strip().lower() in spellings), None)
    if meant is None:
        return Withheld("It is not clear which event is meant. To react to a kind of record, filter the list.")
    node = match.source.node_at(match.span)
    return Draft(f'Use "{meant}"').edit(match.source, replacement(node, Writer(match.source, node).literal(meant)))


def _conditions(source: Source, body: Node, record: str) -> dict[str, str] | None:
    """A predicate as keyword filters, if it is nothing but tests that the host can make."""
    found: dict[str, str] = {}
    guarded, tested, stack = set(), set(), [body]
    while stack:
        node = unwrapped(stack.pop())
        sides = parts(node)
        if node.type == "boolean_operator" and operator(node) == "and":
            stack += reversed(sides)
            continue
        if node.type != "comparison_operator" or len(sides) != 2:
            return None
        sign = " ".join(source.text[sides[0].end_byte, sides[1].start_byte].split())
        left, right = sides[::-1] if sign == "==" and _attribute(source, sides[1], record) else sides
        name = _attribute(source, left, record)
        if (sign, right.type) == ("is not", "none"):
            guarded.add(name)
            continue
        keyword = None if source.mentions(right, [record]) else _keyword(source, name, sign, right)
        if keyword is None or keyword[0] in found:
            return None
        found[keyword[0]] = keyword[1]
        tested.add(name)
    return found if guarded <= tested else None


def _keyword(source: Source, name: str, sign: str, operand: Node) -> tuple[str, str] | None:
    value, code = literal(source, operand), source.string(operand)
    if value is None or (name == "priority" and isinstance(value, float)):
        return None
    if sign == "==" and name in chains.EQUAL_KEYS:
        return name, code
    if (name, sign) == ("priority", ">") and isinstance(value, int):
        return "priority_min", str(value + 1)
    return (_BOUNDS[name, sign], code) if (name, sign) in _BOUNDS else None


def _attribute(source: Source, node: Node, record: str) -> str:
    is_own = node.type == "attribute" and source.string(field(node, "object")) == record
    return source.string(field(node, "attribute")) if is_own else ""
