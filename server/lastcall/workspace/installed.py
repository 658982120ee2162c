"""What the installed packages show as wholes: their versions, their exports maps and the text of their code."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from lastcall.interruptions import give_way
from lastcall.model import Language
from lastcall.project.environment import Environment
from lastcall.project.environment.exports import exported
from lastcall.project.environment.node_modules import PACKAGE_FILE, split_specifier
from lastcall.project.environment.reading import json_of, names_in, text_of
from lastcall.project.search import Search
from lastcall.project.stamps import Stamps
from lastcall.semantic.lookup.modules import LoadedImport, Module, Refusal
from lastcall.syntax.summary import Summary

# Of a package with more code, no member is said to be missing from one release alone.
MAX_CODE_BYTES = 64 * 1024 * 1024
# How many of a package's modules are read for what they import.
MAX_LOADED = 1000

_SKIPPED_FOLDERS = frozenset({"tests", "test", "__tests__", "__pycache__", "node_modules"})
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_CODE: dict[Language, tuple[str, ...]] = {
    "python": (".py", ".pyi"),
    "typescript": (*_DECLARATIONS, ".js", ".mjs", ".cjs"),
}
# An import that is not indented runs whenever its module is loaded.
_PLAIN_IMPORT = re.compile(r"^(?:from +([\w.]+) +import *(\([^)]*\)|.*)|import +([\w.]+))", re.MULTILINE)
_OUTLINE = re.compile(rb"(?:self)?\.\w+ *=[^=]|setattr\(.*|def \w+|class \w+\([^)]*\)")
_AUGMENTS = re.compile(rb"declare (?:module|global)")
_EXPORTS_DEFAULT = re.compile(r"\bexport\s+default\b|\bdefault\s*(?:[,}]|from\b)")
_IMPORTED_NAME = re.compile(r"(?:^|[(,])\s*(\w+)")


class InstalledPackages:
    """The look-up's `Packages`, as the code in one folder sees them."""

    def __init__(
        self, environment: Environment, language: Language, folder: Path, summary: Callable[[Path], Summary]
    ) -> None:
        self._environment = environment
        self._files = environment.files
        self._language = language
        self._folder = folder
        self.summary = summary
        # What `project_holds` has read. Its callers keep their answers, so this counts for every later file.
        self.searched: Stamps = {}
        self._code_under = lru_cache(4)(_code_under)
        self._imports_of = cache(self._read_imports)
        self._extending = cache(self._read_extensions)

    def version(self, package: str) -> str | None:
        found = self._environment.installed(self._folder, package, self._language)
        return found.version if found else None

    def refusal(self, importer: Path, specifier: str, *, is_require: bool) -> Refusal | None:
        name, subpath = split_specifier(specifier.partition("?")[0]) or ("", "")
        package = self._environment.installed(importer.parent, name, "typescript") if name else None
        if package is None:
            return None
        manifest = json_of(self._files, package.root / PACKAGE_FILE)
        if (exports := manifest.get("exports")) is None:
            path = package.root / subpath
            if subpath != "." and not any(each.startswith(path.name) for each in names_in(self._files, path.parent)):
                return "no file"
            loaded = [str(manifest.get("main", "index.js")) if subpath == "." else subpath]
        elif not any(exported(exports, subpath, lambda _: True)):
            # A condition may shut out one loader with `null`, and an old map may list whole folders.
            return None if re.search(r"None|/'", str(exports)) and subpath in exports else "not exported"
        else:
            loaded = list(exported(exports, subpath, ("require", "node").__contains__))
        if is_require and (not loaded or self._is_es_module(package.root / loaded[0])):
            return "ESM only"
        return None

    def lacks_default(self, importer: Path, specifier: str) -> bool:
        found = self._environment.library(importer, specifier, "typescript")
        if not (found and found.source and self._is_es_module(importer) and self._is_es_module(found.source)):
            return False
        code = text_of(self._files, found.source)
        return bool(code) and not _EXPORTS_DEFAULT.search(code)

    def _is_es_module(self, path: Path) -> bool:
        manifest = self._files.nearest(path.parent, PACKAGE_FILE)
        is_module = manifest is not None and json_of(self._files, manifest).get("type") == "module"
        return path.suffix in (".mjs", ".mts") or (is_module and path.suffix in (".js", ".jsx", ".ts", ".tsx", ""))

    def loaded_imports(self, module: Module) -> Iterator[LoadedImport]:
        """What a Python module, and those of its own package that it loads, take from other packages."""
        top = module.name.partition(".")[0]
        pending = [(module.source or module).path]
        seen = set(pending)
        for path in pending:
            inside, outside = self._imports_of(path, top)
            yield from outside
            if len(seen) < MAX_LOADED:
                pending += sorted(inside - seen)
                seen |= inside

    def _read_imports(self, path: Path, top: str) -> tuple[set[Path], list[LoadedImport]]:
        give_way()
        text = text_of(self._files, path) if path.suffix == ".py" else ""
        inside: set[Path] = set()
        outside: list[LoadedImport] = []
        for found in _PLAIN_IMPORT.finditer(text):
            specifier = found[1] or found[3]
            names = _IMPORTED_NAME.findall(re.sub("#.*", "", found[2] or ""))
            package = specifier.partition(".")[0]
            if package != top and package in sys.stdlib_module_names:
                continue
            if package not in ("", top):
                line = text.count("\n", 0, found.start()) + 1
                outside += [LoadedImport(path, line, specifier, name) for name in names or [""]]
                continue
            module = self._environment.library(path, specifier, "python", self._folder)
            modules = [module]
            if module and (module.source is None or module.source.stem == "__init__"):
                prefix = specifier if specifier.endswith(".") else f"{specifier}."
                entries = names_in(self._files, module.source.parent) if module.source else None
                listed = (name for name in names if entries is None or {name, f"{name}.py"} & entries)
                modules += (self._environment.library(path, prefix + name, "python", self._folder) for name in listed)
            inside.update(each.source for each in modules if each and each.source)
        return inside, outside

    def code(self, module: Module) -> Mapping[Path, bytes] | None:
        path = (module.source or module).path
        package = self._environment.owner(path, self._language, self._folder)
        if self._language == "python":
            depth = module.name.count(".") + (path.stem == "__init__")
            return self._code_under(path.parents[depth - 1] if depth else path, _CODE["python"])
        return self._code_under(package.root, _CODE["typescript"]) if package else None

    def extensions(self, module: Module) -> list[bytes]:
        return self._extending(module.package if module.is_python else "")

    def _read_extensions(self, package: str) -> list[bytes]:
        if self._language == "python":
            folders = self._python_dependents(package)
            files = (_code_under(folder, (".py",)) or {} for folder in folders)
            # Only what declares or sets an attribute is of use, and that takes far less memory.
            return [b"\n".join({each for text in code.values() for each in _OUTLINE.findall(text)}) for code in files]
        declarations = (_code_under(folder, _DECLARATIONS) or {} for folder in self._declared_packages())
        return [text for code in declarations for text in code.values() if _AUGMENTS.search(text)]

    def _python_dependents(self, package: str) -> Iterator[Path]:
        """The folders and files of the distributions that require this one."""
        python = self._environment.python(self._folder)
        if python is None:
            return
        requires = re.compile(rf"(?im)^Requires-Dist: {package.replace('-', '[-_.]')}(?![\w.-])")
        for site in python.sites:
            for name in names_in(self._files, site):
                if name.endswith(".dist-info") and requires.search(text_of(self._files, site / name / "METADATA")):
                    tops = {entry.partition("/")[0] for entry in python.recorded(name.partition("-")[0])}
                    yield from (site / top for top in tops if top.removesuffix(".py").isidentifier())

    def _declared_packages(self) -> Iterator[Path]:
        for folder in self._files.folders(self._folder):
            for name in self._environment.dependencies.declared_in(folder, "typescript"):
                if package := self._environment.installed(folder, name, "typescript"):
                    yield package.root

    def project_holds(self, word: str, pattern: re.Pattern[bytes]) -> bool:
        search = Search(self._environment.project_root(self._folder), self._language, (word, pattern))
        found = self._files.found(search)
        self.searched |= self._files.stamps([search.name, *map(str, found[:1])])
        return bool(found)


def _code_under(root: Path, endings: tuple[str, ...]) -> dict[Path, bytes] | None:
    """The files with these endings in a folder, or the one file that `root` is. None if they are too large."""
    paths = [root] if root.name.endswith(endings) and root.is_file() else []
    for folder, folders, names in os.walk(root):
        folders[:] = set(folders) - _SKIPPED_FOLDERS
        paths += (Path(folder, name) for name in names if name.endswith(endings))
    code, size = {}, 0
    for path in paths:
        give_way()
        with suppress(OSError):
            if path.is_file() and (size := size + path.stat().st_size) <= MAX_CODE_BYTES:
                code[path] = path.read_bytes()
    return code if size <= MAX_CODE_BYTES else None
