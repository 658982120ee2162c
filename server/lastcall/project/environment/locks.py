"""Reads which versions a lock file holds."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import tomli

from lastcall.model import Language, LastcallError
from lastcall.project.environment.reading import Table, parse_yaml, strings, table, tables
from lastcall.project.environment.site_packages import normalised
from lastcall.syntax.manifest.json5 import JsonManifest
from lastcall.text import Text

PYTHON_VERSION_FILE = ".python-version"

_CONFLICT = re.compile(r"^(<{7}|>{7})( |$)", re.MULTILINE)
_NPM_GROUPS = ("dependencies", "devDependencies", "optionalDependencies")


class Locked(NamedTuple):
    """`folder` is the workspace member that gets this version, and `range` what it was chosen for, where known."""

    name: str
    version: str
    folder: str = "."
    range: str | None = None


def lock_names(names: frozenset[str], language: Language) -> list[str]:
    """The lock files among a folder's names, in the order in which they count."""
    found = [name for name in _READERS[language] if name in names]
    if language == "python":
        found += sorted(name for name in names if re.fullmatch(r"pylock\.[^.]+\.toml", name))
    return found


@lru_cache(maxsize=8)
def read_lock(name: str, text: str) -> dict[str, list[Locked]]:
    """By package. Raises LastcallError, with the cause."""
    if _CONFLICT.search(text):
        raise LastcallError("It has a merge conflict.")
    read = (_READERS["python"] | _READERS["typescript"] | {PYTHON_VERSION_FILE: _python_version}).get(name, _toml)
    found: dict[str, list[Locked]] = {}
    try:
        for entry in read(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))):
            found.setdefault(entry.name, []).append(entry)
    except (ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())[:200].rstrip(".")
        raise LastcallError(f"{cause}.") from None
    return found


def versions_for(entries: Sequence[Locked], folder: PurePosixPath, ranges: Sequence[str]) -> list[str]:
    """The versions that code in `folder` gets, given the ranges that its package declares."""
    for above in (folder, *folder.parents):
        if own := [entry for entry in entries if entry.folder == str(above)]:
            return [entry.version for entry in [each for each in own if each.range in ranges] or own]
    return []


def _toml(text: str) -> Iterator[Locked]:
    """uv, Poetry and PDM list `package` tables, and pylock.toml `packages`."""
    data = tomli.loads(text)
    for package in tables(data.get("package")) + tables(data.get("packages")):
        for name in strings(package.get("name")):
            yield from (Locked(normalised(name), version) for version in strings(package.get("version")))


def _pipenv(text: str) -> Iterator[Locked]:
    data = table(json.loads(text))
    for name, package in (table(data, "develop") | table(data, "default")).items():
        yield from (Locked(normalised(name), pin.lstrip("=")) for pin in strings(table(package).get("version")))


def _python_version(text: str) -> Iterator[Locked]:
    """Such as `3.12`, `cpython-3.12.1-linux` or `pypy3.10-7.3`. The name of an environment says nothing."""
    versions = re.findall(r"^[ \t]*(?:c?python|pypy)?[-@]?(\d\.\d+(?:\.\d+)?(?:(?:a|b|rc)\d+)?)", text, re.MULTILINE)
    return (Locked("python", version) for version in versions)


def _npm(text: str) -> Iterator[Locked]:
    data = table(json.loads(text))
    packages = table(data, "packages")
    for path, package in packages.items():
        folder, is_installed, name = path.rpartition("node_modules/")
        target = table(packages, *strings(package.get("resolved"))) if table(package).get("link") else table(package)
        if is_installed and "node_modules/" not in folder:
            yield from (Locked(name, each, folder.rstrip("/") or ".") for each in strings(target.get("version")))
    # The only list that npm 6 wrote.
    for name, package in table(data, "dependencies").items() if not packages else ():
        yield from (Locked(name, version) for version in strings(table(package).get("version")))


def _pnpm(text: str) -> Iterator[Locked]:
    # The project's own dependencies come before the long list of all packages, in the last document.
    data = parse_yaml(text.rpartition("\n---\n")[2].partition("\npackages:\n")[0])
    if "lockfileVersion" not in table(data):
        raise ValueError("It has no lockfileVersion")
    importers: Table = table(data, "importers") or {".": data}
    for folder, importer in importers.items():
        for name, entry in (item for group in _NPM_GROUPS for item in table(importer, group).items()):
            # Peers follow the version: `1.0.0(react@18.2.0)`, or in old files `1.0.0_react@18.2.0`.
            for version in strings(table(entry).get("version", entry)):
                yield Locked(name, re.split(r"[(_]", version)[0], folder)


def _yarn(text: str) -> Iterator[Locked]:
    """Yarn 1's own format and later versions' YAML differ only in punctuation here."""
    wanted: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        if version := re.match(r'  version:? "?([^"\s]+)', line):
            for descriptor in wanted:
                name, _, asked = descriptor[1:].partition("@")
                yield Locked(descriptor[:1] + name, version[1], range=asked.removeprefix("npm:"))
        elif line[:1] not in ("", " ", "#"):
            if not line.rstrip().endswith(":"):
                raise ValueError(f"Line {number} starts no entry")
            wanted = [part.strip('" ') for part in line.rstrip()[:-1].split(",")]


def _bun(text: str) -> Iterator[Locked]:
    # It is JSON with trailing commas.
    manifest = JsonManifest(Path("bun.lock"), Text.of(text))
    if manifest.root.has_error:
        raise ValueError("It is not valid JSON")
    data = manifest.top.data
    members = {
        f"{table(member).get('name')}/": folder for folder, member in table(data, "workspaces").items() if folder
    }
    # A key is the package's name, after that of the member which needs its own version.
    for key, entry in table(data, "packages").items():
        for name, _, version in (package.rpartition("@") for package in strings(entry)[:1]):
            if folder := ({"": "."} | members).get(key.removesuffix(name)):
                yield Locked(name, version, folder)


_READERS: dict[Language, dict[str, Callable[[str], Iterator[Locked]]]] = {
    "python": {
        "uv.lock": _toml,
        "poetry.lock": _toml,
        "pylock.toml": _toml,
        "pdm.lock": _toml,
        "Pipfile.lock": _pipenv,
    },
    "typescript": {
        "npm-shrinkwrap.json": _npm,
        "package-lock.json": _npm,
        "pnpm-lock.yaml": _pnpm,
        "yarn.lock": _yarn,
        "bun.lock": _bun,
    },
}
