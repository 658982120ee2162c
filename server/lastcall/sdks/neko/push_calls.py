"""Finds the v1 fields of a `push_message` call, however they are passed."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache

from tree_sitter import Node

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.model import Withheld
from lastcall.packs.rules import Pack, Rule
from lastcall.sdks.neko.push_rewrite import POSITIONS, V1_FIELDS, V2_FIELDS, Rewrite, rewrite_of
from lastcall.syntax.document import field
from lastcall.syntax.python.mappings import visible_keys
from lastcall.syntax.python.nodes import literal

_KEYWORDS = frozenset({*POSITIONS, *V1_FIELDS, *V2_FIELDS, "coalesce_key"})
_FLAGS = ("unsafe", "fast_mode")
_IDLE = {"severity": "hint", "message": "$name has no effect with this value. Leave it out."}
_NAMES = ("push_message", "push_message_async")


@dataclass(frozen=True, eq=False)
class _Push:
    match: Match

    @cached_property
    def rewrite(self) -> Rewrite | Withheld:
        return rewrite_of(self.match)


@dataclass(frozen=True, eq=False, kw_only=True)
class _FieldMatch(Match):
    """The fields of one call share its rewrite, which is worked out once."""

    push: _Push


def v1_fields(match: Match) -> Iterator[Match]:
    """One rule finds the call. Each field is reported under the rule that is named after it."""
    found = dict(_fields(match)) if match.call and _is_the_sdks(match) else {}
    if not found:
        return
    rules = _field_rules(match.context.pack)
    copied = {each.name: getattr(match, each.name) for each in fields(match)}
    shared = _FieldMatch(**copied, push=_Push(match)).but(fallback=_is_fallback(match))
    for name, (place, value) in found.items():
        written = literal(match.source, value)
        is_idle = written is None or (name in _FLAGS and not written)
        yield shared.at(place, rule=rules[name], name=name, **(_IDLE if is_idle else {}))


def to_v2(match: Match) -> Draft | Withheld:
    rewrite = match.push.rewrite if isinstance(match, _FieldMatch) else rewrite_of(match)
    if isinstance(rewrite, Withheld):
        return rewrite
    draft = Draft("Rewrite the call for push_message v2").edit(match.source, rewrite.edit)
    draft.absorb(rewrite.draft)
    return draft


@lru_cache(maxsize=1)
def _field_rules(pack: Pack) -> dict[str, Rule]:
    by_id = {rule.id: rule for rule in pack.rules}
    return {name: by_id[f"push-{name.replace('_', '-')}"] for name in V1_FIELDS}


def _fields(match: Match) -> Iterator[tuple[str, tuple[Node, Node]]]:
    """Each field with the place to underline and its value."""
    assert match.call
    for argument in match.call.arguments:
        if argument.node.type == "dictionary_splat":
            keys = visible_keys(match.source, argument.value)
            yield from ((key, (argument.node, value)) for key, value in keys.items() if key in V1_FIELDS)
        elif (name := argument.keyword or dict(enumerate(POSITIONS)).get(argument.position or 0)) in V1_FIELDS:
            yield name, (argument.keyword_node or argument.node, argument.value)


def _is_the_sdks(match: Match) -> bool:
    """Other libraries have a `push_message` too. An untraced one must at least be called like the SDK's."""
    assert match.call
    if match.evidence == "proven":
        return True
    routes = [route for route in match.context.value(match.reference.term).likely if route.name in _NAMES]
    if not routes:
        return False
    if any(argument.keyword and argument.keyword not in _KEYWORDS for argument in match.call.arguments):
        return False
    on_context = any(route.origin == "root" and route.start in ("context", "hostContext") for route in routes)
    return on_context or match.call.argument(0) is None


def _is_fallback(match: Match) -> bool:
    """Whether a v2 call was tried first, and this one answers the TypeError of a host that lacks it."""
    source = match.source
    handler = source.enclosing(match.reference.node, ("except_clause", "function_definition"))
    caught = field(handler, "value")
    attempt = field(handler.parent, "body") if handler and caught and source.mentions(caught, ["TypeError"]) else None
    names = (node for name in _NAMES for node in source.occurrences(name, attempt)) if attempt else ()
    calls = (source.call(node.parent) for node in names if node.parent)
    return any(call.argument(name) for call in calls if call for name in V2_FIELDS)
