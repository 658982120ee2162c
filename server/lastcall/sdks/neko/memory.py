"""Tells the removed memory client from a plugin's own `memory` and from the new client of the same name."""

import re
from collections.abc import Iterator

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.changes.renames import bring_in
from lastcall.model import Withheld
from lastcall.sdks.neko.imports import from_the_sdk
from lastcall.syntax.python.nodes import last_name, wrapped
from lastcall.syntax.python.writing import Writer
from lastcall.text import Edit, insertion

_ASSIGNED = re.compile(rb"\.memory[ \t]*(=(?!=)|:[ \t]*\w)")
_OLD_METHODS = ("get", "query")
_NEW_METHODS = ("search", "get_persona")
_UNSURE = "The MemoryClient with get() and query() is gone. Only newer hosts have another one of this name."


def sdk_property(match: Match) -> Iterator[Match]:
    context, reference = match.context, match.reference
    if reference.role != "member" or reference.name != "memory":
        return
    if match.evidence == "likely" and _method(match) not in _OLD_METHODS:
        return
    # Whoever assigns it has a `memory` of their own, which is allowed now. Half-typed, the tree may not show it.
    if match.source.root.has_error and _ASSIGNED.search(match.source.text.data):
        return
    for source in [match.source, *(context.project.entries(context.pack) if match.evidence == "likely" else ())]:
        for other in source.references("memory"):
            is_assigned = other.role == "member" and source.is_assigned(other.expression)
            if is_assigned and (source is not match.source or context.evidence(other.term, match.symbol)):
                return
    yield match


def old_client(match: Match) -> Iterator[Match]:
    def is_used(methods: tuple[str, ...]) -> bool:
        return any(match.context.references_to(f"{match.symbol}.{method}") for method in methods)

    if is_used(_OLD_METHODS):
        yield from from_the_sdk(match)
    elif not is_used(_NEW_METHODS):
        yield from from_the_sdk(match.but(severity="hint", message=_UNSURE))


def through_the_bus(match: Match) -> Draft | Withheld:
    source, expression = match.source, match.reference.expression
    method = expression.parent
    call = source.call(method) if method and _method(match) == "get" else None
    awaited = wrapped(call.node).parent if call else None
    if call is None or awaited is None or awaited.type != "await" or call.has_unpacked or call.argument(1):
        return Withheld("Only an awaited `memory.get(...)` has a replacement. The bus cannot search.")
    draft, write = Draft("Read from bus.memory"), Writer(source, call.node)
    ok = bring_in(source, "plugin.sdk.plugin", "Ok", call.node, draft, None)
    if bucket := call.argument(0):
        draft.edit(source, write.arguments({bucket.node: [f"bucket_id={write.value(bucket.value)}"]}))
    opening, closing = insertion(awaited.start_byte, f"{ok}(("), insertion(awaited.end_byte, ").dump_records())")
    return draft.edit(source, opening, Edit(*match.span, "bus.memory"), closing)


def _method(match: Match) -> str:
    parent = match.reference.expression.parent
    return last_name(match.source, parent) if parent and parent.type == "attribute" else ""
