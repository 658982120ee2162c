"""Assembles the evaluator."""

from collections.abc import Callable

from lastcall.deprecations.warnings import attributes, calls, expressions, statements
from lastcall.deprecations.warnings.run import AbandonedError, Deprecation, Ended, Names, OutOfStepsError, Run, Warned
from lastcall.deprecations.warnings.values import UNKNOWN, UndecidedError, Value

# Each of these means that the code could not be followed to its end.
GIVING_UP = (AbandonedError, Ended, OutOfStepsError, UndecidedError, RecursionError)


class Evaluator(Run):
    evaluate = expressions.evaluate
    execute = statements.execute
    assign = statements.assign
    call = calls.call
    default = calls.default
    attribute = attributes.attribute
    set_attribute = attributes.set_attribute


def value_of(names: Names, action: Callable[[Run], Value]) -> Value:
    """What the action gives, whatever it warns of."""
    run = Evaluator(names)
    run.is_muted = True
    try:
        return run.current(action(run))
    except GIVING_UP:
        return UNKNOWN
    finally:
        run.undo()


def warning_of(names: Names, action: Callable[[Run], object], *, may_raise: bool = True) -> Deprecation | None:
    """The deprecation that the action is sure to give, unless it raises. Without `may_raise`, it must not."""
    run = Evaluator(names)
    try:
        action(run)
    except Warned as warned:
        return warned.warning if may_raise or not run.possible_raises else None
    except GIVING_UP:
        pass
    finally:
        run.undo()
    return None
