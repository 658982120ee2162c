"""Writes Markdown in which text stays text."""

import re
from urllib.parse import quote

_CODE_SPAN = re.compile(r"(`[^`\r\n]+`)")
_SPECIAL = re.compile(r"[\\*_\[\]<>|&~#]|(?<=\w):(?=//)|(?<=www)\.")
_MENTION = re.compile(r"(?<!\w)@\w[\w/-]*")
_BLOCK_START = re.compile(r"^(\d*)([-+=.)])")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Without characters that steer a terminal or reorder a line. One character stands in for each."""
    return _CONTROL.sub("\ufffd", text)


def one_line(text: str) -> str:
    return printable(text.replace("\n", "\ufffd"))


def prose(text: str) -> str:
    """Keeps `code`, paragraphs and lists. Links, images, HTML and emphasis come out as they were typed."""
    pieces = _CODE_SPAN.split(printable(text.replace("\r\n", "\n").strip()))
    pieces[::2] = [_SPECIAL.sub(r"\\\g<0>", piece).replace("`", "&#96;") for piece in pieces[::2]]
    return "".join(pieces)


def inline(text: str) -> str:
    return prose(" ".join(text.split()))


def paragraph(text: str) -> str:
    """For a tracker: it opens no list, and a word such as `@deprecated` calls no user of that name."""
    pieces = _CODE_SPAN.split(text)
    pieces[::2] = [_MENTION.sub(r"`\g<0>`", piece.replace("`", "'")) for piece in pieces[::2]]
    return _BLOCK_START.sub(r"\1\\\2", inline("".join(pieces)))


def code(text: str) -> str:
    text = printable(" ".join(text.splitlines()))
    ticks = "`" * (_longest_ticks(text) + 1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def fenced(text: str, language: str) -> str:
    fence = "`" * max(3, _longest_ticks(text) + 1)
    lines = re.split(r"\r\n|\r|\n", text.strip("\r\n"))
    return "\n".join([fence + language, *map(printable, lines), fence])


def link(label: str, url: str) -> str:
    return f"[{inline(label)}]({quote(url, safe=':/?#=&%@+,')})"


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
