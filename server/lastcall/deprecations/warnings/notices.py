"""The notices of Python libraries, for the uses that reach them."""

import re
from collections.abc import Callable, Hashable, Iterator
from collections.abc import Set as AbstractSet
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, TypeVar, cast

from msgspec.structs import replace

from lastcall import give_ups
from lastcall.deprecations import sentences
from lastcall.deprecations.notice import Action, Notice, Use
from lastcall.deprecations.warnings import tags, verdicts
from lastcall.deprecations.warnings.attribute_refs import AttributeRef, UseValues
from lastcall.deprecations.warnings.callees import parameter_name
from lastcall.deprecations.warnings.candidates import CandidateNames
from lastcall.deprecations.warnings.errors import CertainError, certain_error
from lastcall.deprecations.warnings.program import Program
from lastcall.deprecations.warnings.run import IssuedWarning
from lastcall.deprecations.warnings.values import (
    ANY_ARGUMENTS,
    Arguments,
    Globals,
    UndecidedError,
    fingerprint,
    readable,
)
from lastcall.routes import Route
from lastcall.semantic.lookup.modules import Module
from lastcall.semantic.lookup.presence import packages_above
from lastcall.semantic.lookup.reach import Reach
from lastcall.semantic.lookup.routes import Lookup
from lastcall.semantic.lookup.values import Symbol

# Each key typed inside a call gives new arguments, so the cache of verdicts needs a bound.
_MAX_VERDICTS = 10_000
_T = TypeVar("_T")


class PythonNotices:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self.program = Program(lookup)
        self.values = UseValues(lookup, self.program)
        self._decided: dict[Hashable, Any] = {}
        self._candidates = CandidateNames(self.program, self.values)
        self._followed: dict[tuple[Globals | None, Route], tuple[Symbol, ...]] = {}

    def noticed_names(self, reach: Reach, words: AbstractSet[str], text: bytes = b"") -> frozenset[str]:
        """Those of the words that may carry a notice, of all that a file reaches."""
        return self._candidates.among(reach, words, text)

    def notices(self, importer: Path, use: Use) -> tuple[Notice, ...]:
        try:
            return self._notices(importer, use)
        except UndecidedError as error:
            give_ups.note(str(error))
            return ()

    def certain_error(self, importer: Path, use: Use) -> CertainError | None:
        """The error that the use is sure to raise, whichever of its possible classes the receiver has."""
        refs = self.values.of_route(importer, use.route)
        arguments = self.values.arguments(importer, use) if refs else Arguments()
        found = [self._decide(certain_error, ref, use.action, arguments) for ref in refs]
        return found[0] if found and all(found) else None

    def _notices(self, importer: Path, use: Use) -> tuple[Notice, ...]:
        if use.action == "import" and (notice := next(self._of_modules(importer, use), None)):
            return (notice,)
        refs = self.values.of_route(importer, use.route)
        is_call = use.action in ("call", "decorate", "assign", "subclass")
        arguments = self.values.arguments(importer, use) if refs and is_call else Arguments()
        found = [self._decide(verdicts.verdicts, each, use.action, arguments) for each in refs]
        if found and all(found):
            return tuple(self._of_verdict(refs[0], verdict) for verdict in found[0])
        tagged = self._of_tags(importer, use) or _of_docstring(refs, use)
        # The warning of a call may say more than the tag does, and one name should have one deadline.
        if (
            tagged
            and tagged.is_whole
            and refs
            and (said := self._decide(verdicts.verdicts, refs[0], "call", ANY_ARGUMENTS))
        ):
            tagged = replace(self._of_verdict(refs[0], said[0]), is_whole=True)
        return (tagged,) if tagged else ()

    def _decide(
        self,
        judge: Callable[[Program, AttributeRef, Action, Arguments], _T],
        ref: AttributeRef,
        action: Action,
        arguments: Arguments,
    ) -> _T:
        """What the judge says of the use. Uses whose arguments evaluate alike share one answer."""
        key = (judge, id(ref.holder), ref.name, action, fingerprint(arguments))
        if key not in self._decided:
            if len(self._decided) >= _MAX_VERDICTS:
                self._decided.clear()
            self._decided[key] = judge(self.program, ref, action, arguments)
        return cast(_T, self._decided[key])

    def _of_modules(self, importer: Path, use: Use) -> Iterator[Notice]:
        """The notices of the modules that an import loads."""
        specifier, steps = use.route.start, use.route.steps
        modules = [self.values.module(importer, name) for name in (*packages_above(specifier), specifier) if name]
        if modules and modules[-1] and len(steps) == 1:
            found = self.program.bindings.exported(modules[-1], steps[0].text)
            modules.append(found if isinstance(found, Globals) else None)
        for module in filter(None, modules):
            if found_here := self._candidates.import_warning(module):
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
        for method in ("", "__init__", "__new__") if is_class and use.action == "call" else ("",):
            symbols = self._symbols(importer, use.route.member(method)) if method else named
            found = [tags.tag_for(self.program, symbol, use) for symbol in symbols]
            if found and all(found) and (tag := found[0]):
                declaration, scope = tag.declared
                said = IssuedWarning(tag.text, removal=tag.removal)
                name = symbols[0].dotted_name.removesuffix(f".{method}")
                return replace(_notice(scope.module, name, declaration.line, said), is_whole=tag.is_whole)
        return None

    def _symbols(self, importer: Path, route: Route) -> tuple[Symbol, ...]:
        key = (self.values.module(importer, route.start), route)
        if key not in self._followed:
            self._followed[key] = self._lookup.follow(importer, route).symbols
        return self._followed[key]


def _of_docstring(refs: list[AttributeRef], use: Use) -> Notice | None:
    """Like a warning, a docstring's directive is reported where the name is used, and not where it is imported."""
    if use.action == "import" or not refs or any(each.directive is None for each in refs):
        return None
    first = refs[0]
    return _notice(first.module, first.dotted_name, first.line, IssuedWarning(first.directive or ""))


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
