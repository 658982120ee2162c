"""What the checks of a use have in common: their question and their answer."""

from pathlib import Path
from typing import NamedTuple

from lastcall.deprecations.notice import Action, Notice, Use
from lastcall.deprecations.releases.release import ReadRelease
from lastcall.semantic.lookup.modules import Module, is_python_file
from lastcall.semantic.lookup.presence import Presence
from lastcall.semantic.lookup.values import Object, Symbol, Values


class Reading(NamedTuple):
    """A use as one release resolves it."""

    release: ReadRelease
    importer: Path
    use: Use
    presence: Presence

    @property
    def is_python(self) -> bool:
        return is_python_file(self.importer)

    @property
    def specifier(self) -> str:
        return self.use.route.start

    @property
    def name(self) -> str:
        """The last name of the route, or else its module."""
        return self.use.route.name if self.use.route.steps else self.specifier

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return getattr(self.presence, "symbols", ())

    def notices(self, action: Action | None = None) -> tuple[Notice, ...]:
        """What the release deprecates of the use, or of another action on its route."""
        return self.release.notices(self.importer, Use(self.use.route, action) if action else self.use)

    def module(self, specifier: str) -> Module | None:
        scope = self.release.lookup.types.names.module(self.importer, specifier)
        return scope.module if scope else None

    def owners(self, steps_back: int = 1) -> Values:
        return self.release.lookup.follow(self.importer, self.use.route.first(-steps_back)).values

    @property
    def may_be_subclass(self) -> bool:
        """Whether the receiver is known by a type alone, and is no module and no call of a class."""
        holder = self.use.route.holder
        if len(holder.steps) > 1 and holder.ends_in("result"):
            makers = self.owners(2)
            if all(isinstance(each, Object) and each.is_class for each in makers):
                return False
        return any(isinstance(each, Object) and not each.is_class for each in self.owners())


class Breakage(NamedTuple):
    """One way in which a use fails in a release. `name` is dotted, as in a notice."""

    module: Module
    line: int
    name: str
    text: str
    argument: int | str | None = None
    is_whole: bool = True
    # The code still runs, but no longer has its effect.
    is_warning: bool = False
