"""Lets a caller stop slow work at the points that the work marks as safe."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_should_stop: ContextVar[Callable[[], bool] | None] = ContextVar("should_stop", default=None)


class Interrupted(BaseException):
    """Not an `Exception`, so that nothing on the way up takes it for a failed rule and keeps that result."""


def checkpoint() -> None:
    """Raise `Interrupted` if the caller wants to stop. Call it only where every cache is complete."""
    should_stop = _should_stop.get()
    if should_stop and should_stop():
        raise Interrupted


@contextmanager
def interruptible(should_stop: Callable[[], bool]) -> Iterator[None]:
    token = _should_stop.set(should_stop)
    try:
        yield
    finally:
        _should_stop.reset(token)
