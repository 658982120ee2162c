"""Finds the file that a Python import means."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from lastcall.project.environment.locations import python_locations
from lastcall.project.environment.packages import LibraryModule
from lastcall.project.environment.reading import (
    has_entries,
    is_file,
    manifest_of,
    matching_folders,
    names_in,
    normal,
    string,
    strings,
    table,
    tables,
)
from lastcall.project.environment.site_packages import INTERPRETER_NAMES, PythonEnvironment
from lastcall.project.facts import Unread
from lastcall.project.files import Files


class PythonModules:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._import_path = cache(self._read_import_path)
        self._member_paths = cache(self._read_member_paths)
        self._environments: dict[Path, PythonEnvironment] = {}
        self._own: dict[tuple[str, str], Path | Unread] = {}

    def forget_modules(self) -> None:
        self._own.clear()

    def environment(self, folder: Path, chosen: Path | None) -> PythonEnvironment | None:
        """The first that exists of `chosen` and the usual places."""
        for location in chain([chosen, chosen / ".venv"] if chosen else [], python_locations(self._files, folder)):
            # `is_file` lists the folder, and a result should not rest on all that is beside the repository.
            is_interpreter = location.name.startswith(INTERPRETER_NAMES) and is_file(self._files, location)
            if location == chosen or is_interpreter or has_entries(self._files, location):
                if location not in self._environments:
                    self._environments[location] = PythonEnvironment(self._files, location)
                found = self._environments[location]
                if found.sites or self._files.exists(found.prefix / "pyvenv.cfg"):
                    return found
        return None

    def own(
        self, importer: Path, specifier: str, environment_of: Callable[[Path], PythonEnvironment | None]
    ) -> Path | Unread:
        if not specifier or specifier.partition(".")[0] in sys.builtin_module_names:
            return Unread.PACKAGE
        # The files of a folder share their answers, except for a file that the import might itself mean.
        folder, _, name = str(importer).rpartition(os.sep)
        may_be_itself = name.startswith(("__init__.", specifier.rpartition(".")[2] + "."))
        key = (str(importer) if may_be_itself else folder, specifier)
        if key not in self._own:
            level, names = _split(specifier)
            if level:
                self._own[key] = self._relative(importer, level, names)
            else:
                self._own[key] = self._absolute(importer, names, environment_of(importer.parent))
        return self._own[key]

    def _relative(self, importer: Path, level: int, names: list[str]) -> Path | Unread:
        folder = importer.parents[level - 1 : level] if importer.is_absolute() else ()
        return (python_file(self._files, folder[0], names) if folder else None) or Unread.OWN

    def _absolute(self, importer: Path, names: list[str], environment: PythonEnvironment | None) -> Path | Unread:
        spellings = {names[0], f"{names[0]}.py", f"{names[0]}.pyi"}
        is_standard = names[0] in sys.stdlib_module_names
        is_installed = not is_standard and environment is not None and environment.module(names[:1]) is not None
        bases = []
        # Which folders are on the path is up to whoever runs the code, but the file system's root is not.
        for above in (each for each in self._files.folders(importer.parent) if each.name):
            # In a package, `import celery` means the library and not the celery.py beside the importer.
            if not ((is_installed or is_standard) and "__init__.py" in names_in(self._files, above)):
                bases += [base for base in self._import_path(above) if spellings & names_in(self._files, base)]
        if not (bases or is_installed or is_standard):
            bases = self._members_with(importer.parent, names[0])
        for base in bases:
            if (found := python_file(self._files, base, names)) and found != importer:
                return found
        if is_standard:
            return Unread.PACKAGE
        if environment and is_installed:
            return self._editable(importer, names, environment) or Unread.PACKAGE
        is_beside_itself = [importer.stem] == names and bases == [importer.parent]
        return Unread.OWN if bases and not is_beside_itself else Unread.PACKAGE

    def installed(self, importer: Path, specifier: str, environment: PythonEnvironment) -> LibraryModule | None:
        level, names = _split(specifier)
        if not level:
            return None if not names or names[0] in sys.stdlib_module_names else environment.module(names)
        # By name and not by folder, so that an import in a stub finds the source too.
        own = (environment.module_name(importer) or "").split(".")
        kept = len(own) - level + (importer.stem == "__init__")
        return environment.module([*own[:kept], *names]) if kept > 0 else None

    def _editable(self, importer: Path, names: Sequence[str], environment: PythonEnvironment) -> Path | None:
        """A file of the same repository that is installed by reference, as a workspace's members are."""
        module, folders = environment.module(names), self._files.folders(importer.parent)
        path = (module.source or module.stub) if module else None
        if path is None or not folders or any(path.is_relative_to(site) for site in environment.sites):
            return None
        return path if folders[-1].name and path.is_relative_to(folders[-1]) else None

    def _members_with(self, folder: Path, package: str) -> list[Path]:
        """The source folders of a uv workspace's members that hold a package, for when it is not installed."""
        bases = (base for above in self._files.folders(folder) for base in self._member_paths(above))
        holders = (base for base in bases if package in names_in(self._files, base))
        return [base for base in holders if "__init__.py" in names_in(self._files, base / package)]

    def _read_member_paths(self, root: Path) -> list[Path]:
        return [base for member in workspace_members(self._files, root) for base in self._import_path(member)]

    def _read_import_path(self, folder: Path) -> list[Path]:
        tools = table(manifest_of(self._files, folder / "pyproject.toml"), "tool")
        return [normal(folder / name) for name in dict.fromkeys([".", "src", *_source_folders(tools)])]


def workspace_members(files: Files, root: Path) -> list[Path]:
    """The folders of the uv workspace that `root` declares."""
    patterns = strings(table(manifest_of(files, root / "pyproject.toml"), "tool", "uv", "workspace").get("members"))
    return [member for pattern in patterns for member in matching_folders(files, root, pattern)]


def python_file(files: Files, folder: Path, names: Sequence[str]) -> Path | None:
    """The module that these names lead to from `folder`. With no names, the folder's own."""
    names = [name for name in names if name]
    if not all(name.isidentifier() for name in names):
        return None
    if not names:
        return _module_file(files, folder, "__init__")
    holder, name = folder.joinpath(*names[:-1]), names[-1]
    package = _module_file(files, holder / name, "__init__") if name in names_in(files, holder) else None
    return package or _module_file(files, holder, name)


def _module_file(files: Files, folder: Path, stem: str) -> Path | None:
    found = {f"{stem}.py", f"{stem}.pyi"} & names_in(files, folder)
    return folder / min(found) if found else None


def _split(specifier: str) -> tuple[int, list[str]]:
    """`..a.b` is two levels up, then `a` and `b`."""
    dotted = specifier.lstrip(".")
    return len(specifier) - len(dotted), dotted.split(".") if dotted else []


def _source_folders(tools: object) -> Iterator[str]:
    """The folders that pyproject.toml's build tools and pytest put on the path."""
    yield from strings(table(tools, "setuptools", "package-dir").get(""))
    yield from strings(table(tools, "setuptools", "packages", "find").get("where"))
    yield from filter(None, (string(each.get("from")) for each in tables(table(tools, "poetry").get("packages"))))
    for package in strings(table(tools, "hatch", "build", "targets", "wheel").get("packages")):
        yield str(Path(package).parent)
    yield from strings(table(tools, "uv", "build-backend").get("module-root"))
    yield from strings(table(tools, "maturin").get("python-source"))
    yield from strings(table(tools, "pdm", "build").get("package-dir"))
    for options in (table(tools, "pytest"), table(tools, "pytest", "ini_options")):
        yield from strings(options.get("pythonpath"))
