"""Finds where a test replaces a member of a module or a class: `mock.patch`, `monkeypatch.setattr` and their like."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from lastcall.syntax.document import descendants, field, span_of
from lastcall.syntax.python.paths import dotted_path
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call
from lastcall.text import Span, encode

# A file that patches by a call holds this.
PATCHING = re.compile(rb"\b(?:patch|setattr|delattr|spy)\s*[.(]")

_CALLEES = ("patch", "object", "multiple", "setattr", "delattr", "spy")


class Patch(NamedTuple):
    """`span` holds `name`. `owner` is the dotted path to what has that member, or None if that is computed."""

    source: Source
    owner: str | None
    name: str
    span: Span

    @property
    def node(self) -> Node:
        return self.source.node_at(self.span)


def patches_of(source: Source, name: str) -> Iterator[Patch]:
    """Those by a call, and those that assign to the member."""
    yield from (patch for patch in patches_in(source) if patch.name == name)
    if not source.has_text(f".{name} ="):
        return
    for reference in source.references(name):
        is_assigned = reference.role == "member" and source.is_assigned(reference.expression)
        if is_assigned and reference.receiver and (owner := dotted_path(source, reference.receiver)):
            yield Patch(source, owner, name, span_of(reference.node))


@lru_cache(maxsize=16)
def patches_in(source: Source) -> list[Patch]:
    found: list[Patch] = []
    for word in filter(source.has_word, _CALLEES):
        for node in source.occurrences(word):
            call = source.call(node.parent if node.parent and field(node.parent, "attribute") == node else node)
            if call and call.arguments:
                found += _patches_by(source, call)
    return found


def _patches_by(source: Source, call: Call) -> Iterator[Patch]:
    target, *others = call.arguments
    written = _last_text(target.value)
    if source.string(call.callee).endswith("multiple"):
        owner = source.literal_text(target.value) or dotted_path(source, target.value)
        keywords = (argument.keyword_node for argument in others if argument.keyword_node)
        yield from (Patch(source, owner, source.string(key), span_of(key)) for key in keywords if owner)
    elif written and "." in source.string(written):
        name = source.string(written).rpartition(".")[2]
        whole = source.literal_text(target.value)
        owner = whole.rpartition(".")[0] if whole else None
        yield Patch(source, owner, name, Span(written.end_byte - len(encode(name)), written.end_byte))
    elif others and (written := _last_text(others[0].value)) and source.literal_text(others[0].value):
        owner = dotted_path(source, target.value) or source.string(target.value)
        yield Patch(source, owner, source.string(written), span_of(written))


def _last_text(value: Node) -> Node | None:
    """The end of `"a.b"`, `f"{base}.b"` or `base + ".b"`."""
    if value.type not in ("string", "concatenated_string", "binary_operator"):
        return None
    return next((node for node in reversed(list(descendants(value))) if node.type == "string_content"), None)
