"""Writes a library's notices as the rules of a pack."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lastcall.deprecations.sentences import one_line
from lastcall.drafting.notices import NoticeEntry
from lastcall.model import Language, LastcallError
from lastcall.packs.loader import PACK_FILE
from lastcall.packs.validation import InvalidKeyError, parse_toml

NOTICES_FILE = "notices.toml"
_HEADER = "# Drafted from the library's own notices, and yours to edit. Drafting again only adds rules with new ids.\n"
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Za-z][a-z]*\d*|\d+")


class Library(NamedTuple):
    name: str
    version: str | None
    language: Language
    # The patterns of a pack's `modules` key.
    modules: list[str]


def write_pack(folder: Path, library: Library, entries: Sequence[NoticeEntry]) -> int:
    """Adds the rules that the pack in `folder` lacks, and returns how many those are."""
    try:
        known = _rule_ids(folder)
        rules = [
            "\n" + "".join(_lines(name, entry, library)) for name, entry in _with_ids(entries) if name not in known
        ]
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / PACK_FILE).exists():
            keys = {"format": 1, "name": _slug(library.name), "title": library.name, "package": library.name}
            lines = (
                _line(key, value)
                for key, value in (keys | {"language": library.language, "modules": library.modules}).items()
            )
            (folder / PACK_FILE).write_bytes("".join(lines).encode())
        with (folder / NOTICES_FILE).open("ab") as file:
            file.write("".join(rules if file.tell() else [_HEADER, *rules]).encode())
    except OSError as error:
        raise LastcallError(f"{error.filename}: {error.strerror}.") from None
    return len(rules)


def _rule_ids(folder: Path) -> set[str]:
    found: set[str] = set()
    for path in sorted(folder.glob("*.toml")):
        try:
            rules = parse_toml(path.read_text(encoding="utf-8-sig")).get("rule")
        except (InvalidKeyError, UnicodeError) as error:
            raise LastcallError(f"{path}: {error}") from None
        if isinstance(rules, list):
            found.update(str(rule.get("id")) for rule in rules if isinstance(rule, dict))
    return found


def _with_ids(entries: Sequence[NoticeEntry]) -> Iterator[tuple[str, NoticeEntry]]:
    taken: set[str] = set()
    for entry in sorted(entries, key=lambda each: (each.notice.name, each.key, each.spellings)):
        name = first = _slug(entry.notice.name + (" option" if entry.key == "defines" else ""))
        count = 1
        while name in taken:
            count += 1
            name = f"{first}-{count}"
        taken.add(name)
        yield name, entry


def _lines(name: str, entry: NoticeEntry, library: Library) -> Iterator[str]:
    notice, spellings = entry.notice, entry.spellings or entry.inherited
    keys = {
        "id": name,
        entry.key: spellings[0] if len(spellings) == 1 else spellings,
        "arg": notice.argument,
        "rename": notice.change.rename if notice.change else None,
        "removed_in" if notice.is_removal_ahead(library.version, library.language) else "planned": notice.removed_in,
        "message": one_line(notice.text).replace("$", "$$") or "$name is deprecated.",
    }
    yield "[[rule]]\n"
    yield from (_line(key, value) for key, value in keys.items() if value is not None)
    if notice.removed_after:
        yield f"removed_after = {notice.removed_after}\n"


def _line(key: str, value: object) -> str:
    # For printable text, numbers and lists of them, JSON is also TOML.
    is_long = isinstance(value, list) and len(value) > 2
    return f"{key} = {json.dumps(value, ensure_ascii=False, indent=4 if is_long else None)}\n"


def _slug(name: str) -> str:
    return "-".join(_WORD.findall(name)).lower() or "unnamed"
