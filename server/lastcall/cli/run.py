"""What `check`, `fix` and `timeline` share: from the arguments to analysed files."""

import os
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from lastcall.analysis.policy import Policy
from lastcall.cli.batch import Report, reports
from lastcall.cli.main import FAILED
from lastcall.cli.options import check_places, options_of, releases, selection
from lastcall.cli.progress import progress_bar
from lastcall.cli.upgrade import Upgrade
from lastcall.model import Language, LastcallError, Problem, Unchecked
from lastcall.packs.ruleset import RuleSet
from lastcall.project.files import Files
from lastcall.report.items import Detail, Item, item_of
from lastcall.report.markdown import one_line, printable
from lastcall.report.problems import problem_span
from lastcall.report.records import pack_name, shown_path
from lastcall.syntax import DOCUMENT_TYPES, language_of
from lastcall.workspace.baseline import use_of
from lastcall.workspace.settings import Settings, mistakes
from lastcall.workspace.upgrades.conflicts import conflicts
from lastcall.workspace.upgrades.moves import Identity
from lastcall.workspace.upgrades.projects import projects_of
from lastcall.workspace.workspace import Workspace

_NAMED_PATHS = 3
_NOT_INSTALLED = frozenset({"dependency", "environment"})


class Run:
    def __init__(self, args: Namespace) -> None:
        settings = Settings(select=args.select, ignore=args.ignore, host=dict(args.host), target=dict(args.target))
        check_places(args)
        self.workspace = Workspace(options_of(args, settings))
        self.today = self.workspace.options.today
        self.problems: list[Problem] = []
        given = [Path(os.path.abspath(path)) for path in args.paths or [Path()]]  # noqa: PTH100
        self._given = given
        self.name = ", ".join(path.name for path in given) if len(given) <= _NAMED_PATHS else Path.cwd().name
        # The arguments that make another command see the same findings.
        self.releases = releases(args)
        self.scope = [*selection(args), *self.releases]
        for path in given:
            if not path.exists():
                self.problems.append(Problem(path, "No such file or folder."))
            elif not path.is_dir() and path.suffix not in DOCUMENT_TYPES:
                print(
                    f"lastcall: {printable(shown_path(path))}: skipped, not a kind of file it reads",
                    file=sys.stderr,
                )
        self.paths = self.workspace.discover(filter(Path.exists, given), self.problems)
        folders = {path.parent for path in self.paths} | {path for path in given if path.is_dir()}
        self.configurations = {self.workspace.configuration(folder) for folder in folders or [Path.cwd()]}
        self.packs = {pack.name: pack for each in self.configurations for pack in each.rules.packs}
        self.rules = RuleSet(self.packs.values())
        self.unread_files: set[Path] = set()
        self.reported_packs: set[str] = set()
        self.give_ups = Counter[str]()
        self._warnings: list[Problem] = []
        self._left_out = list(self.workspace.unchecked)
        self._unchecked_in: dict[Path, Sequence[Unchecked]] = {}
        # With `--since`: the findings that each file had on the old versions.
        self._known: dict[Path, set[Identity]] = {}
        self._projects = projects_of(self.workspace.files, self.paths)
        for key, message in mistakes(settings, self.rules, self._is_package):
            if not self.paths and self.problems:
                # With no file, no dependency is known either.
                raise LastcallError(f"{shown_path(self.problems[0].path)}: {self.problems[0].message}")
            raise LastcallError(f"--{key[0]}: {message}")
        self.upgrade = Upgrade(args, self.workspace, self._projects)
        if self.upgrade.before:
            self._projects = self.upgrade.projects
            moved = {path for each in self._projects for path in each.paths}
            self.paths = [path for path in self.paths if path in moved or (moved and not language_of(path))]
        if self.upgrade.options != self.workspace.options or self.upgrade.has_downloaded:
            self.workspace = Workspace(self.upgrade.options)
            self.configurations = {self.workspace.configuration(folder) for folder in folders or [Path.cwd()]}

    @property
    def projects(self) -> list[tuple[Path, Language]]:
        """One folder for each project among the files, and for each language in it."""
        return [(folder, language) for folder, language, _ in self._projects]

    @property
    def unchecked(self) -> list[Unchecked]:
        """What was asked for and not looked at, in the files as they were last checked."""
        found = [each for own in self._unchecked_in.values() for each in own]
        if self.upgrade.before:
            # The libraries that have not moved are not asked about.
            found = [each for each in found if each.kind not in _NOT_INSTALLED]
        return list(dict.fromkeys([*self.upgrade.unchecked, *self._left_out, *found]))

    def check(self, paths: Sequence[Path], detail: Detail = "grades") -> list[Report]:
        """Returns the reports that have findings."""
        found = {report.path: report for report in _reports(self.workspace, paths, detail)}
        for path, report in found.items():
            self.problems += report.problems
            self._warnings += report.warnings
            self.give_ups.update(report.give_ups)
            self._unchecked_in[path] = report.unchecked
        self.unread_files = {path for path, report in found.items() if report.problems and not report.items}
        found = {report.path: report for report in self._without_known([each for each in found.values() if each.items])}
        for document, finding in conflicts(self.workspace, self._projects):
            old = found.get(document.path) or Report(document.path, [], [], [])
            pairs = [*zip(old.items, old.uses, strict=True), (item_of(document, finding), use_of(document, finding))]
            pairs.sort(key=lambda pair: (pair[0].record.line, pair[0].record.column))
            found[document.path] = old._replace(items=[item for item, _ in pairs], uses=[use for _, use in pairs])
        self.reported_packs = {pack_name(item.record.rule) for report in found.values() for item in report.items}
        return [found[path] for path in sorted(found)]

    def is_new(self, file: Path, identity: Identity) -> bool:
        """False, with `--since`, for a finding that the old versions had too."""
        return identity not in self._known.get(file, ())

    def would_report(self, file: Path, code: str) -> bool:
        """Whether this run would have reported a finding of this rule in this file, had there been one."""
        if self.upgrade.before or file in self.unread_files or not any(map(file.is_relative_to, self._given)):
            return False
        gaps = {each.kind for each in self._unchecked_in.get(file, ())}
        package, language = pack_name(code), language_of(file)
        if gaps - _NOT_INSTALLED or any(each.subject == package for each in self.upgrade.unchecked):
            return False
        policy = Policy(self.workspace.options.settings.choices())
        if language and file.exists() and not self.rules.has(code):
            environment, folder = self.workspace.environment, file.parent
            if environment.missing(folder, language) or not self.workspace.has_libraries(folder):
                return False
            # The package is missing here, or else it is the project itself.
            if environment.installed(folder, package, language) is None:
                is_missing = gaps or environment.dependencies.is_declared(folder, package, language)
                return not is_missing and policy.with_own(package).selects(code)
        return policy.selects(code)

    def finish(self, status: int) -> int:
        """Print what went wrong, if anything did, and give the exit status."""
        sys.stdout.flush()
        problems = [*self.workspace.problems, *self.problems]
        print_problems([*self._warnings, *self.workspace.environment.warnings, *problems], self.workspace.files)
        for failure in self.upgrade.failures:
            print(f"lastcall: {one_line(failure.message)}", file=sys.stderr)
        return FAILED if problems or self.upgrade.failures else status

    def _without_known(self, found: list[Report]) -> list[Report]:
        if self.upgrade.before is None:
            return found
        paths = [report.path for report in found if report.path not in self._known]
        for report in _reports(Workspace(self.upgrade.before), paths, "findings"):
            self._known[report.path] = set(map(_identity, report.items))
        kept = []
        for report in found:
            new = [index for index, item in enumerate(report.items) if self.is_new(report.path, _identity(item))]
            if new:
                kept.append(report._replace(items=[report.items[i] for i in new], uses=[report.uses[i] for i in new]))
        return kept

    def _is_package(self, name: str) -> bool:
        return any(self.workspace.environment.depends_on(folder, name, language) for folder, language in self.projects)


def print_problems(problems: Sequence[Problem], files: Files) -> None:
    for problem in dict.fromkeys(problems):
        document = files.optional(problem.path) if problem.key or problem.line else None
        span = problem_span(problem, document)
        line = document.text.line_of(span.start) + 1 if document and span else problem.line
        text = f"lastcall: {shown_path(problem.path)}{f':{line}' if line else ''}: {problem.message}"
        print(printable(" ".join(text.splitlines())), file=sys.stderr)


def _identity(item: Item) -> Identity:
    return item.record.rule, item.record.symbol, item.record.status


def _reports(workspace: Workspace, paths: Sequence[Path], detail: Detail) -> Iterator[Report]:
    with progress_bar("Checking") as advance:
        for done, report in enumerate(reports(workspace, paths, detail), 1):
            advance(done, len(paths))
            yield report
