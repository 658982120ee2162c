"""Finds the places in a file of code that one pack's rules apply to."""

from collections.abc import Iterator

from lastcall.deprecations.catalogue import names_to_look_for
from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.matching import aliases_of, candidates_at, first_cases, rules_for
from lastcall.deprecations.module_matches import (
    loaded_module_matches,
    module_matches,
    relative_module_matches,
    takes_only_names,
)
from lastcall.deprecations.narrowing import arguments_may_match
from lastcall.interruptions import checkpoint
from lastcall.syntax.names import Reference
from lastcall.text import Span


def code_matches(context: Context) -> Iterator[Match]:
    """Does not parse a file that can reach none of the pack's rules."""
    source = context.source
    for rule in context.index.entry_rules:
        # A pack without plugins has no entry, and checks every file.
        if context.reach.admits_guess(rule) and (
            not context.pack.spec.marker or context.project.is_entry(context.pack, source) == "proven"
        ):
            yield Match(rule, context, Span(0, 0), "", "")
    yield from relative_module_matches(context)
    yield from loaded_module_matches(context)
    pending: list[Reference] = []
    statements = context.imports if context.reach.has_module_rules() else []
    for statement in statements:
        checkpoint()
        yield from module_matches(context, statement)
        pending += map(source.item_reference, statement.named_items)
        if statement.module and not takes_only_names(statement):
            names = names_to_look_for(context, statement.module)
            pending += (reference for name in names for reference in source.references(name))
    for name, rules in context.reach.rules_by_name().items():
        checkpoint()
        references = source.references(name)
        if all(rule.defines for rule in rules):
            references = filter(source.definition, references)
        elif _imports_something_else(context, name):
            references = (found for found in references if found.role != "name" or source.definition(found))
        pending += (found for found in references if arguments_may_match(source, found, rules))
    seen = set()
    while pending:
        checkpoint()
        reference = pending.pop()
        if reference.node not in seen:
            seen.add(reference.node)
            candidates = candidates_at(context, reference)
            if any(not match.rule.module for match in candidates):
                pending += aliases_of(source, reference)
            yield from first_cases(candidates)


def _imports_something_else(context: Context, name: str) -> bool:
    """Whether the name is an import that no rule is about, so that its uses need not be traced one by one."""
    source = context.source
    item = source.sole_import(name)
    if item is None or item.name is None:
        return False
    return not rules_for(context, context.value(source.item_reference(item).term))
