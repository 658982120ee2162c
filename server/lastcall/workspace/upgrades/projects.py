"""The projects among a set of files, and which packages each file imports."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lastcall.model import Language, LastcallError
from lastcall.project.environment import Package
from lastcall.project.environment.site_packages import PythonEnvironment
from lastcall.project.files import Files
from lastcall.syntax import language_of

_PROJECT_FILES = ("package.json", "pyproject.toml", "plugin.toml", "requirements.txt", "setup.py", "lastcall.toml")
_IMPORTED: dict[Language, re.Pattern[bytes]] = {
    "python": re.compile(rb"(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE),
    "typescript": re.compile(rb"""\b(?:from|import|require|mock)\s*\(?\s*["'`]((?:@[\w.-]+/)?\w[\w.-]*)()"""),
}


class ProjectFiles(NamedTuple):
    """The files of one language in one project. `folder` is the outermost that has any."""

    folder: Path
    language: Language
    paths: tuple[Path, ...]


def projects_of(files: Files, paths: Iterable[Path]) -> list[ProjectFiles]:
    manifest_for = cache(lambda folder: files.nearest(folder, *_PROJECT_FILES))
    found: dict[tuple[Path | None, Language], list[Path]] = {}
    for path in sorted(paths, key=lambda path: (path.parent, path.name)):
        if language := language_of(path):
            found.setdefault((manifest_for(path.parent), language), []).append(path)
    return [ProjectFiles(own[0].parent, language, tuple(own)) for (_, language), own in found.items()]


def imported_names(files: Files, path: Path) -> set[str]:
    """Returns the top-level modules or npm packages that a file's text seems to import."""
    try:
        found = _IMPORTED[language_of(path) or "python"].findall(files.text(path).data.removeprefix(b"\xef\xbb\xbf"))
    except LastcallError:
        return set()
    listed = (name for one, several in found for name in [one, *re.findall(rb"(?:^|,)\s*(\w+)", several)])
    return {name.decode() for name in listed if name}


def import_names(files: Files, package: Package) -> set[str]:
    """Returns the names by which a package is imported, in the form of `imported_names`."""
    if package.language == "typescript":
        described = package.name.removeprefix("@types/")
        return {f"@{described.replace('__', '/')}" if described != package.name and "__" in described else described}
    recorded = PythonEnvironment(files, package.root).recorded(package.name)
    tops = {re.split(r"[/.-]", entry)[0] for entry in recorded if entry.endswith((".py", ".pyi", ".so", ".pyd"))}
    return tops - {""} or {package.name.replace("-", "_")}
