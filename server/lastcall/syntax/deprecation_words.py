"""Tests whether a name, a sentence or a piece of code speaks of a deprecation. Every filter uses these."""

import re

# A plain search for these is far quicker than the pattern, and most texts have none.
_FRAGMENTS = (b"eprecat", b"EPRECAT", b"FutureWarning", b"RemovedIn", b"be removed in", b"has been ")
_DEPRECATED = re.compile(
    rb"(?<!not )(?<!no longer )(?:[dD]eprecat|DEPRECAT)|FutureWarning|RemovedIn"
    rb"|will be removed in (?:(?:a|the) (?:future|next)|(?:[\w-]+ )?v?\d)|has been (?:moved to|renamed|removed)"
)


def says_deprecated(text: str | bytes) -> bool:
    """True for `@deprecated`, `RemovedIn9Warning` and "will be removed in shop 3". False for "not deprecated"."""
    data = _encoded(text)
    return any(fragment in data for fragment in _FRAGMENTS) and _DEPRECATED.search(data) is not None


def is_about_warnings(text: str | bytes) -> bool:
    """The wider test: the text says that something is deprecated, or speaks of a warning of any kind."""
    data = _encoded(text)
    return b"warn" in data or b"Warn" in data or b"WARN" in data or says_deprecated(data)


def _encoded(text: str | bytes) -> bytes:
    return text if isinstance(text, bytes) else text.encode(errors="replace")
