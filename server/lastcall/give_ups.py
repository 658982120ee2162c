"""Counts the places where the analysis gave up, by reason, for `--verbose`."""

from collections import Counter

_counts: Counter[str] = Counter()


def note(reason: str) -> None:
    """`reason` is a short phrase with no name or path in it, such as "a call nests too deep"."""
    _counts[reason] += 1


def take() -> Counter[str]:
    """The counts of this process since the last call."""
    global _counts
    taken, _counts = _counts, Counter()
    return taken
