"""A file of code, as the interfaces that a language implements. A caller names the one that it needs."""

from abc import abstractmethod

from tree_sitter import Node

from lastcall.syntax.scopes import Scoped
from lastcall.syntax.terms import Argument, Call, Flow, Term, Written
from lastcall.syntax.writers import ExpressionWriter, ImportWriter


class Expressions(Scoped):
    """Reads one expression, without following any name."""

    @abstractmethod
    def call(self, callee: Node) -> Call | None:
        """The call that calls this expression, if any."""

    @abstractmethod
    def entries(self, literal: Node) -> list[Argument] | None:
        """The members of an object or dictionary literal, as keyword arguments. None for other nodes."""

    @abstractmethod
    def keywords(self, call: Call) -> list[Argument]:
        """The named arguments. In JavaScript, these are the keys of a literal first argument."""

    @abstractmethod
    def literal_text(self, node: Node) -> str | None: ...

    @abstractmethod
    def written(self, node: Node) -> Written | None: ...

    @abstractmethod
    def expects_deprecation(self, node: Node) -> bool:
        """Whether the code around `node` is deprecated itself, or awaits or silences a warning."""

    @abstractmethod
    def is_pure(self, node: Node) -> bool:
        """Whether evaluating the expression once more, once less or later goes unnoticed."""

    @abstractmethod
    def is_primary(self, node: Node) -> bool:
        """Whether the expression can stand beside any operator without parentheses."""

    @abstractmethod
    def is_assigned(self, expression: Node) -> bool: ...

    @abstractmethod
    def tried_before(self, node: Node) -> list[tuple[Node, bool]]:
        """Code that decides whether `node` runs, each with whether `node` runs when that code fails."""


class Traceable(Expressions):
    """Tells the resolver where a value comes from and where it goes, one step at a time."""

    # Whether calling a class, without `new`, gives an instance of it.
    calls_construct: bool

    @abstractmethod
    def term(self, node: Node) -> Term: ...

    @abstractmethod
    def member(self, definition: Node, name: str) -> Term | None:
        """A member that an object literal, class or shape declares itself."""

    @abstractmethod
    def bases(self, definition: Node) -> list[Term]:
        """Where its other members come from."""

    @abstractmethod
    def returns(self, function: Node) -> Term: ...

    @abstractmethod
    def export(self, name: str) -> Term | None: ...

    @abstractmethod
    def star_exports(self) -> list[str]: ...

    @abstractmethod
    def flows(self, node: Node) -> list[Flow]: ...

    @abstractmethod
    def callers(self, function: Node) -> list[Call]:
        """The calls of `function` in this file."""


class Source(Traceable):
    """A file that can be both read and fixed."""

    @property
    @abstractmethod
    def import_writer(self) -> ImportWriter: ...

    @property
    @abstractmethod
    def expression_writer(self) -> ExpressionWriter: ...
