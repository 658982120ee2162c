"""Finds the places where one pack's rules apply to one document."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from lastcall.engine.catalogue import module_message, names_to_look_for, newer_installed, rule_for_module, rule_for_name
from lastcall.engine.context import Context, Match
from lastcall.engine.fallbacks import is_fallback
from lastcall.engine.narrowing import arguments_may_match, narrowed
from lastcall.engine.values import Value
from lastcall.languages.document import span_of, within
from lastcall.languages.manifest.base import Manifest, key_path
from lastcall.languages.names import ImportItem, ImportStatement, Reference
from lastcall.languages.terms import Import, Stored
from lastcall.model import Evidence
from lastcall.packs.routes import last_name
from lastcall.packs.rules import Rule
from lastcall.packs.schema import Marker, listed


def has_marks(manifest: Manifest, marker: Marker) -> bool:
    entries = ((manifest.get(key), text) for key, text in marker.has.items())
    return all(entry is not None and text in (entry.text or "") for entry, text in entries)


def manifest_matches(context: Context, manifest: Manifest) -> Iterator[Match]:
    rules = [rule for rule in context.pack.rules if rule.file == manifest.path.name]
    markers = [marker for marker in context.pack.spec.marker if marker.file == manifest.path.name]
    # Other products have files of the same name.
    if not rules or (markers and not any(has_marks(manifest, marker) for marker in markers)):
        return
    for rule in rules:
        if rule.catalogue:
            yield from _outdated(context, manifest, rule)
            continue
        for key in listed(rule.key):
            entry = manifest.get(key)
            if entry is None or (rule.equals and entry.text not in listed(rule.equals)):
                continue
            if not any(manifest.get((*key_path(key)[:-1], other)) for other in listed(rule.unless_key)):
                span, name = (entry.value_span, entry.text or key) if rule.equals else (entry.key_span, key)
                yield Match(rule, context, span, key, name, entry=entry)


def _outdated(context: Context, manifest: Manifest, rule: Rule) -> Iterator[Match]:
    key, entry = next(((key, entry) for key in listed(rule.key) if (entry := manifest.get(key))), ("", None))
    catalogue = context.pack.catalogue
    if entry and catalogue and (installed := newer_installed(context)):
        message = (
            f"The installed {catalogue.data.package} {installed.version} is newer than {catalogue.newest}, the last "
            "release in the catalogue. Subpaths are checked against it, but a name that it dropped may be missed."
        )
        yield Match(rule, context, entry.key_span, key, catalogue.data.package, entry=entry, message=message)


def code_matches(context: Context) -> Iterator[Match]:
    """Does not parse a file that has none of the pack's words."""
    source, index = context.source, context.index
    pending: list[Reference] = []
    for word in index.module_words:
        if source.has_word(word):
            for statement in source.imports_with(word):
                yield from _module_matches(context, statement)
                pending += map(source.item_reference, statement.named_items)
                if statement.module and not _only_names(statement):
                    names = names_to_look_for(context, statement.module)
                    pending += (reference for name in names for reference in source.references(name))
    for name, rules in index.by_name.items():
        if source.may_refer_to(name) and any(_passes_gate(context, rule) for rule in rules):
            pending += (
                reference for reference in source.references(name) if arguments_may_match(source, reference, rules)
            )
    seen = set()
    while pending:
        reference = pending.pop()
        if reference.node not in seen:
            seen.add(reference.node)
            found = list(_targeted(context, reference))
            pending += _aliases(context, reference) if any(not m.rule.module for m in found) else []
            yield from (match for match in map(narrowed, found) if match)


def matches_at(context: Context, reference: Reference) -> list[Match]:
    """The rules that apply to one reference, before their checks."""
    return [match for match in map(narrowed, _targeted(context, reference)) if match]


def _passes_gate(context: Context, rule: Rule) -> bool:
    return not rule.gate or context.once(_is_open, rule)


def _is_open(context: Context, rule: Rule) -> bool:
    source = context.source
    if rule.when_file_has:
        return any(map(source.has_text, rule.gate))
    if any(source.has_word(text) if text.isidentifier() else source.has_text(text) for text in rule.gate):
        return True
    # The text that the rule waits for may be a constant of another file.
    return rule.call_with_variable is not None and rule.call_with_variable.search(source.text.data) is not None


def _rules_for(context: Context, value: Value) -> Iterable[tuple[Rule, str, Evidence]]:
    """The first case of each rule that the value's routes lead to, with the symbol that matched."""
    found: dict[tuple[object, ...], tuple[Rule, str, Evidence]] = {}
    tiers: list[tuple[Evidence, tuple[str, ...]]] = [("proven", value.proven), ("likely", value.likely)]
    for evidence, routes in tiers:
        for route in routes:
            for rule in context.index.rules_for(route):
                if _passes_gate(context, rule) and (evidence == "proven" or context.allows_guesses):
                    case = (rule.id, rule.arg, str(rule.equals), not rule.defines)
                    found.setdefault(case, (rule, rule.targets[route], evidence))
    return found.values()


def _module_matches(context: Context, statement: ImportStatement) -> Iterator[Match]:
    """A module is reported unless each of its names is, and as no better off."""
    source, module = context.source, statement.module or ""
    rules = [found for found in _rules_for(context, context.value(Import(module))) if found[0].module]
    if not any(rule.is_gone for rule, _, _ in rules) and (generated := rule_for_module(context, module)):
        rules = [(generated, module, "proven")]
    if not rules:
        return
    named = {item.name or "": matches_at(context, source.item_reference(item)) for item in statement.named_items}
    node = source.node_at(statement.module_span)
    reference = Reference("module", node, module, node, Import(module), statement=statement)
    for rule, symbol, evidence in rules:
        untold = [name for name, found in named.items() if not any(_is_as_bad(m.rule, rule) for m in found)]
        if untold or not _only_names(statement):
            match = Match(rule, context, statement.module_span, symbol, module, evidence, reference)
            fallback = is_fallback(match) or (not named and _follows_failed_import(context, node))
            yield match.but(fallback=fallback, message=module_message(context, rule, module, untold))


def _follows_failed_import(context: Context, node: Node) -> bool:
    """Whether another module of the SDK was tried first."""
    source = context.source
    failed = [code for code, has_failed in source.tried_before(node) if has_failed]
    others = (statement for word in context.index.module_words for statement in source.imports_with(word))
    return bool(failed) and any(within(other.node, code) for other in others for code in failed)


def _is_as_bad(rule: Rule, other: Rule) -> bool:
    return rule.is_gone >= other.is_gone and not rule.misuse


def _only_names(statement: ImportStatement) -> bool:
    return 0 < len(statement.named_items) == len(statement.items)


def _targeted(context: Context, reference: Reference) -> Iterator[Match]:
    """A rule that is written for a name speaks for it, and the catalogue only where none is."""
    written = list(_written(context, reference))
    yield from written
    if context.pack.catalogue and all(m.rule.misuse or m.rule.arg is not None for m in written):
        yield from _generated(context, reference)


def _generated(context: Context, reference: Reference) -> Iterator[Match]:
    if reference.role == "definition" or (value := context.value(reference.term)).instance:
        return
    for route in value.proven:
        module, _, name = route.partition("#.")
        if not name.replace("$", "_").isidentifier():
            continue
        item, is_alias = _origin(context, reference)
        # What comes through the plugin's own variables and files is reported where it enters.
        if is_alias or value.relayed:
            return
        if rule := rule_for_name(context, module, name, as_value=not (item and item.type_only)):
            span, symbol = span_of(reference.node), f"{module}#{name}"
            yield Match(rule, context, span, symbol, name, "proven", reference, item=item)
            return


def _written(context: Context, reference: Reference) -> Iterator[Match]:
    source, span = context.source, span_of(reference.node)
    is_defined = any(rule.defines for rule in context.index.by_name.get(reference.name, ()))
    if is_defined and (defined := source.definition(reference)) and defined.receiver:
        resolver = context.resolver
        value = resolver.step(resolver.holder(source, defined.receiver), f".{defined.name}")
        for rule, symbol, evidence in _rules_for(context, value):
            if rule.defines:
                yield Match(rule, context, span, symbol, defined.name, evidence, defined)
    if reference.role == "definition":
        return
    value = context.value(reference.term)
    if value.instance:
        return
    for rule, symbol, evidence in _rules_for(context, value):
        if rule.defines or (symbol in listed(rule.module) and reference.role != "import"):
            continue
        item, is_alias = _origin(context, reference)
        relayed = is_alias or (value.relayed and not (item and item.statement.module))
        match = Match(rule, context, span, symbol, last_name(symbol), evidence, reference, item=item, relayed=relayed)
        # A variable or member that only holds the value is reported where it is filled, and where it is called.
        if relayed and match.call is None:
            continue
        if evidence == "proven" or not source.is_assigned(reference.expression):
            yield match


def _origin(context: Context, reference: Reference) -> tuple[ImportItem | None, bool]:
    """The import that a name comes from, and whether it is a plain variable instead."""
    variable = context.source.variable(reference.node) if reference.role == "name" else None
    if variable is None:
        return reference.item, False
    item = context.source.reaching(variable, reference.node)[-1].item
    return item, item is None


def _aliases(context: Context, reference: Reference) -> Iterator[Reference]:
    source = context.source
    if reference.item:
        names = [reference.item.local_node]
    else:
        names = [flow.name for flow in source.flows(reference.expression) if isinstance(flow, Stored)]
    return (found for name in names for use in source.uses_of(name) if (found := source.reference(use)))
