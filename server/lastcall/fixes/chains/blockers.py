"""What ends a chain badly."""

from tree_sitter import Node

from lastcall.syntax.source import Source

READ_FIRST = "Make the call beforehand, where it can be awaited, and pass its result in."
BY_HAND = "Make it async and await its callers by hand, or make the call beforehand and pass its result in."


class BlockedError(Exception):
    """`why` is the rest of a sentence about the function in question. `label` says what stands at `node`."""

    def __init__(self, why: str, source: Source, node: Node, label: str, advice: str = READ_FIRST) -> None:
        super().__init__(why)
        self.why = why
        self.source = source
        self.node = node
        self.label = label
        self.advice = advice


class SynchronousError(BlockedError):
    """The pack says that the host takes no promise here."""

    def __init__(self, consequence: str, source: Source, node: Node) -> None:
        super().__init__(f"must stay synchronous: {consequence}", source, node, "handed to the host")
