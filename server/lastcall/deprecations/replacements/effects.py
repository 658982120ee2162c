"""Describes what a call of a Python function does apart from warning, so that two calls can be compared.

The function's statements are evaluated as far as the arguments decide them. Each one that is left is noted with the
values that it reads. Two calls that leave the same statements with the same values do the same.
"""

import ast
from collections.abc import Callable, Hashable, Iterator, Sequence

from lastcall.deprecations.replacements.definitions import only_warns
from lastcall.deprecations.warnings import statements
from lastcall.deprecations.warnings.callees import function_of
from lastcall.deprecations.warnings.evaluator import GIVING_UP, Evaluator
from lastcall.deprecations.warnings.program import Program
from lastcall.deprecations.warnings.syntax import Definition, assigned_names, dotted
from lastcall.deprecations.warnings.values import (
    SCALARS,
    Arguments,
    Class,
    Closure,
    Frame,
    InstanceValue,
    Symbolic,
    Value,
    truth,
)
from lastcall.syntax.deprecation_words import is_about_warnings

# A statement's line, and the values of the variables that it reads.
Effect = tuple[int, tuple[tuple[str, Hashable], ...]]
# How many functions may hand `**kwargs` on to another.
_MAX_DELEGATIONS = 5


def effects_of(program: Program, callee: Value, arguments: Arguments) -> list[Effect] | None:
    """None if the call cannot be followed, or reaches a body that reads nothing, as an abstract method's does."""
    run = _EffectEvaluator(program)
    run.is_muted = True
    try:
        frame = run.frame_of(callee, lambda: run.call(callee, arguments))
        effects = list(run.effects(frame, 0)) if frame else []
    except GIVING_UP:
        return None
    finally:
        run.undo()
    return effects if any(reads for _, reads in effects) else None


def identity(value: Value) -> Hashable:
    """What two values share if they are the same."""
    if isinstance(value, SCALARS):
        return type(value).__name__, value
    if isinstance(value, dict):
        return frozenset((identity(key), identity(each)) for key, each in value.items())
    if isinstance(value, tuple | list):
        return type(value), *map(identity, value)
    if isinstance(value, InstanceValue) and value.is_new and isinstance(value.of, Class):
        # Each call of a class makes its own `self`.
        return InstanceValue, id(value.of)
    return (value.name, value.text) if isinstance(value, Symbolic) and not value.is_given else id(value)


class _EnteredError(Exception):
    def __init__(self, frame: Frame | None) -> None:
        self.frame = frame


class _EffectEvaluator(Evaluator):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._program = program
        self._awaited: Closure | None = None

    def execute(self, body: Sequence[ast.stmt], frame: Frame) -> None:
        if self._awaited and frame.function is self._awaited:
            raise _EnteredError(None if self.conditional_depth else frame)
        statements.execute(self, body, frame)

    def frame_of(self, callee: Value, call: Callable[[], object]) -> Frame | None:
        """The variables with which the callee's body starts, after all its decorators have had their turn."""
        found = function_of(self._program, callee)
        self._awaited = found[0] if found else None
        try:
            call()
        except _EnteredError as entered:
            return entered.frame
        finally:
            self._awaited = None
        return None

    def effects(self, frame: Frame, depth: int) -> Iterator[Effect]:
        assert frame.function
        pending = list(frame.function.node.body) if isinstance(frame.function.node, Definition) else []
        while pending:
            statement = pending.pop(0)
            if only_warns(statement) and not isinstance(statement, ast.If | ast.Import | ast.ImportFrom):
                continue
            if isinstance(statement, ast.If) and (holds := truth(self.evaluate(statement.test, frame))) is not None:
                pending[:0] = statement.body if holds else statement.orelse
            elif _only_moves_values(statement):
                self._move_values(statement, frame)
            elif not only_warns(statement):
                yield from self._left(statement, frame, depth)
                if isinstance(statement, ast.Return | ast.Raise):
                    return

    def _move_values(self, statement: ast.stmt, frame: Frame) -> None:
        effect = _effect(statement, frame)
        statements.execute(self, [statement], frame)
        for name in assigned_names([statement]):
            held = frame.variables.get(name)
            if isinstance(held, Symbolic) and not held.is_given and not held.name:
                # The value is not known, but what it was made from is.
                frame.variables[name] = Symbolic(text=str(hash(effect)))

    def _left(self, statement: ast.stmt, frame: Frame, depth: int) -> Iterator[Effect]:
        """The effect of a statement that is not evaluated. If it hands `**kwargs` on, those of its callee follow."""
        call = statement.value if isinstance(statement, ast.Expr | ast.Return | ast.Assign) else None
        passed = [each.value for each in call.keywords if each.arg is None] if isinstance(call, ast.Call) else []
        inner = None
        if isinstance(call, ast.Call) and passed and isinstance(passed[0], ast.Name) and depth < _MAX_DELEGATIONS:
            inner = self.frame_of(self.evaluate(call.func, frame), lambda: self.evaluate(call, frame))
        yield _effect(statement, frame, passed[0] if inner else None)
        if inner:
            yield from self.effects(inner, depth + 1)
        read = {each.id for each in ast.walk(statement) if isinstance(each, ast.Name)}
        self.forget(value for name, value in frame.variables.items() if name in read)
        frame.variables |= {name: Symbolic(text=str(statement.lineno)) for name in assigned_names([statement])}


def _effect(statement: ast.stmt, frame: Frame, skipped: ast.expr | None = None) -> Effect:
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    nodes = (each for each in ast.walk(statement) if each is not skipped and each not in targets)
    read = {each.id for each in nodes if isinstance(each, ast.Name)}
    names = frame.variables.keys() if read & {"locals", "vars"} else frame.variables.keys() & read
    return statement.lineno, tuple((name, identity(frame.variables[name])) for name in sorted(names))


def _only_moves_values(statement: ast.stmt) -> bool:
    """Whether the statement only sets variables, with no call but one that takes a keyword or warns."""
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return True
    if isinstance(statement, ast.Assign):
        if not all(isinstance(each, ast.Name) for each in statement.targets):
            return False
    elif not isinstance(statement, ast.Expr):
        return False
    for node in ast.walk(statement):
        match node:
            case ast.Call(ast.Attribute(ast.Name(), "pop" | "get"), [ast.Constant(str()), *_]):
                pass
            case ast.Call(ast.Attribute(ast.Constant(str()), "format")):
                pass
            case ast.Call(callee) if is_about_warnings(dotted(callee)):
                pass
            case ast.Call() | ast.Await() | ast.Yield() | ast.YieldFrom():
                return False
    return True
