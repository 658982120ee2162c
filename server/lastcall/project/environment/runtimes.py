"""Python and Node themselves, and the files in which a project chooses their versions."""

import re
from pathlib import Path

from lastcall.model import Language
from lastcall.project.environment.reading import json_of, strings, table, text_of, toml_of
from lastcall.project.files import Files

PYTHON = "python"
NODE = "node"
RUNTIMES: dict[Language, str] = {"python": PYTHON, "typescript": NODE}

# In the order in which they count.
VERSION_FILES: dict[Language, tuple[str, ...]] = {
    "python": (".python-version", "Pipfile", ".tool-versions"),
    "typescript": ("package.json", ".nvmrc", ".node-version", ".tool-versions"),
}

_VERSION: dict[Language, re.Pattern[str]] = {
    # Such as `3.12`, `cpython-3.12.1-linux` or `pypy3.10-7.3`. The name of an environment says nothing.
    "python": re.compile(r"(?:c?python|pypy)?[-@]?(\d\.\d+(?:\.\d+)?(?:(?:a|b|rc)\d+)?)"),
    "typescript": re.compile(r"v?(\d+(?:\.\d+){0,2})"),
}
_NODE_LTS_NAMES = "argon boron carbon dubnium erbium fermium gallium hydrogen iron jod krypton"
_NODE_LTS = {f"lts/{name}": str(4 + 2 * index) for index, name in enumerate(_NODE_LTS_NAMES.split())}


def is_runtime(name: str | None, language: Language) -> bool:
    return name == RUNTIMES[language]


def chosen_versions(files: Files, path: Path, language: Language) -> list[str]:
    """The versions that one of `VERSION_FILES` names. An alias that moves, such as `lts/*`, names none."""
    if path.name == "package.json":
        choices = strings(table(json_of(files, path), "volta").get("node"))
    elif path.name == "Pipfile":
        requires = table(toml_of(files, path), "requires")
        choices = strings(requires.get("python_full_version") or requires.get("python_version"))
    else:
        lines = [words for line in text_of(files, path).splitlines() if (words := line.partition("#")[0].split())]
        if path.name == ".tool-versions":
            lines = [versions for tool, *versions in lines if is_runtime(tool.removesuffix("js"), language)]
        choices = [word for words in lines for word in words]
    matches = (_VERSION[language].match(_NODE_LTS.get(choice.lower(), choice)) for choice in choices)
    return [match[1] for match in matches if match]
