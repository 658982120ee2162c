"""Lists the files under a folder."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import rignore

from lastcall.model import Problem

_SKIPPED = frozenset({".git", ".hg", ".svn", ".ipynb_checkpoints", "__pycache__", "node_modules"})
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_GIT_SECONDS = 30


def walk(folder: Path, problems: list[Problem], links: bool = False) -> Iterator[Path]:
    """Honours .gitignore for what git does not track, and skips dependencies and virtual environments.

    Symbolic links are never followed, and are listed only with `links`.
    """
    root = repository_root(folder)
    repositories = {folder: root} if root else {}

    def is_skipped(path: Path) -> bool:
        if path.name == ".git":
            repositories[path.parent] = path.parent
        if path.name in _SKIPPED:
            return True
        if path.is_symlink():
            return not links
        return path.is_dir() and any((path / mark).exists() for mark in _ENVIRONMENT_MARKS)

    @cache
    def is_entered(inner: Path) -> bool:
        return inner == folder or (is_entered(inner.parent) and not inner.is_symlink() and not is_skipped(inner))

    # Inside a repository, ignore files above its top must not count. Outside one, only those in the folder do.
    entries = rignore.walk(
        folder,
        ignore_hidden=False,
        read_ignore_files=False,
        read_global_git_ignore=False,
        read_parents_ignores=root is not None,
        require_git=root is not None,
        should_exclude_entry=lambda path: is_skipped(Path(path)),
    )
    seen = set()
    while True:
        try:
            entry = next(entries, None)
        except OSError as error:
            problems.append(Problem(folder, f"Not all of the folder could be read: {error}"))
            continue
        if entry is None:
            break
        seen.add(Path(entry))
        yield Path(entry)
    for inner, top in list(repositories.items()):
        for path in _tracked_but_ignored(inner, top):
            if path not in seen and is_entered(path.parent) and os.path.lexists(path) and not is_skipped(path):
                seen.add(path)
                yield path


def repository_root(folder: Path) -> Path | None:
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)


def _tracked_but_ignored(folder: Path, root: Path) -> list[Path]:
    """Empty where git is absent, or will not read the repository."""
    if (root / ".git").is_dir() and not (root / ".git" / "index").exists():
        return []
    import shutil
    import subprocess

    git = shutil.which("git")
    if git is None or not Path(git).is_absolute():
        return []
    # A repository's own configuration can name programs: a file monitor, and transports for fetching lazily.
    command = [git, "-c", "core.fsmonitor=", "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    try:
        listed = subprocess.run(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=_GIT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [folder / os.fsdecode(name) for name in listed.stdout.split(b"\0") if name]
