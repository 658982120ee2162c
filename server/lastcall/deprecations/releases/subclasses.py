"""Decides whether a subclass lacks a method that its base has made abstract."""

import re

from lastcall.deprecations.releases.breakage import Breakage, Reading
from lastcall.semantic.lookup.values import Object
from lastcall.syntax.python.summary_code import code_in


def new_abstract_members(old: Reading, new: Reading) -> Breakage | None:
    """A class that already lacked an abstract member is itself a base, and is left alone."""
    use = new.use
    body = use.arguments[0].entries if use.arguments else None
    if body is None or use.has_unpacked or not (old.symbols and new.symbols):
        return None
    defined = {name for name, _ in body}
    lacking = sorted(_abstract_members(new) - defined)
    if not lacking or _abstract_members(old) - defined:
        return None
    declaration, scope = new.symbols[0].declarations[0]
    text = f"A subclass of `{new.name}` must define {', '.join(f'`{name}`' for name in lacking)}."
    return Breakage(scope.module, declaration.line, f"{new.symbols[0].public_name}.{lacking[0]}", text, is_whole=False)


def _abstract_members(reading: Reading) -> set[str]:
    lookup = reading.release.lookup
    values = lookup.follow(reading.importer, reading.use.route).values
    if len(values) != 1 or not isinstance(values[0], Object):
        return set()
    classes = [each for ancestor in lookup.types.ancestry(values[0], "") for each, _ in ancestor.declarations]
    # Without `ABCMeta`, Python does not hold a class to its abstract methods.
    if reading.is_python and not any(re.search(rb"\bABC|Protocol", code_in(each.code).source) for each in classes):
        return set()
    nearest = {name: members for each in reversed(classes) for name, members in each.members.items()}
    return {
        name for name, members in nearest.items() if all(each.is_abstract and not each.is_optional for each in members)
    }
