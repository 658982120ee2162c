"""Lists the files under a folder."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

import rignore

from lastcall.model import Problem
from lastcall.syntax import CODE_TYPES

_SKIPPED = frozenset({".git", ".hg", ".svn", ".ipynb_checkpoints", "__pycache__", "node_modules"})
# What a virtual environment puts in its folder. Anything else there is the project's.
_VENV_PART = re.compile(r"bin|Scripts|[Ii]nclude|share|etc|Lib/site-packages|(local/)?lib(64)?/(python|pypy)[\d.]*t?")
_FILES_TRIED_BEHIND_LINK = 2000
_GIT_SECONDS = 30


def walk(folder: Path, problems: list[Problem], links: bool = False, toward: Path | None = None) -> Iterator[Path]:
    """Honours .gitignore for what git does not track, and skips dependencies and virtual environments.

    Symbolic links are never followed, and are listed only with `links`. With `toward`, only the way there is listed.
    """
    root = repository_root(folder)
    repositories = {folder: root} if root else {}

    def is_skipped(path: Path) -> bool:
        if path.name == ".git":
            repositories[path.parent] = path.parent
        if path.name in _SKIPPED or (toward and not toward.is_relative_to(path)):
            return True
        if path.is_symlink():
            return not links or _is_installed(path)
        return path.is_dir() and _is_installed(path)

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


def leads_to_other_code(link: Path, checked: Sequence[Path]) -> bool:
    """Whether a symbolic link leads to code that is in none of the `checked` files and folders."""
    target = Path(os.path.realpath(link))
    if any(target.is_relative_to(os.path.realpath(path)) for path in checked):
        return False
    behind = islice(walk(target, []), _FILES_TRIED_BEHIND_LINK) if target.is_dir() else [target]
    return any(path.suffix in CODE_TYPES and path.is_file() for path in behind)


def _is_installed(folder: Path) -> bool:
    """Whether a folder is an environment. Where a venv was made among the project's code, only its own parts are."""
    if (folder / "conda-meta").exists():
        return True
    if folder.name.startswith(".") or folder.name == "venv":
        return (folder / "pyvenv.cfg").exists()
    # pip clones editable requirements into a venv's src.
    if folder.parent.name == "src" and (folder / ".git").exists():
        return (folder.parent.parent / "pyvenv.cfg").exists()
    parts = folder.parts
    prefixes = (parts[:-depth] for depth in (1, 2, 3) if _VENV_PART.fullmatch("/".join(parts[-depth:])))
    return any(Path(*prefix, "pyvenv.cfg").exists() for prefix in prefixes)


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
