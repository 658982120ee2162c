"""What the variables of a Python loop or comprehension hold."""

from tree_sitter import Node

from lastcall.syntax.document import parts
from lastcall.syntax.python.nodes import call_of
from lastcall.syntax.source import Source
from lastcall.syntax.terms import LOOPED, Member, Plain, Term

# Builtins that give the items of their first argument.
_SAME_ITEMS = ("sorted", "reversed", "list", "tuple", "set")


def looped(source: Source, name: Node, target: Node, iterable: Node | None) -> Term:
    """The value of `name`, which is all or a part of `target` in `for target in iterable`."""
    if iterable is None:
        return Plain.UNKNOWN
    call = call_of(source, iterable)
    first = call.argument(0) if call else None
    callee = source.string(call.callee) if call and first and not first.unpacked else ""
    inner, targets = first.value if first else None, parts(target)
    if callee in _SAME_ITEMS:
        return looped(source, name, target, inner)
    if name == target:
        return Member(iterable, LOOPED)
    if name not in targets or any("splat" in each.type for each in targets):
        return Plain.UNKNOWN
    if callee == "enumerate":
        return looped(source, name, name, inner) if targets.index(name) == 1 else Plain.OTHER
    return Member(Member(iterable, LOOPED), str(targets.index(name)))
