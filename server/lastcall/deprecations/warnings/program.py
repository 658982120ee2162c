"""The values of the modules' and classes' names, each evaluated when it is first asked for."""

import ast
import math
from collections.abc import Callable
from functools import partial

from lastcall import give_ups
from lastcall.deprecations.warnings import classes, signatures, standard, statements
from lastcall.deprecations.warnings.bindings import Binding, Bindings, DeclaredName, ModuleGetattr
from lastcall.deprecations.warnings.evaluator import GIVING_UP, Evaluator, note_give_up, value_of
from lastcall.deprecations.warnings.prefilter import Prefilter
from lastcall.deprecations.warnings.run import MISSING, Evaluation, Namespaces
from lastcall.deprecations.warnings.syntax import Definition, dotted, parsed
from lastcall.deprecations.warnings.values import (
    MUTABLE,
    UNKNOWN,
    Arguments,
    Class,
    Closure,
    Frame,
    Globals,
    InstanceValue,
    Namespace,
    Partial,
    Symbolic,
    Value,
    Wrapper,
)
from lastcall.semantic.lookup.presence import Found, Unknown, member_presence
from lastcall.semantic.lookup.routes import Lookup
from lastcall.syntax.python import conventions
from lastcall.syntax.python.summary_code import code_in
from lastcall.syntax.summary import COMPUTED_MODULES, GETATTR, Declaration

# How many declarations may wait for each other's values.
MAX_PENDING = 16


class Program(Namespaces):
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self.bindings = Bindings(lookup.modules)
        self.prefilter = Prefilter(self.bindings)
        self.escaped = {}
        self._pending: set[tuple[Namespace, int]] = set()
        self._members: dict[tuple[Namespace, str], Value] = {}
        # Where each function and class was declared, with its class if it is a member.
        self.origins: dict[Value, tuple[Declaration, Declaration | None]] = {}

    def module(self, importer: Globals, specifier: str) -> Value:
        return self.value(self.bindings.module(importer.module, specifier))

    def member(self, namespace: Namespace, name: str, before: int | None = None) -> Value:
        if name in namespace.attributes:
            return namespace.attributes[name]
        if before is not None or self._pending:
            return self.value(self.bindings.find(namespace, name, before))
        if (namespace, name) not in self._members:
            self._members[namespace, name] = self.value(self.bindings.find(namespace, name))
        return self._members[namespace, name]

    def exported(self, module: Globals, name: str) -> Value:
        found = self.bindings.exported(module, name)
        return MISSING if isinstance(found, ModuleGetattr) else self.value(found)

    def binds(self, module: Globals, name: str) -> bool | None:
        found = member_presence(self._lookup, (self._lookup.types.names.scope_of(module.module),), name)
        if isinstance(found, Unknown):
            return False if found.undeclared and found.gaps <= {GETATTR, COMPUTED_MODULES} else None
        return isinstance(found, Found)

    def type_checking_import(self, module: Globals, name: str) -> Value:
        found = self.bindings.type_checking_import(module, name)
        is_elsewhere = isinstance(found, Globals) or (isinstance(found, DeclaredName) and not found.namespace.is_stub)
        return self.value(found) if is_elsewhere else MISSING

    def ancestry(self, class_: Value) -> list[Value]:
        """The class and its bases, as far as they can be read."""
        found = value_of(self, lambda run: tuple(classes.ancestry(run, class_)))
        return list(found) if isinstance(found, tuple) else []

    def may_warn(self, value: Value) -> bool:
        if isinstance(value, Partial):
            return self.may_warn(value.callee)
        if isinstance(value, InstanceValue):
            return self.may_warn(value.of)
        if isinstance(value, Class) and value in self.origins:
            return "__init__" in value.attributes or self.prefilter.may_warn(value.frame.globals, *self.origins[value])
        if isinstance(value, Closure):
            # An inner function or a lambda may wrap one that warns.
            return isinstance(value.node, ast.Lambda) or self.last_warning_line(value) >= value.node.body[0].lineno
        return isinstance(value, Wrapper | Class) or (
            isinstance(value, Symbolic) and value.name.endswith(".deprecated")
        )

    def mentions_deprecation(self, function: Closure) -> bool:
        inner = signatures.unwrapped(function)
        origin = self.origins.get(inner) if isinstance(inner, Closure) else None
        return origin is None or self.prefilter.may_warn(inner.frame.globals, *origin, distance=0)

    def last_warning_line(self, function: Closure) -> float:
        if function not in self.origins:
            return math.inf
        return self.prefilter.last_warning_line(function.frame.globals, *self.origins[function])

    def value(self, binding: Binding) -> Value:
        if isinstance(binding, DeclaredName):
            return self.declared(*binding)
        if isinstance(binding, ModuleGetattr):
            return self.module_getattr(*binding)
        return MISSING if binding is None else standard.named(binding) if isinstance(binding, str) else binding

    def declared(self, namespace: Namespace, name: str, declaration: Declaration | None) -> Value:
        owner = namespace.name if isinstance(namespace, Globals) else f"{namespace.module.name}.{namespace.name}"
        opaque = Symbolic(name=f"{owner}.{name}")
        is_rebound = isinstance(namespace, Globals) and name in self.bindings.code_of(namespace.module).rebound
        warns_once = conventions.WARNED_FLAG.matches(name)
        if (
            declaration is None
            or (is_rebound and not warns_once)
            or (namespace.is_stub and declaration.kind in ("variable", "alias"))
        ):
            return opaque
        evaluate = partial(self._evaluated, namespace, name, declaration)
        value = self._once(namespace, hash((id(declaration), name)), evaluate)
        # An empty container is a registry that other code fills, so its content is unknown.
        is_registry = isinstance(value, MUTABLE) and not value and not warns_once
        if is_registry or (isinstance(value, Symbolic) and not value.name and value.kind is not str):
            opaque.is_given = conventions.CLASS_NAME.matches(name)
            return opaque
        return value

    def frame_in(self, namespace: Namespace, name: str, line: int) -> Frame:
        owner = namespace if isinstance(namespace, Class) else None
        return Frame(self.bindings.globals_of(namespace.module), owner=owner, declaring=(name, line))

    def module_getattr(self, module: Globals, name: str) -> Value:
        value = self._once(module, hash(name), lambda: value_of(self, lambda run: run.attribute(module, name)))
        return Symbolic(name=f"{module.name}.{name}") if value is MISSING or value is UNKNOWN else value

    def _once(self, namespace: Namespace, key: int, evaluate: Callable[[], Value]) -> Value:
        if key not in namespace.evaluated:
            if len(self._pending) >= MAX_PENDING:
                give_ups.note("too many of a library's names wait for each other")
                return UNKNOWN
            if (namespace, key) in self._pending:
                return UNKNOWN
            self._pending.add((namespace, key))
            try:
                namespace.evaluated[key] = evaluate()
            finally:
                self._pending.discard((namespace, key))
        return namespace.evaluated[key]

    def _evaluated(self, namespace: Namespace, name: str, declaration: Declaration) -> Value:
        node = parsed(code_in(declaration.code))
        if node is None:
            give_ups.note("a library's statement is too long or does not parse")
            return UNKNOWN
        run, frame = Evaluator(self), self.frame_in(namespace, name, declaration.line)
        run.is_muted = True
        value = self._undecorated(namespace, name, declaration, node, frame)
        try:
            if isinstance(node, Definition | ast.ClassDef):
                value = statements.decorated(run, node, value, frame)
            else:
                run.execute([node], frame)
                value = frame.variables.get(name, UNKNOWN)
            if isinstance(namespace, Class):
                return self._as_member(run, namespace, name, value, declaration)
            frame.variables[name] = value
            self._change(run, name, declaration, frame)
        except GIVING_UP as error:
            note_give_up(error)
            run.forget([value])
        finally:
            self.escaped |= run.escaped
        return run.current(value)

    def _undecorated(
        self, namespace: Namespace, name: str, declaration: Declaration, node: ast.stmt, frame: Frame
    ) -> Value:
        full_name = f"{namespace.name}.{name}" if isinstance(namespace, Class) else name
        value: Value
        if isinstance(node, ast.ClassDef):
            value = Class(full_name, namespace.module, declaration.members, frame, node)
        elif isinstance(node, Definition):
            value = Closure(node, frame, full_name)
        else:
            return UNKNOWN
        self.origins[value] = (declaration, self.origins[namespace][0] if namespace in self.origins else None)
        return value

    def _as_member(self, run: Evaluation, class_: Class, name: str, value: Value, declaration: Declaration) -> Value:
        """The value as a member of the class: an enum's member, or a descriptor that has been told its name."""
        if declaration.kind == "variable" and any(dotted(base).endswith("Enum") for base in class_.node.bases):
            is_plain = [dotted(base).rpartition(".")[2] for base in class_.node.bases] == ["Enum"]
            attributes = {"name": name, "value": value}
            return InstanceValue(object, is_new=True, attributes=attributes) if is_plain else value
        if isinstance(value, InstanceValue):
            announce = classes.inherited(run, value.of, "__set_name__")
            if isinstance(announce, Closure):
                run.call(announce, Arguments((value, class_, name)))
        return class_.attributes.get(name, value)

    def _change(self, run: Evaluation, name: str, declaration: Declaration, frame: Frame) -> None:
        """Carry out the module's later statements that change the value."""
        for code in self.bindings.code_of(frame.globals.module).changes.get(name, ()):
            if code.line <= declaration.line:
                continue
            if node := parsed(code):
                run.conditional_depth = int(code.when != "always")
                run.execute([node], frame)
            else:
                run.forget([frame.variables[name]])
