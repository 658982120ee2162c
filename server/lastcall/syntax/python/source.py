"""Assembles the Python adapter."""

from collections.abc import Iterator
from functools import cache, cached_property

import tree_sitter_python
from tree_sitter import Language

from lastcall.model import LimitError
from lastcall.syntax.names import ImportStatement, Reference
from lastcall.syntax.python import bindings, deprecations, flow, imports, literals, meaning, nodes
from lastcall.syntax.python.writers import PythonExpressionWriter, PythonImportWriter
from lastcall.syntax.source import Source
from lastcall.syntax.specifiers import python_specifiers
from lastcall.syntax.writers import ExpressionWriter, ImportWriter

# The grammar crashes the process at 511 levels. Python itself stops at 100.
MAX_INDENT_LEVELS = 200
# The grammar's time is quadratic in a run of comment lines.
MAX_COMMENT_LINES = 10_000


class PythonSource(Source):
    language = "python"
    line_comment = "#"
    function_types = nodes.FUNCTIONS
    calls_construct = True
    loses_scopes_when_broken = True

    @staticmethod
    @cache
    def grammar() -> Language:
        return Language(tree_sitter_python.language())

    def check_limits(self) -> None:
        super().check_limits()
        self._check_comments()
        self._check_indentation()

    def _check_comments(self) -> None:
        data, run = self.text.data, 0
        if data.count(b"#") <= MAX_COMMENT_LINES:
            return
        for line in data.splitlines():
            if code := line.lstrip():
                run = run + 1 if code.startswith(b"#") else 0
            if run > MAX_COMMENT_LINES:
                raise LimitError(f"There are more comment lines in a row than the limit of {MAX_COMMENT_LINES:,}.")

    def _check_indentation(self) -> None:
        data = self.text.data
        if b"\\" in data:
            data = data.replace(b"\\\r\n", b"").replace(b"\\\n", b"").replace(b"\\\r", b"")
        data = data.replace(b"\t", b" " * 8)
        if b" " * MAX_INDENT_LEVELS not in data:
            return
        levels: list[int] = []
        for line in data.replace(b"\f", b"\n").splitlines():
            code = line.lstrip(b" ")
            if code and not code.startswith(b"#"):
                width = len(line) - len(code)
                levels = [*(level for level in levels if level < width), width]
                if len(levels) > MAX_INDENT_LEVELS:
                    raise LimitError(f"The code is indented deeper than the limit of {MAX_INDENT_LEVELS} levels.")

    def may_refer_to(self, name: str) -> bool:
        return name in nodes.OPERATORS or self.has_word(name)

    def references(self, name: str) -> Iterator[Reference]:
        yield from super().references(name)
        if name in nodes.OPERATORS:
            yield from bindings.operator_references(self, name)

    @cached_property
    def _imports(self) -> list[ImportStatement]:
        return imports.all_imports(self)

    def imports_with(self, word: str) -> Iterator[ImportStatement]:
        return (each for each in self._imports if (each.module or "").partition(".")[0] == word)

    def star_imports(self) -> list[str]:
        return [each.module for each in self._imports if each.module and not each.items]

    @property
    def import_writer(self) -> ImportWriter:
        return PythonImportWriter(self)

    @property
    def expression_writer(self) -> ExpressionWriter:
        return PythonExpressionWriter(self)

    may_bind = bindings.may_bind
    binding = bindings.binding
    scopes = bindings.scopes
    reads_variable = bindings.reads_variable
    reference = bindings.reference
    item_reference = bindings.item_reference
    name_is_public = bindings.name_is_public

    term = meaning.term
    member = meaning.member
    bases = meaning.bases
    returns = meaning.returns
    export = meaning.export

    flows = flow.flows
    callers = flow.callers
    uses_of = flow.uses_of
    reaching = flow.reaching
    tried_before = flow.tried_before

    call = nodes.call
    entries = nodes.entries
    keywords = nodes.keywords
    literal_text = nodes.literal_text
    written = literals.written
    expects_deprecation = deprecations.expects_deprecation
    is_pure = nodes.is_pure
    is_primary = nodes.is_primary
    is_assigned = nodes.is_assigned

    star_exports = star_imports
    read_specifiers = python_specifiers
    read_top_imports = imports.top_imports
