"""The parallel `Media*` fields of an inbound context, as one list."""

from tree_sitter import Node

from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.changes.values import dropping
from lastcall.model import Withheld
from lastcall.syntax.document import replacement
from lastcall.syntax.source import Source
from lastcall.syntax.typescript import layout

_SINGLE = {"MediaPath": "path", "MediaUrl": "url", "MediaType": "contentType"}
_SEVERAL = {f"{old}s": new for old, new in _SINGLE.items()}


def gather_media(match: Match) -> Draft | Withheld:
    source, literal = match.source, match.reference.receiver
    entries = (source.entries(literal) if literal else None) or []
    fields = [entry for entry in entries if (entry.keyword or "").startswith("Media")]
    fields = [entry for entry in fields if f"@message.{entry.keyword}" in match.rule.targets.values()]
    for entry in fields:
        if entry.keyword not in _SINGLE | _SEVERAL:
            return Withheld(f"`{entry.keyword}` has to be set on each item of the list by hand.")
    single = {_SINGLE[entry.keyword]: entry.value for entry in fields if entry.keyword in _SINGLE}
    several = {_SEVERAL[entry.keyword]: entry.value for entry in fields if entry.keyword in _SEVERAL}
    if not fields or any(group and not group.keys() & {"path", "url"} for group in (single, several)):
        return Withheld("The attachment's path or URL is not set in this object.")
    if any(source.mentions(value, ["item", "index"]) for value in several.values()):
        return Withheld("The rewrite uses `item` and `index`, which mean something else here.")
    text = _one_item(source, single) if single else ""
    if several:
        text = f"{_items(source, several)} ?? ({text})" if single else _items(source, several)
    draft = Draft("Pass the attachments as media", repeated=[entry.value for entry in fields])
    draft.edit(source, replacement(fields[0].node, f"media: {text}"))
    return draft.edit(source, *dropping(source, *fields[1:])) if fields[1:] else draft


def _one_item(source: Source, values: dict[str, Node]) -> str:
    """An item without a path or URL would count as an attachment."""
    locations = dict.fromkeys(_operand(source, values[key]) for key in ("path", "url") if key in values)
    texts = {key: source.string(value) for key, value in values.items()}
    members = (key if text == key else f"{key}: {text}" for key, text in texts.items())
    return f"{' || '.join(locations)} ? [{{ {', '.join(members)} }}] : undefined"


def _items(source: Source, lists: dict[str, Node]) -> str:
    leading = "path" if "path" in lists else "url"
    texts = {key: f"{_operand(source, value)}?.[index]" for key, value in lists.items()} | {leading: "item"}
    members = (f"{key}: {text}" for key, text in texts.items())
    taken = "item, index" if len(lists) > 1 else "item"
    return f"{_operand(source, lists[leading])}?.map(({taken}) => ({{ {', '.join(members)} }}))"


def _operand(source: Source, node: Node) -> str:
    return layout.operand_text(source, node, source.string(node))
