"""The floor, current and target version of a pack's package in one project."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from lastcall.model import Language
from lastcall.packs.loader import PACK_FILE
from lastcall.packs.rules import Pack
from lastcall.project.environment import Environment
from lastcall.project.environment.requirements import PYTHON, range_at
from lastcall.project.environment.site_packages import normalised
from lastcall.project.facts import Current, Floor, Requirement
from lastcall.project.ranges import Bounds, Cap, intersection, union
from lastcall.versions import is_version
from lastcall.workspace.packs import SHIPPED_FOLDER
from lastcall.workspace.plugins import plugin_root
from lastcall.workspace.settings import Settings


class PackVersions:
    """Each version is worked out when it is first asked for. Of `settings`, a later one overrules an earlier one."""

    def __init__(self, environment: Environment, folder: Path, pack: Pack, settings: Iterable[Settings]) -> None:
        self._environment = environment
        self._folder = folder
        self._pack = pack
        self._language = pack.language
        self._settings = list(settings)

    @cached_property
    def package(self) -> str:
        spec = self._pack.spec
        if stated := spec.package or (spec.host.package if spec.host else None):
            return stated
        # A pack that a library ships is about that library.
        if self._pack.folder.name == SHIPPED_FOLDER and not self._pack.built_in:
            owner = self._environment.owner(self._pack.folder / PACK_FILE, self._language, self._folder)
            return owner.name if owner else spec.name
        return spec.name

    @cached_property
    def _dependent(self) -> Path:
        """The folder whose manifests and installed packages count."""
        is_host = self._pack.spec.host is not None
        return self._folder if is_host else self._environment.dependent(self._folder, self.package, self._language)

    @cached_property
    def is_used(self) -> bool:
        """Whether the folder is in a plugin of the pack's SDK, or in a project that depends on its package."""
        if plugin_root(self._environment.files, self._folder, self._pack):
            return True
        return self._environment.depends_on(self._folder, self.package, self._language)

    @cached_property
    def floor(self) -> Floor | None:
        if chosen := self._chosen(each.host for each in self._settings):
            return Floor(chosen, "the host setting")
        if version := self._declared.floor:
            labels = (each.label for each in self.requirements if each.bounds and each.bounds.floor == version)
            return Floor(version, next(labels))
        if self.installed:
            return Floor(self.installed, f"the installed `{self.package}`")
        return Floor(self._locked[0], "the lock file") if self._locked else None

    @cached_property
    def current(self) -> Current | None:
        if self.target:
            return Current(Cap(self.target, True), "target")
        # Whoever runs a plugin chooses its host, whichever copy it is built against.
        is_host = self._pack.spec.host is not None
        if not is_host and self.installed:
            return Current(Cap(self.installed, True), "installed")
        if not is_host and self.locked:
            return Current(Cap(self.locked, True), "locked")
        ranges = [each for each in self.requirements if each.bounds and not (is_host and each.bounds.is_pin)]
        cap = _combined(ranges, self._language).cap
        return Current(cap, "declared") if cap else None

    @cached_property
    def target(self) -> str | None:
        return self._chosen(each.target for each in self._settings)

    @cached_property
    def installed(self) -> str | None:
        if (self.package, self._language) == (PYTHON, "python"):
            python = self._environment.python(self._folder)
            version = python.version if python else None
        else:
            package = self._environment.installed(self._dependent, self.package, self._language)
            version = package.version if package else None
        return version if version and is_version(version, self._language) else None

    @property
    def locked(self) -> str | None:
        return self._locked[-1] if self._locked else None

    @cached_property
    def requirements(self) -> list[Requirement]:
        host, files = self._pack.spec.host, self._environment.files
        if host is None:
            found = self._environment.dependencies.requirements(self._dependent, self.package, self._language)
            return [each for each in found if each.role != "build"]
        root = plugin_root(files, self._folder, self._pack)
        path = root / host.file if root else files.nearest(self._folder, host.file)
        manifest = files.manifest(path) if path else None
        if manifest is None:
            return []
        found = []
        for key in host.keys:
            entry = manifest.get(key)
            # A Python host's range may be written in either way.
            ranges = [*range_at(manifest, entry, self.package, "npm", "runtime", f"`{key}`")]
            if self._language == "python":
                ranges = [each._replace(syntax="poetry") for each in ranges]
            found += ranges
        return found

    @cached_property
    def _declared(self) -> Bounds:
        return _combined(self.requirements, self._language)

    @cached_property
    def _locked(self) -> list[str]:
        return self._environment.dependencies.locked(self._dependent, self.package, self._language)

    def _chosen(self, layers: Iterable[Mapping[str, str]]) -> str | None:
        names = {normalised(self._pack.name), normalised(self.package)}
        chosen = [version for layer in layers for name, version in layer.items() if normalised(name) in names]
        return next((each for each in reversed(chosen) if is_version(each, self._language)), None)


def _combined(requirements: list[Requirement], language: Language) -> Bounds:
    """The range that they leave together.

    All unconditional requirements hold at once. The others are alternatives, and give a floor only where those do not.
    """
    result: Bounds | None = None
    for role in ("runtime", "conditional", "optional", "pin"):
        ranges = [each.bounds for each in requirements if each.role == role and each.bounds]
        if not ranges:
            continue
        own = intersection(ranges, language)
        is_empty = own.floor is not None and own.cap is not None and not own.cap.admits(own.floor, language)
        if role != "runtime" or is_empty:
            own = union(ranges, language)
        result = Bounds(result.floor or own.floor, result.cap) if result else own
    return result or Bounds(None, None)
