"""Lists the files under a folder."""

from collections.abc import Iterator
from pathlib import Path

import rignore

from lastcall.model import Problem

_SKIPPED = frozenset({".git", ".hg", ".svn", ".ipynb_checkpoints", "__pycache__", "node_modules"})
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


def walk(folder: Path, problems: list[Problem]) -> Iterator[Path]:
    """Honours .gitignore, and skips dependencies, virtual environments and symbolic links."""

    def is_skipped(path: Path) -> bool:
        if path.name in _SKIPPED or path.is_symlink():
            return True
        return path.is_dir() and any((path / mark).exists() for mark in _ENVIRONMENT_MARKS)

    # Inside a repository, ignore files above its top must not count. Outside one, only those in the folder do.
    in_repository = any((above / ".git").exists() for above in (folder, *folder.parents))
    entries = rignore.walk(
        folder,
        ignore_hidden=False,
        read_ignore_files=False,
        read_global_git_ignore=False,
        read_parents_ignores=in_repository,
        require_git=in_repository,
        should_exclude_entry=lambda path: is_skipped(Path(path)),
    )
    while True:
        try:
            entry = next(entries, None)
        except OSError as error:
            problems.append(Problem(folder, f"Not all of the folder could be read: {error}"))
            continue
        if entry is None:
            return
        yield Path(entry)
