"""The tags of a JSDoc comment that a summary keeps."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MARGIN = re.compile(r"(?:^|(?<=[\r\n]))[ \t]*\* ?")
_DEPRECATED = re.compile(r"(?:^|\s)@deprecated\b(.*?)(?=\s@\w|$)", re.DOTALL)
_LINK = re.compile(r"\{@link(?:code|plain)?\s+([^}]*)\}")
_TYPED_TAG = re.compile(r"(?:^|\s)@(param|returns?|type|typedef|prop|property)\s*\{")
_NAME = re.compile(r"\s*(\[)?([\w$.]*)")
_MAX_TEXT = 4000


class TypedTag(NamedTuple):
    """Such as `@param {string} [name]`."""

    tag: str
    type: str
    name: str
    is_optional: bool


def documents_code(comment: str) -> bool:
    """Whether it is JSDoc about the code after it, and not about a type that it defines itself."""
    return comment.startswith("/**") and "@typedef" not in comment and "@callback" not in comment


def deprecation(comment: str) -> str | None:
    """The text of the `@deprecated` tag on one line, which may be empty."""
    found = _DEPRECATED.search(_content(comment)) if "@deprecated" in comment else None
    if found is None:
        return None
    return " ".join(_LINK.sub(r"\1", found[1][:_MAX_TEXT]).split()).lstrip("-\N{EN DASH}\N{EM DASH}: ")


def typed_tags(comment: str) -> Iterator[TypedTag]:
    content = _content(comment[:_MAX_TEXT]) if "{" in comment else ""
    for found in _TYPED_TAG.finditer(content):
        end = _closing_brace(content, found.end())
        if name := _NAME.match(content, end + 1):
            written = content[found.end() : end].strip()
            is_optional = bool(name[1]) or written.endswith("=")
            yield TypedTag(found[1], written.strip("?!=").replace(".<", "<"), name[2], is_optional)


def _content(comment: str) -> str:
    return _MARGIN.sub("", comment[3:-2])


def _closing_brace(text: str, start: int) -> int:
    depth = 1
    for index in range(start, len(text)):
        depth += {"{": 1, "}": -1}.get(text[index], 0)
        if depth == 0:
            return index
    return len(text)
