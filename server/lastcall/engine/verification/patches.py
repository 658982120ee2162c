"""A Python test's patch moves with the code that it stands in for. Either way the fix needs review."""

import re
from collections.abc import Iterator
from functools import partial

from lastcall.engine.changes.renames import import_at_head
from lastcall.engine.context import Context, Match
from lastcall.engine.drafts import Draft
from lastcall.engine.verification.dependents import is_needed, may_lead_to
from lastcall.engine.verification.mends import keep_name, plain_rename
from lastcall.interruptions import checkpoint
from lastcall.languages.names import ImportItem
from lastcall.languages.python.patches import PATCHING, Patch, patches_in, patches_of
from lastcall.languages.python.paths import member_pattern, module_name
from lastcall.languages.source import Source
from lastcall.packs.routes import last_name
from lastcall.text import Edit, encode


def follow_patches(match: Match, draft: Draft) -> None:
    if match.argument is None and match.reference.role != "definition":
        _follow_patched_symbol(match, draft)
        _follow_patched_imports(match, draft)


def _follow_patched_imports(match: Match, draft: Draft) -> None:
    """`patch("tools.grab")` replaces the variable `grab` of tools.py, and only its readers see that."""
    context, source, file = match.context, match.source, draft.of(match.source)
    items = [item for item, _ in file.released]
    if match.reference.role == "member" and (head := import_at_head(source, match.reference.expression)):
        items.append(head)
    for item in dict.fromkeys(items):
        patches = context.once(_patches_of_variable, item) if item not in file.aliased() else []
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
    patches = match.context.once(_patches_of_symbol, match.symbol)
    new = match.rule.renamed(match.symbol)
    is_plain_rename = new and "#" in new and new == match.symbol.removesuffix(last_name(match.symbol)) + last_name(new)
    if patches and new and is_plain_rename and not match.rule.awaited:
        _move(draft, patches, last_name(new))
    elif patches:
        draft.review(_detached(patches[0]))


def _move(draft: Draft, patches: list[Patch], name: str) -> None:
    for patch in patches:
        edit = Edit(*patch.span, name)
        if not any(edit.conflicts(other) for other in draft.of(patch.source).edits):
            draft.edit(patch.source, edit)
    draft.review(f"{_where(patches[0])} patches `{patches[0].name}`. The fix makes it patch `{name}`.")


def _detached(patch: Patch) -> str:
    return f"{_where(patch)} patches `{patch.name}`, which would no longer reach this code."


def _where(patch: Patch) -> str:
    return f"Line {patch.source.text.line_of(patch.span.start) + 1} of {patch.source.path.name}"


def _patches_of_variable(context: Context, item: ImportItem) -> list[Patch]:
    source = context.source
    variable = source.variable(item.local_node) if item.local_node else None
    if variable is None or variable.scope != source.root:
        return []
    others = _patching(context, item.local, module_name(source.path))
    found = (patch for other in others for patch in patches_of(other, item.local))
    return [patch for patch in found if patch.owner is None or may_lead_to(context, patch.source, patch.owner, source)]


def _patches_of_symbol(context: Context, symbol: str) -> list[Patch]:
    """The patches of a function or a member, or of anything in a module."""
    *_, owner, name = ["", *re.split(r"[#.]", symbol.lstrip("@"))]
    if "#" in symbol or symbol.startswith("@"):
        found = [patch for other in _patching(context, name, owner) for patch in patches_of(other, name)]
    else:
        found, owner = [patch for other in _patching(context, None, name) for patch in patches_in(other)], name
    return [patch for patch in found if (patch.owner or "").rpartition(".")[2] == owner]


def _patching(context: Context, name: str | None, owner: str) -> Iterator[Source]:
    """The files that may patch this member of `owner`, or with no name any of them."""
    search = partial(context.project.sources_with, "python")
    if name is None:
        found = [*search(PATCHING, re.compile(rb"""%b(?:\.\w+["']|["']?\s*,|\s+as\b)""" % re.escape(encode(owner))))]
    else:
        found = [*search(PATCHING, name, member_pattern(owner, name)), *search(f".{name} =", owner)]
    for other in dict.fromkeys(found):
        checkpoint()
        yield other
