"""Gives a notice the change that mends its use, if the library implies one and every release takes it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from lastcall.deprecations.notice import Notice, Use
from lastcall.deprecations.replacements import arguments, inlining, moves, python, typescript
from lastcall.deprecations.replacements.accepting import agrees_with_advice, works_in
from lastcall.deprecations.replacements.sites import Readers, UseSite
from lastcall.deprecations.warnings.values import UndecidedError
from lastcall.packs.schema import Change

__all__ = ["Readers", "with_change"]


def with_change(notice: Notice, importer: Path, use: Use, current: Readers, target: Readers | None = None) -> Notice:
    """The notice, with all that the releases advise, and with the first proposed change that is accepted."""
    site = UseSite(notice, importer, use, current, target)
    notice = replace(notice, text=" ".join(site.texts))
    # What only the target warns of, only the target is known to do in the same way under its new spelling.
    is_new_warning = notice.target is not None and not notice.is_broken
    for_target_only = None
    with suppress(UndecidedError, RecursionError):
        for change in _proposals(site):
            if not agrees_with_advice(site, change) or (target and not works_in(target, site, change)):
                continue
            if works_in(current, site, change):
                return replace(notice, change=change, needs_target=is_new_warning and not change.pass_by)
            for_target_only = for_target_only or change
    # A mere warning is no reason to write what fails in the installed release.
    if for_target_only and notice.is_broken and notice.target:
        return replace(notice, change=for_target_only, needs_target=True)
    return notice


def _proposals(site: UseSite) -> Iterator[Change]:
    """The most exact first. They are worked out one at a time, since most uses need only the first."""
    if site.use.action == "override":
        return
    if site.notice.argument is not None:
        if site.is_python:
            yield from arguments.proposals(site)
    elif site.notice.is_whole or not site.notice.is_broken:
        if not site.is_python:
            yield from typescript.proposals(site)
        elif site.name and site.use.action != "assign":
            yield from inlining.proposals(site)
            yield from python.proposals(site)
        yield from moves.proposals(site)
