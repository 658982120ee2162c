"""Version ranges as pip, Poetry and npm write them: their ends, and how to raise the lower one."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from packaging.version import Version

from lastcall.model import Language
from lastcall.versions import is_older, sort_key

Syntax = Literal["pep440", "poetry", "npm"]

_MAX_LENGTH = 512
_ONLY_FLOOR = re.compile(r">=([1-9][0-9]{0,8}(?:\.(?:0|[1-9][0-9]{0,8})){0,3})")
_CLAUSE = re.compile(r"(?P<operator>[<>=!~^]*)\s*(?P<version>[\w*][\w.*+!-]*)")


class Cap(NamedTuple):
    """The upper end of a range."""

    version: str
    is_included: bool

    def __str__(self) -> str:
        return f"<={self.version}" if self.is_included else f"<{self.version}"

    def admits(self, version: str, language: Language) -> bool:
        if self.is_included:
            return not is_older(self.version, version, language)
        return is_older(version, self.version, language)

    def sort_key(self, language: Language) -> tuple[object, bool]:
        return sort_key(self.version, language), self.is_included


class Bounds(NamedTuple):
    floor: str | None
    cap: Cap | None

    @property
    def is_pin(self) -> bool:
        return self.floor is not None and self.cap == (self.floor, True)


def language_of(syntax: Syntax) -> Language:
    return "typescript" if syntax == "npm" else "python"


@lru_cache(maxsize=512)
def bounds_of(text: str, syntax: Syntax) -> Bounds | None:
    """None for what is no range, such as a URL or `workspace:*`."""
    if len(text) > _MAX_LENGTH:
        return None
    try:
        return union([_bounds(part, syntax) for part in text.split("||")], language_of(syntax))
    except ValueError:
        return None


def union(alternatives: list[Bounds], language: Language) -> Bounds:
    floors = [each.floor for each in alternatives if each.floor]
    caps = [each.cap for each in alternatives if each.cap]
    floor = min(floors, key=lambda each: sort_key(each, language), default=None)
    cap = max(caps, key=lambda each: each.sort_key(language), default=None)
    return Bounds(floor if len(floors) == len(alternatives) else None, cap if len(caps) == len(alternatives) else None)


def intersection(ranges: list[Bounds], language: Language) -> Bounds:
    floor = max((each.floor for each in ranges if each.floor), key=lambda each: sort_key(each, language), default=None)
    cap = min((each.cap for each in ranges if each.cap), key=lambda each: each.sort_key(language), default=None)
    return Bounds(floor, cap)


def raised(text: str, syntax: Syntax, version: str) -> str:
    """A valid range with `version` as its floor, in the style that it had. A pin moves. A cap that is too low goes."""
    language = language_of(syntax)
    if syntax == "npm":
        version = re.sub(r"^v?(\d+)(\.\d+)?(\.\d+)?", lambda n: f"{n[1]}{n[2] or '.0'}{n[3] or '.0'}", version)
    alternatives = text.split("||")
    caps = [_bounds(part, syntax).cap for part in alternatives]
    kept = [part for part, cap in zip(alternatives, caps, strict=True) if not cap or cap.admits(version, language)]
    return "||".join(_raised(part, syntax, version) for part in kept or alternatives[-1:]).strip()


def _raised(text: str, syntax: Syntax, version: str) -> str:
    language, old = language_of(syntax), _bounds(text, syntax)
    if old.floor and not is_older(old.floor, version, language):
        return text
    cap = old.cap if old.cap and old.cap.admits(version, language) else None
    separator = " " if syntax == "npm" else ", " if ", " in text else ","
    for candidate in _rewordings(text, version, separator):
        new = bounds_of(candidate, syntax)
        if new is None or new.floor is None or sort_key(new.floor, language) != sort_key(version, language):
            continue
        if new.cap and not new.cap.admits(version, language):
            continue
        if cap is None or (new.cap and new.cap.sort_key(language) == cap.sort_key(language)):
            return candidate
    excluded = [each[0] for each in _CLAUSE.finditer(text) if each["operator"] == "!="]
    plain = separator.join([f">={version}", *([str(cap)] if cap else []), *excluded])
    return text.replace(text.strip(), plain) if text.strip() else plain


def _rewordings(text: str, version: str, separator: str) -> Iterable[str]:
    """The range with the new version in the place of its lower end, or before it if it has none."""
    clauses = list(_CLAUSE.finditer(text))
    lower = [each for each in clauses if each["operator"] not in ("<", "<=", "!=")]
    for clause in lower:
        if not re.search(r"(^|\.)[*xX]", clause["version"]):
            operator = ">=" if clause["operator"] == ">" else clause["operator"]
            gap = text[clause.end("operator") : clause.start("version")]
            yield f"{text[: clause.start('operator')]}{operator}{gap}{version}{text[clause.end() :]}"
    if clauses and not lower:
        yield f">={version}{separator}{text.lstrip()}"


def _bounds(text: str, syntax: Syntax) -> Bounds:
    """Of a range with no alternatives. Raises ValueError."""
    # The commonest range is read without the libraries below, which are slow to import.
    if (floor := _ONLY_FLOOR.fullmatch(text)) and (syntax != "npm" or floor[1].count(".") == 2):
        return Bounds(floor[1], None)
    if syntax == "npm":
        return _npm_bounds(text)
    if syntax == "pep440":
        from packaging.specifiers import SpecifierSet

        clauses = [(each.operator, each.version) for each in SpecifierSet(text)]
    elif _CLAUSE.sub("", text).strip(", \t"):
        raise ValueError(text)
    else:
        clauses = _CLAUSE.findall(text)
    return intersection([_python_bounds(operator, version) for operator, version in sorted(clauses)], "python")


def _python_bounds(operator: str, text: str) -> Bounds:
    if text == "*" or operator == "!=":
        return Bounds(None, None)
    version = text.removesuffix(".*")
    release = Version(version).release
    if operator in (">", ">="):
        return Bounds(version, None)
    if operator in ("<", "<="):
        return Bounds(None, Cap(version, operator == "<="))
    if operator in ("", "=", "==", "===") and version == text:
        return Bounds(version, Cap(version, True))
    # How many parts of the version stay fixed.
    first_not_zero = next((index for index, part in enumerate(release) if part), len(release) - 1)
    fixed = {"^": first_not_zero + 1, "~": min(len(release), 2), "~=": max(len(release) - 1, 1)}
    if operator not in fixed and version == text:
        raise ValueError(operator)
    *same, last = release[: fixed.get(operator, len(release))]
    epoch = "".join(version.partition("!")[:2]) if "!" in version else ""
    return Bounds(version, Cap(epoch + ".".join(map(str, [*same, last + 1])), False))


def _npm_bounds(text: str) -> Bounds:
    """Finds the ends by trying the range on each version that it names."""
    import semantic_version

    try:
        spec = semantic_version.NpmSpec(re.sub(r"(?<=[<>=~^])\s+", "", " ".join(text.split())))
    except (AttributeError, TypeError):
        raise ValueError(text) from None
    zero = semantic_version.Version("0.0.0")
    named, included = set(), set()
    clauses: list[Any] = [spec.clause]
    while clauses:
        clause = clauses.pop()
        clauses += getattr(clause, "clauses", ())
        if hasattr(clause, "target"):
            named.add(clause.target.truncate("prerelease"))
            if clause.operator in ("<=", "=="):
                included.add(clause.target.truncate("prerelease"))
    admitted = sorted(spec.filter({zero, *named, *(each.next_patch() for each in named)}))
    if not admitted:
        raise ValueError(text)
    floor, top = str(admitted[0]) if admitted[0] != zero else None, admitted[-1]
    if floor:
        sort_key(floor)
    if top in included:
        return Bounds(floor, Cap(str(top), True))
    above = min((each for each in named if each > top), default=None)
    return Bounds(floor, Cap(str(above.truncate()), False) if above else None)
