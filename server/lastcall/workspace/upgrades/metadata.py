"""Reads what a release says that it needs: other packages, and a version of Python or Node."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lastcall.model import Language
from lastcall.project.environment import Environment, Package
from lastcall.project.environment.node_modules import split_specifier
from lastcall.project.environment.reading import json_of, string, table, text_of
from lastcall.project.environment.site_packages import normalised
from lastcall.project.files import Files
from lastcall.project.ranges import bounds_of, npm_admits

UNTYPED = "A release has no type declarations, so little more than the imports was compared."


class Needs(NamedTuple):
    # The range of Python or Node.
    runtime: str | None
    # By package, the range that is installed along with the release.
    packages: dict[str, str]
    # By package, the range that an npm package expects the project to supply.
    peers: dict[str, str]


def types_package(name: str) -> str:
    """Returns the npm package that holds another's declarations: `@types/acme__sdk` for `@acme/sdk`."""
    return f"@types/{name.lstrip('@').replace('/', '__')}"


def has_declarations(package: Package) -> bool:
    """Returns whether a package says what it holds. Python's own code does."""
    return package.language == "python" or any(package.root.rglob("*.d.*ts"))


def is_described(environment: Environment, folder: Path, name: str, language: Language) -> bool:
    """Returns whether a package has declarations, its own or those of `@types`."""
    packages = (environment.installed(folder, each, language) for each in (name, types_package(name)))
    return language == "python" or any(each and has_declarations(each) for each in packages)


def admits(wanted: str, version: str, language: Language) -> bool | None:
    """Returns whether a version is in a range, or None if either cannot be read."""
    with suppress(ValueError):
        if language == "python":
            from packaging.specifiers import SpecifierSet
            from packaging.version import Version

            return SpecifierSet(wanted).contains(Version(version), prereleases=True)
        if bounds_of(wanted, "npm"):
            return npm_admits(wanted, version)
    return None


def needs_of(files: Files, package: Package, python: str | None = None, about: Collection[str] | None = None) -> Needs:
    """Markers are evaluated for the version `python`, and extras left out. `about` names the packages of interest."""
    if package.language == "python":
        return _python_needs(files, package, python, about)
    manifest = json_of(files, package.root / "package.json")
    packages, peers = (
        {name: str(wanted) for name, wanted in table(manifest, group).items() if split_specifier(name) == (name, ".")}
        for group in ("dependencies", "peerDependencies")
    )
    return Needs(string(table(manifest, "engines").get("node")), packages, peers)


def installed_names(files: Files, folder: Path, language: Language) -> Iterator[str]:
    """Yields the name of each package in a site-packages or node_modules folder."""
    for name in sorted(files.disk.names(folder)):
        if language == "python":
            if name.endswith((".dist-info", ".egg-info")):
                yield _distribution(name)
        elif name.startswith("@"):
            yield from (f"{name}/{inner}" for inner in sorted(files.disk.names(folder / name)))
        elif not name.startswith("."):
            yield name


def _metadata_folder(files: Files, package: Package) -> Path | None:
    names = (name for name in sorted(files.disk.names(package.root)) if name.endswith(".dist-info"))
    return next((package.root / name for name in names if _distribution(name) == package.name), None)


def _distribution(folder_name: str) -> str:
    return normalised(folder_name.rpartition(".")[0].partition("-")[0])


def _python_needs(files: Files, package: Package, python: str | None, about: Collection[str] | None) -> Needs:
    from email.parser import HeaderParser

    from packaging.requirements import Requirement

    folder = _metadata_folder(files, package)
    text = text_of(files, folder / "METADATA") if folder else ""
    headers = HeaderParser().parsestr(text.partition("\n\n")[0])
    markers = {"extra": ""}
    if python:
        markers |= {"python_version": ".".join(python.split(".")[:2]), "python_full_version": python}
    packages = {}
    for line in headers.get_all("Requires-Dist", []):
        # Most lines of an environment are about other packages, and parsing one is slow.
        if about is not None and normalised(re.split(r"[^\w.-]", line)[0]) not in about:
            continue
        with suppress(ValueError, KeyError):
            found = Requirement(line)
            if not found.url and (found.marker is None or found.marker.evaluate(markers)):
                packages[normalised(found.name)] = str(found.specifier)
    return Needs(headers.get("Requires-Python"), packages, {})
