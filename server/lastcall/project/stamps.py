"""Stamps: short texts that change whenever what they stand for does.

A stamp has a name. That is a file's path, a folder's with a separator after it, a folder's with `**` after that for
all the code under it, the name of a search, or one of the constants here.
"""

import os
import re
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from pathlib import Path

Stamps = dict[str, str]

# Changes with every manifest, folder listing and installed library, and so bears on every result.
LAYOUT = "<layout>"
# With a date after it, this changes once that day is over.
END_OF = "<end of>"

TREE_SUFFIX = f"{os.sep}**"

# What editors and test runs leave in a folder, and prose and pictures. No result depends on these.
_INERT = re.compile(
    r"__pycache__|\.(?:\w+_cache|coverage|DS_Store)|.*(?:~|\.(?:md|rst|log|sarif|swp|orig|png|jpg|svg))"
)


def file_stamp(path: Path | str) -> str:
    """From the times and the size. Empty if there is no such file."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return ""
    return f"{hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size)):x}"


def content_stamp(data: bytes) -> str:
    return blake2b(data, digest_size=8).hexdigest()


def listing_stamp(names: Iterable[str]) -> str:
    """The names themselves, so that two stamps show what was added."""
    return "/".join(sorted(name for name in names if not _INERT.fullmatch(name)))


def tree_stamp(files: Mapping[Path, str]) -> str:
    """Each file with its own stamp, so that two stamps show what has changed."""
    return "\0".join(sorted(f"{stamp} {path}" for path, stamp in files.items()))


def changed_in_tree(before: str, after: str) -> set[Path]:
    return {Path(entry.partition(" ")[2]) for entry in set(before.split("\0")) ^ set(after.split("\0"))}


def tree_name(root: Path) -> str:
    return f"{root}{TREE_SUFFIX}"
