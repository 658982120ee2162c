"""One Python environment: its import path, and the distributions that are installed in it."""

import ast
import csv
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from lastcall.model import LastcallError
from lastcall.project.environment.packages import LibraryModule, Package
from lastcall.project.environment.reading import has_entries, json_of, normal, strings, table, text_of
from lastcall.project.facts import PackageOrigin
from lastcall.project.files import Files

INTERPRETER_NAMES = ("python", "pypy")
SITE_NAMES = ("site-packages", "dist-packages")

_LIBRARY_FOLDER = re.compile(r"(?:python|pypy)(\d+(?:\.\d+)?)t?")
_CONDA_PYTHON = re.compile(r"python-(\d[^-]*)-.*\.json")
_RELEASE = re.compile(r"\d+\.\d+(\.\d+)?")
# How setuptools records an editable install that one folder on the path cannot describe.
_FINDER_MAPPING = re.compile(r"^MAPPING\b[^=]*=\s*(\{.*\})\s*$", re.MULTILINE)


def normalised(name: str) -> str:
    """A distribution's name as PEP 503 compares it."""
    return re.sub(r"[-_.]+", "-", name).lower()


class PythonEnvironment:
    """`location` is the environment's folder, its interpreter, or a site-packages folder."""

    def __init__(self, files: Files, location: Path) -> None:
        self._files = files
        self._interpreter = _LIBRARY_FOLDER.fullmatch(location.name) if not has_entries(files, location) else None
        self.prefix = location
        if location.name.startswith(INTERPRETER_NAMES) and not has_entries(files, location):
            self.prefix = _prefix_of(location.parent)
        self._records: dict[Path, frozenset[str]] = {}
        self._owners: dict[Path, Package | None] = {}

    @cached_property
    def version(self) -> str | None:
        """The version of Python."""
        stated = [self._config.get(key, "") for key in ("version_info", "version")]
        stated += [found[1] for found in map(_CONDA_PYTHON.fullmatch, self._names(self.prefix / "conda-meta")) if found]
        if self._interpreter:
            stated.append(self._interpreter[1])
        if len(folders := self._library_folders(self.prefix)) == 1:
            stated += folders.values()
        return next((found[0] for found in map(_RELEASE.match, stated) if found), None)

    @cached_property
    def sites(self) -> list[Path]:
        if self.prefix.name in SITE_NAMES or any(name.endswith(".dist-info") for name in self._names(self.prefix)):
            return [self.prefix]
        prefixes = [self.prefix / "local", self.prefix]
        if self._config.get("include-system-site-packages", "").lower() == "true" and "home" in self._config:
            base = _prefix_of(Path(self._config["home"]))
            prefixes += [base / "local", base]
        return [site for prefix in prefixes for site in self._sites_under(prefix) if has_entries(self._files, site)]

    def module(self, names: Sequence[str]) -> LibraryModule | None:
        """The module with this dotted name. A `-stubs` package goes before the library's own stubs."""
        if not names or not all(name.isidentifier() for name in names):
            return None
        found = self._mapped(names) or self.module_under(self._import_path, names)
        stubs = self.module_under(self.sites, [f"{names[0]}-stubs", *names[1:]])
        if stubs and stubs.stub:
            return LibraryModule(stubs.stub, found.source if found else None)
        return found

    def module_under(self, folders: Sequence[Path], names: Sequence[str]) -> LibraryModule | None:
        """Searches as `importlib` does: a package, then a module, and a namespace package only if neither is found."""
        found = None
        for name in names:
            found, portions = None, []
            for folder in folders:
                is_folder = name in self._files.disk.names(folder) and has_entries(self._files, folder / name)
                if is_folder and (found := self._module_in(folder / name, "__init__")):
                    portions = [folder / name]
                    break
                if found := self._module_in(folder, name):
                    portions = []
                    break
                if is_folder:
                    portions.append(folder / name)
            if not found and not portions:
                return None
            folders = portions
        return found or LibraryModule(None, None)

    def module_name(self, path: Path) -> str | None:
        """The dotted name under which a file is imported."""
        roots = [*self._mappings.items(), *(("", folder) for folder in self._import_path)]
        module = path.parent if path.stem == "__init__" else path.with_suffix("")
        for name, root in sorted(roots, key=lambda each: -len(each[1].parts)):
            if module.is_relative_to(root):
                parts = [name, *(part.removesuffix("-stubs") for part in module.relative_to(root).parts)]
                return ".".join(filter(None, parts)) or None
        return None

    def package(self, name: str) -> Package | None:
        metadata = self._distributions.get(normalised(name))
        return self._package(metadata, metadata.parent) if metadata else None

    def origin(self, name: str) -> PackageOrigin:
        """Where a distribution was installed from, as its direct_url.json says."""
        metadata = self._distributions.get(normalised(name))
        direct = json_of(self._files, metadata / "direct_url.json") if metadata else {}
        if "vcs_info" in direct:
            return "git"
        # conda leaves the folder that it built each package in.
        if not direct or (metadata and "conda" in text_of(self._files, metadata / "INSTALLER")):
            return "index"
        return "path" if str(direct.get("url")).startswith("file:") else "url"

    def owner(self, path: Path) -> Package | None:
        if path not in self._owners:
            self._owners[path] = self._find_owner(path)
        return self._owners[path]

    def recorded(self, name: str) -> frozenset[str]:
        """The files that a distribution installed, relative to site-packages."""
        metadata = self._distributions.get(normalised(name))
        return self._record(metadata) if metadata else frozenset()

    def editable_folders(self, name: str) -> list[Path]:
        """The source folders that an editable install of this distribution points to."""
        recorded = self.recorded(name)
        return [folder for folder, link in self._links.items() if link.name in recorded]

    def _find_owner(self, path: Path) -> Package | None:
        roots = (root for root in [*self.sites, *self._links] if path.is_relative_to(root) or _is_module(path, root))
        root = max(roots, key=lambda each: len(each.parts), default=None)
        if root is None or path == root:
            return None
        link = self._links.get(root)
        site, entry = (link.parent, link.name) if link else (root, path.relative_to(root).as_posix())
        top = entry.partition("/")[0].removesuffix(".py").removesuffix(".pyi")
        # The distribution that is named like the module is nearly always the one, so it is read first.
        namesake = self._distributions.get(normalised(top))
        if namesake and entry in self._record(namesake):
            return self._package(namesake, root)
        candidates = [each for each in self._distributions.values() if each.parent == site]
        owner = next((each for each in candidates if entry in self._record(each)), None)
        # Some installers keep no list of files.
        owner = owner or namesake or next((each for each in candidates if top in self._top_names(each)), None)
        return self._package(owner, root) if owner else None

    def _package(self, metadata: Path, root: Path) -> Package:
        name, _, rest = metadata.stem.partition("-")
        version = rest.partition("-")[0]
        root = root.parent if root in self._mappings.values() else root
        if not version:
            stated = re.search(r"^Version: *(\S+)", text_of(self._files, metadata / "PKG-INFO"), re.MULTILINE)
            version = stated[1] if stated else ""
        return Package(normalised(name), version or None, root, "python")

    def _record(self, metadata: Path) -> frozenset[str]:
        if metadata not in self._records:
            try:
                lines = str(self._files.text(metadata / "RECORD")).splitlines()
                self._records[metadata] = frozenset(row[0].replace("\\", "/") for row in csv.reader(lines) if row)
            except (LastcallError, csv.Error):
                self._records[metadata] = frozenset()
        return self._records[metadata]

    def _top_names(self, metadata: Path) -> set[str]:
        names = {entry.partition("/")[0] for entry in self._record(metadata)}
        return names or set(text_of(self._files, metadata / "top_level.txt").split())

    @cached_property
    def _distributions(self) -> dict[str, Path]:
        """Each distribution's metadata folder, by name."""
        found: dict[str, Path] = {}
        for site in self.sites:
            for name in self._names(site):
                if name.endswith((".dist-info", ".egg-info")):
                    found.setdefault(normalised(name.rpartition(".")[0].partition("-")[0]), site / name)
        return found

    @cached_property
    def _import_path(self) -> list[Path]:
        return [folder for site in self.sites for folder in (site, *(added for added, _ in self._added_by(site)))]

    @cached_property
    def _links(self) -> dict[Path, Path]:
        """Each folder that is installed by reference, with the file in site-packages that refers to it."""
        links = {folder: link for site in self.sites for folder, link in self._added_by(site)}
        return links | {target: finder for _, target, finder in self._finders()}

    @cached_property
    def _mappings(self) -> dict[str, Path]:
        return {name: target for name, target, _ in self._finders()}

    def _mapped(self, names: Sequence[str]) -> LibraryModule | None:
        for cut in range(len(names), 0, -1):
            if target := self._mappings.get(".".join(names[:cut])):
                return self.module_under([target.parent], [target.name, *names[cut:]])
        return None

    def _added_by(self, site: Path) -> Iterator[tuple[Path, Path]]:
        """The folders that .pth files list. Their lines of code are skipped."""
        for name in self._names(site):
            if name.endswith(".pth"):
                for line in text_of(self._files, site / name).splitlines():
                    if line.strip() and not line.startswith(("#", "import ", "import\t")):
                        yield normal(site / line.rstrip()), site / name

    def _finders(self) -> Iterator[tuple[str, Path, Path]]:
        names = ((site, name) for site in self.sites for name in self._names(site))
        for finder in (site / name for site, name in names if re.fullmatch(r"__editable__.*_finder\.py", name)):
            found = _FINDER_MAPPING.search(text_of(self._files, finder))
            try:
                mapping = table(ast.literal_eval(found[1])) if found else {}
            except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
                continue
            for name, target in mapping.items():
                yield from ((str(name), Path(path), finder) for path in strings(target))

    def _module_in(self, folder: Path, stem: str) -> LibraryModule | None:
        names = self._files.disk.names(folder)
        stub, source = (folder / name if name in names else None for name in (f"{stem}.pyi", f"{stem}.py"))
        return LibraryModule(stub, source) if stub or source or stem in _compiled_modules(names) else None

    @cached_property
    def _config(self) -> dict[str, str]:
        lines = (line.partition("=") for line in text_of(self._files, self.prefix / "pyvenv.cfg").splitlines())
        return {key.strip().lower(): value.strip() for key, _, value in lines}

    def _sites_under(self, prefix: Path) -> Iterator[Path]:
        folders = self._library_folders(prefix)
        wanted = [folder for folder, version in folders.items() if f"{self.version}.".startswith(f"{version}.")]
        for folder in wanted or folders:
            yield from (folder / name for name in SITE_NAMES)
        yield prefix / "Lib" / "site-packages"

    def _library_folders(self, prefix: Path) -> dict[Path, str]:
        """Folders such as lib/python3.12, each with its version."""
        folders = (prefix / lib / name for lib in ("lib", "lib64") for name in self._names(prefix / lib))
        found = ((folder, _LIBRARY_FOLDER.fullmatch(folder.name)) for folder in folders)
        return {
            folder: name[1]
            for folder, name in found
            if name and not (folder.is_symlink() or folder.parent.is_symlink())
        }

    def _names(self, folder: Path) -> list[str]:
        return sorted(self._files.disk.names(folder))


@lru_cache(maxsize=256)
def _compiled_modules(names: frozenset[str]) -> set[str]:
    return {name.partition(".")[0] for name in names if name.endswith((".so", ".pyd"))}


def _prefix_of(interpreter_folder: Path) -> Path:
    return interpreter_folder.parent if interpreter_folder.name in ("bin", "Scripts") else interpreter_folder


def _is_module(path: Path, target: Path) -> bool:
    return path.with_suffix("") == target
