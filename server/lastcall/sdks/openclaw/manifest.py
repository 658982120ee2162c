"""Reading `openclaw.plugin.json`."""

from lastcall.deprecations.context import Context
from lastcall.syntax.manifest.base import Entry
from lastcall.syntax.manifest.json5 import JsonManifest


def plugin_manifest(context: Context) -> JsonManifest | None:
    """None if the plugin has no manifest, or one that does not parse."""
    manifest = context.project.manifest(context.pack, "openclaw.plugin.json")
    return manifest if isinstance(manifest, JsonManifest) and not manifest.root.has_error else None


def strings(entry: Entry | None) -> list[str]:
    return [each.text for each in entry.values if each.text] if entry and entry.is_array else []
