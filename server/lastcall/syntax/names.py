"""Imports, bindings and references: the names in a file, whatever its language."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from msgspec import Struct
from tree_sitter import Node

from lastcall.syntax.terms import Term
from lastcall.text import Span

Form = Literal["import", "export", "pattern"]


@dataclass(eq=False)
class ImportStatement:
    """An import, a re-export or a destructuring. `module` is None when it takes apart some other value."""

    node: Node
    form: Form
    module: str | None
    module_span: Span
    items: list[ImportItem] = field(default_factory=list)
    type_only: bool = False
    # False when the statement does more than bind `items`, so that it must stay even if they all go.
    only_items: bool = True

    @property
    def named_items(self) -> list[ImportItem]:
        return [item for item in self.items if item.name is not None]

    @property
    def default(self) -> ImportItem | None:
        """The `kit` of `import kit from "kit"`."""
        clauses = ((item, item.node.parent) for item in self.items if item.node.type == "identifier")
        return next((item for item, clause in clauses if clause and clause.type == "import_clause"), None)


@dataclass(eq=False)
class ImportItem:
    """`name` is None for the module as a whole. `local_node` is None when no variable is bound."""

    statement: ImportStatement
    node: Node
    name: str | None
    name_node: Node
    local: str
    local_node: Node | None
    type_only: bool = False
    default_value: bool = False


class Binding(Struct):
    """A declaration, or with no `scope` an assignment to a variable that is declared elsewhere."""

    node: Node
    scope: Node | None
    term: Term
    annotation: Term | None = None
    space: Literal["value", "type", "both"] = "value"
    # The statement after which the variable surely holds this value.
    statement: Node | None = None
    item: ImportItem | None = None


@dataclass(eq=False)
class Variable:
    name: str
    scope: Node
    bindings: list[Binding]


class Reference(Struct):
    """One place where a name is written. `expression` is the whole of `a.b.name`, `receiver` its `a.b`."""

    role: Literal["import", "module", "member", "name", "definition"]
    node: Node
    name: str
    expression: Node
    term: Term
    receiver: Node | None = None
    item: ImportItem | None = None
    statement: ImportStatement | None = None


class NewItem(Struct, frozen=True):
    name: str
    local: str
    type_only: bool = False
