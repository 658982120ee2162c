"""The names in a file: what each identifier declares or reads. Each language says what its syntax binds."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from tree_sitter import Node, Tree

from lastcall.interruptions import checkpoint
from lastcall.model import Language
from lastcall.syntax.document import has_token, span_of, within
from lastcall.syntax.names import Binding, ImportItem, ImportStatement, Reference, Variable
from lastcall.syntax.words import Searchable
from lastcall.text import Span, Text, encode

_LOOPS = frozenset({"for_statement", "for_in_statement", "while_statement", "do_statement"})


class Scoped(Searchable):
    language: Language
    function_types: frozenset[str]
    # Whether one unclosed bracket can hide the scopes and names in the rest of the file.
    loses_scopes_when_broken: bool

    def __init__(self, path: Path, text: Text, stale_tree: Tree | None = None) -> None:
        super().__init__(path, text, stale_tree)
        self._bindings: dict[int, Binding | None] = {}
        self._variables: dict[tuple[Node, str, bool], Variable | None] = {}
        self._uses: dict[Variable, list[Node]] = {}
        self.guards: dict[Node, list[Node]] = {}
        self.parsed_imports: dict[Node, ImportStatement | None] = {}

    def may_refer_to(self, name: str) -> bool:
        return self.has_word(name)

    def references(self, name: str) -> Iterator[Reference]:
        for node in self.occurrences(name):
            checkpoint()
            self.ancestors(node)  # refuses what is nested past the limit
            if reference := self.reference(node):
                yield reference

    def variable(self, node: Node, name: str | None = None) -> Variable | None:
        """What `name` means at `node`. By default, what the identifier `node` itself means."""
        is_type = node.type == "type_identifier"
        written = self.string(node)
        name = name or written
        binding = self._binding(node) if name == written else None
        for scope in [binding.scope] if binding and binding.scope else self.scopes(node):
            if variable := self.declared(scope, name, is_type):
                return variable
        # An export may name a type with a plain identifier.
        return None if is_type else self.declared(self.root, name, True)

    def visible(self, node: Node, name: str) -> Iterator[Variable]:
        """Every variable and type of this name in the scopes around `node`, hidden ones too."""
        for scope in self.scopes(node):
            yield from filter(None, (self.declared(scope, name), self.declared(scope, name, True)))

    def declared(self, scope: Node, name: str, is_type: bool = False) -> Variable | None:
        key = (scope, name, is_type)
        if key not in self._variables:
            candidates = self._bindings_in(scope, name)
            wrong_space = "value" if is_type else "type"
            own = [b for b in candidates if b.scope == scope and b.space != wrong_space]
            variable = self._variables[key] = Variable(name, scope, own) if own else None
            if variable and all(binding.space == "both" for binding in own):
                variable = self._variables[key] = self._variables.get((scope, name, not is_type)) or variable
            if variable and not is_type:
                assigned = [b for b in candidates if b.scope is None and self.variable(b.node) is variable]
                variable.bindings = sorted(own + assigned, key=lambda binding: binding.node.start_byte)
        return self._variables[key]

    def sole_import(self, name: str) -> ImportItem | None:
        """The import that `name` means everywhere, because nothing else in the file binds it."""
        bindings = self._bindings_in(self.root, name)
        return bindings[0].item if len(bindings) == 1 and bindings[0].scope == self.root else None

    def uses(self, variable: Variable) -> list[Node]:
        """Every place that reads the variable."""
        if variable not in self._uses:
            self._uses[variable] = [
                node
                for node in self.occurrences(variable.name, variable.scope)
                if self.reads_variable(node) and self.variable(node) is variable
            ]
        return self._uses[variable]

    def uses_of(self, name: Node | None) -> list[Node]:
        variable = self.variable(name) if name else None
        return self.uses(variable) if variable else []

    def reaching(self, variable: Variable, use: Node) -> Sequence[Binding]:
        """The bindings whose value `use` can see."""
        bindings = variable.bindings
        if len(bindings) == 1:
            return bindings
        function = self.function_of(use)
        here = [b for b in bindings if self.function_of(b.node) == function]
        since = -1
        for statement in (binding.statement for binding in here):
            if statement and statement.end_byte <= use.start_byte and within(use, statement.parent):
                since = statement.start_byte
        loops = [n for n in self.ancestors(use) if n.type in _LOOPS and n.start_byte > since]

        def reaches(binding: Binding) -> bool:
            if binding not in here:
                # Declarations further out are overwritten; assignments in other functions may run at any time.
                return since < 0 or binding.scope is None
            done = binding.statement.end_byte if binding.statement else binding.node.end_byte
            return since < done <= use.start_byte or any(within(binding.node, loop) for loop in loops)

        return [binding for binding in bindings if reaches(binding)] or bindings

    def is_async(self, function: Node) -> bool:
        return has_token(function, "async")

    def function_of(self, node: Node) -> Node | None:
        return self.enclosing(node, self.function_types)

    def is_broken(self, span: Span) -> bool:
        if not self.root.has_error:
            return False
        node = self.node_at(span)
        if node == self.root and not node.is_error:
            return any(child.has_error and span_of(child).touches(span) for child in node.children)
        chain = [node, *self.ancestors(node)]
        statement = next((n for n in chain if n.type.endswith(("_statement", "_declaration"))), self.root)
        return statement.has_error or any(outer.is_error for outer in chain)

    def unparsed_line(self) -> int | None:
        """The first line, from 1, of a syntax error that may hide other code."""
        stack = [self.root] if self.root.has_error else []
        while stack:
            node = stack.pop()
            broken = [child for child in node.children if child.has_error]
            is_fault = node.is_error or not broken
            if is_fault and (self.loses_scopes_when_broken or node.end_point.row > node.start_point.row):
                return self.text.line_of(node.start_byte) + 1
            stack += reversed(broken)
        return None

    def _bindings_in(self, scope: Node, name: str) -> list[Binding]:
        data, size = self.text.data, len(encode(name))
        found = []
        for offset in self.offsets(name, span_of(scope)):
            if offset not in self._bindings:
                if not self.may_bind(data[max(offset - 8, 0) : offset], data[offset + size : offset + size + 2]):
                    continue
                node = self.node_at(Span(offset, offset + size))
                if span_of(node) != (offset, offset + size):
                    continue
                self._binding(node)
            binding = self._bindings[offset]
            if binding and binding.node.end_byte == offset + size:
                found.append(binding)
        return found

    def _binding(self, node: Node) -> Binding | None:
        if node.start_byte not in self._bindings:
            self._bindings[node.start_byte] = self.binding(node)
        return self._bindings[node.start_byte]

    # What each language supplies

    @abstractmethod
    def may_bind(self, before: bytes, after: bytes) -> bool:
        """A quick look at the bytes around a word, to rule out most uses without touching the tree."""

    @abstractmethod
    def binding(self, node: Node) -> Binding | None: ...

    @abstractmethod
    def scopes(self, node: Node) -> Iterable[Node]:
        """The scopes that `node` can see, innermost first."""

    @abstractmethod
    def reads_variable(self, node: Node) -> bool: ...

    @abstractmethod
    def reference(self, node: Node) -> Reference | None: ...

    @abstractmethod
    def item_reference(self, item: ImportItem) -> Reference: ...

    def definition(self, reference: Reference) -> Reference | None:
        """The reference as a member that an object or class defines. A shorthand property is a use too."""
        return reference if reference.role == "definition" else None

    @abstractmethod
    def imports_with(self, word: str) -> Iterable[ImportStatement]:
        """The imports, at any depth, whose module starts with `word`."""

    def all_imports(self) -> list[ImportStatement]:
        """At any depth."""
        starts = sorted({each if self.language != "python" else each.partition(".")[0] for each in self.specifiers})
        return list(dict.fromkeys(statement for start in starts for statement in self.imports_with(start)))

    @abstractmethod
    def star_imports(self) -> list[str]: ...

    @abstractmethod
    def name_is_public(self, variable: Variable) -> bool:
        """Whether code that we cannot edit may know the variable by its name."""

    @cached_property
    def specifiers(self) -> frozenset[str]:
        """The modules that the file may import. It is not parsed for this."""
        return frozenset(self.read_specifiers())

    @abstractmethod
    def read_specifiers(self) -> Iterable[str]: ...

    @cached_property
    def top_imports(self) -> list[ImportStatement]:
        return self.read_top_imports()

    @abstractmethod
    def read_top_imports(self) -> list[ImportStatement]: ...
