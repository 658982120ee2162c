"""Providers, and what their manifest has to say about them."""

from collections.abc import Iterator

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.changes import declared_change
from lastcall.fixes.changes.templates import from_template
from lastcall.fixes.changes.uses import at_every_use
from lastcall.fixes.hosts import host_reason
from lastcall.model import Withheld
from lastcall.sdks.openclaw.manifest import plugin_manifest, strings
from lastcall.syntax.manifest.json5 import JsonManifest
from lastcall.text import Edit, Span, insertion

_CONTRACT = "contracts.externalAuthProviders"
_AUTH_HOOKS = ("resolveExternalAuthProfiles", "resolveExternalOAuthProfiles")
_SETUP = "setup.providers"


def unwrap_web_search(match: Match) -> Draft | Withheld:
    if match.reference.role == "import":
        return at_every_use(match, unwrap_web_search)
    provider = match.call.argument(0) if match.call else None
    objects = match.context.value(provider.value).definitions if provider else ()
    if not objects or any(match.context.resolver.declared(each, "createTool") is None for each in objects):
        return Withheld("The provider needs a `createTool` of its own first.")
    draft = from_template(match, "$0")
    if isinstance(draft, Draft):
        draft.title = f"Remove the {match.name} wrapper"
    return draft


def undeclared_external_auth(match: Match) -> Iterator[Match]:
    if _lacking_contract(match):
        yield match


def declare_external_auth(match: Match) -> Draft | Withheld:
    draft = declared_change(match) if match.rule.rename else Draft(f"Declare {_CONTRACT}")
    manifest = _lacking_contract(match)
    if isinstance(draft, Withheld) or manifest is None:
        return draft
    ids = _provider_ids(match)
    edits = manifest.setting(_CONTRACT, ids) if ids else None
    if edits:
        return draft.edit(manifest, *edits)
    if match.rule.rename:
        return draft.review(f"The provider's id must also be added to `{_CONTRACT}`.")
    return Withheld("The manifest has no place for it." if ids else "The provider's `id` is not a literal string.")


def mirrored_env_vars(match: Match) -> Iterator[Match]:
    """The old key may stay beside the new one for hosts that read nothing else."""
    floor = match.context.project.floor(match.context.pack)
    keeps_old = host_reason(match.context, match.rule) is not None
    is_mirrored = match.entry is not None and bool(match.entry.children) and _setup_edits(match) == []
    yield match.but(fallback=is_mirrored and (keeps_old or floor is None), suits_older_hosts=keeps_old)


def merge_env_vars(match: Match) -> Draft | Withheld:
    manifest, old, edits = match.manifest, match.entry, _setup_edits(match)
    if edits is None or old is None or old.item is None or not isinstance(manifest, JsonManifest):
        return Withheld(f"`{match.name}` or `{_SETUP}` does not have the usual shape.")
    if match.suits_older_hosts:
        draft = Draft(f"Copy into {_SETUP}").edit(manifest, *edits)
        return draft.review(f"The old key stays, because hosts before {match.rule.needs} read only that.")
    span, text = old.item.span, manifest.text
    lead = text.newline + text.indent_at(span.start)
    comments = "".join(text[comment] + lead for comment in manifest.comments(span))
    if edits and manifest.get("setup") is None:
        inline = not text.starts_line(span.start)
        setup = manifest.pair("setup", {"providers": _new_providers(match, [])}, span.start, inline)
        edits = [Edit(*span, comments + setup)]
    else:
        edits += [*_before(manifest, span, comments), *manifest.dropping(old)]
    return Draft(f"Move into {_SETUP}").edit(manifest, *edits)


def _before(manifest: JsonManifest, span: Span, comments: str) -> list[Edit]:
    """Keep the comments of an entry that goes: on lines above its own, or else at the top of its object."""
    text = manifest.text
    if not comments:
        return []
    if text.starts_line(span.start):
        indent = text.indent_at(span.start)
        return [insertion(text.line_around(span.start).start, indent + comments.removesuffix(indent))]
    return [insertion(manifest.top.value_span.start + 1, comments)]


def _lacking_contract(match: Match) -> JsonManifest | None:
    manifest = plugin_manifest(match.context)
    declared = manifest.get(_CONTRACT) if manifest else None
    return None if declared and declared.values else manifest


def _provider_ids(match: Match) -> list[str]:
    """Of each provider in the file that has the hook, if this one's can be read."""
    source, ids = match.source, {}
    references = (reference for name in _AUTH_HOOKS for reference in source.references(name))
    for holder in (found.receiver for reference in references if (found := source.definition(reference))):
        term = source.member(holder, "id") if holder else None
        value = match.context.value(term) if term else None
        if value and not value.likely and [each.kind for each in value.definitions] == ["literal"]:
            ids[holder] = value.definitions[0].source.literal_text(value.definitions[0].node)
    return sorted({name for name in ids.values() if name}) if ids.get(match.reference.receiver) else []


def _env_vars(match: Match) -> dict[str, list[str]]:
    children = match.entry.children if match.entry else None
    return {str(name): strings(entry) for name, entry in (children or {}).items()}


def _new_providers(match: Match, present: list[str | None]) -> list[object]:
    """Once `setup.providers` has entries it stands in for `providers`, so a new list must name them all."""
    variables = _env_vars(match)
    ids = dict.fromkeys([*([] if present else strings(match.manifest.get("providers"))), *variables])
    return [
        {"id": name} | ({"envVars": variables[name]} if variables.get(name) else {})
        for name in ids
        if name not in present
    ]


def _setup_edits(match: Match) -> list[Edit] | None:
    """What `setup.providers` lacks of the old key's data. None if either has an odd shape."""
    manifest, old = match.manifest, match.entry
    if not isinstance(manifest, JsonManifest) or old is None or old.children is None or old.is_array:
        return None
    if any(not each.is_array or len(strings(each)) < len(each.values) for each in old.values):
        return None
    listed = manifest.get(_SETUP)
    if not old.children:
        return []
    if listed is None:
        return manifest.setting(_SETUP, _new_providers(match, []))
    if not listed.is_array:
        return None
    by_id = {name.text: entry for entry in listed.values if (name := entry.get("id"))}
    edits = []
    for provider, variables in _env_vars(match).items():
        if entry := by_id.get(provider):
            known = entry.get("envVars")
            missing: list[object] = [variable for variable in variables if variable not in strings(known)]
            if known and not known.is_array:
                return None
            if missing:
                edits += manifest.adding(known, missing) if known else manifest.adding(entry, {"envVars": missing})
    new = _new_providers(match, [*by_id])
    return edits + (manifest.adding(listed, new) if new else [])
