"""The parallel `Media*` fields of an inbound context, as one list."""

from typing import NamedTuple

from tree_sitter import Node

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.changes.values import dropping
from lastcall.model import Withheld
from lastcall.syntax.document import descendants, parts, replacement
from lastcall.syntax.terms import Argument
from lastcall.syntax.typescript.nodes import operator, unwrapped

_SINGLE = {"MediaPath": "path", "MediaUrl": "url", "MediaType": "contentType"}
_SEVERAL = {f"{old}s": new for old, new in _SINGLE.items()}


class _MediaField(NamedTuple):
    name: str
    # The member of the context's own literal that sets it: the field itself, or a spread.
    member: Argument
    code: str
    is_primary: bool

    @property
    def operand(self) -> str:
        return self.code if self.is_primary else f"({self.code})"


def gather_media(match: Match) -> Draft | Withheld:
    source, literal = match.source, match.reference.receiver
    if literal is None:
        return Withheld("The field is not set in an object literal.")
    # All of the fields may be in one conditional spread, which then keeps its condition.
    outer = _spread_into(literal)
    if outer and len(_members_with_media(match, outer)) > 1:
        literal = outer
    fields: list[_MediaField] = []
    members = _members_with_media(match, literal)
    for member in members:
        found = _fields_of(match, member)
        if not found or any(each.name == other.name for each in found for other in fields):
            return Withheld("The fields are set in spreads that the fix cannot merge.")
        fields += found
    for name in {each.name for each in fields} - {*_SINGLE, *_SEVERAL}:
        return Withheld(f"`{name}` has to be set on each item of the list by hand.")
    single = {_SINGLE[each.name]: each for each in fields if each.name in _SINGLE}
    several = {_SEVERAL[each.name]: each for each in fields if each.name in _SEVERAL}
    if not fields or any(group and not group.keys() & {"path", "url"} for group in (single, several)):
        return Withheld("The attachment's path or URL is not set in this object.")
    if any(source.mentions(each.member.value, ["item", "index"]) for each in several.values()):
        return Withheld("The rewrite uses `item` and `index`, which mean something else here.")
    text = _one_item(single) if single else ""
    if several:
        text = f"{_items(several)} ?? ({text})" if single else _items(several)
    repeated = [parts(each.node)[0] if each.unpacked else each.value for each in members]
    draft = Draft("Pass the attachments as media", repeated=repeated)
    draft.edit(source, replacement(members[0].node, f"media: {text}"))
    return draft.edit(source, *dropping(source, *members[1:])) if members[1:] else draft


def _spread_into(literal: Node) -> Node | None:
    """The literal that takes this one's members, in `{ ...(condition && literal) }` and the like."""
    outer = literal.parent
    while outer and outer.type in ("binary_expression", "parenthesized_expression", "ternary_expression"):
        outer = outer.parent
    return outer.parent if outer and outer.type == "spread_element" else None


def _is_media(match: Match, name: str | None) -> bool:
    return f"@message.{name}" in match.rule.targets.values()


def _members_with_media(match: Match, literal: Node) -> list[Argument]:
    source = match.source

    def sets_media(member: Argument) -> bool:
        inner = (node for node in descendants(member.node) if member.unpacked and node.type == "object")
        keys = [member.keyword, *(entry.keyword for node in inner for entry in source.entries(node) or ())]
        return any(_is_media(match, key) for key in keys)

    return list(filter(sets_media, source.entries(literal) or ()))


def _fields_of(match: Match, member: Argument) -> list[_MediaField]:
    """Empty for a spread other than `...(test && { MediaType })` or `...(test ? { MediaType } : {})`."""
    source = match.source
    if member.keyword:
        return [_MediaField(member.keyword, member, source.string(member.value), source.is_primary(member.value))]
    choice = unwrapped(parts(member.node)[0])
    if choice.type != "ternary_expression" and operator(choice) != "&&":
        return []
    test, taken, *otherwise = parts(choice)
    entries = source.entries(taken) or []
    if any(source.string(each) not in ("{}", "undefined") for each in otherwise):
        return []
    if not all(_is_media(match, entry.keyword) for entry in entries):
        return []
    fields = []
    for entry in entries:
        name, code = entry.keyword or "", source.string(entry.value)
        if code == source.string(test):
            fields.append(_MediaField(name, member, code, source.is_primary(entry.value)))
        else:
            fields.append(_MediaField(name, member, f"{source.string(test)} ? {code} : undefined", False))
    return fields


def _one_item(fields: dict[str, _MediaField]) -> str:
    """An item without a path or URL would count as an attachment."""
    locations = dict.fromkeys(fields[key].operand for key in ("path", "url") if key in fields)
    members = (key if each.code == key else f"{key}: {each.code}" for key, each in fields.items())
    return f"{' || '.join(locations)} ? [{{ {', '.join(members)} }}] : undefined"


def _items(lists: dict[str, _MediaField]) -> str:
    leading = "path" if "path" in lists else "url"
    texts = {key: f"{each.operand}?.[index]" for key, each in lists.items()} | {leading: "item"}
    members = (f"{key}: {text}" for key, text in texts.items())
    taken = "item, index" if len(lists) > 1 else "item"
    return f"{lists[leading].operand}?.map(({taken}) => ({{ {', '.join(members)} }}))"
