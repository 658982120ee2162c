"""The releases that have been downloaded, each unpacked in a folder of the user's cache."""

from pathlib import Path
from urllib.parse import quote

from lastcall.model import Language, LastcallError
from lastcall.project.environment import Package
from lastcall.project.environment.reading import text_of
from lastcall.project.files import Files
from lastcall.versions import is_version, sort_key

LATEST = "latest"


class NotPublishedError(LastcallError):
    """The index answered, and has no such package or version."""


class LeftOutError(LastcallError):
    """The package did not come from the user's index, so that was not asked."""


class OfflineError(LastcallError):
    """The release is not on disk, and the user does not want the network used."""


class ReleaseStore:
    """Reads through `files`, so that a result which found a release missing lapses when it arrives.

    LANGUAGE/NAME/VERSION/ is a release, and appears whole or not at all.
    LANGUAGE/NAME/=ASKED holds the version that a request such as `latest` or `2.1` last meant.
    """

    def __init__(self, files: Files, folder: Path | None = None) -> None:
        from platformdirs import user_cache_path

        self._files = files
        self.folder = folder or user_cache_path("lastcall", appauthor=False) / "releases"

    def home(self, name: str, language: Language) -> Path:
        """Returns the folder that holds all releases of a package."""
        return self.folder / language / quote(name, safe="@")

    def place(self, name: str, version: str, language: Language) -> Package:
        """Returns the package as it will be found once it is unpacked."""
        release = self.home(name, language) / version
        root = release / "site-packages" if language == "python" else release / "node_modules" / name
        return Package(name, version, root, language)

    def folder_of(self, release: Package) -> Path:
        return self.home(release.name, release.language) / str(release.version)

    def note(self, name: str, asked: str, language: Language) -> Path:
        """Returns the file that says what a request last meant."""
        return self.home(name, language) / f"={quote(asked, safe='')}"

    def meant(self, name: str, asked: str, language: Language) -> str:
        return text_of(self._files, self.note(name, asked, language))

    def releases(self, name: str, language: Language) -> list[Package]:
        """Returns those on disk, newest first."""
        versions = [each for each in self._files.disk.names(self.home(name, language)) if is_version(each, language)]
        versions.sort(key=lambda each: sort_key(each, language), reverse=True)
        return [self.place(name, version, language) for version in versions]

    def find(self, name: str, asked: str, language: Language) -> Package | None:
        """Returns the release that a version or `latest` means, if it is on disk."""
        meant = self.meant(name, asked, language) or asked
        return next((each for each in self.releases(name, language) if is_same(each.version, meant, language)), None)


def is_same(version: str | None, other: str | None, language: Language) -> bool:
    """Returns whether two texts name one version, as `2.0` and `2.0.0` do."""
    if version and other and is_version(version, language) and is_version(other, language):
        return bool(sort_key(version, language) == sort_key(other, language))
    return version == other
