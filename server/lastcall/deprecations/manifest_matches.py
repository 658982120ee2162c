"""Finds the entries of a manifest that one pack's rules apply to."""

from collections.abc import Iterator

from lastcall.deprecations.catalogue import newer_installed
from lastcall.deprecations.context import Context, Match
from lastcall.packs.rules import Pack, Rule
from lastcall.packs.schema import Marker, listed
from lastcall.syntax.manifest.base import Manifest, key_path


def has_marks(manifest: Manifest, marker: Marker) -> bool:
    entries = ((manifest.get(key), text) for key, text in marker.has.items())
    return all(entry is not None and text in (entry.text or "") for entry, text in entries)


def may_be_manifest_of(pack: Pack, manifest: Manifest) -> bool:
    """For a file that does not parse, whose markers can only be looked for in its text."""
    name, text = manifest.path.name, str(manifest.text)
    markers = [marker for marker in pack.spec.marker if marker.file == name]
    if not markers:
        return any(rule.file == name for rule in pack.rules)
    # The fault may hide the keys that tell the markers apart, so those that they share are enough.
    shared = set.intersection(*(set(marker.has) for marker in markers))
    wanted = [shared] if shared else [set(marker.has) for marker in markers]
    return any(all(word in text for key in keys for word in key.split(".")) for keys in wanted)


def manifest_matches(context: Context, manifest: Manifest) -> Iterator[Match]:
    rules = [rule for rule in context.pack.rules if rule.file == manifest.path.name]
    markers = [marker for marker in context.pack.spec.marker if marker.file == manifest.path.name]
    # Other products have files of the same name.
    if not rules or (markers and not any(has_marks(manifest, marker) for marker in markers)):
        return
    for rule in rules:
        if rule.catalogue:
            yield from _outdated(context, manifest, rule)
            continue
        for key in listed(rule.key):
            entry = manifest.get(key)
            if entry is None or (rule.equals and entry.text not in listed(rule.equals)):
                continue
            if not any(manifest.get((*key_path(key)[:-1], other)) for other in listed(rule.unless_key)):
                span, name = (entry.value_span, entry.text or key) if rule.equals else (entry.key_span, key)
                yield Match(rule, context, span, key, name, entry=entry)


def _outdated(context: Context, manifest: Manifest, rule: Rule) -> Iterator[Match]:
    key, entry = next(((key, entry) for key in listed(rule.key) if (entry := manifest.get(key))), ("", None))
    catalogue = context.pack.catalogue
    if entry and catalogue and (installed := newer_installed(context)):
        message = (
            f"The installed {catalogue.data.package} {installed.version} is newer than {catalogue.newest}, the last "
            "release in the catalogue. Subpaths are checked against it, but a name that it dropped may be missed."
        )
        yield Match(rule, context, entry.key_span, key, catalogue.data.package, entry=entry, message=message)
