"""Follows a call into the function, class or wrapper that it reaches."""

import ast
import math
from functools import reduce

from lastcall import give_ups
from lastcall.deprecations.warnings import classes, operations, signatures, standard, warning
from lastcall.deprecations.warnings.run import (
    MISSING,
    EarlyReturnError,
    Evaluation,
    Jumped,
    OutOfStepsError,
    Raised,
    Warned,
)
from lastcall.deprecations.warnings.syntax import dotted, parsed
from lastcall.deprecations.warnings.values import (
    GUESS,
    UNKNOWN,
    Arguments,
    Class,
    Closure,
    Frame,
    InstanceValue,
    Partial,
    Symbolic,
    Value,
    Wrapper,
    joined,
)
from lastcall.syntax.deprecation_words import is_about_warnings
from lastcall.syntax.python import conventions
from lastcall.syntax.python.summary_code import code_in
from lastcall.syntax.summary import Declaration

MAX_CALL_DEPTH = 12
# What a function that cannot warn may spend, with all that it calls, on working out its result.
MAX_HELPER_STEPS = 150
# The result of a longer function is not worked out.
MAX_HELPER_LINES = 40
_PEP_702 = ("warnings.deprecated", "typing.deprecated")
# A shorter argument of an unknown function is not taken for the sentence that it returns.
_SHORTEST_SENTENCE = 20


def call(run: Evaluation, callee: Value, arguments: Arguments) -> Value:
    run.step()
    if isinstance(callee, Closure):
        return _function(run, callee, arguments)
    if isinstance(callee, Partial):
        return call(run, callee.callee, arguments.after(callee.arguments))
    if isinstance(callee, Wrapper):
        return _wrapper(run, callee, arguments)
    if isinstance(callee, Class) or (isinstance(callee, type) and issubclass(callee, BaseException)):
        return _construct(run, callee, arguments)
    if isinstance(callee, InstanceValue) and isinstance(
        method := classes.inherited(run, callee.of, "__call__"), Closure
    ):
        return call(run, method, arguments.after(Arguments((callee,))))
    name = f"builtins.{callee.__name__}" if isinstance(callee, type) else getattr(callee, "name", "")
    if name in ("warnings.warn", "warnings.warn_explicit"):
        return warning.warn(run, arguments)
    if name in _PEP_702:
        return Wrapper("deprecates", arguments)
    if name in standard.MODELS:
        return standard.MODELS[name](run, arguments)
    return _not_followed(run, arguments)


def default(run: Evaluation, function: Closure, name: str, node: ast.expr) -> Value:
    if name not in function.defaults:
        function.defaults[name] = run.evaluate(node, function.frame)
    return function.defaults[name]


def parameters(run: Evaluation, function: Closure, arguments: Arguments) -> dict[str, Value] | None:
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
            _note_replaced_default(bound[name], defaults.get(name))
        elif (arguments.more_positional and name in positional) or (arguments.more_keywords and name in by_name):
            bound[name] = UNKNOWN
        elif name in defaults:
            bound[name] = run.default(function, name, defaults[name])
        else:
            return None
    if taken.vararg:
        bound[taken.vararg.arg] = Symbolic(tuple) if arguments.more_positional else rest
    if taken.kwarg:
        bound[taken.kwarg.arg] = Symbolic(dict) if arguments.more_keywords else extra
    return bound


def _note_replaced_default(value: Value, default: ast.expr | None) -> None:
    is_given = isinstance(value, Symbolic) and value.is_given
    if is_given and isinstance(default, ast.Constant) and conventions.SENTINEL_DEFAULT.matches(str(default.value)):
        value.replaced_default = default.value


def _function(run: Evaluation, function: Closure, arguments: Arguments) -> Value:
    if conventions.ARGUMENT_SPEC.matches(function.name):
        return signatures.argument_spec(run, arguments.get(0))
    may_warn = not run.is_muted and run.names.may_warn(function)
    is_wanted = may_warn or run.is_muted
    # Any other function is followed only for its result, which takes an argument that is known in some way.
    is_useful = bool(run.stack) and (not arguments.values or any(map(_is_partly_known, arguments.values)))
    if function.frame.globals.is_stub or not (is_wanted or is_useful):
        return _not_followed(run, arguments)
    reason = _reason_to_skip(run, function, arguments)
    variables = None if reason else parameters(run, function, arguments)
    if variables is None:
        # A call that does not bind is no error here: a decorator that was passed over may supply the difference.
        if may_warn:
            give_ups.note(reason or "a library's inner call does not bind")
        return _not_followed(run, arguments)
    frame = Frame(function.frame.globals, variables, function.frame, function, given=arguments)
    # The caller keeps some steps, so that it can go on without the result.
    allowance = max(run.steps_left - MAX_HELPER_STEPS, MAX_HELPER_STEPS) if is_wanted else MAX_HELPER_STEPS
    reserve = max(0, run.steps_left - allowance) if run.stack else 0
    run.steps_left -= reserve
    try:
        return _body(run, frame, function, arguments)
    except OutOfStepsError as error:
        if not reserve:
            raise
        if may_warn:
            give_ups.note(str(error))
        return _not_followed(run, arguments)
    finally:
        run.steps_left += reserve


def _reason_to_skip(run: Evaluation, function: Closure, arguments: Arguments) -> str | None:
    """The limit that keeps an inner call from being followed, if one does."""
    if len(run.stack) >= MAX_CALL_DEPTH or sum(frame.function is function for frame in run.stack) > 1:
        return "a library's calls nest too deep"
    if not run.stack or (run.is_muted and not run.explains_errors):
        return None
    # A warning or an error in a branch counts only if every branch gives one, and such code is short and says why.
    is_in_branch = run.conditional_depth > run.stack[-1].conditional_depth
    if is_in_branch and (_is_long(function) or not run.names.mentions_deprecation(function)):
        return "a library's call depends on a value that is not shown"
    if _is_long(function) and not _gets_users_arguments(run, function, arguments):
        return "a library's helper is too long"
    return None


def _gets_users_arguments(run: Evaluation, function: Closure, arguments: Arguments) -> bool:
    """Whether an inner call may warn of the user's arguments.

    It may if it has the name of the function that the user calls, as `super().fit()` in `fit` has, if it is a helper
    for warning, or if it is handed a literal or a keyword that the user wrote.
    """
    entry = run.stack[0]
    called = signatures.unwrapped(entry.function)
    if not isinstance(called, Closure) or called.name.rpartition(".")[2] == function.name.rpartition(".")[2]:
        return True
    if called.frame.function or is_about_warnings(function.name):
        return True
    literals = (each for each in entry.given.positional if not isinstance(each, Symbolic | InstanceValue))
    shown = {id(each) for each in (*literals, *entry.given.keywords.values())}
    return any(id(each) in shown or isinstance(each, dict) for each in arguments.values)


def _is_partly_known(value: Value) -> bool:
    if isinstance(value, Symbolic):
        return value.is_given or value.kind is str or bool(value.name)
    return True


def _body(run: Evaluation, frame: Frame, function: Closure, arguments: Arguments) -> Value:
    node, frame.conditional_depth = function.node, run.conditional_depth
    is_outermost = not run.stack or signatures.unwrapped(run.stack[0].function) is function
    frame.is_entry = is_outermost and (run.explains_errors or not run.is_muted)
    needs_result = run.is_muted or not (frame.is_entry or _is_long(function))
    last_line = math.inf if needs_result else run.names.last_warning_line(function)
    run.stack.append(frame)
    try:
        if isinstance(node, ast.Lambda):
            return run.evaluate(node.body, frame)
        for statement in node.body:
            if statement.lineno > last_line:
                return _not_followed(run, arguments)
            run.execute([statement], frame)
        frame.returns.append(None)
    except Jumped:
        pass
    except EarlyReturnError:
        if frame.is_entry and not run.is_muted:
            give_ups.note("a library's function may return before it warns")
        return _not_followed(run, arguments)
    except (Warned, Raised):
        if not frame.returns:
            raise
        run.unknown()
    finally:
        run.stack.pop()
        run.conditional_depth = frame.conditional_depth
    return reduce(joined, frame.returns) if frame.returns else UNKNOWN


def _is_long(function: Closure) -> bool:
    node = function.node
    if isinstance(node, ast.Lambda):
        return False
    first = node.body[0]
    start = first.end_lineno if isinstance(first, ast.Expr) else first.lineno
    return (node.end_lineno or 0) - (start or 0) > MAX_HELPER_LINES


def _not_followed(run: Evaluation, arguments: Arguments) -> Value:
    """The unknown result of a call. If it was handed a sentence, that is the guess at its text, as for `fill`."""
    run.unknown()
    run.forget(arguments.values)
    texts = [str(each) for each in arguments.values if isinstance(each, str | Symbolic)]
    sentence = max((text for text in texts if text.count(" ") > 2), key=len, default="")
    return Symbolic(text=sentence + GUESS) if len(sentence) >= _SHORTEST_SENTENCE else UNKNOWN


def _wrapper(run: Evaluation, wrapper: Wrapper, arguments: Arguments) -> Value:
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


def _through_caller(run: Evaluation, caller: Closure, target: Value, arguments: Arguments) -> Value:
    """Call a function that was wrapped by way of `@decorator`, whose several makers all generate the wrapper's code.

    The wrapper calls either `caller(target, instance, args, kwargs)`, or `caller(target, *args, **kwargs)` with each
    parameter that has a default as a keyword.
    """
    if len(caller.node.args.args) == 4 and not caller.node.args.vararg:
        given = (UNKNOWN, UNKNOWN) if arguments.is_open else (arguments.positional, dict(arguments.keywords))
        return call(run, caller, Arguments((target, UNKNOWN, *given)))
    function = signatures.unwrapped(target)
    bound = parameters(run, function, arguments) if isinstance(function, Closure) else None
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


def _construct(run: Evaluation, class_: Value, arguments: Arguments) -> Value:
    meta = classes.metaclass(run, class_)
    if isinstance(meta, Class) and not run.stack:
        intercept = classes.inherited(run, meta, "__call__")
        if isinstance(intercept, Closure) and run.names.may_warn(intercept):
            call(run, intercept, arguments.after(Arguments((class_,))))
    instance = InstanceValue(class_, is_new=True)
    if classes.is_subclass(run, class_, BaseException):
        instance.attributes["args"] = UNKNOWN if arguments.more_positional else arguments.positional
    allocate = classes.inherited(run, class_, "__new__")
    if isinstance(allocate, Closure | Wrapper):
        allocate = allocate.inner if isinstance(allocate, Wrapper) and allocate.kind == "staticmethod" else allocate
        made = call(run, allocate, arguments.after(Arguments((class_,))))
        if isinstance(made, InstanceValue) and made.of is not class_:
            return made
        run.forget([instance])
    initialise = classes.inherited(run, class_, "__init__")
    if initialise is not MISSING:
        call(run, initialise, arguments.after(Arguments((instance,))))
    elif isinstance(class_, Class) and (class_.node.decorator_list or classes.is_subclass(run, class_, tuple)):
        _fill_fields(run, instance, arguments)
    return instance


def _fill_fields(run: Evaluation, instance: InstanceValue, arguments: Arguments) -> None:
    """Do what the constructor that `dataclass` or `NamedTuple` has written would."""
    run.forget([instance])
    class_ = instance.of
    # The fields of a base come first, and their order is not worked out.
    has_base = sum(isinstance(each, Class) for each in class_.ancestry) > 1
    fields = [] if has_base else [name for name, each in class_.declarations.items() if _is_field(each[0])]
    for name, value in (*zip(fields, arguments.positional, strict=False), *arguments.keywords.items()):
        run.store(instance, name, value)
    for name in ("__post_init__", "__attrs_post_init__"):
        if isinstance(finish := classes.inherited(run, instance.of, name), Closure):
            call(run, finish, Arguments((instance,), more_positional=True))


def _is_field(declaration: Declaration) -> bool:
    node = parsed(code_in(declaration.code)) if declaration.kind == "variable" else None
    return isinstance(node, ast.AnnAssign) and not dotted(node.annotation).endswith(("ClassVar", "KW_ONLY"))
