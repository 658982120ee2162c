"""What a name or a route may stand for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from lastcall.semantic.lookup.modules import Module
from lastcall.syntax.summary import (
    Constant,
    Declaration,
    Function,
    Link,
    Signature,
    Summary,
    Type,
    TypeParameter,
    Union,
)

_MINIFIED_LENGTH = 2


def without_stand_ins(name: str) -> str:
    """The dotted name without a bundler's `$1`, and without the names that a summary has made up."""
    return re.sub(r"\$\d+\b|<=>\.|[<>]", "", name)


@dataclass(frozen=True, eq=False, slots=True)
class Scope:
    """Where names are looked up: a module, a namespace, a class, or the inside of a generic declaration."""

    module: Module
    outer: Scope | None = None
    # Of a module or a namespace.
    body: Summary | None = None
    # The dotted name within the module, with a dot at its end.
    prefix: str = ""
    type_arguments: Mapping[str, Typed] = field(default_factory=dict)
    # The class or interface whose members are declared here, and the object that they were reached through.
    owner: Declaration | None = None
    this: Object | None = None
    # By the id of a type, which is kept so that the id stays taken.
    evaluated: dict[int, tuple[Type, Values]] = field(default_factory=dict)

    def inner(self, type_arguments: Mapping[str, Typed]) -> Scope:
        return Scope(self.module, self, None, self.prefix, type_arguments, None, self.this)

    def typed(self, types: tuple[Type, ...]) -> tuple[Typed, ...]:
        return tuple(Typed(each, self) for each in types)

    def held_by(self, name: str) -> Scope:
        """A scope in which the members of an object type are named after what holds it."""
        return Scope(self.module, self, prefix=f"{self.prefix}{name}.", this=self.this)

    def applied(self, parameters: tuple[TypeParameter, ...], arguments: tuple[Typed, ...]) -> Scope:
        """The inside of a generic declaration. A parameter with no argument stands for its default or its bound."""
        if not parameters:
            return self
        given = {parameter.name: argument for parameter, argument in zip(parameters, arguments, strict=False)}
        inside = self.inner(given)
        for parameter in parameters[len(arguments) :]:
            given[parameter.name] = Typed(Union((parameter.default, parameter.bound)), inside)
        return inside


class Typed(NamedTuple):
    """A type that is not evaluated yet, since that may mean reading more modules."""

    type: Type
    scope: Scope


class Declared(NamedTuple):
    declaration: Declaration
    scope: Scope

    @property
    def signature(self) -> Signature | None:
        held = self.declaration.type
        return held.signature if isinstance(held, Function) else None


class Hop(NamedTuple):
    """A module or namespace that was asked for a name, with the import or export that passed it on."""

    scope: Scope
    name: str
    link: Link | None = None


class SymbolId(NamedTuple):
    """Names a declaration alike in every release that has it in the same place.

    `module` is empty in TypeScript, where bundlers move declarations between files.
    """

    package: str
    module: str
    name: str


class Symbol(NamedTuple):
    """What a name leads to: declarations, or else a whole module."""

    name: str
    declarations: tuple[Declared, ...] = ()
    module: Scope | None = None
    # Outermost first.
    hops: tuple[Hop, ...] = ()
    # What it is a member of, unless that is a module or a namespace.
    receiver: Object | None = None

    @property
    def dotted_name(self) -> str:
        """The name within the module that declares it, such as `Cart.size`."""
        return self.declarations[0].scope.prefix + self.name if self.declarations else self.name

    @property
    def home(self) -> Module | None:
        """The module that declares it, or that it is."""
        scope = self.declarations[0].scope if self.declarations else self.module
        return scope.module if scope else None

    @property
    def public_name(self) -> str:
        """The name in a rule's id. In TypeScript it ends in the exported name, not a bundler's `a` or `Cart$1`."""
        if (home := self.home) and home.is_python:
            return self.dotted_name if self.declarations else home.name
        names = (hop.name for hop in self.hops if hop.name != "default" and len(hop.name) > _MINIFIED_LENGTH)
        name = without_stand_ins(self._replace(name=next(names, self.name)).dotted_name)
        return "default" if name == "=" else name

    @property
    def id(self) -> SymbolId | None:
        if (home := self.home) is None:
            return None
        name = self.public_name if self.declarations else ""
        return SymbolId(home.package, home.name if home.is_python or not name else "", name)


class Object(NamedTuple):
    """An instance of a class, an interface or an object type. With `is_class`, the class itself."""

    name: str
    declarations: tuple[Declared, ...]
    arguments: tuple[Typed, ...] = ()
    is_class: bool = False


class Routine(NamedTuple):
    """A function or a method."""

    overloads: tuple[Declared, ...]


class Narrowed(NamedTuple):
    """`Pick<whole, keys>`, or without `keeps`, `Omit<whole, keys>`."""

    whole: Value
    keys: frozenset[str]
    keeps: bool


class Opaque(NamedTuple):
    """A type whose members are of no interest, such as `string`. Without a name, one that could not be followed."""

    name: str = ""


Value = Scope | Object | Routine | Narrowed | Opaque | Constant
# Any one of these. Unions, intersections and overloads all give several.
Values = tuple[Value, ...]
UNKNOWN: Values = (Opaque(),)


def joined(groups: Iterable[Values]) -> Values:
    """All the alternatives, without the repeats that overloads give."""
    return tuple({_key(value): value for group in groups for value in group}.values())


def _key(value: Value) -> object:
    if isinstance(value, Object) and value.name:
        arguments = tuple((id(type_), id(scope)) for type_, scope in value.arguments)
        return (id(value.declarations[0].declaration), value.is_class, arguments)
    return (type(value), value) if isinstance(value, Opaque | Constant) else id(value)
