"""A test's mock of a module moves with the code that it stands in for. Either way the fix needs review."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.drafts import Draft, FileDraft
from lastcall.fixes.changes.mocks import Moves, keys_of, mock_of, move_mock, plain_move, retarget_mock
from lastcall.fixes.changes.renames import import_at_head
from lastcall.fixes.verification.members import where
from lastcall.fixes.verification.mends import plain_rename
from lastcall.interruptions import checkpoint
from lastcall.project.facts import Unread
from lastcall.project.search import Needle
from lastcall.syntax.names import ImportItem
from lastcall.syntax.source import Source
from lastcall.syntax.typescript import loading
from lastcall.syntax.typescript.mocks import Mock, mocks_in
from lastcall.text import encode

_MOCKING = re.compile(rb"ock(?:Module|\.module)?\s*[(<]")
_SPYING = re.compile(rb"spyOn\(|stub\(|mock\.method\(")
_TEST_FILE = re.compile(r"\.(?:test|spec)\.")


def follow_mocks(match: Match, draft: Draft) -> None:
    file = draft.files.get(match.source.path)
    if file is None or mock_of(match):
        return
    context, statement = match.context, match.reference.statement
    for module, moves in _moves(match, file).items():
        for test, mock in context.once(_mocks_of, module):
            _follow(context.about(test), mock, moves, draft)
        for name in moves:
            if spy := context.once(_spy_on, (module, name)):
                draft.review(f"{spy.path.name} replaces `{name}`, which would no longer reach this code.")
    if match.item and match.item.statement.module and (match.argument or match.rule.add or match.rule.further):
        for test, mock in context.once(_mocks_of, match.item.statement.module):
            draft.review(f"{where(test, mock.call)} mocks {mock.module}, and may check how it is called.")
    new = next((edit.text for edit in file.edits if statement and edit.span == statement.module_span), None)
    if statement and statement.module and new and not statement.type_only:
        for test, mock in context.once(_mocks_of, statement.module):
            retarget_mock(test, mock, new, draft)
            draft.review(f"{where(test, mock.call)} mocks {mock.module}. The fix makes it mock {new}.")


def _follow(context: Context, mock: Mock, moves: Moves, draft: Draft) -> None:
    test, moved = context.source, Draft("")
    is_mocked = any(key.keyword in moves for key in keys_of(test, mock))
    # A factory that spreads the real module replaces only the names that it lists.
    if not is_mocked and "..." in test.string(mock.factory):
        return
    if is_mocked and move_mock(context, mock, moves, moved) and not draft.conflicts(moved):
        draft.absorb(moved.review(f"{where(test, mock.call)} mocks {mock.module}. The fix changes that mock too."))
    else:
        draft.review(f"{where(test, mock.call)} mocks {mock.module}, which may no longer reach this code.")


def _moves(match: Match, file: FileDraft) -> dict[str, Moves]:
    """For each module, the values that the file no longer takes from it."""
    moves: dict[str, dict[str, tuple[str, str] | None]] = defaultdict(dict)
    aliased = file.aliased()
    for item, _ in file.dropped_uses:
        if item.name and item.statement.module and not (item.type_only or _is_type(match.source, item)):
            new = next(each for each in file.imports if each.beside is item) if item in aliased else None
            new = new or plain_rename(file, item)
            moves[item.statement.module][item.name] = (new.module or "", new.item.name) if new else None
    reference = match.reference
    head = import_at_head(match.source, reference.expression) if reference.role == "member" else None
    if head and head.name is None and head.statement.module and match.argument is None:
        is_export = match.source.string(reference.receiver) == head.local
        if is_export and reference.node.type != "type_identifier":
            moves[head.statement.module][match.name] = plain_move(match)
    return dict(moves)


def _is_type(source: Source, item: ImportItem) -> bool:
    uses = source.uses_of(item.local_node)
    return bool(uses) and all(use.type == "type_identifier" for use in uses)


def _mocks_of(context: Context, module: str) -> list[tuple[Source, Mock]]:
    """The mocks of a module that are in force while some test runs this file."""
    tests = _tests_with(context, _MOCKING, module)
    return [(test, mock) for test in tests for mock in mocks_in(test) if mock.module == module]


def _tests_with(context: Context, *needles: Needle) -> Iterator[Source]:
    paths = context.project.paths_with("typescript", *needles)
    return (context.project.source(path) for path in paths if context.once(may_load_file, path))


def _spy_on(context: Context, export: tuple[str, str]) -> Source | None:
    """A file with `vi.spyOn(module, "name")` or `module.name = stub`."""
    module, name = export
    word, search = re.escape(encode(name)), partial(_tests_with, context)
    call = re.compile(rb"""(?:%b)\s*[\w$]+\s*,\s*["'`]%b["'`]""" % (_SPYING.pattern, word))
    assigning = search(module, re.compile(rb"\.%b\s*=[^=]" % word))
    tests = chain(search(_SPYING, module, call), (each for each in assigning if _assigns(each, module, name)))
    return next(tests, None)


def _assigns(source: Source, module: str, name: str) -> bool:
    members = (
        each for each in source.references(name) if each.role == "member" and source.is_assigned(each.expression)
    )
    heads = (import_at_head(source, member.expression) for member in members)
    return any(head and head.statement.module == module for head in heads)


def may_load_file(context: Context, test: Path) -> bool:
    """Whether the test may load the fixed file, directly or not. A file that is no test may set up all of them."""
    fixed, pending, seen = context.source.path, [test], {test}
    if not _TEST_FILE.search(test.name):
        return True
    while pending and fixed not in seen:
        checkpoint()
        for specifier, found in context.ask(pending.pop(), _loaded, None):
            if isinstance(found, Unread):
                is_alias = found is Unread.OWN and not specifier.startswith(".")
                if is_alias or loading.may_name(specifier, fixed):
                    return True
            elif found not in seen:
                seen.add(found)
                pending.append(found)
    return fixed in seen


def _loaded(context: Context, _: None) -> list[tuple[str, Path | Unread]]:
    """What each of the file's specifiers leads to."""
    source = context.source
    found = {specifier: context.project.module(source, specifier) for specifier, _ in loading.specifiers(source)}
    return [(specifier, each if isinstance(each, Unread) else each.path) for specifier, each in found.items()]
