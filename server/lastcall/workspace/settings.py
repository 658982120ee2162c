"""Project settings (`lastcall.toml`, `[tool.lastcall]`) and the user's own, and how they combine."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lastcall.analysis.findings import Analysis, Finding
from lastcall.analysis.policy import OWN, Choices, Policy, SeveritySetting, covers, is_pattern
from lastcall.model import KeyPath, LastcallError, Problem
from lastcall.packs.ruleset import RuleSet
from lastcall.packs.schema import Table
from lastcall.packs.validation import InvalidKeyError, parse_toml, suggestion, validated
from lastcall.project.environment import Package
from lastcall.project.files import Files
from lastcall.versions import is_version
from lastcall.workspace.baseline import Baseline, read_baseline
from lastcall.workspace.upgrades.store import LATEST

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

SETTINGS_FILE = "lastcall.toml"
PYPROJECT = "pyproject.toml"


# Whether the project depends on a library of this name.
IsPackage = Callable[[str], bool]


def _no_package(name: str) -> bool:
    return False


class Settings(Table, kw_only=True):
    """A project's settings for Lastcall."""

    select: list[str] = []
    ignore: list[str] = []
    exclude: list[str] = []
    severity: dict[str, SeveritySetting] = {}
    on_save: dict[str, bool] = {}
    host: dict[str, str] = {}
    target: dict[str, str] = {}
    # Whether to read what installed libraries deprecate. On, unless the project or the user turns it off.
    libraries: bool | None = None
    baseline: str | None = None
    # Whether to use only the releases that are on disk.
    offline: bool = False

    def choices(self) -> Choices:
        return Choices(self.select, self.ignore, self.severity, self.on_save)


@dataclass(frozen=True)
class Options:
    """What the user chose on the command line or in the editor. It overrules a project's settings."""

    settings: Settings = field(default_factory=Settings)
    trusted_packs: tuple[str, ...] = ()
    fixed_day: date | None = None
    # A virtual environment, an interpreter in one, or a node_modules folder. It is only a place to look for files.
    environment: Path | None = None
    uses_cache: bool = True
    # Some of the user's settings could not be read, so nothing is fixed on save.
    has_bad_setting: bool = False
    # By workspace folder, the Python that the editor has chosen for it.
    interpreters: Mapping[Path, Path] = field(default_factory=dict)
    # A second environment, whose packages are the targets where their versions differ.
    target_environment: Path | None = None
    offline: bool = False
    # Where downloaded releases are kept, if not in the user's cache.
    releases_folder: Path | None = None
    # A project's folder, and downloaded releases that count as installed for it.
    current: tuple[Path, tuple[Package, ...]] | None = None

    @property
    def is_offline(self) -> bool:
        return self.offline or self.settings.offline or os.environ.get("LASTCALL_OFFLINE", "") not in ("", "0")

    def environment_for(self, folder: Path) -> Path | None:
        chosen = (self.interpreters[above] for above in (folder, *folder.parents) if above in self.interpreters)
        return self.environment or next(chosen, None)

    @property
    def today(self) -> date:
        return self.fixed_day or datetime.now(UTC).date()


@dataclass
class ProjectSettings:
    path: Path | None = None
    settings: Settings = field(default_factory=Settings)
    prefix: KeyPath = ()
    problem: Problem | None = None
    is_package: IsPackage = _no_package
    _baseline: Baseline | Problem | None = None

    @property
    def baseline_path(self) -> Path | None:
        if self.path is None or not self.settings.baseline:
            return None
        return Path(os.path.normpath(self.path.parent / self.settings.baseline))

    def baseline(self, files: Files) -> Baseline | Problem | None:
        """Read on first use."""
        if self._baseline is None and (path := self.baseline_path):
            try:
                self._baseline = read_baseline(files, path)
            except InvalidKeyError as error:
                self._baseline = Problem(path, str(error), line=error.line)
        return self._baseline

    def in_baseline(self, files: Files, analysis: Analysis) -> set[Finding]:
        baseline = self.baseline(files)
        return baseline.held(analysis) if isinstance(baseline, Baseline) else set()

    def excludes(self, path: Path) -> bool:
        if self.path is None or not self.settings.exclude:
            return False
        return self._excluded.match_file(path.relative_to(self.path.parent))

    def problems(self, rules: RuleSet) -> list[Problem]:
        if self.path is None or self.problem:
            return [self.problem] if self.problem else []
        found = mistakes(self.settings, rules, self.is_package)
        return [Problem(self.path, text, (*self.prefix, *key)) for key, text in found]

    def policy(self, options: Options, rules: RuleSet) -> Policy:
        has_bad_setting = options.has_bad_setting or bool(self.problems(rules))
        return Policy(options.settings.choices(), self.settings.choices(), options.trusted_packs, has_bad_setting)

    @cached_property
    def _excluded(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(map(_anchored, self.settings.exclude))


def mistakes(settings: Settings, rules: RuleSet, is_package: IsPackage = _no_package) -> Iterator[tuple[KeyPath, str]]:
    """Names that no rule, pack or library has, and versions that are none."""
    named: list[tuple[KeyPath, str]] = []
    for key, names in (("select", settings.select), ("ignore", settings.ignore)):
        named += [((key, index), name) for index, name in enumerate(names)]
    for key, table in (("severity", settings.severity), ("on_save", settings.on_save)):
        named += [((key, name), name) for name in table]
    for path, name in named:
        if is_pattern(name):
            if not _may_match(name, rules, is_package):
                yield path, f'No rule matches "{name}".'
        elif not (name == OWN or rules.has(name) or rules.may_be_notice(name) or is_package(name)):
            yield path, f'No rule or pack is named "{name}".{rules.suggestion(name)}'
    packs = {name.lower(): pack for pack in rules.packs for name in (pack.name, pack.spec.package or pack.name)}
    for key, versions in (("host", settings.host), ("target", settings.target)):
        for name, version in versions.items():
            pack = packs.get(name.lower())
            if pack is None and not is_package(name):
                yield (key, name), f'No pack is named "{name}", and no dependency.{suggestion(name, packs)}'
            elif (key, version) != ("target", LATEST) and not is_version(version, pack.language if pack else None):
                yield (key, name), f'"{version}" is not a version such as "2026.10.10".'


def _may_match(pattern: str, rules: RuleSet, is_package: IsPackage) -> bool:
    """A pack's rules are known. A library's are made as they are met, and their names hold no hyphen."""
    package, _, rest = pattern.partition("/")
    packs = [rules.by_pack_name[package]] if package in rules.by_pack_name else rules.packs
    if any(covers(pattern, rule.code) for pack in packs for rule in pack.rules):
        return True
    return rules.may_be_notice(re.sub(r"[*?]", "x", pattern)) or ("-" not in rest and is_package(package))


def read_settings(files: Files, folder: Path, is_package: IsPackage = _no_package) -> ProjectSettings | None:
    """The settings that this very folder holds, if any."""
    for name, prefix in ((SETTINGS_FILE, ()), (PYPROJECT, ("tool", "lastcall"))):
        path = folder / name
        if not files.exists(path):
            continue
        try:
            text = str(files.text(path))
            if prefix and "lastcall" not in text:
                continue
            data: object = parse_toml(text)
            for key in prefix:
                data = data.get(key) if isinstance(data, dict) else None
            if data is not None:
                return _checked(ProjectSettings(path, validated(data, Settings, prefix), prefix, None, is_package))
        except InvalidKeyError as error:
            return ProjectSettings(path, problem=Problem(path, str(error), error.key, error.line))
        except LastcallError as error:
            if not prefix or _may_hold_settings(path):
                return ProjectSettings(path, problem=Problem(path, str(error)))
    return None


def _may_hold_settings(path: Path) -> bool:
    """Of a file that cannot be read as text. In UTF-16, a zero stands between the letters."""
    with suppress(OSError):
        return path.is_file() and b"lastcall" in path.read_bytes().replace(b"\0", b"")
    return True


def _anchored(pattern: str) -> str:
    """`./src/` as git would write it. Raises for a pattern that can match nothing."""
    if ".." in pattern.lstrip("!").split("/"):
        raise ValueError(f'"{pattern}" leads out of the folder of the settings')
    if re.search(r"\\[\w.]|\\$", pattern):
        raise ValueError(f'"{pattern}" needs / between its folders')
    return re.sub(r"^(!?)\.(/|$)", r"\1/", re.sub(r"^(!?)\./?$", r"\1*", pattern))


def _checked(project: ProjectSettings) -> ProjectSettings:
    try:
        project.excludes(project.path or Path())
    except ValueError as error:
        raise InvalidKeyError(f'Bad pattern in "exclude": {error}.', (*project.prefix, "exclude")) from None
    return project
