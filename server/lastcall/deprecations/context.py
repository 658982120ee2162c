"""What a check or a change gets to work with."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from msgspec import structs
from tree_sitter import Node

from lastcall.deprecations.drafts import Draft
from lastcall.deprecations.reach import ReachableRules
from lastcall.model import Evidence, Severity, Withheld
from lastcall.packs.rules import Pack, Rule
from lastcall.packs.ruleset import PackIndex
from lastcall.packs.symbols import last_name
from lastcall.project.facts import Floor, Project
from lastcall.semantic.resolver import Resolver
from lastcall.semantic.values import Value
from lastcall.syntax.document import Document, span_of
from lastcall.syntax.manifest.base import Entry, Manifest
from lastcall.syntax.names import ImportItem, ImportStatement, Reference
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Argument, Call, Term
from lastcall.text import Span

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

Check = Callable[["Match"], Iterable["Match"]]
Transform = Callable[["Match"], Draft | Withheld]


@dataclass(frozen=True)
class Functions:
    """What data cannot say. A check narrows, moves or multiplies a match; a transform drafts its fix."""

    checks: Mapping[str, Check] = field(default_factory=dict)
    transforms: Mapping[str, Transform] = field(default_factory=dict)


@dataclass(eq=False)
class Context:
    """One document, seen by one pack."""

    document: Document
    index: PackIndex
    project: Project
    functions: Functions
    is_wanted: Callable[[Rule], bool]

    @property
    def pack(self) -> Pack:
        return self.index.pack

    @property
    def source(self) -> Source:
        assert isinstance(self.document, Source)
        return self.document

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.index, self.project)

    @cached_property
    def reach(self) -> ReachableRules:
        return ReachableRules(self.source, self.index, self.project.words_around)

    @cached_property
    def imports(self) -> list[ImportStatement]:
        """The file's imports of the pack's modules."""
        words = sorted(self.source.words_among(self.index.module_words))
        return [statement for word in words for statement in self.source.imports_with(word)]

    @cached_property
    def allows_guesses(self) -> bool:
        return self.project.kind(self.pack) != "unrelated" or bool(self.imports)

    @cached_property
    def _known(self) -> dict[Hashable, Any]:
        return {}

    def once(self, compute: Callable[[Context, K], T], key: K) -> T:
        """`compute(self, key)`, for a fact about the whole document that many findings ask for."""
        if (compute, key) not in self._known:
            self._known[compute, key] = compute(self, key)
        return cast(T, self._known[compute, key])

    def ask(self, path: Path, question: Callable[[Context, K], T], key: K) -> T:
        """`question` about one of the project's files. Other documents get the same answer without parsing that file.

        So the answer must hold no node, and must not be None.
        """

        def compute(source: Source, project: Project) -> T:
            return question(Context(source, self.index, project, self.functions, lambda _: True), key)

        return self.project.answer(self.pack, path, f"{question.__qualname__} {key}", compute)

    @cached_property
    def floor(self) -> Floor | None:
        return self.project.floor(self.pack)

    @cached_property
    def installed(self) -> Manifest | None:
        return self.project.installed(self.pack)

    def value(self, term: Term) -> Value:
        return self.resolver.value(self.source, term)

    def evidence(self, term: Term, symbol: str) -> Evidence | None:
        """Whether an expression is `symbol`, written as in a pack."""
        return self.value(term).evidence(self.pack.route(symbol))

    def references_to(self, symbol: str) -> list[Reference]:
        return self.once(Context._references_to, symbol)

    def _references_to(self, symbol: str) -> list[Reference]:
        references = self.source.references(last_name(symbol))
        return [reference for reference in references if self.evidence(reference.term, symbol)]

    def about(self, document: Document) -> Context:
        """The same pack's view of another file of the same plugin."""
        return self if document is self.document else replace(self, document=document)


@dataclass(frozen=True, eq=False)
class Match:
    """A place where a rule applies. `symbol` is the target as the pack wrote it; `name` is what is deprecated."""

    rule: Rule
    context: Context
    span: Span
    symbol: str
    name: str
    evidence: Evidence = "proven"
    code: Reference | None = None
    entry: Entry | None = None
    argument: Argument | None = None
    # The import or destructuring that binds the name, at the import itself and at each use.
    item: ImportItem | None = None
    # The code spells a name of the project's own here, such as an alias or a key, and not the library's.
    via_own_name: bool = False
    fallback: bool = False
    # The method is called through its class, as in `Model.save(self)`, so `call` leaves the first argument out.
    passes_object: bool = False
    # The fix keeps the old form beside the new one, so the floor need not rise.
    suits_older_hosts: bool = False
    # A check may overrule the rule's own.
    message: str | None = None
    severity: Severity | None = None

    @property
    def source(self) -> Source:
        return self.context.source

    @property
    def manifest(self) -> Manifest:
        assert isinstance(self.context.document, Manifest)
        return self.context.document

    @property
    def reference(self) -> Reference:
        assert self.code is not None
        return self.code

    @cached_property
    def call(self) -> Call | None:
        """The call of the matched name, if it is called here."""
        is_use = self.code is not None and self.code.role in ("member", "name")
        call = self.source.call(self.reference.expression) if is_use else None
        if call is None or not self.passes_object:
            return call
        later = call.arguments[1:]
        arguments = [structs.replace(each, position=each.position - 1) if each.position else each for each in later]
        return structs.replace(call, arguments=arguments)

    def at(self, node: Node, **changes: Any) -> Match:
        return replace(self, span=span_of(node), **changes)

    def but(self, **changes: Any) -> Match:
        return replace(self, **changes)
