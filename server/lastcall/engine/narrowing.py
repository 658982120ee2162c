"""A rule's conditions on a use: its arguments, their values, and whether it is only a fallback."""

from lastcall.engine.context import Match
from lastcall.engine.fallbacks import is_fallback
from lastcall.languages.names import Reference
from lastcall.languages.source import Source
from lastcall.languages.terms import Argument, Call
from lastcall.packs.rules import Rule
from lastcall.packs.schema import listed


def narrowed(match: Match) -> Match | None:
    """The match, moved to the argument that the rule is about. None if the rule's conditions do not hold."""
    rule, source, call = match.rule, match.source, match.call
    if rule.unless_key and _has_key(match, listed(rule.unless_key)):
        return None
    if rule.arg is not None:
        argument = _argument(source, call, rule) if call else None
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


def arguments_may_match(source: Source, reference: Reference, rules: list[Rule]) -> bool:
    """False for a call whose arguments suit none of the rules, which then need not be traced."""
    call = source.call(reference.expression) if all(rule.arg is not None for rule in rules) else None
    if call is None:
        return True
    for rule in rules:
        if argument := _argument(source, call, rule):
            text = source.literal_text(argument.value) if rule.equals else None
            if text is None or text in listed(rule.equals):
                return True
    return False


def _argument(source: Source, call: Call, rule: Rule) -> Argument | None:
    given = [*call.arguments, *source.keywords(call)]
    return next((argument for argument in given if rule.arg in (argument.position, argument.keyword)), None)
