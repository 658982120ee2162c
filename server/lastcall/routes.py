"""Routes: the way from an import to a value. Packs and libraries are both asked in these terms.

A route is text only in a pack and in a message, where it reads as `shop#open_cart().size` or `@api.on[stop](1)`.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

StepKind = Literal[
    "member", "element", "looped", "result", "awaited", "instance", "parameter", "key", "type", "type arguments"
]

_SPELLINGS: dict[StepKind, str] = {
    "member": ".%s",
    "element": ".%s",
    "looped": ".[]",
    "result": "(%s)",
    "awaited": "%s",
    "instance": "{%s}",
    "parameter": "(%s)",
    "key": "[%s]",
    "type": "{%s}",
    "type arguments": "<%s>",
}
_STEP = re.compile(r"\.\[\]|\.[^.(\[{]+|\([^)]*\)|\[[^\]]+\]|\{\}")


class Step(Struct, frozen=True, cache_hash=True, gc=False):
    """One move from a value to another.

    | Kind | Leads to | `text` |
    | member | A member | Its name |
    | element | Any element of a container | |
    | looped | What a Python loop gives: of a mapping, its keys. To a pack it is an element | |
    | result | What a call returns | |
    | awaited | What a promise gives. Only a chain of callers takes this step | |
    | instance | A value of a class or a type | |
    | parameter | What a call takes | Its position or name, or `**` for all of Python's keywords |
    | key | The same function, in the calls with this first argument | The argument |
    | type | A value of a TypeScript type | The type, as the file writes it |
    | type arguments | A function with these type arguments | Likewise |
    """

    kind: StepKind
    text: str = ""

    @property
    def name(self) -> str:
        """Empty unless it is a member."""
        return self.text if self.kind == "member" else ""

    def __str__(self) -> str:
        return _SPELLINGS[self.kind].replace("%s", self.text)


ELEMENT, RESULT, INSTANCE = Step("element", "[]"), Step("result"), Step("instance")
LOOPED = Step("looped", "[for]")
_NOT_MEMBERS = {step.text: step for step in (ELEMENT, LOOPED)}


def member(name: str) -> Step:
    return _NOT_MEMBERS.get(name) or Step("member", name)


def parameter(which: int | str | None) -> Step:
    return Step("parameter", str(which))


class Route(Struct, frozen=True, cache_hash=True, gc=False):
    """`start` is a specifier as the file writes it, the name of a pack's root, or what the host takes from a plugin."""

    start: str
    steps: tuple[Step, ...] = ()
    origin: Literal["module", "root", "host", "unknown"] = "module"

    def then(self, *steps: Step) -> Route:
        return Route(self.start, self.steps + steps, self.origin)

    def member(self, *names: str) -> Route:
        return self.then(*map(member, names))

    def first(self, count: int) -> Route:
        """With only that many steps. A negative count leaves out the last ones."""
        return Route(self.start, self.steps[:count], self.origin)

    @property
    def holder(self) -> Route:
        """What the last step is taken from."""
        return self.first(-1)

    @property
    def name(self) -> str:
        """Empty unless it ends in a member."""
        return self.steps[-1].name if self.steps else ""

    @property
    def dotted(self) -> str:
        """As Python's `import` would name it, where each step is a member."""
        steps = "".join(map(str, self.steps))
        return self.start + (steps.removeprefix(".") if self.start.endswith(".") else steps)

    def ends_in(self, *kinds: StepKind) -> bool:
        return bool(self.steps) and self.steps[-1].kind in kinds

    def has(self, *kinds: StepKind) -> bool:
        return any(step.kind in kinds for step in self.steps)

    def extends(self, other: Route) -> bool:
        """Whether it is the other route, or goes on from there."""
        return self.first(len(other.steps)) == other

    def __str__(self) -> str:
        steps = "".join(map(str, self.steps))
        if self.origin in ("root", "unknown"):
            return f"@{self.start}{steps}" if self.start else f"?{steps}"
        return f"{self.start}#{steps.removeprefix('.')}"


OWN_FILE = Route("")
UNTRACED = Route("", origin="unknown")
# Where a module's own exports go: the first in any file, the second only in one that the host loads.
EXPORT, ENTRY = Route("export", origin="host"), Route("entry", origin="host")


def parse_route(symbol: str) -> Route:
    """The route that is spelled so. A bare name is a module."""
    module, found, steps = symbol.rpartition("#")
    if found:
        return Route(module, parse_steps(steps))
    if not symbol.startswith("@") or "/" in symbol:
        return Route(symbol)
    root, *rest = parse_steps(symbol[1:])
    return Route(root.text, tuple(rest), "root")


def parse_steps(text: str) -> tuple[Step, ...]:
    """Of a text such as `Client.fetch(0).retries`."""
    return tuple(map(_step, _STEP.findall(text if text.startswith((".", "(", "{")) else f".{text}")))


@lru_cache(maxsize=2048)
def _step(text: str) -> Step:
    if text.startswith("."):
        return member(text[1:])
    if text in ("()", "{}"):
        return RESULT if text == "()" else INSTANCE
    return Step("key" if text.startswith("[") else "parameter", text[1:-1])
