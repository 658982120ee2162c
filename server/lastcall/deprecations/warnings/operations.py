"""Operators and methods of strings, numbers and containers. Python's own do the work, on data of bounded size."""

import ast
import inspect
import operator
import re
import string
from collections.abc import Callable, ItemsView, Iterator, KeysView, ValuesView
from types import MappingProxyType

from lastcall.deprecations.warnings.run import MAX_SIZE, MISSING, Evaluation, Raised
from lastcall.deprecations.warnings.values import (
    CONTAINERS,
    GUESS,
    HOLE,
    MUTABLE,
    SCALARS,
    UNKNOWN,
    Arguments,
    Closure,
    HasAttributes,
    InstanceValue,
    Symbolic,
    UndecidedError,
    Value,
    Wrapper,
    as_text,
    is_same,
)

# No multiplication, power or shift: they make large values out of small ones.
_OPERATORS: dict[type, Callable[..., Value]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mod: operator.mod,
    ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, whole: item in whole,
    ast.NotIn: lambda item, whole: item not in whole,
}
_CHANGING = frozenset(
    {"__delitem__", "__setitem__", "add", "append", "clear", "discard", "extend", "insert", "pop", "popitem"}
    | {"difference_update", "intersection_update", "remove", "reverse", "setdefault", "sort", "update"}
)
# These keep the sense of a text that is only partly known.
_REWORDING = frozenset({"capitalize", "lstrip", "replace", "rstrip", "strip"})
_READING = frozenset(
    {"__getitem__", "copy", "count", "difference", "get", "index", "intersection", "isdisjoint", "issubset"}
    | {"issuperset", "items", "keys", "union", "values", "endswith", "find", "isdigit", "join", "lower", "partition"}
    | {"removeprefix", "removesuffix", "rpartition", "rsplit", "split", "splitlines", "startswith", "title", "upper"}
    | {"apply_defaults", "bind", "bind_partial"}
)
# These look at their first argument alone.
_BY_KEY = frozenset({"__delitem__", "__getitem__", "__setitem__", "get", "items", "keys", "pop", "values"})
METHODS = _CHANGING | _REWORDING | _READING | {"format"}
# The classes of `inspect` that hold a function's signature. They are plain data too.
SIGNATURE_PARTS = (inspect.Signature, inspect.Parameter, inspect.BoundArguments, inspect.FullArgSpec)
_WIDE_FIELD = re.compile(r"%(?:\([^)]*\))?[-#0 +.\d]*(?:\*|\d{3})")


def native(
    run: Evaluation, function: Callable[..., Value], arguments: Arguments, examined: tuple[Value, ...] | None = None
) -> Value:
    """Call one of Python's own functions. The result is unknown if it depends on an unknown part of an argument.

    `examined` are the arguments whose content the function looks at, if it only moves the others about.
    """
    if arguments.is_open:
        return run.unknown()
    try:
        run.weigh(arguments.values if examined is None else examined)
        result = function(*arguments.positional, **arguments.keywords)
        if isinstance(result, Iterator | KeysView | ValuesView | ItemsView):
            result = dict.fromkeys(result) if isinstance(result, KeysView) else list(result)
    except LookupError as error:
        raise Raised(type(error)) from None
    except (UndecidedError, TypeError, ValueError, AttributeError, ArithmeticError, StopIteration):
        return run.unknown()
    if isinstance(result, MappingProxyType):
        return dict(result)
    if isinstance(result, (str, bytes, *CONTAINERS)) and len(result) > MAX_SIZE:
        run.step(len(result) // MAX_SIZE)
        return Symbolic(type(result))
    return as_text(result) if isinstance(result, str) else UNKNOWN if result is NotImplemented else result


def container(run: Evaluation, kind: type, members: list[Value]) -> Value:
    if kind in (list, tuple) and len(members) <= MAX_SIZE:
        return kind(members)
    made = native(run, kind, Arguments((members,)))
    return Symbolic(kind) if isinstance(made, Symbolic) else made


def items(run: Evaluation, value: Value) -> list[Value] | None:
    """What iterating over the value gives. A set is sorted, so that no result depends on the process."""
    if not isinstance(run.current(value), (str, *CONTAINERS)):
        return None
    run.step(len(value) // 16)
    if isinstance(value, set | frozenset):
        return sorted(value, key=lambda each: each if isinstance(each, str) else "")
    return list(value)


def binary(run: Evaluation, sign: ast.operator, left: Value, right: Value) -> Value:
    function = _OPERATORS.get(type(sign))
    if isinstance(sign, ast.Add) and (_is_text(left) or _is_text(right)):
        return method(run, "", "join", Arguments(([text_of(run, left), text_of(run, right)],)))
    if isinstance(sign, ast.Mod) and _is_text(left):
        return _interpolated(run, str(left), right)
    if isinstance(sign, ast.BitOr) and all(isinstance(each, HasAttributes | type | tuple) for each in (left, right)):
        return (left, right)  # a union of classes, for `isinstance`
    if isinstance(sign, ast.Sub | ast.BitAnd):
        # The keys of a dictionary are kept as a dictionary.
        left, right = (set(each) if isinstance(each, dict) else each for each in (left, right))
    if function is None or isinstance(left, bytes):
        return run.unknown()
    return native(run, function, Arguments((left, right)))


def augmented(run: Evaluation, sign: ast.operator, left: Value, right: Value) -> Value:
    if not isinstance(left, MUTABLE):
        return binary(run, sign, left, right)
    if isinstance(sign, ast.Add | ast.BitOr):
        method(run, left, "extend" if isinstance(left, list) else "update", Arguments((right,)))
    else:
        run.forget([left])
    return left


def compared(run: Evaluation, sign: ast.cmpop, left: Value, right: Value) -> Value:
    if isinstance(sign, ast.Is | ast.IsNot):
        same = is_same(left, right)
        return Symbolic(bool) if same is None else same == isinstance(sign, ast.Is)
    if isinstance(right, Wrapper) and right.kind == "globals" and isinstance(left, str):
        is_bound = run.names.binds(right.inner, left)
        return Symbolic(bool) if is_bound is None else is_bound == isinstance(sign, ast.In)
    if isinstance(sign, ast.In | ast.NotIn) and isinstance(right, set | frozenset) and isinstance(left, Symbolic):
        right = list(right)
    is_look_up = isinstance(sign, ast.In | ast.NotIn) and isinstance(run.current(right), dict | set | frozenset)
    return native(run, _OPERATORS[type(sign)], Arguments((left, right)), (left,) if is_look_up else None)


def method(run: Evaluation, owner: Value, name: str, arguments: Arguments) -> Value:
    owner = run.current(owner)
    if _is_text(owner) and name == "format":
        return _formatted(run, str(owner), arguments)
    if isinstance(owner, Symbolic) and name in _REWORDING and owner.text != HOLE:
        owner = str(owner)
    if isinstance(owner, Symbolic) and owner.name == "sys.modules" and name == "__getitem__" and run.stack:
        key = arguments.get(0)
        return run.names.module(run.stack[-1].globals, key) if isinstance(key, str) else run.unknown()
    if isinstance(owner, Wrapper) and owner.kind == "globals" and name in ("__getitem__", "get"):
        key = arguments.get(0)
        found = run.names.member(owner.inner, key) if isinstance(key, str) else MISSING
        return run.unknown() if found is MISSING else found
    if not isinstance(owner, (str, *CONTAINERS, *SIGNATURE_PARTS)) or not hasattr(owner, name):
        return run.unknown()
    if isinstance(owner, str) and name == "join" and (pieces := items(run, arguments.get(0))) is not None:
        arguments = Arguments(([str(each) if isinstance(each, Symbolic) else each for each in pieces],))
    if name == "sort":
        return _sort(run, owner, arguments)
    is_change = name in _CHANGING and isinstance(owner, MUTABLE)
    if name == "pop" and isinstance(owner, dict) and compared(run, ast.In(), arguments.get(0), owner) is False:
        is_change = False
    if is_change and (len(owner) >= MAX_SIZE or not run.may_change(owner)):
        run.forget([owner])
        return run.unknown()
    risks = run.risks
    keys = arguments.positional[:1] if name in _BY_KEY else None
    result = native(run, getattr(type(owner), name), arguments.after(Arguments((owner,))), keys)
    if is_change and run.risks != risks:
        run.forget([owner])
    return result


def _sort(run: Evaluation, owner: list[Value], arguments: Arguments) -> None:
    result = ordered(run, arguments.after(Arguments((owner,))))
    if not isinstance(result, list):
        run.forget([owner])
    elif run.may_change(owner):
        owner[:] = result


def ordered(run: Evaluation, arguments: Arguments) -> Value:
    """What `sorted` gives."""
    keywords = dict(arguments.keywords)
    if isinstance(key := keywords.get("key"), Closure):
        keywords["key"] = lambda item: run.call(key, Arguments((item,)))
    elif key is not None:
        return run.unknown()
    return native(run, sorted, Arguments(arguments.positional, keywords, arguments.is_open))


def text_of(run: Evaluation, value: Value, *, is_quoted: bool = False) -> Value:
    """What `str` or `repr` gives."""
    if isinstance(value, InstanceValue) and value.is_new and not is_quoted:
        text = run.call(run.attribute(value, "__str__"), Arguments())
        return text if _is_text(text) else Symbolic(str)
    if isinstance(value, (*SCALARS, *CONTAINERS, Symbolic)):
        text = native(run, repr if is_quoted else str, Arguments((value,)))
        return text if _is_text(text) else Symbolic(str)
    return Symbolic(str)


def defaults_of(parameters: ast.arguments) -> dict[str, ast.expr]:
    positional = (*parameters.posonlyargs, *parameters.args)
    pairs = [
        *zip(reversed(positional), reversed(parameters.defaults), strict=False),
        *zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True),
    ]
    return {parameter.arg: default for parameter, default in pairs if default}


def _is_text(value: Value) -> bool:
    return isinstance(value, str) or (isinstance(value, Symbolic) and value.kind is str)


def _interpolated(run: Evaluation, template: str, values: Value) -> Value:
    result = UNKNOWN if _WIDE_FIELD.search(template) else native(run, operator.mod, Arguments((template, values)))
    return result if _is_text(result) else as_text(re.sub(r"%(?:\(\w+\))?[srd]", HOLE, template) + GUESS)


def _formatted(run: Evaluation, template: str, arguments: Arguments) -> Value:
    """What `str.format` gives, without its padding."""
    pieces: list[Value] = []
    try:
        fields = list(string.Formatter().parse(template))
    except ValueError:
        return run.unknown()
    run.step(len(fields))
    for position, (literal, field, _, conversion) in enumerate(fields):
        pieces.append(literal)
        if field is not None:
            first, *members = field.split(".")
            index = int(first[:3]) if first.isdecimal() else MAX_SIZE if first else position
            value = arguments.get(index, first, UNKNOWN)
            for member in members:
                value = run.attribute(value, member)
            pieces.append(text_of(run, value, is_quoted=conversion == "r"))
    return method(run, "", "join", Arguments((pieces,)))
