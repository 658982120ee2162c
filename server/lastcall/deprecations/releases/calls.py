"""Finds the signatures that a call must fit in one release, and says whether it does."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lastcall.deprecations.notice import Use
from lastcall.deprecations.releases.fields import dataclass_fields
from lastcall.routes import Route
from lastcall.semantic.lookup.gaps import running_values
from lastcall.semantic.lookup.modules import is_python_file
from lastcall.semantic.lookup.routes import Lookup
from lastcall.semantic.lookup.signatures import Mismatch, mismatches, parameters_of
from lastcall.semantic.lookup.types import Types
from lastcall.semantic.lookup.values import Declared, Object, Routine, Value
from lastcall.syntax.python.summary_code import code_in
from lastcall.syntax.summary import METACLASS, Parameter

DECORATED_CALL = "a decorator may change what a function takes"
# Stands among the wrappers of a signature that only a stub gives.
STUB = "stub"
# The standard decorators that leave a function's parameters as they are.
_PLAIN_DECORATORS = frozenset(
    {"staticmethod", "classmethod", "abstractmethod", "final", "override", "overload", "no_type_check"}
    | {"contextmanager", "asynccontextmanager", "cache", "lru_cache", "deprecated", "total_ordering"}
)
_PASSES_KEYWORDS_ON = re.compile(rb"super\([\w, ]*\)\.__init__\(((?:[^()]|\([^()]*\))*)\*\*(\w+),?\s*\)")


class Callee(NamedTuple):
    """One signature that a call may use."""

    declared: Declared
    parameters: tuple[Parameter, ...]
    # The decorators, and the like, that may change it. A metaclass counts as one.
    wrappers: frozenset[str] = frozenset()
    # Whether the positions are unsure, as for a method that may be called through its class.
    is_unbound: bool = False

    def mismatches(self, use: Use) -> list[Mismatch]:
        keywords = [name for name, _ in use.keywords]
        if self.is_unbound:
            found = mismatches(self.parameters, 0, keywords, has_unpacked=True)
            return [each for each in found if each.argument != "self"]
        return mismatches(self.parameters, len(use.arguments), keywords, has_unpacked=use.has_unpacked)

    @property
    def source(self) -> bytes:
        return code_in(self.declared.declaration.code).source


def callees(lookup: Lookup, importer: Path, route: Route) -> list[Callee]:
    """The signatures of all that the route may stand for. There are none if one of them is not known."""
    reached = lookup.follow(importer, route)
    is_aliased = any(each.kind != "function" for symbol in reached.symbols for each, _ in symbol.declarations)
    is_on_class = any(symbol.receiver and symbol.receiver.is_class for symbol in reached.symbols)
    # A function that is also imported is only a stand-in for what usually runs.
    if any(each.home and each.dotted_name in each.home.summary.imports for each in reached.symbols):
        return []
    found: list[Callee] = []
    for value in reached.values:
        if is_python_file(importer):
            name = reached.symbols[0].name if reached.symbols else ""
            listed = list(_python_callees(lookup.types, value, name, is_on_class=is_on_class, is_aliased=is_aliased))
        else:
            overloads = lookup.types.overloads(lookup.callees((value,)))
            listed = [Callee(each, parameters_of(each)) for each in overloads]
        # The language's own types are only sketched, and the project's own code is not judged.
        homes = [each.declared.scope.module for each in listed]
        if not homes or any(home.is_own or not home.package for home in homes):
            return []
        found += listed
    return found


def _python_callees(
    types: Types, value: Value, name: str, *, is_on_class: bool = False, is_aliased: bool = False
) -> Iterator[Callee]:
    if isinstance(value, Routine):
        for declared in _running(types, value, name):
            declaration, scope = declared
            takes_self = bool(scope.owner) and not declaration.is_static and "classmethod" not in declaration.decorators
            wrappers = _wrappers(declared)
            if takes_self and not re.search(rb"def \w+\s*\(\s*\w*self", code_in(declaration.code).source):
                # It describes an interface, or gets its object in a way of its own.
                wrappers |= {STUB}
            # A function becomes a method where a class holds it, and a method a function where its class is asked.
            is_unbound = is_aliased or name == "__new__" or (is_on_class and takes_self)
            yield Callee(declared, parameters_of(declared), wrappers, is_unbound)
    elif isinstance(value, Object) and value.is_class:
        yield from _constructors(types, value)


def _running(types: Types, routine: Routine, name: str) -> list[Declared]:
    """The definitions that run, without overloads. Those of a stub stand in where the source does not show them."""
    scope = routine.overloads[0].scope
    if scope.module.source:
        values = running_values(types, scope.module, scope.prefix + name)
        routine = next((each for each in values if isinstance(each, Routine)), routine)
    bodies = [
        each for each in routine.overloads if not any(n.endswith("overload") for n in each.declaration.decorators)
    ]
    return [each for each in bodies or routine.overloads if each.declaration.line]


def _decorators(declared: Declared) -> set[str]:
    return {each.rpartition(".")[2] for each in declared.declaration.decorators}


def _wrappers(declared: Declared) -> frozenset[str]:
    names = _decorators(declared) - _PLAIN_DECORATORS
    return frozenset(names | {STUB} if declared.scope.module.path.suffix == ".pyi" else names)


def _constructors(types: Types, class_: Object) -> Iterator[Callee]:
    """The `__init__` that a call reaches. If it only passes `**keywords` to its base, those of the base are added."""
    ancestors = list(types.ancestry(class_, "__init__"))
    declarations = [each.declarations[0].declaration for each in ancestors]
    if any("__new__" in each.members for each in declarations):
        return
    wrappers = {"metaclass" for each in declarations if METACLASS in each.gaps or "__init_subclass__" in each.members}
    found: Callee | None = None
    for ancestor, declaration in zip(ancestors, declarations, strict=True):
        wrappers |= _wrappers(ancestor.declarations[0])
        has_unread_base = not all(isinstance(base, Object) for base in types.bases(ancestor))
        if "__init__" not in declaration.members and found is None and (fields := dataclass_fields(types, ancestor)):
            wrappers.discard("dataclass")
            yield Callee(ancestor.declarations[0], fields.parameters, frozenset(wrappers), not fields.is_exact)
            return
        if "__init__" not in declaration.members:
            # A base that is not read, or a decorator such as `dataclass`, may supply the constructor.
            if declaration.decorators or has_unread_base:
                break
            continue
        values = types.held(types.members((ancestor,), "__init__")[0])
        listed = [each for value in values for each in _python_callees(types, value, "__init__")]
        if len(listed) != 1:
            break
        found = _joined(found, listed[0]) if found else listed[0]
        found = found._replace(wrappers=found.wrappers | listed[0].wrappers | wrappers)
        if has_unread_base or not _passes_keywords_on(listed[0]):
            break
    if found:
        yield found


def _passes_keywords_on(constructor: Callee) -> bool:
    """Whether its `**keywords` go to `super().__init__`, and nowhere else."""
    last = constructor.parameters[-1] if constructor.parameters else None
    if last is None or last.kind != "keywords" or not _PASSES_KEYWORDS_ON.search(constructor.source):
        return False
    return re.findall(rb"\w+", constructor.source).count(last.name.encode()) == 2


def _joined(outer: Callee, base: Callee) -> Callee:
    """The outer constructor, with the keywords of its base in the place of its own `**keywords`."""
    taken = {each.name for each in outer.parameters}
    added = (
        Parameter(each.name, each.type, True, "keywords" if each.kind == "keywords" else "keyword")
        for each in base.parameters
        if each.kind == "keywords" or (each.kind in ("either", "keyword") and each.name not in taken)
    )
    return outer._replace(parameters=(*outer.parameters[:-1], *added))
