"""Sets, renames or drops an argument or a manifest's entry."""

from lastcall.engine.changes.renames import rekeying
from lastcall.engine.context import Match
from lastcall.engine.drafts import Draft
from lastcall.languages import lists
from lastcall.languages.document import parts, replacement, within
from lastcall.languages.manifest.base import Entry, key_path
from lastcall.languages.source import Source
from lastcall.languages.terms import Argument
from lastcall.model import Withheld
from lastcall.text import Edit


def change_argument(match: Match, argument: Argument) -> Draft | Withheld:
    rule, source, call = match.rule, match.source, match.call
    assert call is not None
    if rule.set is not None:
        return _set_literal(match, argument, rule.set)
    if rule.drop:
        if argument.position is not None and call.argument(argument.position + 1):
            return Withheld("Dropping this argument would move the ones after it.")
        draft = Draft(f"Remove {match.name}", dropped=[argument.value])
        return draft.edit(source, *dropping(source, argument))
    name = rule.renamed(match.name)
    if name is None or argument.keyword_node is None:
        return Withheld("The argument is passed by position, so it has no name to change.")
    if any(other.keyword == name for other in source.keywords(call)):
        return Withheld(f"The call already passes `{name}`.")
    return Draft(f"Rename to {name}").edit(source, rekeying(source, argument.keyword_node, argument.node, name))


def dropping(source: Source, *arguments: Argument) -> list[Edit]:
    """Remove arguments of one call, or members of one literal."""
    siblings = parts(arguments[0].node.parent)
    doomed = [siblings.index(argument.node) for argument in arguments]
    return lists.removing(source.text, [lists.list_item(node) for node in siblings], doomed)


def change_entry(match: Match, entry: Entry) -> Draft | Withheld:
    rule, manifest = match.rule, match.manifest
    if rule.drop:
        return Draft(f"Remove {match.symbol}").edit(manifest, *manifest.dropping(entry))
    if rule.set is not None:
        edits = manifest.setting(match.symbol, rule.set)
        if not edits:
            return Withheld(f"`{match.symbol}` is not a plain value.")
        return Draft(f'Set {match.symbol} to "{rule.set}"').edit(manifest, *edits)
    name = rule.rename if isinstance(rule.rename, str) else (rule.rename or {}).get(match.symbol)
    if name is None or manifest.get((*key_path(match.symbol)[:-1], name)):
        return Withheld("The new key is already there. Merge the two by hand.")
    written = manifest.text[entry.key_span]
    if manifest.text.data.count(written.encode()) > 1 and entry.item is None and entry.children:
        return Withheld("The table is spelled in more than one place.")
    key = f"{written[0]}{name}{written[0]}" if written[0] in "'\"" else name
    return Draft(f"Rename to {name}").edit(manifest, Edit(*entry.key_span, key))


def _set_literal(match: Match, argument: Argument, text: str) -> Draft | Withheld:
    literal = match.context.resolver.literal(match.source, argument.value)
    old = literal.source.literal_text(literal.node) if literal else None
    if literal is None or not old or literal.source.string(literal.node).count(old) != 1:
        return Withheld("The argument is not a plain string.")
    if any(character in text for character in "\\'\"`\r\n"):
        return Withheld("The new value would need escaping.")
    draft = Draft(f'Use "{text}"')
    draft.edit(literal.source, replacement(literal.node, literal.source.string(literal.node).replace(old, text)))
    is_inline = literal.source is match.source and within(literal.node, argument.value)
    return draft if is_inline else draft.review("The value comes from a constant, which other code may use too.")
