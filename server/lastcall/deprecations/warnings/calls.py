"""Follows a call into the function, class or wrapper that it reaches."""

import ast
import math
from functools import reduce

from lastcall.deprecations.warnings import classes, operations, signatures, standard, warning
from lastcall.deprecations.warnings.bindings import ABOUT_WARNING
from lastcall.deprecations.warnings.run import MISSING, AbandonedError, Jumped, OutOfStepsError, Raised, Run, Warned
from lastcall.deprecations.warnings.values import (
    GUESS,
    UNKNOWN,
    Arguments,
    Class,
    Frame,
    Function,
    Instance,
    Partial,
    Unknown,
    Value,
    Wrapper,
    joined,
)

MAX_CALL_DEPTH = 12
# What a function that cannot warn may spend, with all that it calls, on working out its result.
MAX_HELPER_STEPS = 150
# The result of a longer function is not worked out.
MAX_HELPER_LINES = 40
_PEP_702 = ("warnings.deprecated", "typing.deprecated")
# A shorter argument of an unknown function is not taken for the sentence that it returns.
_SHORTEST_SENTENCE = 20


def call(run: Run, callee: Value, arguments: Arguments) -> Value:
    run.step()
    if isinstance(callee, Function):
        return _function(run, callee, arguments)
    if isinstance(callee, Partial):
        return call(run, callee.callee, arguments.after(callee.arguments))
    if isinstance(callee, Wrapper):
        return _wrapper(run, callee, arguments)
    if isinstance(callee, Class) or (isinstance(callee, type) and issubclass(callee, BaseException)):
        return _construct(run, callee, arguments)
    if isinstance(callee, Instance) and isinstance(method := classes.inherited(run, callee.of, "__call__"), Function):
        return call(run, method, arguments.after(Arguments((callee,))))
    name = f"builtins.{callee.__name__}" if isinstance(callee, type) else getattr(callee, "name", "")
    if name in ("warnings.warn", "warnings.warn_explicit"):
        return warning.warn(run, arguments)
    if name in _PEP_702:
        return Wrapper("deprecates", arguments)
    if name in standard.MODELS:
        return standard.MODELS[name](run, arguments)
    return _unseen(run, arguments)


def default(run: Run, function: Function, name: str, node: ast.expr) -> Value:
    if name not in function.defaults:
        function.defaults[name] = run.evaluate(node, function.frame)
    return function.defaults[name]


def parameters(run: Run, function: Function, arguments: Arguments) -> dict[str, Value] | None:
    """The value of each parameter, or None if the function does not take these arguments."""
    taken = function.node.args
    positional = [each.arg for each in (*taken.posonlyargs, *taken.args)]
    by_name = {each.arg for each in (*taken.args, *taken.kwonlyargs)}
    bound = dict(zip(positional, arguments.positional, strict=False))
    rest = arguments.positional[len(positional) :]
    extra = {name: value for name, value in arguments.keywords.items() if name not in by_name}
    if (rest and not taken.vararg) or (extra and not taken.kwarg) or by_name & bound.keys() & arguments.keywords.keys():
        return None
    bound |= {name: value for name, value in arguments.keywords.items() if name in by_name}
    defaults = operations.defaults_of(taken)
    for name in (*positional, *(each.arg for each in taken.kwonlyargs)):
        if name in bound:
            continue
        if (arguments.more_positional and name in positional) or (arguments.more_keywords and name in by_name):
            bound[name] = UNKNOWN
        elif name in defaults:
            bound[name] = run.default(function, name, defaults[name])
        else:
            return None
    if taken.vararg:
        bound[taken.vararg.arg] = Unknown(tuple) if arguments.more_positional else rest
    if taken.kwarg:
        bound[taken.kwarg.arg] = Unknown(dict) if arguments.more_keywords else extra
    return bound


def _function(run: Run, function: Function, arguments: Arguments) -> Value:
    is_recursive = sum(frame.function is function for frame in run.stack) > 1
    if function.frame.globals.is_stub or is_recursive or len(run.stack) >= MAX_CALL_DEPTH:
        return _unseen(run, arguments)
    if function.name.endswith("getfullargspec"):
        # Libraries keep copies of this function, which read more of a code object than is known here.
        return signatures.argument_spec(run, arguments.get(0))
    is_in_branch = bool(run.stack) and not run.is_muted and run.doubt > run.stack[-1].doubt
    if is_in_branch and (_is_long(function) or not run.names.mentions_deprecation(function)):
        # A branch that may not run matters only if the others warn too, and those that do say so plainly.
        return _unseen(run, arguments)
    if run.stack and not run.is_muted and _is_long(function) and not _serves_the_use(run, function, arguments):
        return _unseen(run, arguments)
    variables = parameters(run, function, arguments)
    if variables is None:
        # A decorator that was passed over may supply the difference.
        return _unseen(run, arguments)
    frame = Frame(function.frame.globals, variables, function.frame, function, given=arguments, doubt=run.doubt)
    may_warn = not run.is_muted and run.names.may_warn(function)
    if not run.stack:
        return _body(run, frame, function, arguments) if may_warn or run.is_muted else _unseen(run, arguments)
    if not may_warn and arguments.values and not any(map(_tells_anything, arguments.values)):
        return _unseen(run, arguments)
    allowance = run.steps_left - MAX_HELPER_STEPS if may_warn or run.is_muted else MAX_HELPER_STEPS
    reserve = max(0, run.steps_left - max(allowance, MAX_HELPER_STEPS))
    run.steps_left -= reserve
    try:
        return _body(run, frame, function, arguments)
    except OutOfStepsError:
        if not reserve:
            raise
        return _unseen(run, arguments)
    finally:
        run.steps_left += reserve


def _serves_the_use(run: Run, function: Function, arguments: Arguments) -> bool:
    """Whether an inner call carries on the user's: by its name, or by taking a literal or an option of the user's."""
    entry = run.stack[0]
    called = signatures.unwrapped(entry.function)
    if not isinstance(called, Function) or called.name.rpartition(".")[2] == function.name.rpartition(".")[2]:
        return True
    if called.frame.function or ABOUT_WARNING.search(function.name):
        return True
    literals = (each for each in entry.given.positional if not isinstance(each, Unknown | Instance))
    shown = {id(each) for each in (*literals, *entry.given.keywords.values())}
    return any(id(each) in shown or isinstance(each, dict) for each in arguments.values)


def _tells_anything(value: Value) -> bool:
    if isinstance(value, Unknown):
        return value.is_given or value.kind is str or bool(value.name)
    return True


def _body(run: Run, frame: Frame, function: Function, arguments: Arguments) -> Value:
    doubt, node = run.doubt, function.node
    frame.is_entry = not run.is_muted and (not run.stack or signatures.unwrapped(run.stack[0].function) is function)
    last_line = (
        run.names.last_warning_line(function)
        if frame.is_entry or (not run.is_muted and _is_long(function))
        else math.inf
    )
    run.stack.append(frame)
    try:
        if isinstance(node, ast.Lambda):
            return run.evaluate(node.body, frame)
        for statement in node.body:
            if statement.lineno > last_line:
                return _unseen(run, arguments)
            run.execute([statement], frame)
        frame.returns.append(None)
    except Jumped:
        pass
    except AbandonedError:
        return _unseen(run, arguments)
    except (Warned, Raised):
        if not frame.returns:
            raise
        run.unknown()
    finally:
        run.stack.pop()
        run.doubt = doubt
    return reduce(joined, frame.returns) if frame.returns else UNKNOWN


def _is_long(function: Function) -> bool:
    node = function.node
    if isinstance(node, ast.Lambda):
        return False
    first = node.body[0]
    start = first.end_lineno if isinstance(first, ast.Expr) else first.lineno
    return (node.end_lineno or 0) - (start or 0) > MAX_HELPER_LINES


def _unseen(run: Run, arguments: Arguments) -> Value:
    """A function that is handed a sentence mostly returns that sentence, reworded."""
    run.unknown()
    run.forget(arguments.values)
    texts = [str(each) for each in arguments.values if isinstance(each, str | Unknown)]
    sentence = max((text for text in texts if text.count(" ") > 2), key=len, default="")
    return Unknown(text=sentence + GUESS) if len(sentence) >= _SHORTEST_SENTENCE else UNKNOWN


def _wrapper(run: Run, wrapper: Wrapper, arguments: Arguments) -> Value:
    match wrapper.kind:
        case "deprecates":
            return warning.deprecate(run, arguments.get(0), wrapper.inner)
        case "deprecated":
            warning.warn_of_decorated(run, wrapper)
            return call(run, wrapper.inner, arguments)
        case "decorator":
            target = arguments.get(0)
            return Wrapper("decorated", target, attributes={"caller": wrapper.inner})
        case "decorated":
            return _through_caller(run, wrapper.attributes["caller"], wrapper.inner, arguments)
        case "staticmethod":
            return call(run, wrapper.inner, arguments)
    return run.unknown()


def _through_caller(run: Run, caller: Function, target: Value, arguments: Arguments) -> Value:
    """Call a function that was wrapped by way of `@decorator`, whose several makers all generate the wrapper's code.

    The wrapper calls either `caller(target, instance, args, kwargs)`, or `caller(target, *args, **kwargs)` with each
    parameter that has a default as a keyword.
    """
    if len(caller.node.args.args) == 4 and not caller.node.args.vararg:
        given = (UNKNOWN, UNKNOWN) if arguments.is_open else (arguments.positional, dict(arguments.keywords))
        return call(run, caller, Arguments((target, UNKNOWN, *given)))
    function = signatures.unwrapped(target)
    bound = parameters(run, function, arguments) if isinstance(function, Function) else None
    if bound is not None and not arguments.is_open:
        taken = function.node.args
        optional = operations.defaults_of(taken)
        names = [each.arg for each in (*taken.posonlyargs, *taken.args)]
        keywords = {
            name: bound[name] for name in (*names, *(each.arg for each in taken.kwonlyargs)) if name in optional
        }
        if len(arguments.positional) <= len(names):
            required = [name for name in names if name not in optional]
            others = {name: value for name, value in arguments.keywords.items() if name not in required}
            arguments = Arguments(tuple(bound[name] for name in required), others | keywords)
        else:
            arguments = Arguments(
                arguments.positional, {k: v for k, v in keywords.items() if k not in names} | arguments.keywords
            )
    return call(run, caller, arguments.after(Arguments((target,))))


def _construct(run: Run, class_: Value, arguments: Arguments) -> Value:
    meta = classes.metaclass(run, class_)
    if isinstance(meta, Class) and not run.stack:
        intercept = classes.inherited(run, meta, "__call__")
        if isinstance(intercept, Function) and run.names.may_warn(intercept):
            call(run, intercept, arguments.after(Arguments((class_,))))
    instance = Instance(class_, is_new=True)
    if classes.is_subclass(run, class_, BaseException):
        instance.attributes["args"] = UNKNOWN if arguments.more_positional else arguments.positional
    allocate = classes.inherited(run, class_, "__new__")
    if isinstance(allocate, Function | Wrapper):
        allocate = allocate.inner if isinstance(allocate, Wrapper) and allocate.kind == "staticmethod" else allocate
        made = call(run, allocate, arguments.after(Arguments((class_,))))
        if isinstance(made, Instance) and made.of is not class_:
            return made
        run.forget([instance])
    initialise = classes.inherited(run, class_, "__init__")
    if initialise is not MISSING:
        call(run, initialise, arguments.after(Arguments((instance,))))
    elif isinstance(class_, Class) and class_.node.decorator_list:
        _fill_fields(run, instance, arguments)
    return instance


def _fill_fields(run: Run, instance: Instance, arguments: Arguments) -> None:
    """Do what the constructor that a decorator such as `dataclass` has written would."""
    run.forget([instance])
    for name, value in arguments.keywords.items():
        run.store(instance, name, value)
    for name in ("__post_init__", "__attrs_post_init__"):
        if isinstance(finish := classes.inherited(run, instance.of, name), Function):
            call(run, finish, Arguments((instance,), more_positional=True))
