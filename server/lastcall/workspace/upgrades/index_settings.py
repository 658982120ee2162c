"""Reads which indexes and credentials the user has set for pip, uv and npm. A project's files are never among them."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from configparser import Error, RawConfigParser
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from platformdirs import site_config_dir, user_config_dir

from lastcall.model import LastcallError
from lastcall.project.environment.reading import Table, string, strings, tables, text_of, toml_of
from lastcall.project.files import Files

_NPM_SECONDS = 20


class PythonIndexes(NamedTuple):
    # These are asked first, so that a private name does not reach the main index.
    extra: list[str]
    # None stands for the public one.
    main: str | None
    certificates: list[str]


def python_indexes(chosen: Sequence[str]) -> PythonIndexes:
    """`chosen` overrules the rest, and its last is the main one. Variables overrule files, and uv overrules pip."""
    pip, variable = _pip_settings(), os.environ.get
    certificates = strings(variable("PIP_CERT") or pip.get("cert") or variable("REQUESTS_CA_BUNDLE") or None)
    if chosen:
        return PythonIndexes(list(chosen[:-1]), chosen[-1], certificates)
    uv = [toml_of(Files(), folder / "uv.toml") for folder in reversed(_config_folders("uv"))]
    listed = [each for file in uv for each in tables(file.get("index")) if not each.get("explicit")]
    mains = [
        *(_uv_variable(variable(name, "")) for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL")),
        variable("PIP_INDEX_URL"),
        *(_uv_index(each) for each in listed if each.get("default")),
        *(string(file.get("index-url")) for file in uv),
        pip.get("index-url"),
    ]
    extra = [
        *(_uv_variable(each) for name in ("UV_INDEX", "UV_EXTRA_INDEX_URL") for each in variable(name, "").split()),
        *(_uv_index(each) for each in listed if not each.get("default")),
        *(url for file in uv for url in strings(file.get("extra-index-url"))),
        *variable("PIP_EXTRA_INDEX_URL", pip.get("extra-index-url", "")).split(),
    ]
    # A local folder of wheels stands beside the index, and says nothing of the releases that it lacks.
    remote = dict.fromkeys(url for url in extra if url and url.startswith("http"))
    return PythonIndexes(list(remote), next(filter(None, mains), None), certificates)


def npm_settings() -> dict[str, str]:
    """Returns the user's .npmrc, under the `npm_config_` variables."""
    prefix = "npm_config_"
    variables = {
        key if (key := name[len(prefix) :]).startswith("//") else key.lower(): value
        for name, value in os.environ.items()
        if name.lower().startswith(prefix) and value
    }
    own = npmrc(text_of(Files(), Path(variables.get("userconfig") or Path.home() / ".npmrc").absolute()))
    expanded = {key: re.sub(r"\$\{(\w+)\??\}", lambda found: os.environ.get(found[1], ""), own[key]) for key in own}
    return expanded | variables


def npmrc(text: str) -> dict[str, str]:
    """Returns the settings in an .npmrc, with its variables as they are written."""
    lines = re.findall(r"^[ \t]*([^#;=\s][^=\n]*?)[ \t]*=[ \t]*(.*?)(?:[ \t]+[#;].*)?\s*$", text, re.MULTILINE)
    return {key.strip("\"'"): value.strip("\"'") for key, value in lines}


@cache
def registry_of_npm(*, built_in: bool = False) -> str | None:
    """Returns what the user's own npm says, outside any project. With `built_in`, as if nothing were set."""
    # A script that npm runs has the project's own programs on its path.
    folders = [each for each in os.get_exec_path() if Path(each).is_absolute() and "node_modules" not in each]
    found = (shutil.which(str(Path(folder, "npm"))) for folder in folders)
    npm = next(filter(None, found), None)
    if npm is None:
        return None
    variables = {name: each for name, each in os.environ.items() if not name.lower().startswith("npm_config_")}
    variables["PATH"] = os.pathsep.join(folders)
    command = [npm, "config", "get", "registry", "--global", "--no-update-notifier"]
    with tempfile.TemporaryDirectory() as empty:
        if built_in:
            command += [f"--userconfig={empty}/user", f"--globalconfig={empty}/global"]
        try:
            done = subprocess.run(
                command, cwd=empty, env=variables, input="", capture_output=True, text=True, timeout=_NPM_SECONDS
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
    return done.stdout.strip() if done.stdout.startswith("http") else None


def _config_folders(tool: str) -> list[Path]:
    """Of the system and then of the user, on any platform."""
    system = [f"/etc/{tool}", *site_config_dir(tool, appauthor=False, multipath=True).split(os.pathsep)]
    xdg = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", tool)
    return [*map(Path, system), xdg, Path(user_config_dir(tool, appauthor=False, roaming=True))]


def _pip_files() -> Iterator[Path]:
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen != os.devnull:
        for folder in (Path("/etc"), *_config_folders("pip")[:-2], Path.home() / ".pip", *_config_folders("pip")[-2:]):
            yield folder / ("pip.ini" if os.name == "nt" else "pip.conf")
        if chosen:
            yield Path(chosen).absolute()


def _pip_settings() -> dict[str, str]:
    parser = RawConfigParser(strict=False)
    for path in _pip_files():
        try:
            parser.read_string(text_of(Files(), path))
        except Error:
            # The parser's own message quotes the line, which may hold a password.
            raise LastcallError(f"{path} is not valid, so the index is not known.") from None
    sections = (parser[name] for name in ("global", "install") if parser.has_section(name))
    return {key.replace("_", "-"): value for section in sections for key, value in section.items()}


def _uv_variable(text: str) -> str | None:
    """`URL` or `NAME=URL`."""
    named = re.fullmatch(r"([\w.-]+)=(.*)", text)
    return _uv_index({"name": named[1], "url": named[2]}) if named else text


def _uv_index(index: Table) -> str | None:
    """Returns its address, with the credentials that uv's variables give for its name."""
    url, name = string(index.get("url")), re.sub(r"\W", "_", string(index.get("name")) or "").upper()
    user, password = (quote(os.environ.get(f"UV_INDEX_{name}_{key}", ""), safe="") for key in ("USERNAME", "PASSWORD"))
    return url.replace("://", f"://{user}:{password}@", 1) if url and (user or password) else url
