"""Which files of a project import which, so that a search for callers opens only those that matter."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from lastcall.interruptions import checkpoint
from lastcall.model import Language, LastcallError
from lastcall.project.facts import Unread
from lastcall.project.files import Files
from lastcall.project.search import Search
from lastcall.syntax import language_of
from lastcall.syntax.source import Source
from lastcall.syntax.typescript import loading

_COMPUTED_IMPORT = re.compile(rb"""\b(?:import_module|__import__|importorskip)\(\s*+(?!["'][\w.]+["']\s*[,)])""")


class ImportGraph:
    """Filled when first asked. An import that has since been deleted stays in it, so it may name too many files."""

    def __init__(
        self,
        files: Files,
        root: Path,
        language: Language,
        resolve: Callable[[Path, str, Language], Path | Unread],
    ) -> None:
        self._files = files
        self._root = root
        self._language: Language = language
        self._resolve = resolve
        self._by_module: dict[Path, set[Path]] = defaultdict(set)
        self._by_unresolved: dict[str, set[Path]] = defaultdict(set)
        self._may_import_any: set[Path] = set()
        self._unreadable: dict[Path, str] = {}
        self._scanned: set[Path] = set()
        self._paths: set[Path] | None = None

    def note_change(self, path: Path) -> None:
        self._scanned.discard(path)
        if self._paths is not None and self._is_wanted(path):
            self._paths.add(path)

    def refresh(self) -> None:
        """Look for new files before the next answer."""
        self._paths = None

    def of(self, module: Path) -> list[Path]:
        """The files that import `module`, or have an import that cannot be resolved and may lead to it.

        Raises if a file that cannot be read holds the module's name.
        """
        if self._paths is None:
            self._paths = set(self._files.found(Search(self._root, self._language)))
        for path in sorted(self._paths - self._scanned):
            checkpoint()
            self._scan(path)
            self._scanned.add(path)
        self._check_unreadable(module)
        found = self._by_module[module] | self._may_import_any
        for specifier, paths in self._by_unresolved.items():
            if self._may_name(specifier, module):
                found |= paths
        stubs = [f"{module.stem}{ending}" for ending in (".d.ts", ".d.mts", ".d.cts", ".pyi")]
        found.update(path for path in map(module.with_name, stubs) if path != module and self._is_wanted(path))
        return sorted(found & self._paths)

    def _is_wanted(self, path: Path) -> bool:
        return language_of(path) == self._language and path.is_relative_to(self._root)

    def _may_name(self, specifier: str, module: Path) -> bool:
        if self._language == "python":
            return specifier.rpartition(".")[2] == _name_of(module)
        return loading.may_name(specifier.casefold(), Path(str(module).casefold()))

    def _check_unreadable(self, module: Path) -> None:
        if not self._unreadable:
            return
        suspects = set(self._files.found(Search(self._root, self._language, (_name_of(module),))))
        for path, reason in sorted(self._unreadable.items()):
            # A file inside a package can import it without naming it.
            if path in suspects or (_name_of(module) != module.stem and path.is_relative_to(module.parent)):
                raise LastcallError(f"`{path.name}` may hold a caller, and cannot be read. {reason}")

    def _scan(self, path: Path) -> None:
        self._unreadable.pop(path, None)
        try:
            source = self._files.document(path)
            assert isinstance(source, Source)
            specifiers = set(_python_specifiers(source) if self._language == "python" else _script_specifiers(source))
        except LastcallError as error:
            self._unreadable[path] = str(error)
            return
        for specifier in specifiers:
            if specifier is None:
                self._may_import_any.add(path)
            elif isinstance(found := self._resolve(path, specifier, self._language), Path):
                self._by_module[found].add(path)
            elif found is Unread.OWN and self._language == "typescript" and not specifier.startswith("."):
                # An alias need not look like the file that it stands for.
                self._may_import_any.add(path)
            else:
                self._by_unresolved[specifier].add(path)


def _name_of(module: Path) -> str:
    stem = module.name.partition(".")[0]
    return module.parent.name if stem in ("index", "__init__") else stem


def _script_specifiers(source: Source) -> Iterator[str | None]:
    """None stands for a module that is only known when the code runs."""
    yield from (specifier for specifier, _ in loading.specifiers(source))
    if next(loading.computed_loads(source), None):
        yield None


def _python_specifiers(source: Source) -> Iterator[str | None]:
    """`from a.b import c` may load `a`, `a.b` and `a.b.c`."""
    for name in source.specifiers:
        yield name
        yield from (name[: dot.start()] for dot in re.finditer(r"(?<=\w)\.", name))
    if _COMPUTED_IMPORT.search(source.text.data):
        yield None
