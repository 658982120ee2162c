"""A project's dependencies, each with its current version and the place that it comes from."""

from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from lastcall.model import Language
from lastcall.project.environment.catalogs import CATALOG_FILES
from lastcall.project.environment.dependencies import Dependencies, package_key
from lastcall.project.environment.environment import Environment
from lastcall.project.environment.locks import lock_names
from lastcall.project.environment.node_modules import NODE_MODULES
from lastcall.project.environment.requirements import is_python_manifest
from lastcall.project.environment.runtimes import RUNTIMES, VERSION_FILES
from lastcall.project.facts import PackageOrigin, Requirement
from lastcall.project.files import Files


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


def pinned_versions(files: Files, folder: Path, language: Language) -> dict[str, str]:
    """The newest locked or pinned version of each package and of the runtime. What is installed does not count."""
    dependencies = Dependencies(files)
    names = {*dependencies.declared(folder, language), *dependencies.locked_names(folder, language), RUNTIMES[language]}
    return {name: found[-1] for name in sorted(names) if (found := dependencies.locked(folder, name, language))}


def may_pin_versions(path: PurePosixPath) -> bool:
    """Whether `pinned_versions` may read this file of a repository."""
    if is_python_manifest(path.name) or path.name in CATALOG_FILES:
        return True
    if path.suffix in (".txt", ".in") and any(word in str(path) for word in ("req", "constraint", "dep")):
        return True
    return any(path.name in VERSION_FILES[each] or lock_names(frozenset({path.name}), each) for each in RUNTIMES)


def pinned_versions_in(
    contents: Mapping[PurePosixPath, bytes], folder: PurePosixPath, language: Language
) -> dict[str, str]:
    """`pinned_versions` of files given by their paths in a repository, such as those of a git revision."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as name:
        top = Path(name).resolve()
        # The search for manifests stops at the top of a repository.
        (top / ".git").mkdir()
        for path, content in contents.items():
            if (top / path).resolve().is_relative_to(top):
                (top / path).parent.mkdir(parents=True, exist_ok=True)
                (top / path).write_bytes(content)
        return pinned_versions(Files(), top / folder, language)
