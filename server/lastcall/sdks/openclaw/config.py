"""Reading the host's config: its list of agents, and its read-only snapshot."""

from tree_sitter import Node

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.changes import declared_change
from lastcall.fixes.changes.renames import bring_in
from lastcall.model import Withheld
from lastcall.sdks.openclaw.calls import receiving_uses
from lastcall.syntax.document import descendants, field, parts, replacement
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Held, Passed, Stored, TypedAs
from lastcall.syntax.typescript.nodes import CASTS, operator, unwrapped, wrapped
from lastcall.syntax.typescript.source import JavaScriptSource
from lastcall.text import insertion

_MUTATORS = frozenset({"copyWithin", "fill", "pop", "push", "reverse", "shift", "sort", "splice", "unshift"})
_MAX_HOPS = 6
_CONFIG_TYPE = ("openclaw/plugin-sdk/core", "OpenClawConfig")
_TAKE_ANY_EXPRESSION = ("arguments", "assignment_expression", "pair", "return_statement", "variable_declarator")


def list_from_entries(match: Match) -> Draft | Withheld:
    source, reference = match.source, match.reference
    agents = reference.receiver
    if reference.role != "member" or agents is None or match.via_own_name:
        return Withheld("The fix is offered where `agents.list` is read as a member.")
    if match.context.once(_writes_list, match.symbol):
        return Withheld("This file changes the list. Write to `agents.entries`, under the agent's id.")
    resolver = match.context.resolver
    for shape in match.context.value(agents).shapes:
        if resolver.declared(shape, "list") is not None and resolver.declared(shape, "entries") is None:
            return Withheld("The plugin's own type for `agents` has `list`. Give it `entries` first.")
    whole = _with_default(source, reference.expression)
    read = _tested_read(source, whole) or reference.expression
    entries = source.text[read.start_byte, (field(read, "property") or reference.node).start_byte] + "entries"
    draft = Draft("Read agents.entries")
    if _is_only_tested(whole) and whole.type in ("call_expression", "member_expression"):
        return draft.edit(source, replacement(whole, entries))
    if whole.type == "call_expression":
        return draft.edit(source, replacement(whole, f"Boolean({entries})"))
    is_script = isinstance(source, JavaScriptSource)
    entry = "[id, agent]" if is_script or _has_types(match, agents) else "[id, agent]: [string, any]"
    as_list = f".map(({entry}) => ({{ ...agent, id }}))"
    outer = wrapped(whole).parent or whole
    if whole != read or field(outer, "object") == wrapped(whole) or not source.is_pure(read):
        return draft.edit(source, replacement(whole, f"Object.entries({entries} ?? {{}}){as_list}"))
    # Later code may ask whether the list is there, so it stays missing where it was.
    text = f"{entries} && Object.entries({entries}){as_list}"
    stands_alone = whole.parent is not None and whole.parent.type in _TAKE_ANY_EXPRESSION
    return draft.edit(source, replacement(whole, text if stands_alone else f"({text})"))


def read_only_config(match: Match) -> Draft | Withheld:
    """The snapshot is shared with the host, so a result that is changed gets no rename."""
    call = match.call
    if call and _is_changed(match.context, call.node, _MAX_HOPS):
        advice = "Use `mutateConfigFile`, or change a `structuredClone` of it."
        return Withheld(f"The result is changed, and `current()` gives a read-only snapshot. {advice}")
    source, draft = match.source, declared_change(match)
    if call and isinstance(draft, Draft) and _has_types(match, call.node) and _is_handed_on(source, call.node):
        # The SDK's own functions do not take the read-only type, so the result keeps the old one.
        cast = f" as {bring_in(source, *_CONFIG_TYPE, call.node, draft, None, is_type=True)}"
        is_whole = call.node.parent is not None and call.node.parent.type in _TAKE_ANY_EXPRESSION
        opening, closing = ("", cast) if is_whole else ("(", f"{cast})")
        draft.edit(source, insertion(call.node.start_byte, opening), insertion(call.node.end_byte, closing))
    return draft


def _has_types(match: Match, value: Node) -> bool:
    source = match.source
    return (
        not isinstance(source, JavaScriptSource)
        and match.evidence == "proven"
        and not _is_cast(source, value, _MAX_HOPS)
    )


def _is_handed_on(source: Source, value: Node, hops: int = _MAX_HOPS) -> bool:
    """Whether the value, or a variable that holds it, becomes an argument or a member without a cast."""
    outer = value.parent
    if outer is None or outer.type in CASTS or hops == 0:
        return False
    if outer.type in ("await_expression", "parenthesized_expression") or operator(outer) in ("??", "||"):
        return _is_handed_on(source, outer, hops)
    flows = source.flows(value)
    uses = (use for flow in flows if isinstance(flow, Stored) for use in source.uses_of(flow.name))
    is_direct = any(isinstance(flow, Passed | Held | TypedAs) for flow in flows)
    return is_direct or any(_is_handed_on(source, use, hops - 1) for use in uses)


def _writes_list(context: Context, symbol: str) -> bool:
    source = context.source
    for reference in source.references("list"):
        is_written = source.is_assigned(reference.expression) or _is_mutated(source, reference.expression)
        if is_written and ("agents" in source.string(reference.receiver) or context.evidence(reference.term, symbol)):
            return True
    return False


def _is_mutated(source: Source, value: Node) -> bool:
    """Whether a member of the value is assigned or deleted, or it is an array that is changed in place."""
    member = wrapped(value).parent
    if member is None or field(member, "object") != wrapped(value):
        return False
    if source.call(member):
        return source.string(field(member, "property")) in _MUTATORS
    return source.is_assigned(member) or (member.parent is not None and member.parent.type == "update_expression")


def _is_changed(context: Context, value: Node, hops: int) -> bool:
    """Follows the value and its members through variables, and into the project's own functions."""
    source = context.source
    if _is_mutated(source, value):
        return True
    outer = wrapped(value).parent
    if outer is None or hops == 0:
        return False
    is_member = field(outer, "object") == wrapped(value)
    if is_member or outer.type == "await_expression" or operator(outer) in ("??", "||"):
        return _is_changed(context, outer, hops)
    names = [field(outer, "name")] if outer.type == "variable_declarator" else []
    for flow in source.flows(wrapped(value)):
        if isinstance(flow, Stored):
            names.append(flow.name)
        elif isinstance(flow, Passed) and _callee_changes(context, flow, hops - 1):
            return True
    bound = {node for name in filter(None, names) for node in descendants(name) if source.binding(node)}
    return any(_is_changed(context, use, hops - 1) for node in bound for use in source.uses_of(node))


def _callee_changes(context: Context, passed: Passed, hops: int) -> bool:
    if context.source.string(passed.call.callee) == "Object.assign":
        return passed.argument.position == 0
    return any(_is_changed(there, use, hops) for there, use in receiving_uses(context, passed))


def _is_only_tested(value: Node) -> bool:
    """Whether the code asks only if the value is truthy, or if it is missing."""
    value = wrapped(value)
    outer = value.parent
    if outer is None:
        return False
    if operator(outer) in ("==", "===", "!=", "!=="):
        return any(other.type in ("null", "undefined") for other in parts(outer))
    if operator(outer) in ("&&", "||"):
        return (operator(outer) == "&&" and parts(outer)[0] == value) or _is_only_tested(outer)
    return operator(outer) == "!" or field(outer, "condition") == value


def _with_default(source: Source, read: Node) -> Node:
    """The read with any `[]` that stands in for a missing list, or with the `Array.isArray` around it."""
    outer = wrapped(read).parent
    if outer is None:
        return read
    if operator(outer) in ("??", "||") and parts(outer)[0] == read and _is_empty_list(parts(outer)[1]):
        return outer
    test = outer.parent if outer.type == "arguments" and _tests_for_array(source, outer.parent) else None
    choice = test.parent if test else outer
    if choice is not None and _tested_read(source, choice):
        return choice
    return test or read


def _tested_read(source: Source, choice: Node) -> Node | None:
    """In `Array.isArray(x?.list) ? x.list : []`, the read that is tested."""
    if choice.type != "ternary_expression":
        return None
    test, value, default = parts(choice)
    if not (_tests_for_array(source, test) and _is_empty_list(default)):
        return None
    tested = unwrapped(parts(field(test, "arguments"))[0])
    is_same = source.string(tested).replace("?.", ".") == source.string(value).replace("?.", ".")
    return tested if is_same else None


def _tests_for_array(source: Source, call: Node | None) -> bool:
    return source.string(field(call, "function")) == "Array.isArray" and len(parts(field(call, "arguments"))) == 1


def _is_empty_list(node: Node) -> bool:
    return node.type == "array" and not parts(node)


def _is_cast(source: Source, node: Node, hops: int) -> bool:
    """Whether a cast or `any` may have taken the SDK's type from the value."""
    if hops == 0 or any(inner.type in CASTS for inner in descendants(node)):
        return True
    head = next((inner for inner in descendants(node) if inner.type == "identifier"), None)
    variable = source.variable(head) if head else None
    if variable is None:
        return False
    for binding in variable.bindings:
        declaration = binding.node.parent
        annotation, value = field(declaration, "type"), field(declaration, "value")
        if annotation and source.mentions(annotation, ["any", "unknown"]):
            return True
        if value and _is_cast(source, value, hops - 1):
            return True
    return False
