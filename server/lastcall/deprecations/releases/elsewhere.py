"""Searches the text of packages and of the project for code that may give an owner a name which it does not declare.

It runs only when a name is about to be called gone, so it may read much.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from string import ascii_letters, digits

from lastcall.interruptions import give_way
from lastcall.semantic.lookup.modules import Module
from lastcall.semantic.lookup.presence import Absent
from lastcall.semantic.lookup.routes import Lookup
from lastcall.semantic.lookup.values import Narrowed, Object, Routine, Scope, Value
from lastcall.syntax.python.summary_code import code_in, module_code_in
from lastcall.syntax.summary import Declaration, Summary

_PYTHON_CLASS = re.compile(rb"class (\w+)(?:\[.*\])?\(([^)]*)")
_SCRIPT_CLASS = re.compile(rb"(?:class|interface) ([\w$]+)[^{;\n]*? (?:extends|implements) ([^{]*)")
_SETS_MODULE_NAMES = re.compile(rb"setattr\(sys\.modules\[(?!__name__)|__globals__\[")
_SETS_CALLERS_NAMES = re.compile(rb"\.f_globals(?:\s*\n|\.update|\[.*\] *=[^=])")
_SETS_ANY_MEMBER = re.compile(rb"setattr\((?!self|cls)\w+, *[^\"' ]")
_ASSIGNMENT = re.compile(rb"\.(\w++) *(?::[^=\n]+)?=[^=]")
_SETATTR = re.compile(rb"setattr\((\w*)[^,]*, *[\"'](\w+)[\"']")
_WORD = re.compile(rb"[\w$]+")
_LAST_WORD = re.compile(r"[A-Z][a-z]+$")
_NAME_BYTES = f"{ascii_letters}{digits}_".encode()
_LONGEST_NAME = 100


def home_of(owner: Value) -> Module | None:
    if isinstance(owner, Narrowed):
        return home_of(owner.whole)
    if isinstance(owner, Object | Routine):
        return (owner.declarations if isinstance(owner, Object) else owner.overloads)[0].scope.module
    return owner.module if isinstance(owner, Scope) else None


class Elsewhere:
    def __init__(self, lookup: Lookup) -> None:
        self._types = lookup.types
        self._modules = lookup.modules
        self._subclasses: dict[str, dict[bytes, list[tuple[bytes, list[bytes]]]]] = {}
        self._assignments: dict[str, dict[bytes, set[bytes]]] = {}

    def is_in_tables(self, absent: Absent) -> bool:
        """Whether a Python module quotes the name, or a class does in a variable, a decorator or `__getattr__`."""
        quoted = _quoted(absent.name)
        for owner in self._with_ancestors(absent.owners):
            module = home_of(owner)
            if module is None or not module.is_python:
                continue
            running = module.source or module
            code = [(self._modules.packages.code(module) or {}).get(running.path, b"")]
            if isinstance(owner, Object) and owner.name not in module_code_in(running.summary.code).changes:
                classes = running.summary.declarations.get(owner.name, ())
                code = [text for each in classes for text in (code_in(each.code).source, *_tables(each.members))]
            if any(map(quoted.search, code)):
                return True
        return False

    def is_patched_in(self, absent: Absent) -> bool:
        """Whether the owner's package sets the name on it from outside its declaration, as in `Cart.size = size`."""
        return any(self._is_patched_in(owner, absent.name) for owner in self._with_ancestors(absent.owners))

    def _is_patched_in(self, owner: Value, name: str) -> bool:
        module = home_of(owner)
        if module is None or module.path.suffix.endswith("ts"):
            return False
        texts = (self._modules.packages.code(module) or {}).values()
        if not module.is_python:
            # A summary shows only the plainest ways in which JavaScript sets a member.
            return _holds(texts, name, _whole_word(name))
        if isinstance(owner, Scope) and _holds(filter(_quoted(name).search, texts), name, _SETS_MODULE_NAMES):
            return True
        # A helper may fill the module that calls it, with names that it is handed.
        is_handed = isinstance(owner, Scope) and self.is_in_tables(Absent((owner,), name))
        if is_handed and _holds(texts, "f_globals", _SETS_CALLERS_NAMES):
            return True
        own_name = owner.name if isinstance(owner, Object) else module.name.rpartition(".")[2]
        # An instance is often named after its class, as `estimator` is after `BaseEstimator`.
        names = {own_name, "cls", *(word.lower() for word in _LAST_WORD.findall(own_name))}
        return any(each.decode() in names or b"class" in each for each in self._set_on(module, name))

    def _set_on(self, module: Module, name: str) -> set[bytes]:
        """The names of what the code of a Python module's package sets this member on."""
        top = f"{module.package} {module.name.partition('.')[0]}"
        if top not in self._assignments:
            self._assignments[top] = _assignments_in((self._modules.packages.code(module) or {}).values())
        return self._assignments[top].get(name.encode(), set())

    def may_be_added(self, absent: Absent, *, is_checked: bool) -> bool:
        """Whether any code in sight sets or declares a member of this name on some object.

        `is_checked` says that a compiler holds the using code to the declarations, whatever else exists at run time.
        """
        is_member = not all(isinstance(each, Scope) for each in absent.owners)
        for module in dict.fromkeys(filter(None, map(home_of, self._with_ancestors(absent.owners)))):
            code = self._modules.packages.code(module)
            if code is None:
                return True
            if module.is_python and self._python_may_add(module, code, absent.name, is_member=is_member):
                return True
            if not module.is_python and self._script_may_add(module, code, absent.name, is_checked=is_checked):
                return True
        return False

    def _python_may_add(self, module: Module, code: Mapping[Path, bytes], name: str, *, is_member: bool) -> bool:
        packages, word = self._modules.packages, re.escape(name.encode())
        if any(not each.endswith(b"self") for each in self._set_on(module, name)):
            return True
        if packages.project_holds(name, _assignment(name)):
            return True
        if not is_member:
            return False
        home = code.get((module.source or module).path, b"")
        if _SETS_ANY_MEMBER.search(home) or re.search(rb"self\.%b\b" % word, home):
            return True
        defined = re.compile(rb"def %b\b|\n[ \t]+%b(?: =|:)" % (word, word))
        return packages.project_holds(name, defined) or _holds(
            packages.extensions(module), name, _assignment(name, b"self")
        )

    def _script_may_add(self, module: Module, code: Mapping[Path, bytes], name: str, *, is_checked: bool) -> bool:
        packages, word = self._modules.packages, re.escape(name.encode())
        if module.package.startswith("@types/") and not is_checked:
            return True
        unseen = [text for path, text in code.items() if _may_add_unseen(path, text, is_checked)]
        declared = re.compile(rb"\.%b *=[^=]|[{;\n][ \t]*(?:\w+ ){0,4}%b\??(?: *[:(<]| \{| extends)" % (word, word))
        if _holds(unseen, name, _whole_word(name)) or packages.project_holds(name, declared):
            return True
        return _holds(packages.extensions(module), name, _whole_word(name))

    def subclass_declares(self, owners: Iterable[Value], name: str) -> bool:
        """Whether a value that is typed as one of the owners may be of a subclass which declares the name."""
        return any(self._subclass_declares(each, name) for each in owners if isinstance(each, Object))

    def _subclass_declares(self, owner: Object, name: str) -> bool:
        packages, module, word = self._modules.packages, owner.declarations[0].scope.module, name.encode()
        if module.is_own:
            # A subclass with further bases may have any member.
            mixed = rb"class \w+\((?=[^)]*,)[^)]*\b%b\b" % re.escape(owner.name.encode())
            return packages.project_holds(owner.name, re.compile(mixed))
        if (code := packages.code(module)) is None:
            return True
        descendants, mixins = self._relatives(owner.name.encode(), module, code)
        relatives = (descendants | mixins) - {owner.name.encode()}
        for path, text in code.items():
            if word in text and any(each in text for each in relatives):
                declared = _classes(packages.summary(path))
                if any(_has(each, name) for key, each in declared if key.encode() in relatives):
                    return True
        # Much code has a `__getattr__`, so only that of a known subclass counts.
        if not module.is_python or name == "__getattr__":
            return False
        defines = re.compile(rb"(?:def |self\.)%b\b" % re.escape(word))
        for outline in packages.extensions(module):
            bases = (base for found in _PYTHON_CLASS.finditer(outline) for base in _WORD.findall(found[2]))
            if defines.search(outline) and not descendants.isdisjoint(bases):
                return True
        return packages.project_holds(name, re.compile(rb"def %b\b" % re.escape(word)))

    def _relatives(
        self, class_name: bytes, module: Module, code: Mapping[Path, bytes]
    ) -> tuple[set[bytes], set[bytes]]:
        """The names of the class and its descendants in its package, and those of their bases."""
        if module.package not in self._subclasses:
            index = self._subclasses[module.package] = defaultdict(list)
            pattern = _PYTHON_CLASS if module.is_python else _SCRIPT_CLASS
            for path, text in code.items():
                if not module.is_python and ".d." not in path.name:
                    continue
                for found in pattern.finditer(text):
                    bases = _WORD.findall(found[2])
                    for base in bases:
                        index[base].append((found[1], bases))
        descendants, mixins = [class_name], set()
        for each in descendants:
            for child, bases in self._subclasses[module.package].get(each, ()):
                mixins.update(bases)
                if child not in descendants:
                    descendants.append(child)
        return set(descendants), mixins

    def _with_ancestors(self, owners: Iterable[Value]) -> Iterator[Value]:
        for owner in owners:
            yield from self._types.ancestry(owner, "") if isinstance(owner, Object) else (owner,)


def _tables(declarations: Mapping[str, tuple[Declaration, ...]]) -> Iterator[bytes]:
    for name, declared in declarations.items():
        yield from (code_in(each.code).source for each in declared if each.kind == "variable" or name == "__getattr__")


def _whole_word(name: str) -> re.Pattern[bytes]:
    word = re.escape(name.encode())
    return re.compile(rb"%b(?<![\w$]%b)(?![\w$])" % (word, word))


def _quoted(name: str) -> re.Pattern[bytes]:
    word = re.escape(name.encode())
    return re.compile(rb"%b[\"'](?<=[\"']%b.)" % (word, word))


def _assignment(name: str, other_than: bytes = b"") -> re.Pattern[bytes]:
    """Finds `x.name = …` for any `x` but that one, and `setattr(x, "name", …)`."""
    word = re.escape(name.encode())
    excluded = rb"(?<!%b\.%b)" % (other_than, word) if other_than else b""
    return re.compile(rb"\.%b%b *(?::[^=\n]+)?=[^=]|setattr\([^,]*, *[\"']%b[\"']" % (word, excluded, word))


def _assignments_in(texts: Iterable[bytes]) -> dict[bytes, set[bytes]]:
    """For each member that the code sets, the names of what it is set on. Empty stands for any other expression."""
    found = defaultdict(set)
    for text in texts:
        give_way()
        for assignment in _ASSIGNMENT.finditer(text):
            before = text[max(assignment.start() - _LONGEST_NAME, 0) : assignment.start()]
            found[assignment[1]].add(before[len(before.rstrip(_NAME_BYTES)) :])
        for receiver, name in _SETATTR.findall(text):
            # Unlike `self.name = …`, which a summary shows, this counts as coming from outside.
            found[name].add(b"" if receiver == b"self" else receiver)
    return found


def _may_add_unseen(path: Path, text: bytes, is_checked: bool) -> bool:
    """Whether a package's file may hold members that its main declarations lack."""
    return b"declare module" in text or b"declare global" in text if ".d." in path.name else not is_checked


def _holds(texts: Iterable[bytes], word: str, pattern: re.Pattern[bytes]) -> bool:
    needle = word.encode()
    return any(needle in text and pattern.search(text) for text in texts)


def _classes(summary: Summary) -> Iterator[tuple[str, Declaration]]:
    for name, declarations in summary.declarations.items():
        for each in declarations:
            yield from _classes(each.body) if each.body else [(name, each)]


def _has(class_: Declaration, name: str) -> bool:
    return name in class_.members or name in class_.undeclared
