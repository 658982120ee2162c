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
            hint = suggestion(name, _field_names(shape))
            raise InvalidKeyError(f'Unknown key "{name}".{hint}', (*at, *key, name)) from None
        if missing := re.fullmatch(r"Object missing required field `(.*)`", message):
            raise InvalidKeyError(f'The key "{missing[1]}" is missing.', (*at, *key)) from None
        names = [step for step in key if isinstance(step, str)]
        subject = f'Bad value for "{names[-1]}": ' if names else ""
        if message.startswith("Invalid enum value") and (choices := _choices(type_info(shape), key)):
            message = f"{message.removeprefix('Invalid enum value ')} is not one of {', '.join(choices)}"
        raise InvalidKeyError(f"{subject}{message.replace(' | null', '')}.", (*at, *key)) from None


def _choices(shape: Type, key: KeyPath) -> list[str]:
    """The values that `key` may take. It does not name the keys of a table that takes any."""
    match shape:
        case LiteralType(values=values):
            return [repr(value) for value in values]
        case UnionType(types=options):
            return [choice for option in options for choice in _choices(option, key)]
        case DictType(value_type=inner):
            return _choices(inner, key)
        case ListType(item_type=inner):
            return _choices(inner, key[1:])
        case StructType(fields=fields):
            named = (field.type for field in fields if (field.encode_name,) == key[:1])
            return [choice for inner in named for choice in _choices(inner, key[1:])]
    return []


def _field_names(shape: type) -> set[str]:
    _, tables = msgspec.json.schema_components([shape])
    return {name for table in tables.values() for name in table.get("properties", ())}
