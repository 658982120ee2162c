"""Finds a file's uses of what libraries deprecate. It reads libraries, so it never runs on a keystroke."""

from collections.abc import Iterator, Sequence

from lastcall.deprecations.matching import aliases_of, origin_of
from lastcall.deprecations.notice import Notice, Use
from lastcall.deprecations.notices.known import LibraryUse
from lastcall.deprecations.notices.pack_rules import InstalledRules
from lastcall.deprecations.notices.uses import use_at
from lastcall.deprecations.reader import Reader
from lastcall.interruptions import give_way
from lastcall.packs.rules import Rule
from lastcall.packs.ruleset import PackIndex
from lastcall.semantic.library_resolver import OWN_FILE, LibraryResolver
from lastcall.syntax.document import span_of
from lastcall.syntax.names import Reference
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Exported, Held
from lastcall.syntax.typescript.written_types import is_omitted_key
from lastcall.text import Span

# Without one of these, a file has no notice of its own.
_NOTICE_TEXTS = ("eprecat", "FutureWarning")


def deprecated_uses(source: Source, reader: Reader, indexes: Sequence[PackIndex]) -> list[LibraryUse]:
    search = LibrarySearch(source, reader)
    return [*search.pack_uses(indexes), *search.noticed_uses()]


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
        """Uses of what a pack names that only the installed library can show."""
        source = self._source
        # A language's own library is not among the installed ones.
        for index in (each for each in indexes if each.pack.spec.package != each.pack.language):
            for name in sorted(source.words_among(index.by_name.keys())):
                rules = InstalledRules(self._reader, source.path, index, name)
                for reference in source.references(name) if rules.targets else ():
                    for rule, symbol in (met for route in self._routes(reference) for met in rules.met_by(route)):
                        if bool(rule.defines) == (reference.role == "definition"):
                            yield self._use(reference, symbol, rule)

    def _noticed(self, reference: Reference) -> Iterator[LibraryUse]:
        source = self._source
        if is_omitted_key(source, reference.node):
            return
        # A shorthand property both reads a variable and sets an option.
        defined = source.definition(reference) if source.language != "python" else None
        for each in [reference, defined] if defined and reference.role != "definition" else [defined or reference]:
            if each.role == "definition" and (source.language == "python" or not self._sets_option(each)):
                continue
            for route in self._routes(each):
                notices = self._reader.notices(source.path, use_at(source, self._resolver, each, route))
                if notices and not source.expects_deprecation(each.node) and not self._publishes(each, notices[0]):
                    yield from (self._use(each, _symbol(route, notice), notice) for notice in notices)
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

    def _publishes(self, reference: Reference, notice: Notice) -> bool:
        """A project that deprecates a name of its own must go on exporting it."""
        if not notice.is_own:
            return False
        if reference.role == "import":
            return reference.item is not None and reference.item.statement.form == "export"
        flows = self._source.flows(reference.expression)
        flows += [outer for flow in flows if isinstance(flow, Held) for outer in self._source.flows(flow.container)]
        return any(isinstance(flow, Exported) for flow in flows)

    def _sets_option(self, reference: Reference) -> bool:
        """A key of an object that is handed over, as opposed to a class's own member."""
        return reference.receiver is not None and self._source.entries(reference.receiver) is not None

    def _is_followed(self, reference: Reference, alias: Reference) -> bool:
        return reference.role == "import" or self._source.call(alias.expression) is not None

    def _routes(self, reference: Reference) -> list[str]:
        give_way()
        source = self._source
        routes = list(self._resolver.routes(reference))
        if reference.role == "name" and self._only_holds_value(reference):
            # The file's own functions and classes are variables too.
            routes = [route for route in routes if route == f"{OWN_FILE}.{reference.name}"]
        if source.language == "python" and not self._has_own_notices:
            routes = [route for route in routes if not route.startswith(OWN_FILE)]
        # A route that ends in a call or an instance leads to a value, which nobody deprecates.
        return [route for route in routes if route.rpartition(".")[2].replace("$", "_").isidentifier()]

    def _only_holds_value(self, name: Reference) -> bool:
        """Whether this reads a variable that is no import, without calling it."""
        item, is_alias = origin_of(self._source, name)
        is_taken_apart = item is not None and item.statement.module is None
        return (is_alias or is_taken_apart) and not self._source.call(name.expression)

    def _use(self, reference: Reference, symbol: str, cause: Rule | Notice) -> LibraryUse:
        call = self._source.call(reference.expression) if reference.role in ("member", "name") else None
        extent = span_of(call.node if call else reference.node)
        whole = Span(reference.node.start_byte, extent.end)
        # What the file's own class deprecates is that very member, and not something that it holds.
        is_declared_here = symbol.startswith(OWN_FILE) and "{}" in symbol
        is_own_key = not is_declared_here and self._resolver.value(self._source, reference.term).via_own_name
        return LibraryUse(span_of(reference.node), whole, reference.role, symbol, cause, is_own_key)


def _symbol(route: str, notice: Notice) -> str:
    """The route as a pack would write it. One that holds a written type is not fit to be shown."""
    has_type = route.startswith(OWN_FILE + "{") or "<" in route
    return f"{notice.package}#{notice.name}" if has_type else route.replace("#.", "#")
