"""Which files of a plugin load which, so that a search for callers opens only those that matter."""

from collections import defaultdict
from pathlib import Path

from lastcall.engine.project import Unread
from lastcall.languages import CODE_TYPES
from lastcall.languages.source import Source
from lastcall.languages.typescript import loading
from lastcall.model import LastcallError
from lastcall.workspace.files import Files
from lastcall.workspace.modules import script_module
from lastcall.workspace.walk import walk


class Loads:
    """Filled when first asked. An import that has since gone stays in it, which only costs a look."""

    def __init__(self, files: Files, root: Path) -> None:
        self._files = files
        self._root = root
        package = files.manifest(root / loading.PACKAGE_FILE)
        self._own_name = loading.package_names(package)[0] if package else ""
        self._by_module: dict[Path, set[Path]] = defaultdict(set)
        self._by_unresolved: dict[str, set[Path]] = defaultdict(set)
        self._may_load_any: set[Path] = set()
        self._unscanned: set[Path] = set()
        for path in [*walk(root, []), *files.buffers]:
            self.note_change(path)

    def note_change(self, path: Path) -> None:
        if getattr(CODE_TYPES.get(path.suffix), "language", None) == "typescript" and path.is_relative_to(self._root):
            self._unscanned.add(path)

    def possible_importers(self, module: Path) -> list[Path]:
        """Raises if one of the plugin's files cannot be read, since that may be among them."""
        for path in sorted(self._unscanned):
            self._scan(path)
            self._unscanned.remove(path)
        alike = (paths for specifier, paths in self._by_unresolved.items() if loading.may_name(specifier, module))
        declarations = (module.with_name(f"{module.stem}.d.{suffix}") for suffix in ("ts", "mts", "cts"))
        return sorted(
            self._by_module[module].union(self._may_load_any, filter(self._files.exists, declarations), *alike)
        )

    def _scan(self, path: Path) -> None:
        try:
            source = self._files.document(path)
        except LastcallError as error:
            raise LastcallError(f"`{path.name}` may hold a caller, and cannot be read. {error}") from error
        assert isinstance(source, Source)
        if next(loading.computed_loads(source), None):
            self._may_load_any.add(path)
        for specifier, _ in loading.specifiers(source):
            found = script_module(self._files, path, specifier)
            is_alias = found is Unread.OWN and not specifier.startswith(".")
            if isinstance(found, Path):
                self._by_module[found].add(path)
            elif is_alias or f"{specifier}/".startswith(f"{self._own_name}/"):
                self._may_load_any.add(path)
            else:
                self._by_unresolved[specifier].add(path)
