"""Where a project's Python environment may be."""

import os
import sys
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from lastcall.project.environment.reading import has_entries, is_file, normal, real, string, table, text_of, toml_of
from lastcall.project.environment.site_packages import SITE_NAMES
from lastcall.project.files import Files

# All that can change which environment is found, directly or through `platformdirs`.
ENVIRONMENT_VARIABLES = (
    *("VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "PRE_COMMIT", "UV_PROJECT_ENVIRONMENT", "WORKON_HOME"),
    *("POETRY_CACHE_DIR", "POETRY_VIRTUALENVS_PATH", "HATCH_DATA_DIR"),
    *("HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_CACHE_HOME", "XDG_DATA_HOME"),
)

# Where plain venvs, conda in VS Code, and Pixi keep a project's environment.
_IN_PROJECT = ("venv", "env", ".env", ".conda", ".pixi/envs/default")
# A project with one of these has an environment of its own, even where that has not been made yet.
_MANAGED = frozenset({".python-version", "Pipfile", "pdm.lock", "poetry.lock", "uv.lock"})


def python_locations(files: Files, folder: Path) -> Iterator[Path]:
    """Environments and interpreters, in the order in which they count. They need not exist."""
    above = [folder, *folder.parents] if folder.is_absolute() else []
    # A library's own file belongs to the environment that it is installed in.
    yield from (each for each in above if each.name in SITE_NAMES)
    home = _expanded("~")
    project = [each for each in files.folders(folder) if each == folder or not home.is_relative_to(each)]
    for each in project:
        yield from _preferred(files, each)
        if any(has_entries(files, location) for location in _others(files, each)):
            break
    # pre-commit activates the environment that it made for the hook.
    if (active := os.environ.get("VIRTUAL_ENV")) and not os.environ.get("PRE_COMMIT"):
        yield Path(active)
    conda = os.environ.get("CONDA_PREFIX")
    if conda and os.environ.get("CONDA_DEFAULT_ENV") != "base":
        yield Path(conda)
    for each in project:
        yield from _others(files, each)
    # A shell starts in conda's base, and a stray .venv is above many projects, so neither says much about this one.
    if not any(_MANAGED & files.disk.names(each) for each in project):
        yield from (each / ".venv" for each in above)
        if conda:
            yield Path(conda)


def _preferred(files: Files, project: Path) -> Iterator[Path]:
    """What the project's tools use whichever environment is active."""
    names = files.disk.names(project)
    if "pyproject.toml" in names and (moved := os.environ.get("UV_PROJECT_ENVIRONMENT")):
        yield normal(project / moved)
    if interpreter := text_of(files, project / ".pdm-python").strip():
        yield normal(project / interpreter)
    if not is_file(files, project / ".venv"):
        yield project / ".venv"
    elif named := text_of(files, project / ".venv").strip():
        # Pipenv's file holds a path, or the name of an environment in its store.
        yield normal(project / named) if "/" in named or os.sep in named else _pipenv_store() / named


def _others(files: Files, project: Path) -> Iterator[Path]:
    names = files.disk.names(project)
    for path in (project / name for name in _IN_PROJECT if name.partition("/")[0] in names):
        # A folder named env may also be a package.
        if files.disk.names(path) & {"pyvenv.cfg", "conda-meta", "lib", "Lib"}:
            yield path
    if "poetry.lock" in names:
        yield from _poetry_environments(files, project)
    if "Pipfile" in names:
        yield from _named_after(files, _pipenv_store(), str(real(project) / "Pipfile"))
    if "hatch.toml" in names or "hatch" in text_of(files, project / "pyproject.toml"):
        yield from _hatch_environments(files, project)


def _poetry_environments(files: Files, project: Path) -> list[Path]:
    """There is one for each version of Python. envs.toml names the one that `poetry env use` chose."""
    from platformdirs import user_cache_path

    cache = Path(os.environ.get("POETRY_CACHE_DIR") or user_cache_path("pypoetry", appauthor=False))
    store = Path(os.environ.get("POETRY_VIRTUALENVS_PATH") or cache / "virtualenvs")
    found = _named_after(files, store, os.path.normcase(real(project)))
    chosen = toml_of(files, store / "envs.toml")
    in_use = {f"{name}-py{string(table(chosen, name).get('minor'))}" for name in chosen}
    return sorted(found, key=lambda path: path.name not in in_use)


def _pipenv_store() -> Path:
    data = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    return _expanded(os.environ.get("WORKON_HOME") or ("~/.virtualenvs" if os.name == "nt" else f"{data}/virtualenvs"))


def _hatch_environments(files: Files, project: Path) -> Iterator[Path]:
    """The default environment, which is named after the project unless the settings give it a path."""
    from platformdirs import user_data_path

    settings = toml_of(files, project / "hatch.toml") or table(
        toml_of(files, project / "pyproject.toml"), "tool", "hatch"
    )
    if path := string(table(settings, "envs", "default").get("path")):
        yield normal(project / path)
    store = Path(os.environ.get("HATCH_DATA_DIR") or user_data_path("hatch", appauthor=False)) / "env" / "virtual"
    root = str(real(project))
    digest = _digest(root.casefold() if sys.platform in ("win32", "darwin") else root)
    for name in sorted(files.disk.names(store)):
        if digest in files.disk.names(store / name):
            yield store / name / digest / name


def _named_after(files: Files, store: Path, path: str) -> list[Path]:
    return [store / name for name in sorted(files.disk.names(store)) if f"-{_digest(path)}" in name]


def _digest(path: str) -> str:
    """What Poetry, Pipenv and Hatch all make of a project's path, to name its environment."""
    return urlsafe_b64encode(sha256(os.fsencode(path)).digest()).decode()[:8]


def _expanded(path: str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111
