"""Reads which versions a lock file holds."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import tomli

from lastcall.model import Language, LastcallError
from lastcall.project.environment.reading import Table, parse_yaml, string, strings, table, tables
from lastcall.project.environment.requirements import npm_origin
from lastcall.project.environment.site_packages import normalised
from lastcall.project.facts import PackageOrigin
from lastcall.syntax.manifest.json5 import JsonManifest
from lastcall.text import Text

_CONFLICT = re.compile(r"^(<{7}|>{7})( |$)", re.MULTILINE)
_NPM_GROUPS = ("dependencies", "devDependencies", "optionalDependencies")
# The words by which Python's lock files mark a package that is not from an index.
_ORIGINS: dict[str, PackageOrigin] = {
    "git": "git",
    "vcs": "git",
    "editable": "path",
    "virtual": "path",
    "directory": "path",
    "path": "path",
    "file": "path",
    "archive": "url",
    "url": "url",
}


class Locked(NamedTuple):
    """`folder` is the workspace member that gets this version, and `range` what it was chosen for, where known."""

    name: str
    version: str
    folder: str = "."
    range: str | None = None
    origin: PackageOrigin = "index"
    # An address that starts with that of the index, where the file has one.
    registry: str | None = None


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
    read = (_READERS["python"] | _READERS["typescript"]).get(name, _toml)
    found: dict[str, list[Locked]] = {}
    try:
        for entry in read(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))):
            found.setdefault(entry.name, []).append(entry)
    except (ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())[:200].rstrip(".")
        raise LastcallError(f"{cause}.") from None
    return found


def entries_for(entries: Sequence[Locked], folder: PurePosixPath, ranges: Sequence[str]) -> list[Locked]:
    """The entries that code in `folder` gets, given the ranges that its package declares."""
    for above in (folder, *folder.parents):
        if own := [entry for entry in entries if entry.folder == str(above)]:
            return [each for each in own if each.range in ranges] or own
    return []


def _toml(text: str) -> Iterator[Locked]:
    """uv, Poetry and PDM list `package` tables, and pylock.toml `packages`."""
    data = tomli.loads(text)
    for package in tables(data.get("package")) + tables(data.get("packages")):
        source = table(package, "source")
        # Poetry names the kind of source, and the others have a key for it.
        origin = _origin(strings(source.get("type")) or [*source, *package])
        index = source.get("registry") or package.get("index") or source.get("url")
        for name in strings(package.get("name")):
            yield Locked(normalised(name), string(package.get("version")) or "", origin=origin, registry=string(index))


def _pipenv(text: str) -> Iterator[Locked]:
    data = table(json.loads(text))
    indexes = {str(each.get("name")): each.get("url") for each in tables(table(data, "_meta").get("sources"))}
    for name, package in (table(data, "develop") | table(data, "default")).items():
        index = string(indexes.get(str(table(package).get("index"))))
        for pin in strings(table(package).get("version")):
            yield Locked(normalised(name), pin.lstrip("="), origin=_origin([*package]), registry=index)


def _origin(words: Sequence[str]) -> PackageOrigin:
    return next((_ORIGINS[word] for word in words if word in _ORIGINS), "index")


def _npm(text: str) -> Iterator[Locked]:
    data = table(json.loads(text))
    packages = table(data, "packages")
    for path, package in packages.items():
        folder, is_installed, name = path.rpartition("node_modules/")
        target = table(packages, *strings(package.get("resolved"))) if table(package).get("link") else table(package)
        if is_installed and "node_modules/" not in folder:
            yield from _npm_entry(name, target, folder.rstrip("/") or ".")
    if not packages:
        # The only list that npm 6 wrote.
        for name, package in table(data, "dependencies").items():
            yield from _npm_entry(name, table(package), ".")


def _npm_entry(name: str, package: Table, folder: str) -> Iterator[Locked]:
    address = string(package.get("resolved")) or ""
    index = address if address.startswith("http") else None
    for version in strings(package.get("version")):
        yield Locked(name, version, folder, origin="index" if index else npm_origin(address), registry=index)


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
    entries = table(parse_yaml(text)) if re.search(r"^__metadata:", text, re.MULTILINE) else _yarn_1(text)
    entries.pop("__metadata", None)
    for key, entry in entries.items():
        for descriptor in (part.strip('" ') for part in str(key).split(",")):
            name, _, asked = descriptor[1:].partition("@")
            for found in _npm_entry(descriptor[:1] + name, table(entry), "."):
                yield found._replace(range=asked.removeprefix("npm:"))


def _yarn_1(text: str) -> Table:
    """Its own format, from before the YAML of later versions."""
    entries: Table = {}
    entry: Table = {}
    for number, line in enumerate(text.split("\n"), 1):
        if field := re.match(r'  (version|resolved) "?([^"\s]+)', line):
            entry[field[1]] = field[2]
        elif line[:1] not in ("", " ", "#"):
            if not line.rstrip().endswith(":"):
                raise ValueError(f"Line {number} starts no entry")
            entry = entries[line.rstrip()[:-1]] = {}
    return entries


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
