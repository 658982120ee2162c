"""Works out bases, `isinstance` and `issubclass`. An answer is None if the code does not show it."""

import ast
from collections.abc import Iterable

from lastcall.deprecations.warnings.run import MISSING, Evaluation
from lastcall.deprecations.warnings.syntax import dotted
from lastcall.deprecations.warnings.values import (
    CONTAINERS,
    SCALARS,
    UNKNOWN,
    Class,
    ClassOrSubclass,
    Closure,
    Globals,
    InstanceValue,
    Partial,
    Symbolic,
    Value,
    Wrapper,
)
from lastcall.syntax.python import conventions

MAX_ANCESTORS = 60
# Bases that give a class no member that matters here.
_EMPTY_BASES = frozenset({"ABC", "Generic", "Protocol", "object"})


def ancestry(run: Evaluation, class_: Value) -> list[Value]:
    """The class and its bases, each before its own bases. One that cannot be read is `Symbolic`."""
    if not isinstance(class_, Class):
        return list(class_.__mro__[:-1]) if isinstance(class_, type) else [UNKNOWN]
    if not class_.ancestry:
        # If the bases lead back here, or the steps run out, the rest stays unknown.
        class_.ancestry = [class_, UNKNOWN]
        try:
            found = [each for base in _bases(run, class_) for each in ancestry(run, base) if each is not class_]
        except BaseException:
            class_.ancestry = []
            raise
        last_places = {id(each): each for each in reversed(found)}
        class_.ancestry = [class_, *reversed(last_places.values())]
        if len(class_.ancestry) > MAX_ANCESTORS:
            class_.ancestry[MAX_ANCESTORS:] = [UNKNOWN]
    return class_.ancestry


def _bases(run: Evaluation, class_: Class) -> list[Value]:
    nodes = [base.value if isinstance(base, ast.Subscript) else base for base in class_.node.bases]
    bases = [run.evaluate(node, class_.frame) for node in nodes if dotted(node).rpartition(".")[2] not in _EMPTY_BASES]
    return [tuple if isinstance(each, Symbolic) and each.name == "typing.NamedTuple" else each for each in bases]


def inherited(run: Evaluation, class_: Value, name: str, after: Class | None = None) -> Value:
    """The member as the class or a base holds it. With `after`, what `super()` finds there."""
    ancestors = ancestry(run, class_)
    start = next((index + 1 for index, each in enumerate(ancestors) if each is after), 0)
    for ancestor in ancestors[start:]:
        if isinstance(ancestor, Class):
            found = run.names.member(ancestor, name)
            if found is not MISSING:
                return found
        elif isinstance(ancestor, Symbolic):
            return UNKNOWN
        elif name in vars(ancestor):
            return Symbolic(
                name=f"builtins.{'BaseException' if issubclass(ancestor, BaseException) else 'type'}.{name}"
            )
    return MISSING


def metaclass(run: Evaluation, class_: Value) -> Value:
    for ancestor in (each for each in ancestry(run, class_) if isinstance(each, Class)):
        for keyword in ancestor.node.keywords:
            if keyword.arg == "metaclass":
                return run.evaluate(keyword.value, ancestor.frame)
    return type


def class_of(run: Evaluation, value: Value) -> Value:
    if isinstance(value, InstanceValue):
        known = value.of
        if value.is_new or not isinstance(known, Class):
            return known
        return ClassOrSubclass(known.name, known.module, {}, known.frame, known.node, ancestry(run, known))
    if isinstance(value, Symbolic):
        return value.kind or UNKNOWN
    if isinstance(value, Class):
        return metaclass(run, value)
    if isinstance(value, Wrapper) and value.kind in ("property", "classproperty"):
        return property
    if isinstance(value, Wrapper) and value.kind in ("classmethod", "staticmethod"):
        return classmethod if value.kind == "classmethod" else staticmethod
    if isinstance(value, Closure | Wrapper):
        return type(class_of)
    return UNKNOWN if isinstance(value, Partial | Globals) else type(value)


def any_of(answers: Iterable[bool | None]) -> bool | None:
    listed = list(answers)
    return True if True in listed else None if None in listed else False


def is_instance(run: Evaluation, value: Value, target: Value) -> bool | None:
    class_ = value.of if isinstance(value, InstanceValue) else class_of(run, value)
    answer = is_subclass(run, class_, target)
    # What an annotation calls a `Base` may be of any subclass.
    if answer is False and isinstance(value, InstanceValue) and not value.is_new:
        return any_of(None if is_subclass(run, each, class_) is not False else False for each in _options(target))
    return answer


def is_subclass(run: Evaluation, class_: Value, target: Value) -> bool | None:
    ancestors = ancestry(run, class_)
    return any_of(_descends(run, ancestors, each) for each in _options(target))


def _options(target: Value, depth: int = 3) -> list[Value]:
    if not isinstance(target, tuple):
        return [target]
    return [inner for each in target[:20] for inner in _options(each, depth - 1)] if depth else [UNKNOWN]


def _descends(run: Evaluation, ancestors: list[Value], target: Value) -> bool | None:
    if target is object or any(each is target for each in ancestors):
        return True
    is_builtin = bool(ancestors) and isinstance(ancestors[0], type)
    if isinstance(target, type):
        if any(isinstance(each, type) and issubclass(each, target) for each in ancestors):
            return True
        # An abstract class also takes what merely has its methods.
        is_decided = is_builtin or type(target) is type
    elif isinstance(target, Class):
        is_open = isinstance(target, ClassOrSubclass) or any("Protocol" in dotted(base) for base in target.node.bases)
        is_decided = not is_open and metaclass(run, target) is type
    else:
        is_concrete = (
            isinstance(target, Symbolic) and target.is_foreign and not conventions.ABSTRACT_CLASS.matches(target.name)
        )
        is_decided = is_concrete and is_builtin and ancestors[0] in (*SCALARS, *CONTAINERS, bool)
    return False if is_decided and not any(isinstance(each, Symbolic) for each in ancestors) else None
