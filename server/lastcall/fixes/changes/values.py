"""Sets, renames or drops a value: an argument's, a definition's or a manifest's."""

import json

from tree_sitter import Node

from lastcall.deprecations.arguments import defined_value, item_code, list_items
from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.deprecations.narrowing import is_defined_beside
from lastcall.fixes.changes.renames import rekeying
from lastcall.fixes.changes.templates import filled
from lastcall.model import Withheld
from lastcall.packs.rules import ArgumentChange, Rule
from lastcall.packs.symbols import last_name
from lastcall.syntax import lists
from lastcall.syntax.document import parts, replacement, span_of, within
from lastcall.syntax.manifest.base import Entry, key_path
from lastcall.syntax.source import Source
from lastcall.syntax.terms import Argument
from lastcall.text import Edit

_LISTS = ("argument_list", "array", "dictionary", "list", "object", "tuple")


def set_value(match: Match, keys: Rule | ArgumentChange, argument: Argument, draft: Draft) -> Withheld | None:
    """Applies `set` or `set_code`, if there is one."""
    if keys.set is not None and not keys.equals_code:
        return _set_literal(match, argument, keys.set, draft)
    code = keys.set_code if keys.set is None else json.dumps(keys.set, ensure_ascii=False)
    if code is None:
        return None
    value = argument.value
    text = filled(match, code, {"value": [value]} if keys.set_code else {}, value, draft)
    if argument.keyword_node and span_of(argument.keyword_node) == span_of(value):
        return Withheld("The member is written in shorthand.")
    if "$value" not in code:
        draft.dropped.append(value)
    elif code.count("$value") > 1:
        draft.repeated.append(value)
    draft.title = draft.title or f"Use {code.replace('$value', '…')}"
    draft.edit(match.source, replacement(value, text))
    return None


def change_definition(match: Match) -> Draft | Withheld:
    """Changes a class attribute, a module's variable, a member of a literal, or one item of its list."""
    rule, source, reference = match.rule, match.source, match.reference
    defined = match.argument or defined_value(reference)
    if defined is None:
        return Withheld(f"`{reference.name}` is not given a value here.")
    new = last_name(rule.renamed(match.symbol) or "")
    draft = Draft(f"Rename to {new}" if new else "")
    if (rule.drop or new) and defined.keyword and _is_used_by_name(match):
        return Withheld(f"This file uses `{reference.name}` elsewhere too.")
    if rule.drop:
        return _drop_definition(match, defined)
    if new:
        if is_defined_beside(match, new):
            return _merge_lists(match, defined, new)
        draft.edit(source, rekeying(source, reference.node, reference.expression, new))
    for value in list_items(defined.value) if rule.each else [defined]:
        if refusal := set_value(match, rule, value, draft):
            return refusal
    return draft


def _merge_lists(match: Match, defined: Argument, new: str) -> Draft | Withheld:
    """Adds the changed items to the list that is already defined under the new name, and removes the definition."""
    rule, source, holder = match.rule, match.source, match.reference.receiver
    variable = source.declared(holder, new) if holder else None
    existing = variable.bindings[0].term if variable and len(variable.bindings) == 1 else None
    items = list_items(existing) if isinstance(existing, Node) else []
    code, draft = item_code(rule), _drop_definition(match, defined)
    if not (items and code) or isinstance(draft, Withheld):
        return Withheld(f"`{new}` is already defined beside it. Merge the two by hand.")
    values = [item.value for item in list_items(defined.value)] if rule.each else [defined.value]
    added = [filled(match, code, {"value": [each]}, each, draft) for each in values]
    draft.title = f"Add to {new}"
    return draft.edit(
        source, *lists.appending(source.text, lists.list_item(items[-1].node), added, source.line_comment)
    )


def _is_used_by_name(match: Match) -> bool:
    source, reference = match.source, match.reference
    variable = source.variable(reference.node) if reference.expression.type == "assignment" else None
    return variable is not None and bool(source.uses(variable) or variable.bindings[1:])


def _drop_definition(match: Match, defined: Argument) -> Draft | Withheld:
    source, parent = match.source, defined.node.parent
    draft = Draft(f"Remove {defined.keyword or match.name}", dropped=[defined.value])
    if parent is not None and parent.type == "tuple" and len(parts(parent)) == 2:
        kept = next(item for item in parts(parent) if item != defined.node)
        return draft.edit(source, replacement(parent, f"({source.string(kept)},)"))
    if parent is not None and parent.type in _LISTS:
        return draft.edit(source, *dropping(source, defined))
    line = source.text.line_around(defined.node.end_byte)
    rest = source.text[defined.node.end_byte, line.end].lstrip()
    is_alone = source.text.starts_line(defined.node.start_byte) and not rest.startswith(";")
    if parent is None or parent.type != "expression_statement" or not is_alone or defined.value.type == "assignment":
        return Withheld("The definition shares its line or statement with other code.")
    if parent.parent is not None and parent.parent.type == "block" and len(parts(parent.parent)) == 1:
        return draft.edit(source, replacement(parent, "pass"))
    return draft.edit(source, lists.deletion(source.text, span_of(parent)))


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


def _set_literal(match: Match, argument: Argument, text: str, draft: Draft) -> Withheld | None:
    literal = match.context.resolver.literal(match.source, argument.value)
    old = literal.source.literal_text(literal.node) if literal else None
    if literal is None or not old or literal.source.string(literal.node).count(old) != 1:
        return Withheld("The argument is not a plain string.")
    if any(character in text for character in "\\'\"`\r\n"):
        return Withheld("The new value would need escaping.")
    draft.title = draft.title or f'Use "{text}"'
    draft.edit(literal.source, replacement(literal.node, literal.source.string(literal.node).replace(old, text)))
    if literal.source is not match.source or not within(literal.node, argument.value):
        draft.review("The value comes from a constant, which other code may use too.")
    return None
