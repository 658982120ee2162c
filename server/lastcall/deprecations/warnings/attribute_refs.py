"""Turns the routes and the arguments of a use into the evaluator's values."""

import types
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lastcall import give_ups
from lastcall.deprecations.notice import Shown, Use
from lastcall.deprecations.warnings.bindings import DeclaredName, ModuleGetattr
from lastcall.deprecations.warnings.evaluator import value_of
from lastcall.deprecations.warnings.program import Program
from lastcall.deprecations.warnings.run import MISSING, Evaluation
from lastcall.deprecations.warnings.values import (
    UNKNOWN,
    Arguments,
    Class,
    Closure,
    Globals,
    InstanceValue,
    Symbolic,
    Value,
    is_marker,
)
from lastcall.routes import INSTANCE, RESULT, Route, Step, member
from lastcall.semantic.lookup import values as typed
from lastcall.semantic.lookup.modules import Module
from lastcall.semantic.lookup.routes import Lookup
from lastcall.syntax.python import conventions
from lastcall.syntax.summary import Constant

_KINDS: dict[str, type] = {
    "boolean": bool,
    "string": str,
    "bytes": bytes,
    "list": list,
    "tuple": tuple,
    "set": set,
    "object": dict,
    "function": types.FunctionType,
    "class": type,
}
_MAX_HOLDERS = 6


class AttributeRef(NamedTuple):
    """A name that is taken from a module, a class or an instance."""

    holder: Value
    name: str
    # The module and the line that declare it, and its dotted name there.
    module: Module
    line: int
    dotted_name: str
    # The text of the `deprecated` directive in its docstring.
    directive: str | None = None

    def read(self, run: Evaluation) -> Value:
        return run.attribute(self.holder, self.name)


class UseValues:
    def __init__(self, lookup: Lookup, program: Program) -> None:
        self._lookup = lookup
        self._program = program
        self._reached: dict[tuple[Module, tuple[Step, ...]], list[Value]] = {}
        self._instances: dict[Class, InstanceValue] = {}
        self._refs: dict[tuple[int, str], AttributeRef | None] = {}

    def module(self, importer: Path, specifier: str) -> Globals | None:
        found = self._lookup.types.names.module(importer, specifier)
        return self._program.bindings.running(found.module) if found else None

    def of_route(self, importer: Path, route: Route) -> list[AttributeRef]:
        """Each thing that the route may name. The list is empty if one of them is not known."""
        holders = self._values(importer, route.holder if route.name else route) if route.steps else []
        name = route.name or "__call__"
        for holder in holders:
            if (id(holder), name) not in self._refs:
                self._refs[id(holder), name] = self.ref(holder, name)
        return [ref for holder in holders if (ref := self._refs[id(holder), name])]

    def ref(self, holder: Value, name: str) -> AttributeRef | None:
        """None if the holder is sure to lack the name."""
        bindings = self._program.bindings
        if isinstance(holder, Globals):
            found = bindings.exported(holder, name)
            if isinstance(found, ModuleGetattr):
                found = bindings.type_checking_import(holder, name)
            if isinstance(found, DeclaredName) and found.declaration:
                module, declaration = found.namespace.module, found.declaration
                return AttributeRef(holder, name, module, declaration.line, found.name, declaration.deprecated)
            return AttributeRef(holder, name, holder.module, 1, name)
        class_ = holder.of if isinstance(holder, InstanceValue) else holder
        ancestors = [each for each in self._program.ancestry(class_) if isinstance(each, Class)]
        for ancestor in ancestors:
            if declared := ancestor.declarations.get(name):
                directive = next((each.deprecated for each in declared if each.deprecated is not None), None)
                dotted_name = f"{ancestor.name}.{name}"
                return AttributeRef(holder, name, ancestor.module, declared[-1].line, dotted_name, directive)
        may_have = any(
            each.declarations.keys() & {"__getattr__", "__setattr__"} or each.node.keywords or name in each.attributes
            for each in ancestors
        )
        return (
            AttributeRef(holder, name, class_.module, class_.node.lineno, f"{class_.name}.{name}") if may_have else None
        )

    def arguments(self, importer: Path, use: Use) -> Arguments:
        if use.action == "decorate" and not use.arguments:
            return Arguments((Symbolic(is_given=True, truth=True),))
        given = partial(self._given, importer)
        keywords = {name: given(each) for name, each in use.keywords}
        return Arguments(tuple(map(given, use.arguments)), keywords, use.has_unpacked, use.has_unpacked)

    def _given(self, importer: Path, shown: Shown) -> Value:
        if shown.kind == "none" or shown.value is not None:
            is_bytes = shown.kind == "bytes" and isinstance(shown.value, str)
            return str(shown.value).encode(errors="replace") if is_bytes else shown.value
        if shown.may_be_none:
            return Symbolic(is_given=True, may_be_none=True)
        if _is_data(shown):
            return Symbolic(_KINDS[shown.kind], truth=True, is_given=True)
        if shown.entries is not None:
            return {key: self._given(importer, each) for key, each in shown.entries}
        if shown.items is not None and shown.kind in ("list", "tuple"):
            return _KINDS[shown.kind](self._given(importer, each) for each in shown.items)
        found = self._values(importer, shown.route) if shown.route else []
        if len(found) == 1 and isinstance(found[0], InstanceValue) and not found[0].is_new:
            return InstanceValue(found[0].of, is_given=True)
        if len(found) == 1 and (isinstance(found[0], Class | Closure | str | int) or is_marker(found[0])):
            return found[0]
        return Symbolic(_KINDS.get(shown.kind), truth=shown.kind in ("function", "class") or None, is_given=True)

    def _values(self, importer: Path, route: Route) -> list[Value]:
        """What the steps lead to. One instance stands for all of its class, so that verdicts on it can be kept."""
        start = self.module(importer, route.start)
        if start is None:
            return []
        key = (start.module, route.steps)
        if key not in self._reached:
            self._reached[key] = [
                self._instances.setdefault(each.of, each)
                if isinstance(each, InstanceValue) and not each.is_new
                else each
                for each in self._follow(start, importer, route)
            ]
        return self._reached[key]

    def _follow(self, start: Globals, importer: Path, route: Route) -> list[Value]:
        """What the steps lead to by the names that are bound at run time, or else by the declared types."""
        found = value_of(self._program, partial(_walk, start, route.steps))
        is_constant = (
            type(found) in (str, int) and not start.module.is_own and conventions.CONSTANT_NAME.matches(route.name)
        )
        if isinstance(found, Globals | Class | InstanceValue | Closure) or is_constant or is_marker(found):
            return [found]
        options = self._lookup.follow(importer, route).values
        # No member of interest can be taken from None or from a builtin. A path whose result is not plain is taken to
        # give the same kind of thing as the others.
        distinct = {
            (id(each.declarations[0].declaration), each.is_class) if isinstance(each, typed.Object) else id(each): each
            for each in options
            if not isinstance(each, Constant | typed.Opaque)
        }
        if len(distinct) > _MAX_HOLDERS:
            give_ups.note("a value may be of too many classes")
            return []
        values = [self._running(each) for each in distinct.values()]
        return [] if any(isinstance(each, Symbolic) for each in values) else values

    def _running(self, value: typed.Value) -> Value:
        bindings = self._program.bindings
        if isinstance(value, typed.Scope):
            return bindings.running(value.module)
        if not isinstance(value, typed.Object):
            return UNKNOWN
        scope = value.declarations[0].scope
        steps = tuple(map(member, f"{scope.prefix}{value.name}".split(".")))
        class_ = value_of(self._program, partial(_walk, bindings.running(scope.module), steps))
        if not isinstance(class_, Class):
            # It is compiled, but its stub shows which members it lacks.
            class_ = value_of(self._program, partial(_walk, bindings.globals_of(scope.module), steps))
        if not isinstance(class_, Class):
            return UNKNOWN
        return class_ if value.is_class else InstanceValue(class_)


def _is_data(shown: Shown) -> bool:
    """Whether a container holds a series or a table. Its content is left unknown, so that calls share a verdict."""
    items = shown.items or [each for _, each in shown.entries or ()]
    if len(items) > 1 and all(each.kind == "list" for each in items):
        return True
    return shown.kind == "list" and len(items) > 2 and not any(each.kind == "string" for each in items)


def _walk(value: Value, steps: tuple[Step, ...], run: Evaluation) -> Value:
    for step in steps:
        if isinstance(value, Class) and step in (RESULT, INSTANCE):
            value = InstanceValue(value)
        elif isinstance(value, Globals | Class) and step.name:
            value = run.attribute(value, step.name)
        else:
            return UNKNOWN
    if isinstance(value, InstanceValue) and isinstance(value.of, Class) and not is_marker(value):
        # The program may have changed it since the module made it.
        return InstanceValue(value.of)
    return UNKNOWN if value is MISSING else value
