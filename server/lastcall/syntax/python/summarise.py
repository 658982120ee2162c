"""Summarises a Python file: its declarations, its imports, and what it does when it is loaded."""

import re
from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from lastcall.syntax.deprecation_words import is_about_warnings
from lastcall.syntax.document import Document, field, parts
from lastcall.syntax.python import nodes
from lastcall.syntax.python.summary_bodies import Body, line_of
from lastcall.syntax.python.summary_code import Code, ModuleCode, When, encode
from lastcall.syntax.summary import (
    COMPUTED_MODULES,
    COMPUTED_NAMES,
    GETATTR,
    REPLACED_MODULE,
    SYNTAX_ERROR,
    Link,
    Summary,
)

_GLOBAL = re.compile(rb"\n[ \t]+global +([\w, ]+)")
_CHANGED = re.compile(rb"\s*(?:(\w+)(?:\[.*\]\s*=[^=]|\.(?!__doc__|__module__)\w+\s*(?:=[^=]|\())|setattr\((\w+))")
_WORD = re.compile(r"\w+")
# Code anywhere in a module that may bind its names. Only asking `globals()` binds none.
_COMPUTED_GLOBALS = re.compile(
    rb"globals\(\)(?<!in globals\(\))(?<!list\(globals\(\))"
    rb"(?!, *locals|\.(?:keys|items|values|get|copy)\(|\[[^]\n]*\](?! *=[^=]))"
    rb"|modules\[__name__\]|del sys\.modules|global_enum"
)
_REPLACED = re.compile(rb"modules\[__name__\] *=[^=]|\ndel sys\.modules")
# A statement at the top of a module that may bind names which it does not spell.
_COMPUTED_HERE = re.compile(rb"\b(?:locals|vars)\(\)|\bexec\(|^(?![\w.]*(?:[lL]og|warn))[\w.]+\([^)]*\b__name__")
_COMPUTED_MODULES = re.compile(rb"modules(?:\[.*\] *=[^=]|\.(?:update|setdefault))|meta_path|__path__(?: *\+?=[^=]|\.)")
_EXPORTS_ENUM = re.compile(rb"setattr\([\w.\[\]]+, \w+\.name,|globals\(\)\[\w+\.name\] =")


def summarise(source: Document) -> Summary:
    module = _ModuleBody(source)
    module.read(source.root, "always")
    return module.summary()


class _ModuleBody(Body):
    def __init__(self, source: Document) -> None:
        super().__init__(source, {})
        self.imports: dict[str, Link] = {}
        self.stars: list[str] = []
        self.star_names: list[str] | None = None
        self.has_computed_star_names = False
        self.statements: list[Code] = []
        self.changes: dict[str, list[Code]] = defaultdict(list)
        self.absent: set[str] = set()
        self.enum_exports = 0
        self.load_error: str | None = None

    def summary(self) -> Summary:
        lists = b",".join(_GLOBAL.findall(self.data)) if b"global " in self.data else b""
        rebound = frozenset(_WORD.findall(lists.decode()))
        changes = {name: tuple(codes) for name, codes in self.changes.items() if name in self.found}
        is_changed = self.has_computed_star_names or re.search(rb"__all__\.(?:append|extend|insert)", self.data)
        is_listed = self.star_names is not None and not is_changed
        return Summary(
            self.declarations(),
            self.imports,
            stars=tuple(self.stars),
            is_open=True,
            star_names=tuple(self.star_names or ()) if is_listed else None,
            code=encode(ModuleCode(tuple(self.statements), changes, frozenset(self.absent), rebound)),
            undeclared=tuple(sorted((self.undeclared | rebound) - self.found.keys())),
            gaps=tuple(sorted({*self.gaps, *self._module_gaps()})),
            load_error=self.load_error,
        )

    def _module_gaps(self) -> Iterator[str]:
        if "__getattr__" in self.found or "__getattr__" in self.imports:
            yield GETATTR
        if len(_COMPUTED_GLOBALS.findall(self.data)) > self.enum_exports:
            yield COMPUTED_NAMES
        if _REPLACED.search(self.data):
            yield REPLACED_MODULE
        if _COMPUTED_MODULES.search(self.data):
            yield COMPUTED_MODULES
        if self.source.root.has_error:
            yield SYNTAX_ERROR

    def other(self, node: Node, when: When) -> None:
        match node.type:
            case "import_statement" | "import_from_statement":
                self._import(node, when)
            case "raise_statement" if node.parent == self.source.root and not self.source.root.has_error:
                given = parts(field(next(iter(parts(node)), None), "arguments"))
                text = nodes.literal(self.source, given[0]) if given else None
                self.load_error = text if isinstance(text, str) else ""
            case "delete_statement":
                self.absent.update(self.words(node)[1:] if "[" not in self.source.string(node) else ())
            case "expression_statement" | "for_statement" | "while_statement" if when != "typing":
                self._statement(node, when)

    def _import(self, node: Node, when: When) -> None:
        module = "".join(self.source.string(field(node, "module_name")).split())
        if any(child.type == "wildcard_import" for child in node.named_children):
            # The last is searched first, so a fallback goes before what it stands in for.
            self.stars.insert(len(self.stars) if when == "always" else 0, module)
        for item in node.children_by_field_name("name"):
            name, alias = self.source.string(field(item, "name") or item), self.source.string(field(item, "alias"))
            local = alias or name.partition(".")[0]
            if when != "typing":
                self.absent.discard(local)
            elif local not in self.imports:
                self.absent.add(local)
            if when == "always" or local not in self.imports:
                line = line_of(item)
                self.imports[local] = Link(name, module, line) if module else Link("", name if alias else local, line)

    def _statement(self, node: Node, when: When) -> None:
        text = self.data[node.start_byte : node.end_byte]
        if text.startswith(b"__all__"):
            self._list_names(node.named_children[0])
            return
        self.has_computed_star_names |= b"__all__" in text
        if node.named_children[0].type != "string" and _COMPUTED_HERE.search(text):
            self.gaps.add(COMPUTED_NAMES)
        if _EXPORTS_ENUM.search(text):
            self._export_enums(self.words(field(node, "right") or node))
        is_loop = node.type != "expression_statement"
        found = map(_CHANGED.match, text.splitlines() if is_loop else [text[:200]])
        for name in {(each[1] or each[2]).decode() for each in found if each}:
            self.changes[name].append(self.code(node, when))
        if node.named_children[0].type == "call" and is_about_warnings(text):
            # The conditions around the call decide whether it warns.
            while node.parent and node.parent.parent:
                node = node.parent
            if (code := self.code(node, "always")) not in self.statements:
                self.statements.append(code)

    def _export_enums(self, names: list[str]) -> None:
        """For a loop that copies the members of these enums to the module. They are known if all are declared here."""
        classes = [self.found[name][-1] for name in names if name in self.found]
        if len(classes) == len(names) and all(each.kind == "class" for each in classes):
            self.undeclared.update(member for each in classes for member in each.members)
            self.enum_exports += 1

    def _list_names(self, node: Node) -> None:
        value = field(node, "right")
        names = nodes.literal(self.source, value) if value else None
        if isinstance(names, list | tuple):
            self.star_names = [*(self.star_names or ()), *(name for name in names if isinstance(name, str))]
        else:
            self.has_computed_star_names = True
