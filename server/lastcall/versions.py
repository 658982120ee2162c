"""The order of versions: PEP 440 for Python, and semver for npm."""

import re
from functools import lru_cache
from typing import Any

from packaging.version import Version

from lastcall.model import Language

_MAX_LENGTH = 128
_NPM_VERSION = re.compile(r"v?(\d+(?:\.\d+)*)(?:-?([0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*))?(?:\+[\w.-]+)?", re.ASCII)
_FIRST_YEAR = 1000


def is_version(text: str, language: Language | None = None) -> bool:
    """With no language, whether it is a version in either."""
    if language is None:
        return is_version(text, "python") or is_version(text, "typescript")
    try:
        sort_key(text, language)
    except ValueError:
        return False
    return True


def is_older(version: str, than: str, language: Language = "typescript") -> bool:
    return bool(sort_key(version, language) < sort_key(than, language))


@lru_cache(maxsize=1024)
def sort_key(version: str, language: Language = "typescript") -> Any:
    """Raises ValueError for text that is no version."""
    if len(version) > _MAX_LENGTH:
        raise ValueError("The version is too long")
    return Version(version) if language == "python" else _npm_key(version)


def _npm_key(version: str) -> tuple[object, ...]:
    """Semver's order, with zero for any missing part.

    A numbered suffix on a calendar version is a re-release: 2026.7.1-2 comes after 2026.7.1.
    """
    found = _NPM_VERSION.fullmatch(version)
    if found is None:
        raise ValueError(f"{version} is no version")
    release, suffix = [int(part) for part in found[1].split(".")], found[2]
    is_calendar = release[0] >= _FIRST_YEAR
    while release and release[-1] == 0:
        release.pop()
    if suffix is None:
        return release, 0
    if suffix.isdigit() and is_calendar:
        return release, 1, int(suffix)
    return release, -1, [(0, int(part), "") if part.isdigit() else (1, 0, part) for part in suffix.split(".")]
