"""Where a project's Python environment may be."""

import os
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from lastcall.project.environment.reading import real, string, table, toml_of
from lastcall.project.environment.site_packages import SITE_NAMES
from lastcall.project.files import Files

# Where a plain venv, conda in VS Code, and Pixi keep a project's environment.
_IN_PROJECT = ("venv", ".conda", ".pixi/envs/default")


def python_locations(files: Files, folder: Path) -> Iterator[Path]:
    """In the order in which they count. They need not exist."""
    above = [folder, *folder.parents] if folder.is_absolute() else []
    # A library's own file belongs to the environment that it is installed in.
    yield from (each for each in above if each.name in SITE_NAMES)
    yield from (each / ".venv" for each in above)
    yield from (Path(value) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if (value := os.environ.get(name)))
    for each in files.folders(folder):
        names = files.disk.names(each)
        yield from (each / path for path in _IN_PROJECT if path.partition("/")[0] in names)
        if "poetry.lock" in names:
            yield from _poetry_environments(files, each)
        if "Pipfile" in names:
            yield from _pipenv_environments(files, each)


def _poetry_environments(files: Files, project: Path) -> list[Path]:
    """There is one for each version of Python. envs.toml names the one that `poetry env use` chose."""
    from platformdirs import user_cache_path

    cache = Path(os.environ.get("POETRY_CACHE_DIR") or user_cache_path("pypoetry", appauthor=False))
    store = Path(os.environ.get("POETRY_VIRTUALENVS_PATH") or cache / "virtualenvs")
    found = _named_after(files, store, os.path.normcase(real(project)))
    chosen = toml_of(files, store / "envs.toml")
    in_use = {f"{name}-py{string(table(chosen, name).get('minor'))}" for name in chosen}
    return sorted(found, key=lambda path: path.name not in in_use)


def _pipenv_environments(files: Files, project: Path) -> list[Path]:
    data = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    store = os.environ.get("WORKON_HOME") or ("~/.virtualenvs" if os.name == "nt" else f"{data}/virtualenvs")
    return _named_after(files, Path(os.path.expanduser(store)), str(real(project) / "Pipfile"))  # noqa: PTH111


def _named_after(files: Files, store: Path, path: str) -> list[Path]:
    """Poetry and Pipenv both put the start of a hash of the project's path into an environment's name."""
    digest = urlsafe_b64encode(sha256(os.fsencode(path)).digest()).decode()[:8]
    return [store / name for name in sorted(files.disk.names(store)) if f"-{digest}" in name]
