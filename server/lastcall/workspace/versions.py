"""The floor, current and target version of a pack's package in one project."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from lastcall.model import Language
from lastcall.packs.loader import PACK_FILE
from lastcall.packs.rules import Pack
from lastcall.project.environment import Environment
from lastcall.project.environment.dependencies import Pins, package_key
from lastcall.project.environment.requirement_lines import ANY_PACKAGE, unread
from lastcall.project.environment.requirements import range_at, script_header, script_requirements
from lastcall.project.environment.runtimes import PYTHON, is_runtime
from lastcall.project.environment.site_packages import normalised
from lastcall.project.facts import Current, Floor, Requirement, Role
from lastcall.project.ranges import Bounds, Cap, intersection, union
from lastcall.syntax.document import Document
from lastcall.versions import is_version, sort_key
from lastcall.workspace.packs import SHIPPED_FOLDER
from lastcall.workspace.plugins import plugin_root
from lastcall.workspace.settings import Settings


class PackVersions:
    """Each version is worked out when it is first asked for. Of `settings`, a later one overrules an earlier one.

    `script` is the document that the versions are for, whose own header may declare them.
    """

    def __init__(
        self,
        environment: Environment,
        folder: Path,
        pack: Pack,
        settings: Iterable[Settings],
        script: Document | None = None,
    ) -> None:
        self._script = script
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
        if self._in_script or plugin_root(self._environment.files, self._folder, self._pack):
            return True
        return self._environment.depends_on(self._folder, self.package, self._language)

    @cached_property
    def floor(self) -> Floor | None:
        if chosen := self._chosen(each.host for each in self._settings):
            return Floor(chosen, "the host setting")
        if promised := self._declared_floor("runtime") or self._declared_floor("conditional"):
            return promised
        if self.unknown_floor:
            return None
        hinted = [self._declared_floor("optional"), self._declared_floor("classifier")]
        in_use = [self._declared_floor("pin")]
        if self._pins:
            in_use.append(Floor(self._pins.versions[0], self._pins.file_name))
        if self.installed:
            in_use.append(Floor(self.installed, f"the installed `{self.package}`"))
        floors = [*filter(None, hinted)] or [*filter(None, in_use)]
        return min(floors, key=lambda floor: sort_key(floor.version, self._language), default=None)

    @cached_property
    def unknown_floor(self) -> str | None:
        is_chosen = self._chosen(each.host for each in self._settings) is not None
        if is_chosen or self._declared_floor("runtime") or self._declared_floor("conditional"):
            return None
        candidates = [each for each in self.requirements if each.role != "development"]
        if not (self._pack.spec.host or is_runtime(self.package, self._language)):
            candidates += self._environment.dependencies.unread(self._dependent, self._language)
        if label := next((each.label for each in candidates if each.is_unread), None):
            return f"{label} cannot be read"
        # What a developer installs says nothing of the oldest version that the project's users have.
        development = next((each for each in self.requirements if each.role == "development"), None)
        if development is None or any(each.bounds and each.bounds.floor for each in candidates):
            return None
        if candidates and not (development.bounds and development.bounds.floor):
            return None
        return f"only a development requirement, in {development.label}, speaks of it"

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
        # The first role that the package has decides. Only development may narrow it.
        roles: list[Role] = ["runtime", "conditional", "optional", "pin"]
        caps = [bounds.cap for role in roles if (bounds := _combined(ranges, role, self._language))]
        development = _combined(ranges, "development", self._language)
        cap = next(iter(caps), None) or (development.cap if development else None)
        return Current(cap, "declared") if cap else None

    @cached_property
    def target(self) -> str | None:
        return self._chosen(each.target for each in self._settings)

    @cached_property
    def installed(self) -> str | None:
        if (self.package, self._language) == (PYTHON, "python"):
            python = self._environment.python(self._folder)
            version = python.version if python else None
        elif is_runtime(self.package, self._language):
            # Only running Node would tell its version.
            version = None
        else:
            package = self._environment.installed(self._dependent, self.package, self._language)
            version = package.version if package else None
        return version if version and is_version(version, self._language) else None

    @property
    def locked(self) -> str | None:
        return self._pins.versions[-1] if self._pins else None

    @cached_property
    def requirements(self) -> list[Requirement]:
        host, files = self._pack.spec.host, self._environment.files
        if self._in_script:
            return self._in_script
        if host is None:
            found = self._environment.dependencies.requirements(self._dependent, self.package, self._language)
            return [each for each in found if each.role != "build"]
        root = plugin_root(files, self._folder, self._pack)
        path = root / host.file if root else files.nearest(self._folder, host.file)
        manifest = files.manifest(path) if path else None
        found = []
        if path and files.exists(path) and (manifest is None or manifest.syntax_fault()):
            found.append(unread(path, self.package))
        if manifest is None:
            return found
        for key in host.keys:
            entry = manifest.get(key)
            # A Python host's range may be written in either way.
            ranges = [*range_at(manifest, entry, self.package, "npm", "runtime", f"`{key}`")]
            if self._language == "python":
                ranges = [each._replace(syntax="poetry") for each in ranges]
            found += ranges
        return found

    @cached_property
    def _in_script(self) -> list[Requirement]:
        if (
            self._script is None
            or self._language != "python"
            or self._pack.spec.host
            or not script_header(self._script)
        ):
            return []
        names = [package_key(self.package, self._language)]
        if self.package != PYTHON:
            names.append(ANY_PACKAGE)
        return [each for each in script_requirements(self._script) if each.name in names]

    def _declared_floor(self, role: Role) -> Floor | None:
        bounds = _combined(self.requirements, role, self._language)
        if bounds is None or bounds.floor is None:
            return None
        labels = (each.label for each in self.requirements if each.bounds and each.bounds.floor == bounds.floor)
        return Floor(bounds.floor, next(labels))

    @cached_property
    def _pins(self) -> Pins | None:
        return self._environment.dependencies.pins(self._dependent, self.package, self._language)

    def _chosen(self, layers: Iterable[Mapping[str, str]]) -> str | None:
        names = {normalised(self._pack.name), normalised(self.package)}
        chosen = [version for layer in layers for name, version in layer.items() if normalised(name) in names]
        return next((each for each in reversed(chosen) if is_version(each, self._language)), None)


def _combined(requirements: list[Requirement], role: Role, language: Language) -> Bounds | None:
    """The range that those of one role leave. Runtime requirements hold at once, and others are alternatives."""
    ranges = [each.bounds for each in requirements if each.role == role and each.bounds]
    if not ranges:
        return None
    common = intersection(ranges, language)
    is_empty = common.floor is not None and common.cap is not None and not common.cap.admits(common.floor, language)
    return common if role == "runtime" and not is_empty else union(ranges, language)
