"""Who uses a definition: the calls of a function in other files, and the classes that build on a class."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from lastcall.engine.values import Definition
from lastcall.languages.document import field, within
from lastcall.languages.names import Reference
from lastcall.languages.source import Source
from lastcall.languages.terms import Call, Held

if TYPE_CHECKING:
    from lastcall.engine.resolver import Resolver


def calls(resolver: Resolver, sources: list[Source], function: Definition) -> Iterator[tuple[Source, Call]]:
    for source, reference in _references(sources, called_as(function)) if sources else ():
        call = source.call(reference.expression)
        if call and called_as(function) in resolver.value(source, reference.term).definitions:
            yield source, call


def heirs(resolver: Resolver, sources: list[Source], base: Definition) -> Iterator[Definition]:
    for source, reference in _references(sources, base):
        heir = source.enclosing(reference.node, (base.node.type,))
        is_listed = heir is not None and not within(reference.node, field(heir, "body"))
        if heir and is_listed and base in resolver.value(source, reference.term).definitions:
            yield Definition(source, heir, "class")


def called_as(function: Definition) -> Definition:
    """A constructor is called by the name of its class."""
    for flow in function.source.flows(function.node):
        if isinstance(flow, Held) and flow.key == "__init__":
            return Definition(function.source, flow.container, "class")
    return function


def _references(sources: Iterable[Source], definition: Definition) -> Iterator[tuple[Source, Reference]]:
    name = definition.source.string(field(definition.node, "name"))
    for source in sources:
        for reference in source.references(name) if name and source.has_word(name) else ():
            if reference.role in ("name", "member"):
                yield source, reference
