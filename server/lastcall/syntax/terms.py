"""The small language in which each adapter tells the resolver what its syntax means.

A term says where a value comes from. A flow says where it goes. Both describe one step: a syntax node inside
them stands for whatever that node means in turn.
"""

from __future__ import annotations

from enum import Enum
from typing import Literal, TypeAlias

from msgspec import Struct
from tree_sitter import Node

from lastcall import routes

# The member that stands for any element of a container.
ELEMENT, LOOPED = routes.ELEMENT.text, routes.LOOPED.text


class Plain(Enum):
    UNKNOWN = "could be anything"
    OTHER = "certainly not the SDK's"
    NOTHING = "null, or no value yet"


class Import(Struct):
    module: str


class VariableName(Struct):
    """The variable or type that an identifier names."""

    node: Node
    name: str


class UnknownNamed(Struct):
    """Unknown, except for what it is called."""

    name: str


class Member(Struct):
    of: Term
    name: str


class Result(Struct):
    """What a call gives. A parameter as its `step` means what the call takes instead, as with a decorator."""

    of: Term
    step: routes.Step = routes.RESULT


class Instance(Struct):
    of: Term


class Container(Struct):
    """A list or the like, whose elements have the type `element`."""

    element: Node
    # A loop over a mapping gives its keys, and not its elements.
    is_mapping: bool = False


class Either(Struct):
    """One of these, depending on how the program runs."""

    options: list[Term]


class Prefer(Struct):
    """Several descriptions of one value. The most telling wins, and the first of equals."""

    options: list[Term]


class ParameterOf(Struct):
    function: Node
    position: int | None
    name: str


class Local(Struct):
    """Something the file defines. A shape is a type: it describes an object without making one."""

    node: Node
    kind: Literal["object", "class", "function", "shape", "literal"]


Term: TypeAlias = (
    Node
    | Plain
    | Import
    | VariableName
    | UnknownNamed
    | Member
    | Result
    | Instance
    | Container
    | Either
    | Prefer
    | ParameterOf
    | Local
)


class Argument(Struct):
    node: Node
    value: Node
    position: int | None = None
    keyword: str | None = None
    keyword_node: Node | None = None
    unpacked: bool = False


class Call(Struct):
    """`indirect` calls go through a helper such as `functools.partial`, whose argument `callee` is."""

    node: Node
    callee: Node
    arguments: list[Argument]
    indirect: bool = False

    @property
    def has_unpacked(self) -> bool:
        return any(argument.unpacked for argument in self.arguments)

    def argument(self, which: int | str) -> Argument | None:
        return next((a for a in self.arguments if which in (a.position, a.keyword)), None)


class Written(Struct):
    """A value that is written out. `scalar` is None unless it is all there, and `items` are a sequence's."""

    kind: Literal["none", "boolean", "number", "string", "bytes", "list", "tuple", "set", "object", "function"]
    scalar: str | int | float | bool | None = None
    items: list[Node] | None = None


class Passed(Struct):
    call: Call
    argument: Argument


class Held(Struct):
    """As a member of an object literal or a class."""

    container: Node
    key: str


class ReturnedBy(Struct):
    function: Node


class TypedAs(Struct):
    type: Term


class Stored(Struct):
    name: Node


class Exported(Struct):
    name: str


class Inherits(Struct):
    definition: Node


Flow: TypeAlias = Node | Passed | Held | ReturnedBy | TypedAs | Stored | Exported | Inherits
