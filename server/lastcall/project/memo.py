"""Keeps a result with the stamps of what it read. It holds for as long as those do."""

from typing import Generic, TypeVar

from msgspec import Struct

from lastcall.project.files import Files
from lastcall.project.stamps import Stamps

T = TypeVar("T")


def is_current(reads: Stamps, files: Files) -> bool:
    return all(files.stamp(name) == stamp for name, stamp in reads.items())


class Memo(Struct, Generic[T]):
    """Plain data, so that it can be stored. Nothing need tell it of a change."""

    kept: dict[str, tuple[Stamps, T]] = {}

    def current(self, key: str, files: Files) -> T | None:
        """The result, if all that it read is unchanged in `files`."""
        found = self.kept.get(key)
        return found[1] if found and is_current(found[0], files) else None

    def last(self, key: str) -> T | None:
        """The result, which may be out of date."""
        found = self.kept.get(key)
        return found[1] if found else None

    def reads(self, key: str) -> Stamps:
        found = self.kept.get(key)
        return found[0] if found else {}

    def keep(self, key: str, result: T, reads: Stamps) -> T:
        self.kept[key] = (reads, result)
        return result
