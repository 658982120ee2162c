"""Takes out the variables and imports whose last use a fix removes, since a compiler or a linter would refuse them."""

import re
from dataclasses import replace

from tree_sitter import Node

from lastcall.deprecations.context import Context
from lastcall.deprecations.drafts import FileDraft
from lastcall.fixes.imports import with_imports
from lastcall.fixes.verification.comparison import identifiers
from lastcall.fixes.verification.dependents import is_needed
from lastcall.syntax import lists
from lastcall.syntax.document import field, parts, span_of, within
from lastcall.syntax.names import ImportItem, Variable
from lastcall.syntax.source import Source
from lastcall.text import Edit

_RUNS_CODE = ("await", "await_expression", "call", "call_expression", "new_expression")
_STEPS = ("as_expression", "attribute", "member_expression", "non_null_expression", "parenthesized_expression")


def complete_edits(context: Context, file: FileDraft, reasons: list[str]) -> list[Edit]:
    """The file's edits, with those to its imports and to what is left unused. Adds any reason for review."""
    source, edits = file.document, with_imports(context, file)
    if not isinstance(source, Source):
        return edits
    seen: set[Variable] = set()
    while unused := [variable for variable in _unused(source, edits) if variable not in seen]:
        seen.update(unused)
        file = replace(file, edits=list(file.edits), dropped_uses=list(file.dropped_uses))
        for variable in unused:
            item = variable.bindings[0].item
            if item and (item in file.kept or not _may_go(context, source, item)):
                continue
            if item and (item.statement.module or item.statement.items[1:]):
                file.dropped_uses.append((item, None))
                continue
            removal = _removal(source, variable, reasons)
            if not any(edit.conflicts(other) for edit in removal for other in edits):
                file.edits += removal
        edits = with_imports(context, file)
    return edits


def _unused(source: Source, edits: list[Edit]) -> list[Variable]:
    """The variables that are bound once, and whose every read the edits remove."""
    removed = {node for edit in edits for node in identifiers(source, edit.span)}
    variables = {source.variable(node) for node in removed if source.reads_variable(node)}
    found = []
    for variable in filter(None, variables):
        [binding, *others], scope = variable.bindings, span_of(variable.scope)
        if others or binding.node in removed or not removed.issuperset(source.uses(variable)):
            continue
        word = re.compile(rf"(?<![\w$])(?<![^.]\.){re.escape(variable.name)}(?![\w$])")
        if not any(word.search(edit.text) for edit in edits if scope.touches(edit.span)):
            found.append(variable)
    return sorted(found, key=lambda variable: variable.bindings[0].node.start_byte)


def _may_go(context: Context, source: Source, item: ImportItem) -> bool:
    """Other modules may take a Python import, so only a change that names it removes it."""
    if source.language == "python" or is_needed(context, source, item) or item.default_value:
        return False
    is_parameter = within(item.node, field(source.function_of(item.node), "parameters"))
    return not is_parameter and "..." not in source.string(item.node.parent)


def _removal(source: Source, variable: Variable, reasons: list[str]) -> list[Edit]:
    """The edits that remove a declaration such as `const { name } = value`. A call in the value stays."""
    binding = variable.bindings[0]
    declaration = binding.item.node.parent if binding.item else binding.node
    declaration = declaration.parent if declaration else None
    statement = declaration.parent if declaration else None
    value = field(declaration, "value") or field(declaration, "right")
    if not (declaration and statement and value) or declaration.type not in ("assignment", "variable_declarator"):
        return []
    is_python = source.language == "python"
    if is_python and (variable.scope.type != "function_definition" or source.mentions(variable.scope, ["locals"])):
        return []
    if not _stands_alone(source, statement) or source.name_is_public(variable):
        return []
    if source.is_pure(value):
        return [lists.deletion(source.text, span_of(statement))]
    while value.type in _STEPS:
        value = parts(value)[0]
    if value.type not in _RUNS_CODE or not source.string(value)[0].isalpha():
        return []
    if is_python:
        reasons.append(f"`{variable.name}` is no longer used, and its value is now let go at once.")
    return [Edit(statement.start_byte, value.start_byte, ""), Edit(value.end_byte, declaration.end_byte, "")]


def _stands_alone(source: Source, statement: Node) -> bool:
    """Whether the statement declares one name, has its line to itself, and can go without emptying its block."""
    block, following = statement.parent, statement.next_sibling
    if block is None or block.type not in ("block", "program", "statement_block") or len(parts(block)) == 1:
        return False
    is_followed = following is not None and following.type == ";"
    return len(parts(statement)) == 1 and source.text.starts_line(statement.start_byte) and not is_followed
