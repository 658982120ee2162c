"""Lets a caller stop slow work, or hold it back, at the points that the work marks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_should_stop: ContextVar[Callable[[], bool] | None] = ContextVar("should_stop", default=None)
_wait: ContextVar[Callable[[], None] | None] = ContextVar("wait", default=None)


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


def give_way() -> None:
    """Wait while another thread has more urgent work. The work then goes on, so any place will do."""
    if wait := _wait.get():
        wait()


def run_giving_way(work: Callable[[], T], wait: Callable[[], None]) -> T:
    token = _wait.set(wait)
    try:
        return work()
    finally:
        _wait.reset(token)
