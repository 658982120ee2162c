"""Brings a project's record up to date after a run."""

import os
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from lastcall.deprecations.recorded.anchors import RecordedWarning, located
from lastcall.model import LastcallError
from lastcall.project.environment import Environment
from lastcall.project.files import Files
from lastcall.syntax.source import Source
from lastcall.workspace.packs import OWN_FOLDER
from lastcall.workspace.recording.attribution import Attribution, read_events
from lastcall.workspace.recording.store import RECORD_FILE, is_same_version, read_record, write_record


class RecordUpdate(NamedTuple):
    path: Path
    seen: list[RecordedWarning]
    # The packages whose version in the run is not the one that `check` finds, each with that of the run.
    other_versions: set[str]
    # The libraries that cause warnings themselves.
    libraries: list[str]
    # The messages that belong to no line of the project.
    unplaced: list[str]


def update_record(folder: Path, events: Path, arguments: Sequence[str], is_complete: bool) -> RecordUpdate:
    """A complete run replaces what the same command recorded before. One that failed may have stopped early."""
    environment = Environment(Files())
    root = environment.project_root(folder)
    command = blake2b(
        os.fsencode("\0".join([folder.relative_to(root).as_posix(), *arguments])), digest_size=4
    ).hexdigest()
    path, attribution = root / OWN_FOLDER / RECORD_FILE, Attribution(environment, root, command)
    seen = {_identity(each): each for each in map(attribution.warning, read_events(events)) if each}
    try:
        earlier = read_record(environment.files, path).values() if path.exists() else []
    except LastcallError as error:
        raise LastcallError(f"Nothing was recorded, since {path} cannot be read. {error}") from None
    kept = [each for found in earlier for each in found if not (is_complete and each.command == command)]
    warnings = {_identity(each): each for each in kept if _still_stands(environment.files, root, each)} | seen
    try:
        write_record(path, warnings.values())
    except OSError as error:
        raise LastcallError(f"{path} cannot be written: {error.strerror}.") from None
    lapsed = (each for each in seen.values() if not is_same_version(environment, root / each.path, each))
    other_versions = {f"{each.package} {each.version}" for each in lapsed}
    unplaced = sorted(attribution.unplaced - {each.message for each in seen.values()})
    return RecordUpdate(path, list(seen.values()), other_versions, sorted(attribution.libraries_at_fault), unplaced)


def _identity(warning: RecordedWarning) -> object:
    """Messages that differ only in a value are one warning."""
    anchor = warning.anchor
    return warning.command, warning.path, anchor.fingerprint, anchor.index, warning.package, warning.version


def _still_stands(files: Files, root: Path, warning: RecordedWarning) -> bool:
    source = files.optional(root / warning.path)
    return isinstance(source, Source) and located(source, warning.anchor) is not None
