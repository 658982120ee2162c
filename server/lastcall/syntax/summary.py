"""What one file declares, imports and exports, as plain data that depends on the file's content alone."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

# What is nested deeper, be it a type or a declaration, is left out of a summary.
MAX_NESTING = 24
# The export that stands for the whole module: `export = x` or `module.exports = x`.
WHOLE_MODULE = "="
# Members without a name of their own.
CALL, CONSTRUCT, INDEX = "()", "new()", "[]"

# The gaps: why a module or a class may have names that its summary does not show.
UNREAD = "a module could not be read"
COMPILED = "a module is compiled"
SYNTAX_ERROR = "a library's code has a syntax error"
COMMONJS = "only running a CommonJS module shows its exports"
GETATTR = "`__getattr__` may serve any name"
COMPUTED_NAMES = "names are bound at run time"
COMPUTED_MODULES = "modules are registered at run time"
REPLACED_MODULE = "a module puts another object in its place"
METACLASS = "a metaclass may add members"


class _Data(Struct, frozen=True, array_like=True, gc=False):
    pass


class Named(_Data, frozen=True, tag=0):
    """A value of the type with this dotted name, such as `list[Cart]`, `shop.Cart`, `T`, `string` or `this`.

    `module` is the specifier in `import("shop").Cart`. `Cart[]` is written as `Array<Cart>`.
    """

    name: str
    arguments: tuple[Type, ...] = ()
    module: str | None = None


class ValueOf(_Data, frozen=True, tag=1):
    """The very thing that a dotted name stands for: `typeof x`, or the right side of `y = x`.

    With `module`, the name is looked up there, and an empty name is the module itself.
    """

    name: str
    module: str | None = None


class Returned(_Data, frozen=True, tag=2):
    """What calling or constructing `callee` gives."""

    callee: Type
    arguments: tuple[Type, ...] = ()
    type_arguments: tuple[Type, ...] = ()


class Constant(_Data, frozen=True, tag=3):
    """A literal type. None is `None`, `null` or `undefined`."""

    value: str | int | float | bool | None


class Union(_Data, frozen=True, tag=4):
    options: tuple[Type, ...]


class Intersection(_Data, frozen=True, tag=5):
    parts: tuple[Type, ...]


class Function(_Data, frozen=True, tag=6):
    signature: Signature


class Shape(_Data, frozen=True, tag=7):
    """An object type or an object literal, written out."""

    members: dict[str, tuple[Declaration, ...]]


class Tuple(_Data, frozen=True, tag=8):
    items: tuple[Type, ...]


class Indexed(_Data, frozen=True, tag=9):
    """`Owner["key"]`, or with a constant key any member of an expression."""

    owner: Type
    key: Type


class KeyOf(_Data, frozen=True, tag=10):
    owner: Type


class Mapped(_Data, frozen=True, tag=11):
    """`{[variable in keys]: value}`."""

    variable: str
    keys: Type
    value: Type


class Conditional(_Data, frozen=True, tag=12):
    """`checked extends bound ? then : otherwise`. In `bound`, `infer U` is the name `infer U`."""

    checked: Type
    bound: Type
    then: Type
    otherwise: Type


# None is a type that is not stated or not understood.
Type = (
    Named
    | ValueOf
    | Returned
    | Constant
    | Union
    | Intersection
    | Function
    | Shape
    | Tuple
    | Indexed
    | KeyOf
    | Mapped
    | Conditional
    | None
)


class TypeParameter(_Data, frozen=True):
    name: str
    bound: Type = None
    default: Type = None


class Parameter(_Data, frozen=True):
    """`rest` is `*args` or `...args`, and `keywords` is `**kwargs`. The type of both is as written."""

    name: str
    type: Type = None
    is_optional: bool = False
    kind: Literal["either", "position", "keyword", "rest", "keywords"] = "either"


class Signature(_Data, frozen=True):
    """A Python method's parameters include `self` or `cls`."""

    parameters: tuple[Parameter, ...] = ()
    returns: Type = None
    type_parameters: tuple[TypeParameter, ...] = ()


Kind = Literal["class", "interface", "function", "variable", "property", "alias", "namespace"]


class Declaration(_Data, frozen=True):
    """One declaration of a name. A name has several if it is overloaded, or both a type and a value.

    `type` is what a variable or property holds, what an alias stands for, or a function's `Function`.
    """

    kind: Kind
    # From 1.
    line: int
    type: Type = None
    is_optional: bool = False
    # The text of a `@deprecated` tag, which may be empty.
    deprecated: str | None = None
    # What the language's own reader of notices keeps of the body and decorators. It is decoded only when needed.
    code: bytes = b""
    is_static: bool = False
    # Of a class or interface. A constructor is `CONSTRUCT` in TypeScript, and keeps its own name in Python.
    members: dict[str, tuple[Declaration, ...]] = {}
    bases: tuple[Type, ...] = ()
    type_parameters: tuple[TypeParameter, ...] = ()
    # Of a namespace or an enum.
    body: Summary | None = None
    # The bytes of a declaration at the top of a file.
    span: tuple[int, int] | None = None
    is_abstract: bool = False
    # The dotted names of a Python definition's decorators.
    decorators: tuple[str, ...] = ()
    # Of a class, as for a summary.
    undeclared: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()


class Link(_Data, frozen=True):
    """A name in the file itself, or with `module` an export of another. An empty name is that module itself.

    `import a.b` binds `a` to `Link("", "a")`, and `from .a import b` binds `b` to `Link("b", ".a")`.
    """

    name: str
    module: str | None = None
    line: int = 0
    deprecated: str | None = None


class Summary(_Data, frozen=True):
    """A file, or the body of a namespace. `declare module "x"` is the namespace `"x"`, quotes included."""

    declarations: dict[str, tuple[Declaration, ...]] = {}
    imports: dict[str, Link] = {}
    exports: dict[str, Link] = {}
    # The specifiers of `export * from` and `from … import *`.
    stars: tuple[str, ...] = ()
    # Whether names can be taken from it that `exports` does not list, as in Python and many declaration files.
    is_open: bool = False
    # Python's `__all__`.
    star_names: tuple[str, ...] | None = None
    # Whether it has an `export` statement of ECMAScript. Only running CommonJS would show all that it exports.
    is_es_module: bool = False
    # As for a declaration: what is kept of the code at the top of the file.
    code: bytes = b""
    # The `Shop` of `export as namespace Shop`.
    global_name: str | None = None
    # Names that it may have with no declaration, such as the variable of a loop.
    undeclared: tuple[str, ...] = ()
    # Why it may have any other name. Without a gap, the summary is complete.
    gaps: tuple[str, ...] = ()
    # The text of the error that a Python module raises whenever it is loaded.
    load_error: str | None = None
