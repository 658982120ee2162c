"""An environment in which some releases stand in the place of what is installed."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lastcall.model import Language
from lastcall.project.environment import Environment, LibraryModule, Package
from lastcall.project.environment.node_modules import NODE_MODULES, NodeModules
from lastcall.project.environment.script_modules import ScriptModules
from lastcall.project.environment.site_packages import PythonEnvironment, normalised
from lastcall.project.files import Files


class Overlay(NamedTuple):
    """The releases of one language, by name. None hides a package that they would replace, and that is not on disk."""

    # Those that were asked for.
    chosen: Mapping[str, Package | None] = {}
    # Those that the chosen ones bring along.
    brought: Mapping[str, Package | None] = {}

    @property
    def releases(self) -> dict[str, Package]:
        return {name: each for name, each in {**self.brought, **self.chosen}.items() if each}


class OverlaidEnvironment(Environment):
    """`project` is the folder whose installed packages serve the releases' own imports."""

    def __init__(
        self,
        files: Files,
        chosen: Callable[[Path], Path | None],
        overlays: Mapping[Language, Overlay],
        project: Path,
    ) -> None:
        self.overlays = overlays
        self._project = project
        super().__init__(files, chosen)

    def python(self, folder: Path) -> PythonEnvironment | None:
        installed, overlay = super().python(folder), self.overlays.get("python")
        if overlay is None:
            return installed
        if installed not in self._overlaid:
            self._overlaid[installed] = _OverlaidPython(self.files, installed, {**overlay.brought, **overlay.chosen})
        return self._overlaid[installed]

    def _forget(self) -> None:
        super()._forget()
        self._overlaid: dict[PythonEnvironment | None, PythonEnvironment] = {}
        if overlay := self.overlays.get("typescript"):
            declared = self.dependencies.declared(self._project, "typescript")
            self._npm = _OverlaidNodeModules(self.files, self._chosen_for, overlay, self._project, declared)
            self._scripts = ScriptModules(self.files, self._npm)


class _OverlaidPython(PythonEnvironment):
    """Nothing of a replaced distribution shows through: not a module that it has dropped, nor its old stubs."""

    def __init__(
        self, files: Files, installed: PythonEnvironment | None, releases: Mapping[str, Package | None]
    ) -> None:
        self._installed = installed
        self._releases = releases
        roots = dict.fromkeys(release.root for release in releases.values() if release)
        self._fronts = [PythonEnvironment(files, root) for root in roots]
        super().__init__(files, installed.prefix if installed else next(iter(roots), Path()))

    @cached_property
    def sites(self) -> list[Path]:
        return [site for each in (*self._fronts, self._installed) if each for site in each.sites]

    def module(self, names: Sequence[str]) -> LibraryModule | None:
        for front in self._fronts:
            if self._serves(front, names):
                return front.module(names)
        if self._installed and not self._serves(self._installed, names) and (found := self._installed.module(names)):
            return found
        # A namespace package or a compiled module, which has no file to tell its owner by.
        found_in_front = (front.module(names) for front in self._fronts)
        return next((each for each in found_in_front if each and each.path is None), None)

    def package(self, name: str) -> Package | None:
        if normalised(name) in self._releases:
            return self._releases[normalised(name)]
        return self._installed.package(name) if self._installed else None

    def owner(self, path: Path) -> Package | None:
        return next(filter(None, (each.owner(path) for each in (*self._fronts, self._installed) if each)), None)

    def _serves(self, environment: PythonEnvironment, names: Sequence[str]) -> bool:
        """Whether the outermost real package on the way to a module is, there, of a distribution that is replaced."""
        for length in range(1, len(names) + 1):
            found = environment.module(names[:length])
            if found is None:
                break
            if path := found.source or found.stub:
                owner = environment.owner(path)
                return owner is not None and owner.name in self._releases
        return False


class _OverlaidNodeModules(NodeModules):
    """npm nests versions, so what a release brings replaces no copy that the project or another package asks for."""

    def __init__(
        self,
        files: Files,
        chosen_for: Callable[[Path], Path | None],
        overlay: Overlay,
        project: Path,
        declared: Sequence[str],
    ) -> None:
        super().__init__(files, chosen_for)
        self._overlay = overlay
        self._project = project
        self._hoisted = {name: each for name, each in overlay.brought.items() if each and name not in declared}
        self._stores = {_store_of(release.root) for release in overlay.releases.values()}

    def search_path(self, folder: Path) -> list[Path]:
        return super().search_path(folder) or sorted(self._stores)

    def installed(self, folder: Path, name: str) -> Path | None:
        chosen, brought = self._overlay
        if self._stores.isdisjoint((folder, *folder.parents)):
            if name in self._hoisted and NODE_MODULES not in folder.parts:
                return self._hoisted[name].root
            found = super().installed(folder, name)
            has_own_copy = NODE_MODULES in folder.parts and found != super().installed(self._project, name)
            return _root(chosen[name]) if name in chosen and not has_own_copy else found
        found = super().installed(folder, name)
        if found and not self._stores.isdisjoint(found.parents):
            return found
        for releases in (chosen, brought):
            if name in releases:
                return _root(releases[name])
        return super().installed(self._project, name)


def _root(release: Package | None) -> Path | None:
    return release.root if release else None


def _store_of(root: Path) -> Path:
    """Returns the outermost node_modules folder above a package."""
    return next((each for each in reversed(root.parents) if each.name == NODE_MODULES), root)
