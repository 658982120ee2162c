"""Whether the oldest supported host has a replacement, and how to raise that floor."""

import re
from functools import lru_cache
from typing import Any

from packaging.version import InvalidVersion, Version

from lastcall.engine.context import Context
from lastcall.engine.drafts import Draft
from lastcall.languages.manifest.base import Manifest
from lastcall.packs.rules import Rule


def is_version(text: str) -> bool:
    try:
        Version(text)
    except InvalidVersion:
        return False
    return True


def is_older(version: str, than: str) -> bool:
    # Unlike semver, this puts the re-release 2026.7.1-2 after 2026.7.1, and a beta before it.
    return Version(version) < Version(than)


@lru_cache(maxsize=256)
def lowest_version(requirement: str) -> str | None:
    """The oldest version that an npm range admits. None if it has no lower end, or is no range."""
    import semantic_version

    try:
        spec = semantic_version.NpmSpec(re.sub(r"(?<=[<>=~^])\s+", "", requirement.strip()))
    except ValueError:
        return None
    bounds = [semantic_version.Version("0.0.0")]
    clauses: list[Any] = [spec.clause]
    while clauses:
        clause = clauses.pop()
        clauses += getattr(clause, "clauses", ())
        bounds += [clause.target, clause.target.next_patch()] if hasattr(clause, "target") else []
    lowest = min(spec.filter(bounds), default=bounds[0])
    if lowest == bounds[0]:
        return None
    return str(lowest) if is_version(str(lowest)) else str(lowest.truncate())


def host_reason(context: Context, rule: Rule) -> str | None:
    """Why the replacement may be missing on a host that the plugin supports."""
    if rule.needs is None:
        return None
    title, floor = rule.pack.title, context.floor
    if floor is None:
        predates_removal = rule.removed_in is not None and is_older(rule.needs, rule.removed_in)
        if predates_removal:
            return None
        return f"The replacement needs {title} {rule.needs}, and the plugin declares no minimum version."
    if not is_older(floor.version, rule.needs):
        return None
    return (
        f"The replacement needs {title} {rule.needs}, but {floor.origin} allows {floor.version}: "
        "the minimum version must rise."
    )


def raise_floor(context: Context, version: str, draft: Draft) -> Manifest | None:
    """Add the edit that declares `version` as the floor, if there is a file for it."""
    host = context.pack.spec.host
    manifest = context.project.manifest(context.pack, host.file) if host else None
    if host is None or manifest is None:
        return None
    entry = manifest.get(host.keys[0])
    declared = lowest_version(entry.text) if entry and entry.text else None
    if declared and not is_older(declared, version):
        return None
    wanted = f">={version}"
    upper_end = re.fullmatch(r"\s*>=?\s*\S+(\s+<.*)", entry.text or "") if entry else None
    if upper_end and lowest_version(wanted + upper_end[1]):
        wanted += upper_end[1]
    edits = manifest.setting(host.keys[0], wanted)
    if not edits:
        return None
    draft.edit(manifest, *edits)
    return manifest
