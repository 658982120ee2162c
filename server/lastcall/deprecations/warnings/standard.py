"""The builtins and the parts of the standard library that code on the way to a warning uses."""

import ast
import builtins
import collections.abc
import inspect
import math
import numbers
import textwrap
import types
from collections.abc import Callable
from functools import partial

from lastcall.deprecations.warnings import classes, operations, signatures
from lastcall.deprecations.warnings.run import MISSING, Evaluation, Raised
from lastcall.deprecations.warnings.values import (
    CONTAINERS,
    SCALARS,
    UNKNOWN,
    Arguments,
    Class,
    Closure,
    Frame,
    Globals,
    HasAttributes,
    InstanceValue,
    Partial,
    Symbolic,
    Value,
    Wrapper,
    truth,
)

_Model = Callable[[Evaluation, Arguments], Value]

_CLASSES = {name: value for name, value in vars(builtins).items() if isinstance(value, type) and name[0] != "_"}
_ABSTRACT = ("Callable", "Collection", "Hashable", "Iterable", "Iterator", "Mapping", "Sequence", "Set", "Sized")
_KINDS = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL", "KEYWORD_ONLY", "VAR_KEYWORD", "empty")
_CONSTANTS: dict[str, Value] = {
    "math.inf": math.inf,
    "typing.TYPE_CHECKING": False,
    "inspect.Signature.empty": inspect.Signature.empty,
    "inspect._empty": inspect.Signature.empty,
    **{f"builtins.{name}": value for name, value in _CLASSES.items() if name != "super"},
    **{f"types.{name}": value for name, value in vars(types).items() if name.endswith("Type")},
    **{f"inspect.Parameter.{name}": getattr(inspect.Parameter, name) for name in _KINDS},
    **{f"numbers.{name}": getattr(numbers, name) for name in ("Integral", "Number", "Real")},
    **{
        f"{home}.{name}": getattr(collections.abc, name) for name in _ABSTRACT for home in ("collections.abc", "typing")
    },
}


def named(name: str) -> Value:
    """What a dotted name of a module that is not read stands for."""
    name = name.replace("typing_extensions.", "typing.")
    return _CONSTANTS[name] if name in _CONSTANTS else Symbolic(name=name[:200], is_foreign=True)


def builtin(name: str, frame: Frame) -> Value:
    if name in ("__name__", "__package__"):
        return frame.globals.name if name == "__name__" else UNKNOWN
    return named(f"builtins.{name}") if hasattr(builtins, name) else UNKNOWN


def _super(frame: Frame) -> Value:
    method = frame.function
    parameters = [*method.node.args.posonlyargs, *method.node.args.args] if method else []
    if method is None or method.frame.owner is None or not parameters:
        return UNKNOWN
    return Wrapper("super", (method.frame.owner, frame.variables.get(parameters[0].arg, UNKNOWN)))


NEED_FRAME: dict[str, Callable[[Frame], Value]] = {
    "builtins.super": _super,
    "builtins.globals": lambda frame: Wrapper("globals", frame.globals),
    "builtins.locals": lambda frame: dict(frame.variables),
}


def _answer(holds: bool | None) -> Value:
    return Symbolic(bool) if holds is None else holds


def _getattr(run: Evaluation, given: Arguments) -> Value:
    owner, name = given.get(0), given.get(1)
    found = run.attribute(owner, name) if isinstance(name, str) else run.unknown()
    is_of_module = isinstance(owner, Globals) and isinstance(name, str)
    if found is MISSING and len(given.positional) < 3:
        text = f"module {owner.name!r} has no attribute {name!r}" if is_of_module else None
        raise Raised(AttributeError, text, run.stack[-1] if run.stack else None)
    if is_of_module and found is not MISSING and isinstance(found, Symbolic) and not run.names.binds(owner, name):
        return run.unknown()
    return given.get(2) if found is MISSING else found


def _hasattr(run: Evaluation, given: Arguments) -> Value:
    found = _getattr(run, Arguments((given.get(0), given.get(1), Raised)))
    return Symbolic(bool) if isinstance(found, Symbolic) else found is not Raised


def _setattr(run: Evaluation, given: Arguments) -> None:
    if isinstance(name := given.get(1), str):
        run.set_attribute(given.get(0), name, given.get(2))
    else:
        run.forget(given.positional[:1])


def _length(run: Evaluation, given: Arguments) -> Value:
    value = run.current(given.get(0))
    return len(value) if isinstance(value, (str, bytes, *CONTAINERS)) else Symbolic(int)


def _callable(_run: Evaluation, given: Arguments) -> Value:
    value = given.get(0)
    if isinstance(value, (*SCALARS, *CONTAINERS)):
        return False
    is_code = isinstance(value, Closure | Class | Partial | type)
    return True if is_code or (isinstance(value, Symbolic) and value.kind is types.FunctionType) else Symbolic(bool)


def _quantifier(stops_at: bool, run: Evaluation, given: Arguments) -> Value:
    """`any`, which stops at True, or `all`."""
    items = operations.items(run, given.get(0))
    truths = [None] if items is None else [truth(run.current(each)) for each in items]
    return stops_at if stops_at in truths else Symbolic(bool) if None in truths else not stops_at


def _next(run: Evaluation, given: Arguments) -> Value:
    items = given.get(0)
    if not isinstance(items, list):
        return run.unknown()
    first = items[0] if items else given.get(1, default=UNKNOWN)
    # An iterator is kept as a list, which does not know what was taken from it.
    run.forget([items])
    return first


def _map(run: Evaluation, given: Arguments) -> Value:
    items = operations.items(run, given.get(1)) if len(given.positional) == 2 else None
    return run.unknown() if items is None else [run.call(given.get(0), Arguments((each,))) for each in items]


def _update_wrapper(run: Evaluation, given: Arguments) -> Value:
    wrapper, wrapped = given.get(0, "wrapper"), given.get(1, "wrapped")
    if isinstance(wrapper, HasAttributes):
        # The wrapper is as new as the call, so no other path can have seen it.
        wrapper.attributes["__wrapped__"] = wrapped
        for name in ("__name__", "__qualname__", "__module__"):
            found = run.attribute(wrapped, name)
            wrapper.attributes[name] = UNKNOWN if found is MISSING else found
    return wrapper


def _partial(_run: Evaluation, given: Arguments) -> Value:
    rest = Arguments(given.positional[1:], given.keywords, given.more_positional, given.more_keywords)
    return Partial(given.get(0), rest)


def _property(_run: Evaluation, given: Arguments) -> Value:
    return Wrapper("property", given.get(0, "fget"), attributes={"fset": given.get(1, "fset")})


def _accessor(_run: Evaluation, given: Arguments) -> Value:
    """`@name.setter` and its like."""
    old, role, function = given.get(0), given.get(1), given.get(2)
    return Wrapper(old.kind, function if role == "fget" else old.inner, attributes=old.attributes | {role: function})


def _method(run: Evaluation, given: Arguments) -> Value:
    rest = Arguments(given.positional[2:], given.keywords, given.more_positional, given.more_keywords)
    return operations.method(run, given.get(0), given.get(1), rest)


def _exception_init(run: Evaluation, given: Arguments) -> None:
    if isinstance(instance := given.get(0), InstanceValue):
        run.store(instance, "args", UNKNOWN if given.more_positional else given.positional[1:])


def _exception_str(run: Evaluation, given: Arguments) -> Value:
    held = run.attribute(given.get(0), "args")
    return operations.text_of(run, held[0]) if isinstance(held, tuple) and held else Symbolic(str)


def _import_module(run: Evaluation, given: Arguments) -> Value:
    name, package = given.get(0, "name"), given.get(1, "package")
    if not isinstance(name, str) or not run.stack:
        return run.unknown()
    importer = run.stack[-1].globals
    if name.startswith(".") and isinstance(package, str) and package != importer.name:
        name = package + name
    return run.names.module(importer, name)


def _is_a(target: type) -> _Model:
    return lambda run, given: _answer(classes.is_instance(run, given.get(0), target))


def _is_async(_run: Evaluation, given: Arguments) -> Value:
    function = given.get(0)
    return isinstance(function.node, ast.AsyncFunctionDef) if isinstance(function, Closure) else Symbolic(bool)


def _native(function: Callable[..., Value]) -> _Model:
    def model(run: Evaluation, given: Arguments) -> Value:
        # A key function would be called behind the evaluator's back.
        is_plain = function is dict or "key" not in given.keywords
        result = operations.native(run, function, given) if is_plain else run.unknown()
        return Symbolic(function) if result is UNKNOWN and function in (*CONTAINERS, int, float) else result

    return model


def _reworded(run: Evaluation, given: Arguments) -> Value:
    text = given.get(0)
    return (
        operations.native(run, textwrap.dedent, Arguments((str(text),)))
        if isinstance(text, str | Symbolic)
        else UNKNOWN
    )


_PURE = (abs, dict, enumerate, float, frozenset, int, list, max, min, reversed, set, sum, tuple, zip)
MODELS: dict[str, _Model] = {
    **{f"builtins.{function.__name__}": _native(function) for function in _PURE},
    "accessor": _accessor,
    "method": _method,
    "builtins.BaseException.__init__": _exception_init,
    "builtins.BaseException.__str__": _exception_str,
    "builtins.all": partial(_quantifier, False),
    "builtins.any": partial(_quantifier, True),
    "builtins.bool": lambda _, given: _answer(truth(given.get(0))),
    "builtins.callable": _callable,
    "builtins.classmethod": lambda _, given: Wrapper("classmethod", given.get(0)),
    "builtins.getattr": _getattr,
    "builtins.hasattr": _hasattr,
    "builtins.isinstance": lambda run, given: _answer(classes.is_instance(run, given.get(0), given.get(1))),
    "builtins.issubclass": lambda run, given: _answer(classes.is_subclass(run, given.get(0), given.get(1))),
    "builtins.iter": lambda run, given: _native(list)(run, Arguments((given.get(0),))),
    "builtins.len": _length,
    "builtins.map": _map,
    "builtins.next": _next,
    "builtins.object": lambda run, _: InstanceValue(object, is_new=True, is_local=bool(run.stack)),
    "builtins.object.__init__": lambda *_: None,
    "builtins.property": _property,
    "builtins.repr": lambda run, given: operations.text_of(run, given.get(0), is_quoted=True),
    "builtins.setattr": _setattr,
    "builtins.sorted": operations.ordered,
    "builtins.staticmethod": lambda _, given: Wrapper("staticmethod", given.get(0)),
    "builtins.str": lambda run, given: operations.text_of(run, given.get(0, default="")),
    "builtins.type": lambda run, given: classes.class_of(run, given.get(0)) if len(given.values) == 1 else UNKNOWN,
    "builtins.vars": lambda run, given: (
        run.attribute(given.get(0), "__dict__") if isinstance(given.get(0), Globals) else run.unknown()
    ),
    "asyncio.iscoroutinefunction": _is_async,
    "collections.OrderedDict": _native(dict),
    "functools.partial": _partial,
    "functools.update_wrapper": _update_wrapper,
    "functools.wraps": lambda _, given: Partial(
        named("functools.update_wrapper"), Arguments((), {"wrapped": given.get(0)})
    ),
    "importlib.import_module": _import_module,
    "inspect.cleandoc": _reworded,
    "inspect.getfullargspec": lambda run, given: signatures.argument_spec(run, given.get(0)),
    "inspect.isclass": _is_a(type),
    "inspect.iscoroutinefunction": _is_async,
    "inspect.isfunction": _is_a(types.FunctionType),
    "inspect.ismethod": _is_a(types.MethodType),
    "inspect.isroutine": _is_a(types.FunctionType),
    "inspect.signature": lambda run, given: signatures.signature(run, given.get(0)),
    "inspect.unwrap": lambda _, given: signatures.unwrapped(given.get(0)),
    "textwrap.dedent": _reworded,
    "types.MappingProxyType": lambda _, given: given.get(0),
    "typing.cast": lambda _, given: given.get(1),
}
