"""Adds releases to the store and takes them out, safely beside other processes and if one is killed."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

# Past this size, the releases that have gone unused for longest are removed.
MAX_BYTES = 1 << 30
# A release that was used more recently than this may still be being read.
_IN_USE_SECONDS = 15 * 60
_ABANDONED_SECONDS = 60 * 60
_RECEIPT = "receipt.json"
_PARTIAL = ".partial"


class Receipt(msgspec.Struct):
    """Kept beside a release. The time of its file is that of the release's last use."""

    # A digest of the settings that chose the index.
    index: str
    is_yanked: bool = False
    # Those of its dependencies that are worth getting too. None for all.
    followed: list[str] | None = None
    files: int = 0
    size: int = 0


@contextmanager
def staging(store: Path) -> Iterator[Path]:
    """Gives a folder on the store's own disk, and removes it afterwards."""
    (store / _PARTIAL).mkdir(parents=True, exist_ok=True)
    store.chmod(0o700)
    with tempfile.TemporaryDirectory(dir=store / _PARTIAL, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def receipt_of(store: Path, release: Path) -> Receipt | None:
    """Returns None if the release is missing. One that has lost files is removed, since they would read as gone."""
    if not release.exists():
        return None
    receipt = _read(release)
    if receipt is None or (receipt.files, receipt.size) != _measured(release):
        _remove(store, release)
        return None
    with suppress(OSError):
        os.utime(release / _RECEIPT)
    return receipt


def shelve(store: Path, staged: Path, release: Path, receipt: Receipt) -> None:
    """Makes the folder `staged` the folder `release`, in one step."""
    receipt.files, receipt.size = _measured(staged)
    (staged / _RECEIPT).write_bytes(msgspec.json.encode(receipt))
    if (present := _read(release)) and present.index != receipt.index:
        _remove(store, release)
    release.parent.mkdir(parents=True, exist_ok=True)
    try:
        staged.rename(release)
    except OSError:
        # Another process may have been quicker.
        if _read(release) is None:
            raise
    _make_room(store)


def write_whole(store: Path, path: Path, text: str) -> None:
    with staging(store) as folder:
        (folder / "text").write_text(text, encoding="utf-8")
        path.parent.mkdir(parents=True, exist_ok=True)
        (folder / "text").replace(path)


def _read(release: Path) -> Receipt | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((release / _RECEIPT).read_bytes(), type=Receipt)
    return None


def _measured(release: Path) -> tuple[int, int]:
    """Returns the number of files and their size, without the receipt."""
    sizes = []
    with suppress(OSError):
        for folder, _, names in os.walk(release):
            if folder != str(release):
                sizes += [os.path.getsize(f"{folder}/{name}") for name in names]  # noqa: PTH202
    return len(sizes), sum(sizes)


def _remove(store: Path, release: Path) -> None:
    """It is moved first, so that no reader finds half of it."""
    with suppress(OSError), staging(store) as folder:
        release.rename(folder / "removed")


def _make_room(store: Path) -> None:
    now = time.time()
    # Another process may remove any of these meanwhile.
    with suppress(OSError):
        for folder in (store / _PARTIAL).iterdir():
            if now - folder.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        total = 0
        receipts = [(path.stat().st_mtime, path) for path in store.glob(f"*/*/*/{_RECEIPT}")]
        for used, path in sorted(receipts, reverse=True):
            receipt = _read(path.parent)
            total += receipt.size if receipt else 0
            if total > MAX_BYTES and now - used > _IN_USE_SECONDS:
                _remove(store, path.parent)
