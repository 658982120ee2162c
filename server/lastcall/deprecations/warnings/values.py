"""What an expression may stand for. Literals and containers are Python's own; all else is one of these classes."""

from __future__ import annotations

import ast
import os.path
import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NoReturn

from lastcall.deprecations.warnings.syntax import Definition
from lastcall.semantic.lookup.modules import Module
from lastcall.syntax.python import conventions
from lastcall.syntax.summary import Declaration

Value = Any
SCALARS = (str, int, float, bytes, type(None), type(...))
CONTAINERS = (tuple, list, dict, set, frozenset)
MUTABLE = (list, dict, set)

# In a text: a piece that is not known, and the end of a piece that is only a guess.
HOLE, GUESS = "\ue000", "\ue001"


class UndecidedError(Exception):
    """Python's own operations raise this when their answer depends on an unknown value."""

    def __str__(self) -> str:
        return "a library's code depends on a value that is not shown"


def _undecided(*_: object) -> NoReturn:
    raise UndecidedError


@dataclass(eq=False, repr=False, slots=True)
class Symbolic:
    """A value that the code does not show, with the little that is known of it."""

    kind: type | None = None
    # How it would read in a message.
    text: str = HOLE
    truth: bool | None = None
    # It is an argument of the checked call, so it is neither None nor a marker for "not given".
    is_given: bool = False
    # It is such an argument, but the checked code shows that it may be None.
    may_be_none: bool = False
    # It is such an argument, and its parameter's default is this word, which stands for "not given".
    replaced_default: str | None = None
    # The dotted name of something whose source is not read, such as `warnings.warn`.
    name: str = ""
    # The name is of another package, or of the standard library.
    is_foreign: bool = False

    def __eq__(self, other: object) -> bool:
        same = is_same(self, other)
        is_told_apart = is_marker(self) or is_marker(other) or self.differs_from(other)
        return _undecided() if same is None or not (same or is_told_apart) else same

    def differs_from(self, other: object) -> bool:
        return isinstance(other, str) and other == self.replaced_default

    def __bool__(self) -> bool:
        return _undecided() if self.truth is None else self.truth

    def __repr__(self) -> str:
        return self.text if HOLE in self.text else self.text + GUESS

    def __format__(self, _spec: str) -> str:
        return repr(self)

    __hash__ = _undecided


UNKNOWN = Symbolic()


@dataclass(eq=False, repr=False)
class HasAttributes:
    """A value with attributes of its own."""

    attributes: dict[str, Value] = field(default_factory=dict, kw_only=True)

    def __repr__(self) -> str:
        return HOLE


@dataclass(eq=False, repr=False)
class Namespace(HasAttributes):
    """A module or a class. A declaration is evaluated when its name is first asked for."""

    name: str
    module: Module
    declarations: dict[str, tuple[Declaration, ...]]
    evaluated: dict[int, Value] = field(default_factory=dict, kw_only=True)

    @property
    def is_stub(self) -> bool:
        return self.module.path.suffix == ".pyi"


class Globals(Namespace):
    """A module."""


@dataclass(eq=False, repr=False)
class Class(Namespace):
    frame: Frame
    node: ast.ClassDef
    # Itself and its bases, in the order in which Python searches them. It is filled when first asked for.
    ancestry: list[Value] = field(default_factory=list)


class ClassOrSubclass(Class):
    """The class of an object that the evaluation did not make: the known class, or any subclass of it."""

    __eq__ = _undecided
    __hash__ = Class.__hash__


@dataclass(eq=False, repr=False)
class InstanceValue(HasAttributes):
    """An object. With `is_new`, the evaluation has run its constructor, and so knows its class and its attributes."""

    of: Value
    is_new: bool = False
    is_given: bool = False
    # A running function made it as a marker, so no module holds it.
    is_local: bool = False

    def __eq__(self, other: object) -> bool:
        return is_same(self, other) or (False if is_marker(self) or is_marker(other) else _undecided())

    def __hash__(self) -> int:
        return id(self) if is_marker(self) else _undecided()


@dataclass(eq=False, repr=False)
class Closure(HasAttributes):
    node: Definition | ast.Lambda
    # Where it is defined.
    frame: Frame
    # Its dotted name within the module.
    name: str
    defaults: dict[str, Value] = field(default_factory=dict)


@dataclass(eq=False, repr=False)
class Partial(HasAttributes):
    """A callable with its first arguments: a bound method, or `functools.partial`."""

    callee: Value
    arguments: Arguments


@dataclass(eq=False, repr=False)
class Wrapper(HasAttributes):
    """What `property`, `classmethod`, `staticmethod` or PEP 702's `deprecated` makes of a callable."""

    kind: str
    inner: Value


@dataclass(slots=True)
class Arguments:
    positional: tuple[Value, ...] = ()
    keywords: dict[str, Value] = field(default_factory=dict)
    # Whether unseen ones may follow.
    more_positional: bool = False
    more_keywords: bool = False

    def after(self, first: Arguments) -> Arguments:
        positional = first.positional if first.more_positional else first.positional + self.positional
        more = (first.more_positional or self.more_positional, first.more_keywords or self.more_keywords)
        return Arguments(positional, first.keywords | self.keywords, *more)

    def get(self, position: int, keyword: str = "", default: Value = None) -> Value:
        if position < len(self.positional):
            return self.positional[position]
        return self.keywords.get(keyword, UNKNOWN if self.is_open else default)

    @property
    def is_open(self) -> bool:
        return self.more_positional or self.more_keywords

    @property
    def values(self) -> tuple[Value, ...]:
        return (*self.positional, *self.keywords.values())


def fingerprint(value: Value) -> Hashable:
    """A key that is equal for two values if they evaluate alike."""
    if isinstance(value, Arguments):
        return fingerprint(value.positional), fingerprint(value.keywords), value.is_open
    if isinstance(value, Symbolic):
        return value.kind, value.truth, value.name, value.may_be_none
    if isinstance(value, InstanceValue):
        return id(value) if value.is_new else (InstanceValue, value.of)
    if isinstance(value, dict):
        return dict, *((key, fingerprint(each)) for key, each in value.items())
    parts: list[Value] = list(map(fingerprint, value)) if isinstance(value, CONTAINERS) else [value]
    kind: object = type(value)
    return kind, *parts


ANY_ARGUMENTS = Arguments(more_positional=True, more_keywords=True)


@dataclass(eq=False, repr=False, slots=True)
class Frame:
    """The variables of one call, or of one statement of a module or a class."""

    globals: Globals
    variables: dict[str, Value] = field(default_factory=dict)
    outer: Frame | None = None
    function: Closure | None = None
    owner: Class | None = None
    # Of a statement of a module or a class: the name that it declares, and its line.
    declaring: tuple[str, int] | None = None
    returns: list[Value] = field(default_factory=list)
    # For each open loop, the variables at each `break` and at each `continue`.
    loops: list[tuple[list[dict[str, Value]], list[dict[str, Value]]]] = field(default_factory=list)
    # The line that is being evaluated.
    line: int = 0
    # Whether the warnings of what it calls are caught.
    mutes: bool = False
    # Whether the user's own line calls this function. Only its warnings and errors matter then, not its result.
    is_entry: bool = False
    # What the call was given, whatever has become of its parameters since.
    given: Arguments = field(default_factory=Arguments)
    # The evaluation's conditional depth when the call began.
    conditional_depth: int = 0


def is_marker(value: Value) -> bool:
    """Whether the value exists only to be told from all others, as `object()` does, or a member of an enum."""
    if isinstance(value, InstanceValue):
        return value.is_new and not value.is_given and not _defines(value.of, "__eq__")
    return isinstance(value, Symbolic) and conventions.SENTINEL.matches(value.name.rpartition(".")[2])


def _defines(class_: Value, name: str) -> bool:
    ancestry = class_.ancestry if isinstance(class_, Class) else [class_]
    return any(name in each.declarations if isinstance(each, Class) else each is not object for each in ancestry)


def is_same(left: Value, right: Value) -> bool | None:
    """What `left is right` gives."""
    if isinstance(right, Symbolic) and not isinstance(left, Symbolic):
        left, right = right, left
    if not isinstance(left, Symbolic):
        if ClassOrSubclass in (type(left), type(right)) and isinstance(left, Class) and isinstance(right, Class):
            return None
        if isinstance(left, InstanceValue) and isinstance(right, InstanceValue) and left is not right:
            return False if left.is_new or right.is_new else None
        return left is right or (type(left) is type(right) and isinstance(left, SCALARS) and left == right)
    if isinstance(right, Symbolic):
        if left.name and left.name == right.name:
            return True
        is_plain = any(each.is_given or each.kind for each in (left, right))
        return False if is_plain and (is_marker(left) or is_marker(right)) else None
    # Code tests identity with a named object to tell a marker from a value.
    if left.name and (type(right) in (str, int, float) or (isinstance(right, InstanceValue) and right.is_local)):
        return False
    if right is None and left.may_be_none:
        return None
    if is_marker(left) or (left.is_given and (right is None or is_marker(right) or left.differs_from(right))):
        return False
    return False if left.kind and not isinstance(right, left.kind) else None


def truth(value: Value) -> bool | None:
    if isinstance(value, Symbolic):
        return value.truth
    if isinstance(value, InstanceValue):
        return None if _defines(value.of, "__bool__") or _defines(value.of, "__len__") else True
    return bool(value)


def joined(left: Value, right: Value) -> Value:
    """What is known of a value that is one of the two."""
    if left is right or (type(left) is type(right) and isinstance(left, SCALARS) and left == right):
        return left
    kinds = {each.kind if isinstance(each, Symbolic) else type(each) for each in (left, right)}
    kind = kinds.pop() if len(kinds) == 1 else None
    if kind is str:
        return Symbolic(str, os.path.commonprefix([str(left), str(right)]) + HOLE)
    if kind is InstanceValue and left.of is right.of:
        return InstanceValue(left.of)
    return Symbolic(kind) if kind in (*SCALARS, *CONTAINERS, bool) else UNKNOWN


def as_text(text: str) -> Value:
    """A string that holds unknown pieces is unknown itself."""
    if HOLE not in text and GUESS not in text:
        return text
    return Symbolic(str, text, truth=True if text.strip(HOLE + GUESS) and GUESS not in text else None)


def readable(text: str) -> str:
    """The text with "…" for each piece that is not known."""
    return re.sub(f"{HOLE}[{HOLE} ]*{HOLE}|{HOLE}", "…", text.replace(GUESS, ""))
