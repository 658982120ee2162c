"""Reads which dependencies have moved since a git revision, from the lock files and pins then and now."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from lastcall.model import LastcallError, Unchecked
from lastcall.project.environment import Environment
from lastcall.project.environment.dependencies import Dependencies, package_key
from lastcall.project.environment.inventory import may_pin_versions
from lastcall.project.environment.runtimes import RUNTIMES
from lastcall.project.files import Files
from lastcall.project.walk import repository_root
from lastcall.workspace.upgrades.moves import Move
from lastcall.workspace.upgrades.projects import ProjectFiles, imported_names
from lastcall.workspace.upgrades.store import is_same


class Revision:
    """A revision's manifests and lock files, copied from `root` into the folder `copy`."""

    def __init__(self, environment: Environment, name: str, root: Path, copy: Path) -> None:
        self._environment = environment
        self._name = name
        self._root = root
        self._copy = copy
        self._then, self._now = Dependencies(Files()), environment.dependencies

    def versions(self, project: ProjectFiles, name: str) -> tuple[str | None, str | None]:
        """Returns a package's pinned version then and now."""
        then = self._then.locked(self._in_copy(project), name, project.language)
        now = self._now.locked(project.folder, name, project.language)
        return (then[-1] if then else None), (now[-1] if now else None)

    def move(self, project: ProjectFiles, name: str) -> Move | None:
        old, new = self.versions(project, name)
        has_moved = old and new and not is_same(old, new, project.language)
        return Move(name, project.language, project.folder, old, new) if old and new and has_moved else None

    def moves(self, project: ProjectFiles) -> list[Move]:
        """Returns those of the runtime, and of the packages that the project declares or imports."""
        names = {RUNTIMES[project.language], *self._now.declared(project.folder, project.language)}
        for path in project.paths:
            names |= {package_key(each, project.language) for each in imported_names(self._environment.files, path)}
        return list(filter(None, (self.move(project, name) for name in sorted(names))))

    def unchecked(self, project: ProjectFiles) -> Iterator[Unchecked]:
        """Yields the changes whose versions are not known. Call it after `moves`."""
        folder, language, _ = project
        for name in self._now.declared(folder, language):
            then = [each.range for each in self._then.requirements(self._in_copy(project), name, language)]
            now = [each.range for each in self._now.requirements(folder, name, language)]
            old, new = self.versions(project, name)
            if then and not (old and new) and (then, old) != (now, new):
                when = "now" if old else f"at {self._name}"
                message = f"{name} was not compared: no lock file or pin gives its version {when}."
                yield Unchecked("target", name, message)
        for problem in self._then.warnings:
            path = problem.path.relative_to(self._copy).as_posix()
            yield Unchecked("file", path, f"{path} at {self._name}: {problem.message}")

    def _in_copy(self, project: ProjectFiles) -> Path:
        return self._copy / project.folder.relative_to(self._root)


@contextmanager
def revision(environment: Environment, name: str, projects: Sequence[ProjectFiles]) -> Iterator[Revision]:
    roots = {repository_root(each.folder) for each in projects} or {repository_root(Path.cwd())}
    root = min(filter(None, roots), default=None)
    if root is None or not all(each.folder.is_relative_to(root) for each in projects):
        raise LastcallError("--since needs the files to be in one git repository.")
    listing = _git(root, "ls-tree", "-r", "-z", "--end-of-options", f"{name}^{{tree}}")
    if listing is None:
        raise LastcallError(f'--since: git does not know the revision "{name}". A shallow clone may have to fetch it.')
    folders = {above for each in projects for above in (each.folder, *each.folder.parents)}
    with tempfile.TemporaryDirectory() as temporary:
        copy = Path(temporary)
        (copy / ".git").mkdir()
        for entry in filter(None, listing.split(b"\0")):
            details, _, spelled = os.fsdecode(entry).partition("\t")
            (mode, _, blob), path = details.split(), PurePosixPath(spelled)
            # A requirements file may include one from a folder beside it.
            is_near = root / path.parent in folders or path.suffix in (".txt", ".in")
            is_plain = mode.startswith("100") and ".." not in path.parts and (copy / path).is_relative_to(copy)
            if is_plain and may_pin_versions(path) and is_near:
                content = _git(root, "cat-file", "blob", blob)
                if content is None:
                    raise LastcallError(f"--since: this clone does not hold {path} as it was at {name}.")
                (copy / path).parent.mkdir(parents=True, exist_ok=True)
                (copy / path).write_bytes(content)
        yield Revision(environment, name, root, copy)


def _git(root: Path, *arguments: str) -> bytes | None:
    """Returns the output, or None if git refuses. It may not fetch, since a repository can name a program for that."""
    variables = os.environ | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    try:
        command = ["git", "-c", "core.fsmonitor=false", "-C", str(root), *arguments]
        done = subprocess.run(command, env=variables, input=b"", capture_output=True)
    except OSError:
        raise LastcallError("--since needs git, which was not found.") from None
    if b"dubious ownership" in done.stderr:
        raise LastcallError("--since: git refuses a repository that another user owns. See its setting safe.directory.")
    return None if done.returncode else done.stdout
