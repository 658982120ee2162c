"""Regroups the flat options of the old mention gates into `facts` and `policy`."""

from tree_sitter import Node

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.changes.renames import respell
from lastcall.fixes.changes.uses import at_every_use
from lastcall.model import Withheld
from lastcall.sdks.openclaw.calls import options_of
from lastcall.syntax.document import replacement
from lastcall.syntax.lists import list_item
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Argument
from lastcall.syntax.typescript import layout
from lastcall.syntax.typescript.layout import MemberText
from lastcall.syntax.typescript.nodes import operator, unwrapped

_FACTS = {"canDetectMention", "wasMentioned", "hasAnyMention", "implicitMention"}
# The plain gate had no command bypass, which is what these being false says.
_BYPASS_POLICY = ("isGroup", "allowTextCommands", "hasControlCommand", "commandAuthorized")
_BYPASS = "shouldBypassMention"
_OPTIONS = {
    "resolveMentionGating": {"requireMention", _BYPASS, *(_FACTS - {"hasAnyMention"})},
    "resolveMentionGatingWithBypass": {"requireMention", *_BYPASS_POLICY, *_FACTS},
}
_GIVE_BOOLEANS = frozenset({"!", "==", "===", "!=", "!==", "<", "<=", ">", ">=", "in", "instanceof"})


def regroup_mention_options(match: Match) -> Draft | Withheld:
    if match.reference.role == "import":
        return at_every_use(match, regroup_mention_options)
    options = options_of(match)
    if isinstance(options, Withheld):
        return options
    if None in options:
        return Withheld("The options hold a spread, whose keys cannot be sorted into `facts` and `policy`.")
    for key, option in options.items():
        if key not in _OPTIONS[match.name] or option.node.type == "method_definition":
            return Withheld(f"`{key}` is not a plain option of `{match.name}`.")
    if not options.keys() >= {"wasMentioned", "requireMention"}:
        return Withheld("The call lacks `wasMentioned` or `requireMention`.")

    source, literal = match.source, options["wasMentioned"].node.parent
    assert literal is not None
    indent = source.text.indent_at(literal.start_byte) if layout.spans_lines(source, literal) else None
    inner = None if indent is None else indent + layout.indent_unit(source)
    comma = list_item([*options.values()][-1].node).comma is not None
    facts, policy = _sorted(source, options, literal, "" if indent is None else layout.indent_unit(source))
    if match.name == "resolveMentionGating":
        policy += [MemberText(f"{key}: false") for key in _BYPASS_POLICY]
    groups = {"facts": facts, "policy": policy}
    members = [
        MemberText(f"{name}: {layout.object_text(source, group, inner, comma)}") for name, group in groups.items()
    ]

    draft = Draft("Use resolveInboundMentionDecision", reordered=[option.value for option in options.values()])
    draft.edit(source, replacement(literal, layout.object_text(source, members, indent, comma)))
    return respell(match, match.reference, match.rule.renamed(match.symbol) or "", draft) or draft


def _sorted(
    source: Source, options: dict[str | None, Argument], literal: Node, extra: str
) -> tuple[list[MemberText], list[MemberText]]:
    comments = layout.comments_by_member(source, literal)
    facts: list[MemberText] = []
    policy: list[MemberText] = []
    for key, option in options.items():
        member = comments[option.node]._replace(text=layout.indented(source, option.node, extra))
        if key == "implicitMention":
            native = f"[{layout.quoted(source, 'native')}]"
            constant = {"true": native, "false": "[]"}.get(option.value.type)
            kinds = constant or f"{_is_true(source, option.value, extra)} ? {native} : []"
            member = member._replace(text=f"implicitMentionKinds: {kinds}")
        elif key == "wasMentioned" and (bypass := options.get(_BYPASS)):
            mentioned = layout.operand_text(source, option.value, layout.indented(source, option.value, extra))
            text = f"wasMentioned: {mentioned} || {_is_true(source, bypass.value, extra)}"
            other = comments[bypass.node]
            member = MemberText(text, [*member.above, *other.above, *other.beside], member.beside)
        if key != _BYPASS:
            (facts if key in _FACTS else policy).append(member)
    return facts, policy


def _is_true(source: Source, value: Node, extra: str) -> str:
    text = layout.indented(source, value, extra)
    is_boolean = operator(unwrapped(value)) in _GIVE_BOOLEANS or value.type in ("true", "false")
    return text if is_boolean else f"{layout.operand_text(source, value, text)} === true"
