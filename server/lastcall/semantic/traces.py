"""Keeps what has been traced, and cuts off traces that go round in a circle or too far."""

from collections.abc import Callable, Hashable

from lastcall.semantic.values import NOTHING, UNKNOWN, Value

# A trace that goes deeper or wider than this ends as unknown.
MAX_DEPTH = 70
MAX_STEPS = 3000
# A trace that was cut off cannot be kept. So that a bundle does not pay in full for each, they get ever fewer steps.
MIN_STEPS = 100


class Traces:
    """`lasting` takes the values that owe nothing to the document being edited, and may outlive this object."""

    def __init__(self, lasting: dict[Hashable, Value] | None = None) -> None:
        self._lasting = {} if lasting is None else lasting
        self._passing: dict[Hashable, Value] = {}
        self._active: dict[Hashable, int] = {}
        self._has_read_document = False
        self._cut_at = MAX_DEPTH
        self._steps = 0
        self._allowance = MAX_STEPS

    def note_document_read(self) -> None:
        self._has_read_document = True

    def once(self, key: Hashable, compute: Callable[[], Value], *, reads_document: bool = False) -> Value:
        if key in self._passing:
            self._has_read_document = True
            return self._passing[key]
        if not reads_document and key in self._lasting:
            return self._lasting[key]
        depth = len(self._active)
        if not depth and self._steps > self._allowance:
            self._allowance = max(self._allowance // 2, MIN_STEPS)
        self._steps = self._steps + 1 if depth else 0
        if key in self._active:
            self._cut_at = min(self._cut_at, self._active[key])
            return NOTHING
        if depth >= MAX_DEPTH or self._steps > self._allowance:
            self._cut_at = 0
            return UNKNOWN
        outer_cut, self._cut_at = self._cut_at, MAX_DEPTH
        outer_has_read, self._has_read_document = self._has_read_document, reads_document
        self._active[key] = depth
        try:
            value = compute()
        finally:
            del self._active[key]
        # A value that met one further up the trace is partial, and must be traced afresh next time.
        if self._cut_at >= depth:
            (self._passing if self._has_read_document else self._lasting)[key] = value
        self._cut_at = min(self._cut_at, outer_cut)
        self._has_read_document |= outer_has_read
        return value
