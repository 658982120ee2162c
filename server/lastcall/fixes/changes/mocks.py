"""Rewrites a Vitest or Jest mock, so that it stands in for a module's names where they have moved to."""

from collections.abc import Mapping

from tree_sitter import Node

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.drafts import Draft
from lastcall.deprecations.matching import matches_at
from lastcall.fixes.changes.renames import rekeying
from lastcall.model import Withheld
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Argument
from lastcall.syntax.typescript.loads import loads_of
from lastcall.syntax.typescript.mocks import Mock, factory_objects, mock_at, mock_of_key, mocks_in
from lastcall.text import Edit

# The new module and name of each export. None if its uses are rewritten, and nothing takes its place.
Moves = Mapping[str, tuple[str, str] | None]

STILL_USED = "Code that still uses the old name loses this mock."


def mock_of(match: Match) -> Mock | None:
    """The mock whose path, or a key of whose factory, the match is on."""
    if match.code is None or match.source.language != "typescript":
        return None
    statement = match.code.statement
    return mock_at(match.source, statement.node) if statement else mock_of_key(match.source, match.code.node)


def change_mock(match: Match, mock: Mock) -> Draft | Withheld:
    """The fix of a finding on the mock itself."""
    draft, new = Draft("Mock the replacement"), match.rule.renamed(match.symbol)
    if match.reference.statement and new and not new.endswith("*"):
        retarget_mock(match.source, mock, new, draft)
    elif match.reference.statement or not move_mock(match.context, mock, {match.name: plain_move(match)}, draft):
        return Withheld("The mock cannot follow by itself. Change it together with the code that it is for.")
    return draft.review(STILL_USED)


def plain_move(match: Match) -> tuple[str, str] | None:
    """The new module and name, if the rule only moves or renames an export."""
    rule = match.rule
    module, _, name = (rule.renamed(match.symbol) or "").partition("#")
    changes_calls = rule.template or rule.transform or rule.awaited or rule.arg is not None
    return (module, name) if name and "." not in name and "*" not in module and not changes_calls else None


def keys_of(source: Source, mock: Mock) -> list[Argument]:
    return [entry for each in factory_objects(source, mock) for entry in source.entries(each) or () if entry.keyword]


def move_mock(context: Context, mock: Mock, moves: Moves, draft: Draft) -> bool:
    """False if one mock cannot serve its names afterwards, as when they part ways."""
    source = context.source
    keys = {key.keyword or "": key for key in keys_of(source, mock)}
    targets = {name: moves.get(name) or _destination(context, mock, key) for name, key in keys.items()} or dict(moves)
    modules = {target[0] if target else None for target in targets.values()}
    if len(modules) > 1 or None in modules or any(moves[name] is None for name in moves.keys() & keys.keys()):
        return False
    module = modules.pop() or ""
    if module != mock.module:
        # With no factory the mock covers every export, also those that stay.
        if not keys or any(other.module == module for other in mocks_in(source)):
            return False
        retarget_mock(source, mock, module, draft)
    for name, target in targets.items():
        key = keys.get(name)
        if key and key.keyword_node and target and target[1] not in keys and (name in moves or module != mock.module):
            draft.edit(source, rekeying(source, key.keyword_node, key.node, target[1]))
    return source.path in draft.files


def retarget_mock(source: Source, mock: Mock, module: str, draft: Draft) -> None:
    """Its factory may load the real module, and must then load the new one."""
    texts = source.occurrences(mock.module, mock.factory) if mock.factory else ()
    loaded = [text.parent for text in texts if text.parent and next(loads_of(source, text.parent), None)]
    draft.edit(source, *(_inside(string, module) for string in (mock.path, *loaded)))


def _inside(string: Node, text: str) -> Edit:
    return Edit(string.start_byte + 1, string.end_byte - 1, text)


def _destination(context: Context, mock: Mock, key: Argument) -> tuple[str, str] | None:
    reference = context.source.reference(key.keyword_node) if key.keyword_node else None
    moves = (plain_move(match) for match in matches_at(context, reference)) if reference else ()
    return next(filter(None, moves), (mock.module, key.keyword or ""))
