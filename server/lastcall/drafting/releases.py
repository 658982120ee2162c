"""The importable surface of one unpacked release."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from packaging.version import InvalidVersion, Version

from lastcall.drafting.origins import ExportOrigins, Origin
from lastcall.drafting.release_files import ReleaseFiles, declaration_file, readable
from lastcall.model import LastcallError
from lastcall.packs.catalogue import deciding_key
from lastcall.project.environment.exports import targets
from lastcall.semantic.lookup.routes import Lookup

_CONDITIONS = ("node", "import", "require", "default")
_IDENTIFIER = re.compile(r"[\w$]+")
_SCRIPTS = (".js", ".mjs", ".cjs")


class SubpathExport(NamedTuple):
    """One name, as the compiled code has it and as the declarations do."""

    compiled: Origin | None
    declared: Origin | None
    is_value: bool


class Subpath(NamedTuple):
    exports: dict[str, SubpathExport]
    is_typed: bool
    # False if it may export more than can be read: from another package, or as CommonJS.
    has_all_values: bool
    has_all_types: bool


class _PackageJson(msgspec.Struct):
    name: str
    version: str
    exports: Any = None
    main: str = "index.js"
    types: str | None = None
    typings: str | None = None


class UnpackedRelease:
    def __init__(self, folder: Path) -> None:
        self._root = folder.resolve()
        try:
            text = (folder / "package.json").read_text(encoding="utf-8-sig")
            self._package = msgspec.json.decode(text, type=_PackageJson)
            self.order = Version(self._package.version)
        except OSError as error:
            raise LastcallError(f"{folder} is not an unpacked release: package.json: {error.strerror}.") from None
        except (msgspec.DecodeError, UnicodeError, InvalidVersion) as error:
            raise LastcallError(f"{folder / 'package.json'}: {error}.") from None
        self.name, self.version = self._package.name, self._package.version

    def subpaths(self) -> dict[str, Subpath]:
        """By their keys in the exports map, such as `.` and `./client`."""
        code, types = (
            ExportOrigins(ReleaseFiles(self._root, self.name, declarations=declarations, names_only=True))
            for declarations in (False, True)
        )
        try:
            return {key: self._subpath(script, typed, code, types) for key, script, typed in self._entries()}
        except OSError as error:
            raise LastcallError(f"{error.filename}: {error.strerror}.") from None

    def subpath_keys(self) -> list[str]:
        return [key for key, _, _ in self._entries()]

    def declaration_files(self) -> dict[str, Path]:
        """The file that declares the types of each subpath that has one, by its key in the exports map."""
        return {key: file for key, _, typed in self._entries() if (file := self._types_file(typed))}

    def lookup(self) -> Lookup:
        """Follows routes through the declarations. It holds all that it has read, so keep it for one release only."""
        return Lookup(ReleaseFiles(self._root, self.name, declarations=True))

    def _script_file(self, script: str) -> Path | None:
        return readable(self._root, self._root / script) if script.endswith(_SCRIPTS) else None

    def _types_file(self, typed: str) -> Path | None:
        is_typed = typed.endswith((*_SCRIPTS, "ts"))
        return readable(self._root, declaration_file(self._root / typed)) if is_typed else None

    def _entries(self) -> Iterator[tuple[str, str, str]]:
        """Each subpath with its script and its declaration file."""
        package = self._package
        exports = package.exports
        if exports is None:
            main = next(
                (m for m in (f"{package.main}.js", f"{package.main}/index.js") if (self._root / m).is_file()), None
            )
            exports = {"types": package.types or package.typings or [], "default": main or package.main}
        if not (isinstance(exports, dict) and any(key.startswith(".") for key in exports)):
            exports = {".": exports}
        for key, conditions in exports.items():
            script, typed = _target(conditions, _CONDITIONS), _target(conditions, ("types", *_CONDITIONS))
            if typed and "*" in key:
                for part in self._matching(script or typed):
                    if deciding_key(exports, subpath := key.replace("*", part)) == key:
                        yield subpath, script.replace("*", part), typed.replace("*", part)
            elif typed:
                yield key, script, typed

    def _matching(self, target: str) -> Iterator[str]:
        """What the `*` of a target stands for in each file that fits it."""
        head, _, tail = target.removeprefix("./").partition("*")
        for path in sorted((self._root / head.rpartition("/")[0].lstrip("/")).rglob("*")):
            name = path.relative_to(self._root).as_posix()
            if name.startswith(head) and name.endswith(tail) and path.is_file():
                yield name.removeprefix(head).removesuffix(tail)

    def _subpath(self, script: str, typed: str, code: ExportOrigins, types: ExportOrigins) -> Subpath:
        script_file, types_file = self._script_file(script), self._types_file(typed)
        compiled, has_all_values = code.exports(script_file) if script_file else ({}, False)
        declared, has_all_types = types.exports(types_file) if types_file else ({}, False)
        exports = {}
        for name in filter(_IDENTIFIER.fullmatch, sorted(compiled.keys() | declared.keys())):
            is_value = name in compiled or not (has_all_values or declared[name].is_type)
            exports[name] = SubpathExport(compiled.get(name), declared.get(name), is_value)
        return Subpath(
            exports, types_file is not None, has_all_values or has_all_types, has_all_types or not types_file
        )


def _target(conditions: Any, wanted: tuple[str, ...]) -> str:
    """The file that Node, or TypeScript, would choose. Empty if there is none."""
    # Node refuses a target that leaves the package.
    return next((each for each in targets(conditions, wanted.__contains__) if ".." not in each.split("/")), "")
