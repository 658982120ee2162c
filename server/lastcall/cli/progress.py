"""A progress bar on stderr, for work that turns out to take a while."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_AFTER_SECONDS = 0.5


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[..., None]]:
    """Gives a function that takes how much is done, the total or None, and optionally a new title."""
    started = time.monotonic()
    update: Callable[..., None] | None = None
    with ExitStack() as stack:

        def advance(done: int, total: int | None, text: str = title) -> None:
            nonlocal update
            if update is None and time.monotonic() - started > _AFTER_SECONDS and sys.stderr.isatty():
                update = _shown(stack)
            if update:
                update(completed=done, total=total, description=text)

        yield advance


def _shown(stack: ExitStack) -> Callable[..., None]:
    from functools import partial

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
    return partial(bar.update, bar.add_task(""))
