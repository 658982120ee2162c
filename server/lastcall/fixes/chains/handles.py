"""A handle is an expression that holds a function, with the steps that lead from it to that function.

The function's own name needs no steps. An object that has it as a method needs `.read`, and that object's class
needs an instance and `.read`.
"""

from typing import NamedTuple

from tree_sitter import Node

from lastcall.routes import Step, member
from lastcall.syntax.source import Source

MAX_STEPS = 8

Steps = tuple[Step, ...]
AWAIT, DEFAULT = Step("awaited"), member("default")


class Handle(NamedTuple):
    source: Source
    node: Node
    steps: Steps = ()
    # The SDK's type for it allows a promise, so code that cannot be followed has to expect one.
    is_promised: bool = False

    def at(self, node: Node, *before: Step) -> "Handle":
        return self._replace(node=node, steps=(*before, *self.steps))

    def after(self, node: Node) -> "Handle":
        """`node` has taken the first step."""
        return self._replace(node=node, steps=self.steps[1:])

    def starts(self, step: Step) -> bool:
        return self.steps[:1] == (step,)
