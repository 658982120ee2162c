import os

import pytest
import pytest_asyncio
from hypothesis import HealthCheck, settings

from support.editor import Editor
from support.index import Index
from support.project import Project

OTHER_ENVIRONMENTS = ("PRE_COMMIT", "UV_PROJECT_ENVIRONMENT", "CONDA_DEFAULT_ENV")

# Seeded and quick by default. `--hypothesis-profile thorough` draws many more cases, at random.
QUICK = settings(derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=[*HealthCheck])
settings.register_profile("quick", QUICK)
settings.register_profile("thorough", QUICK, derandomize=False, max_examples=1000)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _cache_folder(tmp_path_factory):
    """Keeps the tests out of the user's own cache, and off the network."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LASTCALL_OFFLINE", "1")
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    """An empty project that is also the working folder."""
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", f"{tmp_path}-cache")
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "VIRTUAL_ENV", "CONDA_PREFIX", *OTHER_ENVIRONMENTS):
        monkeypatch.delenv(name, raising=False)
    return Project(tmp_path, capsys)


@pytest.fixture
def start_index():
    started = []

    def start():
        started.append(Index())
        return started[-1]

    yield start
    for each in started:
        each.stop()


@pytest.fixture
def index(project, start_index, monkeypatch):
    """An index on the loopback address, which is the only one that the user has set for pip, uv and npm."""
    for name in list(os.environ):
        if name.upper().startswith(("PIP_", "UV_", "NPM_CONFIG_", "XDG_CONFIG_", "NETRC", "LASTCALL_OFFLINE")):
            monkeypatch.delenv(name)
    started = start_index()
    monkeypatch.setenv("HOME", f"{project.root}-home")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", started.url)
    monkeypatch.setenv("npm_config_registry", started.registry)
    return started


@pytest.fixture
def openclaw(project):
    """An OpenClaw plugin whose oldest host has every replacement."""
    return project.as_openclaw("2026.10.10")


@pytest.fixture
def neko(project):
    return project.as_neko()


@pytest_asyncio.fixture
async def start_editor(project):
    """Starts real server processes on the project, and stops them afterwards."""
    editors = []

    async def start(**options):
        editors.append(await Editor.start(project.root, **options))
        return editors[-1]

    yield start
    for editor in editors:
        await editor.stop()


@pytest_asyncio.fixture
async def editor(start_editor):
    return await start_editor()
