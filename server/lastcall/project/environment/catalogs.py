"""The ranges that a workspace keeps in one place, and that its packages ask for with `catalog:`."""

import re
from pathlib import Path

from lastcall.project.environment.reading import plain_text, yaml_scalar
from lastcall.project.environment.requirements import range_at
from lastcall.project.facts import Requirement
from lastcall.project.files import Files
from lastcall.text import Span, encode

_PREFIX = "catalog:"
# Those of pnpm and Yarn. Bun's catalogs are in package.json.
CATALOG_FILES = ("pnpm-workspace.yaml", ".yarnrc.yml")
# Raising any other range may put `>` at its start, which YAML only takes in quotes.
_PLAIN_RANGE = re.compile(r"[\^~]?\d+\.\d+\.\d+")


def from_catalog(files: Files, asked: Requirement) -> Requirement:
    """The catalog's entry for a requirement that refers to one. Any other requirement is returned as it is."""
    if not asked.range.startswith(_PREFIX):
        return asked
    catalog = asked.range.removeprefix(_PREFIX).strip() or "default"
    keys: list[tuple[str, ...]] = [("catalogs", catalog, asked.name)]
    if catalog == "default":
        keys.append(("catalog", asked.name))
    folders = files.folders(asked.document.path.parent)
    found = (_entry(files, folder, key, asked) for folder in folders for key in keys)
    return next(filter(None, found), asked)


def _entry(files: Files, folder: Path, key: tuple[str, ...], asked: Requirement) -> Requirement | None:
    for document in filter(None, (plain_text(files, folder / name) for name in CATALOG_FILES)):
        text = str(document.text).removeprefix("\ufeff")
        if scalar := yaml_scalar(text, key):
            wanted, index = scalar
            start = document.text.content_start + len(encode(text[:index]))
            is_quoted = text[index] in "'\""
            is_editable = text.startswith(wanted, index + is_quoted) and (is_quoted or _PLAIN_RANGE.fullmatch(wanted))
            span = Span(start + is_quoted, start + is_quoted + len(encode(wanted))) if is_editable else None
            return asked._replace(range=wanted, document=document, span=span, label=document.path.name)
    manifest = files.manifest(folder / "package.json")
    entry = (manifest.get(key) or manifest.get(("workspaces", *key))) if manifest else None
    return next(range_at(manifest, entry, asked.name, "npm", asked.role), None) if manifest else None
