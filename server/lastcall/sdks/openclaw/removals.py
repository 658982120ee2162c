"""Checks for APIs that went without a replacement, or in one form only."""

from collections.abc import Iterator

from tree_sitter import Node

from lastcall.deprecations.context import Match
from lastcall.syntax.document import field, has_token, within
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Stored
from lastcall.syntax.typescript.nodes import operator, wrapped
from lastcall.syntax.typescript.source import JavaScriptSource


def takes_api(match: Match) -> Iterator[Match]:
    """Many exported objects have a method of this name, so a guessed entry must also look like a plugin's."""
    if match.evidence == "proven" or match.source.mentions(match.reference.expression, ["api", "OpenClawPluginApi"]):
        yield match


def needs_tasks(match: Match) -> Iterator[Match]:
    """`tasks.flow` has a rule of its own."""
    outer = wrapped(match.reference.expression).parent
    if match.source.string(field(outer, "property")) != "flow":
        yield from hint_if_tested(match)


def hint_if_tested(match: Match) -> Iterator[Match]:
    """Code that first asks whether the feature is there goes on working without it, so it only gets a hint."""
    source, reference = match.source, match.reference
    names = [reference.item.local_node] if reference.item else []
    names += [flow.name for flow in source.flows(wrapped(reference.expression)) if isinstance(flow, Stored)]
    places = [reference.expression, *(use for name in names for use in source.uses_of(name))]
    is_guarded = any(source.mentions(test, [match.name]) for test, _ in source.tried_before(reference.node))
    yield match.but(severity="hint") if is_guarded or any(_is_probe(source, place) for place in places) else match


def not_declared_locally(match: Match) -> Iterator[Match]:
    """For a member that only leaves the SDK's type: JavaScript can go on using it, as can a type that declares it."""
    source = match.source
    imported = (match.context.project.module(source, each.module) for each in source.top_imports if each.module)
    nearby = [source, *(module for module in imported if isinstance(module, Source))]
    members = (node.parent for each in nearby for node in each.occurrences(match.name))
    is_declared = any(member and member.type == "property_signature" for member in members)
    if not (is_declared and _may_have_own_type(match)) and not isinstance(source, JavaScriptSource):
        yield match


def _may_have_own_type(match: Match) -> bool:
    """False where the value plainly has the SDK's type, so that another type's field of the same name is no excuse."""
    source, receiver = match.source, match.reference.receiver
    # ChannelSetupAdapter takes the input's type as an argument.
    if receiver is None or source.has_text("ChannelSetup"):
        return True
    value = match.context.value(receiver)
    return bool(value.shapes or value.definitions)


def _is_probe(source: Source, node: Node) -> bool:
    """Whether the value is read optionally, or it or one of its members is only tested."""
    outer = wrapped(node).parent
    if outer is not None and outer.type in ("member_expression", "call_expression"):
        return (
            has_token(outer, "?.")
            or field(outer, "optional_chain") is not None
            or (outer.type == "member_expression" and _is_probe(source, outer))
        )
    if outer is not None and outer.type == "binary_expression":
        return operator(outer) in ("??", "||", "&&", "==", "===", "!=", "!==")
    return outer is not None and (operator(outer) in ("!", "typeof") or within(node, field(outer, "condition")))
