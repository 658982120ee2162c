"""Finds the project's file that an import means, as TypeScript and Python would."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from lastcall.engine.project import Unread
from lastcall.languages.manifest.base import Entry
from lastcall.workspace.files import Files

_SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts")
_COMPILED_FROM = {
    ".js": (".ts", ".tsx", ".js", ".jsx", ".d.ts"),
    ".jsx": (".tsx", ".jsx"),
    ".mjs": (".mts", ".mjs", ".d.mts"),
    ".cjs": (".cts", ".cjs", ".d.cts"),
}
_MAX_EXTENDS = 8


def script_module(files: Files, importer: Path, specifier: str) -> Path | Unread:
    is_relative = specifier.startswith(".")
    bases = [importer.parent / specifier] if is_relative else list(_mapped(files, importer.parent, specifier))
    for base in bases if importer.is_absolute() else ():
        for candidate in _candidates(_normal(base), importer):
            if files.exists(candidate) and (candidate in files.buffers or candidate.is_file()):
                return candidate
    return Unread.OWN if is_relative or specifier.startswith(("#", "~/", "@/")) else Unread.PACKAGE


def python_module(files: Files, importer: Path, specifier: str) -> Path | Unread:
    names = specifier.lstrip(".").split(".")
    if level := len(specifier) - len(specifier.lstrip(".")):
        bases = list(importer.parents[level - 1 : level]) if importer.is_absolute() else []
    elif names[0] in sys.stdlib_module_names:
        return Unread.PACKAGE
    else:
        # Which folders are on the path is up to whoever runs the code, but the file system's root is not.
        folders = [f for above in files.folders(importer.parent) if above.name for f in (above, above / "src")]
        bases = [f for f in folders if files.exists(f / names[0]) or files.exists(f / f"{names[0]}.py")]
    for base in bases:
        if (found := python_file(files, base, names)) and (level or found != importer):
            return found
    is_beside_itself = [importer.stem] == names and bases == [importer.parent]
    return Unread.OWN if level or (bases and not is_beside_itself) else Unread.PACKAGE


def python_file(files: Files, folder: Path, names: Sequence[str]) -> Path | None:
    """The module that these names lead to from `folder`. With no names, the folder's own."""
    names = [name for name in names if name]
    if not all(name.isidentifier() for name in names):
        return None
    base = folder.joinpath(*names)
    candidates = [base / "__init__.py", *(base.with_name(base.name + end) for end in (".py", ".pyi") if names)]
    return next(filter(files.exists, candidates), None)


def _normal(path: Path) -> Path:
    return Path(os.path.normpath(path))


def _candidates(base: Path, importer: Path) -> Iterator[Path]:
    if not base.name:
        return
    if base.suffix in _SUFFIXES and not importer.suffix.endswith(("ts", "tsx")):
        yield base
    yield from (base.with_name(base.stem + suffix) for suffix in _COMPILED_FROM.get(base.suffix, ()))
    yield from [base] if base.suffix in _SUFFIXES else (base.with_name(base.name + s) for s in _SUFFIXES)
    yield from (base / f"index{suffix}" for suffix in _SUFFIXES)


def _mapped(files: Files, folder: Path, specifier: str) -> Iterator[Path]:
    """Where `paths` and `baseUrl` in the nearest tsconfig send a specifier."""
    options = _compiler_options(files, files.nearest(folder, "tsconfig.json", "jsconfig.json"))
    base = options["baseUrl"][0] / (options["baseUrl"][1].text or "") if "baseUrl" in options else None
    if "paths" in options:
        declared_in, paths = options["paths"]
        patterns = sorted((paths.children or {}).items(), key=lambda item: -len(str(item[0]).partition("*")[0]))
        for pattern, targets in patterns:
            head, star, tail = str(pattern).partition("*")
            if specifier == pattern or (star and specifier.startswith(head) and specifier.endswith(tail)):
                middle = specifier.removeprefix(head).removesuffix(tail)
                yield from ((base or declared_in) / (t.text or "").replace("*", middle) for t in targets.values)
    if base:
        yield base / specifier


def _compiler_options(files: Files, config: Path | None) -> dict[str, tuple[Path, Entry]]:
    """Each option with the folder of the file that sets it, through relative `extends`."""
    options: dict[str, tuple[Path, Entry]] = {}
    pending = [config] if config else []
    for _ in range(_MAX_EXTENDS):
        manifest = files.manifest(pending.pop()) if pending else None
        if manifest is None:
            continue
        folder, own, extends = manifest.path.parent, manifest.get("compilerOptions"), manifest.get("extends")
        for name, entry in (own.children or {}).items() if own else ():
            options.setdefault(str(name), (folder, entry))
        for parent in (entry.text or "" for entry in (extends.values or [extends] if extends else ())):
            pending += [_normal(folder / f"{parent.removesuffix('.json')}.json")] if parent.startswith(".") else []
    return options
