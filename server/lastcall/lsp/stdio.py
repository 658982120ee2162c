"""Takes the standard streams away from everything but the protocol."""

import os
import sys
from typing import BinaryIO


def claim_stdin() -> BinaryIO:
    """Not `sys.stdin` itself: the interpreter aborts at exit if another thread is reading that object."""
    channel = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return channel


def claim_stdout() -> BinaryIO:
    """A stray `print`, or a library's, then goes to stderr."""
    channel = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return channel
