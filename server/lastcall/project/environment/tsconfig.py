"""Reads what tsconfig.json says about modules, through `extends` and `references`."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from lastcall.project.environment.exports import aliased, exported
from lastcall.project.environment.node_modules import NodeModules, split_specifier
from lastcall.project.environment.reading import is_file, manifest_of, normal, strings, table, tables
from lastcall.project.files import Files

_NAMES = ("tsconfig.json", "jsconfig.json")
_CONFIG_DIR = "${configDir}"
_MAX_FILES = 64


@dataclass(frozen=True)
class TsConfig:
    """`options` holds each compiler option, and `files` and `include`, with the folder of the file that sets it."""

    folder: Path
    options: dict[str, tuple[Path, Any]]

    def paths(self, option: str) -> list[Path]:
        base, value = self.options.get(option, (self.folder, None))
        return [self._path(base, text) for text in strings(value)]

    def values(self, option: str) -> list[str]:
        return strings(self.options[option][1]) if option in self.options else []

    def covers(self, path: Path) -> bool:
        """Whether the file is one of this project's, judged by the folders before the first wildcard."""
        if not {"files", "include"} & self.options.keys():
            return path.is_relative_to(self.folder)
        return f"{path}{os.sep}".startswith(self._included)

    @cached_property
    def _included(self) -> tuple[str, ...]:
        entries = (f"{entry}{os.sep}" for entry in self.paths("files") + self.paths("include"))
        return tuple(re.split(r"[*?]", entry)[0].rpartition(os.sep)[0] + os.sep for entry in entries)

    def aliases(self, specifier: str) -> Iterator[Path]:
        """Where `paths` and `baseUrl` send a specifier."""
        base_url = next(iter(self.paths("baseUrl")), None)
        declared_in, paths = self.options.get("paths", (self.folder, None))
        for target in aliased(table(paths), specifier):
            yield self._path(base_url or declared_in, target)
        if base_url:
            yield normal(base_url / specifier)

    def merged(self, path: Path) -> Iterator[Path]:
        """The same place in each of the other `rootDirs`."""
        roots = self.paths("rootDirs")
        for own in (root for root in roots if path.is_relative_to(root)):
            yield from (root / path.relative_to(own) for root in roots if root != own)

    def _path(self, base: Path, text: str) -> Path:
        if text.startswith(_CONFIG_DIR):
            return normal(self.folder / text.removeprefix(_CONFIG_DIR).lstrip("/"))
        return normal(base / text)


class TsConfigs:
    def __init__(self, files: Files, packages: NodeModules) -> None:
        self._files = files
        self._packages = packages
        self._by_folder: dict[Path, list[TsConfig]] = {}
        self.of = cache(self._nearest)

    def _nearest(self, path: Path) -> list[TsConfig]:
        """The nearest projects that cover the file. If none does, the nearest ones all the same."""
        groups = [group for above in self._files.folders(path.parent) if (group := self.in_folder(above))]
        for group in groups:
            if covering := [config for config in group if config.covers(path)]:
                return covering
        return groups[0] if groups else []

    def in_folder(self, folder: Path) -> list[TsConfig]:
        """The project of this very folder, and those that it refers to."""
        if folder not in self._by_folder:
            paths = [folder / name for name in _NAMES if self._files.exists(folder / name)][:1]
            for path in paths:
                for reference in tables(manifest_of(self._files, path).get("references")):
                    targets = (normal(path.parent / text) for text in strings(reference.get("path")))
                    found = (each if each.suffix == ".json" else each / _NAMES[0] for each in targets)
                    paths += [each for each in found if each not in paths and len(paths) < _MAX_FILES]
            self._by_folder[folder] = [self._read(path) for path in paths if self._files.exists(path)]
        return self._by_folder[folder]

    def _read(self, path: Path) -> TsConfig:
        options: dict[str, tuple[Path, Any]] = {}
        pending = [path]
        seen: set[Path] = set()
        # The file's own options win, then those of the last file that it extends.
        while pending and len(seen) < _MAX_FILES:
            current = pending.pop()
            if current in seen:
                continue
            seen.add(current)
            data = manifest_of(self._files, current)
            stated = table(data, "compilerOptions") | {key: data[key] for key in ("files", "include") if key in data}
            for name, value in stated.items():
                options.setdefault(name, (current.parent, value))
            pending += filter(None, (self._extended(current.parent, name) for name in strings(data.get("extends"))))
        return TsConfig(path.parent, options)

    def _extended(self, folder: Path, name: str) -> Path | None:
        bases = [folder / name]
        if package := split_specifier(name):
            root = self._packages.installed(folder, package[0]) or self._packages.member(folder, package[0])
            if root is None:
                return None
            manifest = self._packages.manifest(root)
            targets = [*exported(manifest.get("exports"), package[1], ("require", "types", "node").__contains__)]
            if package[1] == ".":
                targets += strings(manifest.get("tsconfig"))
            bases = [root / target for target in (*targets, package[1])]
        candidates = (each for base in map(normal, bases) for each in (base, Path(f"{base}.json"), base / _NAMES[0]))
        return next((each for each in candidates if each.suffix == ".json" and is_file(self._files, each)), None)
