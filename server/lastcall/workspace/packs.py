"""Finds packs: the built-in ones, a project's own, and those that its direct dependencies ship."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from lastcall.languages.snippets import unknown_names
from lastcall.model import LastcallError, Problem
from lastcall.packs.catalogue import CATALOGUE_FILE, Catalogue
from lastcall.packs.loader import PACK_FILE, load_pack
from lastcall.packs.rules import Pack
from lastcall.sdks import FUNCTIONS
from lastcall.workspace.environment import Environment
from lastcall.workspace.files import Files
from lastcall.workspace.settings import PYPROJECT

OWN_FOLDER = ".lastcall"
SHIPPED_FOLDER = "lastcall"

_PACKAGE = Path(__file__).parents[1]
# Inside the package once installed, beside `server` in a checkout.
BUILT_IN = _PACKAGE / "rules" if (_PACKAGE / "rules").is_dir() else _PACKAGE.parents[1] / "rules"

_NPM_GROUPS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_NPM_NAME = re.compile(r"(@[\w-][\w.-]*/)?[\w-][\w.-]*")
_RECORDED_PACK = re.compile(rf"^((?:\w+/)+){SHIPPED_FOLDER}/{re.escape(PACK_FILE)},", re.MULTILINE)


@cache
def built_in_packs() -> list[Pack]:
    packs = []
    for folder in sorted(path.parent for path in BUILT_IN.glob(f"*/{PACK_FILE}")):
        pack, problems = read_pack(Files(), folder, folder)
        if pack is None or problems:
            raise LastcallError(f"A built-in pack is damaged: {problems[0].path}: {problems[0].message}")
        packs.append(pack)
    return packs


def read_pack(files: Files, folder: Path, boundary: Path) -> tuple[Pack | None, list[Problem]]:
    """A file that is a link to somewhere outside `boundary` is refused."""
    built_in = folder.resolve().parent == BUILT_IN.resolve()
    texts, problems = {}, []
    if not files.exists(folder / PACK_FILE):
        return None, [Problem(folder, f"The folder has no {PACK_FILE}.")]
    if folder.name == OWN_FOLDER:
        return None, [Problem(folder / PACK_FILE, f"A pack needs a folder of its own: {OWN_FOLDER}/NAME/{PACK_FILE}.")]
    for name in sorted({PACK_FILE, *(name for name in files.disk.names(folder) if name.endswith(".toml"))}):
        try:
            texts[name] = str(files.text(folder / name if built_in else _inside(folder / name, boundary)))
        except (LastcallError, RuntimeError) as error:
            problems.append(Problem(folder / name, str(error)))
    if PACK_FILE not in texts:
        return None, problems
    catalogue = None
    if files.exists(path := folder / CATALOGUE_FILE):
        try:
            # A built-in catalogue is known to be sound, so start-up need not read it.
            catalogue = Catalogue(path.read_bytes) if built_in else _checked_catalogue(files, _inside(path, boundary))
        except (LastcallError, RuntimeError) as error:
            return None, [*problems, Problem(path, str(error))]
    functions = {"check": FUNCTIONS.checks, "transform": FUNCTIONS.transforms}
    pack, mistakes = load_pack(
        folder,
        texts,
        built_in=built_in,
        functions=functions,
        catalogue=catalogue,
        unknown_names=None if built_in else unknown_names,
    )
    return pack, problems + mistakes


def _inside(path: Path, boundary: Path) -> Path:
    if not path.resolve().is_relative_to(boundary.resolve()):
        raise LastcallError("The file links to a place outside the project.")
    return path


def _checked_catalogue(files: Files, path: Path) -> Catalogue:
    text = files.text(path)
    catalogue = Catalogue(lambda: text.data[text.content_start :])
    _ = catalogue.data
    return catalogue


def pack_folders(files: Files, folder: Path) -> Iterator[tuple[Path, Path]]:
    """The packs that this very folder brings in, each with the folder that it must stay inside."""
    names = files.disk.names(folder)
    if OWN_FOLDER in names:
        if files.exists(folder / OWN_FOLDER / PACK_FILE):
            yield folder / OWN_FOLDER, folder
        for name in sorted(files.disk.names(folder / OWN_FOLDER)):
            if (folder / OWN_FOLDER / name).is_dir():
                yield folder / OWN_FOLDER / name, folder
    packages = [*_npm_packages(files, folder), *(_python_packages(files, folder) if ".venv" in names else ())]
    for package in packages:
        if files.exists(package / SHIPPED_FOLDER) and files.exists(package / SHIPPED_FOLDER / PACK_FILE):
            yield package / SHIPPED_FOLDER, package


def packs_in(environment: Environment, folder: Path) -> Iterator[tuple[Path, Path]]:
    """The packs that this very folder brings in, each with the folder that it must stay inside."""
    return pack_folders(environment.files, folder)


def installed_package(files: Files, folder: Path, name: str) -> Path | None:
    """Where Node would find an npm package from `folder`."""
    inside = files.nearest(folder, *(f"node_modules/{name}/{part}" for part in ("package.json", SHIPPED_FOLDER)))
    return inside.parent if inside else None


def _npm_packages(files: Files, folder: Path) -> Iterator[Path]:
    if not files.exists(folder / "package.json") or files.nearest(folder, "node_modules") is None:
        return
    manifest = files.manifest(folder / "package.json")
    groups = (manifest.get(group) for group in _NPM_GROUPS) if manifest else ()
    for name in dict.fromkeys(str(name) for group in groups if group for name in group.children or ()):
        if _NPM_NAME.fullmatch(name) and (package := installed_package(files, folder, name)):
            yield package


def _python_packages(files: Files, folder: Path) -> Iterator[Path]:
    from packaging.utils import canonicalize_name

    wanted = {canonicalize_name(name) for name in _python_dependencies(files, folder)}
    for site in [*folder.glob(".venv/lib/*/site-packages"), *folder.glob(".venv/Lib/site-packages")]:
        for name in sorted(files.disk.names(site)):
            if name.endswith(".dist-info") and canonicalize_name(name.partition("-")[0]) in wanted:
                record = _text(files, site / name / "RECORD")
                yield from (site / package for package in _RECORDED_PACK.findall(record))


def _python_dependencies(files: Files, folder: Path) -> Iterator[str]:
    lines = _text(files, folder / "requirements.txt").splitlines()
    if manifest := files.manifest(folder / PYPROJECT):
        tables = (manifest.get(key) for key in ("project.optional-dependencies", "dependency-groups"))
        groups = [manifest.get("project.dependencies"), *(group for t in tables if t for group in t.values)]
        lines += [entry.text or "" for group in groups if group for entry in group.values]
        poetry = manifest.get("tool.poetry.dependencies")
        lines += map(str, poetry.children or ()) if poetry else ()
    return (name[1] for line in lines if (name := re.match(r"\s*(\w[\w.-]*)", line)))


def _text(files: Files, path: Path) -> str:
    try:
        return str(files.text(path)) if files.exists(path) else ""
    except LastcallError:
        return ""
