"""The question that the engine puts to a library, and the answer. Both are plain data."""

from __future__ import annotations

import sys
from datetime import date
from pathlib import Path
from typing import Literal

from msgspec import Struct

from lastcall.model import Language
from lastcall.packs.rules import Rule
from lastcall.packs.schema import Change
from lastcall.routes import Route
from lastcall.versions import is_older, is_version

Kind = Literal[
    "unknown", "none", "boolean", "number", "string", "bytes", "list", "tuple", "set", "object", "function", "class"
]
Action = Literal["import", "read", "call", "assign", "subclass", "decorate", "override"]


def is_standard(symbol: str) -> bool:
    """Whether a module, or a `module#name`, is of Python's own library."""
    return symbol.partition("#")[0].partition(".")[0] in sys.stdlib_module_names


class Shown(Struct, frozen=True):
    """What the code shows of a value without being run.

    `value` is a scalar literal's. `items` are a sequence's, and `entries` an object's or a dictionary's, where all
    are written out. `route` says where any other value comes from, if that is known.
    """

    kind: Kind = "unknown"
    value: str | int | float | bool | None = None
    items: tuple[Shown, ...] | None = None
    entries: tuple[tuple[str, Shown], ...] | None = None
    route: Route | None = None
    may_be_none: bool = False


class Use(Struct, frozen=True):
    """One use of a name. The one argument of a Python `subclass` is an object of what the class's body defines."""

    route: Route
    action: Action
    arguments: tuple[Shown, ...] = ()
    keywords: tuple[tuple[str, Shown], ...] = ()
    has_unpacked: bool = False


class Notice(Struct, frozen=True, kw_only=True):
    """A library's word that a use is deprecated. `text` is untrusted."""

    package: str
    # The dotted name of what is deprecated, which follows the package in the rule's id.
    name: str
    text: str
    path: Path
    line: int
    # Whether it is in the project's own code.
    is_own: bool = False
    # Whether `lastcall record` saw it in a run.
    is_recorded: bool = False
    # The use fails in the release that was read, and does not only warn.
    is_broken: bool = False
    # The version of that release, if it is the user's target and not the current one.
    target: str | None = None
    removed_in: str | None = None
    removed_after: date | None = None
    # The position or keyword of the argument that the notice is about, if it is about one.
    argument: int | str | None = None
    # Whether it holds for any use of the name, and not only for some arguments or for an assignment.
    is_whole: bool = True
    # How to rewrite this very use, and whether the result is known to work in the target alone.
    change: Change | None = None
    needs_target: bool = False

    def __hash__(self) -> int:
        # A change holds lists, which have no hash.
        return hash((self.package, self.name, self.text, self.argument, self.target))

    def is_removal_ahead(self, installed: str | None, language: Language) -> bool:
        """The code is still there, so a removal that should have happened by this version has only been put off."""
        present, removal = installed or "", self.removed_in or ""
        return is_version(present, language) and is_version(removal, language) and is_older(present, removal, language)


class NoticeRule(Rule, kw_only=True, eq=False):
    """A rule that was made from a notice, and not written in a pack."""

    notice: Notice
