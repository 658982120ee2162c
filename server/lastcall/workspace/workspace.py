"""Joins the files, the settings and the packs, and hands a document to the engine."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from lastcall.analysis.findings import Analysis, packs_about
from lastcall.deprecations.notices.known import KnownUses
from lastcall.interruptions import checkpoint
from lastcall.model import LastcallError, Problem, Unchecked
from lastcall.packs.rules import Pack
from lastcall.packs.ruleset import PackIndex, RuleSet, index_of
from lastcall.project.environment import describes_project
from lastcall.project.environment.uninstalled import unchecked_imports
from lastcall.project.files import Files
from lastcall.project.memo import Memo
from lastcall.project.search import is_search, search_named
from lastcall.project.stamps import END_OF, LAYOUT, Stamps, tree_name
from lastcall.sdks import FUNCTIONS
from lastcall.semantic.resolver import Resolver
from lastcall.syntax.document import Document
from lastcall.syntax.source import Source
from lastcall.workspace.configurations import Configuration, Configurations
from lastcall.workspace.jedi_client import JediClient
from lastcall.workspace.libraries import Libraries
from lastcall.workspace.packs import built_in_packs
from lastcall.workspace.results import Inputs
from lastcall.workspace.settings import Options
from lastcall.workspace.surroundings import Services, Surroundings
from lastcall.workspace.targets import Targets, current_environment
from lastcall.workspace.versions import PackVersions
from lastcall.workspace.vocabulary import FileWords, Survey, Vocabulary


class _Latest(NamedTuple):
    analysis: Analysis
    project: Surroundings
    library_uses: KnownUses


class Workspace:
    def __init__(self, options: Options, files: Files | None = None, packs: Iterable[Pack] | None = None) -> None:
        self.files = files or Files()
        self._built_in = RuleSet(built_in_packs() if packs is None else packs)
        self._jedi = JediClient()
        self._targets: Memo[Targets] = Memo()
        self._words: Memo[FileWords] = Memo()
        self._answers: Memo[Any] = Memo()
        # The last analysis of each open document, and of one other.
        self._latest: dict[Path, _Latest] = {}
        # The files that some result has among its reads. Whatever else is read is part of the layout.
        self._own_code: set[str] = set()
        self._searched_roots: set[Path] = set()
        self._take(options)

    @property
    def problems(self) -> list[Problem]:
        return self._configurations.problems

    @property
    def unchecked(self) -> list[Unchecked]:
        """What `discover` left out. Each analysis has a list of its own."""
        return list(self._configurations.unchecked.values())

    @property
    def targets(self) -> Targets:
        known = self._targets.current("", self.files)
        return known or self._targets.keep("", Targets(self.environment, self.options), self.files.stamps([LAYOUT]))

    def fork(self) -> "Workspace":
        """A copy whose documents can be changed without effect on this one."""
        copy = Workspace(self.options, self.files.fork(), ())
        copy._built_in, copy._configurations = self._built_in, self._configurations.fork(copy.environment)
        copy._jedi, copy._words, copy._answers = (
            self._jedi,
            Memo(dict(self._words.kept)),
            Memo(dict(self._answers.kept)),
        )
        copy._libraries = self._libraries.fork(copy.files)
        return copy

    def set_options(self, options: Options) -> None:
        self.files.note_layout_change()
        self._take(options)

    def put(self, document: Document) -> None:
        """Let `document` stand in for the file on disk."""
        was_there = self.files.exists(document.path)
        self.files.buffers[document.path] = document
        self._note_buffer(document.path, adds_or_removes=not was_there)

    def close(self, path: Path) -> None:
        self.files.buffers.pop(path, None)
        self._latest.pop(path, None)
        self._libraries.close(path)
        self._note_buffer(path, adds_or_removes=not self.files.exists(path))

    def refresh(self) -> bool:
        """Catch up with the disk, and say whether anything that was read has changed."""
        changed = self.files.disk.refresh()
        self.environment.refresh(changed)
        if changed - self.files.buffers.keys():
            self.files.note_layout_change()
        if any(map(describes_project, changed)):
            self._configurations = Configurations(self.environment, self.options, self._built_in)
        reads = (self._reads(path).items() for path in self._latest)
        return bool(changed) or any(
            is_search(name) and self.files.stamp(name) != stamp for each in reads for name, stamp in each
        )

    def is_affected_by(self, path: Path, changed: Path) -> bool:
        """Whether a change to one file can change the findings in another."""
        reads = self._reads(path)
        return describes_project(changed) or str(changed) in reads or any(map(is_search, reads))

    def inputs(self, path: Path) -> Inputs:
        """What the last analysis of a file, and the fixes worked out for it, rest on."""
        reads = self._reads(path) or self.files.stamps([str(path)])
        reads.pop(LAYOUT, None)
        if path in self._latest:
            reads |= self.files.stamps(f"{END_OF}{day}" for day in self._latest[path].analysis.last_days)
        roots = {search_named(name).root for name in reads if is_search(name)} - self._searched_roots
        self._searched_roots |= roots
        self._own_code.update(reads, (str(each) for root in roots for each in self.files.disk.tree(root).files()))
        read = self.files.disk.take_newly_read()
        layout = (name for name in read if name not in self._own_code or describes_project(Path(name)))
        return Inputs(reads, self.files.stamps([*layout, *map(tree_name, roots)]))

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
        root_of = partial(self._configurations.plugin_root, path.parent)
        services = Services(self.environment, self.targets, self._jedi, self._vocabulary, self._answers)
        project = Surroundings(services, document, configuration.settings, root_of)
        uses = KnownUses(document.text, [])
        missing: list[Unchecked] = []
        if isinstance(document, Source) and self.has_libraries(path.parent):
            if reads_libraries:
                self._libraries.read(document, self._indexes(document, project), partial(self._survey, document))
            uses = self._libraries.uses(document)
            checkpoint()
            missing += unchecked_imports(self.environment, document, _supplied_by_hosts(configuration.rules))
        checkpoint()
        rules, policy = configuration.rules, configuration.policy
        analysis = Analysis(document, rules, FUNCTIONS, project, policy, self.options.today, uses.uses)
        analysis.unchecked += [*missing, *uses.unchecked]
        self._latest = {other: last for other, last in self._latest.items() if other in self.files.buffers}
        self._latest[path] = _Latest(analysis, project, uses)
        return analysis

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
        analysis, project, shown = self._latest[path]
        jobs = [self._jedi_job(analysis, project)]
        if isinstance(analysis.document, Source) and self.has_libraries(path.parent):
            indexes = self._indexes(analysis.document, project)
            jobs.append(
                self._libraries.job(analysis.document, indexes, partial(self._survey, analysis.document), shown)
            )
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
                Resolver(match.context.index, project).value(match.source, match.code.term)
        wanted, project.questions = project.questions, met
        return self._jedi.job([*wanted, *filter(self._jedi.answer, met)], self.files)

    def shut_down(self) -> None:
        """End any child process."""
        self._jedi.shut_down()

    def discover(self, paths: Iterable[Path], problems: list[Problem]) -> list[Path]:
        """The files to check among and under `paths`, in a stable order."""
        return self._configurations.discover(paths, problems)

    def configuration(self, folder: Path) -> Configuration:
        return self._configurations.of(folder)

    def versions(self, folder: Path, pack: Pack) -> PackVersions:
        layers = self.targets.layers(folder, pack.language, self.configuration(folder).settings.settings)
        return PackVersions(self.environment, folder, pack, layers)

    def _take(self, options: Options) -> None:
        self.options = options
        self.files.today = options.today.isoformat()
        self.environment = current_environment(self.files, options)
        self._configurations = Configurations(self.environment, options, self._built_in)
        self._libraries = Libraries(options, self.files)

    @property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.environment, self._words)

    def _survey(self, source: Source) -> Survey:
        target = self.targets.of(source.path.parent, source.language)
        return self._vocabulary.survey(source, [self.environment, target.environment] if target else [self.environment])

    def _note_buffer(self, path: Path, *, adds_or_removes: bool) -> None:
        self.environment.note_change(path)
        if adds_or_removes or describes_project(path):
            self.files.note_layout_change()
        if describes_project(path):
            self._configurations = Configurations(self.environment, self.options, self._built_in)

    def _reads(self, path: Path) -> Stamps:
        latest = self._latest.get(path)
        return latest.project.reads | self._libraries.reads(path) if latest else {}


def _supplied_by_hosts(rules: RuleSet) -> list[str]:
    """The modules that a plugin gets from its host, and that a pack knows with nothing installed."""
    hosted = [pack.spec for pack in rules.packs if pack.spec.marker or pack.spec.host]
    packages = [spec.host.package for spec in hosted if spec.host and spec.host.package]
    return packages + [module.partition(".")[0] for spec in hosted for module in spec.modules]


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
    if analysis:
        problems += analysis.problems
    return analysis
