"""A pack's catalogue.json: every name that a package's releases exported, and what became of it."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from datetime import date
from functools import cached_property
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from lastcall.model import LastcallError

CATALOGUE_FILE = "catalogue.json"

# These end up in users' code, so they are held to what is harmless there.
_Module = Annotated[str, Meta(pattern=r"^[^\s'\"`\\#]+\Z")]
_NAMES = re.compile(r"[\w$]*")
_Release = Annotated[str, Meta(pattern=r"^\d+(\.\d+)*(-\d+|-(alpha|beta|rc|dev)\.?\d*)?\Z")]


class Group(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Names of one module that share a history: exported without a break `since` a release, or `removed_in` one."""

    since: _Release | None = None
    removed_in: _Release | None = None
    # For types that used to be values as well.
    value_removed_in: _Release | None = None
    # The export of the newest release that is the same thing: a module, with `#Name` if the name differs.
    same_as: str | None = None
    deprecated: str | None = None
    removed_after: date | None = None
    values: list[str] = []
    types: list[str] = []

    def __post_init__(self) -> None:
        # One match for the group: one for each name would double the time to read the file.
        names = self.values + self.types
        if not (all(names) and _NAMES.fullmatch("".join(names))):
            raise ValueError("A name is no identifier")

    @property
    def is_current(self) -> bool:
        return self.removed_in is None and self.value_removed_in is None and self.deprecated is None


class CatalogueModule(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    removed_in: _Release | None = None
    # It loads, but has no declarations in a package whose other modules do.
    private: bool = False
    exports: list[Group] = []


class CatalogueFile(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    format: Literal[1]
    package: _Module
    releases: Annotated[list[_Release], Meta(min_length=1)]
    modules: dict[_Module, CatalogueModule]


class Export(NamedTuple):
    module: str
    name: str
    is_type: bool
    history: Group

    @property
    def symbol(self) -> str:
        return f"{self.module}#{self.name}"

    @property
    def identity(self) -> str:
        """Equal for exports that are the same thing."""
        same_as = self.history.same_as or self.module
        return same_as if "#" in same_as else f"{same_as}#{self.name}"


def deciding_key(exports: Collection[str], subpath: str) -> str | None:
    """The key of an exports map that Node uses for a subpath: itself, or the most specific pattern."""
    if subpath in exports:
        return subpath
    patterns = (key.partition("*") for key in exports if "*" in key)
    fitting = [
        (len(head), len(tail), f"{head}*{tail}")
        for head, _, tail in patterns
        if subpath.startswith(head) and subpath[len(head) + 1 :].endswith(tail)
    ]
    return max(fitting)[2] if fitting else None


class Catalogue:
    """Reads nothing until it is asked, and indexes a module only when a file imports it."""

    def __init__(self, read: Callable[[], bytes]) -> None:
        self._read = read
        self._exports: dict[str, dict[str, Export]] = {}

    @cached_property
    def data(self) -> CatalogueFile:
        try:
            return msgspec.json.decode(self._read(), type=CatalogueFile)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise LastcallError(f"Not a catalogue: {error}. Write it again with `lastcall pack draft`.") from None

    @property
    def newest(self) -> str:
        return self.data.releases[-1]

    def covers(self, module: str) -> bool:
        return f"{module}/".startswith(f"{self.data.package}/")

    def exports(self, module: str) -> dict[str, Export]:
        """Every name that the module ever had."""
        if module not in self._exports:
            groups = self.data.modules[module].exports if module in self.data.modules else []
            self._exports[module] = {found.name: found for group in groups for found in _members(module, group)}
        return self._exports[module]

    def live(self, name: str, old: Export | None) -> list[Export]:
        """The newest release's exports that have this name, or are the same thing as `old`."""
        holders = self._holders
        names = {name, old.identity.partition("#")[2]} if old else {name}
        keys = [*names, old.identity] if old else names
        found = (export for key in keys for module, group in holders.get(key, ()) for export in _members(module, group))
        wanted = (e for e in found if e.name == name or (old and e.identity == old.identity))
        return list({export.symbol: export for export in wanted}.values())

    @cached_property
    def _holders(self) -> dict[str, list[tuple[str, Group]]]:
        """The live groups by each name in them, and by the export that they are other names for."""
        holders = defaultdict(list)
        for module, listing in self.data.modules.items():
            for group in listing.exports:
                place = (module, group)
                for key in () if group.removed_in else (*group.values, *group.types, group.same_as or ""):
                    holders[key].append(place)
        return holders


def _members(module: str, group: Group) -> Iterator[Export]:
    yield from (Export(module, name, False, group) for name in group.values)
    yield from (Export(module, name, True, group) for name in group.types)
