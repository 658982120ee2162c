"""Notes each deprecation warning of a Python process, and leaves what becomes of the warning unchanged.

It runs in the user's interpreter, from 3.7 on, so it imports nothing of Lastcall's and little else.
"""

# pathlib is slow to import, and a test's fake file system may have replaced it.
# ruff: noqa: PTH109

from __future__ import annotations

import os
import sys
import warnings
from _thread import _local
from io import FileIO
from opcode import opname

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_CATEGORIES = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)
_MAX_EVENTS = 50_000
_MAX_FRAMES = 200
_MAX_TEXT = 2000

_real_warn: Any = warnings.warn
_realpath = os.path.realpath
_working_folder = os.getcwd()
_seen: set[object] = set()
_output_folder = ""
_tried = _local()


def install(output_folder: str) -> None:
    global _output_folder
    _output_folder = output_folder
    try:
        # An empty file says that the process was watched.
        _append(b"")
    except OSError:
        return
    vars(warnings)["warn"] = _Warn()
    warnings.__class__ = _WarningsModule


class _Warn:
    """`warnings.warn`, which sees a warning before any filter does. Like a built-in, it does not become a method."""

    def __init__(self) -> None:
        self.__module__, self.__name__, self.__qualname__ = "warnings", "warn", "warn"
        self.__doc__, self.__wrapped__ = _real_warn.__doc__, _real_warn

    def __reduce__(self) -> str:
        return "warn"

    def __call__(
        self, message: Any, category: Any = None, stacklevel: int = 1, source: Any = None, **more: Any
    ) -> None:
        __tracebackhide__ = True
        caller, skipped = sys._getframe(1), more.get("skip_file_prefixes") or ()
        level = max(stacklevel, 2 if skipped else 1)
        own_category = type(message) if isinstance(message, Warning) else category or UserWarning
        _note(caller, message, own_category, level, skipped)
        try:
            # This frame adds a level, unless the step from it skips the caller anyway.
            _real_warn(message, category, level + (not caller.f_code.co_filename.startswith(skipped)), source, **more)
        except Warning as error:
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
            raise


class _Pattern:
    """Stands for the message or module pattern of a filter. It keeps what it is tried on, and never matches."""

    def __init__(self, part: str) -> None:
        self._part = part

    def match(self, text: str) -> None:
        setattr(_tried, self._part, text)


class _CategoryTest(type):
    def __subclasscheck__(cls, category: type) -> bool:
        """The interpreter tries a filter's category last."""
        tried = vars(_tried)
        _note(sys._getframe(1), tried.pop("message", ""), category, 1, (), tried.pop("module", ""))
        return False


_LISTENING_FILTER = ("ignore", _Pattern("message"), _CategoryTest("Listener", (Warning,), {}), _Pattern("module"), 0)


class _WarningsModule(type(warnings)):  # type: ignore[misc]
    """Compiled code does not call `warnings.warn`, but it does ask for the filters. It alone gets one more."""

    @property
    def filters(self) -> Any:
        filters = vars(self)["filters"]
        return filters if _asks_by_itself(sys._getframe(1)) else [_LISTENING_FILTER, *filters]

    @filters.setter
    def filters(self, filters: Any) -> None:
        vars(warnings)["filters"] = filters

    def __reduce__(self) -> Any:
        return __import__, ("warnings",)


def _asks_by_itself(frame: FrameType) -> bool:
    """Whether this Python code may be what reads `warnings.filters`, and not compiled code that it has called."""
    code = frame.f_code
    if code is _Warn.__call__.__code__ or "filters" in code.co_consts:
        return True
    return "filters" in code.co_names and not opname[code.co_code[frame.f_lasti]].startswith("CALL")


def _note(
    start: FrameType, message: Any, category: Any, level: int, skipped: Any, compiled_for: str | None = None
) -> None:
    """`compiled_for` is the module that compiled code warns, or None if Python code warns."""
    try:
        text = str(message)[:_MAX_TEXT]
        is_deprecation = issubclass(category, _CATEGORIES) or "deprecat" in f"{category.__name__} {text}".lower()
        if not is_deprecation or len(_seen) >= _MAX_EVENTS:
            return
        frames, blamed = _stack(start, level, skipped, compiled_for)
        if blamed is None and compiled_for is not None:
            # The compiler warns of a file that is on no stack, and names it by its path.
            if not _is_own(compiled_for):
                return
            frames, text = [], f"{compiled_for[len(_working_folder) + 1 :]}.py: {text}"
        key = (text, *((frame.f_code.co_filename, frame.f_lineno, frame.f_lasti) for frame in frames))
        if key in _seen:
            return
        _seen.add(key)
        import json

        event = {
            "language": "python",
            "runtime": ".".join(map(str, sys.version_info[:2])),
            "message": text,
            "categories": [each.__name__ for each in category.__mro__],
            "frames": [_described(frame) for frame in frames],
            "blamed": blamed,
            "is_compiled": compiled_for is not None,
        }
        _append(f"{json.dumps(event)}\n".encode())
    except Exception:
        # The program must not notice, even while the interpreter shuts down.
        return


def _stack(start: FrameType, level: int, skipped: Any, module: str | None) -> tuple[list[FrameType], int | None]:
    """The frames, innermost first, and the index of the one that the warning names. Two of the project's are enough."""
    frames: list[FrameType] = []
    frame: FrameType | None = start
    blamed, own = None, 0
    while frame and len(frames) < _MAX_FRAMES and (own < 2 or blamed is None):
        name = frame.f_code.co_filename
        if not name.startswith("<frozen importlib"):
            if not (frames and name.startswith(skipped)):
                level -= 1
            if blamed is None and level <= 0 and module in (None, frame.f_globals.get("__name__")):
                blamed = len(frames)
            frames.append(frame)
            own += _is_own(name)
        frame = frame.f_back
    return frames, blamed


def _is_own(path: str) -> bool:
    return path.startswith(_working_folder) and "-packages" not in path


def _described(frame: FrameType) -> dict[str, object]:
    code = frame.f_code
    described: dict[str, object] = {
        "path": code.co_filename if code.co_filename.startswith("<") else _realpath(code.co_filename),
        "line": frame.f_lineno or 0,
        "module": str(getattr(frame.f_globals.get("__spec__"), "name", "")),
        "function": getattr(code, "co_qualname", code.co_name),
    }
    if hasattr(code, "co_positions") and frame.f_lasti >= 0:
        position = [*code.co_positions()][frame.f_lasti // 2]
        if None not in position:
            described.update(zip(("line", "end_line", "column", "end_column"), position))  # noqa: B905
    return described


def _append(line: bytes) -> None:
    with FileIO(f"{_output_folder}/{os.getpid()}.jsonl", "a") as file:
        file.write(line)
