"""Traces a value back to where it came from, and forward to where it is handed over. One for all languages."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from functools import cache, partial

from msgspec.structs import replace
from tree_sitter import Node

from lastcall import routes
from lastcall.routes import RESULT, Step
from lastcall.semantic.traces import Traces
from lastcall.semantic.values import (
    NOTHING,
    OTHER,
    UNKNOWN,
    Definition,
    Value,
    both,
    either,
    joined,
    names_root,
    prefer,
)
from lastcall.syntax import terms
from lastcall.syntax.names import Binding
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Flow, Plain, Term

# How many alternatives of one value are followed.
MAX_BRANCHES = 12

_PLAIN = {Plain.UNKNOWN: UNKNOWN, Plain.OTHER: OTHER, Plain.NOTHING: NOTHING}


class Tracer(ABC):
    """Follows the project's own code. A subclass says what lies beyond it. Make a new one when any text changes."""

    def __init__(self) -> None:
        self._traces = Traces()
        # What the syntax says is the same on every trace, also on those that cannot be kept.
        self._declaration = cache(_declaration)
        self._listed_bases = cache(_listed_bases)
        self._calls = cache(_calls)

    @abstractmethod
    def step(self, value: Value, step: Step) -> Value:
        """Extend the value's routes by one step."""

    @abstractmethod
    def _module(self, source: Source, module: str) -> Value: ...

    @abstractmethod
    def _instance(self, value: Value) -> Value: ...

    @abstractmethod
    def _unbound(self, source: Source, name: str) -> Value:
        """A name that the file never binds."""

    @abstractmethod
    def _inherited_member(self, definition: Definition, name: str) -> Value:
        """A member that neither the definition nor any base in the project declares."""

    def _outside_result(self, source: Source, callee: Value, step: Step, call: Term) -> Value:
        """What a call gives, where the callee is not the project's own."""
        return self.step(callee, step)

    def _callee_views(self, source: Source, call: terms.Call) -> list[Value]:
        """The callee, as each thing that its parameters may be looked up on."""
        return [self.value(source, call.callee)]

    def _exports(self, source: Source) -> Value:
        """Where a file's exports go."""
        return OTHER

    def _filled_elsewhere(self, definition: Definition, name: str) -> Value | None:
        """A member that the definition only declares."""
        return None

    def _passed_elsewhere(self, function: Definition) -> list[tuple[Source, terms.Call]]:
        """The calls of a function in other files."""
        return []

    def _inferred(self, definition: Definition, parameter: str) -> list[Value]:
        """What is passed for a parameter, by files that the trace does not read itself."""
        return []

    def _given(self, function: Definition, position: int | None, name: str) -> Value:
        """A callback's parameter, as a step from the place that the callback is handed to."""
        places = self.destination(function.source, function.node)
        return both(
            [self.step(places, routes.parameter(which)) for which in (position, name) if which not in (None, "")]
        )

    def value(self, source: Source, term: Term) -> Value:
        match term:
            case Node():
                return self._once(source, term, lambda: self.value(source, source.term(term)))
            case terms.Member(of, name):
                return self.member(self.value(source, of), name)
            case terms.VariableName(node, name):
                return self._variable(source, node, name)
            case terms.Result(of, step):
                return self._result(source, of, step)
            case terms.Import(module):
                return self._once(source, module, lambda: self._module(source, module))
            case terms.Instance(of):
                return self._instance(self.value(source, of))
            case terms.Container(element, is_mapping):
                return replace(UNKNOWN, elements=(Definition(source, element, "mapped" if is_mapping else "shape"),))
            case terms.Either(options):
                return either([self.value(source, option) for option in options])
            case terms.Prefer(options):
                return self._prefer(source, options)
            case terms.ParameterOf(function, position, name):
                key = (function, position, name)
                return self._once(source, key, lambda: self._parameter(source, function, position, name))
            case terms.UnknownNamed(name):
                return self.step(UNKNOWN, routes.member(name))
            case terms.Local(node, "shape"):
                return replace(UNKNOWN, shapes=(Definition(source, node, "shape"),))
            case terms.Local(node, kind):
                return Value(definitions=(Definition(source, node, kind),))
            case Plain():
                return _PLAIN[term]

    def destination(self, source: Source, node: Node) -> Value:
        """The places outside the project that this object or function is handed to."""
        return self._once(
            source, (node, "to"), lambda: both([self._follow(source, flow) for flow in source.flows(node)])
        )

    def holder(self, source: Source, container: Node) -> Value:
        """What an object literal or class is to the code that it is handed to."""
        return self.destination(source, container)

    def literal(self, source: Source, node: Node) -> Definition | None:
        """The one string literal that this expression stands for."""
        value = self.value(source, node)
        is_literal = [found.kind for found in value.definitions] == ["literal"] and not value.likely
        return value.definitions[0] if is_literal else None

    def member(self, value: Value, name: str) -> Value:
        if value is NOTHING:
            return NOTHING
        if name == terms.LOOPED and any(each.kind == "mapped" for each in value.elements):
            return UNKNOWN
        if name in (terms.ELEMENT, terms.LOOPED) and value.elements:
            return either([self.value(each.source, terms.Instance(each.node)) for each in value.elements])
        options = [self._own_member(found, name) for found in value.definitions[:MAX_BRANCHES]]
        if value.proven or value.likely or not options:
            options.append(self.step(value, routes.member(name)))
        declared = [self.declared(shape, name) for shape in value.shapes[:MAX_BRANCHES]]
        result = either(options)
        return prefer([result, *(_as_type(found) for found in declared if found)]) if declared else result

    def declared(self, definition: Definition, name: str) -> Value | None:
        """A member that the project declares: in this definition, or in one that it builds on."""
        for found in self.lineage(definition):
            if (term := self._declaration(found, name)) is not None:
                return self._once(found.source, (found, name), partial(self.value, found.source, term))
        return None

    def inherited(self, definition: Definition) -> list[Value]:
        """The bases of a definition, at any remove, that are not the project's own."""
        bases = (base for found in self.lineage(definition) for base in self._bases(found))
        return [replace(base, definitions=(), shapes=()) for base in bases if base.proven or base.likely]

    def _once(self, source: Source, key: Hashable, compute: Callable[[], Value]) -> Value:
        return self._traces.once((source, key), compute)

    def _prefer(self, source: Source, options: Iterable[Term]) -> Value:
        values = []
        for option in options:
            values.append(self.value(source, option))
            if values[-1].is_root:
                break
        return prefer(values)

    def _variable(self, source: Source, node: Node, name: str) -> Value:
        variable = source.variable(node, name)
        if variable is None:
            return self._unbound(source, name)
        bindings = source.reaching(variable, node)[:MAX_BRANCHES]
        annotated = next((binding for binding in variable.bindings if binding.annotation), None)
        if annotated and source.language == "python" and bindings != [annotated]:
            value = either([self._reassigned(source, binding, annotated) for binding in bindings])
        else:
            declared = [annotated.annotation] if annotated and annotated.annotation else []
            value = self._prefer(source, [*declared, terms.Either([binding.term for binding in bindings])])
        is_unset = all(binding.term is Plain.NOTHING for binding in variable.bindings)
        return prefer([value, self.value(source, terms.UnknownNamed(name))]) if is_unset else value

    def _reassigned(self, source: Source, binding: Binding, annotated: Binding) -> Value:
        """Python holds no assignment to an earlier annotation, least of all to that of a parameter."""
        own = self.value(source, binding.term)
        if binding is not annotated and (own.is_known or own is NOTHING):
            return own
        declared = self.value(source, annotated.annotation or Plain.UNKNOWN)
        is_doubtful = binding is not annotated and isinstance(annotated.term, terms.ParameterOf)
        return either([declared, own]) if is_doubtful else prefer([declared, own])

    def _result(self, source: Source, of: Term, step: Step) -> Value:
        callee = self.value(source, of)
        if callee is NOTHING:
            return NOTHING
        options = [self._returned(found, step) for found in callee.definitions[:MAX_BRANCHES]]
        if callee.proven or callee.likely or not options:
            options.append(self._outside_result(source, callee, step, of))
        declared = [self._returned(shape, step) for shape in callee.shapes[:MAX_BRANCHES]]
        return prefer([either(options), *declared])

    def _returned(self, found: Definition, step: Step) -> Value:
        if found.kind == "class":
            return Value(definitions=(found,))
        if step != RESULT or found.kind not in ("function", "shape"):
            return OTHER
        return self._once(
            found.source, (found, step), lambda: self.value(found.source, found.source.returns(found.node))
        )

    def _own_member(self, definition: Definition, name: str) -> Value:
        if definition.kind == "literal":
            return OTHER
        declared = self.declared(definition, name)
        if declared is None:
            return self._inherited_member(definition, name)
        named = self.step(UNKNOWN, routes.member(name))
        if declared is NOTHING:
            return self._filled_elsewhere(definition, name) or named
        return replace(both([declared, named]) if declared.is_guess else declared, via_own_name=True)

    def _bases(self, definition: Definition) -> list[Value]:
        source = definition.source
        if definition.kind == "module":
            return [self._module(source, module) for module in source.star_exports()]
        if definition.kind in ("function", "literal"):
            return []
        return [self.value(source, base) for base in self._listed_bases(definition)]

    def lineage(self, definition: Definition) -> Iterable[Definition]:
        """The definition, then those of the project that it builds on, nearest first."""
        seen, stack = set(), [definition]
        while stack:
            found = stack.pop()
            if found not in seen and found.kind not in ("function", "literal"):
                seen.add(found)
                yield found
                stack += reversed(joined(base.definitions + base.shapes for base in self._bases(found)))

    def _parameter(self, source: Source, function: Node, position: int | None, name: str) -> Value:
        definition = Definition(source, function, "function")
        given = self._given(definition, position, name)
        if names_root(given.proven):
            return given
        calls = [(source, call) for call in self._calls(definition)[:MAX_BRANCHES]]
        calls += self._passed_elsewhere(definition)
        passed = []
        for caller, call in calls[:MAX_BRANCHES]:
            argument = (None if position is None else call.argument(position)) or call.argument(name)
            passed.append(self.value(caller, argument.value) if argument else NOTHING)
        traced = either(passed if calls else self._inferred(definition, name))
        if traced.is_known:
            return traced
        return both([given, traced, self.value(source, terms.UnknownNamed(name)) if name else UNKNOWN])

    def _follow(self, source: Source, flow: Flow) -> Value:
        match flow:
            case Node():
                return self.destination(source, flow)
            case terms.Passed(call, argument):
                step = routes.parameter(argument.keyword or argument.position)
                return both([self.step(callee, step) for callee in self._callee_views(source, call)])
            case terms.Held(container, key):
                return self.member(replace(self.holder(source, container), definitions=()), key)
            case terms.ReturnedBy(function):
                return self.step(self.destination(source, function), RESULT)
            case terms.TypedAs(declared):
                return self.value(source, declared)
            case terms.Stored(name):
                return both([self.destination(source, use) for use in source.uses_of(name)[:MAX_BRANCHES]])
            case terms.Inherits(node):
                return both(self.inherited(Definition(source, node, "class")))
            case terms.Exported(name):
                return self.step(self._exports(source), routes.member(name)) if name else self._exports(source)


def _declaration(owner: Definition, name: str) -> Term | None:
    return owner.source.export(name) if owner.kind == "module" else owner.source.member(owner.node, name)


def _listed_bases(definition: Definition) -> list[Term]:
    return definition.source.bases(definition.node)


def _calls(function: Definition) -> list[terms.Call]:
    return function.source.callers(function.node)


def _as_type(value: Value) -> Value:
    """A method in a type only describes a method."""
    if not value.definitions:
        return value
    return replace(UNKNOWN, shapes=value.shapes + value.definitions)
