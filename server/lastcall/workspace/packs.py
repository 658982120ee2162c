"""Finds packs: the built-in ones, a project's own, and those that its direct dependencies ship."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from lastcall.model import LastcallError, Problem
from lastcall.packs.catalogue import CATALOGUE_FILE, Catalogue
from lastcall.packs.loader import PACK_FILE, load_pack
from lastcall.packs.mistakes import RuleChecker
from lastcall.packs.rules import Pack, Rule
from lastcall.packs.schema import PackFile
from lastcall.packs.validation import parse_toml, validated
from lastcall.project.environment import Environment
from lastcall.project.environment.requirements import has_python_manifest
from lastcall.project.files import Files
from lastcall.sdks import FUNCTIONS
from lastcall.syntax.snippets import unknown_names
from lastcall.syntax.source import Source

OWN_FOLDER = ".lastcall"
SHIPPED_FOLDER = "lastcall"

_PACKAGE = Path(__file__).parents[1]
# Inside the package once installed, beside `server` in a checkout.
BUILT_IN = _PACKAGE / "rules" if (_PACKAGE / "rules").is_dir() else _PACKAGE.parents[1] / "rules"

_RECORDED_PACK = re.compile(rf"((?:\w+/)+){SHIPPED_FOLDER}/{re.escape(PACK_FILE)}")
_NAMES_PACKAGE = re.compile(rb"^package = ", re.MULTILINE)
_CHECKER = RuleChecker({"check": FUNCTIONS.checks, "transform": FUNCTIONS.transforms}, unknown_names)


class DeferredPack(Pack):
    """A built-in pack about a package that many projects do not use. Its rules are read when first needed.

    It can have no rule about a manifest.
    """

    def __init__(self, folder: Path, header: str) -> None:
        self.spec = validated(parse_toml(header), PackFile)
        self.folder, self.built_in, self.catalogue = folder, True, None

    def may_concern(self, source: Source) -> bool:
        """Whether the file's text shows that it may use the pack's package."""
        if self.spec.package == "python" or any(map(source.has_text, self.spec.globals)):
            return True
        return self._mention.search(source.text.data) is not None

    @cached_property
    def _mention(self) -> re.Pattern[bytes]:
        spec = self.spec
        package = spec.package or spec.name
        if spec.language == "python":
            return re.compile(re.escape(package).encode())
        modules = "|".join(re.escape(module).replace(r"\*", r"\w*") for module in spec.modules or [package])
        return re.compile(rf"['\"`](?:{spec.module_prefix or ''})?(?:{modules})['\"`/]".encode())

    @cached_property
    def rules(self) -> list[Rule]:  # type: ignore[override]
        whole = _built_in(self.folder)
        # The other files may add roots.
        self.spec = whole.spec
        for rule in whole.rules:
            rule.pack = self
        return whole.rules


@cache
def built_in_packs() -> list[Pack]:
    packs: list[Pack] = []
    for path in sorted(BUILT_IN.glob(f"*/{PACK_FILE}")):
        header = path.read_bytes()
        # Only the keys above the first table are the pack's own.
        is_deferred = _NAMES_PACKAGE.search(header.partition(b"\n[")[0])
        packs.append(DeferredPack(path.parent, header.decode()) if is_deferred else _built_in(path.parent))
    return packs


def _built_in(folder: Path) -> Pack:
    # The tests look for mistakes in these packs, so start-up need not.
    pack, problems = read_pack(Files(), folder, folder, checker=None)
    if pack is None or problems:
        raise LastcallError(f"A built-in pack is damaged: {problems[0].path}: {problems[0].message}")
    return pack


def read_pack(
    files: Files, folder: Path, boundary: Path, checker: RuleChecker | None = _CHECKER
) -> tuple[Pack | None, list[Problem]]:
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
    pack, mistakes = load_pack(folder, texts, built_in=built_in, checker=checker, catalogue=catalogue)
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


def packs_in(environment: Environment, folder: Path) -> Iterator[tuple[Path, Path]]:
    """The packs that this very folder brings in, each with the folder that it must stay inside."""
    files = environment.files
    if OWN_FOLDER in files.disk.names(folder):
        if files.exists(folder / OWN_FOLDER / PACK_FILE):
            yield folder / OWN_FOLDER, folder
        for name in sorted(files.disk.names(folder / OWN_FOLDER)):
            if (folder / OWN_FOLDER / name).is_dir():
                yield folder / OWN_FOLDER / name, folder
    for package in [*_npm_packages(environment, folder), *_python_packages(environment, folder)]:
        if files.exists(package / SHIPPED_FOLDER) and files.exists(package / SHIPPED_FOLDER / PACK_FILE):
            yield package / SHIPPED_FOLDER, package


def _npm_packages(environment: Environment, folder: Path) -> Iterator[Path]:
    if environment.files.exists(folder / "package.json") and environment.location(folder, "typescript"):
        for name in environment.dependencies.declared_in(folder, "typescript"):
            if package := environment.installed(folder, name, "typescript"):
                yield package.root


def _python_packages(environment: Environment, folder: Path) -> Iterator[Path]:
    python = environment.python(folder) if has_python_manifest(environment.files, folder) else None
    if python is None:
        return
    for name in environment.dependencies.declared_in(folder, "python"):
        if package := python.package(name):
            entries = sorted(entry for entry in python.recorded(name) if entry.endswith(PACK_FILE))
            yield from (package.root / found[1] for found in map(_RECORDED_PACK.fullmatch, entries) if found)
            for source in python.editable_folders(name):
                yield from (source, *(source / inner for inner in sorted(environment.files.disk.names(source))))
