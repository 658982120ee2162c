"""Whether the oldest supported version has a replacement, and how to raise that floor."""

from collections.abc import Iterable
from functools import partial

from msgspec.structs import replace

from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.drafts import Draft
from lastcall.deprecations.lifecycle import is_removed
from lastcall.model import Withheld
from lastcall.packs.rules import Pack, Rule
from lastcall.project.facts import Requirement
from lastcall.project.ranges import bounds_of, raised
from lastcall.syntax.document import Document
from lastcall.text import Edit
from lastcall.versions import is_older, is_version, sort_key


def host_reason(context: Context, rule: Rule) -> str | None:
    """Why the replacement may be missing in a version that the project supports."""
    if rule.needs is None:
        return None
    pack, versions = rule.pack, context.project.versions(rule.pack)
    needs = f"The replacement needs {pack.title} {rule.needs}"
    if floor := versions.floor:
        is_met = not is_older(floor.version, rule.needs, pack.language)
        return None if is_met else f"{needs}, but {floor.origin} allows {floor.version}: the minimum version must rise."
    if versions.unknown_floor:
        return f"{needs}, and the minimum version is not known: {versions.unknown_floor}."
    if is_removed(rule, versions) and is_older(rule.needs, rule.removed_in or "0", pack.language):
        # The code is broken on the newest versions, and the fix works on all of those.
        return None
    return f"{needs}, and the {'plugin' if pack.spec.host else 'project'} declares no minimum version."


def target_reason(context: Context, needs: str | None) -> str | None:
    """Why a replacement is out of reach: it is newer than the target or, with none, than a declared cap."""
    pack, versions = context.pack, context.project.versions(context.pack)
    if needs is None:
        return None
    start = f"The replacement needs {pack.title} {needs}"
    if versions.target:
        is_too_new = is_older(versions.target, needs, pack.language)
        return f"{start}, and the target is {versions.target}." if is_too_new else None
    for each in _too_low(context, needs):
        cap = each.bounds.cap if each.bounds and not each.bounds.is_pin else None
        if cap and not cap.admits(needs, pack.language):
            advice = f"To move on, pass `--target {pack.name}={needs}`."
            return f"{start}, and {each.label} allows only `{each.range}`. {advice}"
    return None


def require_version(match: Match, needs: str | None, draft: Draft) -> Withheld | None:
    """Make a draft honest about the version that it needs: withhold it, or ask for review and raise the floor."""
    context = match.context
    if needs is None:
        if doubt := _untried_reason(context, match.rule):
            draft.review(doubt)
        return None
    reason = host_reason(context, replace(match.rule, needs=needs))
    if (reason or context.project.versions(context.pack).target) and (why := target_reason(context, needs)):
        return Withheld(why)
    if reason is None:
        return None
    if context.pack.spec.host and _is_type_only(match):
        draft.review(f"The new type is in {context.pack.title} {needs}: build against that. Older hosts still run it.")
        return None
    draft.needs = needs
    if names := dict.fromkeys(document.path.name for document in raise_floors(context, needs, draft)):
        reason += f" The fix raises it in {', '.join(names)}."
    if names := dict.fromkeys(each.document.path.name for each in _too_low(context, needs) if each.span is None):
        reason += f" Then update {', '.join(names)}, which the fix cannot edit."
    draft.review(reason)
    return None


def _untried_reason(context: Context, rule: Rule) -> str | None:
    """Why a rule with no `needs` may not hold at the floor. Its pack vouches only for the releases that it lists."""
    pack, language = rule.pack, rule.pack.language
    listed = [release.version for release in pack.spec.releases if is_version(release.version, language)]
    if not listed:
        return None
    # A replacement is there by the time that the old API is deprecated.
    if rule.deprecated_in and is_version(rule.deprecated_in, language):
        listed.append(rule.deprecated_in)
    oldest, versions = min(listed, key=partial(sort_key, language=language)), context.project.versions(pack)
    known = f"The fix is only known to work from {pack.title} {oldest}"
    if versions.floor and is_older(versions.floor.version, oldest, language):
        return f"{known}, but {versions.floor.origin} allows {versions.floor.version}."
    return (
        f"{known}, and the minimum version is not known: {versions.unknown_floor}." if versions.unknown_floor else None
    )


def raise_floors(context: Context, version: str, draft: Draft) -> list[Document]:
    """Add the edits that make `version` every declared floor, and return the files that they are in."""
    host = context.pack.spec.host
    edited: list[Document] = []
    manifest = context.project.manifest(context.pack, host.file) if host else None
    if host and manifest:
        entry = manifest.get(host.keys[0])
        is_declared = entry is not None and bounds_of(entry.text or "?", "npm") is not None
        if not is_declared and (edits := manifest.setting(host.keys[0], f">={version}")):
            draft.edit(manifest, *edits)
            edited.append(manifest)
    for each in _too_low(context, version):
        if each.span and each.bounds:
            # A host moves on by itself, so a plugin that names one version means "from that one".
            old = "" if host and each.bounds.is_pin else each.range
            draft.edit(each.document, Edit(*each.span, raised(old, each.syntax, version)))
            edited.append(each.document)
    return edited


def upgrade_notes(needs: Iterable[tuple[Context, str]]) -> list[str]:
    """What to tell a user whose fixes need these versions: which are past what is installed, locked or checked."""
    highest: dict[tuple[Pack, str, str], str] = {}
    for context, version in needs:
        pack, versions = context.pack, context.project.versions(context.pack)
        limits = {"installed": versions.installed, "locked": versions.locked, "newest checked": pack.checked_against}
        known = {name: limit for name, limit in limits.items() if limit and is_version(limit, pack.language)}
        passed = {name: limit for name, limit in known.items() if is_older(limit, version, pack.language)}
        if passed:
            order = partial(sort_key, language=pack.language)
            listed = " and ".join(f"the {name} version ({limit})" for name, limit in passed.items())
            key = (pack, listed, min(passed.values(), key=order))
            highest[key] = max(version, highest.get(key, version), key=order)
    return [
        f"The code now needs {pack.title} {version}, which is above {listed}. "
        f"For only the fixes that work there, use --target {pack.name}={lowest}."
        for (pack, listed, lowest), version in highest.items()
    ]


def _too_low(context: Context, version: str) -> list[Requirement]:
    """The requirements that admit something older. One with no floor counts only if no other sets one."""
    requirements = [each for each in context.project.versions(context.pack).requirements if each.bounds]
    has_runtime = any(each.role in ("runtime", "conditional") for each in requirements)
    found = []
    for each in requirements:
        if each.bounds and each.bounds.floor:
            is_low = is_older(each.bounds.floor, version, context.pack.language)
        elif context.pack.spec.host:
            is_low = each.label == f"`{context.pack.spec.host.keys[0]}`"
        else:
            is_low = each.role not in ("optional", "development") or not has_runtime
        if is_low:
            found.append(each)
    return found


def _is_type_only(match: Match) -> bool:
    if match.item and (match.item.type_only or match.item.statement.type_only):
        return True
    if match.code and match.code.statement and match.code.statement.type_only:
        return True
    return match.code is not None and match.code.node.type == "type_identifier"
