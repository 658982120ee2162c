"""Follows the flow of control through statements."""

import ast
import re
from collections.abc import Sequence
from functools import partial, reduce

from lastcall.deprecations.warnings import classes, operations
from lastcall.deprecations.warnings.run import MISSING, EarlyReturnError, Ended, Evaluation, Jumped, Raised, Variables
from lastcall.deprecations.warnings.syntax import Definition, assigned_names, dotted
from lastcall.deprecations.warnings.values import (
    HOLE,
    UNKNOWN,
    Arguments,
    Class,
    Closure,
    Frame,
    HasAttributes,
    InstanceValue,
    Symbolic,
    Value,
    Wrapper,
    joined,
    truth,
)
from lastcall.syntax.deprecation_words import says_deprecated
from lastcall.syntax.python import conventions

_ACCESSORS = ("setter", "getter", "deleter")


def execute(run: Evaluation, body: Sequence[ast.stmt], frame: Frame) -> None:
    for node in body:
        run.step()
        if frame.returns and (frame.is_entry or isinstance(reduce(joined, frame.returns), Symbolic)):
            raise EarlyReturnError
        frame.line = node.lineno
        _statement(run, node, frame)


def _statement(run: Evaluation, node: ast.stmt, frame: Frame) -> None:
    match node:
        case ast.Expr(value):
            run.evaluate(value, frame)
        case ast.Assign(targets, value):
            held = run.evaluate(value, frame)
            for target in targets:
                assign(run, target, held, frame)
        case ast.If(test, body, orelse):
            holds = truth(run.evaluate(test, frame))
            if holds is None:
                run.either(frame, partial(execute, run, body, frame), partial(execute, run, orelse, frame))
            else:
                execute(run, body if holds else orelse, frame)
        case ast.Return(value):
            frame.returns.append(value and run.evaluate(value, frame))
            raise Jumped
        case ast.AnnAssign(target, _, value) if value:
            assign(run, target, run.evaluate(value, frame), frame)
        case ast.AugAssign(target, operator, value):
            held = run.evaluate(target, frame)
            assign(run, target, operations.augmented(run, operator, held, run.evaluate(value, frame)), frame)
        case ast.Raise(raised):
            _raise(run, raised, frame)
        case ast.For() | ast.AsyncFor() | ast.While():
            _loop(run, node, frame)
        case ast.Break() | ast.Continue() if frame.loops:
            frame.loops[-1][isinstance(node, ast.Continue)].append(frame.variables)
            raise Jumped
        case ast.Try() | ast.TryStar():
            _try(run, node, frame)
        case ast.With() | ast.AsyncWith():
            _with(run, node, frame)
        case ast.Match(ref, cases):
            _match(run, run.evaluate(ref, frame), cases, frame)
        case ast.Import() | ast.ImportFrom():
            _import(run, node, frame)
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            frame.variables[node.name] = decorated(run, node, _local_definition(run, node, frame), frame)
        case ast.Delete(targets):
            for target in targets:
                if isinstance(target, ast.Subscript):
                    owner, key = run.evaluate(target.value, frame), run.evaluate(target.slice, frame)
                    operations.method(run, owner, "__delitem__", Arguments((key,)))


def assign(run: Evaluation, target: ast.expr, value: Value, frame: Frame) -> None:
    match target:
        case ast.Name(name):
            frame.variables[name] = value
        case ast.Attribute(owner, name):
            run.set_attribute(run.evaluate(owner, frame), name, value)
        case ast.Subscript(owner, key):
            held = run.evaluate(owner, frame)
            operations.method(run, held, "__setitem__", Arguments((run.evaluate(key, frame), value)))
        case ast.Starred(inner):
            assign(run, inner, value, frame)
        case ast.Tuple(targets) | ast.List(targets):
            items = operations.items(run, value)
            star = next((index for index, each in enumerate(targets) if isinstance(each, ast.Starred)), None)
            if items is not None and star is not None:
                end = len(items) - (len(targets) - star - 1)
                items = [*items[:star], items[star:end], *items[end:]]
            if items is None or len(items) != len(targets):
                items = [run.unknown()] * len(targets)
            for inner, item in zip(targets, items, strict=True):
                assign(run, inner, item, frame)


def decorated(run: Evaluation, node: Definition | ast.ClassDef, value: Value, frame: Frame) -> Value:
    """The value after its decorators. One that cannot warn, or cannot be followed, is taken to change nothing."""
    for decorator in reversed(node.decorator_list):
        name = dotted(decorator)
        last = name.rpartition(".")[2]
        head = decorator.func if isinstance(decorator, ast.Call) else decorator
        if last in ("classmethod", "staticmethod"):
            value = Wrapper(last, value)
        elif conventions.PROPERTY_DECORATOR.matches(last) and not says_deprecated(last):
            kind = "classproperty" if "class" in last.lower() else "property"
            is_marked = isinstance(value, Wrapper) and value.kind in ("classmethod", "staticmethod")
            value = Wrapper(kind, value.inner if is_marked else value)
        elif conventions.DECORATOR_MAKER.matches(last) and isinstance(value, Closure):
            value = Wrapper("decorator", value)
        elif last in ("wraps", *_ACCESSORS) or run.names.may_warn(run.evaluate(head, frame)):
            result = run.call(run.evaluate(decorator, frame), Arguments((value,)))
            value = result if isinstance(result, HasAttributes) else value
    return value


def _local_definition(run: Evaluation, node: Definition | ast.ClassDef, frame: Frame) -> Value:
    if isinstance(node, ast.ClassDef):
        class_ = Class(node.name, frame.globals.module, {}, frame, node)
        inside = Frame(frame.globals, outer=frame, owner=class_)
        execute(run, node.body, inside)
        class_.attributes = inside.variables
        return class_
    function = Closure(node, frame, node.name)
    # The variables that the defaults read may change before the first call.
    for name, default in operations.defaults_of(node.args).items():
        run.default(function, name, default)
    return function


def _raise(run: Evaluation, raised: ast.expr | None, frame: Frame) -> None:
    class_ = run.evaluate(raised.func if isinstance(raised, ast.Call) else raised, frame) if raised else UNKNOWN
    text = None
    if run.explains_errors:
        given = raised.args[:1] if isinstance(raised, ast.Call) else []
        text = str(operations.text_of(run, run.evaluate(given[0], frame))) if given else HOLE
    if class_ is NotImplementedError and "removed" not in (text or ""):
        # The method is abstract, and the one that runs is out of sight.
        frame.returns.append(run.unknown())
        raise Jumped
    raise Raised(class_.of if isinstance(class_, InstanceValue) else class_, text, frame)


def _loop(run: Evaluation, node: ast.For | ast.AsyncFor | ast.While, frame: Frame) -> None:
    items = None if isinstance(node, ast.While) else operations.items(run, run.evaluate(node.iter, frame))
    breaks: list[Variables] = []

    def one_round(item: Value) -> None:
        continues: list[Variables] = []
        if not isinstance(node, ast.While):
            assign(run, node.target, item, frame)
        frame.loops.append((breaks, continues))
        try:
            outcome = run.attempt(frame, frame.variables, partial(execute, run, node.body, frame))
        finally:
            frame.loops.pop()
        # A jump that was only a `continue` has ended where it was meant to.
        is_settled = isinstance(outcome, Jumped) and continues and not breaks and not frame.returns
        run.merge(frame, [*continues] if is_settled else [outcome, *continues])

    def all_rounds() -> None:
        if items is None:
            frame.variables |= dict.fromkeys(assigned_names(node.body), UNKNOWN)
            run.either(frame, lambda: None, partial(one_round, UNKNOWN))
        for item in items or ():
            one_round(item)
        execute(run, node.orelse, frame)

    outcome = run.attempt(frame, frame.variables, all_rounds)
    is_settled = isinstance(outcome, Jumped) and breaks and not frame.returns
    run.merge(frame, [*breaks] if is_settled else [outcome, *breaks])


def _try(run: Evaluation, node: ast.Try | ast.TryStar, frame: Frame) -> None:
    before, risks = frame.variables, run.risks
    outcome = run.attempt(frame, before, partial(execute, run, node.body, frame))
    is_risky, reached = run.risks != risks, frame.variables
    if not isinstance(outcome, Ended):
        outcome = run.attempt(frame, outcome, partial(execute, run, node.orelse, frame))
    outcomes = [outcome]
    for handler in node.handlers:
        handle = partial(_handle, run, handler, frame)
        catches = _catches(run, handler, outcome, frame) if isinstance(outcome, Raised) else False
        if catches and not is_risky:
            outcomes = [run.attempt(frame, reached, handle)]
            break
        if is_risky or catches is None:
            outcomes.append(
                run.conditionally(frame, before | dict.fromkeys(assigned_names(node.body), UNKNOWN), handle)
            )
    run.merge(frame, outcomes)
    execute(run, node.finalbody, frame)


def _catches(run: Evaluation, handler: ast.ExceptHandler, raised: Raised, frame: Frame) -> bool | None:
    return classes.is_subclass(run, raised.class_, run.evaluate(handler.type, frame)) if handler.type else True


def _handle(run: Evaluation, handler: ast.ExceptHandler, frame: Frame) -> None:
    frame.variables[handler.name or ""] = UNKNOWN
    execute(run, handler.body, frame)


def _with(run: Evaluation, node: ast.With | ast.AsyncWith, frame: Frame) -> None:
    names = " ".join(dotted(item.context_expr) for item in node.items)
    for item in node.items:
        run.evaluate(item.context_expr, frame)
        if item.optional_vars:
            assign(run, item.optional_vars, UNKNOWN, frame)
    muted, frame.mutes = frame.mutes, frame.mutes or conventions.CATCHES_WARNINGS.matches(names)
    try:
        if re.search(r"suppress\b", names):
            run.either(frame, lambda: None, partial(execute, run, node.body, frame))
        else:
            execute(run, node.body, frame)
    finally:
        frame.mutes = muted


def _match(run: Evaluation, ref: Value, cases: list[ast.match_case], frame: Frame) -> None:
    if not cases:
        return
    case, rest = cases[0], partial(_match, run, ref, cases[1:], frame)
    frame.variables |= dict.fromkeys(assigned_names([case.pattern]), UNKNOWN)
    fits = _fits(run, ref, case.pattern, frame)
    if fits is not False and case.guard:
        holds = truth(run.evaluate(case.guard, frame))
        fits = holds if fits or holds is False else None
    if fits is None:
        run.either(frame, partial(execute, run, case.body, frame), rest)
    elif fits:
        execute(run, case.body, frame)
    else:
        rest()


def _fits(run: Evaluation, ref: Value, pattern: ast.pattern, frame: Frame) -> bool | None:
    match pattern:
        case ast.MatchAs(None):
            return True
        case ast.MatchValue(value):
            return truth(operations.compared(run, ast.Eq(), ref, run.evaluate(value, frame)))
        case ast.MatchSingleton(constant):
            return truth(operations.compared(run, ast.Is(), ref, constant))
        case ast.MatchClass(class_, [], []):
            return classes.is_instance(run, ref, run.evaluate(class_, frame))
        case ast.MatchOr(options):
            return classes.any_of(_fits(run, ref, each, frame) for each in options)
    return None


def _import(run: Evaluation, node: ast.Import | ast.ImportFrom, frame: Frame) -> None:
    for alias in node.names:
        first = alias.name.partition(".")[0]
        if isinstance(node, ast.Import):
            value = run.names.module(frame.globals, alias.name if alias.asname else first)
        else:
            value = run.attribute(run.names.module(frame.globals, "." * node.level + (node.module or "")), alias.name)
        if isinstance(value, Symbolic):
            run.unknown()
        frame.variables[alias.asname or first] = UNKNOWN if value is MISSING else value
