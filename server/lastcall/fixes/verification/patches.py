"""A Python test's patch moves with the code that it stands in for. Either way the fix needs review."""

import re
from collections.abc import Iterator
from functools import partial

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.changes.renames import head_of, import_at_head
from lastcall.fixes.verification.dependents import is_needed, may_lead_to
from lastcall.fixes.verification.members import is_member_of_class, where
from lastcall.fixes.verification.mends import keep_name, plain_rename
from lastcall.interruptions import checkpoint
from lastcall.packs.symbols import last_name
from lastcall.syntax.python.patches import PATCHING, Patch, patches_in, patches_of
from lastcall.syntax.python.paths import member_pattern, module_name
from lastcall.syntax.source import Source
from lastcall.text import Edit, encode


def follow_patches(match: Match, draft: Draft) -> None:
    if match.reference.role == "definition":
        return
    if match.argument is None:
        _follow_patched_symbol(match, draft)
        _follow_patched_imports(match, draft)
    for patch in _watching(match, draft)[:1]:
        draft.review(f"{where(patch.source, patch.node)} patches `{patch.name}`, and may check how it is called.")


def _watching(match: Match, draft: Draft) -> list[Patch]:
    """The patches that still reach the code after the fix, and then see another call."""
    reference, source = match.reference, match.source
    patches = _patches_of_symbol(match) if match.argument else []
    if match.argument and reference.role == "name" and source.variable(reference.node) is None:
        # A built-in, or a name from a star import.
        return patches + match.context.once(_patches_of_variable, reference.name)
    variable = source.variable(head_of(reference.expression)) if reference.role in ("member", "name") else None
    if variable is None or variable.scope != source.root:
        return patches
    item, dropped = variable.bindings[0].item, dict(draft.of(source).dropped_uses)
    is_followed = item is not None and not match.argument and (item in dropped or reference.role == "member")
    return patches if is_followed else patches + match.context.once(_patches_of_variable, variable.name)


def _follow_patched_imports(match: Match, draft: Draft) -> None:
    """`patch("tools.grab")` replaces the variable `grab` of tools.py, and only its readers see that."""
    context, source, file = match.context, match.source, draft.of(match.source)
    reference, items = match.reference, [item for item, _ in file.dropped_uses]
    if reference.role == "member" and (head := import_at_head(source, reference.expression)):
        items.append(head)
    elif reference.role == "name" and source.variable(reference.node) is None:
        # A star import made it a variable of this module.
        draft.reasons += map(_detached, context.once(_patches_of_variable, reference.name)[:1])
    for item in dict.fromkeys(items):
        variable = source.variable(item.local_node) if item.local_node else None
        is_global = variable is not None and variable.scope == source.root and item not in file.aliased()
        patches = context.once(_patches_of_variable, item.local) if is_global else []
        if not patches:
            continue
        new = plain_rename(file, item)
        if new is None:
            draft.review(_detached(patches[0]))
        elif new.item.name and not is_needed(context, source, item, mocks_move=True):
            _move(draft, patches, new.item.local)
            # The patches now say the new name, so no later mend may bring back the old one.
            file.kept.add(item)
        else:
            keep_name(file, item)


def _follow_patched_symbol(match: Match, draft: Draft) -> None:
    """`patch("acme.grab")` replaces the library's own, which code sees if it looks the name up later."""
    reference, source = match.reference, match.source
    statement = reference.statement or (match.item.statement if match.item else None)
    if statement and statement.named_items and statement.node.parent == source.root and "#" in match.symbol:
        return
    patches = _patches_of_symbol(match)
    new = match.rule.renamed(match.symbol)
    is_plain_rename = new and "#" in new and new == match.symbol.removesuffix(last_name(match.symbol)) + last_name(new)
    if patches and new and is_plain_rename and not match.rule.awaited:
        _move(draft, patches, last_name(new))
    elif patches:
        draft.review(_detached(patches[0]))


def _patches_of_symbol(match: Match) -> list[Patch]:
    """Those of a module or its member. The patches of an object's member are among its fakes."""
    reference, source = match.reference, match.source
    if is_member_of_class(match):
        return []
    *_, owner, name = ["", *re.split(r"[#.]", match.symbol.lstrip("@").replace("*", ""))]
    if "#" not in match.symbol and not match.symbol.startswith("@"):
        owner, name = name, ""
    # `patch("tools.np.float")` spells the owner as this file does.
    head = import_at_head(source, reference.expression) if reference.role == "member" else None
    is_alias = head is not None and head.local == source.string(reference.receiver)
    owners = dict.fromkeys([owner, head.local] if head and is_alias else [owner])
    return [patch for each in owners for patch in match.context.once(_patches_of_member, (each, name))]


def _move(draft: Draft, patches: list[Patch], name: str) -> None:
    for patch in patches:
        edit = Edit(*patch.span, name)
        if not any(edit.conflicts(other) for other in draft.of(patch.source).edits):
            draft.edit(patch.source, edit)
    first = patches[0]
    draft.review(f"{where(first.source, first.node)} patches `{first.name}`. The fix makes it patch `{name}`.")


def _detached(patch: Patch) -> str:
    return f"{where(patch.source, patch.node)} patches `{patch.name}`, which would no longer reach this code."


def _patches_of_variable(context: Context, name: str) -> list[Patch]:
    source = context.source
    others = _patching(context, name, module_name(source.path))
    found = (patch for other in others for patch in patches_of(other, name))
    return [patch for patch in found if patch.owner is None or may_lead_to(context, patch.source, patch.owner, source)]


def _patches_of_member(context: Context, member: tuple[str, str]) -> list[Patch]:
    """The patches of one member of a module or class, or with no name of any of them."""
    owner, name = member
    others = _patching(context, name, owner)
    found = (patch for other in others for patch in (patches_of(other, name) if name else patches_in(other)))
    return [patch for patch in found if (patch.owner or "").rpartition(".")[2] == owner]


def _patching(context: Context, name: str, owner: str) -> Iterator[Source]:
    """The files that may patch this member of `owner`, or with no name any of them."""
    search = partial(context.project.sources_with, "python")
    if not name:
        found = [*search(PATCHING, re.compile(rb"""%b(?:\.\w+["']|["']?\s*,|\s+as\b)""" % re.escape(encode(owner))))]
    else:
        found = [*search(PATCHING, name, member_pattern(owner, name)), *search(f".{name} =", owner)]
    for other in dict.fromkeys(found):
        checkpoint()
        yield other
