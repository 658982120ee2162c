"""Decides whether a use of a Python library is sure to raise, and with which sentence."""

from pathlib import Path
from typing import NamedTuple

from lastcall.deprecations.notice import Action
from lastcall.deprecations.warnings.attribute_refs import AttributeRef
from lastcall.deprecations.warnings.evaluator import error_of, value_of
from lastcall.deprecations.warnings.program import Program
from lastcall.deprecations.warnings.run import MISSING, Evaluation
from lastcall.deprecations.warnings.values import Arguments, Class, Globals, readable


class CertainError(NamedTuple):
    """An error that a use raises on every path. `text` is the library's, with "…" for each unknown piece."""

    # The names of its class and that class's bases. It is empty if they are not known.
    classes: tuple[str, ...]
    text: str
    path: Path
    line: int
    # Whether reading the name raises it, and not only the call.
    is_on_read: bool


def certain_error(program: Program, ref: AttributeRef, action: Action, arguments: Arguments) -> CertainError | None:
    """What reading the name is sure to raise, or else calling it with these arguments."""

    def read(run: Evaluation) -> object:
        if isinstance(ref.holder, Globals) and program.exported(ref.holder, ref.name) is MISSING:
            return run.call(program.member(ref.holder, "__getattr__"), Arguments((ref.name,)))
        return ref.read(run)

    raised = on_read = error_of(program, read) if action != "assign" else None
    if raised is None and action in ("call", "decorate"):
        callee = value_of(program, ref.read)
        raised = error_of(program, lambda run: run.call(callee, arguments))
    if raised is None or raised.place is None:
        return None
    known = (each for each in program.ancestry(raised.class_) if isinstance(each, Class | type))
    names = tuple(each.name if isinstance(each, Class) else each.__name__ for each in known)
    path = raised.place.globals.module.path
    return CertainError(names, readable(raised.text or ""), path, raised.place.line, on_read is not None)
