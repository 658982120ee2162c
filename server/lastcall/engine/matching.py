"""Finds the places where one pack's rules apply to one document."""

from collections.abc import Iterable, Iterator

from lastcall.engine.context import Context, Match
from lastcall.engine.fallbacks import is_fallback
from lastcall.engine.values import Value
from lastcall.languages.document import span_of
from lastcall.languages.manifest.base import Manifest, key_path
from lastcall.languages.names import ImportItem, ImportStatement, Reference
from lastcall.languages.terms import Import, Stored
from lastcall.model import Evidence
from lastcall.packs.routes import last_name
from lastcall.packs.rules import Rule
from lastcall.packs.schema import Marker, listed
from lastcall.text import encode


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
        for key in listed(rule.key):
            entry = manifest.get(key)
            if entry is None or (rule.equals and entry.text not in listed(rule.equals)):
                continue
            if not any(manifest.get((*key_path(key)[:-1], other)) for other in listed(rule.unless_key)):
                span, name = (entry.value_span, entry.text or key) if rule.equals else (entry.key_span, key)
                yield Match(rule, context, span, key, name, entry=entry)


def code_matches(context: Context) -> Iterator[Match]:
    """Does not parse a file that has none of the pack's words."""
    source, index = context.source, context.index
    pending: list[Reference] = []
    for word in index.module_words:
        if source.has_word(word):
            for statement in source.imports_with(word):
                yield from _module_matches(context, statement)
                pending += map(source.item_reference, statement.named_items)
    for name, rules in index.by_name.items():
        if source.may_refer_to(name) and any(_passes_gate(context, rule) for rule in rules):
            pending += source.references(name)
    seen = set()
    while pending:
        reference = pending.pop()
        if reference.node not in seen:
            seen.add(reference.node)
            found = list(_targeted(context, reference))
            pending += _aliases(context, reference) if any(not m.rule.module for m in found) else []
            yield from (match for match in map(_narrowed, found) if match)


def matches_at(context: Context, reference: Reference) -> list[Match]:
    """The rules that apply to one reference, before their checks."""
    return [match for match in map(_narrowed, _targeted(context, reference)) if match]


def _passes_gate(context: Context, rule: Rule) -> bool:
    return not rule.gate or any(encode(text) in context.document.text.data for text in rule.gate)


def _rules_for(context: Context, value: Value) -> Iterable[tuple[Rule, str, Evidence]]:
    """The first case of each rule that the value's routes lead to, with the symbol that matched."""
    found: dict[str, tuple[Rule, str, Evidence]] = {}
    tiers: list[tuple[Evidence, tuple[str, ...]]] = [("proven", value.proven), ("likely", value.likely)]
    for evidence, routes in tiers:
        for route in routes:
            for rule in context.index.rules_for(route):
                if _passes_gate(context, rule) and (evidence == "proven" or context.allows_guesses):
                    found.setdefault(f"{rule.id} {rule.arg} {rule.equals}", (rule, rule.targets[route], evidence))
    return found.values()


def _module_matches(context: Context, statement: ImportStatement) -> Iterator[Match]:
    """A dead module is reported where its names are not each reported."""
    source, term = context.source, Import(statement.module or "")
    rules = [found for found in _rules_for(context, context.value(term)) if found[0].module]
    if not rules:
        return
    references = map(source.item_reference, statement.named_items)
    if statement.items and sum(bool(matches_at(context, r)) for r in references) == len(statement.items):
        return
    node = source.node_at(statement.module_span)
    reference = Reference("module", node, statement.module or "", node, term, statement=statement)
    for rule, symbol, evidence in rules:
        match = Match(rule, context, statement.module_span, symbol, reference.name, evidence, reference)
        yield match.but(fallback=is_fallback(match))


def _targeted(context: Context, reference: Reference) -> Iterator[Match]:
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


def _narrowed(match: Match) -> Match | None:
    rule, source, call = match.rule, match.source, match.call
    if rule.unless_key and _has_key(match, listed(rule.unless_key)):
        return None
    if rule.arg is not None:
        given = [*call.arguments, *source.keywords(call)] if call else []
        argument = next((a for a in given if rule.arg in (a.position, a.keyword)), None)
        if argument is None:
            return None
        if rule.equals:
            literal = match.context.resolver.literal(source, argument.value)
            text = literal.source.literal_text(literal.node) if literal else None
            if text not in listed(rule.equals):
                return None
            match = match.at(argument.value, argument=argument, name=text)
        else:
            match = match.at(argument.keyword_node or argument.node, argument=argument, name=str(rule.arg))
    if is_fallback(match):
        return match.but(fallback=True)
    if match.item and match.reference.role == "name":
        imported = match.but(code=source.item_reference(match.item))
        if is_fallback(imported):
            return None
    return match


def _has_key(match: Match, keys: list[str]) -> bool:
    source, reference = match.source, match.reference
    if reference.role == "definition" and reference.receiver:
        return any(source.member(reference.receiver, key) is not None for key in keys)
    arguments = match.call.arguments if match.call else []
    named = [*arguments, *(entry for argument in arguments for entry in source.entries(argument.value) or ())]
    return any(argument.keyword in keys for argument in named)
