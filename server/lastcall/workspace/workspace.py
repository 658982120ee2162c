"""Joins the files, the settings and the packs, and hands a document to the engine."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lastcall.analysis.findings import Analysis, packs_about
from lastcall.deprecations.notices.known import LibraryUse
from lastcall.model import LastcallError, Problem
from lastcall.packs.rules import Pack
from lastcall.packs.ruleset import PackIndex, RuleSet, index_of
from lastcall.project.environment import Environment, describes_project
from lastcall.project.files import Files
from lastcall.project.walk import walk
from lastcall.sdks import FUNCTIONS
from lastcall.semantic.resolver import Resolver
from lastcall.semantic.tracing import Tracing
from lastcall.syntax import CODE_TYPES
from lastcall.syntax.document import Document
from lastcall.syntax.inert_edits import is_inert
from lastcall.syntax.source import Source
from lastcall.text import Difference
from lastcall.workspace.configurations import Configuration, Configurations
from lastcall.workspace.jedi_client import JediClient
from lastcall.workspace.libraries import Libraries
from lastcall.workspace.packs import built_in_packs
from lastcall.workspace.results import Inputs
from lastcall.workspace.settings import Options
from lastcall.workspace.surroundings import Surroundings
from lastcall.workspace.versions import PackVersions
from lastcall.workspace.vocabulary import Vocabulary


class _Latest(NamedTuple):
    analysis: Analysis
    project: Surroundings
    tracing: Tracing
    library_uses: list[LibraryUse]


class Workspace:
    def __init__(self, options: Options, files: Files | None = None, packs: Iterable[Pack] | None = None) -> None:
        self.options = options
        self.files = files or Files()
        self.environment = Environment(self.files, options.environment_for)
        self._built_in = RuleSet(built_in_packs() if packs is None else packs)
        self._configurations = Configurations(self.environment, options, self._built_in)
        self._jedi = JediClient()
        self._libraries = Libraries(options, self.files)
        # The last analysis of each open document and of one other, with the files that it looked at.
        self._latest: dict[Path, _Latest] = {}
        self._vocabulary = Vocabulary(self.environment)
        # Those of `_latest` whose other files have not changed since.
        self._warm: set[Path] = set()
        self._watched: set[Path] = set()

    @property
    def problems(self) -> list[Problem]:
        return self._configurations.problems

    def fork(self) -> "Workspace":
        """A copy whose documents can be changed without effect on this one."""
        copy = Workspace(self.options, self.files.fork())
        copy._built_in, copy._configurations = self._built_in, self._configurations.fork(copy.environment)
        copy._jedi = self._jedi
        copy._libraries = Libraries(self.options, copy.files, self._libraries)
        return copy

    def set_options(self, options: Options) -> None:
        self.options = options
        self.environment = Environment(self.files, options.environment_for)
        self._libraries = Libraries(options, self.files)
        self._forget()

    def put(self, document: Document) -> None:
        """Let `document` stand in for the file on disk."""
        if not self.files.exists(document.path):
            # An import of it may have led nowhere until now.
            self._forget_code()
        self.files.buffers[document.path] = document
        self._warm &= {document.path}
        self._vocabulary.forget(document.path)
        self._libraries.note_change(document.path)
        self.environment.note_change(document.path)
        if describes_project(document.path):
            self._forget()

    def close(self, path: Path) -> None:
        self.files.buffers.pop(path, None)
        self._latest.pop(path, None)
        self._libraries.close(path)
        self._forget_code()
        self.environment.note_change(path)
        if describes_project(path):
            self._forget()

    def refresh(self) -> bool:
        """Catch up with the disk, and say whether anything that was read has changed."""
        changed = self.files.disk.refresh()
        if changed:
            self._forget_code()
        self.environment.refresh(changed)
        if any(map(describes_project, changed)):
            self._forget()
        return any([changed, self._libraries.refresh(), self._jedi.refresh([*self.files.buffers, *changed])])

    def depends_on(self, path: Path, changed: Path) -> bool:
        """Whether a change to one file can change the findings in another."""
        if describes_project(changed):
            return True
        if (latest := self._latest.get(path)) is None:
            return False
        if latest.project.has_searched or changed in latest.project.consulted:
            return True
        return latest.tracing.has_reached(changed) or changed in self._libraries.project_files_behind(path)

    def inputs(self, path: Path) -> Inputs:
        """What the last analysis of a file, and the fixes worked out for it, rest on."""
        latest, behind = self._latest.get(path), {path}
        if latest:
            behind |= {*latest.project.consulted, *latest.tracing.reached_paths}
            behind |= self._libraries.project_files_behind(path)
        has_searched = latest is not None and (latest.project.has_searched or bool(latest.project.questions))
        if has_searched:
            self._watch(self.environment.project_root(path.parent))
        code, shared = self._libraries.new_stamps()
        stamps = self.files.disk.new_stamps() | {str(each): self.files.stamp(str(each)) for each in self.files.buffers}
        for name, stamp in stamps.items():
            is_shared = name.endswith(os.sep) or describes_project(Path(name))
            (shared if is_shared else code)[name] = stamp
        return Inputs(None if has_searched else sorted(map(str, behind)), code, shared)

    def _watch(self, root: Path) -> None:
        """A search reads the files under a folder without the disk's knowledge."""
        if root not in self._watched:
            self._watched.add(root)
            for path in walk(root, []):
                self.files.disk.names(path.parent)
                if path.suffix in CODE_TYPES or path.name == ".gitignore":
                    self.files.disk.note_read(path)

    def analyse(self, path: Path, *, reads_libraries: bool = False) -> Analysis | None:
        """None for a file that is not Lastcall's business. Raises if the file cannot be read.

        Without `reads_libraries`, it takes what the last reading found, and never waits.
        """
        configuration = self.configuration(path.parent)
        if path not in self.files.buffers and not configuration.has_rules_for(path):
            return None
        document = None if configuration.settings.excludes(path) else self.files.document(path)
        if document is None:
            return None
        if path in self._warm and path in self._latest:
            _, project, tracing, _ = self._latest[path]
            project.consulted[path] = document
        else:
            root_of = partial(self._configurations.plugin_root, path.parent)
            project = Surroundings(
                self.environment, document, configuration.settings, self.options, root_of, self._jedi
            )
            tracing = Tracing(path, project, self._vocabulary)
        if path in self.files.buffers:
            self._warm.add(path)
        uses = []
        if isinstance(document, Source) and self.has_libraries(path.parent):
            if reads_libraries:
                self._libraries.read(document, self._indexes(document, project), self._vocabulary)
            uses = self._libraries.uses(document)
        rules, policy = configuration.rules, configuration.policy
        analysis = Analysis(document, rules, FUNCTIONS, tracing, policy, self.options.today, uses)
        self._latest = {other: last for other, last in self._latest.items() if other in self.files.buffers}
        self._latest[path] = _Latest(analysis, project, tracing, uses)
        return analysis

    def inert_difference(self, analysis: Analysis) -> Difference | None:
        """How the open document differs from the one analysed, if that can do no more than move the findings."""
        before = analysis.document
        after, latest = self.files.buffers.get(before.path), self._latest.get(before.path)
        if latest is None or latest.analysis is not analysis or before.path not in self._warm or analysis.problems:
            return None
        if not (isinstance(before, Source) and isinstance(after, Source)) or type(before) is not type(after):
            return None
        difference = before.text.difference(after.text)
        if any(use.extent.touches(difference.old) for use in latest.library_uses):
            return None
        try:
            return difference if is_inert(before, after, difference) else None
        except LastcallError:
            return None

    def settled(self, path: Path) -> Analysis | None:
        """`analyse`, after waiting for all the slow work."""
        analysis = self.analyse(path, reads_libraries=True)
        while (job := self.background_job(path)) and job():
            analysis = self.analyse(path)
        return analysis

    def background_job(self, path: Path) -> Callable[[], bool] | None:
        """Slow work that may add to a document's last findings, or None if there is none.

        The job may run on any thread. When it returns True, the document is worth analysing again.
        """
        if path not in self._latest:
            return None
        analysis, project, _, shown = self._latest[path]
        jobs = [self._jedi_job(analysis, project)]
        if isinstance(analysis.document, Source) and self.has_libraries(path.parent):
            indexes = self._indexes(analysis.document, project)
            jobs.append(self._libraries.job(analysis.document, indexes, self._vocabulary, shown))
        due = [job for job in jobs if job]
        return (lambda: any([job() for job in due])) if due else None  # noqa: C419

    def has_libraries(self, folder: Path) -> bool:
        """Whether the settings let libraries be read for this folder."""
        chosen = self.options.settings.libraries
        return self.configuration(folder).settings.settings.libraries is not False if chosen is None else chosen

    def _indexes(self, source: Source, project: Surroundings) -> list[PackIndex]:
        packs = packs_about(source, self.configuration(source.path.parent).rules, project)
        return [index_of(pack) for pack in packs]

    def _jedi_job(self, analysis: Analysis, project: Surroundings) -> Callable[[], bool] | None:
        if not project.questions:
            return None
        met, project.questions = project.questions, {}
        # Most unknown values have nothing to do with the SDK. Only those behind a guess are worth asking about.
        for match in (finding.match for finding in analysis.findings if finding.evidence == "likely"):
            if match and match.code:
                Resolver(match.context.index, project, match.source).value(match.source, match.code.term)
        wanted, project.questions = project.questions, met
        ask = self._jedi.job([*wanted, *filter(self._jedi.answer, met)])
        return partial(self._ask, ask) if ask else None

    def _ask(self, ask: Callable[[], bool]) -> bool:
        has_news = ask()
        if has_news:
            self._warm.clear()
        return has_news

    def shut_down(self) -> None:
        """End any child process."""
        self._jedi.shut_down()

    def discover(self, paths: Iterable[Path], problems: list[Problem]) -> list[Path]:
        """The files to check among and under `paths`, in a stable order."""
        return self._configurations.discover(paths, problems)

    def configuration(self, folder: Path) -> Configuration:
        return self._configurations.of(folder)

    def versions(self, folder: Path, pack: Pack) -> PackVersions:
        layers = [self.configuration(folder).settings.settings, self.options.settings]
        return PackVersions(self.environment, folder, pack, layers)

    def _forget_code(self) -> None:
        self._warm.clear()
        self._vocabulary = Vocabulary(self.environment)
        self._libraries.start_over()

    def _forget(self) -> None:
        self._forget_code()
        self._configurations = Configurations(self.environment, self.options, self._built_in)


class SettledFork:
    """A copy of a workspace for fixing. It waits for all the evidence, as `check` does."""

    def __init__(self, workspace: Workspace) -> None:
        self._copy = workspace.fork()

    def analyse(self, path: Path) -> Analysis | None:
        return readable(self._copy, path, [])

    def put(self, document: Document) -> None:
        self._copy.put(document)


def readable(workspace: Workspace, path: Path, problems: list[Problem]) -> Analysis | None:
    """Analyse a file, with all that can be proved about it. Note whatever went wrong instead of raising it."""
    try:
        analysis = workspace.settled(path)
    except LastcallError as error:
        problems.append(Problem(path, f"Not checked. {error}"))
        return None
    problems += analysis.problems if analysis else []
    return analysis
