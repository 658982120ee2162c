"""A carrier is an expression from which some steps lead to a function.

There are none for its own name, `.read` for an object that has it as a method, `new` and `.read` for that
object's class.
"""

from typing import NamedTuple

from tree_sitter import Node

from lastcall.languages.source import Source

MAX_STEPS = 8

Steps = tuple[str, ...]
CALL, NEW, AWAIT, DEFAULT = "()", "new", "await", ".default"


class Carrier(NamedTuple):
    source: Source
    node: Node
    steps: Steps = ()
    # The SDK's type for it allows a promise, so code that cannot be followed has to expect one.
    is_promised: bool = False

    def at(self, node: Node, *before: str) -> "Carrier":
        return self._replace(node=node, steps=(*before, *self.steps))

    def after(self, node: Node) -> "Carrier":
        """`node` has taken the first step."""
        return self._replace(node=node, steps=self.steps[1:])

    def starts(self, step: str) -> bool:
        return self.steps[:1] == (step,)
