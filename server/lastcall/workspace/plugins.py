"""Finds the plugin that a folder belongs to."""

from pathlib import Path

from lastcall.deprecations.manifest_matches import has_marks, may_be_manifest_of
from lastcall.packs.rules import Pack
from lastcall.project.files import Files


def plugin_root(files: Files, folder: Path, pack: Pack) -> Path | None:
    """The nearest folder that has one of the pack's markers."""
    for above in files.folders(folder):
        for marker in pack.spec.marker:
            if files.exists(above / marker.file):
                manifest = files.manifest(above / marker.file) if marker.has else None
                if not marker.has or (manifest and has_marks(manifest, marker)):
                    return above
                # A typing mistake in the manifest must not turn off the checks of the plugin's code.
                if manifest and may_be_manifest_of(pack, manifest) and manifest.syntax_fault():
                    return above
    return None
