"""Finds the imports of a module that is deprecated or gone as a whole."""

from collections.abc import Iterator
from functools import lru_cache
from string import Template

from msgspec.structs import replace
from tree_sitter import Node

from lastcall.deprecations.catalogue import module_message, rule_for_module
from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.fallbacks import is_fallback
from lastcall.deprecations.matching import matches_at, rules_for
from lastcall.deprecations.narrowing import concerns_project
from lastcall.model import Evidence
from lastcall.packs.rules import Pack, Rule
from lastcall.packs.schema import listed
from lastcall.packs.symbols import module_route
from lastcall.syntax.document import field, span_of, within
from lastcall.syntax.names import ImportItem, ImportStatement, Reference
from lastcall.syntax.python import dotted
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Import


def module_matches(context: Context, statement: ImportStatement) -> Iterator[Match]:
    """The findings on an import that starts with one of the pack's modules."""
    yield from _path_matches(context, statement, statement.module or "")
    if context.source.language == "python":
        for item in statement.items:
            yield from _dotted_uses(context, item)


def relative_module_matches(context: Context) -> Iterator[Match]:
    """For a Python file inside the very package that the pack is about."""
    source = context.source
    if source.language != "python":
        return
    for top in sorted(context.index.module_words.intersection(source.path.parent.parts)):
        for statement in source.imports_with(""):
            module = dotted.absolute(statement.module or "", source.path, top)
            if module is None or not _is_top_package(context, top):
                continue
            yield from _path_matches(context, statement, module)
            for item in statement.named_items:
                name = f"{module}.{item.name}"
                for rule, symbol, evidence in _module_rules(context, name):
                    if symbol == name:
                        reference, span = source.item_reference(item), span_of(item.name_node)
                        match = Match(rule, context, span, symbol, name, evidence, reference, item=item)
                        yield match.but(fallback=is_fallback(match))


def loaded_module_matches(context: Context) -> Iterator[Match]:
    """For a Python module that is loaded by a literal name, as in `import_module("cgi")`. These have no fix."""
    source = context.source
    if not source.has_word("import_module") or not source.words_among(context.index.module_words):
        return
    for loader in source.references("import_module"):
        call = source.call(loader.expression)
        loaded = source.term(call.node) if call else None
        if call and isinstance(loaded, Import):
            name = call.arguments[0].value
            reference = Reference("module", name, loaded.module, call.node, loaded)
            for rule, symbol, evidence in _module_rules(context, loaded.module):
                advice = replace(rule, rename=None, transform=None)
                message = Template(rule.message).safe_substitute(new=rule.renamed(symbol) or "")
                match = Match(advice, context, span_of(name), symbol, loaded.module, evidence, reference)
                yield match.but(fallback=is_fallback(match), message=message)


def _is_top_package(context: Context, name: str) -> bool:
    """Whether the folder of this name around the file is the package itself, and not `myapp/acme/`."""
    levels = context.source.path.parent.parts[::-1].index(name) + 1
    return not isinstance(context.project.module(context.source, "." * (levels + 1)), Source)


def _module_rules(context: Context, module: str) -> list[tuple[Rule, str, Evidence]]:
    """The rules about a module or, in Python, about the nearest package around it that has any."""
    for name in dotted.with_parents(module) if context.source.language == "python" else [module]:
        value = context.value(Import(name))
        rules = [found for found in rules_for(context, value) if found[0].module]
        if rules or value.definitions:
            return [found for found in rules if concerns_project(context, found[0])]
    return []


def _dotted_uses(context: Context, item: ImportItem) -> Iterator[Match]:
    """A module that is reached through its package alone: `import acme`, then `acme.utils.slug()`."""
    source, bound = context.source, dotted.bound_name(item)
    submodules = _submodules(context.pack).get(bound, ())
    wanted = {module for module in submodules if source.has_word(module.rpartition(".")[2])}
    variable = source.variable(item.local_node) if wanted and item.local_node else None
    if variable is None or variable.bindings[0].item is not item:
        return
    imported = [binding.item.statement.module or "" for binding in variable.bindings if binding.item]
    wanted.difference_update(parent for module in imported for parent in dotted.with_parents(module))
    for use in source.uses(variable):
        node, module = next((each for each in dotted.chains(source, use, bound) if each[1] in wanted), (use, ""))
        name = field(node, "attribute")
        if (
            name
            and (reference := source.reference(name))
            and module_route(module, "python") in context.value(node).proven
        ):
            for rule, symbol, evidence in _module_rules(context, module):
                match = Match(rule, context, span_of(node), symbol, module, evidence, reference, item=item)
                yield match.but(fallback=is_fallback(match))


@lru_cache(maxsize=64)
def _submodules(pack: Pack) -> dict[str, list[str]]:
    """The modules that have a rule, under each package above them."""
    found: dict[str, list[str]] = {}
    for module in (module for rule in pack.rules for module in listed(rule.module)):
        for package in dotted.with_parents(module)[1:]:
            found.setdefault(package, []).append(module)
    return found


def _path_matches(context: Context, statement: ImportStatement, module: str) -> Iterator[Match]:
    """The findings on the module's path. There are none if each imported name has an equally grave one."""
    source, rules = context.source, _module_rules(context, module)
    if not any(rule.is_gone for rule, _, _ in rules) and (generated := rule_for_module(context, module)):
        rules = [(generated, module, "proven")]
    if not rules:
        return
    named = {item.name or "": matches_at(context, source.item_reference(item)) for item in statement.named_items}
    node = source.node_at(statement.module_span)
    if not within(node, statement.node):
        # The path is in a constant. Whether it is a fallback shows where it is loaded.
        node = statement.node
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
