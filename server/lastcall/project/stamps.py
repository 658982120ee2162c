"""Stamps: short texts that change whenever what they stand for does.

A stamp has a name. That is a file's path, a folder's with a separator after it, a folder's with `**` after that for
all the code under it, or one of the constants here.
"""

import os
from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path

Stamps = dict[str, str]

# Changes with every manifest, folder listing and installed library, and so bears on every result.
LAYOUT = "<layout>"
# Changes with every open document.
BUFFERS = "<buffers>"
TODAY = "<today>"

TREE_SUFFIX = f"{os.sep}**"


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
    """The names themselves, so that two stamps show what was added. Running code adds only `__pycache__`."""
    return "/".join(sorted(name for name in names if name != "__pycache__"))


def tree_name(root: Path) -> str:
    return f"{root}{TREE_SUFFIX}"
