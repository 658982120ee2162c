"""One use that has a notice, with the releases that a replacement for it is looked up in."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lastcall.deprecations.notice import Notice, Use
from lastcall.deprecations.replacements.advice import Advice, advice_in
from lastcall.deprecations.tags.notices import TypeScriptNotices
from lastcall.deprecations.warnings.notices import PythonNotices
from lastcall.routes import Route, parse_route, parse_steps
from lastcall.semantic.lookup.modules import is_python_file
from lastcall.semantic.lookup.routes import Lookup


class Readers(NamedTuple):
    """What reads one release of the libraries."""

    lookup: Lookup
    python: PythonNotices
    typescript: TypeScriptNotices


@dataclass(frozen=True)
class UseSite:
    notice: Notice
    importer: Path
    use: Use
    current: Readers
    target: Readers | None

    @property
    def is_python(self) -> bool:
        return is_python_file(self.importer)

    @property
    def releases(self) -> list[Readers]:
        return [self.current, self.target] if self.target else [self.current]

    @property
    def releases_with_old(self) -> list[Readers]:
        """Those in which the old code can be read."""
        return [self.current] if self.notice.is_broken else self.releases

    @property
    def specifier(self) -> str:
        return self.use.route.start

    @property
    def name(self) -> str:
        """The name that is used. It is empty for the import of a whole module."""
        return self.use.route.name

    @property
    def holder(self) -> Route:
        return self.use.route.holder

    def notices(self, release: Readers, use: Use) -> tuple[Notice, ...]:
        return (release.python if self.is_python else release.typescript).notices(self.importer, use)

    @cached_property
    def texts(self) -> list[str]:
        """The notice's text and, if that is the target's, what the current release says of the same thing."""
        notice = self.notice
        if notice.target is None:
            return [notice.text]
        # What any call would warn of is advice for an import of the name too.
        is_uncalled = self.name and self.use.action in ("import", "read", "subclass")
        use = Use(self.use.route, "call", has_unpacked=True) if is_uncalled else self.use
        earlier = (each.text for each in self.notices(self.current, use) if each.argument == notice.argument)
        return [notice.text, *(text for text in earlier if text not in notice.text)]

    @cached_property
    def advice(self) -> Advice:
        old = self.notice.argument if isinstance(self.notice.argument, str) else self.name
        found = [advice_in(text, old) for text in self.texts]
        first = next((each for each in found if each.words), Advice())
        return first._replace(words=frozenset[str]().union(*(each.words for each in found)))

    def route_after(self, rename: str) -> Route:
        """The route that a change's `rename` makes of this use's."""
        if not self.name:
            return Route(rename)
        return parse_route(rename) if "#" in rename else self.holder.then(*parse_steps(rename))


def is_public(dotted_name: str) -> bool:
    return not any(part.startswith("_") for part in dotted_name.replace("#", ".").split("."))
