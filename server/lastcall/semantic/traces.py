"""Keeps what has been traced, and cuts off traces that go round in a circle or too far."""

from collections.abc import Callable, Hashable

from lastcall import give_ups
from lastcall.interruptions import checkpoint
from lastcall.semantic.values import NOTHING, UNKNOWN, Value

# A trace that goes deeper or wider than this ends as unknown.
MAX_DEPTH = 70
MAX_STEPS = 3000
# A trace that was cut off cannot be kept. So that a bundle does not pay in full for each, they get ever fewer steps.
MIN_STEPS = 100


class Traces:
    def __init__(self) -> None:
        self._known: dict[Hashable, Value] = {}
        # The traces under way, each with its depth.
        self._active: dict[Hashable, int] = {}
        self._cut_at = MAX_DEPTH
        self._steps = 0
        self._allowance = MAX_STEPS

    def once(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if (known := self._known.get(key)) is not None:
            return known
        checkpoint()
        depth = len(self._active)
        if not depth and self._steps > self._allowance:
            self._allowance = max(self._allowance // 2, MIN_STEPS)
        self._steps = self._steps + 1 if depth else 0
        if key in self._active:
            self._cut_at = min(self._cut_at, self._active[key])
            return NOTHING
        if depth >= MAX_DEPTH or self._steps > self._allowance:
            give_ups.note("a value takes too many steps to trace")
            self._cut_at = 0
            return UNKNOWN
        outer_cut, self._cut_at = self._cut_at, MAX_DEPTH
        self._active[key] = depth
        try:
            value = compute()
        finally:
            del self._active[key]
        # A value that met one further up the trace is partial, and must be traced afresh next time.
        if self._cut_at >= depth:
            self._known[key] = value
        self._cut_at = min(self._cut_at, outer_cut)
        return value
