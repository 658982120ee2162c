"""Decides whether a call no longer binds, means something else, or is sure to raise."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache, partial

from msgspec.structs import replace

from lastcall import give_ups
from lastcall.deprecations import sentences
from lastcall.deprecations.notice import Use
from lastcall.deprecations.releases.breakage import Breakage, Reading
from lastcall.deprecations.releases.calls import DECORATED_CALL, STUB, Callee, callees
from lastcall.deprecations.warnings.evaluator import value_of
from lastcall.deprecations.warnings.program import Program
from lastcall.deprecations.warnings.run import Evaluation
from lastcall.deprecations.warnings.syntax import Definition, dotted, parsed
from lastcall.deprecations.warnings.values import Arguments, Closure, Frame
from lastcall.routes import member
from lastcall.semantic.lookup.signatures import Mismatch
from lastcall.syntax.deprecation_words import says_deprecated
from lastcall.syntax.python.summary_code import code_in
from lastcall.syntax.summary import WHOLE_MODULE, Parameter

# How an error says that an API has gone, as opposed to a complaint about a value.
_REMOVAL = r"\b(?:(?:is|are|was|were|been|now) (?:removed|renamed|replaced)|no longer|any more|anymore)\b"
_SAYS_REMOVED = re.compile(_REMOVAL, re.IGNORECASE)
# The same in code, where a string may go on in the next line. Comments are passed over.
_CODE_SAYS_REMOVED = re.compile(rb"(?im)^[^#\n]*?" + _REMOVAL.replace(" ", r"[\s\"'f]+").encode())
_ONLY_RAISES = re.compile(rb"(?:\)|-> .*):[\s\"]*raise \w+\(\w")


def broken_call(old: Reading | None, new: Reading) -> Iterator[Breakage]:
    """`old` is the current release, where `new` is a target."""
    if not new.symbols or (old is None and not new.is_python):
        return
    use = new.use
    now = callees(new.release.lookup, new.importer, use.route)
    then = callees(old.release.lookup, old.importer, use.route) if old else []
    fitted = [each for each in then if not each.mismatches(use)]
    fitting = [each for each in now if not each.mismatches(use)]
    if now and not fitting:
        fitted = fitted or ([each for each in then if _is_kept_alive(each, old, new)] if old else [])
        if _are_changes_seen(fitted, now, new) if fitted else _is_proven_refused(now, new):
            closest = min(now, key=lambda each: len(each.mismatches(use)))
            yield from (_refusal(new, closest, each, fitted) for each in closest.mismatches(use))
    elif len(fitted) == 1 == len(fitting) and (moved := _moved_position(new, fitted[0], fitting[0])):
        yield moved


def uncallable_module(old: Reading, new: Reading) -> Breakage | None:
    """The breakage if a script calls a whole module, which was one function and now has only named exports."""
    route = new.use.route
    if new.is_python or route.steps not in ((), (member("default"),)) or not old.symbols:
        return None
    then, now = old.module(route.start), new.module(route.start)
    if then is None or now is None or WHOLE_MODULE not in then.summary.exports or now.summary.gaps:
        return None
    # Declarations often call the whole of a CommonJS module its default export.
    if not now.summary.is_es_module or now.summary.exports.keys() & {WHOLE_MODULE, "default"}:
        return None
    text = f"`{route.start}` is no longer a function. It has only named exports."
    return Breakage(now, 1, route.start, text, is_whole=False)


def _is_kept_alive(then: Callee, old: Reading, new: Reading) -> bool:
    """Whether a decorator took the keywords that did not fit, and warned of them, and the target no longer does."""
    faults = {fault.argument for fault in then.mismatches(old.use)}
    return faults <= {each.argument for each in old.notices()} and not new.notices()


def _are_changes_seen(then: list[Callee], now: list[Callee], new: Reading) -> bool:
    """Whether no decorator of the new release may take what the function itself has stopped taking."""
    added = {name for each in now for name in each.wrappers} - {name for each in then for name in each.wrappers}
    faults = [fault for each in now for fault in each.mismatches(new.use)]
    headers = b"".join(each.source.partition(b"def ")[0] for each in now)
    keywords = [str(fault.argument).encode() for fault in faults if fault.kind == "keyword"]
    if not set(re.findall(rb"\w+", headers)).isdisjoint(keywords):
        return False
    # A decorator that keeps an old keyword alive names it, or warns of it.
    if added and (len(keywords) < len(faults) or STUB in added or new.notices()):
        give_ups.note(DECORATED_CALL)
        return False
    return True


def _is_proven_refused(now: list[Callee], new: Reading) -> bool:
    """Whether one release alone shows it. In TypeScript that would be a type error, which the compiler reports."""
    # What implements an abstract method may take more.
    if not new.is_python or any(each.declared.declaration.is_abstract for each in now):
        return False
    if not all(_is_unwrapped(each, new.release.python.program) for each in now):
        give_ups.note(DECORATED_CALL)
        return False
    may_be_overridden = new.may_be_subclass and new.name != "__init__"
    return not (may_be_overridden and new.release.elsewhere.subclass_declares(new.owners(), new.name))


def _is_unwrapped(callee: Callee, program: Program) -> bool:
    """Whether each of its decorators gives back the very function, as one that only writes a docstring does."""
    declaration, scope = callee.declared
    node = parsed(code_in(declaration.code)) if callee.wrappers else None
    if not isinstance(node, Definition):
        return not callee.wrappers
    frame = Frame(program.bindings.globals_of(scope.module))
    function = Closure(node, frame, node.name)

    def applied(decorator: ast.expr, run: Evaluation) -> object:
        return run.call(run.evaluate(decorator, frame), Arguments((function,)))

    harmless = [each for each in node.decorator_list if value_of(program, partial(applied, each)) is function]
    names = (dotted(each.func if isinstance(each, ast.Call) else each) for each in harmless)
    return callee.wrappers <= {name.rpartition(".")[2] for name in names}


def _refusal(new: Reading, callee: Callee, fault: Mismatch, then: list[Callee]) -> Breakage:
    name, argument = new.symbols[0].public_name, fault.argument
    parameter = argument
    if isinstance(argument, int):
        old = _positional(then[0])[argument:] if then else []
        parameter = old[0].name if old else ""
        text = f"`{new.name}` takes at most {argument} argument{'s' * (argument != 1)} by position."
        if any(each.name == parameter and each.kind == "keyword" for each in callee.parameters):
            text = f"`{new.name}` takes `{parameter}` only as a keyword."
    elif fault.kind == "missing":
        text = f"`{new.name}` requires `{argument}`." if argument else f"`{new.name}` requires more arguments."
    elif fault.kind == "twice":
        text = f"`{new.name}` gets `{argument}` both by position and as a keyword."
    elif any(each.name == argument and each.kind == "position" for each in callee.parameters):
        text = f"`{new.name}` takes `{argument}` only by position."
    else:
        text = f"`{new.name}` takes no `{argument}`."
    declaration, scope = callee.declared
    at = None if fault.kind == "missing" else argument
    return Breakage(scope.module, declaration.line, f"{name}.{parameter}".rstrip("."), text, at, is_whole=False)


def _positional(callee: Callee) -> list[Parameter]:
    return [each for each in callee.parameters if each.kind in ("either", "position")]


def _moved_position(new: Reading, then: Callee, now: Callee) -> Breakage | None:
    """The first position that means another parameter. One that has only a new name means the same."""
    if now.is_unbound or then.is_unbound or now.wrappers - then.wrappers:
        return None
    old_names, new_names = ([each.name for each in callee.parameters if each.name] for callee in (then, now))
    pairs = zip(_positional(then)[: len(new.use.arguments)], _positional(now), strict=False)
    for position, (before, after) in enumerate(pairs):
        is_another = before.name and after.name and before.name != after.name
        if is_another and (before.name in new_names or after.name in old_names):
            declaration, scope = now.declared
            text = f"Argument {position + 1} of `{new.name}` is `{after.name}`, and no longer `{before.name}`."
            name = f"{new.symbols[0].public_name}.{before.name}"
            return Breakage(scope.module, declaration.line, name, text, position, is_whole=False)
    return None


@lru_cache(maxsize=4096)
def _may_raise_removal(code: bytes) -> bool:
    # A helper may do the raising, and the sentence may be in a constant.
    if says_deprecated(code) or _ONLY_RAISES.search(code):
        return True
    return b"raise" in code and _CODE_SAYS_REMOVED.search(code_in(code).source) is not None


def raised_removal(new: Reading) -> Breakage | None:
    """The breakage if a Python function or property is there only to say that it, or an option, has gone."""
    use, lookup = new.use, new.release.lookup
    declared = [each for symbol in new.symbols for each in symbol.declarations]
    if use.action == "call":
        declared += (each.declared for each in callees(lookup, new.importer, use.route))
    if not any(_may_raise_removal(each.declaration.code) for each in declared):
        return None
    error = new.release.python.certain_error(new.importer, use)
    if error is None or not _SAYS_REMOVED.search(error.text) or (home := new.symbols[0].home) is None or home.is_own:
        return None
    if new.may_be_subclass and new.release.elsewhere.subclass_declares(new.owners(), new.name):
        return None
    cause = next((name for name, _ in use.keywords if _without(new, name) != error), None)
    name = new.symbols[0].public_name + (f".{cause}" if cause else "")
    any_call = Use(use.route, "call", has_unpacked=True)
    is_whole = error.is_on_read or new.release.python.certain_error(new.importer, any_call) == error
    line = new.symbols[0].declarations[0].declaration.line
    return Breakage(home, line, name, sentences.plain(error.text), cause, is_whole)


def _without(reading: Reading, keyword: str) -> object:
    """The error that the call is sure to raise without this keyword."""
    keywords = tuple(each for each in reading.use.keywords if each[0] != keyword)
    return reading.release.python.certain_error(reading.importer, replace(reading.use, keywords=keywords))
