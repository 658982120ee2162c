"""Who uses a definition: a function's calls, a class's subclasses and the parameters of a type."""

from collections.abc import Callable, Iterator

from lastcall.semantic.values import Definition, Value
from lastcall.syntax.document import field, within
from lastcall.syntax.names import Reference
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call, Held, ParameterOf, Stored, Term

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


def annotated_parameters(
    trace: Trace, sources: list[Source], shape: Definition
) -> Iterator[tuple[Source, ParameterOf]]:
    """The parameters whose declared type is `shape`."""
    for source, reference in _references(sources, shape):
        annotation = reference.expression.parent
        name = field(annotation.parent, "pattern") if annotation and annotation.type == "type_annotation" else None
        binding = source.binding(name) if name else None
        if binding and isinstance(binding.term, ParameterOf) and trace(source, reference.term).shapes == (shape,):
            yield source, binding.term


def called_as(function: Definition) -> Definition:
    """A constructor is called by the name of its class."""
    for flow in function.source.flows(function.node):
        if isinstance(flow, Held) and flow.key in _CONSTRUCTORS:
            return Definition(function.source, flow.container, "class")
    return function


def _name_of(definition: Definition) -> str:
    """Its own name, or that of the variable or type alias which holds it."""
    source = definition.source
    if name := field(definition.node.parent if definition.node.type == "object_type" else definition.node, "name"):
        return source.string(name)
    return next((source.string(flow.name) for flow in source.flows(definition.node) if isinstance(flow, Stored)), "")


def _references(sources: list[Source], definition: Definition) -> Iterator[tuple[Source, Reference]]:
    name = _name_of(definition) if sources else ""
    for source in sources:
        if name and source.has_word(name):
            yield from ((source, found) for found in source.references(name) if found.role in ("name", "member"))
