"""Small pieces of English."""

from collections.abc import Sequence


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def counted_findings(number: int, severity: str) -> str:
    return counted(number, severity, "info" if severity == "info" else "")


def listing(items: Sequence[str]) -> str:
    """As `a, b and c`."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def shortened(items: Sequence[str], most: int) -> list[str]:
    """Returns at most that many, of which the last is such as `3 more`."""
    return list(items) if len(items) <= most else [*items[: most - 1], f"{len(items) - most + 1} more"]
