"""The state of one evaluation, and the ways in which a path through the code ends."""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lastcall.deprecations.warnings.values import (
    CONTAINERS,
    MUTABLE,
    UNKNOWN,
    Arguments,
    Closure,
    Frame,
    Globals,
    HasAttributes,
    InstanceValue,
    Namespace,
    Symbolic,
    UndecidedError,
    Value,
    joined,
)
from lastcall.interruptions import give_way

MAX_STEPS = 3000
# The most items, at any depth, that a container may have, and the most characters of a string.
MAX_SIZE = 4000

Variables = dict[str, Value]


class Caller(NamedTuple):
    """A function that was running when a warning was given."""

    name: str
    globals: Globals
    line: int


@dataclass(frozen=True)
class IssuedWarning:
    text: str
    # The names of its class and that class's bases.
    classes: tuple[str, ...] = ()
    # Outermost first.
    callers: tuple[Caller, ...] = ()
    stacklevel: int | None = None
    # What a helper was told of the removal, beside the text.
    removal: str | None = None


class Ended(Exception):
    """A path stops here."""


class Jumped(Ended):
    """By `return`, `break` or `continue`. The frame has recorded where the path goes on."""


class Raised(Ended):
    """By an exception. `text` is the message of a `raise` statement, if the evaluation explains errors."""

    def __init__(self, class_: Value = UNKNOWN, text: str | None = None, frame: Frame | None = None) -> None:
        self.class_ = class_
        self.text = text
        self.place = Caller("", frame.globals, frame.line) if frame else None


class Warned(Ended):
    """The path has given a deprecation warning, so nothing more is asked of it."""

    def __init__(self, warning: IssuedWarning) -> None:
        self.warning = warning


class OutOfStepsError(Exception):
    """The evaluation, or one call within it, has used up its steps."""


class EarlyReturnError(Exception):
    """The function may have returned already, so a later warning in it is not certain."""


class Namespaces(ABC):
    """What a run needs to know of the modules."""

    # By id, the containers whose content is no longer known. They are kept so that their ids stay taken.
    escaped: dict[int, Value]

    @abstractmethod
    def module(self, importer: Globals, specifier: str) -> Value: ...

    @abstractmethod
    def member(self, namespace: Namespace, name: str, before: int | None = None) -> Value:
        """What the namespace binds the name to, by a statement before that line. `MISSING` if it does not."""

    @abstractmethod
    def exported(self, module: Globals, name: str) -> Value:
        """A module's name or submodule, or else `MISSING`."""

    @abstractmethod
    def binds(self, module: Globals, name: str) -> bool | None:
        """Whether the module has the name without the help of a `__getattr__`."""

    @abstractmethod
    def type_checking_import(self, module: Globals, name: str) -> Value:
        """What the module tells type checkers of a name that it loads on demand, or else `MISSING`."""

    @abstractmethod
    def module_getattr(self, module: Globals, name: str) -> Value:
        """What the module's `__getattr__` gives for the name, whatever it warns of."""

    @abstractmethod
    def may_warn(self, value: Value) -> bool: ...

    @abstractmethod
    def mentions_deprecation(self, function: Closure) -> bool:
        """Whether the function's own text speaks of a deprecation, so that it may warn without the help of another."""

    @abstractmethod
    def last_warning_line(self, function: Closure) -> float:
        """The line after which the function's own body cannot warn."""


MISSING = Symbolic()


class Evaluation(ABC):
    """One evaluation. A branch on an unknown value takes both ways, and keeps only what they agree on."""

    def __init__(self, names: Namespaces) -> None:
        self.names = names
        self.steps_left = MAX_STEPS
        self.stack: list[Frame] = []
        # Only the value is wanted, so a warning does not end a path.
        self.is_muted = False
        self.explains_errors = False
        # How many unknown conditions the running code depends on.
        self.conditional_depth = 0
        # Counts the operations that may have raised, and the `raise` statements that may have run.
        self.risks = self.possible_raises = 0
        self.escaped: dict[int, Value] = {}
        self._originals: dict[int, tuple[Value, Value]] = {}

    @abstractmethod
    def evaluate(self, node: ast.expr, frame: Frame) -> Value: ...

    @abstractmethod
    def execute(self, body: Sequence[ast.stmt], frame: Frame) -> None: ...

    @abstractmethod
    def call(self, callee: Value, arguments: Arguments) -> Value: ...

    @abstractmethod
    def attribute(self, owner: Value, name: str) -> Value:
        """`MISSING` if the owner is sure to lack it."""

    @abstractmethod
    def set_attribute(self, owner: Value, name: str, value: Value) -> None: ...

    @abstractmethod
    def assign(self, target: ast.expr, value: Value, frame: Frame) -> None: ...

    @abstractmethod
    def default(self, function: Closure, name: str, node: ast.expr) -> Value: ...

    def step(self, count: int = 1) -> None:
        give_way()
        self.steps_left -= count
        if self.steps_left < 0:
            raise OutOfStepsError("a library's code takes too many steps")

    def unknown(self) -> Symbolic:
        """The result of an operation that cannot be followed, and so may raise."""
        self.risks += 1
        return UNKNOWN

    def current(self, value: Value) -> Value:
        has_escaped = isinstance(value, MUTABLE) and (id(value) in self.escaped or id(value) in self.names.escaped)
        return Symbolic(type(value)) if has_escaped else value

    def weigh(self, values: Iterable[Value]) -> None:
        """Raise `UndecidedError` unless Python's own operations on the values are quick, and see all as it is."""
        pending, size = list(values), 0
        while pending:
            value = pending.pop()
            size += 1 + len(value) // 64 if isinstance(value, str | bytes) else 1
            if size > MAX_SIZE or self.current(value) is not value:
                raise UndecidedError
            if isinstance(value, CONTAINERS):
                pending += [*value, *value.values()] if isinstance(value, dict) else value
        self.step(size // 64)

    def may_change(self, container: Value) -> bool:
        """Whether to carry out a change. If it is not certain to happen, the content is unknown from here on."""
        if self.conditional_depth:
            self.escaped[id(container)] = container
        else:
            self._remember(container)
        return not self.conditional_depth

    def store(self, owner: HasAttributes, name: str, value: Value) -> None:
        self._remember(owner.attributes)
        owner.attributes[name] = joined(owner.attributes.get(name, UNKNOWN), value) if self.conditional_depth else value

    def forget(self, values: Iterable[Value]) -> None:
        """The values went to code that was not followed, and may have been changed there."""
        for value in values:
            if isinstance(value, MUTABLE):
                self.escaped[id(value)] = value
            elif isinstance(value, InstanceValue):
                self._remember(value.attributes)
                for name, held in value.attributes.items():
                    value.attributes[name] = Symbolic(text=held) if isinstance(held, str) else UNKNOWN
                value.attributes[FORGOTTEN] = UNKNOWN

    def undo(self) -> None:
        """Put back all that the run changed, since later runs share the values of declarations."""
        for container, original in self._originals.values():
            container.clear()
            (container.extend if isinstance(container, list) else container.update)(original)

    def _remember(self, container: Value) -> None:
        if id(container) not in self._originals:
            self._originals[id(container)] = (container, container.copy())

    def attempt(self, frame: Frame, variables: Variables, action: Callable[[], object]) -> Variables | Ended:
        """The variables after the action, or how it ended."""
        frame.variables = dict(variables)
        try:
            action()
        except Ended as ended:
            return ended
        return frame.variables

    def conditionally(self, frame: Frame, variables: Variables, action: Callable[[], object]) -> Variables | Ended:
        self.conditional_depth += 1
        try:
            return self.attempt(frame, variables, action)
        finally:
            self.conditional_depth -= 1

    def either(self, frame: Frame, *actions: Callable[[], object]) -> None:
        start = frame.variables
        self.merge(frame, [self.conditionally(frame, start, action) for action in actions])

    def merge(self, frame: Frame, outcomes: Sequence[Variables | Ended]) -> None:
        """Go on with the paths that go on. If none does, end as a warning only if all of them warned."""
        ends = [each for each in outcomes if isinstance(each, Ended)]
        live = [each for each in outcomes if not isinstance(each, Ended)]
        raises = sum(isinstance(each, Raised) for each in ends)
        self.risks += raises
        self.possible_raises += raises
        if not live:
            raise min(ends, key=lambda end: (not isinstance(end, Jumped), not isinstance(end, Raised)))
        if any(isinstance(each, Jumped) for each in ends):
            self.conditional_depth += 1
        frame.variables = live[0]
        for other in live[1:]:
            both = frame.variables | other
            frame.variables = {name: joined(frame.variables.get(name, held), held) for name, held in both.items()}


# The key among an instance's attributes which says that it may have more than those.
FORGOTTEN = "*"
