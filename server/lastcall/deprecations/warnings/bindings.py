"""Finds the statement that binds a name when the program runs, through imports, without evaluating anything."""

import sys
from typing import NamedTuple

from lastcall.deprecations.warnings.values import Globals, Namespace
from lastcall.semantic.lookup.modules import Module, Modules
from lastcall.syntax.deprecation_words import is_about_warnings
from lastcall.syntax.python.summary_code import ModuleCode, code_in, module_code_in
from lastcall.syntax.summary import Declaration

_MAX_HOPS = 16


class DeclaredName(NamedTuple):
    """A name that a statement binds. `declaration` is None if a condition decides which of several does."""

    namespace: Namespace
    name: str
    declaration: Declaration | None


class ModuleGetattr(NamedTuple):
    """A name that its module does not bind, so that only the module's `__getattr__` can give it."""

    module: Globals
    name: str


# A string is the dotted name of something that is not read. None is a name that is not bound.
Binding = DeclaredName | ModuleGetattr | Globals | str | None


def is_foreign(importer: Globals, imported: str) -> bool:
    """Whether a library's function takes this from another library, for another purpose than to warn.

    Such a name is not followed: reading all that a library builds on would cost much, and decide little.
    """
    first = imported.partition(".")[0]
    is_outside = first not in ("", importer.name.partition(".")[0]) and not importer.module.is_own
    return is_outside and not is_about_warnings(imported)


class Bindings:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._globals: dict[Module, Globals] = {}
        self._codes: dict[Module, ModuleCode] = {}
        self._imported: dict[tuple[Module, str], Globals | str] = {}
        self._stubs: dict[Module, Module] = {}
        self._found: dict[tuple[Namespace, str, int | None], Binding] = {}

    def globals_of(self, module: Module) -> Globals:
        if module not in self._globals:
            self._globals[module] = Globals(module.name, module, module.summary.declarations)
        return self._globals[module]

    def running(self, module: Module) -> Globals:
        """The module that runs, where `module` may be its stub."""
        if module.source:
            self._stubs[module.source] = module
        return self.globals_of(module.source or module)

    def type_checking_import(self, module: Globals, name: str) -> Binding:
        """What the module imports under this name for type checkers, in its stub or under `TYPE_CHECKING`."""
        typed = self.globals_of(self._stubs.get(module.module, module.module))
        return self.find(typed, name) if name in typed.module.summary.imports or typed.module.summary.stars else None

    def code_of(self, module: Module) -> ModuleCode:
        if module not in self._codes:
            self._codes[module] = module_code_in(module.summary.code)
        return self._codes[module]

    def module(self, importer: Module, specifier: str) -> Globals | str:
        first = specifier.partition(".")[0]
        if first in sys.stdlib_module_names or first in ("typing_extensions", "_typeshed"):
            return specifier
        if (importer, specifier) not in self._imported:
            found = self._modules.find(importer.path, specifier)
            self._imported[importer, specifier] = self.running(found) if found else specifier
        return self._imported[importer, specifier]

    def submodule(self, package: Globals, name: str) -> Globals | None:
        module = package.module
        if not module.submodules_among({name}):
            return None
        found = self.module(module, f"{module.name}.{name}" if module.is_namespace_package else f".{name}")
        return found if isinstance(found, Globals) else None

    def find(self, namespace: Namespace, name: str, before: int | None = None, hops: int = 0) -> Binding:
        """What binds the name there, by a statement before that line."""
        key = (namespace, name, before)
        if key not in self._found:
            # Imports that lead in a circle bind nothing.
            self._found[key] = None
            try:
                self._found[key] = self._find(namespace, name, before, hops) if hops < _MAX_HOPS else name
            except BaseException:
                del self._found[key]
                raise
        return self._found[key]

    def exported(self, module: Globals, name: str, hops: int = 0) -> Binding:
        """What `from module import name` gives."""
        found = None if name in self.code_of(module.module).absent else self.find(module, name, None, hops + 1)
        return found or self.submodule(module, name) or ModuleGetattr(module, name)

    def _find(self, namespace: Namespace, name: str, before: int | None, hops: int) -> Binding:
        declared = [
            (each, code_in(each.code).when)
            for each in namespace.declarations.get(name, ())
            if each.code and (before is None or each.line < before)
        ]
        running = [(each, when) for each, when in declared if when != "typing" or namespace.is_stub]
        certain = [each for each, when in running if when == "always"]
        link = namespace.module.summary.imports.get(name) if isinstance(namespace, Globals) else None
        if link and link.module and not (certain and certain[-1].line > link.line):
            source = self.module(namespace.module, link.module)
            if not link.name:
                return source
            if isinstance(source, str):
                return f"{source}.{link.name}"
            # `from . import name` in a package's own `__init__`.
            return self.submodule(source, link.name) if source is namespace else self.exported(source, link.name, hops)
        if running:
            first = running[0][0]
            # As in `HAS_YAML = False` after `except ImportError`: the value depends on what is installed.
            others = [each for each, when in running if when == "fallback" and each.kind == "variable"]
            others += [each for each, when in running if when == "maybe" and certain and each.line > certain[-1].line]
            if certain and certain[-1].kind != "variable":
                # As in `if not ssl: Connection = Dummy`: a stand-in does not make the definition unknown.
                others = [each for each in others if each.kind != "variable"]
            # A module's only binding of a name is the one that a successful read gets.
            is_only = len(running) == 1 and (first.kind != "variable" or isinstance(namespace, Globals))
            if not certain and (is_only or first.kind == "property"):
                return DeclaredName(namespace, name, running[-1][0])
            return DeclaredName(namespace, name, None if others or not certain else certain[-1])
        return self._starred(namespace, name, hops) if isinstance(namespace, Globals) else None

    def _starred(self, module: Globals, name: str, hops: int) -> Binding:
        if name.startswith("__"):
            return None
        for specifier in reversed(module.module.summary.stars):
            source = self.module(module.module, specifier)
            if isinstance(source, str):
                continue
            listed = source.module.summary.star_names
            if name in listed if listed is not None else not name.startswith("_"):
                found = self.exported(source, name, hops) if listed else self.find(source, name, None, hops + 1)
                if found:
                    return found
        return None
