"""What the host's installer and manifest reader ask of package.json and openclaw.plugin.json."""

from collections.abc import Iterator

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.model import Withheld
from lastcall.sdks.openclaw.manifest import plugin_manifest, strings
from lastcall.syntax.manifest.base import Manifest

_TYPESCRIPT = (".ts", ".mts", ".cts")
_BUILD_SCRIPTS = ("build", "prepack", "prepare", "prepublishOnly")


def only_typescript(match: Match) -> Iterator[Match]:
    """Yields a hint where nothing shows that the package is published: a linked folder may stay TypeScript."""
    package = match.manifest
    entries = [entry for entry in strings(match.entry) if entry.endswith(_TYPESCRIPT)]
    if not entries or not _is_publishable(package) or package.get("openclaw.runtimeExtensions"):
        return
    if files := strings(package.get("files")):
        if not any(map(_may_hold_output, files)):
            yield match.but(name=entries[0])
    elif not any(package.get(("scripts", name)) for name in _BUILD_SCRIPTS):
        yield match.but(name=entries[0], severity="hint")


def lacks_extensions(match: Match) -> Iterator[Match]:
    package = match.manifest
    if _is_publishable(package) and not strings(package.get("openclaw.extensions")) and plugin_manifest(match.context):
        yield match


def declare_extensions(match: Match) -> Draft | Withheld:
    main = match.manifest.get("main")
    if main is None or not main.text:
        return Withheld("There is no `main` to say which file is the entry.")
    edits = match.manifest.setting("openclaw.extensions", [f"./{main.text.removeprefix('./')}"])
    if not edits:
        return Withheld("`openclaw.extensions` cannot be set here.")
    return Draft("List main in openclaw.extensions").edit(match.manifest, *edits)


def lacks_channel_config(match: Match) -> Iterator[Match]:
    missing = [name for name in strings(match.entry) if not match.manifest.get(("channelConfigs", name, "schema"))]
    if missing and not match.manifest.root.has_error:
        yield match.but(name=", ".join(missing))


def _is_publishable(package: Manifest) -> bool:
    private = package.get("private")
    return package.get("version") is not None and not (private and private.data) and not package.root.has_error


def _may_hold_output(pattern: str) -> bool:
    """Whether an item of `files` may cover a place where the installer looks for compiled JavaScript."""
    pattern = pattern.removeprefix("./")
    is_wide = pattern.startswith("*") and pattern.endswith(("*", "}"))
    return pattern.startswith("dist") or pattern.endswith((".js", ".mjs", ".cjs")) or is_wide
