"""The pieces of source that a summary keeps, so that a warning can be followed to its cause when a use asks."""

from typing import Literal

from msgspec import Struct, msgpack

# When a statement runs: "maybe" is under an `if`, "fallback" in an `except`, and "typing" for type checkers only.
When = Literal["always", "maybe", "fallback", "typing"]


class Code(Struct, frozen=True, array_like=True, gc=False):
    """A statement as written, but for docstrings and the body of a class. It is empty if it was too long."""

    source: bytes = b""
    line: int = 1
    when: When = "always"


class ModuleCode(Struct, frozen=True, array_like=True, gc=False):
    # Statements that bind no name, and may warn on import.
    statements: tuple[Code, ...] = ()
    # By name, the statements that change a value after it is bound, such as `OLD["a"] = "b"`.
    changes: dict[str, tuple[Code, ...]] = {}
    # Names that are deleted, or imported for type checkers only.
    absent: frozenset[str] = frozenset()
    # Names that a function rebinds with `global`.
    rebound: frozenset[str] = frozenset()


encode = msgpack.Encoder().encode
_code, _module_code = msgpack.Decoder(Code), msgpack.Decoder(ModuleCode)


def code_in(data: bytes) -> Code:
    return _code.decode(data) if data else Code()


def module_code_in(data: bytes) -> ModuleCode:
    return _module_code.decode(data) if data else ModuleCode()
