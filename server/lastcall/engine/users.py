"""Who uses a definition: the calls of a function in other files, and the classes that build on a class."""

from collections.abc import Callable, Iterable, Iterator

from lastcall.engine.values import Definition, Value
from lastcall.languages.document import field, within
from lastcall.languages.names import Reference
from lastcall.languages.source import Source
from lastcall.languages.terms import Call, Held, Stored, Term

Trace = Callable[[Source, Term], Value]

_CONSTRUCTORS = ("__init__", "constructor")


def calls(trace: Trace, sources: list[Source], function: Definition) -> Iterator[tuple[Source, Call]]:
    callee = called_as(function) if sources else function
    for source, reference in _references(sources, callee):
        call = source.call(reference.expression)
        if call and callee in trace(source, reference.term).definitions:
            yield source, call


def subclasses(trace: Trace, sources: list[Source], base: Definition) -> Iterator[Definition]:
    for source, reference in _references(sources, base):
        subclass = source.enclosing(reference.node, (base.node.type,))
        is_listed = subclass is not None and not within(reference.node, field(subclass, "body"))
        if subclass and is_listed and base in trace(source, reference.term).definitions:
            yield Definition(source, subclass, "class")


def called_as(function: Definition) -> Definition:
    """A constructor is called by the name of its class."""
    for flow in function.source.flows(function.node):
        if isinstance(flow, Held) and flow.key in _CONSTRUCTORS:
            return Definition(function.source, flow.container, "class")
    return function


def _name_of(definition: Definition) -> str:
    """Its own name, or that of the variable which holds it."""
    source = definition.source
    if name := field(definition.node, "name"):
        return source.string(name)
    return next((source.string(flow.name) for flow in source.flows(definition.node) if isinstance(flow, Stored)), "")


def _references(sources: Iterable[Source], definition: Definition) -> Iterator[tuple[Source, Reference]]:
    for source in sources:
        name = _name_of(definition)
        if name and source.has_word(name):
            yield from ((source, found) for found in source.references(name) if found.role in ("name", "member"))
