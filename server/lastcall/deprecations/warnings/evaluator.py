"""Runs an action in a fresh evaluation, and returns its value, its warning or its error."""

from collections.abc import Callable

from lastcall import give_ups
from lastcall.deprecations.warnings import attributes, calls, expressions, statements
from lastcall.deprecations.warnings.run import (
    EarlyReturnError,
    Ended,
    Evaluation,
    IssuedWarning,
    Namespaces,
    OutOfStepsError,
    Raised,
    Warned,
)
from lastcall.deprecations.warnings.values import UNKNOWN, UndecidedError, Value

# Each of these means that the code could not be followed to its end. A `RecursionError` is a fault, and is not caught.
GIVING_UP = (EarlyReturnError, Ended, OutOfStepsError, UndecidedError)


class Evaluator(Evaluation):
    evaluate = expressions.evaluate
    execute = statements.execute
    assign = statements.assign
    call = calls.call
    default = calls.default
    attribute = attributes.attribute
    set_attribute = attributes.set_attribute


def value_of(names: Namespaces, action: Callable[[Evaluation], Value]) -> Value:
    """What the action gives, whatever it warns of."""
    run = Evaluator(names)
    run.is_muted = True
    try:
        return run.current(action(run))
    except GIVING_UP as error:
        note_give_up(error)
        return UNKNOWN
    finally:
        run.undo()


def warning_of(
    names: Namespaces, action: Callable[[Evaluation], object], *, may_raise: bool = True
) -> IssuedWarning | None:
    """The deprecation that the action is sure to give, unless it raises. Without `may_raise`, it must not."""
    run = Evaluator(names)
    try:
        action(run)
    except Warned as warned:
        return warned.warning if may_raise or not run.possible_raises else None
    except GIVING_UP as error:
        note_give_up(error)
    finally:
        run.undo()
    return None


def error_of(names: Namespaces, action: Callable[[Evaluation], object]) -> Raised | None:
    """The `raise` statement that ends the action, if every path through it ends in one."""
    run = Evaluator(names)
    run.is_muted = run.explains_errors = True
    try:
        action(run)
    except Raised as raised:
        return raised if raised.text is not None else None
    except GIVING_UP as error:
        note_give_up(error)
    finally:
        run.undo()
    return None


def note_give_up(error: Exception) -> None:
    """Count an evaluation that could not go on. One whose path has ended is complete."""
    if isinstance(error, OutOfStepsError | UndecidedError):
        give_ups.note(str(error))
