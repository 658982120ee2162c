"""Picks the words of a file that may carry a notice of a Python library, so that no other use is evaluated."""

from collections.abc import Iterator
from collections.abc import Set as AbstractSet
from functools import cache, partial

from lastcall.deprecations.notice import Action
from lastcall.deprecations.warnings import verdicts
from lastcall.deprecations.warnings.attribute_refs import AttributeRef, UseValues
from lastcall.deprecations.warnings.bindings import DeclaredName, ModuleGetattr
from lastcall.deprecations.warnings.program import Program
from lastcall.deprecations.warnings.spelling import taken_from
from lastcall.deprecations.warnings.values import Arguments, Class, Globals, InstanceValue
from lastcall.semantic.lookup.reach import Reach
from lastcall.semantic.lookup.values import Symbol
from lastcall.syntax.deprecation_words import says_deprecated
from lastcall.syntax.python.nodes import OPERATORS
from lastcall.syntax.summary import Declaration, Returned

# The methods that see every name, with the kind of use that each sees.
_HOOKS: dict[str, Action] = {"__getattr__": "read", "__setattr__": "assign"}


class CandidateNames:
    def __init__(self, program: Program, values: UseValues) -> None:
        self._program, self._values = program, values
        self._bindings, self._prefilter = program.bindings, program.prefilter
        self.import_warning = cache(partial(verdicts.of_import, program))
        self._module_may_warn = cache(self._running_name_may_warn)
        self._hook_warns = cache(self._warns_through_hook)

    def among(self, reach: Reach, words: AbstractSet[str], text: bytes) -> frozenset[str]:
        found: set[str] = set()
        for word, symbol in reach.symbols:
            if word not in found and word in words and self._may_warn(symbol):
                found.add(word)
                found |= words & self._added_members(symbol)
        for symbol in reach.classes:
            found.update(self._hidden_members(symbol, words))
        for scope in reach.modules:
            module = self._bindings.running(scope.module)
            if self.import_warning(module):
                found |= words & {module.name.rpartition(".")[2], *module.declarations, *module.module.summary.imports}
            # The running module may have names that its declarations, or its stub's, lack.
            if scope.module.source or self._prefilter.binding_may_warn(self._bindings.find(module, "__getattr__")):
                names = {word for word, symbol in reach.symbols if symbol.module is scope}
                taken = taken_from(text, names | {module.name.rpartition(".")[2]}) if text else words
                unlisted = taken | (words & module.declarations.keys())
                found.update(word for word in unlisted if self._module_may_warn(module, word))
        return frozenset(found)

    def _may_warn(self, symbol: Symbol) -> bool:
        for declaration, scope in symbol.declarations:
            if self._prefilter.may_warn(self._bindings.globals_of(scope.module), declaration, scope.owner):
                return True
        if not symbol.declarations or (module := symbol.declarations[0].scope.module).source is None:
            return False
        return self._prefilter.name_may_warn(self._bindings.running(module), symbol.dotted_name)

    def _added_members(self, symbol: Symbol) -> AbstractSet[str]:
        """The members of a class that a function has made, as in `Draft = create()`. No summary lists them."""
        declaration, scope = symbol.declarations[-1]
        if not isinstance(declaration.type, Returned) or scope.owner:
            return set()
        made = self._program.member(self._bindings.running(scope.module), symbol.name)
        return made.attributes.keys() if isinstance(made, Class) else set()

    def _hidden_members(self, class_: Symbol, words: AbstractSet[str]) -> Iterator[str]:
        """The members that the look-up does not reach by a word: operators, and what a stub or a hook hides."""
        declared, scope = class_.declarations[0]
        found = self._bindings.find(self._bindings.running(scope.module), class_.name)
        yield from (name for name in declared.members.keys() & OPERATORS.keys() if _speaks_of_it(declared, name))
        if not isinstance(found, DeclaredName) or (running := found.declaration) is None:
            return
        home = self._bindings.globals_of(found.namespace.module)
        unlisted = (running.members.keys() & words) - declared.members.keys()
        yield from (name for name in unlisted if self._prefilter.member_may_warn(home, running, name))
        meta = self._prefilter.metaclass(home, running)
        for hook, action in _HOOKS.items():
            is_on_class = meta is not None and _speaks_of_it(meta, hook)
            if is_on_class or _speaks_of_it(running, hook):
                value = self._program.value(found)
                if isinstance(value, Class):
                    yield from (word for word in words if self._hook_warns(value, word, action, is_on_class))

    def _warns_through_hook(self, class_: Class, name: str, action: Action, is_on_class: bool) -> bool:
        ref = self._values.ref(class_ if is_on_class else InstanceValue(class_), name)
        return ref is not None and bool(verdicts.verdicts(self._program, ref, action, Arguments()))

    def _running_name_may_warn(self, module: Globals, name: str) -> bool:
        found = None if name in self._bindings.code_of(module.module).absent else self._bindings.find(module, name)
        if not self._prefilter.binding_may_warn(found or ModuleGetattr(module, name)):
            return False
        if isinstance(found, DeclaredName):
            return True
        ref = AttributeRef(module, name, module.module, 1, name)
        return bool(verdicts.verdicts(self._program, ref, "import", Arguments()))


def _speaks_of_it(class_: Declaration, method: str) -> bool:
    """Whether the method's own text says that something is deprecated."""
    return any(says_deprecated(each.code) for each in class_.members.get(method, ()))
