"""A stand-in for an object, such as a test's hand-made runtime or a `Mock`, follows the member that a fix changes.

Nothing traces a fake to the code that gets it, so it is known by the member's name. It is changed only if it is also
named after the object, as `mock_log` is after `logger`. Either way the fix needs review.
"""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.drafts import Draft
from lastcall.deprecations.matching import matches_at
from lastcall.fixes.changes.renames import head_of, rekeying
from lastcall.fixes.verification.members import CLASSES, definitions_of, is_member_of_class, new_name, where
from lastcall.fixes.verification.mocks import may_load_file
from lastcall.semantic.values import Definition
from lastcall.syntax.document import field, has_token, parts, replacement
from lastcall.syntax.python.patches import patches_in
from lastcall.syntax.source import Source
from lastcall.text import Edit, encode, insertion

_TEST_CODE = re.compile(r"(?:^|[/._-])(?:tests?|specs?|conftest|testing|mocks?|fakes?|stubs?|fixtures?|harness)[/._-]")
_MOCK_MEMBER = re.compile(r"assert_\w+|call(?:ed|_\w+)|mock_calls|return_value|side_effect")
_MOCKING = re.compile(rb"[Mm]ock|patch|assert")
_CALL = re.compile(r"(?:mock\.)?call\b")
_MAKES_MOCK = re.compile(r"Mock|Namespace|mock")
_SPIES = ("method", "spyOn", "stub", "spy")
_WORDS = re.compile(r"[A-Z]?[a-z]{2,}")


class _Fake(NamedTuple):
    """`node` is the member's name, and `label` what the code calls the object."""

    source: Source
    node: Node
    label: str
    # The key or method, if it is defined here.
    definition: Node | None = None
    # A class of the program itself may have callers that no fix reaches.
    is_movable: bool = True


def follow_fakes(match: Match, draft: Draft) -> None:
    reference, source = match.reference, match.source
    if reference.role != "member" or reference.receiver is None or not is_member_of_class(match):
        return
    owners = [source.string(reference.receiver).rpartition(".")[2], match.symbol.rsplit(".", 2)[-2].rpartition("#")[2]]
    new, is_replaceable = new_name(match, draft), _may_be_handed_in(source, reference.receiver)
    moved, left = [], []
    for fake in match.context.once(_fakes_of, reference.name):
        is_named = _is_named_after(fake.label, owners)
        if fake.definition and not is_replaceable:
            continue
        if new and is_named and fake.is_movable:
            draft.absorb(Draft("").edit(fake.source, *_renamed(fake, new, awaited=match.rule.awaited)))
            moved.append(fake)
        elif is_named or match.call:
            left.append(fake)
    for fake in moved[:1]:
        draft.review(f"{where(fake.source, fake.node)} fakes `{reference.name}`. The fix makes it fake `{new}`.")
    for fake in {fake.source: fake for fake in reversed(left)}.values():
        draft.review(f"{where(fake.source, fake.node)} may fake `{reference.name}`, and would then have to change too.")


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


def _renamed(fake: _Fake, new: str, *, awaited: bool) -> list[Edit]:
    source, node, member = fake.source, fake.node, fake.definition
    if member is None:
        return [replacement(node, re.sub(r"\w+(?=\W*$)", new, source.string(node)))]
    edit, value = rekeying(source, node, member, new), field(member, "value")
    if awaited and member.type == "method_definition" and parts(member)[0] == member.children[0] == node:
        return [Edit(edit.start, edit.end, f"async {edit.text}")]
    if awaited and value and value.type in source.function_types and not has_token(value, "async"):
        return [edit] if field(value, "return_type") else [edit, insertion(value.start_byte, "async ")]
    return [edit]


def _fakes_of(context: Context, name: str) -> list[_Fake]:
    if context.source.language == "python":
        return [*_python_fakes(context, name)]
    # A file that only calls the member has no fake, and need not be read.
    not_a_call = re.compile(rb"(?<![.\w])%b\b|\.%b\b(?!\s*\()" % ((re.escape(encode(name)),) * 2))
    found = context.project.sources_with("typescript", name, not_a_call)
    tests = (each for each in found if _is_test_code(context, each))
    fakes = (fake for test in tests for fake in _script_fakes(context.about(test), name))
    return list(filter(lambda fake: context.once(may_load_file, fake.source), fakes))


def _is_test_code(context: Context, source: Source) -> bool:
    """Goes by the file's name, and by those of its folders that the fixed file is not in."""
    folders = (folder.name for folder in source.path.parents if not context.source.path.is_relative_to(folder))
    return _TEST_CODE.search("/".join([*folders, source.path.name])) is not None


def _script_fakes(context: Context, name: str) -> Iterator[_Fake]:
    test = context.source
    for node in test.occurrences(name):
        reference = test.reference(node)
        if reference is None:
            spy = test.enclosing(node, ("call_expression",))
            arguments = parts(field(spy, "arguments"))
            if test.string(field(field(spy, "function"), "property")) in _SPIES and node.parent in arguments[1:2]:
                yield _Fake(test, node, _last_name(test, arguments[0]))
        elif (defined := test.definition(reference)) and defined.receiver:
            yield _Fake(test, defined.node, _label(test, defined.receiver), defined.expression)
        elif reference.role == "member" and reference.receiver and not matches_at(context, reference):
            yield _Fake(test, reference.node, _last_name(test, reference.receiver))


def _python_fakes(context: Context, name: str) -> Iterator[_Fake]:
    for source, defined in context.once(definitions_of, name):
        holder = defined.receiver
        if holder and holder.type in CLASSES:
            # One with a base from a library is no stand-in. If it overrides the member, that is found as such.
            if not any(base.proven for base in context.resolver.inherited(Definition(source, holder, "class"))):
                yield _Fake(
                    source, defined.node, _label(source, holder), defined.expression, _is_test_code(context, source)
                )
        elif holder and _MAKES_MOCK.search(source.string(field(holder.parent, "function"))):
            yield _Fake(source, defined.node, _label(source, holder), defined.expression)
    for source in context.project.sources_with("python", name, _MOCKING):
        for reference in source.references(name):
            label, outer = source.string(reference.receiver), reference.expression.parent
            is_asked = _MOCK_MEMBER.fullmatch(source.string(field(outer, "attribute"))) or _CALL.match(label)
            is_set = _is_test_code(context, source) and source.is_assigned(reference.expression)
            if reference.role == "member" and (is_asked or is_set):
                yield _Fake(source, reference.node, label)
        for patch in patches_in(source):
            owner = (patch.owner or "").rpartition(".")[2]
            if patch.name == name and owner not in sys.stdlib_module_names:
                yield _Fake(source, patch.node, owner)


def _last_name(source: Source, expression: Node) -> str:
    return source.string(expression).partition(" as ")[0].rpartition(".")[2]


def _label(source: Source, holder: Node) -> str:
    """The name of a class, or else of the nearest key, variable or function that holds a literal."""
    names = (field(outer, key) for outer in (holder, *source.ancestors(holder)) for key in ("key", "name", "left"))
    return source.string(next(filter(None, names), None))
