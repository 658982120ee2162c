"""Tells from words alone which declarations may warn, so that no other is parsed or evaluated."""

import builtins
import re

from lastcall.deprecations.warnings.bindings import Binding, Bindings, DeclaredName, ModuleGetattr, is_foreign
from lastcall.deprecations.warnings.values import Globals, Namespace
from lastcall.interruptions import give_way
from lastcall.syntax.deprecation_words import is_about_warnings, says_deprecated
from lastcall.syntax.python.summary_code import code_in
from lastcall.syntax.summary import Declaration, Named

# How far a declaration may be from one that mentions a warning. A call of a private function or of `super()` counts 1.
MAX_DISTANCE = 6
# What any other call counts.
_PUBLIC_CALL = 3

_COMMENT = re.compile(rb"(?:^|\s)# .*")
_WARNING = re.compile(rb"(?<!catch_)(?<!filter)warn\w*\(|Warning|[@=][\w. ]*warn")
_CATEGORY = re.compile(rb"(?<![\w.])[\w.]+Warning\b")
# What is called or decorates, and what a variable is an alias of.
_CALLEE = re.compile(rb"(@|(?<![\w.]))((?:super\(\)|[A-Za-z_]\w*+)(?:\.\w++)*+)(?:\(|\r?$)", re.M)
_RUN_BY_A_CLASS = (
    *("__init__", "__new__", "__post_init__", "__attrs_post_init__", "__init_subclass__"),
    *("__call__", "__get__", "__set_name__"),
)
_METACLASS = re.compile(rb"metaclass *= *([\w.]+)")
_MAX_BASES = 8


class Prefilter:
    def __init__(self, bindings: Bindings) -> None:
        self._bindings = bindings
        self._known: dict[tuple[int, int, int], bool] = {}
        self._last_lines: dict[tuple[int, int], int] = {}

    def may_warn(
        self, module: Globals, declaration: Declaration, owner: Declaration | None = None, distance: int = MAX_DISTANCE
    ) -> bool:
        """`owner` is the class of a member."""
        key = (id(declaration), id(owner), distance)
        if key not in self._known:
            self._known[key] = self._may_warn(module, declaration, owner, distance)
        return self._known[key]

    def _may_warn(self, module: Globals, declaration: Declaration, owner: Declaration | None, distance: int) -> bool:
        source = code_in(declaration.code).source
        if declaration.deprecated is not None or self._mentions_deprecation(module, source):
            return True
        if declaration.kind == "class":
            if any(self.member_may_warn(module, declaration, name, distance) for name in _RUN_BY_A_CLASS):
                return True
            meta = _METACLASS.search(source)
            if meta and distance > 0 and self.name_may_warn(module, meta[1].decode(), distance - 1):
                return True
        return distance > 0 and not module.is_stub and self._callee_may_warn(module, source, owner, distance)

    def _mentions_deprecation(self, module: Globals, source: bytes) -> bool:
        """Whether the code speaks of one, or of a warning whose class may be that of one."""
        if not is_about_warnings(source):
            return False
        source = _COMMENT.sub(b"", source)
        if says_deprecated(source):
            return True
        categories = set(_CATEGORY.findall(source))
        if not categories or b"category=category" in source:
            return _WARNING.search(source) is not None
        return any(self._may_be_deprecation(module, name.decode()) for name in categories)

    def _may_be_deprecation(self, module: Globals, category: str, depth: int = 0) -> bool:
        if says_deprecated(category) or depth > _MAX_BASES:
            return True
        found = self._resolve(module, category)
        if not isinstance(found, DeclaredName) or not found.declaration or found.declaration.kind != "class":
            return not hasattr(builtins, category)
        home, bases = self._home(found.namespace), found.declaration.bases
        return any(self._may_be_deprecation(home, base.name, depth + 1) for base in bases if isinstance(base, Named))

    def member_may_warn(
        self, module: Globals, class_: Declaration, name: str, distance: int = MAX_DISTANCE, depth: int = 0
    ) -> bool:
        if found := class_.members.get(name):
            return any(self.may_warn(module, each, class_, distance) for each in found)
        return self._inherited_may_warn(module, class_, name, distance, depth)

    def _inherited_may_warn(self, module: Globals, class_: Declaration, name: str, distance: int, depth: int) -> bool:
        key = (id(class_), hash(name), distance)
        if key not in self._known:
            bases = [self._resolve(module, base.name) for base in class_.bases if isinstance(base, Named)]
            self._known[key] = depth < _MAX_BASES and any(
                self.member_may_warn(self._home(base.namespace), base.declaration, name, distance, depth + 1)
                for base in bases
                if isinstance(base, DeclaredName) and base.declaration
            )
        return self._known[key]

    def last_warning_line(self, module: Globals, declaration: Declaration, owner: Declaration | None) -> int:
        """The last line of a function that may warn, or 0."""
        key = (id(declaration), id(owner))
        if key not in self._last_lines:
            code = code_in(declaration.code)
            lines = reversed(list(enumerate(code.source.split(b"\n"), code.line)))
            is_direct = self.may_warn(module, declaration, owner, 0)
            numbers = (
                number
                for number, line in lines
                if number >= declaration.line
                and (
                    (is_direct and (_WARNING.search(line) or says_deprecated(line)))
                    or self._callee_may_warn(module, line, owner, MAX_DISTANCE)
                )
            )
            self._last_lines[key] = next(numbers, 0)
        return self._last_lines[key]

    def _callee_may_warn(self, module: Globals, source: bytes, owner: Declaration | None, distance: int) -> bool:
        give_way()
        for sign, found in dict.fromkeys(_CALLEE.findall(source)):
            name = found.decode()
            first, _, member = name.partition(".")
            is_private = first == "super()" or name.rpartition(".")[2].startswith("_")
            left = distance - (1 if is_private else _PUBLIC_CALL)
            if left < 0:
                continue
            if owner and first == "super()":
                may_warn = self._inherited_may_warn(module, owner, member, left, 0)
            elif owner and (first in ("self", "cls") or (name in owner.members and name not in module.declarations)):
                may_warn = self.member_may_warn(module, owner, member or name, left)
            else:
                is_near = sign == b"@" or not self._is_of_another_package(module, first)
                may_warn = is_near and self.name_may_warn(module, name, left)
            if may_warn:
                return True
        return False

    def name_may_warn(self, module: Globals, dotted_name: str, distance: int = MAX_DISTANCE) -> bool:
        found, last = self._resolve(module, dotted_name), dotted_name.rpartition(".")[2]
        if isinstance(found, DeclaredName) and found.declaration and last in found.declaration.members:
            return self.member_may_warn(self._home(found.namespace), found.declaration, last, distance)
        return self.binding_may_warn(found, distance)

    def _is_of_another_package(self, module: Globals, name: str) -> bool:
        link = module.module.summary.imports.get(name)
        if link is None or link.module is None:
            return False
        if not module.module.is_own:
            return is_foreign(module, link.module)
        source = self._bindings.module(module.module, link.module)
        return isinstance(source, str) or not source.module.is_own

    def binding_may_warn(self, binding: Binding, distance: int = MAX_DISTANCE) -> bool:
        if isinstance(binding, ModuleGetattr):
            ways = (self._bindings.type_checking_import(*binding), self._bindings.find(binding.module, "__getattr__"))
            return any(self.binding_may_warn(each, distance) for each in ways if isinstance(each, DeclaredName))
        if not isinstance(binding, DeclaredName):
            return False
        namespace = binding.namespace
        return any(
            self.may_warn(self._home(namespace), each, None, distance) for each in namespace.declarations[binding.name]
        )

    def metaclass(self, module: Globals, class_: Declaration) -> Declaration | None:
        """The one that the class itself names."""
        named = _METACLASS.search(class_.code)
        found = self._resolve(module, named[1].decode()) if named else None
        return found.declaration if isinstance(found, DeclaredName) else None

    def _resolve(self, module: Globals, dotted_name: str) -> Binding:
        first, *members = dotted_name.split(".")
        found = self._bindings.find(module, first)
        for member in members:
            if isinstance(found, Globals):
                found = self._bindings.exported(found, member)
        return found

    def _home(self, namespace: Namespace) -> Globals:
        return self._bindings.globals_of(namespace.module)
