"""A project's dependencies, each with its current version and the place that it comes from."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from lastcall.model import Language
from lastcall.project.environment.catalogs import CATALOG_FILES
from lastcall.project.environment.dependencies import package_key
from lastcall.project.environment.environment import Environment
from lastcall.project.environment.locks import lock_names
from lastcall.project.environment.node_modules import NODE_MODULES
from lastcall.project.environment.requirements import is_python_manifest
from lastcall.project.environment.runtimes import RUNTIMES, VERSION_FILES
from lastcall.project.facts import PackageOrigin, Requirement


class Dependency(NamedTuple):
    name: str
    language: Language
    # What is installed, else what is locked or pinned.
    version: str | None
    # Only a package from an index may be looked up in one.
    origin: PackageOrigin
    # The index, by name or by an address that starts with its own, where the project's files say which it is.
    registry: str | None
    # Empty for a package that only another package needs.
    requirements: list[Requirement]


def direct_dependencies(environment: Environment, folder: Path, language: Language) -> list[Dependency]:
    """Those that the manifests in or above `folder` declare, by name."""
    names = environment.dependencies.declared(folder, language)
    return [dependency(environment, folder, name, language) for name in names]


def dependency(environment: Environment, folder: Path, name: str, language: Language) -> Dependency:
    """Any sign that a package is not from an index counts, whether in a manifest, a lock file or the install."""
    dependencies = environment.dependencies
    requirements = dependencies.requirements(folder, name, language)
    entries = [entry for found, _ in dependencies.lock_entries(folder, name, language) for entry in found]
    origins = [each.origin for each in requirements] + [entry.origin for entry in entries]
    origins += _installed_origins(environment, folder, name, language)
    indexes = [entry.registry for entry in entries] + [each.registry for each in requirements]
    installed, locked = environment.installed(folder, name, language), dependencies.locked(folder, name, language)
    version = (installed.version if installed else None) or (locked[-1] if locked else None)
    origin: PackageOrigin = next((each for each in origins if each != "index"), "index")
    index = next(filter(None, indexes), None)
    return Dependency(package_key(name, language), language, version, origin, index, requirements)


def _installed_origins(
    environment: Environment, folder: Path, name: str, language: Language
) -> Iterator[PackageOrigin]:
    if language == "python":
        if python := environment.python(folder):
            yield python.origin(name)
    elif environment.workspace_member(folder, name):
        yield "workspace"
    elif package := environment.installed(folder, name, language):
        if NODE_MODULES not in package.root.parts:
            yield "path"
        elif package.name != name:
            yield "alias"


def may_pin_versions(path: PurePosixPath) -> bool:
    """Whether this file of a repository may declare, lock or pin a version."""
    if is_python_manifest(path.name) or path.name in CATALOG_FILES:
        return True
    if path.suffix in (".txt", ".in") and any(word in str(path) for word in ("req", "constraint", "dep")):
        return True
    return any(path.name in VERSION_FILES[each] or lock_names(frozenset({path.name}), each) for each in RUNTIMES)
