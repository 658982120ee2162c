"""Writes the members that a package has lost into a pack's own rule files, as cases under a marking comment."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from lastcall.drafting.members import Members, members_of, removed_members
from lastcall.drafting.releases import Subpath, UnpackedRelease
from lastcall.model import LastcallError
from lastcall.packs.schema import Keys, RuleFile, listed
from lastcall.packs.validation import InvalidKeyError, parse_toml, suggestion, validated

# The comment, and all that follows it up to the next rule.
_SECTION = re.compile(
    r"^(?P<comment># lastcall pack draft: (?P<key>symbol|defines) for(?P<roots>(?: @\w+)+)) *$.*?(?=^\[\[rule\]\]|\Z)",
    re.MULTILINE | re.DOTALL,
)
_ROOT = re.compile(r"@\w+")


class MemberRules:
    """Reads no declarations for a pack that has no such comment."""

    def __init__(self, folder: Path) -> None:
        self._texts = {path: _read(path) for path in sorted(folder.glob("*.toml"))}
        self._history: list[tuple[str, Members]] = []
        wanted = {
            root
            for text in self._texts.values()
            for found in _SECTION.finditer(text)
            for root in found["roots"].split()
        }
        files = [_written_part(path, text) for path, text in self._texts.items()] if wanted else []
        roots = {name: root for file in files for name, root in file.roots.items()}
        for name in sorted(root[1:] for root in wanted if root[1:] not in roots):
            raise LastcallError(f'{folder}: No root is named "{name}".{suggestion(name, roots)}')
        self._roots = {name: root for name, root in roots.items() if f"@{name}" in wanted}
        self._written = {
            symbol for file in files for rule in file.rule for keys in (rule, *rule.case) for symbol in _targets(keys)
        }

    def read(self, release: UnpackedRelease, subpaths: Mapping[str, Subpath]) -> None:
        """To be called for each release, the oldest first."""
        if self._roots:
            self._history.append((release.version, members_of(release, subpaths, self._roots)))

    def write(self) -> dict[Path, int]:
        """Returns how many members each rewritten file names."""
        removed = removed_members(self._history) if self._history else {}
        removed = {symbol: version for symbol, version in removed.items() if not self._has_rule(symbol)}
        counts = {}
        for path, text in self._texts.items():
            if sections := list(_SECTION.finditer(text)):
                counts[path] = len({symbol for section in sections for symbol in _under(section, removed)})
                new = _SECTION.sub(lambda section: "\n".join(self._lines(section, removed)) + "\n", text)
                path.write_text(new.rstrip("\n") + "\n", encoding="utf-8", newline="\n")
        return counts

    def _has_rule(self, symbol: str) -> bool:
        """A rule that is written for the member, or for one below it, knows more."""
        return any(f"{written}.".startswith(f"{symbol}.") for written in self._written)

    def _lines(self, section: re.Match[str], removed: Mapping[str, str]) -> Iterator[str]:
        by_release = defaultdict(list)
        for symbol in _under(section, removed):
            by_release[removed[symbol]].append(symbol)
        yield from (section["comment"], "")
        for version in (version for version, _ in self._history if version in by_release):
            yield from ("[[rule.case]]", f'removed_in = "{version}"', f"{section['key']} = [")
            yield from (f'    "{symbol}",' for symbol in by_release[version])
            yield from ("]", "")


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise LastcallError(f"{path}: {error}.") from None


def _written_part(path: Path, text: str) -> RuleFile:
    try:
        data = parse_toml(_SECTION.sub("", text))
        return validated({key: data[key] for key in ("roots", "rule") if key in data}, RuleFile)
    except InvalidKeyError as error:
        raise LastcallError(f"{path}: {error}") from None


def _targets(keys: Keys) -> list[str]:
    return listed(keys.symbol) + listed(keys.defines) if keys.arg is None else []


def _under(section: re.Match[str], removed: Mapping[str, str]) -> list[str]:
    roots = section["roots"].split()
    return sorted(symbol for symbol in removed if _ROOT.findall(symbol)[0] in roots)
