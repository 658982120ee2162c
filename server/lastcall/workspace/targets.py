"""Finds the releases on disk that a folder's code is judged against. Nothing here uses the network."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lastcall.model import Language
from lastcall.project.environment import Environment, Package
from lastcall.project.environment.dependencies import package_key
from lastcall.project.environment.runtimes import is_runtime
from lastcall.project.files import Files
from lastcall.workspace.settings import Options, ProjectSettings, Settings, read_settings
from lastcall.workspace.upgrades.metadata import admits, has_declarations, installed_names, needs_of, types_package
from lastcall.workspace.upgrades.overlay import OverlaidEnvironment, Overlay
from lastcall.workspace.upgrades.store import ReleaseStore, is_same


class Target(NamedTuple):
    # The releases come first in it, and the installed packages after them.
    environment: Environment
    # By the name that `Environment.owner` gives: each release that differs from the installed one.
    releases: Mapping[str, Package]


class Requested(NamedTuple):
    """A release that another one needs, in a version that is not installed."""

    name: str
    range: str
    needed_by: Package


class Targets:
    """Remembers its answers, so make a new one along with each new `environment`."""

    def __init__(self, environment: Environment, options: Options) -> None:
        self._environment = environment
        self._files = environment.files
        self._options = options
        self._by_folder: dict[tuple[Path, Language], Target | None] = {}
        self._shared: dict[object, Target] = {}
        self._settings: dict[Path, ProjectSettings | None] = {}

    def of(self, folder: Path, language: Language) -> Target | None:
        """Returns None if no target is on disk. Folders with the same releases and environment get the same object."""
        if (folder, language) not in self._by_folder:
            self._by_folder[folder, language] = self._target(folder, language)
        return self._by_folder[folder, language]

    def asked(self, folder: Path, language: Language) -> dict[str, str]:
        """Returns the version that the options or settings name for each dependency. Only packs know the runtime."""
        named = {**self.settings(folder).target, **self._options.settings.target}
        return {
            package_key(name, language): version
            for name, version in named.items()
            if not is_runtime(name.lower(), language) and self._environment.depends_on(folder, name, language)
        }

    def unread(self, folder: Path, language: Language) -> dict[str, str]:
        """Returns those of `asked` that are neither installed nor on disk."""
        chosen = self.chosen(folder, language)
        return {
            name: version
            for name, version in self.asked(folder, language).items()
            if name not in chosen and not self._is_installed(folder, name, version, language)
        }

    def chosen(self, folder: Path, language: Language) -> dict[str, Package]:
        """Returns the releases on disk that the user has named, or that the second environment has."""
        found = dict(self._second.get(language, {}))
        for name, version in self.asked(folder, language).items():
            if name in found and is_same(found[name].version, version, language):
                continue
            found.pop(name, None)
            if release := self.store.find(name, version, language):
                found[name] = release
        return {
            name: each for name, each in found.items() if not self._is_installed(folder, name, each.version, language)
        }

    def layers(self, folder: Path, language: Language, settings: Settings) -> list[Settings]:
        """Returns all that may name a version: the second environment, the project's settings, then the user's."""
        second = self.of(folder, language) if self._second else None
        versions = {name: each.version for name, each in second.releases.items() if each.version} if second else {}
        return [Settings(target=versions), settings, self._options.settings]

    def overlay(
        self, folder: Path, chosen: Mapping[str, Package], language: Language
    ) -> tuple[Overlay, list[Requested]]:
        """Returns `chosen` with what installing them would bring, and those of the latter that are not on disk."""
        python = self._environment.python(folder) if language == "python" else None
        own: dict[str, Package | None] = dict(chosen)
        brought: dict[str, Package | None] = {}
        missing = []
        pending = [each for each in chosen.values() if each.root.is_relative_to(self.store.folder)]
        for release in pending:
            wanted = needs_of(self._files, release, python.version if python else None).packages
            for name, wanted_range in wanted.items():
                installed = self._environment.installed(folder, name, language)
                if name in own or name in brought or (installed and _is_in(installed, wanted_range)):
                    continue
                brought[name] = self._newest(name, wanted_range, language)
                if found := brought[name]:
                    pending.append(found)
                else:
                    missing.append(Requested(name, wanted_range, release))
        for name, release in chosen.items():
            # The installed declarations describe the installed release.
            types = types_package(name)
            if language == "typescript" and types not in own and self._environment.depends_on(folder, types, language):
                own[types] = None
                if not has_declarations(release):
                    own[types] = self._newest(types, _types_range(release), language)
                    if own[types] is None:
                        missing.append(Requested(types, _types_range(release), release))
        return Overlay(own, brought), missing

    def settings(self, folder: Path) -> Settings:
        """Returns the project's settings that apply in a folder."""
        for above in self._files.folders(folder):
            if above not in self._settings:
                self._settings[above] = read_settings(self._files, above)
            if found := self._settings[above]:
                return found.settings
        return Settings()

    @cached_property
    def store(self) -> ReleaseStore:
        return ReleaseStore(self._files, self._options.releases_folder)

    def _target(self, folder: Path, language: Language) -> Target | None:
        chosen = self.chosen(folder, language)
        if not chosen:
            return None
        key = (language, self._environment.location(folder, language), *chosen.values())
        if key not in self._shared:
            overlay, _ = self.overlay(folder, chosen, language)
            if isinstance(self._environment, OverlaidEnvironment):
                under = self._environment.overlays.get(language, Overlay())
                shown = Overlay({**under.chosen, **overlay.chosen}, {**under.brought, **overlay.brought})
            else:
                shown = overlay
            environment = OverlaidEnvironment(self._files, self._options.environment_for, {language: shown}, folder)
            self._shared[key] = Target(environment, overlay.releases)
        return self._shared[key]

    def _newest(self, name: str, wanted: str, language: Language) -> Package | None:
        return next((each for each in self.store.releases(name, language) if _is_in(each, wanted)), None)

    def _is_installed(self, folder: Path, name: str, version: str | None, language: Language) -> bool:
        installed = self._environment.installed(self._environment.dependent(folder, name, language), name, language)
        return installed is not None and is_same(installed.version, version, language)

    @cached_property
    def _second(self) -> dict[Language, dict[str, Package]]:
        path = self._options.target_environment
        return packages_in(self._files, path) if path else {}


def packages_in(files: Files, location: Path) -> dict[Language, dict[str, Package]]:
    """Returns all that an environment holds. `location` has one of the forms that `--environment` takes."""
    environment = Environment(files, location)
    python = environment.python(location)
    # The look-up goes on to the usual places if `location` holds nothing.
    is_there = python is not None and (python.prefix.is_relative_to(location) or python.prefix in location.parents[:2])
    store = location if location.name == "node_modules" else location / "node_modules"
    folders: dict[Language, list[Path]] = {"python": python.sites if python and is_there else [], "typescript": [store]}
    found: dict[Language, dict[str, Package]] = {}
    for language, own in folders.items():
        names = (name for folder in own for name in installed_names(files, folder, language))
        found[language] = {name: each for name in names if (each := environment.installed(location, name, language))}
    return found


def current_environment(files: Files, options: Options) -> Environment:
    """Returns what the code runs on now: what is installed, under the releases that `options.current` names."""
    installed = Environment(files, options.environment_for)
    if options.current is None:
        return installed
    folder, releases = options.current
    targets = Targets(installed, options)
    overlays = {
        language: targets.overlay(
            folder, {each.name: each for each in releases if each.language == language}, language
        )[0]
        for language in {each.language for each in releases}
    }
    return OverlaidEnvironment(files, options.environment_for, overlays, folder)


def _is_in(package: Package, wanted: str) -> bool:
    """A range that cannot be read, such as a URL, is taken to be met."""
    return admits(wanted, package.version or "", package.language) is not False


def _types_range(release: Package) -> str:
    """`@types` carries the major and minor version that it describes, and may lag behind in the minor."""
    major, minor, *_ = *str(release.version).split("."), "0"
    return f"0.{minor}.x" if major == "0" else f">={major}.0.0 <={major}.{minor}"
