"""Traces the values of one file to routes that a library's summaries can follow."""

from collections.abc import Iterable

from msgspec.structs import replace
from tree_sitter import Node

from lastcall.routes import INSTANCE, OWN_FILE, Route, Step, member, parameter
from lastcall.semantic.tracer import Tracer
from lastcall.semantic.values import UNKNOWN, Definition, Value, both
from lastcall.syntax.document import field
from lastcall.syntax.names import Reference
from lastcall.syntax.python.literals import names_a_class
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Call, Flow, Instance, Stored, Term
from lastcall.syntax.typescript.nodes import parameters
from lastcall.syntax.typescript.written_types import type_arguments, written_type


class LibraryResolver(Tracer):
    """Stops at every import, the project's own too: summaries take over from there. It makes no guesses."""

    def __init__(self, source: Source) -> None:
        super().__init__()
        self._source = source

    def routes(self, reference: Reference) -> tuple[Route, ...]:
        """Several only if a name comes from one of several star imports, or an object is handed to several places."""
        routes = self._routes(reference)
        if not routes or self._source.language != "python" or not self._is_on_class(reference):
            return routes
        # The tracer takes a class for its instances. A member may be deprecated on those alone.
        last = member(reference.name)
        return tuple(route.first(-2).then(last) if route.steps[-2:] == (INSTANCE, last) else route for route in routes)

    def _is_on_class(self, reference: Reference) -> bool:
        if reference.role != "member" or reference.receiver is None:
            return False
        owner = self.value(self._source, reference.receiver)
        is_own_class = any(each.kind == "class" for each in owner.definitions) and not owner.instance
        return is_own_class or names_a_class(self._source, reference.receiver)

    def _routes(self, reference: Reference) -> tuple[Route, ...]:
        source = self._source
        if reference.role == "definition":
            holder = self.holder(source, reference.receiver) if reference.receiver else UNKNOWN
            return self.step(holder, member(reference.name)).proven
        if reference.receiver and (owner := self._own_route(self.value(source, reference.receiver))):
            return (owner.then(INSTANCE, member(reference.name)), *self.value(source, reference.term).proven)
        value = super().value(source, reference.term)
        if own := self._own_route(value):
            return (own,)
        return self._top_level_name(reference.node) + value.proven if reference.role == "name" else value.proven

    def value(self, source: Source, term: Term) -> Value:
        if source.language == "python" or not isinstance(term, Node):
            return super().value(source, term)
        if written := written_type(source, term):
            return Value((OWN_FILE.then(Step("type", written)),))
        value = super().value(source, term)
        arguments = type_arguments(source, term) if value.proven else None
        return self.step(value, Step("type arguments", arguments)) if arguments else value

    def route(self, expression: Node) -> Route | None:
        return next(iter(self.value(self._source, expression).proven), None)

    def step(self, value: Value, step: Step) -> Value:
        if value.proven:
            return Value(tuple(route.then(step) for route in value.proven))
        return UNKNOWN if value.likely else Value()

    def _module(self, source: Source, module: str) -> Value:
        return Value((Route(module),))

    def _instance(self, value: Value) -> Value:
        return replace(value, proven=tuple(route.then(INSTANCE) for route in value.proven), instance=True)

    def _returned(self, found: Definition, step: Step) -> Value:
        value = super()._returned(found, step)
        return replace(value, instance=True) if found.kind == "class" else value

    def _prefer(self, source: Source, options: Iterable[Term]) -> Value:
        # To the compiler a stated type is final, so that `as any` hides a tag.
        options = list(options)
        is_stated = source.language != "python" and bool(options) and isinstance(options[0], Instance)
        return super()._prefer(source, options[:1] if is_stated else options)

    def _callee_views(self, source: Source, call: Call) -> list[Value]:
        return [Value(self._top_level_name(call.callee)), *super()._callee_views(source, call)]

    def _unbound(self, source: Source, name: str) -> Value:
        starred = [self.step(self._module(source, module), member(name)) for module in source.star_imports()]
        return both(starred[::-1]) if starred else UNKNOWN

    def _inherited_member(self, definition: Definition, name: str) -> Value:
        # Only the first base of a class is sure to be asked. A decorator's parameter is no base.
        bases = [
            base for base in self.inherited(definition) if not any(r.steps[-1:] == (parameter(0),) for r in base.proven)
        ]
        if not bases:
            return UNKNOWN
        if definition.kind == "shape":
            return self.step(both(bases), member(name))
        return self.step(self._instance(bases[0]) if definition.kind == "class" else bases[0], member(name))

    def _parameter(self, source: Source, function: Node, position: int | None, name: str) -> Value:
        if source.language == "python":
            return super()._parameter(source, function, position, name)
        # The compiler types a parameter by where its function goes, or by its default, and never by its callers.
        given = self._given(Definition(source, function, "function"), position, name)
        declared = None if position is None else parameters(function)[position]
        default = field(declared, "value") or field(declared, "right")
        if given.proven:
            return given
        return self.value(source, default) if default else UNKNOWN

    def _follow(self, source: Source, flow: Flow) -> Value:
        if isinstance(flow, Stored) and source.language != "python":
            # The compiler does not type a variable by its uses. With only one use, there is no doubt what it is for.
            variable = source.variable(flow.name)
            if variable is None or len(source.uses(variable)) != 1 or source.name_is_public(variable):
                return Value()
        return super()._follow(source, flow)

    def _given(self, function: Definition, position: int | None, name: str) -> Value:
        if position is None or function.source.language == "python":
            return Value()
        return self.step(self.destination(function.source, function.node), parameter(position))

    def _top_level_name(self, name: Node) -> tuple[Route, ...]:
        """The route to what a script itself declares under this name, if it does."""
        source = self._source
        variable = source.variable(name) if source.language != "python" and source.reads_variable(name) else None
        is_own = variable and variable.scope == source.root and not variable.bindings[0].item
        return (OWN_FILE.member(source.string(name)),) if is_own else ()

    def _own_route(self, value: Value) -> Route | None:
        """For a class or function at the top of this file."""
        if len(value.definitions) != 1 or value.likely:
            return None
        source, name = self._source, field(value.definitions[0].node, "name")
        variable = source.variable(name) if name else None
        return OWN_FILE.member(variable.name) if variable and variable.scope == source.root else None
