"""Works out which packs and settings apply in each folder, and so which files are checked."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from lastcall.analysis.policy import Policy
from lastcall.model import Problem, Unchecked
from lastcall.packs.loader import PACK_FILE
from lastcall.packs.rules import Pack
from lastcall.packs.ruleset import RuleSet
from lastcall.project.environment import Environment
from lastcall.project.walk import leads_to_other_code, walk
from lastcall.syntax import CODE_TYPES
from lastcall.workspace.packs import packs_in, read_pack
from lastcall.workspace.plugins import plugin_root
from lastcall.workspace.settings import Options, ProjectSettings, read_settings


@dataclass(eq=False)
class Configuration:
    """What applies to the files of one folder."""

    rules: RuleSet
    settings: ProjectSettings
    policy: Policy
    problems: list[Problem] = field(default_factory=list)

    def has_rules_for(self, path: Path) -> bool:
        return path.suffix in CODE_TYPES or path.name in self.rules.by_file


class Configurations:
    """Remembers each answer, so make a new one when a manifest, a pack or a setting changes."""

    def __init__(self, environment: Environment, options: Options, built_in: RuleSet) -> None:
        self._environment = environment
        self._files = environment.files
        self._options = options
        self._built_in = built_in
        # The links that `discover` did not follow.
        self.unchecked: dict[Path, Unchecked] = {}
        self._by_folder: dict[Path, Configuration] = {}
        self._plugin_roots: dict[tuple[Path, Pack], Path | None] = {}

    @property
    def problems(self) -> list[Problem]:
        """The mistakes in the settings and packs of every folder seen so far."""
        return list(dict.fromkeys(problem for each in self._by_folder.values() for problem in each.problems))

    def fork(self, environment: Environment) -> "Configurations":
        copy = Configurations(environment, self._options, self._built_in)
        copy._by_folder, copy._plugin_roots = dict(self._by_folder), dict(self._plugin_roots)
        return copy

    def of(self, folder: Path) -> Configuration:
        if folder not in self._by_folder:
            outer = None
            for above in reversed(self._files.folders(folder)):
                outer = self._by_folder[above] = self._by_folder.get(above) or self._configure(above, outer)
            self._by_folder[folder] = outer or self._combine(self._built_in, ProjectSettings(), [])
        return self._by_folder[folder]

    def plugin_root(self, folder: Path, pack: Pack) -> Path | None:
        if (folder, pack) not in self._plugin_roots:
            self._plugin_roots[folder, pack] = plugin_root(self._files, folder, pack)
        return self._plugin_roots[folder, pack]

    def discover(self, paths: Iterable[Path], problems: list[Problem]) -> list[Path]:
        found, given = set(), list(paths)
        for path in given:
            for file in walk(path, problems, links=True) if path.is_dir() else [path]:
                if file != path and file.is_symlink():
                    self._note_link(file, given)
                elif file.suffix in CODE_TYPES or file.suffix in (".json", ".toml"):
                    configuration = self.of(file.parent)
                    is_wanted = configuration.has_rules_for(file) and not configuration.settings.excludes(file)
                    if is_wanted and not file.is_dir():
                        found.add(file)
        return sorted(found)

    def _note_link(self, link: Path, given: list[Path]) -> None:
        if not self.of(link.parent).settings.excludes(link) and leads_to_other_code(link, given):
            message = f"{link.name} links to code outside the checked folders. Name it to have it checked."
            self.unchecked[link] = Unchecked("file", str(link), message)

    def _configure(self, folder: Path, outer: Configuration | None) -> Configuration:
        settings = read_settings(self._files, folder, partial(self._is_dependency, folder))
        rules, problems = outer.rules if outer else self._built_in, []
        for pack_folder, boundary in packs_in(self._environment, folder):
            if any(pack.folder == pack_folder for pack in rules.packs):
                continue
            pack, mistakes = read_pack(self._files, pack_folder, boundary)
            problems += mistakes
            loaded = rules.by_pack_name.get(pack.name) if pack else None
            if pack and loaded and not loaded.is_replaceable:
                message = f'A pack named "{pack.name}" is already loaded, and cannot be replaced.'
                problems.append(Problem(pack_folder / PACK_FILE, message, ("name",)))
            elif pack:
                rules = RuleSet([*(each for each in rules.packs if each is not loaded), pack])
        if outer and settings is None and rules is outer.rules and not problems:
            return outer
        return self._combine(rules, settings or (outer.settings if outer else ProjectSettings()), problems)

    def _combine(self, rules: RuleSet, settings: ProjectSettings, problems: list[Problem]) -> Configuration:
        policy = settings.policy(self._options, rules)
        return Configuration(rules, settings, policy, problems + settings.problems(rules))

    def _is_dependency(self, folder: Path, name: str) -> bool:
        return any(self._environment.depends_on(folder, name, language) for language in ("python", "typescript"))
