"""Rewrites a call from a template: `$0` and `$name` are its arguments, `$receiver` what it is called on."""

import re
from collections import Counter

from tree_sitter import Node

from lastcall.engine.changes.renames import bring_in
from lastcall.engine.context import Match
from lastcall.engine.drafts import Draft
from lastcall.languages.document import parts, replacement
from lastcall.model import Withheld
from lastcall.packs.schema import listed
from lastcall.text import Text

_PLACEHOLDER = re.compile(r"\$(\w+)")
_STANDS_ALONE = frozenset(
    {"argument_list", "arguments", "assignment", "expression_statement", "keyword_argument", "pair"}
    | {"array", "export_statement", "parenthesized_expression", "return_statement", "variable_declarator"}
)


def from_template(match: Match, template: str) -> Draft | Withheld:
    source, reference, call = match.source, match.reference, match.call
    if reference.role not in ("member", "name") or match.relayed or (call and call.indirect):
        return Withheld(f"The fix is offered where `{match.name}` is used directly.")
    if call and call.has_unpacked:
        return Withheld("The call unpacks arguments that cannot be seen here.")
    values = {str(a.keyword or a.position): a.value for a in call.arguments} if call else {}
    wanted = _PLACEHOLDER.findall(template)
    if reference.receiver and "receiver" in wanted:
        values = {"receiver": reference.receiver} | values
    whole = call.node if call else reference.expression
    if set(wanted) != set(values) or source.is_assigned(whole) or (call is None and "(" in template and not wanted):
        return Withheld("This use does not have the arguments that the rule's rewrite expects.")

    draft = Draft(f"Rewrite {match.name}")
    draft.repeated += [values[name] for name, count in Counter(wanted).items() if count > 1]
    draft.reordered += values.values() if list(dict.fromkeys(wanted)) != list(values) else []
    draft.dropped += [reference.receiver] if reference.receiver and "receiver" not in wanted else []
    for symbol in listed(match.rule.imports):
        module, _, name = symbol.partition("#")
        local = bring_in(source, module, name, whole, draft, match.item)
        template = re.sub(rf"(?<![\w$.]){re.escape(name)}\b", local, template)
    if match.item and match.item.statement.module and not re.search(rf"(?<![\w$.]){match.item.local}\b", template):
        draft.of(source).released.append((match.item, reference.node))

    def filled(placeholder: re.Match[str]) -> str:
        node = values[placeholder[1]]
        before, after = (
            template[: placeholder.start()].rstrip()[-1:],
            template[placeholder.end() :].lstrip()[:1],
        )
        is_whole_item = template == placeholder[0] or (before and after and before in "([{,=:" and after in ")]},")
        text = source.string(node)
        return text if is_whole_item or source.is_primary(node) else f"({text})"

    text = _PLACEHOLDER.sub(filled, template)
    if whole.parent is not None and whole.parent.type not in _STANDS_ALONE and not _is_primary(match, text):
        text = f"({text})"
    return draft.edit(source, replacement(whole, text))


def _is_primary(match: Match, text: str) -> bool:
    snippet = type(match.source)(match.source.path, Text.of(f"({text})"))
    node: Node = snippet.root
    for _ in ("statement", "parentheses", "expression"):
        node = next(iter(parts(node)), node)
    return snippet.is_primary(node)
