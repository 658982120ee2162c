"""Plain data in the user's cache folder. An entry is named after all that it depends on, so none is ever stale."""

import os
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

import msgspec

import lastcall

T = TypeVar("T")

# Near this size, the oldest entries go until half is left. No entry takes more than a quarter.
MAX_BYTES = 256 * 1024 * 1024
_DIGEST_BYTES = 16


def digest(*parts: bytes) -> bytes:
    hasher = blake2b(digest_size=_DIGEST_BYTES)
    for part in parts:
        hasher.update(len(part).to_bytes(8))
        hasher.update(part)
    return hasher.digest()


@cache
def _build() -> bytes:
    """Lastcall's version. In a checkout, whose code and rules change within a version, also when they last did."""
    package = Path(lastcall.__file__).parent
    folders = [] if (package / "rules").is_dir() else [package, package.parents[1] / "rules"]
    paths = (f"{inner}/{name}" for folder in folders for inner, _, names in os.walk(folder) for name in names)
    changed = max((os.path.getmtime(path) for path in paths if path.endswith((".py", ".toml", ".json"))), default=0)  # noqa: PTH204
    # A reinstall may bring other code under the same version.
    return f"{lastcall.__version__} {changed or package.stat().st_ctime}".encode()


def _from_text(shape: type, text: object) -> object:
    """Paths are the only values that msgspec does not know."""
    return Path(str(text))


class Cache:
    """Whatever cannot be read or written is only worked out again."""

    def __init__(self) -> None:
        from platformdirs import user_cache_path

        self._folder = user_cache_path("lastcall", appauthor=False) / "entries"
        # The first write of a process looks at the folder's size.
        self._room = 0

    def get(self, key: bytes, shape: type[T]) -> T | None:
        name = digest(_build(), key)
        try:
            path = self._folder / name.hex()
            stored = path.read_bytes() if path.stat().st_size <= MAX_BYTES // 2 else b""
            checksum, content = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
            return (
                msgspec.msgpack.decode(content, type=shape, dec_hook=_from_text)
                if checksum == digest(name, content)
                else None
            )
        except (OSError, msgspec.DecodeError, RecursionError):
            return None

    def put(self, key: bytes, value: object) -> None:
        name = digest(_build(), key)
        # A reader that meets a half-written entry finds its checksum wrong, so no lock or temporary file is needed.
        with suppress(OSError, UnicodeError, OverflowError):
            content = msgspec.msgpack.encode(value, enc_hook=os.fspath)
            if len(content) > MAX_BYTES // 4:
                return
            if len(content) > self._room:
                self._make_room()
            self._room -= len(content)
            (self._folder / name.hex()).write_bytes(digest(name, content) + content)

    def _make_room(self) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with os.scandir(self._folder) as found:
            entries = sorted((entry.stat().st_mtime, entry.stat().st_size, entry.path) for entry in found)
        size = sum(size for _, size, _ in entries)
        if size > MAX_BYTES * 3 // 4:
            for _, entry_size, path in entries:
                if size <= MAX_BYTES // 2:
                    break
                Path(path).unlink(missing_ok=True)
                size -= entry_size
        self._room = MAX_BYTES - size
