"""The editor's settings, in the section `lastcall`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import Struct

from lastcall.analysis.policy import SeveritySetting
from lastcall.lsp.documents import path_of
from lastcall.lsp.marks import Json
from lastcall.model import LastcallError
from lastcall.packs.ruleset import RuleSet
from lastcall.packs.validation import suggestion, validated
from lastcall.workspace.settings import Options, Settings, mistakes

SECTION = "lastcall"

# Editor plugins keep their own settings in the same section.
_PLUGINS_OWN = ("enable", "fixOnSave", "server", "trace")


class EditorSettings(Struct, rename="camel"):
    select: list[str] = []
    ignore: list[str] = []
    severity: dict[str, SeveritySetting] = {}
    on_save: dict[str, bool] = {}
    host: dict[str, str] = {}
    target: dict[str, str] = {}
    libraries: bool | None = None
    environment: str = ""
    # By the URI of a workspace folder, the Python that the editor has chosen for it.
    interpreters: dict[str, str] = {}
    trusted_packs: list[str] = []
    scan_workspace: bool = True

    def over(self, base: Options, folders: Sequence[Path]) -> Options:
        """`base` is from the command line, and wins. A relative path starts at the first workspace folder."""
        chosen = Settings(
            select=self.select,
            ignore=self.ignore,
            severity=self.severity,
            on_save=self.on_save,
            host=_without_blanks(self.host) | base.settings.host,
            target=_without_blanks(self.target) | base.settings.target,
            libraries=self.libraries,
        )
        environment = base.environment
        if self.environment and not environment:
            environment = Path(*folders[:1], os.path.expanduser(self.environment)).absolute()  # noqa: PTH111
        interpreters = {path_of(uri): Path(path) for uri, path in self.interpreters.items() if Path(path).is_absolute()}
        return replace(
            base,
            settings=chosen,
            trusted_packs=tuple(self.trusted_packs),
            environment=environment,
            interpreters=interpreters,
        )


def section_of(data: object) -> Json:
    """`data` is the section, or an object that holds it."""
    section = data.get(SECTION, data) if isinstance(data, dict) else None
    # Lua sends an empty table as an array or as an object, and cannot say which it meant.
    items = section.items() if isinstance(section, dict) else ()
    return {key: value for key, value in items if value not in (None, [], {}, "")}


def read_section(section: Json) -> tuple[EditorSettings, list[str]]:
    """The settings that can be read, and what is wrong with the rest. A bad entry of a table costs only itself."""
    known, good, faults = EditorSettings.__struct_encode_fields__, Json(), []
    for key, value in section.items():
        if key not in known:
            if key not in _PLUGINS_OWN and (hint := suggestion(key, (*known, *_PLUGINS_OWN))):
                faults.append(f'Unknown key "{key}".{hint}')
            continue
        for piece in [{name: entry} for name, entry in value.items()] if isinstance(value, dict) else [value]:
            try:
                validated({key: piece}, EditorSettings)
            except LastcallError as error:
                entry = f' See the entry "{next(iter(piece))}".' if isinstance(piece, dict) else ""
                faults.append(f"{error}{entry}")
            else:
                good[key] = good[key] | piece if key in good else piece
    return validated(good, EditorSettings), faults


def unknown_names(settings: Settings, rules: RuleSet) -> Iterator[str]:
    """A user's settings serve every project, so the name of a pack that is not loaded here is no mistake."""
    for (key, item), message in mistakes(settings, rules):
        name = getattr(settings, str(key))[item] if isinstance(item, int) else item
        if name.partition("/")[0] in rules.by_pack_name or rules.suggestion(name):
            yield message


def _without_blanks(versions: dict[str, str]) -> dict[str, str]:
    return {name: version for name, version in versions.items() if version}
