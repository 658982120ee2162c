"""The editor's settings, in the section `lastcall`."""

from dataclasses import replace

from msgspec import Struct

from lastcall.model import Severity
from lastcall.packs.validation import validated
from lastcall.workspace.settings import Options, Settings

SECTION = "lastcall"


class _EditorSettings(Struct, rename="camel"):
    """Other keys in the section are the editor plugin's own."""

    select: list[str] = []
    ignore: list[str] = []
    severity: dict[str, Severity] = {}
    on_save: dict[str, bool] = {}
    host: dict[str, str] = {}
    trusted_packs: list[str] = []


def with_editor_settings(base: Options, data: object) -> Options:
    """`data` is the section, or an object that holds it. `base` is from the command line, and its hosts win."""
    section = data.get(SECTION, data) if isinstance(data, dict) else None
    # Lua sends an empty table as an array or as an object, and cannot say which it meant.
    given = {key: value for key, value in section.items() if value} if isinstance(section, dict) else {}
    editor = validated(given, _EditorSettings)
    hosts = {pack: version for pack, version in editor.host.items() if version} | base.settings.host
    settings = Settings(
        select=editor.select,
        ignore=editor.ignore,
        severity=editor.severity,
        on_save=editor.on_save,
        host=hosts,
    )
    return replace(base, settings=settings, trusted_packs=tuple(editor.trusted_packs))
