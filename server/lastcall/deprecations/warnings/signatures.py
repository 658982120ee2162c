"""What `inspect` and a function's own attributes tell a decorator of that function."""

import ast
import inspect
from types import SimpleNamespace

from lastcall.deprecations.warnings.operations import defaults_of
from lastcall.deprecations.warnings.run import MISSING, Evaluation
from lastcall.deprecations.warnings.values import UNKNOWN, Class, Closure, HasAttributes, Value, Wrapper

_Parameter = inspect.Parameter
_MAX_WRAPPERS = 20


def unwrapped(value: Value) -> Value:
    """The function under all that `functools.wraps` and the standard decorators have put around it."""
    for _ in range(_MAX_WRAPPERS):
        if isinstance(value, HasAttributes) and not isinstance(value, Class) and "__wrapped__" in value.attributes:
            value = value.attributes["__wrapped__"]
        elif isinstance(value, Wrapper):
            value = value.inner
    return value


def signature(run: Evaluation, value: Value) -> Value:
    function = unwrapped(value)
    if not isinstance(function, Closure):
        return UNKNOWN
    given = function.node.args
    defaults = {name: run.default(function, name, node) for name, node in defaults_of(given).items()}
    groups = (
        (given.posonlyargs, _Parameter.POSITIONAL_ONLY),
        (given.args, _Parameter.POSITIONAL_OR_KEYWORD),
        ([given.vararg], _Parameter.VAR_POSITIONAL),
        (given.kwonlyargs, _Parameter.KEYWORD_ONLY),
        ([given.kwarg], _Parameter.VAR_KEYWORD),
    )
    named = [(each.arg, kind) for group, kind in groups for each in group if each]
    try:
        return inspect.Signature([_Parameter(n, kind, default=defaults.get(n, _Parameter.empty)) for n, kind in named])
    except ValueError:
        return UNKNOWN


def argument_spec(run: Evaluation, value: Value) -> Value:
    function = unwrapped(value)
    if not isinstance(function, Closure):
        return UNKNOWN
    given = function.node.args
    return inspect.FullArgSpec(
        _positional(given),
        given.vararg.arg if given.vararg else None,
        given.kwarg.arg if given.kwarg else None,
        attribute(run, function, "__defaults__"),
        [each.arg for each in given.kwonlyargs],
        attribute(run, function, "__kwdefaults__"),
        {},
    )


def attribute(run: Evaluation, function: Closure, name: str) -> Value:
    given = function.node.args
    match name:
        case "__name__":
            return function.name.rpartition(".")[2]
        case "__qualname__":
            return function.name
        case "__module__":
            return function.frame.globals.name
        case "__defaults__" | "__kwdefaults__":
            nodes = defaults_of(given)
            names = _positional(given) if name == "__defaults__" else [each.arg for each in given.kwonlyargs]
            values = {each: run.default(function, each, nodes[each]) for each in names if each in nodes}
            return (tuple(values.values()) if name == "__defaults__" else values) or None
        case "__code__":
            rest = [*given.kwonlyargs, given.vararg, given.kwarg]
            return SimpleNamespace(
                co_name=attribute(run, function, "__name__"),
                co_argcount=len(_positional(given)),
                co_posonlyargcount=len(given.posonlyargs),
                co_kwonlyargcount=len(given.kwonlyargs),
                co_varnames=(*_positional(given), *(each.arg for each in rest if each)),
            )
    return UNKNOWN if hasattr(attribute, name) else MISSING


def _positional(parameters: ast.arguments) -> list[str]:
    return [each.arg for each in (*parameters.posonlyargs, *parameters.args)]
