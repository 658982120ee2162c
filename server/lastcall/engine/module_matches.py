"""Finds the imports of a module that is deprecated or gone as a whole."""

from collections.abc import Iterator

from tree_sitter import Node

from lastcall.engine.catalogue import module_message, rule_for_module
from lastcall.engine.context import Context, Match
from lastcall.engine.fallbacks import is_fallback
from lastcall.engine.matching import matches_at, rules_for
from lastcall.languages.document import within
from lastcall.languages.names import ImportStatement, Reference
from lastcall.languages.terms import Import
from lastcall.packs.rules import Rule


def module_matches(context: Context, statement: ImportStatement) -> Iterator[Match]:
    """The findings on the module's path. There are none if each imported name has an equally grave one."""
    source, module = context.source, statement.module or ""
    rules = [found for found in rules_for(context, context.value(Import(module))) if found[0].module]
    if not any(rule.is_gone for rule, _, _ in rules) and (generated := rule_for_module(context, module)):
        rules = [(generated, module, "proven")]
    if not rules:
        return
    named = {item.name or "": matches_at(context, source.item_reference(item)) for item in statement.named_items}
    node = source.node_at(statement.module_span)
    reference = Reference("module", node, module, node, Import(module), statement=statement)
    for rule, symbol, evidence in rules:
        untold = [name for name, found in named.items() if not any(_is_as_bad(m.rule, rule) for m in found)]
        if untold or not takes_only_names(statement):
            match = Match(rule, context, statement.module_span, symbol, module, evidence, reference)
            fallback = is_fallback(match) or (not named and _follows_failed_import(context, node))
            yield match.but(fallback=fallback, message=module_message(context, rule, module, untold))


def _follows_failed_import(context: Context, node: Node) -> bool:
    """Whether another module of the SDK was tried first."""
    source = context.source
    failed = [code for code, has_failed in source.tried_before(node) if has_failed]
    return bool(failed) and any(within(other.node, code) for other in context.imports for code in failed)


def _is_as_bad(rule: Rule, other: Rule) -> bool:
    return rule.is_gone >= other.is_gone and not rule.misuse


def takes_only_names(statement: ImportStatement) -> bool:
    return 0 < len(statement.named_items) == len(statement.items)
