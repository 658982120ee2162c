"""Finds a file's uses of what libraries deprecate. It reads libraries, so it never runs on a keystroke."""

from collections.abc import Iterator, Sequence

from lastcall.engine.matching import aliases_of, origin_of
from lastcall.engine.notices.known import LibraryUse
from lastcall.engine.notices.resolver import OWN_FILE, LibraryResolver
from lastcall.engine.notices.uses import use_at
from lastcall.languages.document import span_of
from lastcall.languages.names import Reference
from lastcall.languages.source import Source
from lastcall.libraries.notices import Notice, Use
from lastcall.libraries.reader import Reader
from lastcall.packs.routes import last_name
from lastcall.packs.rules import Rule
from lastcall.packs.ruleset import PackIndex
from lastcall.packs.schema import listed
from lastcall.text import Span

# Without one of these, a file has no notice of its own.
_NOTICE_TEXTS = ("eprecat", "FutureWarning")


class LibrarySearch:
    def __init__(self, source: Source, reader: Reader) -> None:
        self._source = source
        self._reader = reader
        self._resolver = LibraryResolver(source)
        self._has_own_notices = any(map(source.has_text, _NOTICE_TEXTS))

    def noticed_uses(self) -> Iterator[LibraryUse]:
        source = self._source
        specifiers = sorted(source.specifiers | {""} if self._has_own_notices else source.specifiers)
        names = self._reader.noticed_names(source.path, specifiers, source.words, source.text.data)
        yield from self._noticed_modules(names)
        pending = [reference for name in sorted(names) for reference in source.references(name)]
        if "default" in names:
            items = (item for statement in source.top_imports for item in statement.items if item.name is None)
            uses = (use for item in items for use in source.uses_of(item.local_node))
            pending += filter(None, map(source.reference, uses))
        seen = set()
        for reference in pending:
            if reference.node not in seen:
                seen.add(reference.node)
                found = list(self._noticed(reference))
                yield from found
                # A variable is reported where it is filled, unless only its calls are deprecated.
                if reference.role == "import" or (reference.role != "definition" and not found):
                    pending += (alias for alias in aliases_of(source, reference) if self._is_followed(reference, alias))

    def pack_uses(self, indexes: Sequence[PackIndex]) -> Iterator[LibraryUse]:
        """Uses of what a pack names, by way of the library's re-exports, base classes and return types."""
        source = self._source
        # A language's own library is not among the installed ones.
        for index in (each for each in indexes if each.pack.spec.package != each.pack.language):
            for name in sorted(source.words_among(index.by_name.keys())):
                targets = [target for rule in index.by_name[name] for target in self._targets(index, rule, name)]
                for reference in source.references(name) if targets else ():
                    routes = self._routes(reference)
                    identities = {each for route in routes for each in self._reader.identities(source.path, route)}
                    for rule, symbol, identity in targets:
                        if identity in identities and bool(rule.defines) == (reference.role == "definition"):
                            yield self._use(reference, symbol, rule)

    def _noticed(self, reference: Reference) -> Iterator[LibraryUse]:
        source = self._source
        # A shorthand property both reads a variable and sets an option.
        defined = source.definition(reference) if source.language != "python" else None
        for each in [reference, defined] if defined and reference.role != "definition" else [defined or reference]:
            if each.role == "definition" and (source.language == "python" or not self._sets_option(each)):
                continue
            for route in self._routes(each):
                notices = self._reader.notices(source.path, use_at(source, self._resolver, each, route))
                if notices and not source.expects_deprecation(each.node):
                    yield from (self._use(each, route.replace("#.", "#"), notice) for notice in notices)
                    break

    def _noticed_modules(self, names: frozenset[str]) -> Iterator[LibraryUse]:
        source = self._source
        wanted = {module for module in source.specifiers if not names.isdisjoint(module.split("."))}
        for word in sorted({module.partition(".")[0] for module in wanted}) if source.language == "python" else ():
            for statement in source.imports_with(word):
                if statement.module in wanted and not source.expects_deprecation(statement.node):
                    for notice in self._reader.notices(source.path, Use(f"{statement.module}#", "import")):
                        yield LibraryUse(
                            statement.module_span, span_of(statement.node), "module", statement.module, notice
                        )

    def _sets_option(self, reference: Reference) -> bool:
        """A key of an object that is handed over, as opposed to a class's own member."""
        return reference.receiver is not None and self._source.entries(reference.receiver) is not None

    def _is_followed(self, reference: Reference, alias: Reference) -> bool:
        return reference.role == "import" or self._source.call(alias.expression) is not None

    def _routes(self, reference: Reference) -> list[str]:
        source = self._source
        if reference.role == "name" and origin_of(source, reference)[1] and not source.call(reference.expression):
            # A variable that only holds the value. The file's own functions and classes are variables too.
            routes = [route for route in self._resolver.routes(reference) if route == f"{OWN_FILE}.{reference.name}"]
        else:
            routes = list(self._resolver.routes(reference))
        # A route that ends in a call or an instance leads to a value, which nobody deprecates.
        named = (route for route in routes if route.rpartition(".")[2].replace("$", "_").isidentifier())
        return [route for route in named if self._has_own_notices or not route.startswith(OWN_FILE)]

    def _targets(self, index: PackIndex, rule: Rule, name: str) -> Iterator[tuple[Rule, str, str]]:
        """Each of the rule's symbols that ends in `name` and is installed, with what it stands for there."""
        for symbol in listed(rule.symbol) + listed(rule.defines):
            for spelled in _spellings(index, symbol) if last_name(symbol) == name else ():
                for identity in self._reader.identities(self._source.path, spelled.replace("#", "#."))[:1]:
                    yield rule, symbol, identity

    def _use(self, reference: Reference, symbol: str, cause: Rule | Notice) -> LibraryUse:
        call = self._source.call(reference.expression) if reference.role in ("member", "name") else None
        extent = span_of(call.node if call else reference.node)
        return LibraryUse(
            span_of(reference.node), Span(reference.node.start_byte, extent.end), reference.role, symbol, cause
        )


def _spellings(index: PackIndex, symbol: str) -> list[str]:
    """`module#Class.member`, also for a symbol that is written `@root.member`."""
    root, _, steps = symbol.partition(".")
    if "#" in symbol:
        return [] if "*" in symbol else [symbol]
    origins = listed(index.pack.spec.roots[root[1:]].origin) if root[1:] in index.pack.spec.roots else []
    return [f"{origin}.{steps}" for origin in origins if "#" in origin and "*" not in origin]
