"""The notices of Python libraries, for the uses that reach them."""

import re
from collections.abc import Hashable, Iterator
from collections.abc import Set as AbstractSet
from contextlib import suppress
from datetime import date
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from lastcall import give_ups
from lastcall.deprecations import sentences
from lastcall.deprecations.notice import Action, Notice, Use
from lastcall.deprecations.warnings import tags, verdicts
from lastcall.deprecations.warnings.attribute_refs import AttributeRef, UseValues
from lastcall.deprecations.warnings.bindings import DeclaredName, ModuleGetattr
from lastcall.deprecations.warnings.callees import parameter_name
from lastcall.deprecations.warnings.errors import CertainError, certain_error
from lastcall.deprecations.warnings.program import Program
from lastcall.deprecations.warnings.run import IssuedWarning
from lastcall.deprecations.warnings.spelling import taken_from
from lastcall.deprecations.warnings.values import (
    ANY_ARGUMENTS,
    Arguments,
    Class,
    Globals,
    UndecidedError,
    fingerprint,
    readable,
)
from lastcall.semantic.lookup.modules import Module
from lastcall.semantic.lookup.reach import Reach
from lastcall.semantic.lookup.routes import Lookup, split_route
from lastcall.semantic.lookup.values import Symbol
from lastcall.syntax.deprecation_words import says_deprecated
from lastcall.syntax.python.nodes import OPERATORS
from lastcall.syntax.summary import Returned

# Typing in a call asks about new arguments without end.
_MAX_VERDICTS = 10_000


class PythonNotices:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self.program = Program(lookup)
        self.values = UseValues(lookup, self.program)
        self._decided: dict[Hashable, list[verdicts.Verdict]] = {}
        self._import_warnings = cache(partial(verdicts.of_import, self.program))
        self._followed: dict[tuple[Globals | None, str], tuple[Symbol, ...]] = {}
        self._runtime_notices: dict[tuple[Globals, str], bool] = {}

    def noticed_names(self, reach: Reach, words: AbstractSet[str], text: bytes = b"") -> frozenset[str]:
        """Those of the words that may carry a notice, of all that a file reaches."""
        found: set[str] = set()
        for word, symbol in reach.symbols:
            if word not in found and word in words and self._may_notice(symbol):
                found.add(word)
                found |= words & self._made_members(symbol)
        for symbol in reach.classes:
            found.update(self._operators(symbol))
            found |= self._unlisted_members(symbol, words)
        for scope in reach.modules:
            module = self.program.bindings.running(scope.module)
            if self._import_warnings(module):
                found |= words & {module.name.rpartition(".")[2], *module.declarations, *module.module.summary.imports}
            # The running module may have names that its declarations, or its stub's, lack.
            unlisted = words & module.declarations.keys() if scope.module.source else set()
            has_getattr = self.program.prefilter.binding_may_warn(self.program.bindings.find(module, "__getattr__"))
            if has_getattr or scope.module.source:
                names = {word for word, symbol in reach.symbols if symbol.module is scope}
                unlisted |= taken_from(text, names | {module.name.rpartition(".")[2]}) if text else words
            found.update([word for word in unlisted if self._has_runtime_notice(module, word)])
        return frozenset(found)

    def _may_notice(self, symbol: Symbol) -> bool:
        prefilter, bindings = self.program.prefilter, self.program.bindings
        for declaration, scope in symbol.declarations:
            if prefilter.may_warn(bindings.globals_of(scope.module), declaration, scope.owner):
                return True
        if not symbol.declarations or (module := symbol.declarations[0].scope.module).source is None:
            return False
        first, _, member = symbol.dotted_name.partition(".")
        found = bindings.find(bindings.running(module), first)
        if member and isinstance(found, DeclaredName) and found.declaration:
            return prefilter.member_may_warn(bindings.globals_of(found.namespace.module), found.declaration, member)
        return prefilter.binding_may_warn(found)

    def _operators(self, class_: Symbol) -> Iterator[str]:
        """The class's methods for operators that speak of a deprecation themselves."""
        declaration = class_.declarations[0].declaration
        for name in declaration.members.keys() & OPERATORS.keys():
            if any(says_deprecated(each.code) for each in declaration.members[name]):
                yield name

    def _unlisted_members(self, class_: Symbol, words: AbstractSet[str]) -> set[str]:
        """Those of the words that may carry a notice as members of a class whose stub leaves them out."""
        declaration, scope = class_.declarations[0]
        bindings = self.program.bindings
        found = bindings.find(bindings.running(scope.module), class_.name) if scope.module.source else None
        if not isinstance(found, DeclaredName) or not (running := found.declaration):
            return set()
        home = bindings.globals_of(found.namespace.module)
        unlisted = (running.members.keys() & words) - declaration.members.keys()
        return {name for name in unlisted if self.program.prefilter.member_may_warn(home, running, name)}

    def _made_members(self, symbol: Symbol) -> AbstractSet[str]:
        """The members of a class that a function has made, as in `Draft = create()`. No summary lists them."""
        declaration, scope = symbol.declarations[-1]
        if not isinstance(declaration.type, Returned) or scope.owner:
            return set()
        made = self.program.member(self.program.bindings.running(scope.module), symbol.name)
        return made.attributes.keys() if isinstance(made, Class) else set()

    def _has_runtime_notice(self, module: Globals, name: str) -> bool:
        """Whether the running module has a notice for a name that its declarations, or its stub's, may not show."""
        if (module, name) not in self._runtime_notices:
            bindings = self.program.bindings
            found = None if name in bindings.code_of(module.module).absent else bindings.find(module, name)
            may_warn = self.program.prefilter.binding_may_warn(found or ModuleGetattr(module, name))
            if may_warn and not isinstance(found, DeclaredName):
                ref = AttributeRef(module, name, module.module, 1, name)
                may_warn = bool(verdicts.verdicts(self.program, ref, "import", Arguments()))
            self._runtime_notices[module, name] = may_warn
        return self._runtime_notices[module, name]

    def notices(self, importer: Path, use: Use) -> tuple[Notice, ...]:
        try:
            return self._notices(importer, use)
        except UndecidedError:
            give_ups.note("a library's code depends on a value that is not shown")
            return ()

    def certain_error(self, importer: Path, use: Use) -> CertainError | None:
        """The error that the use is sure to raise, whichever of its possible classes the receiver has."""
        refs = self.values.of_route(importer, use.route)
        arguments = self.values.arguments(importer, use) if refs else Arguments()
        found = [certain_error(self.program, ref, use.action, arguments) for ref in refs]
        return found[0] if found and all(found) else None

    def _notices(self, importer: Path, use: Use) -> tuple[Notice, ...]:
        if use.action == "import" and (notice := next(self._of_modules(importer, use), None)):
            return (notice,)
        refs = self.values.of_route(importer, use.route)
        is_call = use.action in ("call", "decorate", "assign", "subclass")
        arguments = self.values.arguments(importer, use) if refs and is_call else Arguments()
        found = [self._verdicts(each, use.action, arguments) for each in refs]
        if found and all(found):
            return tuple(self._of_verdict(refs[0], verdict) for verdict in found[0])
        tagged = self._of_tags(importer, use) or _of_docstring(refs)
        # The warning of a call may say more than the tag does, and one name should have one deadline.
        if tagged and tagged.is_whole and refs and (said := self._verdicts(refs[0], "call", ANY_ARGUMENTS)):
            tagged = replace(self._of_verdict(refs[0], said[0]), is_whole=True)
        return (tagged,) if tagged else ()

    def _verdicts(self, ref: AttributeRef, action: Action, arguments: Arguments) -> list[verdicts.Verdict]:
        key = (id(ref.holder), ref.name, action, fingerprint(arguments))
        if key not in self._decided:
            if len(self._decided) >= _MAX_VERDICTS:
                self._decided.clear()
            self._decided[key] = verdicts.verdicts(self.program, ref, action, arguments)
        return self._decided[key]

    def _of_modules(self, importer: Path, use: Use) -> Iterator[Notice]:
        """The notices of the modules that an import loads."""
        specifier, steps = split_route(use.route)
        names = [specifier[: dot.start()] for dot in re.finditer(r"(?<=\w)\.", specifier)] + [specifier]
        modules = [self.values.module(importer, name) for name in names if name]
        if modules and modules[-1] and len(steps) == 1:
            found = self.program.bindings.exported(modules[-1], steps[0][1:])
            modules.append(found if isinstance(found, Globals) else None)
        for module in filter(None, modules):
            if found_here := self._import_warnings(module):
                yield _notice(module.module, module.name, found_here.callers[0].line, found_here)

    def _of_verdict(self, ref: AttributeRef, verdict: verdicts.Verdict) -> Notice:
        entry, name = verdict.deprecation.callers[0], ref.dotted_name
        if ref.module.is_own and not entry.globals.module.is_own:
            # One of the project's classes has inherited it.
            name = entry.name.removesuffix(".__init__") if "." in entry.name else name
            ref = ref._replace(module=entry.globals.module)
        line = entry.line if entry.globals.module is ref.module and entry.line else ref.line
        about = verdict.argument
        parameter = parameter_name(self.program, ref, about) if isinstance(about, int) else about
        notice = _notice(ref.module, f"{name}.{parameter}" if parameter else name, line, verdict.deprecation)
        return replace(notice, argument=about, is_whole=verdict.is_whole)

    def _of_tags(self, importer: Path, use: Use) -> Notice | None:
        named = self._symbols(importer, use.route)
        is_class = any(each.declaration.kind == "class" for symbol in named for each in symbol.declarations)
        for ending in ("", ".__init__", ".__new__") if is_class and use.action == "call" else ("",):
            symbols = self._symbols(importer, use.route + ending)
            found = [tags.tag_for(self.program, symbol, use) for symbol in symbols]
            if found and all(found) and (tag := found[0]):
                declaration, scope = tag.declared
                said = IssuedWarning(tag.text, (), (), None)
                name = symbols[0].dotted_name.removesuffix(ending)
                return replace(_notice(scope.module, name, declaration.line, said), is_whole=tag.is_whole)
        return None

    def _symbols(self, importer: Path, route: str) -> tuple[Symbol, ...]:
        key = (self.values.module(importer, split_route(route)[0]), route)
        if key not in self._followed:
            self._followed[key] = self._lookup.follow(importer, route).symbols
        return self._followed[key]


def _of_docstring(refs: list[AttributeRef]) -> Notice | None:
    if not refs or any(each.directive is None for each in refs):
        return None
    first = refs[0]
    return _notice(first.module, first.dotted_name, first.line, IssuedWarning(first.directive or "", (), (), None))


def _notice(module: Module, name: str, line: int, said: IssuedWarning) -> Notice:
    text = readable(said.text)
    version, last_day = sentences.removal_in(text)
    if said.removal and "-" in said.removal:
        with suppress(ValueError):
            last_day = last_day or date.fromisoformat(said.removal)
    elif version is None:
        version = said.removal
    in_names = (sentences.version_in_class_name(each, module.package) for each in said.classes)
    return Notice(
        package=module.package,
        name=name,
        text=sentences.plain(text) if re.search(r"\w", text) else f"This use of {name} is deprecated.",
        path=module.path,
        line=line,
        is_own=module.is_own,
        removed_in=version or next(filter(None, in_names), None),
        removed_after=last_day,
    )
