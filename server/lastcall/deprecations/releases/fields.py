"""Works out the constructor that `dataclasses.dataclass` writes for a class."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lastcall.deprecations.warnings.syntax import dotted, parsed
from lastcall.semantic.lookup.types import Types
from lastcall.semantic.lookup.values import Declared, Object
from lastcall.syntax.python.summary_code import code_in
from lastcall.syntax.summary import Declaration, Parameter


class Fields(NamedTuple):
    parameters: tuple[Parameter, ...]
    # If not, the parameters are only all the keywords that it may take.
    is_exact: bool


class _UnsureError(Exception):
    """Only running the class would show its fields."""


def dataclass_fields(types: Types, class_: Object) -> Fields | None:
    """None for any other class, or if a base is not read."""
    ancestors = list(types.ancestry(class_, ""))
    classes = [each.declarations[0] for each in ancestors]
    if not _is_dataclass(classes[0]) or any("__init__" in each.declaration.members for each in classes):
        return None
    if not all(isinstance(base, Object) for each in ancestors for base in types.bases(each)):
        return None
    if all(len(each.declaration.bases) < 2 for each in classes):
        try:
            return Fields(_in_order(classes), is_exact=True)
        except _UnsureError:
            pass
    names = (name for each in classes for name in each.declaration.members)
    return Fields(tuple(Parameter(name, None, True, "keyword") for name in names), is_exact=False)


def _is_dataclass(class_: Declared) -> bool:
    imports, decorators = class_.scope.module.summary.imports, class_.declaration.decorators
    links = (imports.get(each.partition(".")[0]) for each in decorators if each.endswith("dataclass"))
    return any(link and link.module == "dataclasses" for link in links)


def _in_order(classes: Sequence[Declared]) -> tuple[Parameter, ...]:
    """A base's fields come first, and a field that is declared again keeps its place."""
    fields: dict[str, Parameter | None] = {}
    for class_ in reversed(classes):
        if class_.declaration.decorators:
            fields |= dict(_own_fields(class_, classes))
    return tuple(sorted(filter(None, fields.values()), key=lambda each: each.kind == "keyword"))


def _own_fields(class_: Declared, classes: Sequence[Declared]) -> Iterator[tuple[str, Parameter | None]]:
    """Each annotated name, with its parameter if the constructor takes one for it."""
    header = _statement(class_.declaration)
    if not (_is_dataclass(class_) and isinstance(header, ast.ClassDef) and len(header.decorator_list) == 1):
        raise _UnsureError
    options = _options(header.decorator_list[0])
    statements = [node for each in class_.declaration.members.values() for node in map(_statement, each) if node]
    # A field under an `if` may not be there.
    is_conditional = any(each.col_offset > header.col_offset + 4 for each in statements)
    if is_conditional or len({each.col_offset for each in statements}) > 1 or not _flag(options, "init", True):
        raise _UnsureError
    by_keyword = _flag(options, "kw_only", False)
    for node in sorted((each for each in statements if isinstance(each, ast.AnnAssign)), key=lambda each: each.lineno):
        name, annotation = dotted(node.target), ast.unparse(node.annotation)
        if "KW_ONLY" in annotation:
            by_keyword = True
            continue
        is_field_call = isinstance(node.value, ast.Call)
        if node.value and is_field_call and dotted(node.value) not in ("field", "dataclasses.field"):
            # A helper may give a field with any options.
            raise _UnsureError
        options = _options(node.value)
        has_default = {"default", "default_factory"} & options.keys() if is_field_call else _has_value(name, classes)
        is_keyword = _flag(options, "kw_only", by_keyword)
        parameter = Parameter(name, None, bool(has_default), "keyword" if is_keyword else "either")
        yield name, parameter if "ClassVar" not in annotation and _flag(options, "init", True) else None


def _has_value(name: str, classes: Sequence[Declared]) -> bool:
    """Any attribute of the class serves as a default, be it inherited or a property."""
    statements = (_statement(one) for each in classes for one in each.declaration.members.get(name, ()))
    return any(node and not (isinstance(node, ast.AnnAssign) and node.value is None) for node in statements)


def _statement(declaration: Declaration) -> ast.stmt | None:
    """None for a member that only a method assigns."""
    node = parsed(code_in(declaration.code)) if declaration.code else None
    if declaration.code and node is None:
        raise _UnsureError
    return node


def _options(call: ast.expr | None) -> dict[str | None, ast.expr]:
    return {each.arg: each.value for each in call.keywords} if isinstance(call, ast.Call) else {}


def _flag(options: dict[str | None, ast.expr], name: str, default: bool) -> bool:
    value = options.get(name, ast.Constant(default))
    # The key None stands for `**options`.
    if None in options or not isinstance(value, ast.Constant):
        raise _UnsureError
    return bool(value.value)
