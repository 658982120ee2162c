"""A stand-in for an object, such as a test's hand-made runtime or a `Mock`, follows the member that a fix changes.

Nothing traces a fake to the code that gets it, so it is known by the member's name. It is changed only if it is also
named after the object, as `mock_log` is after `logger`. Either way the fix needs review.
"""

import re
import sys
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.drafts import Draft
from lastcall.deprecations.matching import matches_at
from lastcall.fixes.changes.renames import head_of, rekeying
from lastcall.fixes.verification.members import CLASSES, declaring, definitions_in, is_member_of_class, new_name, where
from lastcall.fixes.verification.mocks import may_load_file
from lastcall.semantic.values import Definition
from lastcall.syntax.document import field, has_token, parts, replacement
from lastcall.syntax.python.patches import patches_in
from lastcall.syntax.source import Source
from lastcall.text import Edit, encode, insertion

_TEST_CODE = re.compile(r"(?:^|[/._-])(?:tests?|specs?|conftest|testing|mocks?|fakes?|stubs?|fixtures?|harness)[/._-]")
_MOCK_MEMBER = re.compile(r"assert_\w+|call(?:ed|_\w+)|mock_calls|return_value|side_effect")
_MOCKING = re.compile(rb"[Mm]ock|patch|assert")
# What a file holds if it asks a mock about the member NAME, sets it, deletes it or patches it.
_MOCKED = (
    rb"""NAME(?:[\s\\)]*(?:\.\s*(?:assert_|call|mock_calls|return_value|side_effect)|[:"']|(?:,[^(\n]*)?=[^=]))"""
    rb"|call\b[^\n]*\.NAME|del [^\n]*NAME"
)
_CALL = re.compile(r"(?:mock\.)?call\b")
_MAKES_MOCK = re.compile(r"Mock|Namespace|mock")
_SPIES = ("method", "spyOn", "stub", "spy")
_WORDS = re.compile(r"[A-Z]?[a-z]{2,}")
_FILES_NAMED = 3


class _Wanted(NamedTuple):
    """The member to look for in a file, and what the fix makes of it."""

    name: str
    new: str | None
    is_awaited: bool
    is_in_test: bool = True


class _Fake(NamedTuple):
    path: Path
    place: str
    # What the code calls the object.
    label: str
    is_definition: bool
    # Those that make it fake the new member. There are none if it cannot be changed.
    edits: list[Edit]


def follow_fakes(match: Match, draft: Draft) -> None:
    reference, source = match.reference, match.source
    if reference.role != "member" or reference.receiver is None or not is_member_of_class(match):
        return
    owners = [source.string(reference.receiver).rpartition(".")[2], match.symbol.rsplit(".", 2)[-2].rpartition("#")[2]]
    name, new, is_replaceable = reference.name, new_name(match, draft), _may_be_handed_in(source, reference.receiver)
    moved: list[str] = []
    left: dict[Path, str] = {}
    for fake in match.context.once(_fakes_of, _Wanted(name, new, match.rule.awaited)):
        is_named = _is_named_after(fake.label, owners)
        if fake.is_definition and not is_replaceable:
            continue
        if is_named and fake.edits:
            draft.absorb(Draft("").edit(match.context.project.source(fake.path), *fake.edits))
            moved.append(fake.place)
        elif is_named or match.call:
            left.setdefault(fake.path, fake.place)
    if moved:
        draft.review(f"{moved[0]} fakes `{name}`. The fix makes it fake `{new}`.")
    for path in sorted(left, key=lambda path: -_shared_depth(path, source.path))[:_FILES_NAMED]:
        draft.review(f"{left[path]} may fake `{name}`, and would then have to change too.")
    if len(left) > _FILES_NAMED:
        draft.review(f"In all, {len(left)} files may fake `{name}`.")


def _may_be_handed_in(source: Source, receiver: Node) -> bool:
    """False for `self`, and for a Python module's variable, which only a patch replaces."""
    if source.string(receiver) in ("self", "cls", "this"):
        return False
    variable = source.variable(head_of(receiver))
    return source.language != "python" or (variable is not None and variable.scope != source.root)


def _is_named_after(label: str, owners: list[str]) -> bool:
    words = [word.lower() for word in _WORDS.findall(label)]
    wanted = [word.lower() for owner in owners for word in _WORDS.findall(owner)[-1:]]
    return any(word.startswith(other) or other.startswith(word) for word in words for other in wanted)


def _fake(source: Source, wanted: _Wanted, node: Node, label: str, definition: Node | None = None) -> _Fake:
    """`node` is the member's name, and `definition` the key or method if it is defined here."""
    edits = _renamed(source, node, definition, wanted.new, awaited=wanted.is_awaited) if wanted.new else []
    return _Fake(source.path, where(source, node), label, definition is not None, edits)


def _renamed(source: Source, node: Node, member: Node | None, new: str, *, awaited: bool) -> list[Edit]:
    if member is None:
        return [replacement(node, re.sub(r"\w+(?=\W*$)", new, source.string(node)))]
    edit, value = rekeying(source, node, member, new), field(member, "value")
    if awaited and member.type == "method_definition" and parts(member)[0] == member.children[0] == node:
        return [Edit(edit.start, edit.end, f"async {edit.text}")]
    if awaited and value and value.type in source.function_types and not has_token(value, "async"):
        return [edit] if field(value, "return_type") else [edit, insertion(value.start_byte, "async ")]
    return [edit]


def _fakes_of(context: Context, wanted: _Wanted) -> list[_Fake]:
    name, search, found = wanted.name, context.project.paths_with, []
    word = re.escape(encode(name))
    if context.source.language == "python":
        mocked = re.compile(_MOCKED.replace(b"NAME", word))
        for question, needles in (
            (_python_stand_ins, [declaring(name, "python")]),
            (_python_mocks, [_MOCKING, mocked]),
        ):
            for path in search("python", name, *needles):
                found += context.ask(path, question, wanted._replace(is_in_test=_is_test_code(context, path)))
        return found
    # A file that only calls the member has no fake, and need not be read.
    not_a_call = re.compile(rb"%b\b(?:(?<![.\w]%b)|(?<=\.%b)(?!\s*\())" % (word, word, word))
    for path in search("typescript", name, not_a_call):
        if _is_test_code(context, path) and context.once(may_load_file, path):
            found += context.ask(path, _script_fakes, wanted)
    return found


def _is_test_code(context: Context, path: Path) -> bool:
    """Goes by the file's name, and by those of its folders that the fixed file is not in."""
    return _TEST_CODE.search("/".join(path.parts[_shared_depth(path, context.source.path) :])) is not None


def _shared_depth(path: Path, other: Path) -> int:
    """How many folders, from the top, both files are in."""
    return len(commonprefix([path.parts[:-1], other.parts[:-1]]))


def _script_fakes(context: Context, wanted: _Wanted) -> list[_Fake]:
    test, found = context.source, []
    for node in test.occurrences(wanted.name):
        reference = test.reference(node)
        if reference is None:
            spy = test.enclosing(node, ("call_expression",))
            arguments = parts(field(spy, "arguments"))
            if test.string(field(field(spy, "function"), "property")) in _SPIES and node.parent in arguments[1:2]:
                found.append(_fake(test, wanted, node, _last_name(test, arguments[0])))
        elif (defined := test.definition(reference)) and defined.receiver:
            found.append(_fake(test, wanted, defined.node, _label(test, defined.receiver), defined.expression))
        elif reference.role == "member" and reference.receiver and not matches_at(context, reference):
            found.append(_fake(test, wanted, reference.node, _last_name(test, reference.receiver)))
    return found


def _python_stand_ins(context: Context, wanted: _Wanted) -> list[_Fake]:
    """The classes that define the member, and the mocks that are made with it as a keyword."""
    source, found = context.source, []
    for defined in definitions_in(source, wanted.name):
        holder = defined.receiver
        if holder and holder.type in CLASSES:
            # One with a base from a library is no stand-in. If it overrides the member, that is found as such.
            if not any(base.proven for base in context.resolver.inherited(Definition(source, holder, "class"))):
                fake = _fake(source, wanted, defined.node, _label(source, holder), defined.expression)
                # A class of the program itself may have callers that no fix reaches.
                found.append(fake if wanted.is_in_test else fake._replace(edits=[]))
        elif holder and _MAKES_MOCK.search(source.string(field(holder.parent, "function"))):
            found.append(_fake(source, wanted, defined.node, _label(source, holder), defined.expression))
    return found


def _python_mocks(context: Context, wanted: _Wanted) -> list[_Fake]:
    """Where the member is set, patched, or asked how it was called."""
    source, found = context.source, []
    for reference in source.references(wanted.name):
        label, outer = source.string(reference.receiver), reference.expression.parent
        is_asked = _MOCK_MEMBER.fullmatch(source.string(field(outer, "attribute"))) or _CALL.match(label)
        if reference.role == "member" and (
            is_asked or (wanted.is_in_test and source.is_assigned(reference.expression))
        ):
            found.append(_fake(source, wanted, reference.node, label))
    for patch in patches_in(source):
        owner = (patch.owner or "").rpartition(".")[2]
        if patch.name == wanted.name and owner not in sys.stdlib_module_names:
            found.append(_fake(source, wanted, patch.node, owner))
    return found


def _last_name(source: Source, expression: Node) -> str:
    return source.string(expression).partition(" as ")[0].rpartition(".")[2]


def _label(source: Source, holder: Node) -> str:
    """The name of a class, or else of the nearest key, variable or function that holds a literal."""
    names = (field(outer, key) for outer in (holder, *source.ancestors(holder)) for key in ("key", "name", "left"))
    return source.string(next(filter(None, names), None))
