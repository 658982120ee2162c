"""Decides whether a module, a name or a member is gone."""

import re

from lastcall import give_ups
from lastcall.deprecations import sentences
from lastcall.deprecations.releases.breakage import Breakage, Reading
from lastcall.deprecations.releases.elsewhere import home_of
from lastcall.deprecations.warnings.errors import CertainError
from lastcall.semantic.lookup.gaps import DECORATED, FOREIGN_BASE, ONLY_LISTED
from lastcall.semantic.lookup.presence import MADE_UP_NAME, Absent, Found, Unknown, member_presence
from lastcall.semantic.lookup.values import UNKNOWN, Narrowed, Object, Scope, without_stand_ins
from lastcall.syntax.summary import COMPUTED_MODULES, COMPUTED_NAMES, GETATTR, METACLASS

_CHECKED_BY_COMPILER = (".ts", ".tsx", ".mts", ".cts")
# A release that gains one of these has hardly moved a declared name behind it without quoting that name.
_WEAK_GAPS = frozenset({DECORATED, METACLASS, COMPUTED_NAMES, FOREIGN_BASE})

# A route has no step for a coroutine, a task, a context manager, a property or a partial. These are their members.
_WRAPPER_MEMBERS = re.compile(
    r"close|send|throw|cr_\w+|(?:un)?cancel\w*|done|result|exception|\w+_done_callback|[gs]et_(?:name|coro|loop|stack)"
    r"|gen|func|args|kwds|keywords|f(?:get|set|del)|[gs]etter|deleter"
)
_MAKES_OTHER_CLASS = re.compile(rb"return [\w.]*\b_?[A-Z]\w*\(")


def missing_name(old: Reading | None, new: Reading) -> Breakage | None:
    """The breakage if `new` lacks the use's name. `old` is the current release, where `new` is a target."""
    found = new.presence
    absent = found if isinstance(found, Absent) else found.undeclared if isinstance(found, Unknown) else None
    gaps = found.gaps if isinstance(found, Unknown) else frozenset()
    may_raise = _may_raise_on_read(absent, new) if absent and GETATTR in gaps else _may_be_served(new)
    error = new.release.error_on_read(new.importer, new.use.route) if may_raise else None
    if error and (sentence := _own_sentence(new, error)):
        return _breakage(old, new, absent, sentence)
    if absent is None:
        if isinstance(found, Unknown):
            give_ups.note(found.reason)
        return None
    if absent.owners and new.name == "default" and not new.is_python and isinstance(absent.owners[0], Scope):
        return _breakage(old, new, absent) if _lacks_default(old, new) else None
    if absent.owners and _lacks_declarations(old, new, absent):
        give_ups.note("a package has no declarations")
        return None
    if absent.owners:
        gaps -= {COMPUTED_MODULES, GETATTR} if error else {COMPUTED_MODULES}
    if old and _had_it(old):
        return _breakage(old, new, absent) if _is_dropped(old, new, absent, gaps - {ONLY_LISTED}) else None
    return _breakage(old, new, absent) if _is_proven_absent(new, absent, gaps) else None


def _lacks_declarations(old: Reading | None, new: Reading, absent: Absent) -> bool:
    """Whether only compiled JavaScript is in sight, where the use may mean a type."""
    home = home_of(absent.owners[0])
    before = old.symbols[0].home if old and old.symbols else None
    expects_types = (before.path if before else new.importer).suffix in _CHECKED_BY_COMPILER
    return expects_types and home is not None and home.path.suffix not in _CHECKED_BY_COMPILER


def _lacks_default(old: Reading | None, new: Reading) -> bool:
    """Whether a module that declares no default export has none. One that runs as CommonJS is its own."""
    before = old.module(old.specifier) if old else None
    packages = new.release.modules.packages
    is_es_only = packages.refusal(new.importer, new.specifier, is_require=True) == "ESM only"
    had_one = before is not None and "default" in before.summary.exports
    return is_es_only or had_one or packages.lacks_default(new.importer, new.specifier)


def _had_it(old: Reading) -> bool:
    if isinstance(old.presence, Unknown) and GETATTR in old.presence.gaps:
        return bool(old.notices("read"))
    return bool(old.symbols) if old.use.action in ("assign", "override") else isinstance(old.presence, Found)


def _is_dropped(old: Reading, new: Reading, absent: Absent, gaps: frozenset[str]) -> bool:
    """Whether "declared then, and not now" is evidence enough beside the gaps of the new release."""
    if not absent.owners:
        return True
    elsewhere = new.release.elsewhere
    # An owner that is out of sight would hide the gaps of the others.
    owners = tuple(each for each in old.owners() if each not in UNKNOWN)
    before = member_presence(old.release.lookup, owners, MADE_UP_NAME)
    new_gaps = gaps - _WEAK_GAPS - (before.gaps if isinstance(before, Unknown) else set())
    if new_gaps or (gaps and elsewhere.is_in_tables(absent)) or (GETATTR in gaps and new.notices("read")):
        give_ups.note(min(new_gaps or gaps))
        return False
    return not elsewhere.is_patched_in(absent)


def _is_proven_absent(reading: Reading, absent: Absent, gaps: frozenset[str]) -> bool:
    """Whether one release alone shows it. Code may set any attribute, and hand a function any option."""
    if gaps:
        give_ups.note(min(gaps))
        return False
    if reading.use.action in ("assign", "override"):
        return False
    is_checked = reading.importer.suffix in _CHECKED_BY_COMPILER
    if not absent.owners:
        # A compiler that resolves as Node 10 did takes what the exports map shuts out.
        return not (is_checked and reading.module(absent.name))
    if any(isinstance(each, Object) for each in absent.owners):
        # A type seldom shows the private members of what stands in for it. JavaScript may read any member.
        may_read_any = not (reading.is_python or is_checked or reading.use.action == "call")
        if reading.name.startswith("_") or may_read_any or _may_be_another_object(reading, absent):
            return False
    elsewhere = reading.release.elsewhere
    holder = reading.use.route.holder.name
    if holder and reading.may_be_subclass and elsewhere.is_patched_in(Absent(reading.owners(2), holder)):
        # What holds the name is replaced at run time, perhaps by something of another class.
        return False
    is_added = elsewhere.may_be_added(absent, is_checked=is_checked) or elsewhere.is_patched_in(absent)
    in_subclass = (elsewhere.subclass_declares(reading.owners(), name) for name in (absent.name, "__getattr__"))
    if is_added or (reading.may_be_subclass and any(in_subclass)):
        give_ups.note("other code may add a member")
        return False
    return True


def _may_be_another_object(reading: Reading, absent: Absent) -> bool:
    """Whether the receiver may be something that its route does not show, as after `with` or `await`."""
    lookup = reading.release.lookup
    if not reading.is_python:
        return bool(lookup.types.members(absent.owners, "then"))
    if _WRAPPER_MEMBERS.fullmatch(absent.name) or lookup.types.members(absent.owners, "__await__"):
        return True
    allocators = (each for symbol in lookup.types.members(absent.owners, "__new__") for each, _ in symbol.declarations)
    if any(_MAKES_OTHER_CLASS.search(each.code) for each in allocators):
        return True
    entered = lookup.types.results(absent.owners, ("__enter__", "__aenter__"))
    return bool(entered) and not isinstance(member_presence(lookup, entered, absent.name), Absent)


def _may_be_served(reading: Reading) -> bool:
    """Whether a module may show the name to type checkers alone, and leave it to its `__getattr__`."""
    modules = (symbol.hops[0].scope.module for symbol in reading.symbols if symbol.hops)
    summaries = ((each.source or each).summary for each in modules)
    return any(GETATTR in each.gaps and reading.name not in each.declarations for each in summaries)


def _may_raise_on_read(absent: Absent, reading: Reading) -> bool:
    """Whether it is worth evaluating `__getattr__`. That of a module may raise by way of a helper."""
    serving = reading.release.lookup.types.members(absent.owners, "__getattr__")
    has_raise = any(b"raise" in each.code for symbol in serving for each, _ in symbol.declarations)
    return has_raise or isinstance(absent.owners[0], Scope)


def _own_sentence(reading: Reading, error: CertainError) -> str | None:
    """The error's text, unless any unknown name gets the same."""
    other = reading.release.error_on_read(reading.importer, reading.use.route.holder.member(MADE_UP_NAME))
    is_general = other is not None and other.text.replace(MADE_UP_NAME, reading.name) == error.text
    return None if is_general or not re.search(r"\w", error.text) else sentences.plain(error.text)


def _breakage(old: Reading | None, new: Reading, absent: Absent | None, sentence: str = "") -> Breakage | None:
    if absent and not absent.owners:
        return _missing_module(old, new, absent.name)
    owner = (absent.owners if absent else new.owners())[0]
    while isinstance(owner, Narrowed):
        owner = owner.whole
    module = home_of(owner)
    if module is None:
        return None
    if isinstance(owner, Object):
        declaration, scope = owner.declarations[0]
        holder, line = f"{scope.prefix}{owner.name}.", declaration.line
    else:
        holder, line = owner.prefix if isinstance(owner, Scope) else "", 1
    holder = without_stand_ins(holder).rstrip(".")
    former = old.symbols[0] if old and old.symbols else None
    name = former.public_name if former else f"{holder}.{new.name}".lstrip(".")
    if isinstance(owner, Object) and old and former and (home := former.home):
        # An inherited member is filed under the package that has dropped it, as its notice was.
        then, now = (each.release.modules.packages.version(home.package) for each in (old, new))
        if home.package != module.package and now not in (None, then):
            module, line = home, former.declarations[0].declaration.line
    where = holder or (module.name if new.is_python else new.specifier or module.package)
    if new.use.action == "override" or (new.use.action == "assign" and new.is_python):
        text = f"`{where}` no longer has `{new.name}`, so the library ignores this one."
        return Breakage(module, line, name, text, is_warning=True)
    return Breakage(module, line, name, sentence or f"`{where}` has no `{new.name}`.")


def _missing_module(old: Reading | None, new: Reading, specifier: str) -> Breakage | None:
    """It is filed under the module as it was, or else under the nearest above it that exists."""
    above = specifier
    while above and not (module := (old and old.module(above)) or new.module(above)):
        above = above.rpartition("." if new.is_python else "/")[0]
    if not above or not module:
        return None
    name = old.symbols[0].public_name if old and old.symbols else new.name
    packages = new.release.modules.packages
    if not new.is_python and packages.refusal(new.importer, specifier, is_require=False) == "not exported":
        return Breakage(module, 1, name, f"The package does not export `{specifier}`.")
    return Breakage(module, 1, name, f"There is no module `{specifier}`.")
