"""The editor's settings, in the section `lastcall`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from msgspec import Struct

from lastcall.analysis.policy import SeveritySetting
from lastcall.lsp.documents import path_of
from lastcall.lsp.marks import Json
from lastcall.model import LastcallError
from lastcall.packs.ruleset import RuleSet
from lastcall.packs.validation import suggestion, validated
from lastcall.workspace.settings import IsPackage, Options, Settings, mistakes

SECTION = "lastcall"

# Editor plugins keep their own settings in the same section.
_PLUGINS_OWN = ("enable", "fixOnSave", "server", "trace")
# How like a pack's name another must be to count as a slip. `openai` is not that like `openclaw`.
_SLIP_LIKENESS = 0.75


class EditorSettings(Struct, rename="camel"):
    select: list[str] = []
    ignore: list[str] = []
    severity: dict[str, SeveritySetting] = {}
    on_save: dict[str, bool] = {}
    host: dict[str, str] = {}
    target: dict[str, str] = {}
    libraries: bool | None = None
    offline: bool = False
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
            environment = _expanded(self.environment, folders)
        interpreters = {path_of(uri): Path(path) for uri, path in self.interpreters.items() if Path(path).is_absolute()}
        return replace(
            base,
            settings=chosen,
            trusted_packs=tuple(self.trusted_packs),
            environment=environment,
            interpreters=interpreters,
            offline=base.offline or self.offline,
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


def unknown_names(settings: Settings, rules: RuleSet, is_package: IsPackage) -> Iterator[str]:
    """A user's settings serve every project, so the name of a library that is not used here is no mistake."""
    for (key, item), message in mistakes(settings, rules, is_package):
        name = getattr(settings, str(key))[item] if isinstance(item, int) else item
        package = name.partition("/")[0]
        is_bare_id = "/" not in name and any(code.partition("/")[2] == name for code in rules.by_code)
        if is_bare_id or is_package(package) or get_close_matches(package, rules.by_pack_name, 1, _SLIP_LIKENESS):
            yield message


def _expanded(path: str, folders: Sequence[Path]) -> Path:
    """With `~` and VS Code's variables for folders filled in, since an editor hands them on as they are written."""
    variables = {f"${{workspaceFolder:{folder.name}}}": folder for folder in folders} | {"${userHome}": Path("~")}
    for name, folder in (variables | {"${workspaceFolder}": Path(*folders[:1])}).items():
        path = path.replace(name, str(folder))
    return Path(*folders[:1], os.path.expanduser(path)).absolute()  # noqa: PTH111


def _without_blanks(versions: dict[str, str]) -> dict[str, str]:
    return {name: version for name, version in versions.items() if version}
