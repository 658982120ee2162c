"""Reads PEP 702's `@deprecated` as a type checker does: in stubs too, and for each overload."""

import ast
import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from lastcall.deprecations.notice import Shown, Use
from lastcall.deprecations.warnings.classes import any_of
from lastcall.deprecations.warnings.evaluator import value_of
from lastcall.deprecations.warnings.program import Program
from lastcall.deprecations.warnings.run import Evaluation
from lastcall.deprecations.warnings.syntax import Definition, dotted, parsed
from lastcall.deprecations.warnings.values import Frame, Wrapper
from lastcall.deprecations.warnings.warning import removal_in_variable
from lastcall.semantic.lookup.signatures import mismatches, parameter_of, parameters_of
from lastcall.semantic.lookup.values import Declared, Symbol
from lastcall.syntax.deprecation_words import says_deprecated
from lastcall.syntax.python import conventions
from lastcall.syntax.python.summary_code import code_in
from lastcall.syntax.summary import Constant, Function, Named, Type, Union

# The builtin types that a literal of each kind is sure to have, or not to have.
_TYPES_OF = {
    "none": set(),
    "boolean": {"bool", "int", "float"},
    "number": {"int", "float"},
    "string": {"str", "LiteralString"},
    "bytes": {"bytes"},
    "list": {"list"},
    "tuple": {"tuple"},
    "set": {"set"},
    "object": {"dict"},
    "function": set(),
    "class": set(),
}
_BUILTINS = set().union(*_TYPES_OF.values())


class PythonTag(NamedTuple):
    declared: Declared
    text: str
    # Whether it holds for every use, and not only for some overloads.
    is_whole: bool = True
    removal: str | None = None


def tag_for(program: Program, symbol: Symbol, use: Use) -> PythonTag | None:
    """The tag that covers the use: that of the name, or of every overload that the use may mean."""
    declarations = list(symbol.declarations)
    if not any(says_deprecated(each.code) for each, _ in declarations):
        return None
    is_set = use.action == "assign" and declarations[0].declaration.kind == "property"
    if declarations[0].declaration.kind == "property":
        declarations = [each for each in declarations if ("setter" in _decorator_names(each)) == is_set]
        declarations = declarations if is_set else declarations[:1]
    overloads = [each for each in declarations if "overload" in _decorator_names(each)]
    # Several of these stand in the branches of a condition.
    plain = [_tag(program, each, use) for each in declarations if each not in overloads]
    tags = [_tag(program, each, use) for each in overloads]
    for group in (plain, tags):
        if group and all(group):
            return group[0]
    if not (is_set or use.action == "call") or use.has_unpacked:
        return None
    chosen = []
    for overload, tag in zip(overloads, tags, strict=True):
        fits = _takes_value(overload, use) if is_set else _takes(overload, use)
        if fits is not False:
            chosen.append(tag)
        if fits:
            break
    return chosen[0]._replace(is_whole=False) if chosen and chosen[0] and all(chosen) else None


def _decorators(declared: Declared) -> Sequence[ast.expr]:
    node = parsed(code_in(declared.declaration.code))
    return node.decorator_list if isinstance(node, Definition | ast.ClassDef) else ()


def _decorator_names(declared: Declared) -> list[str]:
    return [dotted(each).rpartition(".")[2] for each in _decorators(declared)]


def _tag(program: Program, declared: Declared, use: Use) -> PythonTag | None:
    frame = Frame(program.bindings.globals_of(declared.scope.module))

    def evaluate(decorator: ast.expr, run: Evaluation) -> object:
        return run.evaluate(decorator, frame)

    for decorator in _decorators(declared):
        value = value_of(program, partial(evaluate, decorator)) if says_deprecated(dotted(decorator)) else None
        if isinstance(value, Wrapper) and value.kind == "deprecates":
            return PythonTag(declared, str(value.inner.get(0)))
        if use.action != "import" and (tag := _named_tag(declared, decorator)):
            return tag
    return None


def _named_tag(declared: Declared, decorator: ast.expr) -> PythonTag | None:
    """The tag of a decorator that is named like `deprecated`. One that mentions a parameter may mean only that."""
    if not conventions.DEPRECATING_DECORATOR.matches(dotted(decorator).rpartition(".")[2]):
        return None
    constructors = declared.declaration.members.get("__init__", ())
    signatures = [
        each.type.signature for each in (declared.declaration, *constructors) if isinstance(each.type, Function)
    ]
    words = set(re.findall(r"\w+", ast.unparse(decorator)))
    if any(each.name in words for signature in signatures for each in signature.parameters):
        return None
    texts = [
        each.value for each in ast.walk(decorator) if isinstance(each, ast.Constant) and isinstance(each.value, str)
    ]
    keywords = decorator.keywords if isinstance(decorator, ast.Call) else []
    removals = (removal_in_variable(each.arg or "", getattr(each.value, "value", None)) for each in keywords)
    return PythonTag(
        declared, " ".join(text for text in texts if " " in text), removal=next(filter(None, removals), None)
    )


def _takes_value(setter: Declared, use: Use) -> bool | None:
    """Whether an overload of a setter takes the assigned value. A summary keeps no signature of a setter."""
    node = parsed(code_in(setter.declaration.code))
    stated = node.args.args[-1].annotation if isinstance(node, Definition) and node.args.args else None
    if stated is None or not use.arguments:
        return None
    options = ast.unparse(stated).split(" | ")
    return any_of(_has_type(use.arguments[0], Constant(None) if each == "None" else Named(each)) for each in options)


def _takes(overload: Declared, use: Use) -> bool | None:
    """Whether the overload takes the call's arguments. None if that depends on a value that is not shown."""
    parameters = parameters_of(overload)
    if overload.signature and mismatches(parameters, len(use.arguments), [name for name, _ in use.keywords]):
        return False
    others = next((each for each in parameters if each.kind == "keywords"), None)
    given: list[tuple[int | str, Shown]] = [*enumerate(use.arguments), *use.keywords]
    taken = ((parameter_of(overload, which) or others, shown) for which, shown in given)
    answers = [_has_type(shown, parameter.type if parameter else None) for parameter, shown in taken]
    return False if False in answers else None if None in answers else True


def _has_type(shown: Shown, type_: Type) -> bool | None:
    if isinstance(type_, Named) and type_.name.rpartition(".")[2] in ("Any", "object"):
        return True
    if shown.kind == "unknown":
        return None
    match type_:
        case Union(options):
            return any_of(_has_type(shown, each) for each in options)
        case Constant(None):
            return shown.kind == "none"
        case Constant(value) if shown.value is not None or shown.kind == "none":
            return shown.value == value and type(shown.value) is type(value)
        case Named("int") if isinstance(shown.value, float):
            return False
        case Named(name, arguments) if name in _BUILTINS:
            return (None if arguments else True) if name in _TYPES_OF[shown.kind] else False
    return None
