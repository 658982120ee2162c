"""Finds the file that an import means in TypeScript or JavaScript, as the compiler and Node do."""

from collections.abc import Hashable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lastcall.project.environment.exports import IsActive, aliased, exported, mapped
from lastcall.project.environment.node_modules import NODE_MODULES, NodeModules, split_specifier
from lastcall.project.environment.packages import LibraryModule
from lastcall.project.environment.reading import has_entries, is_file, names_in, normal, real, strings, table
from lastcall.project.environment.tsconfig import TsConfigs
from lastcall.project.facts import Unread
from lastcall.project.files import Files
from lastcall.project.ranges import npm_admits

_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
# The files that a path with each ending may stand for.
_FAMILIES = (
    (".ts", ".tsx", ".js", ".jsx", ".d.ts"),
    (".mts", ".mjs", ".d.mts"),
    (".cts", ".cjs", ".d.cts"),
)
_BUILD_FOLDERS = ("dist", "build", "lib", "out", "esm", "cjs", "types")
_NEWEST_TYPESCRIPT = "99.0.0"


class _Pass(NamedTuple):
    """One pass over the candidates: the endings that it takes, and what it asks of a package.json."""

    endings: tuple[str, ...]
    conditions: tuple[str, ...]
    entry_fields: tuple[str, ...]


_OWN = _Pass(_TYPESCRIPT + _JAVASCRIPT + _DECLARATIONS, ("source", "types"), ("source", "main", "module", "types"))
_STUB = _Pass(_DECLARATIONS, ("types",), ("types", "typings", "main"))
_SOURCE = _Pass(_TYPESCRIPT + _JAVASCRIPT, (), ("main", "module", "types"))


class ScriptModules:
    def __init__(self, files: Files, packages: NodeModules) -> None:
        self._files = files
        self._packages = packages
        self._configs = TsConfigs(files, packages)
        self._own: dict[tuple[Hashable, str], Path | Unread] = {}
        self._installed: dict[tuple[Hashable, str], LibraryModule | None] = {}
        self._viewpoint = cache(self._viewpoint_of)

    def forget_modules(self) -> None:
        self._own.clear()

    def own(self, importer: Path, specifier: str) -> Path | Unread:
        key = (self._viewpoint(importer), specifier)
        if key not in self._own:
            # A bundler's query, as in `./worker?url`, is no part of the path.
            self._own[key] = self._find_own(importer, specifier.partition("?")[0])
        return self._own[key]

    def installed(self, importer: Path, specifier: str) -> LibraryModule | None:
        key = (self._viewpoint(importer), specifier)
        if key not in self._installed and importer.is_absolute():
            stub, source = (self._first(importer, specifier, search) for search in (_STUB, _SOURCE))
            self._installed[key] = LibraryModule(stub, source) if stub or source else None
        return self._installed.get(key)

    def _viewpoint_of(self, importer: Path) -> Hashable:
        """All that an answer depends on. Files that have the same share their answers."""
        return str(importer.parent), importer.suffix, *map(id, self._configs.of(importer))

    def _find_own(self, importer: Path, specifier: str) -> Path | Unread:
        if importer.is_absolute():
            for base in self._own_bases(importer, specifier):
                found = self._load(base, importer, _OWN) or self._load(self._in_any_case(base), importer, _OWN)
                if found and (NODE_MODULES not in found.parts or NODE_MODULES in importer.parts):
                    return found
                if found:
                    return Unread.PACKAGE
        is_alias = specifier.startswith((".", "/", "#", "~/", "@/"))
        return Unread.OWN if is_alias or self._own_package(importer, specifier) else Unread.PACKAGE

    def _first(self, importer: Path, specifier: str, search: _Pass) -> Path | None:
        found = (self._load(base, importer, search) for base in self._installed_bases(importer, specifier, search))
        return next(filter(None, found), None)

    def _own_bases(self, importer: Path, specifier: str) -> Iterator[Path]:
        if specifier.startswith("."):
            base = normal(importer.parent / specifier)
            yield base
            for config in self._configs.of(importer):
                yield from config.merged(base)
            return
        for config in self._configs.of(importer):
            yield from config.aliases(specifier)
        if specifier.startswith("#") and (scope := self._packages.scope(importer.parent)):
            for target in self._imported(scope, importer, specifier, _OWN):
                if target.startswith("."):
                    yield from self._unbuilt(scope, normal(scope / target))
                elif not target.startswith("#"):
                    yield from self._own_bases(importer, target)
        elif root := self._own_package(importer, specifier):
            _, subpath = split_specifier(specifier) or ("", ".")
            for base in self._entries(root, subpath, importer, _OWN):
                yield from self._unbuilt(root, base)

    def _own_package(self, importer: Path, specifier: str) -> Path | None:
        """The importer's own package, or another of its repository, if the specifier names it."""
        name, _ = split_specifier(specifier) or ("", "")
        folders = self._files.folders(importer.parent)
        if not name or not folders:
            return None
        scope = self._packages.scope(importer.parent)
        manifest = self._packages.manifest(scope) if scope else {}
        installed = self._packages.installed(importer.parent, name)
        if manifest.get("name") == name and ("exports" in manifest or installed is None):
            return scope
        if installed is None:
            return self._packages.member(importer.parent, name)
        if NODE_MODULES in installed.parts:
            return None
        member = self._packages.member(importer.parent, name)
        if member and real(member) == installed:
            return member
        top = real(folders[-1])
        return folders[-1] / installed.relative_to(top) if top.name and installed.is_relative_to(top) else None

    def _unbuilt(self, root: Path, built: Path) -> Iterator[Path]:
        """The sources that a package's file may be built from, and then the file itself."""
        for config in self._configs.in_folder(root):
            for output in config.paths("outDir") + config.paths("declarationDir"):
                if built.is_relative_to(output):
                    inputs = config.paths("rootDir") or [root / "src", root]
                    yield from (_compiled(folder / built.relative_to(output)) for folder in inputs)
        parts = built.relative_to(root).parts if built.is_relative_to(root) else ()
        while parts and parts[0] in _BUILD_FOLDERS and root.joinpath(*parts) != root / parts[0]:
            parts = parts[1:]
            yield _compiled(root.joinpath("src", *parts))
        yield built

    def _installed_bases(self, importer: Path, specifier: str, search: _Pass) -> Iterator[Path]:
        folder = importer.parent
        if specifier.startswith("."):
            yield normal(folder / specifier)
            return
        if NODE_MODULES not in importer.parts:
            yield from (base for config in self._configs.of(importer) for base in config.aliases(specifier))
        if specifier.startswith("#") and (scope := self._packages.scope(folder)):
            for target in self._imported(scope, importer, specifier, search):
                if not target.startswith("#"):
                    yield from self._installed_bases(scope / importer.name, target, search)
        name, subpath = split_specifier(specifier) or ("", "")
        roots = [self._packages.installed(folder, name)]
        if search is _STUB:
            roots.append(self._packages.installed(folder, f"@types/{name.lstrip('@').replace('/', '__')}"))
        for root in filter(None, roots):
            yield from self._entries(root, subpath, importer, search)
        if search is _STUB and not any(roots) and (node := self._packages.installed(folder, "@types/node")):
            yield normal(node / specifier.removeprefix("node:"))

    def _entries(self, root: Path, subpath: str, importer: Path, search: _Pass) -> Iterator[Path]:
        """The paths that a subpath of a package may mean."""
        manifest = self._packages.manifest(root)
        if manifest.get("exports") is not None:
            for is_active in self._conditions(importer, search):
                targets = exported(manifest["exports"], subpath, is_active)
                yield from (normal(root / target) for target in targets if target.startswith("./"))
            # Projects that still resolve as Node 10 did ignore `exports`.
            if search is _SOURCE:
                return
        names = [subpath]
        if subpath == ".":
            names = [*(name for field in search.entry_fields for name in strings(manifest.get(field))), "index"]
        if search is _STUB:
            for wanted, paths in table(manifest, "typesVersions").items():
                if self._typescript_is(importer, wanted):
                    names = [*(new for name in names for new in aliased(table(paths), name.removeprefix("./"))), *names]
                    break
        yield from (normal(root / name) for name in names)

    def _imported(self, scope: Path, importer: Path, specifier: str, search: _Pass) -> Iterator[str]:
        for is_active in self._conditions(importer, search):
            yield from mapped(table(self._packages.manifest(scope), "imports"), specifier, is_active)

    def _conditions(self, importer: Path, search: _Pass) -> Iterator[IsActive]:
        """A test for the conditions of `exports`: first as the importer most likely loads modules, then the other."""
        configs = [] if NODE_MODULES in importer.parts else self._configs.of(importer)
        custom = [name for config in configs for name in config.values("customConditions")]
        for style in ("require", "import") if importer.suffix in (".cjs", ".cts") else ("import", "require"):
            names = {style, "node", *search.conditions, *custom}

            def is_active(condition: str, names: set[str] = names) -> bool:
                name, _, wanted = condition.partition("@") if condition.startswith("types@") else (condition, "", "")
                return name in names and (not wanted or self._typescript_is(importer, wanted))

            yield is_active

    def _typescript_is(self, importer: Path, wanted: str) -> bool:
        root = self._packages.installed(importer.parent, "typescript")
        version = (self._packages.package(root).version if root else None) or _NEWEST_TYPESCRIPT
        return npm_admits(wanted, version.partition("-")[0])

    def _load(self, base: Path, importer: Path, search: _Pass) -> Path | None:
        """The file that a path means: itself with an ending, or as a folder its package.json's entry or its index."""
        if not base.name:
            return None
        if found := self._file(base, importer, search):
            return found
        if not has_entries(self._files, base):
            return None
        manifest = self._packages.manifest(base)
        entries = [normal(base / name) for field in search.entry_fields for name in strings(manifest.get(field))]
        paths = [*(path for entry in entries for path in (entry, entry / "index")), base / "index"]
        return next(filter(None, (self._file(path, importer, search) for path in paths if path.name)), None)

    def _file(self, base: Path, importer: Path, search: _Pass) -> Path | None:
        stem, ending = _split_ending(base.name)
        family = next((each for each in _FAMILIES if ending in each), ())
        names = [stem + each for each in search.endings if each in family]
        # Node takes a path as it is written. The compiler looks for what a .js file is built from.
        is_literal = ending not in _JAVASCRIPT or importer.suffix in _JAVASCRIPT
        if ending in search.endings and is_literal:
            names.insert(0, base.name)
        # `./types.d` also means types.d.ts.
        names += [base.name.removesuffix(".d") + each for each in search.endings]
        present = map(base.with_name, filter(names_in(self._files, base.parent).__contains__, names))
        return next((path for path in present if is_file(self._files, path)), None)

    def _in_any_case(self, path: Path) -> Path:
        """The path as the disk spells it. macOS and Windows load `./Store` from store.ts."""
        if not path.name or self._files.exists(path):
            return path
        folder = self._in_any_case(path.parent)
        stem, ending = _split_ending(path.name)
        stems = sorted(_split_ending(name)[0] for name in self._files.disk.names(folder))
        if stem not in stems:
            stem = next((each for each in stems if each.casefold() == stem.casefold()), stem)
        return folder / (stem + ending)


def _split_ending(name: str) -> tuple[str, str]:
    ending = next((each for each in _DECLARATIONS + _TYPESCRIPT + _JAVASCRIPT if name.endswith(each)), "")
    return name.removesuffix(ending), ending


def _compiled(path: Path) -> Path:
    """A built file's path without its ending, since its source may have any."""
    stem, _ = _split_ending(path.name)
    return path.with_name(stem) if stem else path
