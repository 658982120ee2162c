"""Finds the function that takes a call's arguments, and the names of its parameters."""

from lastcall.deprecations.warnings import classes
from lastcall.deprecations.warnings.attribute_refs import AttributeRef
from lastcall.deprecations.warnings.evaluator import value_of
from lastcall.deprecations.warnings.program import Program
from lastcall.deprecations.warnings.signatures import unwrapped
from lastcall.deprecations.warnings.values import Class, Closure, Partial, Value


def function_of(program: Program, callee: Value) -> tuple[Closure, int] | None:
    """The function that takes a call's arguments, and how many it is handed before them."""
    skipped = 0
    if isinstance(callee, Class):
        class_ = callee
        callee, skipped = value_of(program, lambda run: classes.inherited(run, class_, "__init__")), 1
    elif isinstance(callee, Partial):
        callee, skipped = callee.callee, len(callee.arguments.positional)
    function = unwrapped(callee)
    return (function, skipped) if isinstance(function, Closure) else None


def parameter_names(function: Closure, skipped: int) -> list[str]:
    taken = function.node.args
    return [each.arg for each in (*taken.posonlyargs, *taken.args, *taken.kwonlyargs)][skipped:]


def parameter_name(program: Program, ref: AttributeRef, position: int) -> str | None:
    """The parameter that takes the argument at this position. None if `*args` may take it."""
    function = function_of(program, value_of(program, ref.read))
    names = parameter_names(*function) if function else []
    return names[position] if position < len(names) and function and not function[0].node.args.vararg else None
