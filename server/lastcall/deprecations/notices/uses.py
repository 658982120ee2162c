"""A file's uses of other code, each resolved once to the routes that a library's summaries can follow."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from lastcall.deprecations.matching import origin_of
from lastcall.deprecations.notice import Notice, Use
from lastcall.deprecations.notices.arguments import use_at
from lastcall.deprecations.notices.known import LibraryUse
from lastcall.interruptions import give_way
from lastcall.packs.rules import Rule
from lastcall.routes import OWN_FILE, Route
from lastcall.semantic.library_resolver import LibraryResolver
from lastcall.syntax.document import span_of
from lastcall.syntax.names import ImportStatement, Reference
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Import
from lastcall.syntax.typescript.written_types import is_omitted_key
from lastcall.text import Span


class ResolvedUse(NamedTuple):
    """A name in the file, with one `Use` for each thing that it may be. There are several after star imports."""

    reference: Reference
    alternatives: tuple[Use, ...]


class FileUses:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.resolver = LibraryResolver(source)
        self._routes: dict[tuple[Node, str], list[Route]] = {}
        self._resolved: dict[tuple[Node, str], list[ResolvedUse]] = {}

    @cached_property
    def imports(self) -> list[ResolvedUse]:
        """The module of each import statement, other than a relative one."""
        statements = (each for each in self.source.all_imports() if each.module and not each.module.startswith("."))
        return [self._import(statement, statement.module or "") for statement in statements]

    def at(self, reference: Reference) -> list[ResolvedUse]:
        """Empty without a route. A shorthand property gives two: it reads a variable and sets an option."""
        key = (reference.node, reference.role)
        if key not in self._resolved:
            self._resolved[key] = list(self._resolve(reference))
        return self._resolved[key]

    def _resolve(self, reference: Reference) -> Iterator[ResolvedUse]:
        source = self.source
        if is_omitted_key(source, reference.node):
            return
        defined = source.definition(reference)
        for each in [reference, defined] if defined and reference.role != "definition" else [reference]:
            if routes := self.routes(each):
                uses = (use_at(source, self.resolver, each, route) for route in routes)
                if alternatives := tuple(filter(None, uses)):
                    yield ResolvedUse(each, alternatives)

    def routes(self, reference: Reference) -> list[Route]:
        key = (reference.node, reference.role)
        if key not in self._routes:
            give_way()
            routes = list(self.resolver.routes(reference))
            if routes and reference.role == "name" and self._only_holds_value(reference):
                # The file's own functions and classes are variables too.
                routes = [route for route in routes if route == OWN_FILE.member(reference.name)]
            # A route that ends in a call or an instance leads to a value, which nobody deprecates.
            named = [route for route in routes if route.name.replace("$", "_").isidentifier()]
            self._routes[key] = named or [route for route in routes if self._calls_module(reference, route)]
        return self._routes[key]

    def noticed(self, reference: Reference, use: Use, notice: Notice) -> LibraryUse:
        """The finding for a notice about this use."""
        if statement := reference.statement:
            change = notice.change
            if statement.default and change and "#" not in str(change.rename):
                # On a module's path, a bare name would be another module.
                notice = replace(notice, change=replace(change, rename=f"{reference.name}#{change.rename}"))
            return LibraryUse(statement.module_span, span_of(statement.node), "module", reference.name, notice)
        call = self.source.call(reference.expression)
        if notice.argument is not None and not (call and call.argument(notice.argument)):
            # The argument is an operand, or comes from `**options`, so there is nothing to point at or to rewrite.
            notice = replace(notice, argument=None, change=None)
        # The route as a pack would write it. One that holds a written type is not fit to be shown.
        has_type = use.route.has("type", "type arguments")
        symbol = f"{notice.package}#{notice.name}" if has_type else str(use.route)
        return self.found(reference, symbol, notice)

    def found(self, reference: Reference, symbol: str, cause: Rule | Notice) -> LibraryUse:
        """The finding for a rule or a notice. `symbol` is what is deprecated, as a pack would write it."""
        call = self.source.call(reference.expression) if reference.role in ("member", "name") else None
        extent = Span(reference.node.start_byte, (call.node if call else reference.node).end_byte)
        # In `own.old`, `old` is usually the project's key for a library's value. Here the key itself is deprecated.
        is_declared_here = symbol.startswith(str(OWN_FILE)) and "{}" in symbol
        is_own_key = not is_declared_here and self.resolver.value(self.source, reference.term).via_own_name
        return LibraryUse(span_of(reference.node), extent, reference.role, symbol, cause, is_own_key)

    def _import(self, statement: ImportStatement, module: str) -> ResolvedUse:
        node = self.source.node_at(statement.module_span)
        reference = Reference("module", node, module, node, Import(module), statement=statement)
        route = Route(module).member("default") if statement.default else Route(module)
        use = use_at(self.source, self.resolver, reference, route)
        return ResolvedUse(reference, (use,) if use else ())

    def _calls_module(self, reference: Reference, route: Route) -> bool:
        """As in `const glob = require("glob"); glob()`."""
        is_module = self.source.language != "python" and reference.role == "name" and not route.steps
        return is_module and self.source.call(reference.expression) is not None

    def _only_holds_value(self, name: Reference) -> bool:
        """Whether this reads a variable that is no import, without calling it."""
        item, is_alias = origin_of(self.source, name)
        is_taken_apart = item is not None and item.statement.module is None
        return (is_alias or is_taken_apart) and not self.source.call(name.expression)
