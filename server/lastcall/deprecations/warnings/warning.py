"""What `warnings.warn` and PEP 702's `deprecated` would say, and whether that is a deprecation."""

import re
from collections.abc import Iterator
from itertools import starmap

from lastcall.deprecations.warnings import classes, operations
from lastcall.deprecations.warnings.run import MISSING, Caller, Ended, Evaluation, IssuedWarning, Warned
from lastcall.deprecations.warnings.signatures import unwrapped
from lastcall.deprecations.warnings.values import (
    UNKNOWN,
    Arguments,
    Class,
    Closure,
    Frame,
    InstanceValue,
    Symbolic,
    Value,
    Wrapper,
)
from lastcall.syntax.deprecation_words import says_deprecated
from lastcall.syntax.python import conventions

_CATEGORIES = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)


def warn(run: Evaluation, given: Arguments) -> None:
    """End the path if the warning is a deprecation that reaches the user."""
    message, stacklevel = given.get(0, "message"), given.get(2, "stacklevel", 1)
    category = message.of if isinstance(message, InstanceValue) else given.get(1, "category")
    if run.is_muted or not run.stack or any(frame.mutes for frame in run.stack[:-1]):
        return
    if isinstance(category, Symbolic) or (
        category is None and isinstance(message, Symbolic) and message.kind is not str
    ):
        message, category = _warning_among_arguments(run, message)
    names = tuple(each.name for each in classes.ancestry(run, category) if isinstance(each, Class))
    # Python hides a DeprecationWarning by default, so some libraries derive theirs from another class.
    is_deprecation = classes.is_subclass(run, category, _CATEGORIES) or any(map(says_deprecated, names))
    written = message.attributes.get("args", ()) if isinstance(message, InstanceValue) else message
    if not (is_deprecation or says_deprecated(str(written))):
        return
    # With `skip_file_prefixes`, or a level that is computed, the library blames the first frame outside itself.
    is_fixed = isinstance(stacklevel, int) and "skip_file_prefixes" not in given.keywords
    text = _text(run, message, category or UserWarning)
    callers = tuple(_caller(frame) for frame in run.stack)
    raise Warned(IssuedWarning(text, names, callers, stacklevel if is_fixed else None, next(_removals(run), None)))


def _warning_among_arguments(run: Evaluation, message: Value) -> tuple[Value, Value]:
    """The message and the class of a warning among the running function's arguments.

    It is the best guess when `warn` is given an unknown value, as after a loop that reassigns it.
    """
    for value in run.stack[-1].given.values:
        category = value.of if isinstance(value, InstanceValue) else value
        if isinstance(category, Class | type) and classes.is_subclass(run, category, Warning):
            return value if isinstance(value, InstanceValue) else message, category
    return message, UNKNOWN


def deprecate(run: Evaluation, target: Value, given: Arguments) -> Value:
    """What `deprecated(*given)` makes of a function or a class."""
    attributes = {"__deprecated__": given.get(0), "category": given.keywords.get("category", DeprecationWarning)}
    if not isinstance(target, Class):
        return Wrapper("deprecated", target, attributes=attributes)
    target.attributes["__deprecated__"] = given.get(0)
    return target


def warn_of_decorated(run: Evaluation, wrapper: Wrapper) -> None:
    function = unwrapped(wrapper)
    if isinstance(function, Closure):
        run.stack.append(Frame(function.frame.globals, function=function, line=function.node.lineno))
        try:
            warn(run, Arguments((wrapper.attributes["__deprecated__"], wrapper.attributes["category"], 2)))
        finally:
            run.stack.pop()


def _text(run: Evaluation, message: Value, category: Value) -> str:
    """The message as it would be printed. A library's own class of warning may add to it."""
    depth, run.conditional_depth = run.conditional_depth, 0
    try:
        made = message if isinstance(message, InstanceValue) else run.call(category, Arguments((message,)))
        plain = made.attributes.get("args", UNKNOWN) if isinstance(made, InstanceValue) else UNKNOWN
        options = [operations.text_of(run, made), *(plain[:1] if isinstance(plain, tuple) else ()), message]
    except Ended:
        options = [message]
    finally:
        run.conditional_depth = depth
    texts = [str(operations.text_of(run, each)) for each in options if not isinstance(each, InstanceValue)]
    return next((text for text in texts if re.search(r"[A-Za-z]", text)), "")


def _caller(frame: Frame) -> Caller:
    """A wrapper goes by the function that it wraps."""
    function = unwrapped(frame.function)
    if not isinstance(function, Closure):
        return Caller("", frame.globals, frame.line)
    line = frame.line if function is frame.function else function.node.lineno
    return Caller(function.name, function.frame.globals, line)


def _removals(run: Evaluation) -> Iterator[str]:
    """The values that the helpers on the way hold under names such as `removed_in`."""
    for frame in reversed(run.stack):
        for scope in filter(None, (frame, frame.outer, frame.outer and frame.outer.outer)):
            held = dict(scope.variables)
            if isinstance(receiver := held.get("self", MISSING), InstanceValue):
                held |= receiver.attributes
            yield from filter(None, starmap(removal_in_variable, held.items()))


def removal_in_variable(name: str, value: Value) -> str | None:
    """The version or the day, if the variable is named for a removal and holds one."""
    if not conventions.REMOVAL_VARIABLE.matches(name):
        return None
    if isinstance(value, tuple) and all(type(each) is int for each in value):
        return ".".join(map(str, value[:4]))
    is_version = type(value) in (str, int) and re.fullmatch(r"v?\d[\d.-]{0,12}", str(value))
    return str(value).lstrip("v") if is_version else None
