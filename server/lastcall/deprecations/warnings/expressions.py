"""Evaluates expressions as far as their parts are known."""

import ast
from collections.abc import Callable
from functools import partial, reduce

from lastcall.deprecations.warnings import operations, standard
from lastcall.deprecations.warnings.bindings import is_foreign
from lastcall.deprecations.warnings.run import MISSING, Evaluation, Jumped, Raised
from lastcall.deprecations.warnings.values import (
    UNKNOWN,
    Arguments,
    Closure,
    Frame,
    Symbolic,
    UndecidedError,
    Value,
    joined,
    truth,
)

_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


def evaluate(run: Evaluation, node: ast.expr, frame: Frame) -> Value:
    run.step()
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return run.current(variable(run, name, frame))
        case ast.Attribute(owner, name):
            found = run.attribute(evaluate(run, owner, frame), name)
            return run.unknown() if found is MISSING else run.current(found)
        case ast.Call():
            return _call(run, node, frame)
        case ast.Compare():
            return _comparison(run, node, frame)
        case ast.BoolOp(operator, operands):
            return _boolean(run, isinstance(operator, ast.Or), operands, frame)
        case ast.UnaryOp(ast.Not(), operand):
            holds = truth(evaluate(run, operand, frame))
            return Symbolic(bool) if holds is None else not holds
        case ast.UnaryOp(ast.USub(), operand):
            return operations.binary(run, ast.Sub(), 0, evaluate(run, operand, frame))
        case ast.BinOp(left, operator, right):
            return operations.binary(run, operator, evaluate(run, left, frame), evaluate(run, right, frame))
        case ast.IfExp(test, then, otherwise):
            holds = truth(evaluate(run, test, frame))
            if holds is not None:
                return evaluate(run, then if holds else otherwise, frame)
            return _either(run, frame, partial(evaluate, run, then, frame), partial(evaluate, run, otherwise, frame))
        case ast.Subscript(owner, key):
            held = evaluate(run, owner, frame)
            return run.current(operations.method(run, held, "__getitem__", Arguments((evaluate(run, key, frame),))))
        case ast.Slice(lower, upper, step):
            return slice(*(each and evaluate(run, each, frame) for each in (lower, upper, step)))
        case ast.JoinedStr(pieces):
            return operations.method(run, "", "join", Arguments(([evaluate(run, each, frame) for each in pieces],)))
        case ast.FormattedValue(value, conversion):
            return operations.text_of(run, evaluate(run, value, frame), is_quoted=conversion == ord("r"))
        case ast.Tuple(items) | ast.List(items) | ast.Set(items):
            kind = tuple if isinstance(node, ast.Tuple) else list if isinstance(node, ast.List) else set
            given = _arguments(run, items, [], frame)
            return Symbolic(kind) if given.is_open else operations.container(run, kind, list(given.positional))
        case ast.Dict(keys, values):
            return _dictionary(run, keys, values, frame)
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
            return _comprehension(run, node, frame)
        case ast.Lambda():
            return Closure(node, frame, "<lambda>")
        case ast.NamedExpr(target, value):
            frame.variables[target.id] = held = evaluate(run, value, frame)
            return held
        case ast.Await(value):
            return evaluate(run, value, frame)
        case ast.Yield() | ast.YieldFrom():
            # Whether a generator is ever resumed is up to its user.
            frame.returns.append(UNKNOWN)
            raise Jumped
    return run.unknown()


def variable(run: Evaluation, name: str, frame: Frame) -> Value:
    scope: Frame | None = frame
    while scope:
        # A method does not see the variables of its class.
        if scope.owner is None or scope is frame:
            if name in scope.variables:
                return scope.variables[name]
            if scope.owner and scope.declaring:
                found = run.names.member(scope.owner, name, scope.declaring[1])
                if found is not MISSING:
                    return found
        scope = scope.outer
    link = frame.globals.module.summary.imports.get(name)
    if run.stack and link and link.module and name not in frame.globals.declarations:
        imported = f"{link.module}.{link.name}".rstrip(".")
        if is_foreign(frame.globals, imported):
            return standard.named(imported)
    declared, line = frame.declaring or ("", None)
    found = run.names.member(frame.globals, name, line if declared == name and not frame.owner else None)
    return standard.builtin(name, frame) if found is MISSING else found


def _call(run: Evaluation, node: ast.Call, frame: Frame) -> Value:
    callee = evaluate(run, node.func, frame)
    arguments = _arguments(run, node.args, node.keywords, frame)
    frame.line = node.lineno
    if isinstance(callee, Symbolic) and callee.name in standard.NEED_FRAME:
        return standard.NEED_FRAME[callee.name](frame)
    return run.current(run.call(callee, arguments))


def _arguments(run: Evaluation, positional: list[ast.expr], keywords: list[ast.keyword], frame: Frame) -> Arguments:
    arguments = Arguments()
    for node in positional:
        is_starred = isinstance(node, ast.Starred)
        value = evaluate(run, node.value if isinstance(node, ast.Starred) else node, frame)
        items = operations.items(run, value) if is_starred else [value]
        if items is None:
            arguments.more_positional = True
        elif not arguments.more_positional:
            arguments.positional += tuple(items)
    for keyword in keywords:
        value = evaluate(run, keyword.value, frame)
        if keyword.arg:
            arguments.keywords[keyword.arg] = value
        elif isinstance(value, dict) and all(isinstance(key, str) for key in value):
            arguments.keywords |= value
        else:
            arguments.more_keywords = True
    return arguments


def _either(run: Evaluation, frame: Frame, *ways: Callable[[], Value]) -> Value:
    values: list[Value] = []

    def take(way: Callable[[], Value]) -> None:
        values.append(way())

    run.either(frame, *(partial(take, way) for way in ways))
    return reduce(joined, values)


def _boolean(run: Evaluation, stops_at: bool, operands: list[ast.expr], frame: Frame) -> Value:
    for index, operand in enumerate(operands[:-1]):
        value = evaluate(run, operand, frame)
        holds = truth(value)
        if holds is None:
            rest = partial(_boolean, run, stops_at, operands[index + 1 :], frame)
            return _after_unknown(run, stops_at, rest, frame)
        if holds == stops_at:
            return value
    return evaluate(run, operands[-1], frame)


def _after_unknown(run: Evaluation, stops_at: bool, rest: Callable[[], Value], frame: Frame) -> Value:
    """`unknown or True` is true, and `unknown and False` is false, whatever the value."""
    values: list[Value] = []
    run.either(frame, lambda: None, lambda: values.append(rest()))
    return Symbolic(truth=stops_at) if values and truth(values[0]) is stops_at else UNKNOWN


def _comparison(run: Evaluation, node: ast.Compare, frame: Frame) -> Value:
    left, result = evaluate(run, node.left, frame), True
    for operator, comparator in zip(node.ops, node.comparators, strict=True):
        right = evaluate(run, comparator, frame)
        holds = operations.compared(run, operator, left, right)
        if holds is False:
            return False
        left, result = right, result if holds is True else holds
    return result


def _dictionary(run: Evaluation, keys: list[ast.expr | None], values: list[ast.expr], frame: Frame) -> Value:
    pairs: list[Value] = []
    is_known = True
    for key, node in zip(keys, values, strict=True):
        value = evaluate(run, node, frame)
        if key:
            pairs.append((evaluate(run, key, frame), value))
        elif isinstance(value, dict):
            pairs += value.items()
        else:
            is_known = False
    return operations.container(run, dict, pairs) if is_known else Symbolic(dict)


def _comprehension(run: Evaluation, node: _Comprehension, frame: Frame) -> Value:
    kind = dict if isinstance(node, ast.DictComp) else set if isinstance(node, ast.SetComp) else list
    made = ast.Tuple([node.key, node.value]) if isinstance(node, ast.DictComp) else node.elt
    inside = Frame(frame.globals, outer=frame, function=frame.function)
    results = []

    def generate(clauses: list[ast.comprehension], scope: Frame) -> None:
        if not clauses:
            results.append(evaluate(run, made, inside))
            return
        items = operations.items(run, evaluate(run, clauses[0].iter, scope))
        if items is None:
            raise UndecidedError
        for item in items:
            run.assign(clauses[0].target, item, inside)
            if all(_decided(truth(evaluate(run, test, inside))) for test in clauses[0].ifs):
                generate(clauses[1:], inside)

    try:
        generate(node.generators, frame)
    except (UndecidedError, Raised):
        run.unknown()
        return Symbolic(kind)
    return operations.container(run, kind, results)


def _decided(holds: bool | None) -> bool:
    if holds is None:
        raise UndecidedError
    return holds
