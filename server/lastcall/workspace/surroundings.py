"""What the folders around a document say about it: its project, its imports and its versions."""

from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, TypeVar, cast

from tree_sitter import Node

from lastcall.model import Evidence, Language, LastcallError
from lastcall.packs.rules import Pack
from lastcall.packs.ruleset import PackIndex
from lastcall.project.environment import PROJECT_MARKS, Environment
from lastcall.project.environment.python_modules import python_file
from lastcall.project.facts import Floor, Project, ProjectKind, Unread
from lastcall.project.memo import Memo
from lastcall.project.search import Needle, Search
from lastcall.project.stamps import LAYOUT
from lastcall.syntax import CODE_TYPES
from lastcall.syntax.document import Document
from lastcall.syntax.manifest.base import Manifest
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Import, Instance, Member, Plain, Term
from lastcall.workspace.jedi_client import JediClient, Question, question_about
from lastcall.workspace.packs import DeferredPack
from lastcall.workspace.plugins import plugin_root
from lastcall.workspace.settings import ProjectSettings
from lastcall.workspace.targets import Targets
from lastcall.workspace.versions import PackVersions
from lastcall.workspace.vocabulary import MAX_FILES, Vocabulary

_BUILD_FOLDERS = frozenset({"build", "dist", "lib", "out", "src"})
T = TypeVar("T")


class Services(NamedTuple):
    """What the surroundings of all documents share."""

    environment: Environment
    targets: Targets
    jedi: JediClient
    vocabulary: Vocabulary
    answers: Memo[Any]


class Surroundings:
    """The engine's `Project`, for one document.

    It is the analysis's only way to the project's other code, so `reads` is all of that code that a result rests on.
    """

    def __init__(
        self, services: Services, document: Document, settings: ProjectSettings, root_of: Callable[[Pack], Path | None]
    ) -> None:
        self._services = services
        self._environment = services.environment
        self._files = services.environment.files
        self._path = document.path
        self._folder = document.path.parent
        self._settings = settings
        self._versions: dict[Pack, PackVersions] = {}
        self._root_of = root_of
        self._words: dict[tuple[Source, PackIndex], frozenset[str] | None] = {}
        self.reads = self._files.stamps([str(document.path)])
        self._packages: dict[Pack, tuple[str, Path | None]] = {}
        self._entries: dict[Pack, list[Path | None]] = {}
        # What jedi was asked, or could be, on the way to this analysis.
        self.questions: dict[Question, None] = {}
        self._modules: dict[tuple[Path, str], Path | Unread] = {}
        # Each file is read once, so that all edits to it are made for the same text.
        self.consulted: dict[Path, Document | None] = {document.path: document}

    def applies(self, pack: Pack) -> bool:
        """False if the pack's rules cannot be about this document, and so need not be loaded."""
        if isinstance(pack, DeferredPack) and not self._may_use(pack):
            return False
        # A pack for a migration is silent until the project reaches that version, or takes it as its target.
        migration = pack.spec.migration
        current = self.versions(pack).current if migration else None
        return not (migration and current) or current.cap.admits(migration, pack.language)

    def _may_use(self, pack: DeferredPack) -> bool:
        document = self.consulted[self._path]
        if not isinstance(document, Source) or document.language != pack.language:
            return False
        # A file of settings, or one that only uses the project's own modules, need not name the package.
        versions = self.versions(pack)
        return pack.may_concern(document) or (versions.target is not None if pack.is_runtime else versions.is_used)

    def is_excluded(self, path: Path) -> bool:
        settings_file = self._settings.path
        return settings_file is not None and path.is_relative_to(settings_file.parent) and self._settings.excludes(path)

    def kind(self, pack: Pack) -> ProjectKind:
        if not pack.spec.marker or self._root_of(pack):
            return "plugin"
        marks = PROJECT_MARKS | {marker.file for marker in pack.spec.marker}
        in_project = any(marks & self._files.disk.names(folder) for folder in self._files.folders(self._folder))
        is_installed = not {"node_modules", "site-packages"}.isdisjoint(self._folder.parts)
        return "unrelated" if in_project or is_installed else "loose"

    def is_entry(self, pack: Pack, source: Source) -> Evidence | None:
        root = self._root_of(pack)
        if root is None or not source.path.is_relative_to(root):
            return "likely"
        names = self._entry_names(pack)
        own = _unbuilt(source.path.relative_to(root).as_posix())
        if not names:
            return "proven" if len(own) == 1 else "likely"
        # An entry may name a folder, and mean its index.
        spellings = (own, own[:-1]) if own[-1] == "index" else (own,)
        return "proven" if any(_unbuilt(name) in spellings for name in names) else None

    def versions(self, pack: Pack) -> PackVersions:
        if pack not in self._versions:
            layers = self._services.targets.layers(self._folder, pack.language, self._settings.settings)
            self._versions[pack] = PackVersions(
                self._environment, self._folder, pack, layers, script=self.consulted[self._path]
            )
        return self._versions[pack]

    def depends_on(self, name: str, language: Language) -> bool:
        return self._environment.depends_on(self._folder, name, language)

    def floor(self, pack: Pack) -> Floor | None:
        return self.versions(pack).floor

    def installed(self, pack: Pack) -> Manifest | None:
        name = pack.spec.host.package if pack.spec.host else None
        package = self._environment.installed(self._folder, name, "typescript") if name else None
        return self._files.manifest(package.root / "package.json") if package else None

    def manifest(self, pack: Pack, name: str) -> Manifest | None:
        root = self._root_of(pack)
        path = root / name if root else self._files.nearest(self._folder, name)
        if path and path not in self.consulted:
            self.consulted[path] = self._files.manifest(path)
        document = self.consulted[path] if path else None
        return document if isinstance(document, Manifest) else None

    def module(self, importer: Source, specifier: str) -> Source | Unread:
        key = (importer.path, specifier)
        if key not in self._modules:
            self._modules[key] = self._environment.module(importer.path, specifier, importer.language)
        found = self._modules[key]
        return (self._source(found) or Unread.OWN) if isinstance(found, Path) else found

    def words_around(self, source: Source, index: PackIndex) -> frozenset[str] | None:
        if (source, index) not in self._words:
            paths = self._services.vocabulary.reached(self, index, source)
            self.reads |= self._files.stamps(map(str, paths))
            words = None
            if len(paths) <= MAX_FILES:
                # The file's own package is part of every relative import.
                words = self._services.vocabulary.words(paths - {source.path}, index).union(source.path.parts)
            self._words[source, index] = words
        return self._words[source, index]

    def packaged(self, pack: Pack, module: str) -> Source | None:
        package, root = self._package(pack)[0], self._root_of(pack)
        if not (root and package and f"{module}.".startswith(f"{package}.")):
            return None
        path = python_file(self._files, root, module.removeprefix(package).split("."))
        return self._source(path) if path else None

    def entries(self, pack: Pack) -> list[Source]:
        if pack not in self._entries:
            self._entries[pack] = [self._package(pack)[1]] if pack.language == "python" else self._script_entries(pack)
        return [source for path in self._entries[pack] if path and (source := self._source(path))]

    def inferred(self, pack: Pack, source: Source, definition: Node, parameter: str) -> list[tuple[Source, Term]]:
        root = self._root_of(pack) if pack.language == "python" else None
        question = question_about(root, source, definition, parameter) if root else None
        if question is None:
            return []
        self.questions[question] = None
        self._note_read(Search(Path(question.root), "python").name)
        found: list[tuple[Source, Term]] = []
        for kind in self._services.jedi.answer(question):
            owner = self._source(Path(kind.path)) if kind.path else None
            if owner:
                found.append((owner, owner.export(kind.name) or Plain.UNKNOWN))
            else:
                found.append(
                    (source, Instance(Member(Import(kind.module), kind.name)) if kind.module else Plain.UNKNOWN)
                )
        return found

    def possible_importers(self, pack: Pack, module: Source) -> list[Source]:
        if not self._folder.is_absolute():
            return []
        environment, plugin = self._environment, self._root_of(pack)
        root = environment.workspace_root(plugin) if plugin else environment.project_root(self._folder)
        self._note_read(Search(root, module.language).name)
        paths = environment.importers(root, module.path, module.language)
        return [source for path in paths if (source := self._source(path))]

    def paths_with(self, language: Language, *needles: Needle) -> Iterator[Path]:
        if self._folder.is_absolute():
            search = Search(self._environment.project_root(self._folder), language, needles)
            self._note_read(search.name)
            for path in self._files.found(search):
                self._note_read(str(path))
                yield path

    def sources_with(self, language: Language, *needles: Needle) -> Iterator[Source]:
        return map(self.source, self.paths_with(language, *needles))

    def source(self, path: Path) -> Source:
        if self.consulted.get(path) is None:
            self._note_read(str(path))
            self.consulted[path] = self._opened(path)
        return cast(Source, self.consulted[path])

    def answer(self, pack: Pack, path: Path, question: str, compute: Callable[[Source, Project], T]) -> T:
        answers, key = (
            self._services.answers,
            f"{question} {pack.name} {path} {self._root_of(pack)} {self._settings.path}",
        )
        if answers.current(key, self._files) is None:
            source = self._opened(path)
            around = Surroundings(self._services, source, self._settings, self._root_of)
            answers.keep(key, compute(source, around), around.reads | self._files.stamps([LAYOUT]))
        self.reads |= answers.reads(key)
        return cast(T, answers.last(key))

    def sources(self, pack: Pack) -> Iterator[Source]:
        root = self._root_of(pack)
        paths = set(self.consulted)
        if root is not None:
            search = Search(root, pack.language)
            self._note_read(search.name)
            paths = {*self._files.found(search), *(path for path in paths if path.is_relative_to(root))}
        for path in sorted(paths):
            kind = CODE_TYPES.get(path.suffix)
            if getattr(kind, "language", pack.language if path in self.consulted else None) != pack.language:
                continue
            if (root is None or plugin_root(self._files, path.parent, pack) == root) and (source := self._source(path)):
                yield source

    def _entry_names(self, pack: Pack) -> list[str]:
        declared = pack.spec.entries
        manifest = self.manifest(pack, declared.file) if declared else None
        lists = [manifest.get(key) for key in declared.keys] if manifest and declared else []
        return [entry.text for found in lists if found for entry in found.values or [found] if entry.text]

    def _script_entries(self, pack: Pack) -> list[Path | None]:
        """For a built document the built entries, and for any other their sources."""
        root = self._root_of(pack)
        if root is None or pack.spec.entries is None:
            return []
        found = []
        for name in self._entry_names(pack) or ["index"]:
            unbuilt = "/".join(_unbuilt(name))
            spellings = [name, unbuilt, f"src/{unbuilt}"]
            top = next(iter(PurePosixPath(name).parts), "")
            if top in _BUILD_FOLDERS - {"src"} and not self._path.is_relative_to(root / top):
                spellings.remove(name)
            modules = (self._environment.module(root / "index.ts", f"./{each}", "typescript") for each in spellings)
            found.append(next((module for module in modules if isinstance(module, Path)), None))
        return list(dict.fromkeys(found))

    def _package(self, pack: Pack) -> tuple[str, Path | None]:
        """For a Python entry such as `host.plugins.acme.main:Acme`: the plugin folder's dotted name, and the file."""
        if pack not in self._packages:
            self._packages[pack] = self._entry_package(pack)
        return self._packages[pack]

    def _entry_package(self, pack: Pack) -> tuple[str, Path | None]:
        root, declared = self._root_of(pack), pack.spec.entries
        if not (root and declared and declared.keys and pack.language == "python"):
            return "", None
        manifest = self.manifest(pack, declared.file)
        entry = manifest.get(declared.keys[0]) if manifest else None
        if entry is None:
            return "", None
        names = (entry.text or "").partition(":")[0].split(".")
        for cut in range(len(names) + 1):
            if path := python_file(self._files, root, names[cut:]):
                package = ".".join(names[:cut])
                # A plugin under the host's top package must not claim the SDK's modules too.
                is_shared = any(f"{module}.".startswith(f"{package}.") for module in pack.spec.modules)
                return "" if is_shared else package, path
        return "", None

    def _source(self, path: Path) -> Source | None:
        if path not in self.consulted:
            self.consulted[path] = self._files.optional(path)
            self._note_read(str(path))
        document = self.consulted[path]
        return document if isinstance(document, Source) else None

    def _opened(self, path: Path) -> Source:
        try:
            return cast(Source, self._files.document(path))
        except LastcallError as error:
            raise LastcallError(f"`{path.name}` may depend on this code, and cannot be read. {error}") from error

    def _note_read(self, name: str) -> None:
        if name not in self.reads:
            self.reads[name] = self._files.stamp(name)


def _unbuilt(path: str) -> tuple[str, ...]:
    """`dist/index.js` and `src/index.ts` are the same entry."""
    *folders, name = PurePosixPath(path).parts or ("index",)
    return (*(folder for folder in folders if folder not in _BUILD_FOLDERS), PurePosixPath(name).stem)
