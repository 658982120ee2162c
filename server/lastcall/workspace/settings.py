"""Project settings (`lastcall.toml`, `[tool.lastcall]`) and the user's own, and how they combine."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lastcall.engine.hosts import is_version
from lastcall.engine.policy import Policy
from lastcall.model import KeyPath, LastcallError, Problem, Severity
from lastcall.packs.ruleset import RuleSet
from lastcall.packs.schema import Table
from lastcall.packs.validation import InvalidKeyError, parse_toml, suggestion, validated
from lastcall.workspace.files import Files

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

SETTINGS_FILE = "lastcall.toml"
PYPROJECT = "pyproject.toml"


class Settings(Table, kw_only=True):
    """A project's settings for Lastcall."""

    select: list[str] = []
    ignore: list[str] = []
    exclude: list[str] = []
    severity: dict[str, Severity] = {}
    on_save: dict[str, bool] = {}
    host: dict[str, str] = {}
    target: dict[str, str] = {}
    # Whether to read what installed libraries deprecate. On, unless the project or the user turns it off.
    libraries: bool | None = None


@dataclass(frozen=True)
class Options:
    """What the user chose on the command line or in the editor. It overrules a project's settings."""

    settings: Settings = field(default_factory=Settings)
    trusted_packs: tuple[str, ...] = ()
    fixed_day: date | None = None
    # A virtual environment, an interpreter in one, or a node_modules folder. It is only a place to look for files.
    environment: Path | None = None
    uses_cache: bool = True

    @property
    def today(self) -> date:
        return self.fixed_day or datetime.now(UTC).date()


@dataclass
class ProjectSettings:
    path: Path | None = None
    settings: Settings = field(default_factory=Settings)
    prefix: KeyPath = ()
    problem: Problem | None = None

    def excludes(self, path: Path) -> bool:
        if self.path is None or not self.settings.exclude:
            return False
        return self._excluded.match_file(path.relative_to(self.path.parent))

    def problems(self, rules: RuleSet) -> list[Problem]:
        if self.path is None or self.problem:
            return [self.problem] if self.problem else []
        return [Problem(self.path, text, (*self.prefix, *key)) for key, text in mistakes(self.settings, rules)]

    def policy(self, options: Options, rules: RuleSet) -> Policy:
        project, user = self.settings, options.settings
        on_save = project.on_save | user.on_save
        if self.problems(rules):
            # The part that cannot be read may be the part that keeps a fix away.
            on_save = {pack.name: False for pack in rules.packs}
        ignore = [*user.ignore, *(name for name in project.ignore if name not in user.select)]
        severity = project.severity | user.severity
        return Policy(user.select or project.select, ignore, severity, on_save, options.trusted_packs)

    @cached_property
    def _excluded(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(self.settings.exclude)


def mistakes(settings: Settings, rules: RuleSet) -> Iterator[tuple[KeyPath, str]]:
    """Names that no rule or pack has, and hosts that are no versions."""
    named: list[tuple[KeyPath, str]] = []
    for key, names in (("select", settings.select), ("ignore", settings.ignore)):
        named += [((key, index), name) for index, name in enumerate(names)]
    for key, table in (("severity", settings.severity), ("on_save", settings.on_save)):
        named += [((key, name), name) for name in table]
    for path, name in named:
        if name not in rules.names:
            yield path, f'No rule or pack is named "{name}".{rules.suggestion(name)}'
    packs = [pack.name for pack in rules.packs]
    for name, version in settings.host.items():
        if name not in packs:
            yield ("host", name), f'No pack is named "{name}".{suggestion(name, packs)}'
        elif not is_version(version):
            yield ("host", name), f'"{version}" is not a version such as "2026.10.10".'


def read_settings(files: Files, folder: Path) -> ProjectSettings | None:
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
                return _checked(ProjectSettings(path, validated(data, Settings, prefix), prefix))
        except InvalidKeyError as error:
            return ProjectSettings(path, problem=Problem(path, str(error), error.key, error.line))
        except LastcallError as error:
            if not prefix:
                return ProjectSettings(path, problem=Problem(path, str(error)))
    return None


def _checked(project: ProjectSettings) -> ProjectSettings:
    try:
        project.excludes(project.path or Path())
    except ValueError as error:
        raise InvalidKeyError(f'Bad pattern in "exclude": {error}.', (*project.prefix, "exclude")) from None
    return project
