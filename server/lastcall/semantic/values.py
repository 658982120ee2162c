"""What the resolver knows about a value, and how knowledge combines."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node

from lastcall.model import Evidence
from lastcall.routes import RESULT, UNTRACED, Route
from lastcall.syntax.source import Source

T = TypeVar("T")


class Definition(Struct, frozen=True):
    """An object, class, function, literal, type or whole module of the project."""

    source: Source
    node: Node
    kind: str


class Value(Struct, frozen=True):
    """A value with no routes and no definitions is known to be none of the SDK's."""

    proven: tuple[Route, ...] = ()
    likely: tuple[Route, ...] = ()
    definitions: tuple[Definition, ...] = ()
    # The project's own types for it. They say nothing about where it comes from.
    shapes: tuple[Definition, ...] = ()
    # If it is a container: the annotations of its elements.
    elements: tuple[Definition, ...] = ()
    # The routes lead to the value's class, not to the value.
    instance: bool = False
    # Taken out of one of the project's own objects or modules, whose key is not the SDK's to rename.
    via_own_name: bool = False

    @property
    def is_root(self) -> bool:
        return any(route.origin == "root" for route in self.proven)

    @property
    def certainty(self) -> int:
        """Ranks descriptions of one value: none yet, a guess, known, and a root of the pack."""
        if self is NOTHING:
            return 0
        if self.is_root:
            return 3
        return 1 if self.likely and not self.proven else 2

    @property
    def is_guess(self) -> bool:
        return self.certainty == 1

    @property
    def is_known(self) -> bool:
        """Whether it is proven to be the SDK's, or proven not to be."""
        return self.certainty > 1

    def evidence(self, route: Route) -> Evidence | None:
        return "proven" if route in self.proven else "likely" if route in self.likely else None


UNKNOWN = Value(likely=(UNTRACED,))
OTHER = Value()
# Null, or a value that depends on itself: it adds nothing to the alternatives.
NOTHING = Value()


def joined(groups: Iterable[Iterable[T]]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(chain.from_iterable(groups)))


def either(options: Iterable[Value]) -> Value:
    """One of several: only what holds for all of them stays proven."""
    values = [value for value in options if value is not NOTHING]
    if len(values) < 2:
        return values[0] if values else NOTHING
    merged = both(values)
    shared = tuple(route for route in merged.proven if all(_holds(route, value) for value in values))
    doubtful = (route for route in merged.proven if route not in shared)
    return replace(merged, proven=shared, likely=joined([merged.likely, doubtful]))


def _holds(route: Route, value: Value) -> bool:
    """In `given or Cart()`, where `given` is a `Cart`, the call gives one too."""
    return route in value.proven or (route.ends_in("instance") and route.holder.then(RESULT) in value.proven)


def both(values: Sequence[Value]) -> Value:
    """Several things that are all true of one value."""
    return Value(
        joined(value.proven for value in values),
        joined(value.likely for value in values),
        joined(value.definitions for value in values),
        joined(value.shapes for value in values),
        joined(value.elements for value in values),
        any(value.instance for value in values),
        any(value.via_own_name for value in values),
    )


def prefer(values: Sequence[Value]) -> Value:
    """The most certain description, and the first of equals, with the types that any of them declares."""
    best = max(values, key=lambda value: value.certainty, default=NOTHING)
    if best.is_guess:
        return both(values)
    if all(value is best or not (value.shapes or value.elements) for value in values):
        return best
    shapes = joined(value.shapes for value in values)
    return replace(best, shapes=shapes, elements=joined(value.elements for value in values))


def names_root(found: Iterable[Route]) -> bool:
    """Whether a route is a root itself. One that only starts at a root may lead to what the pack does not model."""
    return any(route.origin == "root" and not route.steps for route in found)
