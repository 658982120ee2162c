"""Small readers for the files that describe an environment. Such a file only adds evidence, so it may be missing."""

import json
import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Any

import tomli

from lastcall.model import LastcallError
from lastcall.project.files import Files
from lastcall.syntax.plain import PlainText

Table = dict[str, Any]

_MAX_WORKSPACE_DEPTH = 4


def normal(path: Path) -> Path:
    """Without `..`, and without following links."""
    return Path(os.path.normpath(path))


def real(path: Path) -> Path:
    try:
        return Path(os.path.realpath(path))
    except ValueError:
        return path


def is_file(files: Files, path: Path) -> bool:
    return path in files.buffers or (files.exists(path) and os.path.isfile(path))  # noqa: PTH113


def names_in(files: Files, folder: Path) -> frozenset[str]:
    """A folder's listing, with the open documents that are not saved yet, and their folders."""
    names = files.disk.names(folder)
    if not files.buffers:
        return names
    prefix = f"{folder}{os.sep}"
    inside = (path.removeprefix(prefix) for path in map(str, files.buffers) if path.startswith(prefix))
    unsaved = {path.partition(os.sep)[0] for path in inside} - names
    return names | unsaved if unsaved else names


def has_entries(files: Files, folder: Path) -> bool:
    """Whether a folder exists and is not empty. Its parent is not listed, so changes there cause no refresh."""
    prefix = f"{folder}{os.sep}"
    return bool(files.disk.names(folder)) or any(str(path).startswith(prefix) for path in files.buffers)


def matching_folders(files: Files, folder: Path, pattern: str, depth: int = 0) -> Iterator[Path]:
    """Expands a workspace's glob through the remembered listings, so that a new member is noticed."""
    first, *rest = [part for part in pattern.split("/") if part not in ("", ".")] or [""]
    if not first:
        yield folder
    elif depth < _MAX_WORKSPACE_DEPTH:
        if first == "**":
            yield from matching_folders(files, folder, "/".join(rest), depth)
        for name in sorted(files.disk.names(folder)):
            is_wanted = name != "node_modules" and not name.startswith(".") and fnmatchcase(name, first)
            if is_wanted and (folder / name).is_dir():
                yield from matching_folders(
                    files, folder / name, pattern if first == "**" else "/".join(rest), depth + 1
                )


def text_of(files: Files, path: Path) -> str:
    """Empty for a file that is missing or cannot be read."""
    try:
        return str(files.text(path)).removeprefix("\ufeff") if files.exists(path) else ""
    except LastcallError:
        return ""


def json_of(files: Files, path: Path) -> Table:
    try:
        return table(json.loads(text_of(files, path)))
    except (ValueError, RecursionError):
        return {}


def toml_of(files: Files, path: Path) -> Table:
    try:
        return tomli.loads(text_of(files, path))
    except (ValueError, RecursionError):
        return {}


def plain_text(files: Files, path: Path) -> PlainText | None:
    try:
        return PlainText(path, files.text(path)) if files.exists(path) else None
    except LastcallError:
        return None


def manifest_of(files: Files, path: Path) -> Table:
    """A project's own JSON or TOML file, which may have comments or be half typed."""
    manifest = files.manifest(path)
    return table(manifest.top.data) if manifest else {}


def table(value: object, *keys: str) -> Table:
    """The table under `keys`, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def tables(value: object) -> list[Table]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def strings(value: object) -> list[str]:
    """The strings in a list, or a string by itself."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def string(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def yaml_of(files: Files, path: Path) -> Table:
    text = text_of(files, path)
    try:
        return table(parse_yaml(text)) if text else {}
    except ValueError:
        return {}


def yaml_scalar(text: str, keys: Sequence[str]) -> tuple[str, int] | None:
    """The string under `keys`, and the index of the character where it is written."""
    import yaml

    node = _yaml_tree(text)
    for key in keys:
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        node = next((value for name, value in pairs if name.value == key), None)
    return (node.value, node.start_mark.index) if isinstance(node, yaml.ScalarNode) and node.value else None


@lru_cache(maxsize=4)
def _yaml_tree(text: str) -> object:
    import yaml

    try:
        return yaml.compose(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return None


def parse_yaml(text: str) -> object:
    """Every scalar stays a string, so `1.20` keeps its zero. Raises ValueError."""
    import yaml

    try:
        return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(str(error)) from None
