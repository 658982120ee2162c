"""The one object that answers questions about imports and packages."""

import os
from collections.abc import Callable, Collection
from pathlib import Path

from lastcall.model import Language, Problem
from lastcall.project.environment.dependencies import Dependencies
from lastcall.project.environment.importers import ImportGraph
from lastcall.project.environment.node_modules import NodeModules
from lastcall.project.environment.packages import LibraryModule, Package
from lastcall.project.environment.python_modules import PythonModules
from lastcall.project.environment.reading import normal
from lastcall.project.environment.runtimes import is_runtime
from lastcall.project.environment.script_modules import ScriptModules
from lastcall.project.environment.site_packages import PythonEnvironment
from lastcall.project.facts import Unread
from lastcall.project.files import Files
from lastcall.syntax import CODE_TYPES

PROJECT_MARKS = frozenset(
    {".git", "deno.json", "package.json", "pyproject.toml", "requirements.txt", "setup.cfg", "setup.py"}
    | {"tsconfig.json"}
)

# A virtual environment may have these though nobody asked for them.
_PREINSTALLED = ("pip", "setuptools", "wheel")
# The files that make a folder a package, and the keys that hold its name.
_NAMED_BY = {
    "python": (["pyproject.toml", "setup.py"], ["project.name", "tool.poetry.name"]),
    "typescript": (["package.json"], ["name"]),
}
_NOT_FOUND: dict[Language, str] = {
    "python": "no Python environment was found (.venv, VIRTUAL_ENV, CONDA_PREFIX or --environment)",
    "typescript": "no node_modules folder was found",
}


def describes_project(path: Path) -> bool:
    """Whether a change to this file or folder may change modules or versions."""
    return path.suffix not in CODE_TYPES or path.name == "setup.py"


class Environment:
    """Remembers what it has read, until `note_change` or `refresh` says otherwise. Each thread needs its own.

    `chosen` is the user's own choice, or gives it for a folder: an environment, its interpreter or node_modules.
    Where a method takes `project`, that is the folder whose Python environment applies. By default it is the file's.
    """

    def __init__(self, files: Files, chosen: Path | Callable[[Path], Path | None] | None = None) -> None:
        self.files = files
        self._chosen = chosen
        self._forget()

    @property
    def warnings(self) -> list[Problem]:
        """The lock files and requirements files that were needed and could not be read. They do not make a run fail."""
        return self.dependencies.warnings

    def note_change(self, path: Path) -> None:
        """A document was opened, edited or closed."""
        if describes_project(path):
            self._forget()
        elif path.name not in self.files.disk.names(path.parent):
            # A document that is not saved yet is a module only while it is open.
            self._scripts.forget_modules()
            self._python.forget_modules()
        for importers in self._importers.values():
            importers.note_change(path)

    def refresh(self, changed: Collection[Path]) -> None:
        """Catch up with the disk. `changed` is what `Disk.refresh` returned."""
        if any(describes_project(path) or not path.is_file() for path in changed):
            self._forget()
        for importers in self._importers.values():
            importers.refresh()
            for path in changed:
                importers.note_change(path)

    def module(self, importer: Path, specifier: str, language: Language) -> Path | Unread:
        """The project's own file that an import means."""
        if language == "python":
            return self._python.own(importer, specifier, self.python)
        return self._scripts.own(importer, specifier)

    def library(
        self, importer: Path, specifier: str, language: Language, project: Path | None = None
    ) -> LibraryModule | None:
        """The installed module that an import means, in a file of the project or of a library."""
        key = (importer, specifier, project)
        if key not in self._libraries:
            if language == "python":
                python = self.python(project or importer.parent)
                self._libraries[key] = self._python.installed(importer, specifier, python) if python else None
            else:
                self._libraries[key] = self._scripts.installed(importer, specifier)
        return self._libraries[key]

    def importers(self, root: Path, module: Path, language: Language) -> list[Path]:
        """The files under `root` that import `module` or may do so, and its stub. Raises if one cannot be read."""
        if (root, language) not in self._importers:
            self._importers[root, language] = ImportGraph(self.files, root, language, self.module)
        return self._importers[root, language].of(module)

    def project_root(self, folder: Path) -> Path:
        """The top of the repository, else the outermost project folder, else the one that holds the top package."""
        folders = [each for each in self.files.folders(folder) if each.name] or [folder]
        if self.files.exists(folders[-1] / ".git"):
            return folders[-1]
        home = Path(os.path.expanduser("~"))  # noqa: PTH111
        marked = [each for each in folders if PROJECT_MARKS & self.files.disk.names(each) and each != home]
        if marked:
            return marked[-1]
        return next((each for each in folders if not self.files.exists(each / "__init__.py")), folder)

    def project_name(self, folder: Path, language: Language) -> str:
        """The name in the nearest manifest, which the rules for the project's own deprecations start with."""
        names, keys = _NAMED_BY[language]
        path = self.files.nearest(folder, *names)
        manifest = self.files.manifest(path) if path else None
        entries = map(manifest.get, keys) if manifest else ()
        return next((entry.text for entry in entries if entry and entry.text), "project")

    def workspace_root(self, package: Path) -> Path:
        """The top of the npm workspace that a package is a member of, else the package's own folder."""
        return self._npm.workspace_of(package) or package

    def workspace_member(self, folder: Path, name: str) -> Path | None:
        """The folder of the package with this name in an npm workspace at or above `folder`."""
        return self._npm.member(folder, name)

    def owner(self, path: Path, language: Language, project: Path | None = None) -> Package | None:
        """The package that a file belongs to."""
        if language == "python":
            python = self.python(project or path.parent)
            return python.owner(path) if python else None
        return self._npm.owner(path)

    def module_name(self, path: Path, project: Path | None = None) -> str | None:
        """The dotted name of an installed Python file."""
        python = self.python(project or path.parent)
        return python.module_name(path) if python else None

    def installed(self, folder: Path, name: str, language: Language) -> Package | None:
        """The package of this name that code in `folder` would load."""
        if language == "python":
            python = self.python(folder)
            return python.package(name) if python else None
        root = self._npm.installed(folder, name)
        return self._npm.package(root) if root else None

    def dependent(self, folder: Path, name: str, language: Language) -> Path:
        """`folder`, unless its package only gets `name` through a member of its npm workspace: then that member's."""
        scope = self._npm.scope(folder) if language == "typescript" else None
        if scope is None or self.dependencies.requirements(folder, name, language):
            return folder
        if (scope, name) not in self._dependents:
            self._dependents[scope, name] = self._member_declaring(scope, name)
        return self._dependents[scope, name] or folder

    def _member_declaring(self, scope: Path, name: str) -> Path | None:
        packages = [scope]
        for package in packages:
            declared = self.dependencies.declared_in(package, "typescript")
            if name in declared:
                return package
            members = (self._npm.member(package, each) for each in declared)
            packages += [member for member in members if member and member not in packages]
        return None

    def depends_on(self, folder: Path, name: str, language: Language) -> bool:
        """Whether the project's code can count on a package: it is the runtime, or declared, installed or locked."""
        if is_runtime(name, language) or self.dependencies.is_declared(folder, name, language):
            return True
        # What is installed stands for the lock file, which takes longer to read.
        if self.location(folder, language) and name not in _PREINSTALLED:
            return self.installed(folder, name, language) is not None
        return self.dependencies.is_locked(folder, name, language)

    def python(self, folder: Path) -> PythonEnvironment | None:
        if folder not in self._pythons:
            self._pythons[folder] = self._python.environment(folder, self._chosen_for(folder))
        return self._pythons[folder]

    def location(self, folder: Path, language: Language) -> Path | None:
        """The Python environment, or the nearest node_modules, that is in use for `folder`."""
        if language == "python":
            python = self.python(folder)
            return python.prefix if python else None
        return next(iter(self._npm.search_path(folder)), None)

    def missing(self, folder: Path, language: Language) -> str | None:
        """Why no library can be read for `folder`, as a clause. None if they can."""
        return None if self.location(folder, language) else _NOT_FOUND[language]

    def install_paths(self, folder: Path) -> list[Path]:
        """The folders whose listing changes when something is installed for `folder`."""
        python = self.python(folder)
        return [*(python.sites if python else ()), *self._npm.search_path(folder)]

    def _chosen_for(self, folder: Path) -> Path | None:
        chosen = self._chosen(folder) if callable(self._chosen) else self._chosen
        return normal(chosen.absolute()) if chosen else None

    def _forget(self) -> None:
        self._npm = NodeModules(self.files, self._chosen_for)
        self._scripts = ScriptModules(self.files, self._npm)
        self._python = PythonModules(self.files)
        self.dependencies = Dependencies(self.files)
        self._dependents: dict[tuple[Path, str], Path | None] = {}
        self._pythons: dict[Path, PythonEnvironment | None] = {}
        self._libraries: dict[tuple[Path, str, Path | None], LibraryModule | None] = {}
        self._importers: dict[tuple[Path, Language], ImportGraph] = {}
