"""Packs and rules as the engine uses them."""

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from lastcall.model import Language
from lastcall.packs.catalogue import Catalogue
from lastcall.packs.schema import ArgumentKeys, Example, Keys, Names, PackFile, listed
from lastcall.packs.symbols import is_symbol, last_name, likely_route, module_route, route_of
from lastcall.routes import Route

_RESERVED_NAMES = frozenset({"django", "lastcall", "neko", "openclaw", "python"})


@dataclass(eq=False)
class Pack:
    spec: PackFile
    folder: Path
    built_in: bool
    catalogue: Catalogue | None = None
    rules: list["Rule"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def title(self) -> str:
        return self.spec.title or self.spec.name

    @property
    def language(self) -> Language:
        return self.spec.language

    @property
    def is_runtime(self) -> bool:
        """Whether the pack is about a standard library, whose modules a project's own may hide."""
        return self.built_in and self.spec.package in ("python", "node")

    @property
    def is_replaceable(self) -> bool:
        """Whether a project's pack of the same name takes its place. The oldest built-in packs keep their names."""
        return self.built_in and self.name not in _RESERVED_NAMES

    @property
    def checked_against(self) -> str | None:
        return self.spec.checked_against or (self.catalogue.newest if self.catalogue else None)

    def offers(self, module: str) -> bool:
        """Whether a module is one of those that the pack lists as the SDK's. With no list, any is."""
        return not self.spec.modules or any(fnmatchcase(module, pattern) for pattern in self.spec.modules)

    def route(self, symbol: str) -> Route:
        return route_of(symbol, self.language)

    def with_prefixed(self, names: Names | None) -> Names | None:
        """Symbols or modules, and again with the pack's `module_prefix` each that is imported."""
        prefix = self.spec.module_prefix
        if not (prefix and names):
            return names
        return [*listed(names), *(prefix + name for name in listed(names) if _is_imported(name))]

    def spellings(self, symbol: str) -> list[str]:
        """The symbol as `module#Class.member`, once for each origin of its root. A pattern stands for its prefix."""
        root, _, steps = symbol.partition(".")
        if "#" in symbol or root[1:] not in self.spec.roots:
            return [symbol.replace("*#", "#")]
        origins = listed(self.spec.roots[root[1:]].origin)
        return [f"{origin}.{steps}".replace("*#", "#") for origin in origins if "#" in origin]


class ArgumentChange(ArgumentKeys, kw_only=True):
    """One item of a rule's `also`, as loaded: like a rule, it has one `arg` and only strings in `equals`."""

    arg: int | str
    equals: Names | None = None


class Rule(Keys, kw_only=True, eq=False):
    """A rule, or one case of it: cases share the id and the examples."""

    id: str
    pack: Pack
    examples: list[Example]
    # The loader makes a case of each name in `arg`, and moves what is no string from `equals` to `equals_code`.
    arg: int | str | None = None
    equals: Names | None = None
    further: list[ArgumentChange] = []

    @cached_property
    def code(self) -> str:
        return f"{self.pack.name}/{self.id}"

    @cached_property
    def targets(self) -> dict[Route, str]:
        """Each route that the rule matches, with the symbol that the pack wrote for it."""
        symbols = listed(self.symbol) + listed(self.defines)
        targets = {self.pack.route(symbol): symbol for symbol in symbols}
        for suffix in listed(self.likely):
            spelled = (s for s in symbols if s.endswith((f".{suffix}", f"#{suffix}", f"@{suffix}")))
            targets[likely_route(suffix)] = next(spelled, suffix)
        return targets | {module_route(module, self.pack.language): module for module in listed(self.module)}

    @cached_property
    def gate(self) -> list[str]:
        """The rule can only match in a file that holds one of these texts, if there are any."""
        if self.when_file_has:
            return listed(self.when_file_has)
        if self.equals and not (self.equals_code or self.equals_type):
            return listed(self.equals)
        if isinstance(self.arg, str) and (self.passed == "keyword" or self.arg not in (self.parameters or ())):
            return [self.arg]
        return []

    @cached_property
    def call_with_variable(self) -> re.Pattern[bytes] | None:
        """For a rule about the text of a first argument: finds a call that starts with a variable instead."""
        if self.arg != 0 or not self.equals:
            return None
        names = "|".join(re.escape(last_name(symbol)) for symbol in listed(self.symbol))
        return re.compile(rf"(?:{names})(?:\?\.)?\(\s*[A-Za-z_$]".encode())

    @property
    def has_change(self) -> bool:
        changes = (self.rename, self.drop, self.set_code, self.pass_by, self.add, self.also, self.template)
        return any(changes) or self.set is not None or bool(self.transform) or self.catalogue == "removed"

    @property
    def is_gone(self) -> bool:
        return self.removed or self.removed_in is not None or self.last_works_in is not None

    def renamed(self, symbol: str) -> str | None:
        """What `rename` says of one of the rule's symbols, in full."""
        prefix = self.pack.spec.module_prefix
        if prefix and symbol.startswith(prefix) and self.arg is None:
            plain = self.renamed(symbol.removeprefix(prefix))
            return prefix + plain if plain and _is_imported(plain) else plain
        new = self.rename
        if isinstance(new, dict):
            new = new.get(symbol) or new.get(last_name(symbol))
        if new is None or self.arg is not None or symbol in listed(self.module):
            return new
        new = new.replace("${name}", last_name(symbol))
        if new.endswith("#"):
            return new + symbol.rpartition("#")[2]
        if is_symbol(new):
            return new
        return symbol.removesuffix(last_name(symbol)) + new

    def successors(self, symbol: str) -> list[str]:
        """The names that code would test for before it falls back to `symbol`."""
        new = self.renamed(symbol)
        return listed(self.successor) or ([last_name(new)] if new else [])


def _is_imported(symbol: str) -> bool:
    return not symbol.startswith(("globalThis#", "@"))
