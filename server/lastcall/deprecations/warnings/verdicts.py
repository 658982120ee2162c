"""Decides whether a use is sure to warn, and which of its arguments is the cause."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import dropwhile
from typing import NamedTuple

from lastcall.deprecations.notice import Action
from lastcall.deprecations.warnings import classes
from lastcall.deprecations.warnings.attribute_refs import AttributeRef
from lastcall.deprecations.warnings.callees import function_of, parameter_names
from lastcall.deprecations.warnings.evaluator import value_of, warning_of
from lastcall.deprecations.warnings.program import Program
from lastcall.deprecations.warnings.run import Evaluation, IssuedWarning
from lastcall.deprecations.warnings.syntax import parsed
from lastcall.deprecations.warnings.values import (
    ANY_ARGUMENTS,
    HOLE,
    UNKNOWN,
    Arguments,
    Class,
    Closure,
    Frame,
    Globals,
    Partial,
    Symbolic,
    Value,
    Wrapper,
)
from lastcall.syntax.deprecation_words import is_about_warnings

# A function that is no API of its own: it is private, or part of a protocol.
_INTERNAL = re.compile(r"(?:^|\.)_(?!_)|<lambda>|__(?:get|set|getattr|call|post_init)__")
_MAX_ARGUMENT_NOTICES = 4
_ANY_TEXT = "anything\ue002"


class Verdict(NamedTuple):
    deprecation: IssuedWarning
    # Whether any use of the name gives it.
    is_whole: bool = True
    argument: int | str | None = None


def verdicts(program: Program, ref: AttributeRef, action: Action, arguments: Arguments) -> list[Verdict]:
    if ref.module.is_own and re.match(r"_(?!_.*__$)|warn_", ref.name):
        # The project's private code, and its helpers for warning, warn on behalf of their callers.
        return []
    if action == "assign":
        value = arguments.get(0, default=UNKNOWN)
        found = warning_of(program, lambda run: run.set_attribute(ref.holder, ref.name, value))
        return [Verdict(found, is_whole=False)] if found and _is_about_the_use(found) else []
    # A module's `__getattr__` that may raise for the name may also not know it.
    if found := warning_of(program, ref.read, may_raise=not isinstance(ref.holder, Globals)):
        return [Verdict(found)] if _is_about_the_use(found) else []
    value = value_of(program, ref.read)
    if action in ("call", "decorate"):
        return list(_of_call(program, value, arguments))
    if action == "subclass" and isinstance(value, Class):
        found = warning_of(program, partial(_subclass, value, arguments))
        # The class's body is the cause if an empty one does not warn.
        if found and not warning_of(program, partial(_subclass, value, Arguments(({},)))):
            return [Verdict(found, is_whole=False)] if _is_about_the_use(found, by_argument=True) else []
    elif action == "read" and isinstance(value, Closure | Partial | Wrapper) and program.may_warn(value):
        found = of_call(program, value, ANY_ARGUMENTS)
    return [Verdict(found, is_whole=action == "read")] if found and _is_about_the_use(found) else []


def of_import(program: Program, module: Globals) -> IssuedWarning | None:
    nodes = [node for code in program.bindings.code_of(module.module).statements if (node := parsed(code))]

    def run_module(run: Evaluation) -> None:
        run.stack.append(Frame(module))
        run.execute(nodes, run.stack[0])

    return warning_of(program, run_module) if nodes else None


def of_call(program: Program, callee: Value, arguments: Arguments) -> IssuedWarning | None:
    return warning_of(program, lambda run: run.call(callee, arguments))


def _of_call(program: Program, callee: Value, arguments: Arguments) -> Iterator[Verdict]:
    warns = partial(of_call, program, callee)
    found = warns(arguments) if program.may_warn(callee) else None
    if found and _is_helper(warns, arguments, found):
        return
    if found and warns(ANY_ARGUMENTS):
        if _is_about_the_use(found):
            yield Verdict(found)
        return
    for count in range(_MAX_ARGUMENT_NOTICES):
        if found is None:
            return
        cause = _cause(warns, arguments, found)
        if isinstance(cause, str):
            found = _past_forwarders(program, callee, cause, found)
        if (cause is not None or not count) and _is_about_the_use(found, by_argument=cause is not None):
            yield Verdict(found, False, cause)
        if not isinstance(cause, str):
            return
        arguments = _without(arguments, cause)
        found = warns(arguments)


def _past_forwarders(program: Program, callee: Value, keyword: str, found: IssuedWarning) -> IssuedWarning:
    """The warning without the project's own functions that only hand the keyword on, in `**options`."""
    function = function_of(program, callee)
    if function is None or keyword in parameter_names(*function):
        return found
    callers = tuple(dropwhile(lambda each: each.globals.module.is_own, found.callers))
    return replace(found, callers=callers) if callers else found


def _is_helper(warns: partial[IssuedWarning | None], arguments: Arguments, found: IssuedWarning) -> bool:
    """Whether the function only relays its caller's text, as `warn_deprecated(text)` does, and is not deprecated."""

    def marked(value: Value) -> Value:
        return Symbolic(str, _ANY_TEXT + HOLE, True, True) if isinstance(value, str | Symbolic) else value

    keywords = {name: marked(each) for name, each in arguments.keywords.items()}
    other = warns(Arguments(tuple(map(marked, arguments.positional)), keywords)) if arguments.values else None
    if other is None or _ANY_TEXT not in other.text:
        return False
    return other.text.startswith(_ANY_TEXT) or is_about_warnings(found.callers[0].name)


def _cause(warns: partial[IssuedWarning | None], arguments: Arguments, found: IssuedWarning) -> int | str | None:
    """The argument whose value, or else whose presence, the warning depends on."""

    def is_gone(changed: Arguments) -> bool:
        other = warns(changed)
        return other is None or other.callers != found.callers

    keys: list[int | str] = [*arguments.keywords, *reversed(range(len(arguments.positional)))]
    for key in keys:
        if is_gone(_with_unknown(arguments, key)):
            return key
    for name in arguments.keywords:
        other = warns(_without(arguments, name))
        if other is None or other.text != found.text:
            return name
    count = len(arguments.positional)
    while count and not is_gone(Arguments(arguments.positional[:count], more_keywords=True)):
        count -= 1
    return count if 0 < count < len(arguments.positional) else None


def _with_unknown(arguments: Arguments, key: int | str) -> Arguments:
    positional = tuple(UNKNOWN if index == key else each for index, each in enumerate(arguments.positional))
    keywords = {name: UNKNOWN if name == key else each for name, each in arguments.keywords.items()}
    return Arguments(positional, keywords, arguments.more_positional, arguments.more_keywords)


def _without(arguments: Arguments, keyword: str) -> Arguments:
    keywords = {name: each for name, each in arguments.keywords.items() if name != keyword}
    return Arguments(arguments.positional, keywords, arguments.more_positional, arguments.more_keywords)


def _subclass(base: Class, arguments: Arguments, run: Evaluation) -> None:
    """Do what a `class` statement does, for a class of which only this base and the members are known."""
    node = ast.ClassDef(HOLE, [], [], [], [])
    body = arguments.get(0, default=Symbolic(dict))
    members = body if isinstance(body, dict) else {}
    made = Class(HOLE, base.module, {}, base.frame, node, attributes={"__module__": HOLE, "__dict__": body, **members})
    made.ancestry = [made, UNKNOWN, *classes.ancestry(run, base)]
    meta = classes.metaclass(run, base)
    keywords = Arguments(more_keywords=True)
    steps = [(classes.inherited(run, base, "__init_subclass__"), Arguments((made,)))]
    if isinstance(meta, Class):
        for name, first in (("__new__", meta), ("__init__", made)):
            steps.append((classes.inherited(run, meta, name), Arguments((first, HOLE, (base,), body))))
    for hook, given in steps:
        if run.names.may_warn(hook):
            is_marked = isinstance(hook, Wrapper) and hook.kind in ("classmethod", "staticmethod")
            run.call(hook.inner if is_marked else hook, keywords.after(given))


def _is_about_the_use(found: IssuedWarning, *, by_argument: bool = False) -> bool:
    """Whether the warning is about this use, and not about something else that the used code itself calls."""
    entry = found.callers[0]
    module = entry.globals.module
    for outer, inner in zip(found.callers, found.callers[1:], strict=False):
        if inner.globals.module.package != module.package and outer.globals.module.package == module.package:
            # Another package's warning is about the library's use of it, unless the library calls a helper to warn.
            return is_about_warnings(f"{inner.globals.name}.{inner.name}")
        if inner.name != entry.name and not _INTERNAL.search(inner.name) and not is_about_warnings(inner.name):
            if found.stacklevel is not None and found.stacklevel > len(found.callers):
                return True
            by_argument = by_argument and not _deprecates_whole(found.text, inner.name)
            return not module.is_own and (by_argument or found.stacklevel is None)
    return True


def _deprecates_whole(text: str, function: str) -> bool:
    """Whether the sentence is about this function itself, and so about no argument that is handed on to it."""
    name = re.escape(function.rpartition(".")[2])
    return re.match(rf"\W*(?:\w+\.)*{name}\W* (?:is|has been) deprecated", text) is not None
