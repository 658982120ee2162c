"""Finds the reasons why a module or a class may have a member that the look-up has not found."""

import importlib
from collections.abc import Iterable, Iterator
from functools import cache
from types import ModuleType

from lastcall.semantic.lookup.modules import Module
from lastcall.semantic.lookup.routes import Lookup
from lastcall.semantic.lookup.types import MAX_ANCESTORS, Types
from lastcall.semantic.lookup.values import Narrowed, Object, Routine, Scope, Value, Values
from lastcall.syntax.python.summary_code import module_code_in
from lastcall.syntax.summary import (
    COMMONJS,
    COMPILED,
    COMPUTED_NAMES,
    INDEX,
    SYNTAX_ERROR,
    UNREAD,
    WHOLE_MODULE,
    Named,
    Summary,
    Type,
)

UNFOLLOWED = "a type or a base class could not be followed"
NOT_INSTALLED = "a module is not installed"
OWN_CODE = "the project's own code is not judged"
ONLY_LISTED = "a name is in `__all__`, and nothing in sight binds it"
STUB_ONLY = "only a stub shows what is there"
DECORATED = "a decorator may add members"
ANY_KEY = "a type allows any key"
FOREIGN_BASE = "a base class is not read"
# With one of these, the declarations that are in sight say nothing of what is missing.
BLINDING = frozenset({UNREAD, COMPILED, SYNTAX_ERROR, UNFOLLOWED, NOT_INSTALLED, OWN_CODE, ANY_KEY})

_MODULE_MEMBERS = {
    *dir(ModuleType),
    *dir(ModuleType("")),
    "__file__",
    "__path__",
    "__cached__",
    "__builtins__",
    "__all__",
}
_SCRIPT_OBJECT_MEMBERS = frozenset(
    {"constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString", "toString"}
    | {"valueOf", "__proto__", "prototype"}
)
_SCRIPT_FUNCTION_MEMBERS = frozenset({"apply", "bind", "call", "length", "name"})
_SCRIPT_ERROR_MEMBERS = frozenset({"cause", "message", "name", "stack", "captureStackTrace", "stackTraceLimit"})
# Class decorators of the standard library that add no public member.
_PLAIN_DECORATORS = frozenset(
    {"dataclass", "final", "total_ordering", "runtime_checkable", "type_check_only", "unique"}
)
# The standard library's modules that are asked for a base class's members. Importing them has no side effect.
_STANDARD_BASES = frozenset(
    {"abc", "argparse", "ast", "builtins", "collections", "collections.abc", "contextlib", "datetime", "decimal"}
    | {"enum", "http.client", "io", "json", "logging", "threading", "typing", "unittest"}
)
# Those whose classes show all their members, since no instance sets one of its own.
_CLOSED_BASES = ("abc", "builtins", "collections.abc", "enum", "io", "typing")
# Stands among the gaps for a name that is bound, although no symbol was found for it.
BOUND = ""


class GapSearch:
    def __init__(self, lookup: Lookup, name: str) -> None:
        self._types = lookup.types
        self._names = lookup.types.names
        self._name = name
        self._seen: set[int] = set()

    def of_all(self, values: Values) -> Iterator[str]:
        if not values:
            yield UNFOLLOWED
        for value in values:
            yield from self._of(value)

    def _of(self, value: Value) -> Iterable[str]:
        if isinstance(value, Object) and len(self._seen) > MAX_ANCESTORS:
            return (UNFOLLOWED,)
        if isinstance(value, Narrowed):
            return self._of(value.whole) if (self._name in value.keys) == value.keeps else ()
        if isinstance(value, Scope):
            return self._of_python_module(value) if value.module.is_python else self._of_script_module(value)
        if isinstance(value, Object):
            return self._of_object(value)
        if isinstance(value, Routine) and not value.overloads[0].scope.module.is_python:
            return (BOUND,) if self._name in _SCRIPT_FUNCTION_MEMBERS | _SCRIPT_OBJECT_MEMBERS else ()
        return (UNFOLLOWED,)

    def _is_new(self, thing: object) -> bool:
        is_new = id(thing) not in self._seen
        self._seen.add(id(thing))
        return is_new

    def _of_python_module(self, scope: Scope) -> Iterator[str]:
        module = scope.module
        if module.is_own:
            yield OWN_CODE
        elif module.is_namespace_package:
            yield from module.summary.gaps or (NOT_INSTALLED,)
        elif self._name in _MODULE_MEMBERS or module.submodules_among({self._name}):
            yield BOUND
        else:
            yield from self._of_globals(scope)

    def _of_globals(self, scope: Scope) -> Iterator[str]:
        module, summary, name = scope.module, scope.module.summary, self._name
        if not self._is_new(summary):
            return
        is_named = name in summary.declarations or name in summary.imports or name in summary.undeclared
        if is_named:
            yield BOUND
        elif name in (summary.star_names or ()):
            yield BOUND if summary.gaps or summary.stars or module.path.suffix == ".pyi" else ONLY_LISTED
        yield from summary.gaps
        for specifier in summary.stars:
            yield from self._of_star(scope, specifier)
        if module.source:
            yield from map(_behind_stub, self._of_globals(self._names.scope_of(module.source)))
        elif module.path.suffix == ".pyi":
            yield STUB_ONLY

    def _of_star(self, importer: Scope, specifier: str) -> Iterator[str]:
        target = self._names.imported(importer, specifier)
        if target is None:
            yield NOT_INSTALLED
            return
        summary = (target.module.source or target.module).summary
        if summary.star_names is None:
            # Only a computed `__all__` can make a star take a private name.
            may_list = "__all__" in summary.declarations or "__all__" in summary.imports or summary.gaps
            if may_list or not self._name.startswith("_"):
                # It takes the submodules that have been loaded, too.
                yield from (BOUND,) if target.module.submodules_among({self._name}) else self._of_globals(target)
        elif self._name in summary.star_names:
            yield BOUND
        elif any(each.decorators for each in target.module.summary.declarations.get(self._name, ())):
            # A decorator may have added it to `__all__`.
            yield DECORATED

    def _of_script_module(self, scope: Scope) -> Iterator[str]:
        body = scope.body or Summary(gaps=(UNREAD,))
        if not self._is_new(body):
            return
        if scope.module.is_own:
            yield OWN_CODE
        if self._name == "default" and not scope.outer:
            yield COMMONJS
        if self._name in body.exports or self._name in body.undeclared or self._name in _SCRIPT_OBJECT_MEMBERS:
            yield BOUND
        if scope.outer is None and not body.is_es_module and any(name[0] == '"' for name in body.declarations):
            yield UNFOLLOWED
        yield from body.gaps
        for specifier in body.stars:
            target = self._names.imported(scope, specifier)
            yield from self._of_script_module(target) if target else (NOT_INSTALLED,)
        if WHOLE_MODULE in body.exports:
            whole = self._names.exported(scope, WHOLE_MODULE)
            yield from self.of_all(self._types.held(whole) if whole else ())
        elif COMMONJS in body.gaps and not body.exports:
            yield UNFOLLOWED

    def _of_object(self, value: Object) -> Iterator[str]:
        first, scope = value.declarations[0]
        module, name = scope.module, self._name
        if not self._is_new(first):
            return
        if not module.package:
            yield UNFOLLOWED
        if module.is_python:
            yield from self._of_python_class(value, module)
        elif name in _SCRIPT_OBJECT_MEMBERS or (name in _SCRIPT_FUNCTION_MEMBERS and self._types.overloads((value,))):
            yield BOUND
        for declaration, _ in value.declarations:
            yield from declaration.gaps
            if name in declaration.undeclared or name in declaration.members:
                yield BOUND
            if INDEX in declaration.members:
                yield ANY_KEY
        for written, bases in self._types.written_bases(value):
            if all(isinstance(base, Object | Narrowed) and not _is_builtin(base) for base in bases):
                yield from self.of_all(bases)
            else:
                yield from self._of_foreign_base(written, module)

    def _of_python_class(self, value: Object, module: Module) -> Iterator[str]:
        first, scope = value.declarations[0]
        # The name is special, or it is a private one as Python mangles it.
        if "__" in self._name or (value.is_class and self._name in ("mro", "register")):
            yield UNFOLLOWED
        if any(each.rpartition(".")[2] not in _PLAIN_DECORATORS for each in first.decorators):
            yield DECORATED
        code = module_code_in(module.summary.code)
        if value.name in module.summary.imports or value.name in code.rebound:
            yield UNFOLLOWED
        if any(b"setattr(" in each.source for each in code.changes.get(value.name, ())):
            yield COMPUTED_NAMES
        if module.path.suffix == ".pyi":
            running = running_values(self._types, module, scope.prefix + value.name)
            classes = [each for each in running if isinstance(each, Object) and each.declarations[0][0] is not first]
            yield from map(_behind_stub, self.of_all(tuple(classes)))

    def _of_foreign_base(self, written: Type, module: Module) -> Iterator[str]:
        if not isinstance(written, Named):
            yield UNFOLLOWED
        elif not module.is_python:
            if not written.name.endswith("Error") or written.name in module.summary.imports:
                yield UNFOLLOWED
            elif self._name in _SCRIPT_ERROR_MEMBERS:
                yield BOUND
        elif (base := _standard_base(written.name, module)) is None or issubclass(base, type):
            # The instances of a metaclass are classes, with members of their own.
            yield UNFOLLOWED
        elif any(self._name in vars(each) for each in (*base.__mro__, type(base))):
            yield BOUND
        elif self._name.startswith("_") and base.__module__ != "abc":
            yield UNFOLLOWED
        elif base.__module__ not in _CLOSED_BASES or written.name.endswith("Any"):
            yield FOREIGN_BASE


def _is_builtin(value: Value) -> bool:
    return isinstance(value, Object) and not value.declarations[0].scope.module.package


def _behind_stub(gap: str) -> str:
    """What cannot be seen of the running code is known by its stub."""
    return STUB_ONLY if gap in BLINDING else gap


def running_values(types: Types, stub: Module, dotted_name: str) -> Values:
    """What the dotted name stands for in the module that a stub describes."""
    values: Values = (types.names.scope_of(stub.source),) if stub.source else ()
    for name in dotted_name.split("."):
        values = tuple(value for symbol in types.members(values, name) for value in types.held(symbol))
    return values


def _standard_base(written: str, module: Module) -> type | None:
    """The class of Python's own library that a module writes so, as the running interpreter has it."""
    first, *rest = written.split(".")
    link = module.summary.imports.get(first)
    if link is None:
        return None if first in module.summary.declarations else _standard_class("builtins", written)
    home, _, name = ".".join(filter(None, [link.module, link.name, *rest])).rpartition(".")
    return _standard_class("typing" if home == "typing_extensions" else home, name)


@cache
def _standard_class(module: str, name: str) -> type | None:
    if module not in _STANDARD_BASES:
        return None
    if module == "typing" and name in ("NamedTuple", "TypedDict"):
        return tuple if name == "NamedTuple" else dict
    try:
        found = getattr(importlib.import_module(module), name, None)
    except ImportError:
        return None
    found = getattr(found, "__origin__", found)
    return found if isinstance(found, type) else None
