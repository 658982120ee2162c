"""Finds the rules of one pack that apply to one reference."""

from collections.abc import Iterable, Iterator

from lastcall.deprecations.catalogue import rule_for_name
from lastcall.deprecations.context import Context, Match
from lastcall.deprecations.narrowing import narrowed
from lastcall.model import Evidence
from lastcall.packs.rules import Rule
from lastcall.packs.schema import listed
from lastcall.packs.symbols import last_name
from lastcall.routes import Route, member
from lastcall.semantic.values import Value
from lastcall.syntax.document import span_of
from lastcall.syntax.names import ImportItem, Reference
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Stored
from lastcall.text import Span


def matches_at(context: Context, reference: Reference) -> list[Match]:
    """The rules that apply to one reference, before their checks."""
    return first_cases(candidates_at(context, reference))


def first_cases(candidates: Iterable[Match]) -> list[Match]:
    """Of each rule, the first case whose conditions hold at a place."""
    found: dict[tuple[str, Span], Match] = {}
    for match in filter(None, map(narrowed, candidates)):
        # One case may point at an argument's keyword, and another at its value.
        found.setdefault((match.rule.id, span_of(match.argument.node) if match.argument else match.span), match)
    return list(found.values())


def rules_for(context: Context, value: Value) -> list[tuple[Rule, str, Evidence]]:
    """The rules that the value's routes lead to, the proven ones first, each with the symbol that matched."""
    found: dict[Rule, tuple[Rule, str, Evidence]] = {}
    for route in value.proven:
        for rule in context.index.rules_for(route):
            found.setdefault(rule, (rule, rule.targets[route], "proven"))
    for route in value.likely:
        for rule in context.index.rules_for(route):
            if context.reach.admits_guess(rule) and context.allows_guesses:
                found.setdefault(rule, (rule, rule.targets[route], "likely"))
    return [each for rule, each in found.items() if context.is_wanted(rule)]


def candidates_at(context: Context, reference: Reference) -> list[Match]:
    """The matches before any rule's conditions. The catalogue is asked only about a name that has no written rule."""
    matches = list(_definitions(context, reference))
    if reference.role != "definition" and not _only_holds_value(context.source, reference):
        matches += _uses(context, reference)
        if context.pack.catalogue and all(match.rule.misuse or match.rule.arg is not None for match in matches):
            matches += _generated(context, reference)
    return matches


def _only_holds_value(source: Source, reference: Reference) -> bool:
    """A plain variable is reported where it is filled and where it is called, so no other use need be traced."""
    return reference.role == "name" and source.call(reference.expression) is None and origin_of(source, reference)[1]


def _generated(context: Context, reference: Reference) -> Iterator[Match]:
    value = context.value(reference.term)
    if value.instance:
        return
    for route in value.proven:
        module, name = route.start, route.name
        if route != Route(module).member(name) or not name.replace("$", "_").isidentifier():
            continue
        item, is_alias = origin_of(context.source, reference)
        # What comes through the plugin's own variables and files is reported where it enters.
        if is_alias or value.via_own_name:
            return
        if rule := rule_for_name(context, module, name, as_value=not (item and item.type_only)):
            span, symbol = span_of(reference.node), f"{module}#{name}"
            yield Match(rule, context, span, symbol, name, "proven", reference, item=item)
            return


def _definitions(context: Context, reference: Reference) -> Iterator[Match]:
    source, span = context.source, span_of(reference.node)
    is_defined = reference.name in context.index.defined_names
    if is_defined and (defined := source.definition(reference)) and defined.receiver:
        resolver = context.resolver
        value = resolver.step(resolver.holder(source, defined.receiver), member(defined.name))
        for rule, symbol, evidence in rules_for(context, value):
            if rule.defines:
                yield Match(rule, context, span, symbol, defined.name, evidence, defined)


def _uses(context: Context, reference: Reference) -> Iterator[Match]:
    span, value = span_of(reference.node), context.value(reference.term)
    if value.instance:
        return
    for rule, symbol, evidence in rules_for(context, value):
        if rule.defines or (symbol in listed(rule.module) and reference.role != "import"):
            continue
        item, is_alias = origin_of(context.source, reference)
        via_own_name = is_alias or (value.via_own_name and not (item and item.statement.module))
        match = Match(
            rule, context, span, symbol, last_name(symbol), evidence, reference, item=item, via_own_name=via_own_name
        )
        # A member of the project's own that only holds the value is like a plain variable.
        if via_own_name and match.call is None:
            continue
        if evidence == "proven" or not context.source.is_assigned(reference.expression):
            yield match


def origin_of(source: Source, reference: Reference) -> tuple[ImportItem | None, bool]:
    """The import that a name comes from, and whether it is a plain variable instead."""
    variable = source.variable(reference.node) if reference.role == "name" else None
    if variable is None:
        return reference.item, False
    item = source.reaching(variable, reference.node)[-1].item
    return item, item is None


def aliases_of(source: Source, reference: Reference) -> Iterator[Reference]:
    """The uses of the variable that takes this reference's value."""
    if reference.item:
        names = [reference.item.local_node]
    else:
        names = [flow.name for flow in source.flows(reference.expression) if isinstance(flow, Stored)]
    return (found for name in names for use in source.uses_of(name) if (found := source.reference(use)))
