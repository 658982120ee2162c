"""Reads what a library says of a deprecation: since when, and when the thing goes. The text is untrusted."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

MAX_LINE = 240
# Only the start of a text is read, so that no pattern can take long.
_MAX_READ = 2000

_TERMINAL_ESCAPE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
# JSDoc's links, Sphinx's roles, reStructuredText's and Markdown's links, and bold text.
_MARKUP = (
    (re.compile(r"\{@link(?:code|plain)?\s+([^\s|}]+)[^{}]*\}"), r"`\1`"),
    (re.compile(r":(?:\w+:)?\w+:`(?:[^`<]*<)?[~!.]*(?:_\w+\.)?([^`<>]+)>?`"), r"`\1`"),
    (re.compile(r"`([^`<]+?)\s*<(https?://[^`>]+)>`__?"), r"\1 (\2)"),
    (re.compile(r"\[([^\][]+)\]\((https?://[^()\s]+)\)"), r"\1 (\2)"),
    (re.compile(r"(?<![\w(*])\*\*(\w[^*]{0,60}?(?<=\S))\*\*(?!\w)"), r"\1"),
    (re.compile(r"``+"), "`"),
)
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.) ")
_LINK_ASIDE = re.compile(r" \([^()]*https?://[^()]*\)")
_SAYS_WHAT_TO_WRITE = re.compile(
    r"\b(?:use|instead|replaced|superseded|renamed|moved|available|in favou?r of|refer to|migrate|switch)\b", re.I
)

_DAY = r"\W{1,3}(\d{4}-\d\d-\d\d)"
_LAST_DAY = re.compile(rf"\b(?:through|until|remov\w*(?:\W+\w+){{0,3}}?\W+after|compatibility day){_DAY}", re.I)
_FIRST_DAY_WITHOUT = re.compile(rf"\bremov\w* on(?: or after)?{_DAY}", re.I)

_UNITS = r" (?:days|weeks|months|years|minor|major|releases|versions)\b"
_NUMBER = rf"(\d{{1,4}}(?:\.\d{{1,4}}){{0,3}})(?:\.x|\.dev\d*)?(?!\w|[-/.]\d|%|{_UNITS})"
_NOT_A_NAME = r"(?!(?:favou?r|place|since|python|node|node\.js|about|issue|pr|pep|and|or|of|as|after|deprecated)\b)"
# "shop 3.0", "version 3", "the next major release (v3)", "shop>=3.0".
_RELEASE = (
    rf"(?:{_NOT_A_NAME}[A-Za-z][\w-]{{0,30}},? ){{0,4}}?"
    rf"[(`'\"]?(?:[A-Za-z][\w-]{{0,30}}(?:>=|==|@|-(?=v?\d+\.\d)))?v?{_NUMBER}"
)
_GOES = (
    r"(?:remov(?:ed|al|e)|deleted|dropped|go(?:es|ing)? away|(?:stop|cease) (?:working|to work)|unsupported"
    r"|no longer (?:be )?\w+|not be (?:supported|available|allowed|accepted)|keyword-only|will (?:error|raise|fail)"
    r"|(?:raise|become|be|result in|cause|throw)s? (?:an? )?[\w`]{0,40}(?:error|exception)`?)"
)
_WHEN = r"(?:in|from|with|by|for|at|as of|starting(?: in| with| from)?|beginning(?: in| with)?)"
_REMOVALS = (
    re.compile(rf"\b{_GOES}(?: (?:entirely|completely|it|this|from \w+|\w+ for)){{0,2}} {_WHEN} {_RELEASE}", re.I),
    re.compile(r"\bwill be removed (\d{1,4}(?:\.\d{1,4}){1,2})(?![\w-]|\.\d| [a-z]+s\b)"),
    re.compile(rf"(?:^|[.;] ){_WHEN} {_RELEASE},? (?:[^\s.;]+ ){{0,8}}?will (?:be )?{_GOES}", re.I),
)
_NEGATED = re.compile(r"(?:\bnot|\bnever|n't)(?: be)? $", re.I)
_PAST = re.compile(r"\b(?:was|were|been) $", re.I)
_CLASS_VERSION = re.compile(r"RemovedIn[A-Za-z]*?(\d+(?:_\d+)*)(?:Deprecation)?(?:Warning)?")
_SINCE = re.compile(rf"\bdeprecated,? (?:(?:since|in|as of|from):? ){_RELEASE}", re.I)


class Removal(NamedTuple):
    """The first version without the thing, and the last day with it."""

    version: str | None = None
    last_day: date | None = None


def plain(text: str) -> str:
    """The whole text as one printable line, without its markup. Code stays between backticks."""
    text = _TERMINAL_ESCAPE.sub("", text[:_MAX_READ])
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def sentences_of(text: str) -> list[str]:
    return _BETWEEN_SENTENCES.split(plain(text))


def one_line(text: str) -> str:
    """Plain text of at most `MAX_LINE` characters. Of a longer text, the sentences that say what to write are kept."""
    if len(line := plain(text)) <= MAX_LINE:
        return line
    sentences = sentences_of(_LINK_ASIDE.sub("", line))
    advice = [index for index, each in enumerate(sentences) if _SAYS_WHAT_TO_WRITE.search(each)]
    kept: list[int] = []
    for index in dict.fromkeys([*advice[:1], 0, *advice, *range(len(sentences))]):
        if kept and len(" ".join(sentences[each] for each in [*kept, index])) > MAX_LINE:
            break
        kept.append(index)
    line = " ".join(sentences[index] for index in sorted(kept))
    return line if len(line) <= MAX_LINE else line[: MAX_LINE - 1].rsplit(" ", 1)[0] + "…"


def deprecated_since(text: str) -> str | None:
    """1.4 for "deprecated since 1.4" and for "Deprecated in Shop V1.4"."""
    found = _SINCE.search(plain(text))
    return found[1] if found else None


def removal_in(text: str) -> Removal:
    """What the text says of the removal. "Deprecated since 1.4" says nothing of it."""
    line = plain(text)
    return Removal(_version_in(line), last_day_in(line))


def last_day_in(text: str) -> date | None:
    """The last day of support, if the text states one. Other dates are not deadlines."""
    for pattern, days_before in ((_LAST_DAY, 0), (_FIRST_DAY_WITHOUT, 1)):
        if found := pattern.search(text[:_MAX_READ]):
            with suppress(ValueError, OverflowError):
                return date.fromisoformat(found[1]) - timedelta(days_before)
    return None


def version_in_class_name(name: str, package: str = "") -> str | None:
    """6.0 for `RemovedInDjango60Warning`, 9 for `PytestRemovedIn9Warning`, and 4 for pandas's `Pandas4Warning`."""
    found = _CLASS_VERSION.search(name[:_MAX_READ]) or re.fullmatch(rf"{re.escape(package)}(\d)Warning", name, re.I)
    if found is None:
        return None
    digits = found[1]
    if "_" in digits or len(digits) == 1:
        return digits.replace("_", ".")
    # Of three digits, 110 may be 1.10 or 11.0.
    return f"{digits[0]}.{digits[1]}" if len(digits) == 2 else None


def _version_in(line: str) -> str | None:
    for pattern in _REMOVALS:
        for found in pattern.finditer(line):
            is_year = found[1].isdigit() and len(found[1]) == 4
            before = line[: found.start()]
            if not (is_year or _NEGATED.search(before) or _PAST.search(before)):
                return found[1]
    return None
