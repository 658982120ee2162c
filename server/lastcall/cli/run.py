"""What `check`, `fix` and `timeline` share: from the arguments to analysed files."""

import os
import sys
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from lastcall.cli.batch import Report, reports
from lastcall.cli.main import FAILED
from lastcall.languages import DOCUMENT_TYPES
from lastcall.model import LastcallError, Problem
from lastcall.packs.ruleset import RuleSet
from lastcall.report.markdown import printable
from lastcall.report.problems import problem_span
from lastcall.report.records import shown_path
from lastcall.workspace.files import Files
from lastcall.workspace.settings import Options, Settings, mistakes
from lastcall.workspace.workspace import Workspace

_PROGRESS_AFTER_SECONDS = 1.0


class Run:
    def __init__(self, args: Namespace) -> None:
        settings = Settings(select=args.select, ignore=args.ignore, host=dict(args.host), target=dict(args.target))
        options = Options(settings, fixed_day=args.today, environment=args.environment, uses_cache=not args.no_cache)
        self.workspace = Workspace(options)
        self.today = self.workspace.options.today
        self.problems: list[Problem] = []
        given = [Path(os.path.abspath(path)) for path in args.paths or [Path()]]  # noqa: PTH100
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
        self.rules = RuleSet({pack.name: pack for c in self.configurations for pack in c.rules.packs}.values())
        for key, message in mistakes(settings, self.rules):
            raise LastcallError(f"--{key[0]}: {message}")

    def check(self, paths: Sequence[Path]) -> list[Report]:
        """The reports that have findings."""
        found = list(_with_progress(reports(self.workspace, paths), len(paths)))
        self.problems += [problem for report in found for problem in report.problems]
        return [report for report in found if report.records]

    def finish(self, status: int) -> int:
        """Print what went wrong, if anything did, and give the exit status."""
        sys.stdout.flush()
        problems = [*self.workspace.problems, *self.problems]
        print_problems(problems, self.workspace.files)
        return FAILED if problems else status


def print_problems(problems: Sequence[Problem], files: Files) -> None:
    for problem in dict.fromkeys(problems):
        document = files.optional(problem.path) if problem.key or problem.line else None
        span = problem_span(problem, document)
        line = f":{document.text.line_of(span.start) + 1}" if document and span else ""
        text = f"lastcall: {shown_path(problem.path)}{line}: {problem.message}"
        print(printable(" ".join(text.splitlines())), file=sys.stderr)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def _with_progress(pending: Iterator[Report], total: int) -> Iterator[Report]:
    started = time.monotonic()
    for done, report in enumerate(pending, 1):
        yield report
        if time.monotonic() - started > _PROGRESS_AFTER_SECONDS and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import track

            console = Console(stderr=True)
            yield from track(pending, "Checking", total=total, completed=done, transient=True, console=console)
