"""Reads and writes the record: the files in which a project keeps the warnings of its runs."""

import fnmatch
import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import msgspec

from lastcall.deprecations.recorded.anchors import RecordedWarning
from lastcall.model import LastcallError, Unchecked
from lastcall.project.environment import Environment
from lastcall.project.environment.runtimes import PYTHON, is_runtime
from lastcall.project.files import Files
from lastcall.syntax import language_of
from lastcall.versions import is_version, sort_key
from lastcall.workspace.packs import OWN_FOLDER

T = TypeVar("T")

RECORD_FILE = "record.json"
FORMAT = 1
# CI's jobs can each hand on a file of their own.
_RECORD_FILES = "record*.json"


class _Stored(msgspec.Struct, Generic[T]):
    format: int
    warnings: T


class FileRecord(NamedTuple):
    """What the records hold about one file, and the records that cannot be read."""

    warnings: list[RecordedWarning]
    unchecked: list[Unchecked]


def read_record(files: Files, path: Path) -> dict[str, list[RecordedWarning]]:
    """The warnings by their paths. Raises LastcallError, with the cause."""
    text = files.text(path)
    return _decoded(text.data[text.content_start :])


def write_record(path: Path, warnings: Iterable[RecordedWarning]) -> None:
    """Raises OSError."""
    ordered = sorted(warnings, key=lambda each: (each.path, each.anchor.line, each.name, each.command))
    path.parent.mkdir(exist_ok=True)
    staged = path.with_name(f".{path.name}.{os.getpid()}")
    staged.write_bytes(msgspec.json.format(msgspec.json.encode(_Stored(FORMAT, ordered))) + b"\n")
    staged.replace(path)


def recorded_in(files: Files, path: Path) -> FileRecord:
    """From all records in or above the file's folder."""
    found = FileRecord([], [])
    for top in (above for above in files.folders(path.parent) if OWN_FOLDER in files.disk.names(above)):
        for name in sorted(fnmatch.filter(files.disk.names(top / OWN_FOLDER), _RECORD_FILES)):
            record = top / OWN_FOLDER / name
            try:
                found.warnings.extend(read_record(files, record).get(path.relative_to(top).as_posix(), []))
            except LastcallError as error:
                message = f"The warnings in {OWN_FOLDER}/{name} are not shown. {error}"
                found.unchecked.append(Unchecked("file", str(record), message))
    return found


def is_same_version(environment: Environment, path: Path, warning: RecordedWarning) -> bool:
    """Whether the file runs on the version that gave the warning, or is not known to run on another."""
    folder, language = path.parent, language_of(path) or "python"
    if warning.version is None or not is_version(warning.version, language):
        return True
    locked = environment.dependencies.locked(folder, warning.package, language)
    if is_runtime(warning.package, language):
        python = environment.python(folder) if warning.package == PYTHON else None
        current = [python.version] if python and python.version else locked
        return not current or any(f"{each}.".startswith(f"{warning.version}.") for each in current)
    package = environment.installed(folder, warning.package, language)
    current = [package.version] if package and package.version and is_version(package.version, language) else locked
    return not current or sort_key(warning.version, language) in [sort_key(each, language) for each in current]


@lru_cache(maxsize=8)
def _decoded(data: bytes) -> dict[str, list[RecordedWarning]]:
    try:
        stored = msgspec.json.decode(data, type=_Stored[msgspec.Raw])
        if stored.format != FORMAT:
            raise LastcallError(f"It has format {stored.format}, and this release of Lastcall reads format {FORMAT}.")
        warnings = msgspec.json.decode(stored.warnings, type=list[RecordedWarning])
    except (msgspec.DecodeError, RecursionError) as error:
        raise LastcallError(f"It is damaged ({error}): delete it, and record again.") from None
    by_path: dict[str, list[RecordedWarning]] = {}
    for warning in warnings:
        by_path.setdefault(warning.path, []).append(warning)
    return by_path
