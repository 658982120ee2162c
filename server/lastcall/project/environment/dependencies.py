"""What a project declares and locks, looked up from one of its folders."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from lastcall.model import Language, LastcallError, Problem
from lastcall.project.environment.catalogs import from_catalog
from lastcall.project.environment.locks import Locked, entries_for, lock_names, read_lock
from lastcall.project.environment.python_modules import workspace_members
from lastcall.project.environment.reading import text_of
from lastcall.project.environment.requirement_lines import ANY_PACKAGE
from lastcall.project.environment.requirements import (
    PACKAGE_MANIFESTS,
    is_python_package,
    npm_requirements,
    python_requirements,
)
from lastcall.project.environment.runtimes import VERSION_FILES, chosen_versions, is_runtime
from lastcall.project.environment.site_packages import normalised
from lastcall.project.facts import Requirement
from lastcall.project.files import Files
from lastcall.versions import is_version, sort_key


class Pins(NamedTuple):
    """The exact versions that one file gives a package, oldest first. Each may be for another platform."""

    versions: list[str]
    file_name: str


class Dependencies:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._by_name = cache(self._read_manifests)
        self._scope = cache(self._folders_that_count)
        self._lock = cache(self._read_lock)
        self._mentions = cache(self._has_word)
        # The lock files and requirements files that were needed and could not be read.
        self.warnings: list[Problem] = []

    def declared_in(self, folder: Path, language: Language) -> dict[str, list[Requirement]]:
        """The packages that this very folder's manifests depend on."""
        return {
            name: found
            for name, found in self._by_name(folder, language).items()
            if name != ANY_PACKAGE and not is_runtime(name, language) and any(map(_is_dependency, found))
        }

    def declared(self, folder: Path, language: Language) -> list[str]:
        """The packages that the manifests in or above a folder depend on."""
        return sorted({name for above in self._scope(folder, language) for name in self.declared_in(above, language)})

    def requirements(self, folder: Path, name: str, language: Language) -> list[Requirement]:
        """Those of the nearest package that declares `name`, else of the nearest folder that lists it."""
        lists = []
        for above in self._scope(folder, language):
            if found := self._by_name(above, language).get(package_key(name, language)):
                if any(each.document.path.name in PACKAGE_MANIFESTS for each in found):
                    return found
                lists.append(found)
        return lists[0] if lists else []

    def is_declared(self, folder: Path, name: str, language: Language) -> bool:
        return any(map(_is_dependency, self.requirements(folder, name, language)))

    def unread(self, folder: Path, language: Language) -> list[Requirement]:
        """What cannot be read in or above a folder, and may bound any package."""
        folders = self._scope(folder, language)
        return [each for above in folders for each in self._by_name(above, language).get(ANY_PACKAGE, [])]

    def pins(self, folder: Path, name: str, language: Language) -> Pins | None:
        """From the nearest lock file or a runtime's version file, else from `==` lines."""
        for versions, file_name in self._pin_sources(folder, name, language):
            if valid := {each for each in versions if is_version(each, language)}:
                return Pins(sorted(valid, key=lambda each: sort_key(each, language)), file_name)
        return None

    def locked(self, folder: Path, name: str, language: Language) -> list[str]:
        """The versions of `pins`."""
        pins = self.pins(folder, name, language)
        return pins.versions if pins else []

    def lock_entries(self, folder: Path, name: str, language: Language) -> Iterator[tuple[list[Locked], str]]:
        """What each lock file holds of a package for this folder, with the file's name. The nearest comes first."""
        ranges = [each.range for each in self.requirements(folder, name, language)]
        for lock in self._lock_files(folder, language):
            member = PurePosixPath(folder.relative_to(lock.parent).as_posix())
            yield entries_for(self._lock(lock).get(package_key(name, language), []), member, ranges), lock.name

    def is_locked(self, folder: Path, name: str, language: Language) -> bool:
        """No lock file is parsed unless one has the name somewhere in its text."""
        word = re.split(r"[-_.]", name.lower())[0]
        is_mentioned = any(self._mentions(lock, word) for lock in self._lock_files(folder, language))
        return is_mentioned and self.pins(folder, name, language) is not None

    def _pin_sources(self, folder: Path, name: str, language: Language) -> Iterator[tuple[list[str], str]]:
        if is_runtime(name, language):
            paths = (above / file for above in self._files.folders(folder) for file in VERSION_FILES[language])
            yield from ((chosen_versions(self._files, path, language), path.name) for path in paths)
            return
        for entries, file_name in self.lock_entries(folder, name, language):
            yield [entry.version for entry in entries], file_name
        requirements = self.requirements(folder, name, language)
        for role in ("pin", "runtime", "development"):
            pinned = [each for each in requirements if each.role == role and each.bounds and each.bounds.is_pin]
            if pinned:
                yield [each.range.lstrip("=v ") for each in pinned], pinned[0].label

    def _folders_that_count(self, folder: Path, language: Language) -> list[Path]:
        """A Python package takes nothing from another that it lies in, unless it is a member of its workspace."""
        folders = self._files.folders(folder)
        if language != "python":
            return folders
        packages = [each for each in folders if is_python_package(self._files, each)]
        for outer in packages[1:]:
            if packages[0] not in workspace_members(self._files, outer):
                return folders[: folders.index(outer)]
        return folders

    def _lock_files(self, folder: Path, language: Language) -> Iterator[Path]:
        for above in self._scope(folder, language):
            yield from (above / name for name in lock_names(self._files.disk.names(above), language))

    def _read_manifests(self, folder: Path, language: Language) -> dict[str, list[Requirement]]:
        if language == "python":
            declared = python_requirements(self._files, folder, self.warnings)
        else:
            declared = (from_catalog(self._files, each) for each in npm_requirements(self._files, folder))
        found: dict[str, list[Requirement]] = {}
        for each in declared:
            found.setdefault(each.name, []).append(each)
        return found

    def _has_word(self, lock: Path, word: str) -> bool:
        return word in text_of(self._files, lock).lower()

    def _read_lock(self, path: Path) -> dict[str, list[Locked]]:
        try:
            return read_lock(path.name, str(self._files.text(path)))
        except LastcallError as error:
            self.warnings.append(Problem(path, f"The lock file cannot be read, so its versions are not used. {error}"))
            return {}


def package_key(name: str, language: Language) -> str:
    """A package's name as its ecosystem compares it."""
    return normalised(name) if language == "python" else name


def _is_dependency(requirement: Requirement) -> bool:
    return requirement.role not in ("build", "classifier")
