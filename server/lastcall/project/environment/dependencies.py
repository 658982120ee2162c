"""What a project declares and locks, looked up from one of its folders."""

import re
from functools import cache
from pathlib import Path, PurePosixPath

from lastcall.model import Language, LastcallError, Problem
from lastcall.project.environment.catalogs import from_catalog
from lastcall.project.environment.locks import PYTHON_VERSION_FILE, Locked, lock_names, read_lock, versions_for
from lastcall.project.environment.reading import text_of
from lastcall.project.environment.requirements import (
    PACKAGE_MANIFESTS,
    PYTHON,
    npm_requirements,
    python_requirements,
)
from lastcall.project.environment.site_packages import normalised
from lastcall.project.facts import Requirement
from lastcall.project.files import Files
from lastcall.versions import is_version, sort_key


class Dependencies:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._declared: dict[tuple[Path, Language], dict[str, list[Requirement]]] = {}
        self._locks: dict[Path, dict[str, list[Locked]]] = {}
        self._mentions = cache(self._has_word)
        # The lock files and requirements files that were needed and could not be read.
        self.warnings: list[Problem] = []

    def declared_in(self, folder: Path, language: Language) -> dict[str, list[Requirement]]:
        """What this very folder's manifests declare, by package."""
        if (folder, language) not in self._declared:
            found: dict[str, list[Requirement]] = {}
            if language == "python":
                declared = python_requirements(self._files, folder, self.warnings)
            else:
                declared = (from_catalog(self._files, each) for each in npm_requirements(self._files, folder))
            for each in declared:
                found.setdefault(each.name, []).append(each)
            self._declared[folder, language] = found
        return self._declared[folder, language]

    def requirements(self, folder: Path, name: str, language: Language) -> list[Requirement]:
        """Those of the nearest package that declares `name`, else of the nearest folder that lists it."""
        name = normalised(name) if language == "python" else name
        lists = []
        for above in self._files.folders(folder):
            if found := self.declared_in(above, language).get(name):
                if any(each.document.path.name in PACKAGE_MANIFESTS for each in found):
                    return found
                lists.append(found)
        return lists[0] if lists else []

    def locked(self, folder: Path, name: str, language: Language) -> list[str]:
        """Oldest first. A lock file may hold several versions, for different platforms."""
        name = normalised(name) if language == "python" else name
        requirements = self.requirements(folder, name, language)
        pins = [each.range.lstrip("= ") for each in requirements if each.role == "pin"]
        for above in self._files.folders(folder):
            names = self._files.disk.names(above)
            is_interpreter = (name, language) == (PYTHON, "python")
            for lock in {PYTHON_VERSION_FILE} & names if is_interpreter else lock_names(names, language):
                member = PurePosixPath(folder.relative_to(above).as_posix())
                entries = self._lock(above / lock).get(name, [])
                if found := _in_order(versions_for(entries, member, [each.range for each in requirements]), language):
                    return found
        return _in_order(pins, language)

    def is_locked(self, folder: Path, name: str, language: Language) -> bool:
        """No lock file is parsed unless one has the name somewhere in its text."""
        word = re.split(r"[-_.]", name.lower())[0]
        locks = (
            above / lock
            for above in self._files.folders(folder)
            for lock in lock_names(self._files.disk.names(above), language)
        )
        return any(self._mentions(lock, word) for lock in locks) and bool(self.locked(folder, name, language))

    def _has_word(self, lock: Path, word: str) -> bool:
        return word in text_of(self._files, lock).lower()

    def _lock(self, path: Path) -> dict[str, list[Locked]]:
        if path not in self._locks:
            try:
                self._locks[path] = read_lock(path.name, str(self._files.text(path)))
            except LastcallError as error:
                self._locks[path] = {}
                self.warnings.append(
                    Problem(path, f"The lock file cannot be read, so its versions are not used. {error}")
                )
        return self._locks[path]


def _in_order(versions: list[str], language: Language) -> list[str]:
    return sorted({each for each in versions if is_version(each, language)}, key=lambda each: sort_key(each, language))
