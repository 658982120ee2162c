"""Version ranges as pip, Poetry and npm write them: their ends, and how to raise the lower one."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from lastcall.model import Language
from lastcall.versions import is_older, sort_key

Syntax = Literal["pep440", "poetry", "npm"]

_MAX_LENGTH = 512
_ONLY_FLOOR = re.compile(r">=([1-9][0-9]{0,8}(?:\.(?:0|[1-9][0-9]{0,8})){0,3})")
_ALTERNATIVES = re.compile(r"\|\|?")
_WILDCARD = re.compile(r"(^|\.)[*xX](\.[*xX])*$")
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
        return union([_bounds(part, syntax) for part in _ALTERNATIVES.split(text)], language_of(syntax))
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
    alternatives = _ALTERNATIVES.split(text)
    caps = [_bounds(part, syntax).cap for part in alternatives]
    kept = [part for part, cap in zip(alternatives, caps, strict=True) if not cap or cap.admits(version, language)]
    bar = "||" if "||" in text else "|"
    return bar.join(_raised(part, syntax, version) for part in kept or alternatives[-1:]).strip()


def _raised(text: str, syntax: Syntax, version: str) -> str:
    language, old = language_of(syntax), _bounds(text, syntax)
    if old.floor and not is_older(old.floor, version, language):
        return text
    cap = old.cap if old.cap and old.cap.admits(version, language) else None
    separator = " " if syntax == "npm" else ", " if ", " in text else ","
    for candidate in _rewordings(text, syntax, version, separator):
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


def _rewordings(text: str, syntax: Syntax, version: str, separator: str) -> Iterable[str]:
    """The range with the new version in the place of its lower end, or before it if it has none."""
    clauses = list(_CLAUSE.finditer(text))
    lower = [each for each in clauses if each["operator"] not in ("<", "<=", "!=")]
    for clause in lower:
        before, after = text[: clause.start()], text[clause.end() :]
        operator = ">=" if clause["operator"] == ">" else clause["operator"]
        gap = text[clause.end("operator") : clause.start("version")]
        old = clause["version"]
        is_partial = syntax == "npm" and operator in ("", "=") and old.count(".") < 2
        # In these forms the number of parts decides the upper end, so it must stay.
        if operator != "~=" and not is_partial and not _WILDCARD.search(old):
            yield f"{before}{operator}{gap}{version}{after}"
        elif stem := _WILDCARD.sub("", old):
            parts = [*re.findall(r"\d+", version), "0", "0", "0"][: stem.count(".") + 1]
            moved = f"{operator}{gap}{'.'.join(parts)}{old.removeprefix(stem)}"
            yield f"{before}{moved}{after}"
            if (bounds := bounds_of(moved, syntax)) and bounds.cap:
                yield f"{before}>={version}{separator}{bounds.cap}{after}"
    if clauses and not lower:
        yield f">={version}{separator}{text.lstrip()}"


def npm_admits(text: str, version: str) -> bool:
    """False also if either cannot be read."""
    import nodesemver

    try:
        return bool(nodesemver.satisfies(version, text))
    except ValueError:
        return False


def _bounds(text: str, syntax: Syntax) -> Bounds:
    """Of a range with no alternatives. Raises ValueError."""
    # The commonest range is read without the libraries below, which are slow to import.
    if (floor := _ONLY_FLOOR.fullmatch(text)) and (syntax != "npm" or floor[1].count(".") == 2):
        return Bounds(floor[1], None)
    if not text.strip():
        return Bounds(None, None)
    bounds = _npm_bounds(text) if syntax == "npm" else _python_bounds(text)
    for version in filter(None, (bounds.floor, bounds.cap and bounds.cap.version)):
        sort_key(version, language_of(syntax))
    if bounds.floor and bounds.cap and not bounds.cap.admits(bounds.floor, language_of(syntax)):
        raise ValueError(f"{text} admits nothing")
    return bounds


def _python_bounds(text: str) -> Bounds:
    """Poetry's grammar takes in that of PEP 440, but for `===`. Its first versions also took `1.x`."""
    from poetry.core.constraints.version import parse_constraint

    ranges = parse_constraint(re.sub(r"\.[xX]\b", ".*", " ".join(text.replace("===", "==").split()))).flatten()
    if not ranges:
        raise ValueError(f"{text} admits nothing")
    # It writes an end that leaves out pre-releases as `2.dev0`.
    floor, cap = (str(end) if end else None for end in (ranges[0].min, ranges[-1].max))
    if "dev" not in text:
        floor, cap = (end and end.removesuffix(".dev0") for end in (floor, cap))
    if cap and cap not in text:
        cap = re.sub(r"(\.0)+$", "", cap)
    return Bounds(floor, Cap(cap, ranges[-1].include_max) if cap else None)


def _npm_bounds(text: str) -> Bounds:
    import nodesemver

    ends = []
    for comparator in nodesemver.Range(text, loose=False).set[0]:
        if comparator.semver is nodesemver.ANY:
            continue
        operator, version = comparator.operator, comparator.semver.version
        if operator == ">" and not comparator.semver.prerelease:
            version = nodesemver.inc(version, "patch", loose=False)
        floor = version if not operator.startswith("<") and version != "0.0.0" else None
        ends.append(Bounds(floor, Cap(version, operator != "<") if not operator.startswith(">") else None))
    return intersection(ends, "typescript")
