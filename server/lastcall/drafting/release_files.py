"""The files of one unpacked release, as modules. Nothing outside its folder is read."""

import os
import re
from pathlib import Path
from typing import NoReturn

from lastcall.model import LastcallError, LimitError
from lastcall.semantic.lookup.modules import Module
from lastcall.syntax.typescript.source import JavaScriptSource, TypeScriptSource
from lastcall.syntax.typescript.summarise import summarise
from lastcall.text import Text


def declaration_file(script: Path) -> Path:
    return script.with_name(re.sub(r"(?:\.d)?\.([cm]?)[jt]s$", r".d.\1ts", script.name))


def readable(root: Path, path: Path) -> Path | None:
    return path if path.is_file() and path.resolve().is_relative_to(root) else None


class ReleaseFiles:
    """Either the declaration files or the compiled code. Each is summarised once."""

    def __init__(self, root: Path, package: str, *, declarations: bool, names_only: bool = False) -> None:
        self.are_declarations = declarations
        self._root = root
        self._package = package
        self._names_only = names_only
        self._modules: dict[Path, Module] = {}
        self._files: dict[tuple[Path, str], Path | None] = {}

    @property
    def packages(self) -> NoReturn:
        raise LastcallError("A release that is only unpacked is among no installed packages.")

    def find(self, importer: Path, specifier: str) -> Module | None:
        file = self.file(importer, specifier) if specifier else importer
        return self.at(file) if file else None

    def file(self, importer: Path, specifier: str) -> Path | None:
        key = (importer.parent, specifier)
        if key not in self._files:
            path = Path(os.path.normpath(importer.parent / specifier))
            options = [path, Path(f"{path}.js"), path / "index.js"] if specifier.startswith(".") else []
            files = (readable(self._root, declaration_file(o) if self.are_declarations else o) for o in options)
            self._files[key] = next(filter(None, files), None)
        return self._files[key]

    def at(self, file: Path) -> Module:
        if file not in self._modules:
            kind = TypeScriptSource if self.are_declarations else JavaScriptSource
            try:
                summary = summarise(kind(file, Text(file.read_bytes())), names_only=self._names_only)
            except OSError as error:
                raise LastcallError(f"{file}: {error.strerror}.") from None
            except LimitError as error:
                raise LastcallError(f"{file}: {error}") from None
            self._modules[file] = Module(file, summary, self._package, self._package)
        return self._modules[file]
