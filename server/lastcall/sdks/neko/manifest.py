"""The parts of `plugin.toml` whose verdict depends on the rest of the plugin."""

from collections.abc import Iterator

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.changes import declared_change
from lastcall.model import Withheld


def without_host(match: Match) -> Draft | Withheld:
    kind = match.manifest.get("plugin.type")
    if kind and kind.text == "extension":
        return Withheld("This table says where the extension's router has to go. Remove it once that is done.")
    return declared_change(match)


def runtime_tables(match: Match) -> Iterator[Match]:
    context = match.context
    if match.entry and context.project.manifest(context.pack, "config.example.toml") is None:
        for name in {"plugin_runtime", match.entry.text or ""} - {"plugin"}:
            if (table := match.manifest.top.get(name)) and table.children is not None:
                yield match.but(span=table.key_span, name=name)
