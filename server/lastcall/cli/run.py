"""What `check`, `fix` and `timeline` share: from the arguments to analysed files."""

import os
import sys
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from lastcall.analysis.policy import Policy
from lastcall.cli.batch import Report, reports
from lastcall.cli.main import FAILED
from lastcall.model import Language, LastcallError, Problem
from lastcall.packs.ruleset import RuleSet
from lastcall.project.files import Files
from lastcall.report.items import Detail
from lastcall.report.markdown import printable
from lastcall.report.problems import problem_span
from lastcall.report.records import pack_name, shown_path
from lastcall.report.words import counted as counted
from lastcall.syntax import DOCUMENT_TYPES
from lastcall.workspace.settings import Options, Settings, mistakes
from lastcall.workspace.workspace import Workspace

_PROGRESS_AFTER_SECONDS = 1.0
_NAMED_PATHS = 3
_PROJECT_FILES = ("package.json", "pyproject.toml", "plugin.toml", "requirements.txt", "setup.py", "lastcall.toml")


class Run:
    def __init__(self, args: Namespace) -> None:
        settings = Settings(select=args.select, ignore=args.ignore, host=dict(args.host), target=dict(args.target))
        options = options_of(args, settings)
        self.workspace = Workspace(options)
        self.today = self.workspace.options.today
        self.problems: list[Problem] = []
        given = [Path(os.path.abspath(path)) for path in args.paths or [Path()]]  # noqa: PTH100
        self._given = given
        self.name = ", ".join(path.name for path in given) if len(given) <= _NAMED_PATHS else Path.cwd().name
        # The arguments that make another command see the same findings.
        self.scope = _scope(args)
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
        self._warnings: list[Problem] = []
        for key, message in mistakes(settings, self.rules, self._is_package):
            raise LastcallError(f"--{key[0]}: {message}")
        for flag, path in (("--environment", args.environment), ("--target-environment", args.target_environment)):
            if path and not path.exists():
                raise LastcallError(f"{flag}: {shown_path(path)}: No such file or folder.")

    @cached_property
    def projects(self) -> list[tuple[Path, Language]]:
        """One folder for each project among the files, and for each language in it."""
        files = self.workspace.files
        languages = {(path.parent, _language_of(path)) for path in self.paths}
        found: dict[tuple[Path | None, Language], Path] = {}
        for folder, language in sorted((folder, language) for folder, language in languages if language):
            found.setdefault((files.nearest(folder, *_PROJECT_FILES), language), folder)
        return [(folder, language) for (_, language), folder in found.items()]

    def check(self, paths: Sequence[Path], detail: Detail = "grades") -> list[Report]:
        """The reports that have findings."""
        found = list(_with_progress(reports(self.workspace, paths, detail), len(paths)))
        self.problems += [problem for report in found for problem in report.problems]
        self.unread_files = {report.path for report in found if report.problems and not report.items}
        self.reported_packs = {pack_name(item.record.rule) for report in found for item in report.items}
        self._warnings += [warning for report in found for warning in report.warnings]
        return [report for report in found if report.items]

    def would_report(self, file: Path, code: str) -> bool:
        """Whether this run would have reported a finding of this rule in this file, had there been one."""
        if file in self.unread_files or not any(file.is_relative_to(path) for path in self._given):
            return False
        language = _language_of(file)
        is_notice = language is not None and file.exists() and not self.rules.has(code)
        if language and is_notice and self.workspace.environment.missing(file.parent, language):
            return False
        return Policy(self.workspace.options.settings.choices()).selects(code)

    def finish(self, status: int) -> int:
        """Print what went wrong, if anything did, and give the exit status."""
        sys.stdout.flush()
        problems = [*self.workspace.problems, *self.problems]
        print_problems([*self._warnings, *self.workspace.environment.warnings, *problems], self.workspace.files)
        return FAILED if problems else status

    def _is_package(self, name: str) -> bool:
        return any(self.workspace.environment.depends_on(folder, name, language) for folder, language in self.projects)


def options_of(args: Namespace, settings: Settings) -> Options:
    return Options(
        settings,
        fixed_day=args.today,
        environment=args.environment,
        uses_cache=not args.no_cache,
        target_environment=args.target_environment,
        offline=args.offline,
    )


def print_problems(problems: Sequence[Problem], files: Files) -> None:
    for problem in dict.fromkeys(problems):
        document = files.optional(problem.path) if problem.key or problem.line else None
        span = problem_span(problem, document)
        line = document.text.line_of(span.start) + 1 if document and span else problem.line
        text = f"lastcall: {shown_path(problem.path)}{f':{line}' if line else ''}: {problem.message}"
        print(printable(" ".join(text.splitlines())), file=sys.stderr)


def _language_of(path: Path) -> Language | None:
    return getattr(DOCUMENT_TYPES.get(path.suffix), "language", None)


def _scope(args: Namespace) -> list[str]:
    arguments = [str(path) for path in args.paths]
    for flag in ("select", "ignore"):
        if names := getattr(args, flag):
            arguments += [f"--{flag}", ",".join(names)]
    for flag in ("host", "target"):
        for name, version in getattr(args, flag):
            arguments += [f"--{flag}", f"{name}={version}"]
    if args.environment:
        arguments += ["--environment", shown_path(args.environment)]
    if args.target_environment:
        arguments += ["--target-environment", shown_path(args.target_environment)]
    return arguments


def _with_progress(pending: Iterator[Report], total: int) -> Iterator[Report]:
    started = time.monotonic()
    for done, report in enumerate(pending, 1):
        yield report
        if time.monotonic() - started > _PROGRESS_AFTER_SECONDS and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import track

            console = Console(stderr=True)
            yield from track(pending, "Checking", total=total, completed=done, transient=True, console=console)
