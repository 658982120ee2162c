"""Gets the releases that `--target`, `--target-environment` and `--since` ask for, and says what became of each."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lastcall.cli.progress import progress_bar
from lastcall.model import Language, LastcallError, Unchecked
from lastcall.project.environment import Package
from lastcall.project.environment.dependencies import package_key
from lastcall.project.environment.runtimes import is_runtime
from lastcall.project.files import Files
from lastcall.report.records import shown_path
from lastcall.report.words import listing, shortened
from lastcall.versions import is_older, is_version
from lastcall.workspace.settings import Options
from lastcall.workspace.targets import Targets, current_environment, packages_in
from lastcall.workspace.upgrades.metadata import UNTYPED, is_described
from lastcall.workspace.upgrades.moves import Move, before_and_after, with_targets
from lastcall.workspace.upgrades.projects import ProjectFiles
from lastcall.workspace.upgrades.store import LATEST, LeftOutError, NotPublishedError, OfflineError, is_same
from lastcall.workspace.workspace import Workspace

if TYPE_CHECKING:
    from lastcall.workspace.upgrades.download import Downloads
    from lastcall.workspace.upgrades.revisions import Revision

BEHAVIOUR_UNSEEN = "A change of behaviour under the same signature is not seen, so run your tests too."

_NAMED_RELEASES = 6


class Upgrade:
    """Does its work when it is made. `options` then name each target by its exact version."""

    def __init__(self, args: Namespace, workspace: Workspace, projects: Sequence[ProjectFiles]) -> None:
        self._args = args
        self._workspace = workspace
        self.options = workspace.options
        self.projects = list(projects)
        self.notes: list[str] = []
        self.unchecked: list[Unchecked] = []
        # Those of `unchecked` that make the run fail.
        self.failures: list[Unchecked] = []
        # With `--since`: what has moved, and the options of a run on the old versions.
        self.moves: list[Move] = []
        self.before: Options | None = None
        self.has_downloaded = False
        if args.since and (args.target or args.target_environment):
            raise LastcallError("--since takes its targets from the working tree, so it cannot be given others.")
        if args.target_environment:
            self._take_second_environment(args.target_environment)
        if args.since:
            self._take_moves(args.since)
        else:
            self._take_named(dict(args.target))
        self._describe()

    def _take_second_environment(self, path: Path) -> None:
        if not any(packages_in(self._workspace.files, path).values()):
            raise LastcallError(f"--target-environment: no package is installed in {shown_path(path)}.")
        targets = Targets(self._workspace.environment, with_targets(self.options, {}))
        found = (targets.chosen(folder, language) for folder, language, _ in self.projects)
        versions = {name: each.version for own in found for name, each in own.items() if each.version}
        if not versions:
            self.notes.append(f"No package has another version in {shown_path(path)}.")
        self.options = with_targets(self.options, versions | self.options.settings.target)

    def _take_named(self, named: dict[str, str]) -> None:
        versions = dict(self.options.settings.target)
        for name, asked in named.items():
            for folder, language, package in self._dependents(name):
                is_here = self._is_here(folder, package, asked, language)
                release = None if is_here else self._fetch(folder, package, asked, language)
                versions[name] = versions[package] = (release.version if release else None) or asked
            if versions[name] == LATEST and not self._is_reported(name):
                raise LastcallError(f'--target: "{name}" is no dependency that an index has, so name a version.')
        self.options = with_targets(self.options, versions)

    def _dependents(self, name: str) -> Iterator[tuple[Path, Language, str]]:
        """Yields each project that depends on the package of this name, or on the one that a pack of it is about."""
        for folder, language, _ in self.projects:
            pack = self._workspace.configuration(folder).rules.by_pack_name.get(name.lower())
            package = package_key(self._workspace.versions(folder, pack).package if pack else name, language)
            asked = Targets(self._workspace.environment, with_targets(self.options, {package: LATEST}))
            if package in asked.asked(folder, language) and self._workspace.has_libraries(folder):
                yield folder, language, package

    def _is_here(self, folder: Path, name: str, version: str, language: Language) -> bool:
        """Whether the release is installed, or in the second environment."""
        found = [self._workspace.environment.installed(folder, name, language)]
        if path := self.options.target_environment:
            found.append(packages_in(self._workspace.files, path)[language].get(name))
        return any(each and is_same(each.version, version, language) for each in found)

    def _take_moves(self, name: str) -> None:
        from lastcall.workspace.upgrades.revisions import revision

        moves: dict[str, Move] = {}
        old: list[Package] = []
        projects, self.projects = self.projects, []
        with revision(self._workspace.environment, name, projects) as then:
            for project in projects:
                own = then.moves(project)
                self.unchecked += then.unchecked(project)
                if own and self._agrees(then, project, own, moves):
                    self.projects.append(project)
                    old += self._fetch_moves(then, project, own, moves)
        self.moves = list(moves.values())
        self.before, self.options = before_and_after(self.options, self.moves, old)
        if not self.moves:
            self.notes.append(f"No locked or pinned dependency has changed since {name}.")

    def _agrees(self, then: "Revision", project: ProjectFiles, own: list[Move], moves: dict[str, Move]) -> bool:
        """One run has one pair of versions for each package. A project that has another pair is left for its own."""
        pairs = [(project, move) for move in moves.values()] + [(each, move) for each in self.projects for move in own]
        for other, move in pairs:
            versions = then.versions(other, move.name) if other.language == move.language else (None, None)
            if all(versions) and versions != (move.old, move.new):
                place = shown_path(project.folder)
                message = f"{place} was not checked: its {move.name} differs from another project's. Check it alone."
                self.unchecked.append(Unchecked("target", move.name, message))
                return False
        return True

    def _fetch_moves(
        self, then: "Revision", project: ProjectFiles, own: list[Move], moves: dict[str, Move]
    ) -> Iterator[Package]:
        """Adds to `moves`, also what the new releases need and has moved too. Yields the old releases it gets."""
        pending = list(own)
        while pending:
            name, language, folder, old, new = move = pending.pop(0)
            if name in moves:
                continue
            moves[name] = move
            if is_runtime(name, language) or not self._workspace.has_libraries(folder):
                continue
            if release := self._fetch(folder, name, new, language):
                pending += filter(None, (then.move(project, each) for each in self._downloads.followed(release)))
                if not self._is_here(folder, name, old, language):
                    yield from filter(None, [self._fetch(folder, name, old, language)])

    def _fetch(self, folder: Path, name: str, asked: str, language: Language) -> Package | None:
        """Returns None if the release cannot be got, and notes why."""
        if self._is_reported(name):
            return None
        self.has_downloaded = True
        try:
            with progress_bar(f"Getting {name} {asked}") as advance:
                fetched = self._downloads.fetch(folder, name, asked, language, advance)
        except NotPublishedError as error:
            message = f"{name} {asked} is not published, so only notices and packs judged it. {error}"
            self.unchecked.append(Unchecked("target", name, message))
        except LastcallError as error:
            self.unchecked.append(Unchecked("target", name, f"{name} {asked} was not read. {error}"))
            packs = [each for each in self._workspace.configuration(folder).rules.packs if not each.spec.migration]
            packages = {package_key(self._workspace.versions(folder, each).package, each.language) for each in packs}
            is_expected = isinstance(error, OfflineError) or (self._args.since and isinstance(error, LeftOutError))
            if not (is_expected or name in packages):
                self.failures.append(self.unchecked[-1])
        else:
            self.notes += fetched.notes
            self.unchecked += fetched.unchecked
            return fetched.release
        return None

    def _is_reported(self, name: str) -> bool:
        return any(each.subject in (name, package_key(name, "python")) for each in self.unchecked)

    def _describe(self) -> None:
        """Notes which releases are read, and which are not."""
        # The workspace may have seen the store before the downloads.
        environment = current_environment(Files(), self.options) if self.has_downloaded else self._workspace.environment
        targets = Targets(environment, self.options)
        compared: dict[str, None] = {}
        for folder, language, _ in self.projects:
            is_read = self._workspace.has_libraries(folder)
            for name, asked in (targets.unread if is_read else targets.asked)(folder, language).items():
                hint = f"`--target {name}={asked}` gets it." if is_read else "The setting `libraries` is off."
                if not self._is_reported(name):
                    self.unchecked.append(Unchecked("target", name, f"{name} {asked} was not read. {hint}"))
            target = targets.of(folder, language) if is_read else None
            releases, named = dict(target.releases) if target else {}, targets.asked(folder, language)
            for name in sorted(releases, key=named.__contains__, reverse=True):
                now = environment.installed(folder, name, language)
                if now or name in named:
                    compared[_step(now, releases[name])] = None
                # A second environment moves many packages that only other packages use.
                is_wanted = name in dict(self._args.target) or environment.dependencies.is_declared(
                    folder, name, language
                )
                both = (environment, target.environment) if target and name in named and is_wanted else ()
                if not all(is_described(each, folder, name, language) for each in both):
                    self.unchecked.append(Unchecked("target", name, f"{name}: {UNTYPED}"))
        if compared:
            self.notes += [f"Compared {listing(shortened(list(compared), _NAMED_RELEASES))}.", BEHAVIOUR_UNSEEN]

    @cached_property
    def _downloads(self) -> "Downloads":
        from lastcall.workspace.upgrades.download import Downloads

        return Downloads(self._workspace.options, self._args.index_url, self._args.registry)


def _step(now: Package | None, release: Package) -> str:
    """As `shop 2.0 with 3.0`."""
    old, new, language = now.version if now else None, release.version or "", release.language
    if not old:
        return f"your code with {release.name} {new}"
    is_back = is_version(old, language) and is_version(new, language) and is_older(new, old, language)
    return f"{release.name} {old} with {'the older ' if is_back else ''}{new}"
