"""Turns plain TOML data into typed tables, with errors that name the key and suggest the right one."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, TypeVar

import msgspec
import tomli
from msgspec.inspect import DictType, ListType, LiteralType, StructType, Type, UnionType, type_info

from lastcall.model import KeyPath, LastcallError

T = TypeVar("T")


class InvalidKeyError(LastcallError):
    def __init__(self, message: str, key: KeyPath = (), line: int | None = None) -> None:
        super().__init__(message)
        self.key = key
        self.line = line


def suggestion(word: str, known: Iterable[str]) -> str:
    close = get_close_matches(word, list(known), n=1)
    return f' Did you mean "{close[0]}"?' if close else ""


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        raise InvalidKeyError(f"Not valid TOML: {error.msg}.", line=error.lineno) from None
    except (RecursionError, ValueError) as error:
        raise InvalidKeyError(f"Not valid TOML: {error}.") from None


def validated(data: object, shape: type[T], at: KeyPath = ()) -> T:
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        message, _, where = str(error).partition(" - at `$")
        key = tuple(name or int(index) for name, index in re.findall(r"\.(\w+)|\[(\d+)\]", where))
        if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", message, re.DOTALL):
            name = unknown[1]
            hint = _key_hint(name, shape, key)
            raise InvalidKeyError(f'Unknown key "{name}".{hint}', (*at, *key, name)) from None
        if missing := re.fullmatch(r"Object missing required field `(.*)`", message):
            raise InvalidKeyError(f'The key "{missing[1]}" is missing.', (*at, *key)) from None
        names = [step for step in key if isinstance(step, str)]
        subject = f'Bad value for "{names[-1]}": ' if names else ""
        if message.startswith("Invalid enum value"):
            literals = (found for found in _types_at(type_info(shape), key) if isinstance(found, LiteralType))
            choices = (repr(value) for literal in literals for value in literal.values)
            message = f"{message.removeprefix('Invalid enum value ')} is not one of {', '.join(choices)}"
        raise InvalidKeyError(f"{subject}{message.replace(' | null', '')}.", (*at, *key)) from None


def _types_at(shape: Type, key: KeyPath) -> list[Type]:
    """What may stand at `key`, which does not name the keys of a table that takes any."""
    match shape:
        case UnionType(types=options):
            return [found for option in options for found in _types_at(option, key)]
        case DictType(value_type=inner):
            return _types_at(inner, key)
        case ListType(item_type=inner):
            return _types_at(inner, key[1:])
        case StructType(fields=fields) if key:
            named = (field.type for field in fields if field.encode_name == key[0])
            return [found for inner in named for found in _types_at(inner, key[1:])]
    return [shape]


def _key_hint(name: str, shape: type, key: KeyPath) -> str:
    _, tables = msgspec.json.schema_components([shape])
    if any(name in table.get("properties", ()) for table in tables.values()):
        return " It belongs to another table: a key goes with the nearest [header] above it."
    here = (found for found in _types_at(type_info(shape), key) if isinstance(found, StructType))
    return suggestion(name, (field.encode_name for table in here for field in table.fields))
