"""The summaries of installed and project modules, made on first use."""

from pathlib import Path

from lastcall import give_ups
from lastcall.model import Language, LastcallError
from lastcall.project.cache import Cache, digest
from lastcall.project.environment import Environment, LibraryModule
from lastcall.project.memo import is_current
from lastcall.semantic.lookup.modules import Module
from lastcall.syntax import open_document
from lastcall.syntax.python import summarise as python
from lastcall.syntax.source import Source
from lastcall.syntax.summary import COMPILED, UNREAD, Summary
from lastcall.syntax.typescript import summarise as typescript
from lastcall.text import Text
from lastcall.workspace.installed import InstalledPackages

# A larger file is generated or bundled, and is not read.
MAX_BYTES = 4 * 1024 * 1024
_NOT_READ = Summary(gaps=(UNREAD,))
_MANIFESTS = {"python": ("pyproject.toml", "setup.py"), "typescript": ("package.json",)}


class Summaries:
    """Keeps each summary in memory and, given a cache, on the disk. Both are keyed by content."""

    def __init__(self, cache: Cache | None) -> None:
        self._cache = cache
        self._kept: dict[Path, tuple[bytes, Summary]] = {}

    def __len__(self) -> int:
        return len(self._kept)

    def of(self, path: Path, text: Text, *, is_saved: bool = True) -> Summary:
        """What is still being typed is not worth a place on the disk."""
        key = digest(b"summary", "".join(path.suffixes[-2:]).encode(errors="replace"), text.data)
        if path not in self._kept or self._kept[path][0] != key:
            summary = self._cache.get(key, Summary) if self._cache else None
            if summary is None:
                summary = _summarise(path, text)
                if self._cache and is_saved and summary is not _NOT_READ:
                    self._cache.put(key, summary)
            self._kept[path] = (key, summary)
        return self._kept[path][1]


class ProjectModules:
    """The look-up's `Modules`, for the code of one language that runs in one environment.

    It notes in `imports` which of the project's files have led to which.
    """

    def __init__(
        self,
        environment: Environment,
        summaries: Summaries,
        language: Language,
        folder: Path,
        imports: dict[Path, frozenset[Path]],
    ) -> None:
        self._environment = environment
        self._summaries = summaries
        self._language = language
        self._folder = folder
        self._modules: dict[Path, Module] = {}
        self._imports = imports
        self.packages = InstalledPackages(environment, language, folder, self._summary)

    def is_outdated(self, edited: list[Path]) -> bool:
        """Whether it has read one of these files of the project, or a search would now find something else."""
        has_read = any(path in self._modules and self._modules[path].is_own for path in edited)
        return has_read or not is_current(self.packages.searched, self._environment.files)

    def forget_own_files(self) -> None:
        self.packages.searched = {}
        self._modules = {path: module for path, module in self._modules.items() if not module.is_own}

    def find(self, importer: Path, specifier: str) -> Module | None:
        known = self._modules.get(importer)
        if not specifier:
            return known or self._own(importer)
        if known.is_own if known else not self._is_installed(importer):
            own = self._environment.module(importer, specifier, self._language)
            if isinstance(own, Path):
                self._imports[importer] = self._imports.get(importer, frozenset()) | {own}
                return self._own(own)
        found = self._environment.library(importer, specifier, self._language, self._folder)
        if found and found.path is None and specifier.startswith("."):
            specifier = _absolute(self._environment.module_name(importer, self._folder) or "", importer, specifier)
        return self._installed(found, specifier) if found else None

    def _is_installed(self, path: Path) -> bool:
        """A library's imports may be asked about before its file has been read."""
        python = self._environment.python(self._folder) if self._language == "python" else None
        # Packages may be installed into the project's own folder.
        sites = (site for site in python.sites if not self._folder.is_relative_to(site)) if python else ()
        return any(map(path.is_relative_to, sites))

    def _own(self, path: Path) -> Module:
        if path not in self._modules:
            root = self._project_folder(path.parent)
            steps = path.relative_to(root).with_suffix("").parts
            name = ".".join(step for step in steps if step not in ("src", "__init__"))
            entries = self._entries(LibraryModule(None, path)) if self._language == "python" else None
            package = self._environment.project_name(root, self._language)
            self._modules[path] = Module(path, self._summary(path), package, name, is_own=True, entries=entries)
        return self._modules[path]

    def _installed(self, found: LibraryModule, specifier: str) -> Module | None:
        path = found.path
        if path is None:
            return self._without_file(specifier)
        if path not in self._modules:
            environment, is_python = self._environment, self._language == "python"
            package = environment.owner(found.source or path, self._language, self._folder)
            name = (environment.module_name(path, self._folder) if is_python else None) or specifier
            package_name = package.name if package else name.partition(".")[0]
            if name.startswith("."):
                name = package_name
            has_both = is_python and found.stub and found.source
            source = self._installed(LibraryModule(None, found.source), specifier) if has_both else None
            entries = self._entries(found) if is_python else None
            holder = package if is_python else environment.owner(path, self._language)
            summary, version = self._summary(path), holder.version if holder else None
            self._modules[path] = Module(
                path, summary, package_name, name, source=source, entries=entries, version=version
            )
        return self._modules[path]

    def _entries(self, found: LibraryModule) -> frozenset[str]:
        folders = {path.parent for path in (found.stub, found.source) if path and path.stem == "__init__"}
        names = self._environment.files.disk.names
        return frozenset(name.partition(".")[0] for folder in folders for name in names(folder))

    def _without_file(self, name: str) -> Module | None:
        """A namespace package, or a compiled module. Either declares nothing that can be read."""
        python = self._environment.python(self._folder)
        if python is None or not python.sites or name.startswith("."):
            return None
        path = python.sites[0].joinpath(*name.split("."))
        names = self._environment.files.disk.names
        is_folder = any(names(site.joinpath(*name.split("."))) for site in python.sites)
        summary = Summary() if is_folder else Summary(gaps=(COMPILED,))
        return self._modules.setdefault(path, Module(path, summary, name.partition(".")[0], name))

    def _summary(self, path: Path) -> Summary:
        try:
            files = self._environment.files
            return self._summaries.of(path, files.text(path), is_saved=path not in files.buffers)
        except LastcallError:
            give_ups.note(UNREAD)
            return _NOT_READ

    def _project_folder(self, folder: Path) -> Path:
        """The nearest, since a repository may hold several projects."""
        if manifest := self._environment.files.nearest(folder, *_MANIFESTS[self._language]):
            return manifest.parent
        return self._environment.project_root(folder) if folder.is_absolute() else folder


def _summarise(path: Path, text: Text) -> Summary:
    source = open_document(path, text)
    if not isinstance(source, Source) or len(text.data) > MAX_BYTES:
        give_ups.note(UNREAD)
        return _NOT_READ
    try:
        return python.summarise(source) if source.language == "python" else typescript.summarise(source)
    except (LastcallError, RecursionError):
        give_ups.note(UNREAD)
        return _NOT_READ


def _absolute(importer_name: str, importer: Path, specifier: str) -> str:
    """`.fast` in the module `shop.carts` is `shop.fast`."""
    name = specifier.lstrip(".")
    steps = importer_name.split(".")
    kept = len(steps) - (len(specifier) - len(name)) + (importer.stem == "__init__")
    return ".".join(filter(None, [*steps[:kept], name]))
