"""Gets a release onto the disk. Only the command line and the server call this, and only on the user's word."""

import hashlib
import re
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from lastcall.model import Language, LastcallError, Unchecked
from lastcall.project.cache import digest
from lastcall.project.environment import Environment, Package
from lastcall.project.environment.dependencies import package_key
from lastcall.project.files import Files
from lastcall.versions import is_older
from lastcall.workspace.settings import Options
from lastcall.workspace.targets import Requested, Targets, current_environment
from lastcall.workspace.upgrades.index_settings import PythonIndexes, npm_settings, python_indexes
from lastcall.workspace.upgrades.metadata import admits, needs_of, types_package
from lastcall.workspace.upgrades.origins import OriginCheck
from lastcall.workspace.upgrades.shelving import Receipt, receipt_of, shelve, staging, write_whole
from lastcall.workspace.upgrades.store import (
    LATEST,
    LeftOutError,
    NotPublishedError,
    OfflineError,
    ReleaseStore,
    is_same,
)

if TYPE_CHECKING:
    from lastcall.workspace.upgrades.http import Progress
    from lastcall.workspace.upgrades.indexes import Index, Published

# What a release brings along is read only for the names that it passes on, so less is spent on it.
_MAX_BROUGHT = 40
_MAX_BROUGHT_BYTES = 64 << 20


class Fetched(NamedTuple):
    release: Package
    # Sentences for the summary.
    notes: list[str]
    # What the release needs, and could not be got.
    unchecked: list[Unchecked]


class Downloads:
    """Any thread may call. Every method raises a `LastcallError` whose message gives the cause, and not the package."""

    def __init__(self, options: Options, index_urls: Sequence[str] = (), registry: str | None = None) -> None:
        self._options = options
        self._index_urls = index_urls
        self._registry = registry
        self._turn = threading.RLock()
        self._indexes: dict[Language, Index] = {}
        self._listings: dict[tuple[str, Language, str | None], list[Published]] = {}
        self._receipts: dict[Package, Receipt] = {}
        self._is_cancelled = False
        # Only used while `_turn` is held.
        self._environment = Environment(Files(), options.environment_for)
        self._origins = OriginCheck(self._environment)

    def versions(self, folder: Path, name: str, language: Language) -> list[str]:
        """Returns the published versions, newest first, without those that are yanked."""
        return [each.version for each in self._published(folder, name, language) if not each.is_yanked]

    def latest(self, folder: Path, name: str, language: Language) -> str:
        """Returns the newest release that the project's Python can install. Offline, what that last was."""
        name = package_key(name, language)
        if self._is_offline(folder) and (last := self._store().meant(name, LATEST, language)):
            return last
        version = _chosen(self._published(folder, name, language), LATEST, language).version
        self._remember(name, LATEST, version, language)
        return version

    def fetch(
        self, folder: Path, name: str, asked: str, language: Language, progress: "Progress | None" = None
    ) -> Fetched:
        """Gets the release that `asked` means, a version or `latest`, with those that installing it would bring."""
        name, notes = package_key(name, language), []
        try:
            if asked == LATEST:
                asked = self.latest(folder, name, language)
                notes += self._passed_over(folder, name, asked, language)
            release = self._on_disk(folder, name, asked, language)
            if release is None:
                published = _chosen(self._published(folder, name, language), asked, language)
                release = self._download(name, published, language, progress=progress)
                self._remember(name, asked, published.version, language)
            if (receipt := self._receipt(release)) and receipt.is_yanked:
                notes.append(f"{name} {release.version} has been yanked.")
            return Fetched(release, notes, self._bring_along(folder, release, progress))
        except OSError as error:
            raise LastcallError(f"The cache folder cannot be written: {error.strerror}.") from None

    def followed(self, release: Package) -> list[str]:
        """Returns the dependencies of a fetched release that its own API may come from."""
        receipt = self._receipt(release)
        if receipt and receipt.followed is not None:
            return receipt.followed
        return list(needs_of(Files(), release).packages)

    def cancel(self) -> None:
        """Makes the calls on other threads give up."""
        self._is_cancelled = True

    def _passed_over(self, folder: Path, name: str, latest: str, language: Language) -> list[str]:
        if self._is_offline(folder):
            return []
        for each in self._published(folder, name, language):
            is_final = not (each.is_yanked or each.is_prerelease)
            if is_final and each.needs_python and is_older(latest, each.version, language):
                return [f"{name} {each.version} is newer than {latest}, but needs Python {each.needs_python}."]
        return []

    def _bring_along(self, folder: Path, release: Package, progress: "Progress | None") -> list[Unchecked]:
        language, unchecked = release.language, []
        tried: set[str] = set()
        repaired: set[str] = set()
        while len(tried) < _MAX_BROUGHT:
            # What is on disk has changed, so nothing that was read of it is kept.
            environment = current_environment(Files(), self._options)
            overlay, missing = Targets(environment, self._options).overlay(folder, {release.name: release}, language)
            damaged = {each.name for each in overlay.releases.values() if not self._receipt(each)}
            if damaged - repaired:
                repaired |= damaged
                continue
            wanted = [each for each in missing if each.name not in tried and self._is_followed(each)]
            for each in wanted[: _MAX_BROUGHT - len(tried)]:
                tried.add(each.name)
                try:
                    self._bring(folder, each, progress)
                except LastcallError as error:
                    message = f"{each.name}, which {release.name} {release.version} needs, was not read. {error}"
                    unchecked.append(Unchecked("target", each.name, message))
            if not wanted:
                break
        return unchecked

    def _is_followed(self, wanted: Requested) -> bool:
        return wanted.name in (types_package(wanted.needed_by.name), *self.followed(wanted.needed_by))

    def _bring(self, folder: Path, wanted: Requested, progress: "Progress | None") -> None:
        name, language = wanted.name, wanted.needed_by.language
        published = self._published(folder, name, language)
        matching = [each for each in published if admits(wanted.range, each.version, language)]
        if not matching:
            raise NotPublishedError(f"No release is in the range {wanted.range}.")
        self._download(name, _chosen(matching, LATEST, language), language, _MAX_BROUGHT_BYTES, progress)

    def _download(
        self, name: str, published: "Published", language: Language, limit: int = 0, progress: "Progress | None" = None
    ) -> Package:
        from lastcall.workspace.upgrades import archives

        def advance(done: int, total: int | None) -> None:
            if self._is_cancelled:
                raise LastcallError("The download was cancelled.")
            if progress:
                progress(done, total)

        store = self._store()
        with staging(store.folder) as folder, (folder / "archive").open("w+b") as archive:
            try:
                connection = self._index(language).connection
                connection.get(published.url, archive, limit or archives.MAX_ARCHIVE_BYTES, "*/*", advance)
            except NotPublishedError as error:
                raise LastcallError(f"The index lists its archive, but {error}") from None
            if expected := published.strongest_hash:
                archive.seek(0)
                if hashlib.file_digest(archive, expected[0]).hexdigest() != expected[1]:
                    raise LastcallError(f"The download does not have the {expected[0]} hash that the index gives.")
            staged = ReleaseStore(Files(), folder / "staged")
            release = staged.place(name, published.version, language)
            archives.unpack(archive, urlsplit(published.url).path.endswith(".whl"), release, folder / "source")
            followed = _named_in_declarations(release) if language == "typescript" else None
            receipt = Receipt(self._index_digest(language), published.is_yanked, followed)
            shelve(store.folder, staged.folder_of(release), store.folder_of(release), receipt)
        release = store.place(name, published.version, language)
        self._receipts[release] = receipt
        return release

    def _on_disk(self, folder: Path, name: str, asked: str, language: Language) -> Package | None:
        """Another index may have other code under the same name and version."""
        release = self._store().find(name, asked, language)
        receipt = self._receipt(release) if release else None
        is_usable = receipt and (self._is_offline(folder) or receipt.index == self._index_digest(language))
        return release if is_usable else None

    def _receipt(self, release: Package) -> Receipt | None:
        store = self._store()
        if release not in self._receipts and (found := receipt_of(store.folder, store.folder_of(release))):
            self._receipts[release] = found
        return self._receipts.get(release)

    def _remember(self, name: str, asked: str, meant: str, language: Language) -> None:
        store = self._store()
        if not is_same(asked, meant, language):
            with suppress(OSError):
                write_whole(store.folder, store.note(name, asked, language), meant)

    def _published(self, folder: Path, name: str, language: Language) -> list["Published"]:
        if self._is_offline(folder):
            raise OfflineError("It is not on disk, and Lastcall is offline.")
        name, index = package_key(name, language), self._index(language)
        is_chosen = bool(self._index_urls if language == "python" else self._registry)
        serves: Callable[[str], bool] = partial(index.serves, name=name)
        with self._turn:
            if objection := self._origins.objection(folder, name, language, serves, is_chosen):
                raise LeftOutError(objection)
            python = self._environment.python(folder) if language == "python" else None
            key = (name, language, python.version if python else None)
        if key not in self._listings:
            self._listings[key] = index.releases(name, key[2])
        return self._listings[key]

    def _index(self, language: Language) -> "Index":
        from lastcall.workspace.upgrades.indexes import NpmRegistry, PythonIndex

        with self._turn:
            if language not in self._indexes:
                self._indexes[language] = PythonIndex(self._python) if language == "python" else NpmRegistry(self._npm)
            return self._indexes[language]

    def _index_digest(self, language: Language) -> str:
        """Of the addresses without their credentials, which may change from day to day."""
        if language == "python":
            urls = [*self._python.extra, self._python.main or ""]
        else:
            urls = sorted(f"{key}={url}" for key, url in self._npm.items() if re.fullmatch(r"(@.*:)?registry", key))
        return digest(*(re.sub(r"//[^/]*@", "//", url).rstrip("/").encode(errors="replace") for url in urls)).hex()

    @cached_property
    def _python(self) -> PythonIndexes:
        return python_indexes(self._index_urls)

    @cached_property
    def _npm(self) -> dict[str, str]:
        return npm_settings() | ({"registry": self._registry} if self._registry else {})

    def _is_offline(self, folder: Path) -> bool:
        with self._turn:
            return self._options.is_offline or Targets(self._environment, self._options).settings(folder).offline

    def _store(self) -> ReleaseStore:
        """Returns a fresh view, since other threads and processes add to it."""
        return ReleaseStore(Files(), self._options.releases_folder)


def _chosen(published: Sequence["Published"], asked: str, language: Language) -> "Published":
    """A yanked release is taken only if it is named exactly. `2.0` means 2.0.0, else the first 2.0.x."""
    offered = [each for each in published if not each.is_yanked]
    if asked == LATEST:
        # The order is kept among equals, so this is the newest of the best kind.
        found = sorted(offered, key=lambda each: (not each.is_tagged, each.is_prerelease, bool(each.needs_python)))
    else:
        found = [each for each in published if is_same(each.version, asked, language)]
        start = f"{asked.removeprefix('v')}."
        series = [each for each in reversed(offered) if each.version.startswith(start) and not each.is_prerelease]
        found = [each for each in found if each.version == asked or not each.is_yanked] + series + found
    if not found:
        raise NotPublishedError(f"The newest is {offered[0].version}." if offered else "It has no release.")
    return found[0]


def _named_in_declarations(release: Package) -> list[str]:
    """Returns the dependencies that an npm package's declarations import. Its API cannot come from the others."""
    specifier = re.compile(rb"""(?:from|import|require|types=)\s*\(?["']((?:@[\w.-]+/)?\w[\w.-]*)""")
    paths = (path for path in release.root.rglob("*.d.*ts") if path.is_file())
    named = {name.decode() for path in paths for name in specifier.findall(path.read_bytes())}
    return sorted((named | set(map(types_package, named))) & needs_of(Files(), release).packages.keys())
