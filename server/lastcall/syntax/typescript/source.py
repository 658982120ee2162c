"""Assembles the TypeScript adapter."""

from functools import cache

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language

from lastcall.syntax.names import Reference
from lastcall.syntax.source import Source
from lastcall.syntax.specifiers import script_specifiers
from lastcall.syntax.typescript import bindings, deprecations, flow, imports, literals, meaning, nodes
from lastcall.syntax.typescript.writers import TypeScriptExpressionWriter, TypeScriptImportWriter
from lastcall.syntax.writers import ExpressionWriter, ImportWriter


class TypeScriptSource(Source):
    language = "typescript"
    line_comment = "//"
    function_types = nodes.FUNCTIONS
    calls_construct = False
    loses_scopes_when_broken = False

    @staticmethod
    @cache
    def grammar() -> Language:
        return Language(tree_sitter_typescript.language_typescript())

    def star_imports(self) -> list[str]:
        return []

    def definition(self, reference: Reference) -> Reference | None:
        if reference.node.type == "shorthand_property_identifier":
            return bindings.definition(self, reference.node, reference.node)
        return super().definition(reference)

    @property
    def import_writer(self) -> ImportWriter:
        return TypeScriptImportWriter(self)

    @property
    def expression_writer(self) -> ExpressionWriter:
        return TypeScriptExpressionWriter(self)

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
    star_exports = meaning.star_exports

    flows = flow.flows
    callers = flow.callers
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

    imports_with = imports.imports_with
    read_specifiers = script_specifiers
    read_top_imports = imports.top_imports


class TsxSource(TypeScriptSource):
    @staticmethod
    @cache
    def grammar() -> Language:
        return Language(tree_sitter_typescript.language_tsx())


class JavaScriptSource(TypeScriptSource):
    @staticmethod
    @cache
    def grammar() -> Language:
        return Language(tree_sitter_javascript.language())
