"""Unpacks a wheel, a source archive or an npm tarball, within limits. Nothing is built or run."""

import gzip
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from shutil import copyfileobj
from typing import IO, NamedTuple

from lastcall.model import LastcallError, LimitError
from lastcall.project.environment import Package
from lastcall.project.environment.reading import json_of
from lastcall.project.files import Files
from lastcall.versions import is_version

MAX_ARCHIVE_BYTES = 512 << 20
MAX_UNPACKED_BYTES = 512 << 20
MAX_FILE_BYTES = 64 << 20
MAX_FILES = 60_000
_MAX_PADDING_BYTES = 1 << 20

# Any other file is left empty: only that it exists is of interest.
_READ = re.compile(r"\.(pyi?|[cm]?[jt]sx?|json|toml)$|(^|/)(METADATA|PKG-INFO|RECORD|top_level\.txt)$")
_DATA_FOLDER = re.compile(r"^[^/]+\.data/(purelib|platlib)/")
_EXTENSION_SOURCES = (".pyx", ".c", ".cc", ".cpp")
_NOT_INSTALLED = re.compile(r"(tests?|testing|docs?|examples?|benchmarks?|scripts|tools|setup|conftest|noxfile)(\.py)?")


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None]


def unpack(archive: IO[bytes], is_wheel: bool, release: Package, scratch: Path) -> None:
    """Fills `release.root` as an installer would. `scratch` is a folder that may be used on the way."""
    try:
        if is_wheel:
            _extract(archive, release.root, partial(_DATA_FOLDER.sub, ""))
        elif release.language == "typescript":
            _extract(archive, release.root, _without_top)
        else:
            _extract(archive, scratch, _without_top)
            _lay_out(scratch, release)
    except (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, ValueError, RuntimeError):
        raise LastcallError("The archive is damaged, or of a kind that Lastcall does not read.") from None
    if release.language == "python":
        is_package = any(release.root.glob("*.dist-info/METADATA"))
    else:
        manifest = json_of(Files(), release.root / "package.json")
        is_named = str(manifest.get("name")).lower() == release.name.lower()
        is_package = is_named and is_version(str(manifest.get("version")), "typescript")
    if not is_package:
        raise LastcallError(f"The archive does not hold the package {release.name}.")


def _without_top(name: str) -> str:
    return name.removeprefix("./").partition("/")[2]


def _members(archive: IO[bytes]) -> Iterator[_Member]:
    """A link or a device is given as a folder, so that nothing is made of it."""
    archive.seek(0)
    is_zip = archive.read(2) == b"PK"
    archive.seek(0)
    if is_zip:
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                is_read = _READ.search(entry.filename)
                yield _Member(entry.filename, entry.file_size if is_read else 0, partial(zipped.open, entry))
    else:
        with tarfile.open(fileobj=archive, mode="r:*") as tarred:
            for each in tarred:
                name = each.name if each.isfile() else f"{each.name}/"
                yield _Member(name, each.size, partial(tarred.extractfile, each))
            # The checksum of the compressed stream is at its end, after the padding.
            if tarred.fileobj:
                tarred.fileobj.read(_MAX_PADDING_BYTES)


def _extract(archive: IO[bytes], folder: Path, renamed: Callable[[str], str]) -> None:
    total = 0
    for count, member in enumerate(_members(archive), 1):
        total += member.size
        is_read = _READ.search(member.name) is not None
        if count > MAX_FILES:
            raise LimitError(f"The archive has more files than the limit of {MAX_FILES:,}.")
        if total > MAX_UNPACKED_BYTES:
            raise LimitError(f"The archive unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB.")
        if is_read and member.size > MAX_FILE_BYTES:
            raise LimitError(f"A file in the archive is larger than the limit of {MAX_FILE_BYTES >> 20} MiB.")
        name = renamed(member.name)
        if any(re.search(r"^/|^\w:|\\|(^|/)\.\.(/|$)", each) for each in (member.name, name)):
            raise LastcallError("The archive has a path that leads out of its folder.")
        if not name or name.endswith(("/", ".map")):
            continue
        path = folder.joinpath(*PurePosixPath(name).parts)
        if not path.is_relative_to(folder):
            raise LastcallError("The archive has a path that leads out of its folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as written:
            if is_read and (content := member.open()):
                copyfileobj(content, written)


def _lay_out(source: Path, release: Package) -> None:
    """Moves a source archive's modules to where a build would most likely put them."""
    namesake = release.name.replace("-", "_")
    candidates = [_top_modules(source / folder) for folder in ("src", "lib", "python", ".")]
    named = (each for each in candidates if any(path.stem.lower() == namesake for path in each))
    modules = next(named, None) or next(filter(None, candidates), None)
    if not modules or not (source / "PKG-INFO").is_file():
        raise LastcallError("It has only a source archive, and its modules cannot be found without a build.")
    metadata = release.root / f"{namesake}-{release.version}.dist-info"
    metadata.mkdir(parents=True)
    (source / "PKG-INFO").rename(metadata / "METADATA")
    for path in modules:
        path.rename(release.root / path.name)
    for path in [path for path in release.root.rglob("*") if path.suffix in _EXTENSION_SOURCES]:
        path.with_suffix(".so").touch()
    names = (path.relative_to(release.root).as_posix() for path in release.root.rglob("*.py*"))
    (metadata / "RECORD").write_text("".join(f"{name},,\n" for name in names), encoding="utf-8")


def _top_modules(folder: Path) -> list[Path]:
    found = sorted(folder.iterdir()) if folder.is_dir() else []
    found = [path for path in found if path.stem.isidentifier() and not _NOT_INSTALLED.fullmatch(path.name)]
    return [path for path in found if path.suffix == ".py" or (path.is_dir() and any(path.rglob("__init__.py")))]
