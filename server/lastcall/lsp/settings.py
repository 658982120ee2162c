"""The editor's settings, in the section `lastcall`."""

from collections.abc import Iterator
from dataclasses import replace

from msgspec import Struct

from lastcall.lsp.marks import Json
from lastcall.model import Severity
from lastcall.packs.ruleset import RuleSet
from lastcall.workspace.settings import Options, Settings, mistakes

SECTION = "lastcall"


class EditorSettings(Struct, rename="camel"):
    """Other keys in the section are the editor plugin's own."""

    select: list[str] = []
    ignore: list[str] = []
    severity: dict[str, Severity] = {}
    on_save: dict[str, bool] = {}
    host: dict[str, str] = {}
    trusted_packs: list[str] = []
    scan_workspace: bool = True

    def over(self, base: Options) -> Options:
        """`base` is from the command line, and its hosts win."""
        hosts = {pack: version for pack, version in self.host.items() if version} | base.settings.host
        chosen = Settings(
            select=self.select, ignore=self.ignore, severity=self.severity, on_save=self.on_save, host=hosts
        )
        return replace(base, settings=chosen, trusted_packs=tuple(self.trusted_packs))


def section_of(data: object) -> Json:
    """`data` is the section, or an object that holds it."""
    section = data.get(SECTION, data) if isinstance(data, dict) else None
    # Lua sends an empty table as an array or as an object, and cannot say which it meant.
    items = section.items() if isinstance(section, dict) else ()
    return {key: value for key, value in items if value not in (None, [], {})}


def slips(settings: Settings, rules: RuleSet) -> Iterator[str]:
    """A user's settings serve every project, so the name of a pack that is not loaded here is no mistake."""
    for (key, item), message in mistakes(settings, rules):
        name = getattr(settings, str(key))[item] if isinstance(item, int) else item
        if name.partition("/")[0] in rules.names or rules.suggestion(name):
            yield message
